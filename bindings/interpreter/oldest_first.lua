-- Exports often list the newest row first, and a forecast from that end would go into the past.
local command = require("interpreter.command")

local TIME_NAMES = { year = true, date = true, timestamp = true }

---@param cell string
---@return string? key that sorts by time; the year alone where the month is a word
---@return string? other the key if the month comes first, as in 03/04/2020
local function keys_of(cell)
    local a, b, year, rest = cell:match("^(%d%d?)[-/.](%d%d?)[-/.](%d%d%d%d)(.*)")
    if a then
        local day_first = tonumber(b) <= 12 and ("%s%02d%02d%s"):format(year, b, a, rest)
        local month_first = tonumber(a) <= 12 and ("%s%02d%02d%s"):format(year, a, b, rest)
        return day_first or month_first or nil, month_first or day_first or nil
    end
    local key = cell:match("^%d%d%d%d[-/. ]Q?%d.*")
    key = key and key:gsub("%f[%d]%d%f[%D]", "0%0") or cell:match("%a[%s,-]+([12]%d%d%d)$")
    return key, key
end

---@param name string the column's
---@param first any
---@param last any
---@return boolean
local function runs_backwards(name, first, last)
    if type(first) == "number" and type(last) == "number" then
        return TIME_NAMES[name:lower()] and last < first or false
    end
    local start, other_start = keys_of(tostring(first))
    local finish, other_finish = keys_of(tostring(last))
    return start and finish and finish < start and other_finish < other_start or false
end

---@param data radial.Dataset
---@return radial.Dataset
return function(data)
    local first, last = data:row(1), data:row(#data)
    for column, name in ipairs(data.names) do
        -- Without a target, a column of numbers is the series itself, whatever its name.
        local may_be_time = name ~= data.targets[1]
            and (data.targets[1] or type(first[column]) == "string")
        if may_be_time and runs_backwards(name, first[column], last[column]) then
            command.say("note: '%s' runs backwards, so the rows were reversed", name)
            local order = {}
            for i = 1, #data do
                order[i] = #data + 1 - i
            end
            return data:rows(order)
        end
    end
    return data
end
