-- A network refuses a text or a class that it has never seen, and a rare one may be held out.

---@param test radial.Dataset
---@param name string
---@param labels any[]
---@return radial.Dataset rows whose cell in the column is missing, or one of the labels
local function only_known(test, name, labels)
    local known, kept = {}, {}
    for _, label in ipairs(labels) do
        known[label == label and label] = true
    end
    for i, cell in ipairs(test:column(name)) do
        kept[#kept + 1] = (cell ~= cell or known[cell]) and i or nil
    end
    if #kept == 0 then
        error(("no held-out row has a '%s' that the training rows have"):format(name), 0)
    end
    return test:rows(kept)
end

---@param net radial.Rbf
---@param train radial.Dataset
---@param test radial.Dataset
---@return radial.Dataset rows those of `test` that the network can score
---@return table<string, integer> dropped how many others, by the column that is the cause
return function(net, train, test)
    local summary, dropped = test:slice(1, 1):summary(), {}
    local function keep(name, labels)
        local kept = only_known(test, name, labels)
        test, dropped[name] = kept, #kept < #test and #test - #kept or nil
    end
    for _, name in ipairs(net.inputs) do
        if summary[name] and summary[name].type == "text" then
            keep(name, train:column(name))
        end
    end
    if net.classes and summary[net.targets[1]] then
        keep(net.targets[1], net.classes)
    end
    return test, dropped
end
