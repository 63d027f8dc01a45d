-- radial anomalies FILE
local command = require("cli.command")
local tables = require("cli.tables")
local text = require("radial.text")

local USUAL_TOP, ROWS_AT_ONCE, WIDEST_CELL = 20, 65536, 30

local given = command.parse({
    name = "anomalies",
    files = { "FILE" },
    about = "Lists the oddest rows of a table: each with its line in the file, its score, the\n"
        .. "column to blame, and the value that the rest of the row would suggest there.",
    options = {
        { "--top", "N", "how many rows to list (default: 20)" },
        { "--inputs", "A,B", "the columns to use, by name or position" },
        { "--ignore", "A,B", "the columns to leave out" },
        { "--target", "NAME", "a column of known outcomes, which is left out" },
        { "--weights", "NAME", "a column of row weights" },
        { "--scores", "OUT", "write the table with a further column, anomaly" },
        { "--model", "OUT", "save the model, for radial predict --anomaly" },
        { "--time-limit", "SECONDS", "then take the best model so far" },
        { "--seed", "N", "for the random choices" },
        command.JSON,
    },
}, ...)

---@alias OddRow { row: integer, anomaly: number, line: integer?, [string]: any }

---@param rows OddRow[]
---@param count integer
local function keep_oddest(rows, count)
    table.sort(rows, function(a, b)
        return a.anomaly > b.anomaly or a.anomaly == b.anomaly and a.row < b.row
    end)
    table.move({}, 1, #rows - count, count + 1, rows)
end

---@param scores radial.Dataset
---@param count integer
---@return OddRow[] rows oddest first
local function find_oddest(scores, count)
    local rows, bar = {}, -math.huge
    for first = 1, #scores, ROWS_AT_ONCE do
        local last = math.min(#scores, first + ROWS_AT_ONCE - 1)
        for i, score in ipairs(scores:slice(first, last):column(1)) do
            if score > bar then
                rows[#rows + 1] = { row = first + i - 1, anomaly = score }
                if #rows // 2 > count then
                    keep_oddest(rows, count)
                    bar = rows[count].anomaly
                end
            end
        end
    end
    keep_oddest(rows, count)
    return rows
end

---Adds each row's line, the column to blame, its value, and what would be imputed for it.
---@param rows OddRow[]
---@param mix radial.Mixture
---@param data radial.Dataset
local function explain(rows, mix, data)
    local places, by_column = {}, {}
    for i, odd in ipairs(rows) do
        places[i], odd.line = odd.row, data:line(odd.row)
    end
    for i, name in ipairs(mix:blame(data:rows(places)):column(1)) do
        if type(name) == "string" then
            by_column[name] = by_column[name] or {}
            table.insert(by_column[name], rows[i])
        end
    end
    for name, blamed in pairs(by_column) do
        local own, blanks = {}, {}
        for i, odd in ipairs(blamed) do
            own[i], blanks[i] = odd.row, 0 / 0
        end
        local some = data:rows(own)
        local values = some:column(name)
        local expected = mix:impute(some:add({ [name] = blanks })):column(name)
        for i, odd in ipairs(blamed) do
            odd.column, odd.value, odd.expected = name, values[i], expected[i]
        end
    end
end

---@param value any
---@param digits integer
---@return string?
local function spell(value, digits)
    return type(value) == "number" and text.number(value, digits)
        or value and text.shorten(value, WIDEST_CELL)
end

---@param rows OddRow[]
---@return string
local function tabulate(rows)
    local lines = {}
    for i, odd in ipairs(rows) do
        lines[i] = {
            odd.line or odd.row,
            odd.anomaly,
            odd.column or "-",
            spell(odd.value, 10) or "-",
            spell(odd.expected, 4) or "-",
        }
    end
    local place = rows[1].line and "line" or "row"
    return radial.tabulate(
        lines,
        { columns = { place, "anomaly", "column", "value", "expected" }, digits = 3 }
    )
end

if given.top and given.top < 1 then
    command.misuse("--top must be at least 1")
end
local data = tables.read(given[1], given)
local mix = radial.mixture(data, { time_limit = given.time_limit, seed = given.seed })

local scores = mix:anomaly(data)
local oddest = find_oddest(scores, math.min(given.top or USUAL_TOP, #data))
explain(oddest, mix, data)
command.report(
    { ("the %d oddest of %s"):format(#oddest, command.count(#data, "row")), tabulate(oddest) },
    given,
    { rows = #data, anomalies = oddest, notes = mix.report.notes }
)
command.say_notes(mix)

if given.model then
    mix:save(given.model)
end
if given.scores then
    tables.join(data, scores, "_new"):write(given.scores)
end
