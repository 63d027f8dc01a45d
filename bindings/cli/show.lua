-- What the REPL prints for a value: a glimpse of a dataset's rows, a model's gist, or a table.
local help_entry = require("radial.help_entry")
local reference = require("radial.reference")

local show = {}

local PREVIEW_ROWS, MOST_ROWS, MOST_COLUMNS = 5, 20, 10

---@param mix radial.Mixture
---@return string table the share and the mean of each cluster
local function clusters(mix)
    local rows, shares = {}, mix.weights
    for i, mean in ipairs(mix.means) do
        rows[i] = { i, shares[i], table.unpack(mean) }
    end
    return radial.tabulate(rows, { columns = { "cluster", "share", table.unpack(mix.inputs) } })
end

---@param object any an open dataset or model
---@return string
local function describe(object)
    local lines, kind = { tostring(object) }, radial.type(object)
    if kind == "dataset" and #object > 0 then
        local count = #object <= MOST_ROWS and #object or PREVIEW_ROWS
        local columns = table.move(object.names, 1, MOST_COLUMNS, 1, {})
        lines[2] = radial.tabulate(object:slice(1, count), { columns = columns })
        lines[3] = (count < #object or #columns < #object.names) and "..." or nil
    elseif kind == "mixture" and object.k <= MOST_ROWS and #object.inputs <= MOST_COLUMNS then
        lines[2] = clusters(object)
    end
    for _, note in ipairs(kind ~= "dataset" and object.report.notes or {}) do
        lines[#lines + 1] = "note: " .. note
    end
    return table.concat(lines, "\n")
end

---@param value any
---@return boolean
local function is_list_of_records(value)
    local count = type(value) == "table" and rawlen(value) or 0
    if count < 2 or count > 10 * MOST_ROWS then
        return false
    end
    for key, row in pairs(value) do
        if math.type(key) ~= "integer" or key < 1 or key > count or type(row) ~= "table" then
            return false
        end
        for name, cell in pairs(row) do
            if type(name) ~= "string" or type(cell) == "table" then
                return false
            end
        end
    end
    return next(value[1]) ~= nil and not (debug.getmetatable(value) or {}).__tostring
end

---@param value any
---@return string
function show.value(value)
    if radial.type(value) and not tostring(value):find("^%a+: closed$") then
        return describe(value)
    end
    local entry = type(value) == "function" and reference.entry_of(value)
    if entry then
        return table.concat(help_entry.usages(entry), "\n") .. "\n" .. help_entry.summary(entry)
    end
    return is_list_of_records(value) and radial.tabulate(value) or radial.inspect(value)
end

return show
