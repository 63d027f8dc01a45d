-- The papers' methods, for a fixed number of steps, beside programs/textbook.c or scikit-learn.
local bench = require "bench"

local function first_rows(data, k)
    local rows = {}
    for j = 1, k do
        rows[j] = table.move(data:row(j), 1, #data.inputs, 1, {})
    end
    return rows
end

local function competitive(data, k, method)
    return { init = first_rows(data, k), k = k, rival_rate = method == "rpcl" and 1e-4 or nil }
end

-- Each size is rows, inputs, K and iterations. The first is in the short benchmark.
local COMPETITIVE = {
    { 10001, 8, 16, 10 }, { 100, 1, 2, 500 }, { 500, 2, 6, 100 }, { 5000, 256, 7, 2 },
    { 1000000, 3, 33, 6 }, { 20000, 16, 1000, 2 },
}
local METHODS = {
    { "rpcl", COMPETITIVE, competitive },
    { "fscl", COMPETITIVE, competitive },
    { "cl", COMPETITIVE, competitive },
    {
        "byy",
        { { 500, 2, 8, 100 }, { 100, 1, 2, 100 }, { 3001, 5, 13, 10 }, { 1000000, 16, 8, 5 } },
        function(data, k)
            local start = radial.mixture { means = first_rows(data, k), covariances = 1 }
            return {
                k = k, init = start, safeguards = false, scale = false,
                schedule = "constant", rate = 0.002, clip = 0.02,
            }
        end,
    },
    {
        "sbc",
        { { 500, 2, 10, 20 }, { 100, 1, 10, 20 }, { 3001, 64, 10, 2 }, { 1000000, 8, 20, 1 } },
        function(_, k)
            return { max_k = k }
        end,
    },
    {
        "lbfc",
        {
            { 500, 2, 512, 300 }, { 100, 1, 512, 300 }, { 1001, 64, 512, 300 },
            { 1000000, 3, 512, 300 },
        },
        function()
            return {}
        end,
    },
    {
        "lms",
        {
            { 500, 4, 4, 2000 }, { 100, 1, 2, 2000 }, { 2001, 256, 17, 10 },
            { 1000000, 8, 16, 3 }, { 5000, 3, 1000, 5 },
        },
        function(data, k)
            return { centers = first_rows(data, k), tolerance = 0 }
        end,
    },
}

for _, method in ipairs(METHODS) do
    local name, sizes, options_for = table.unpack(method)
    for i, size in ipairs(sizes) do
        local n, d, k, iterations = table.unpack(size)
        bench.row {
            name = ("%s %d x %d, K %d"):format(name, n, d, k),
            wide = i > 1,
            run = function()
                local data = bench.blobs(n, d, math.min(k, 5))
                local options = options_for(data, k, name)
                options.method, options.iterations = name, iterations
                local fit = name == "lms" and radial.rbf or radial.mixture
                local ours = bench.time(function() return fit(data, options) end)
                local path = bench.file("papers.npy", data)
                return ours, bench.program("textbook", name, path, k, iterations)
            end,
        }
    end
end

for i, size in ipairs { { 1000, 4, 64 }, { 100, 1, 8 }, { 5001, 256, 33 }, { 1000000, 8, 32 } } do
    local n, d, units = table.unpack(size)
    bench.row {
        name = ("ols %d x %d, %d units"):format(n, d, units),
        wide = i > 1,
        run = function()
            local data, width = bench.blobs(n, d, 5), math.sqrt(d)
            local options = { method = "ols", units = units, width = width }
            local ours = bench.time(function() return radial.rbf(data, options) end)
            local path = bench.file("papers.npy", data)
            return ours, bench.python("papers_peers", "ols", path, units, width)
        end,
    }
end
