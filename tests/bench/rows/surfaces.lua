-- Interpolating scattered points with no options, and then predicting 100,000 more. The peers take
-- seconds, and are timed once.
local bench = require "bench"

local QUERIES = 100000

-- Franke's function, with a ripple that takes in any third input.
local function smooth(x, y, z)
    return 0.75 * math.exp(-((9 * x - 2) ^ 2 + (9 * y - 2) ^ 2) / 4)
        + 0.75 * math.exp(-(9 * x + 1) ^ 2 / 49 - (9 * y + 1) / 10)
        + 0.5 * math.exp(-((9 * x - 7) ^ 2 + (9 * y - 3) ^ 2) / 4)
        - 0.2 * math.exp(-(9 * x - 4) ^ 2 - (9 * y - 7) ^ 2)
        + 0.1 * math.sin(12 * x + 9 * (z or y))
end

-- Creases at every scale, as in a landscape.
local function ridged(x, y)
    local height, frequency = 0, 3
    for octave = 1, 9 do
        local along = x * math.cos(2.4 * octave) + y * math.sin(2.4 * octave)
        height = height + math.abs(math.sin(frequency * along + octave)) / frequency
        frequency = frequency * 1.9
    end
    return height
end

local function sample(n, d, f)
    local rows = {}
    for i = 1, n do
        local point = {}
        for a = 1, d do
            point[a] = math.random()
        end
        point[d + 1] = f(table.unpack(point))
        rows[i] = point
    end
    return radial.dataset(rows, { target = d + 1 })
end

local function measure(n, d, f)
    math.randomseed(n + d)
    local sites, queries = sample(n, d, f), sample(QUERIES, d, f)
    local seconds, net = bench.time(function()
        local net = radial.rbf(sites, { centers = "all" })
        net:predict(queries)
        return net
    end)
    return seconds, net:evaluate(queries).rmse, sites, queries
end

local PEERS = {
    SciPy = function(sites, queries) return bench.python("surface_peers", "neighbours", sites, queries) end,
    ["ALGLIB spline"] = function(...) return bench.program("alglib", "spline", ...) end,
    ["ALGLIB layers"] = function(...) return bench.program("alglib", "layers", ...) end,
}

local function row(peer, n, d, f, goal)
    bench.row {
        name = ("surface %d x %d, %s, %s"):format(n, d, f == smooth and "smooth" or "ridged", peer),
        goal = goal,
        run = function()
            local seconds, error, sites, queries = measure(n, d, f)
            local theirs = PEERS[peer](bench.file("data.npy", sites), bench.file("queries.npy", queries), d)
            return seconds, { [peer] = theirs.seconds }, ("error %.3g against %.3g"):format(error, theirs.error)
        end,
    }
end

row("SciPy", 300000, 2, smooth, 10)
row("SciPy", 300000, 2, ridged, 10)
row("SciPy", 200000, 3, smooth, 5)
row("SciPy", 8000, 2, smooth, 5)
row("ALGLIB spline", 8000, 2, smooth)
row("ALGLIB layers", 8000, 2, smooth)

bench.row {
    name = "surface 1000000 x 2, growth",
    goal = 1,
    run = function()
        local tenth, seconds = measure(100000, 2, smooth), measure(1000000, 2, smooth)
        local remark = ("%.1f times the time of 100,000 points"):format(seconds / tenth)
        return seconds, { ["12 x 100000"] = 12 * tenth }, remark
    end,
}
