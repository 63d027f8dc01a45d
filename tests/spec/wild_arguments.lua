-- The program behind wild_arguments_spec.lua. It writes files, so it runs in a scratch folder.
local radial, native = require "radial", require "radial.native"
local ROUNDS = tonumber(os.getenv "ROUNDS") or 100
math.randomseed(tonumber(os.getenv "SEED") or 1)
radial.threads(1)

-- An error would pass for a refusal, and the machine's own limit takes minutes to reach.
debug.sethook(function()
    if collectgarbage "count" > 300000 then
        io.stderr:write(debug.traceback "a call is eating memory", "\n")
        os.exit(1)
    end
end, "", 100000)

local function pick(list)
    return list[math.random(#list)]
end

local function sorted_keys(map)
    local keys = {}
    for key in pairs(map) do
        keys[#keys + 1] = key
    end
    table.sort(keys)
    return keys
end

local function closed(object)
    object:close()
    return object
end

local function nothing() end

local data = radial.noisy_xor { n = 24 }
local series = radial.mackey_glass { n = 40 }
local labelled = data:add({
    y = function(row)
        return row.y == 1 and "yes" or "no"
    end,
}):with { target = "y" }
local quick = { units = 3, method = "linear" }
local mix, net = radial.mixture(data, { k = 2, method = "em" }), radial.rbf(data, quick)
local classifier = radial.rbf(labelled, quick)
local forecaster = radial.rbf(series:lagged { lags = { 1, 0 } }, quick)
data:write "table.csv"
net:save "model.json"

local loop = {}
loop[1], loop.x1 = loop, loop
local sparse = {} -- its length is huge, though it holds little
for power = 40, 0, -1 do
    sparse[1 << power] = 1
end

local function table_of(rows)
    return radial.dataset(rows, { names = data.names, target = 3 })
end

-- stylua: ignore
local WILD = {
    number = { 0, 1, 2, 3, -1, 0.5, 25, 65537, 1e-320, 1e308, -1e308, 1 / 0, -1 / 0, 0 / 0,
        1 << 53, math.maxinteger, math.mininteger },
    string = { "", "x1", "y", "all", "text", "auto", "a\0b", "\255\254", "%s%n", ("long"):rep(500),
        "table.csv", "model.json", "out.npy", "no/such/folder", "none", "linear", "classify",
        "thin_plate", "cubic", "tied", "bic" },
    boolean = { true, false },
    table = { {}, { {} }, { 0 }, { 1, 2 }, { 0 / 0, 0 / 0 }, { 1e308, -1e308 }, { 1e-320, 0 },
        { "x1" }, { "x1", "x1" }, { "x1", 2 }, { 1, nil, 3 }, { { 1, 2 }, { 3 } }, { { { 1 } } },
        { { 0, 0 }, { 0, 0 } }, { { 1e308, 1 }, { -1e308, 2 } }, { x1 = 1 }, { [true] = 1 },
        { x1 = 1e308, x2 = "a" }, { 1 << 39 }, loop, sparse,
        setmetatable({}, { __index = error, __len = error }) },
    userdata = { data, series, labelled, mix, net, classifier, forecaster, data:slice(1, 1),
        data:rows {}, data:rows { 1, 1, 1 }, radial.dataset { "a", "b" }, io.stdin,
        table_of { { 0 / 0, 1, 1 }, { 1, 0 / 0, 0 / 0 } },
        table_of { { 1e308, 1e-320, 1 }, { -1e308, 0, 1e308 }, { 0, 0, 0 } },
        closed(data:slice(1, 2)), closed(radial.load "model.json"), closed(mix:marginal "x1") },
    ["function"] = { nothing, error, type, next, collectgarbage, coroutine.yield },
    thread = { coroutine.create(nothing) },
}
local TYPES = sorted_keys(WILD)

-- Good calls, which are then spoilt in a few places. The rest are called with wild values alone.
local GOOD = {
    ["radial.read"] = { "table.csv", {} },
    ["radial.chunks"] = { "table.csv", {} },
    ["radial.writer"] = { "out.csv" },
    ["radial.plot"] = { mix, { data = data, file = "plot.svg" } },
    ["radial.tabulate"] = { { { a = 1, b = "text" } }, {} },
    ["radial.compare"] = { { { k = 1 } }, function() return { score = 1 } end, {} },
    ["radial.cross_validate"] = { data, function() return net end, {} },
    ["native.choose"] = { "name", "x1", { "x1" } },
    ["native.write_bytes"] = { "out", "bytes" },
    ["radial.load"] = { "model.json" },
    ["radial.dataset"] = { { { 1, "a" }, { 2, "b" } }, { names = { "x1", "y" } } },
    ["radial.mackey_glass"] = { { n = 20 } },
    ["radial.noisy_xor"] = { { n = 20 } },
    ["radial.blobs"] = { { n = 20, centers = { { 0, 1 } } } },
    ["radial.mixture"] = { data, { iterations = 3, time_limit = 0.02 } },
    ["radial.rbf"] = { data, { iterations = 3, time_limit = 0.02 } },
    ["parameters.mixture"] = {
        { weights = { 1 }, means = { { 0, 0 } }, covariances = { { { 1, 0 }, { 0, 1 } } } },
    },
    ["parameters.rbf"] = {
        { centers = { { 0, 0 } }, widths = { 1 }, weights = { 1 }, bias = 0, slopes = { 1, 2 } },
    },
    ["dataset.with"] = { data, {} },
    ["dataset.add"] = { data, { z = data:column(1) } },
    ["dataset.append"] = { data, data },
    ["dataset.where"] = { data, type },
    ["dataset.rows"] = { data, { 1, 2 } },
    ["dataset.slice"] = { data, 1, 2 },
    ["dataset.split"] = { data, 2, {} },
    ["dataset.folds"] = { data, 2, {} },
    ["dataset.lagged"] = { series, { lags = { 1, 0 } } },
    ["mixture.sample"] = { mix, 2, {} },
    ["mixture.given"] = { mix, { x1 = 1 } },
    ["mixture.marginal"] = { mix, { "x1" } },
    ["rbf.probabilities"] = { classifier, data },
    ["rbf.interval"] = { net, data, 0.9 },
    ["rbf.forecast"] = { forecaster, series, 2, {} },
}
local OWNERS = { dataset = data, mixture = mix, rbf = net }

-- Mostly of the type that was there, to get past the first check.
local function wild(like)
    return pick(math.random() < 0.7 and WILD[type(like)] or WILD[pick(TYPES)])
end

local function spoil(value, option_names)
    if type(value) ~= "table" or math.random() < 0.15 then
        return wild(value)
    end
    local copy, keys = {}, sorted_keys(value)
    for _, key in ipairs(keys) do
        copy[key] = value[key]
    end
    if option_names and #value == 0 then
        for _ = 1, math.random(2) do
            copy[pick(option_names)] = wild(pick { 1, 1, "", {} })
        end
        copy.time_limit = value.time_limit
    elseif #keys > 0 then
        local key = pick(keys)
        copy[key] = spoil(value[key])
    end
    return copy
end

local succeeded, refused = 0, 0

local function attempt(f, ...)
    local ok, result = pcall(f, ...)
    succeeded, refused = succeeded + (ok and 1 or 0), refused + (ok and 0 or 1)
    return ok and result
end

local USES = {
    dataset = { "summary", "append" },
    mixture = { "evaluate", "impute", "posterior", "save" },
    rbf = { "evaluate", "gradient", "interval", "save" },
}

-- Whatever a call accepted must be fit for use.
local function exercise(result)
    local kind = radial.type(result)
    if kind then
        assert(tostring(result))
        for _, field in ipairs(native.fields[kind]) do
            assert(pcall(getmetatable(result).__index, result, field))
        end
        for _, method in ipairs(USES[kind]) do
            attempt(result[method], result, method == "save" and "/dev/null" or data)
        end
    elseif type(result) == "function" then
        attempt(result)
    end
end

local function try(group, name, f)
    local label = group .. "." .. name
    if GOOD[label] then
        f(table.unpack(GOOD[label]))
    end
    for round = 1, ROUNDS do
        local good = GOOD[label]
            or OWNERS[group] and { OWNERS[group], pick { data, { 1, 2 }, 1, "out" } }
            or { 1, 1 }
        local arguments = { table.unpack(good) }
        for _ = 1, math.random(2) do
            local at = math.max(math.random(#good), math.random(#good))
            arguments[at] = spoil(good[at], group ~= "parameters" and native.options[name] or nil)
        end
        if os.getenv "TRACE" then
            io.stderr:write(label, " ", round, "\n")
        end
        exercise(attempt(f, table.unpack(arguments, 1, #good + pick { 0, 0, 0, 0, 0, -1, 1 })))
    end
end

local function try_all(group, functions, skipped)
    for _, name in ipairs(sorted_keys(functions)) do
        if type(functions[name]) == "function" and not skipped[name] then
            try(group, name, functions[name])
        end
    end
end

try_all("radial", radial, { threads = true })
for _, fits in ipairs {
    { "mixture", "k", "em", "kmeans", "cl", "fscl", "sbc", "lbfc" },
    { "mixture", "start_k", "byy", "rpcl" },
    { "rbf", "units", "lms", "linear", "ols", "lm", "lbfgs" },
} do
    local name, size = fits[1], fits[2]
    for i = 3, #fits do
        local options = { method = fits[i], [size] = 2, iterations = 3, time_limit = 0.02 }
        GOOD["radial." .. name] = { data, options }
        try("radial", name, radial[name])
    end
end
GOOD["radial.rbf"] = { data, { centers = "all", time_limit = 0.02 } }
try("radial", "rbf", radial.rbf)
try_all("native", native, { chunks = true, writer = true })
try_all("parameters", { mixture = radial.mixture, rbf = radial.rbf }, {})
for _, kind in ipairs(sorted_keys(OWNERS)) do
    try_all(kind, native.methods[kind], { close = true })
    try_all(kind, getmetatable(OWNERS[kind]), { __gc = true, __close = true })
end
try("radial", "threads", radial.threads)
OWNERS.writer = radial.writer "chunks.csv"
GOOD["writer.add"] = { OWNERS.writer, data }
try("writer", "add", OWNERS.writer.add)
try("writer", "finish", OWNERS.writer.finish)

-- Last, since these close the objects that the others use.
for _, kind in ipairs(sorted_keys(OWNERS)) do
    try(kind, "close", OWNERS[kind].close)
    try(kind, "__gc", getmetatable(OWNERS[kind]).__gc)
end

-- A mixture keeps tables for its tail probabilities, so only with no object left is the count known.
for _, object in ipairs(WILD.userdata) do
    if radial.type(object) then
        object:close()
    end
end
collectgarbage()
assert(radial.memory() == 0, "the engine kept memory")
io.stderr:write(("%d calls succeeded, %d were refused\n"):format(succeeded, refused))
