-- Summing up the results of several runs.

---@param results table[]
---@return table<string, number> means of each number or flag, over the results that have it
---@return table<string, number> sds their sample standard deviations, where there are several
return function(results)
    local counts, means, squares, sds = {}, {}, {}, {}
    for _, result in ipairs(results) do
        for name, value in pairs(result) do
            value = value == true and 1 or value == false and 0 or value
            if type(name) == "string" and type(value) == "number" then
                local count, before = (counts[name] or 0) + 1, means[name] or 0
                counts[name], means[name] = count, before + (value - before) / count
                squares[name] = (squares[name] or 0) + (value - before) * (value - means[name])
                sds[name] = count > 1 and math.sqrt(squares[name] / (count - 1)) or nil
            end
        end
    end
    return means, sds
end
