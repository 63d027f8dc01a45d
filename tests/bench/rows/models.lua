-- What one does with a fitted model. The peers draw models of the same sizes by the same rule.
local bench = require "bench"
local samples = require "samples"

local function mixture(d, k)
    math.randomseed(d + k)
    local covariances = {}
    for j = 1, k do
        local v = bench.normal_rows(1, d, 1 / math.sqrt(d))[1]
        covariances[j] = bench.normal_rows(d, d, 0)
        for a = 1, d do
            for b = 1, d do
                covariances[j][a][b] = v[a] * v[b] + (a == b and 1 or 0)
            end
        end
    end
    return radial.mixture {
        means = bench.normal_rows(k, d, 6 / math.sqrt(2 * d)),
        covariances = covariances,
    }
end

local function network(d, units)
    math.randomseed(d + units)
    local weights = bench.normal_rows(units, 1, 1)
    return radial.rbf {
        centers = bench.normal_rows(units, d, 1),
        widths = math.sqrt(d),
        weights = weights,
    }
end

-- Draws that each lack one cell in ten.
local function with_gaps(mix, n)
    local data = mix:sample(n)
    for _, name in ipairs(data.names) do
        local cells = data:column(name)
        for i = 1, n do
            cells[i] = math.random() < 0.1 and 0 / 0 or cells[i]
        end
        data = data:add { [name] = cells }
    end
    return data
end

local function surface(n, d, noise)
    math.randomseed(n + d)
    local rows = bench.normal_rows(n, d + 1, 1)
    for _, row in ipairs(rows) do
        row[d + 1] = math.sin(row[1]) * row[d] + noise * row[d + 1]
    end
    return radial.dataset(rows, { target = d + 1 })
end

local function series(n)
    math.randomseed(n)
    local x = {}
    for t = 1, n do
        x[t] = 0.5 * (x[t - 1] or 0) + 0.4 * (x[t - 12] or 0) + math.random() - 0.5
    end
    return radial.dataset(x)
end

-- `prepare` takes one of the sizes and returns what is timed. Only the first size is not `wide`.
local function rows(name, peer, sizes, prepare)
    for i, size in ipairs(sizes) do
        bench.row {
            name = name:format(table.unpack(size)),
            wide = i > 1,
            run = function()
                local ours = bench.time(prepare(table.unpack(size)))
                return ours, bench.python("model_peers", peer, bench.folder .. "/peer", table.unpack(size))
            end,
        }
    end
end

local DRAWS =
    { { 1000000, 8, 16 }, { 100, 3, 2 }, { 1000000, 1, 3 }, { 20001, 2, 1000 }, { 10007, 255, 5 } }
local GAPS = { { 200000, 8, 16 }, { 100, 3, 2 }, { 1000000, 2, 3 }, { 2001, 33, 5 } }

rows("sample %d x %d, K %d", "sample", DRAWS, function(n, d, k)
    local mix = mixture(d, k)
    return function() return mix:sample(n) end
end)

local function tails(mix, data)
    mix:tail_probability(data:slice(1, 1))
    return function() return mix:tail_probability(data) end
end

rows(
    "tail probability %d x %d, K %d",
    "tail",
    { { 200000, 8, 16 }, { 1, 8, 16 }, table.unpack(DRAWS, 2) },
    function(n, d, k) return tails(mixture(d, k), mixture(d, k):sample(n)) end
)

-- The marginal over all inputs is a fresh copy, which has kept nothing from earlier calls.
local function first_tails(mix, data)
    return function() return mix:marginal(data.names):tail_probability(data) end
end

rows(
    "tail probability, first call %d x %d, K %d",
    "first_tail",
    { { 100, 8, 16 }, DRAWS[2] },
    function(n, d, k) return first_tails(mixture(d, k), mixture(d, k):sample(n)) end
)

rows(
    "tail probability with gaps %d x %d, K %d",
    "tail_with_gaps",
    { GAPS[2], { 20000, 5, 16 }, { 31, 33, 5 } },
    function(n, d, k) return first_tails(mixture(d, k), with_gaps(mixture(d, k), n)) end
)

rows("impute %d x %d, K %d", "impute", GAPS, function(n, d, k)
    local mix = mixture(d, k)
    local data = with_gaps(mix, n)
    return function() return mix:impute(data) end
end)

rows("given, %d inputs, K %d", "given", { { 8, 16 }, { 2, 1000 }, { 255, 5 } }, function(d, k)
    local mix, values = mixture(d, k), {}
    for a = 1, d // 2 do
        values["x" .. a] = 0.5
    end
    return function() return mix:given(values) end
end)

local SITES = {
    { 1000, 2, "gaussian" },
    { 100, 3, "thin_plate" },
    { 501, 64, "multiquadric" },
    { 3001, 3, "cubic" },
}

rows("interpolate %d x %d, %s", "interpolate", SITES, function(n, d, kernel)
    local data = surface(n, d, 0)
    return function()
        return radial.rbf(data, { centers = "all", kernel = kernel, width = 1, ridge = 1e-3 })
    end
end)

rows(
    "interpolate %d x %d, choosing",
    "interpolate_choosing",
    { { 1000, 2 }, { 100, 3 }, { 301, 17 } },
    function(n, d)
        local data = surface(n, d, 0.05)
        return function() return radial.rbf(data, { centers = "all" }) end
    end
)

rows(
    "gradient %d x %d, %d units",
    "gradient",
    { { 200000, 4, 64 }, { 1, 8, 100 }, { 100, 3, 7 }, { 10001, 255, 300 } },
    function(n, d, units)
        local net, data = network(d, units), mixture(d, 1):sample(n)
        return function() return net:gradient(data) end
    end
)

rows("choose lags, %d rows", "choose_lags", { { 10000 }, { 100 }, { 1000000 } }, function(n)
    local data = series(n)
    return function() return data:lagged() end
end)

rows("forecast %d steps, %d units", "forecast", { { 10000, 64 }, { 10, 7 } }, function(steps, units)
    local past = series(1000)
    local net =
        radial.rbf(past:lagged { lags = { 0, 1, 2, 11 } }, { method = "linear", units = units })
    return function() return net:forecast(past, steps) end
end)

local PATH = bench.folder .. "/model"
for _, kind in ipairs { "mixture", "network" } do
    local make = kind == "mixture" and mixture or network
    local sizes = kind == "mixture" and { { 8, 16 }, { 255, 5 } } or { { 4, 32 }, { 16, 5000 } }
    for _, verb in ipairs { "save", "export" } do
        rows(
            verb .. " " .. kind .. ", %d inputs, size %d",
            "save_" .. kind,
            sizes,
            function(d, size)
                local model = make(d, size)
                return function() return model[verb](model, PATH) end
            end
        )
    end
    rows("load " .. kind .. ", %d inputs, size %d", "load_" .. kind, sizes, function(d, size)
        make(d, size):save(PATH)
        return function() return radial.load(PATH) end
    end)
end

bench.row {
    name = "load surface, 100003 sites", wide = true,
    run = function()
        radial.rbf(samples.sites(100003, 2, samples.smooth), { centers = "all" }):save(PATH)
        return bench.time(function() return radial.load(PATH) end), bench.python("model_peers", "load_file", PATH)
    end,
}
