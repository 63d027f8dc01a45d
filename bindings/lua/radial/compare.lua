-- radial.compare: several settings, each over several seeds.
local options = require("radial.options")
local radial = require("radial.core")
local statistics = require("radial.statistics")
local tabulate = require("radial.tabulate")

local OPTIONS = { seeds = "integer or table" }
local MOST_SEEDS = 1000000

---@param setting table
---@return string
local function describe(setting)
    local parts = {}
    for name, value in pairs(setting) do
        local plain = type(value) ~= "table" and type(value) ~= "function"
        value = radial.type(value) or plain and tostring(value) or type(value)
        parts[#parts + 1] = ("%s=%s"):format(name, value)
    end
    table.sort(parts)
    return parts[1] and table.concat(parts, " ") or "defaults"
end

---@param rows table[]
---@return string
local function as_text(rows)
    local columns, seen = {}, { setting = true, seconds = true }
    for _, row in ipairs(rows) do
        for name in pairs(row) do
            columns[#columns + 1], seen[name] = not seen[name] and name or nil, true
        end
    end
    table.sort(columns)
    table.insert(columns, 1, "setting")
    table.insert(columns, "seconds")
    return tabulate(rows, { columns = columns })
end

---@param setting table
---@param run fun(options: table): any
---@param seeds integer[]
---@return table row
local function try(setting, run, seeds)
    local results, started = {}, radial.clock()
    for i, seed in ipairs(seeds) do
        local copy = {}
        for name, value in pairs(setting) do
            copy[name] = value
        end
        copy.seed = seed
        results[i] = run(copy)
        if type(results[i]) ~= "table" then
            options.refuse(2, "the function must return a table, not %s", type(results[i]))
        end
    end
    local row, sds = statistics(results) --[[@as table]]
    for name, sd in pairs(sds) do
        row[name .. "_sd"] = sd
    end
    row.setting = describe(setting)
    row.seconds = row.seconds or (radial.clock() - started) / #seeds
    return row
end

---@param settings table[]
---@param run fun(options: table): table
---@param given radial.CompareOptions?
---@return table[]
return function(settings, run, given)
    if type(settings) ~= "table" or type(settings[1]) ~= "table" or type(run) ~= "function" then
        options.refuse(1, "compare takes an array of option tables, then a function")
    end
    local wanted = options.check(given, OPTIONS).seeds or 5
    if type(wanted) == "number" and wanted > MOST_SEEDS then
        options.refuse(1, "option 'seeds' must be at most %d", MOST_SEEDS)
    end
    local seeds = type(wanted) == "table" and wanted or {}
    for seed = 1, type(wanted) == "number" and wanted or 0 do
        seeds[seed] = seed
    end
    if #seeds == 0 then
        options.refuse(1, "option 'seeds' gives no seed")
    end
    local rows = {}
    for i, setting in ipairs(settings) do
        rows[i] = try(setting, run, seeds)
    end
    return setmetatable(rows, { __tostring = as_text })
end
