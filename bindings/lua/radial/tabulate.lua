-- radial.tabulate: rows as text in aligned columns.
local options = require("radial.options")
local radial = require("radial.core")
local text = require("radial.text")

local OPTIONS = { columns = "table", digits = "integer" }
local MOST_COLUMNS = 65536
-- What `data:summary()` and the reports hold reads best in this order.
local USUAL_KEYS = { "name", "type", "role", "missing", "levels", "mean", "sd", "min", "max" }

---@param rows table[]
---@return string[] keys the usual ones, then those of texts, then the rest, alphabetically
local function keys_of(rows)
    local keys, rank = {}, {}
    for _, row in ipairs(rows) do
        for key, value in pairs(row) do
            if type(key) == "string" and not rank[key] then
                keys[#keys + 1], rank[key] = key, type(value) == "string" and 0 or 100
            end
        end
    end
    for i, key in ipairs(USUAL_KEYS) do
        rank[key] = rank[key] and rank[key] + i - #USUAL_KEYS - 1
    end
    table.sort(keys, function(a, b)
        return rank[a] < rank[b] or rank[a] == rank[b] and a < b
    end)
    return keys
end

-- One count of decimals for the column, so that the points line up: enough for `digits` of its
-- largest number. Where that would show a size (an error, a time) with too few, each number goes
-- its own way. Negative numbers mark a column of positions, in which 0.00 is as good as any.
---@param values table<integer, any>
---@param digits integer
---@return string? format
local function shared_format(values, digits)
    local least, most, whole, signed = math.huge, 0, true, false
    for _, value in pairs(values) do
        local size = type(value) == "number" and math.abs(value) or 0
        if size > 0 and size < math.huge then
            least, most = math.min(least, size), math.max(most, size)
            whole, signed = whole and size % 1 == 0, signed or value < 0
        end
    end
    if most >= 1e15 or not whole and most < 1e-3 then
        return nil
    end
    local decimals = whole and 0 or math.max(0, digits - 1 - math.floor(math.log(most, 10)))
    local fewest = math.min(digits, decimals == 0 and 3 or 2)
    local shows_all = whole or signed or least * 10 ^ decimals >= 10 ^ (fewest - 1)
    return shows_all and ("%%.%df"):format(decimals) or nil
end

---@param heading string?
---@param values table<integer, any>
---@param count integer
---@param digits integer
---@return string[] cells of equal width, numbers to the right, with the heading at index 0
local function lay_out(heading, values, count, digits)
    local format, cells, numeric = shared_format(values, digits), {}, false
    cells[0] = text.printable(heading or "")
    local widest = text.width(cells[0])
    for i = 1, count do
        local value = values[i]
        if value == nil or value ~= value then
            cells[i] = "-"
        elseif type(value) == "number" then
            cells[i], numeric = format and format:format(value) or text.number(value, digits), true
        else
            cells[i] = text.printable(tostring(value))
        end
        widest = math.max(widest, text.width(cells[i]))
    end
    for i = 0, count do
        local padding = (" "):rep(widest - text.width(cells[i]))
        cells[i] = numeric and padding .. cells[i] or cells[i] .. padding
    end
    return cells
end

---@param rows table[]
---@param headings string[]?
---@return table<integer, any>[] columns, string[] headings
local function columns_of(rows, headings)
    local width = 0
    for i = 1, #rows do
        local row = rows[i]
        if type(row) ~= "table" then
            options.refuse(2, "row %d must be a table, not a %s", i, type(row))
        end
        width = math.max(width, #row)
    end
    headings = headings or width == 0 and keys_of(rows) or {}
    if math.max(width, #headings) > MOST_COLUMNS then
        options.refuse(2, "a table may have at most %d columns", MOST_COLUMNS)
    end
    local columns = {}
    for j = 1, math.max(width, #headings) do
        columns[j] = {}
        for i, row in ipairs(rows) do
            columns[j][i] = row[width > 0 and j or headings[j]]
        end
    end
    return columns, headings
end

---@param rows any
---@param given radial.TableOptions?
---@return string
return function(rows, given)
    local settings = options.check(given, OPTIONS)
    local digits, headings, columns = settings.digits or 4, settings.columns, {}
    if digits < 1 or digits > 17 then
        options.refuse(1, "option 'digits' must be from 1 to 17, not %d", digits)
    elseif radial.type(rows) == "dataset" then
        headings = headings or rows.names
        for j, name in ipairs(headings) do
            columns[j] = rows:column(name)
        end
    elseif type(rows) == "table" then
        columns, headings = columns_of(rows, headings)
    else
        options.refuse(1, "a dataset or an array of rows expected, got %s", type(rows))
    end
    for j, values in ipairs(columns) do
        columns[j] =
            lay_out(headings[j] and tostring(headings[j]), values, #rows, math.floor(digits))
    end
    local lines = {}
    for i = headings[1] and 0 or 1, #rows do
        local cells = {}
        for j, column in ipairs(columns) do
            cells[j] = column[i]
        end
        lines[#lines + 1] = table.concat(cells, "  "):gsub(" +$", "")
    end
    return table.concat(lines, "\n")
end
