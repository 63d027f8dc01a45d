-- Interpolating scattered points with no options, and then predicting at others.
local bench = require "bench"
local samples = require "samples"

local smooth, ridged = samples.smooth, samples.ridged

local function draw(n, d, f, queries)
    math.randomseed(n + d)
    return samples.sites(n, d, f), samples.sites(queries, d, f)
end

local function measure(sites, queries)
    return bench.time(function()
        local net = radial.rbf(sites, { centers = "all" })
        net:predict(queries)
        return net
    end)
end

local PEERS = {
    SciPy = function(sites, queries) return bench.python("surface_peers", "neighbours", sites, queries) end,
    ["ALGLIB spline"] = function(...) return bench.program("alglib", "spline", ...) end,
    ["ALGLIB layers"] = function(...) return bench.program("alglib", "layers", ...) end,
}

local function peer_result(peer, sites, queries)
    return PEERS[peer](bench.file("data.npy", sites), bench.file("queries.npy", queries), #sites.inputs)
end

local function row(peer, n, d, f, query_count, goal)
    bench.row {
        name = ("surface %d x %d, %s, at %d"):format(n, d, f == smooth and "smooth" or "ridged", query_count),
        goal = goal,
        run = function()
            local sites, queries = draw(n, d, f, query_count)
            local seconds, net = measure(sites, queries)
            local theirs = peer_result(peer, sites, queries)
            return seconds, { [peer] = theirs.seconds },
                ("error %.3g against %.3g"):format(net:evaluate(queries).rmse, theirs.error)
        end,
    }
end

row("SciPy", 300000, 2, smooth, 100000, 10)
row("SciPy", 200000, 3, smooth, 100000, 5)
row("SciPy", 60000, 2, ridged, 20000)
row("ALGLIB spline", 8000, 2, smooth, 20000)
row("ALGLIB layers", 8000, 2, smooth, 20000)

for _, size in ipairs { { 307, 2 }, { 20011, 3 } } do
    local n, d = table.unpack(size)
    bench.row {
        name = ("from C: surface %d x %d, at as many"):format(n, d), wide = true,
        run = function()
            local sites, queries = draw(n, d, smooth, n)
            local peer = peer_result("SciPy", sites, queries)
            return bench.from_c("interpolate", bench.file("table.csv", sites), sites.targets[1],
                bench.file("queries.csv", queries)), { SciPy = peer.seconds }
        end,
    }
end

bench.row {
    name = "surface 1000000 x 2, growth", goal = 1, no_peer = true,
    run = function()
        local tenth, seconds = measure(draw(100000, 2, smooth, 100000)), measure(draw(1000000, 2, smooth, 100000))
        local remark = ("%.1f times the time of 100,000 points"):format(seconds / tenth)
        return seconds, { ["12 x 100000"] = 12 * tenth }, remark
    end,
}
