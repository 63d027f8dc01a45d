-- Single passes over the rows, from a fixed start on overlapping blobs.
local bench = require "bench"

local problem = bench.problem

-- Unit variances, in the form that the peers are given for this shape.
local function unit_mixture(means, shape)
    local identity, ones, covariances = bench.normal_rows(#means[1], #means[1], 0), {}, {}
    for a, row in ipairs(identity) do
        row[a], ones[a] = 1, 1
    end
    for j = 1, #means do
        covariances[j] = (shape == "full" or shape == "tied") and identity or ones
    end
    return radial.mixture { means = means, covariances = covariances }
end

local function row(what, size, run)
    local name = ("%s %dx%d K=%d"):format(what, table.unpack(size))
    local function run_at_size()
        return run(table.unpack(size))
    end
    bench.row { name = name, goal = size.goal, wide = not size.goal, run = run_at_size }
end

-- Our time is that of the whole fit, set-up included, over its iterations.
local function em(shape, size)
    row("EM " .. shape, size, function(n, d, k)
        local data, start, data_file, start_file = problem(n, d, k)
        local options = { method = "em", covariance = shape, init = unit_mixture(start, shape),
            iterations = 20, tolerance = 0 }
        local seconds, mix = bench.time(function() return radial.mixture(data, options) end)
        local iterations = n * d * k < 1e6 and 20 or 2
        local peers = bench.python("pass_peers", "em", data_file, start_file, shape, iterations)
        if shape == "full" and d < 200 or shape == "diagonal" then -- wider, it is far behind scikit-learn
            peers.Armadillo = bench.program("armadillo", shape, data_file, start_file, d, iterations).Armadillo
        end
        if n <= 2000 then -- where it has the best chance, having little overhead
            peers.mclust = bench.mclust("pass", data, shape, iterations, bench.file("start.csv", radial.dataset(start)))
        end
        return seconds / mix.report.iterations, peers
    end)
end

em("full", { 200000, 3, 16, goal = 30 })
em("full", { 200000, 9, 16, goal = 20 })
em("full", { 50000, 30, 16, goal = 15 })
em("diagonal", { 200000, 16, 32, goal = 20 })
for _, size in ipairs { { 100, 1, 2 }, { 1003, 7, 3 }, { 500009, 3, 5 }, { 5003, 256, 3 }, { 5003, 3, 1000 } } do
    em("full", size)
end
em("diagonal", { 100, 2, 2 })
em("diagonal", { 10007, 255, 11 })
em("tied", { 30011, 65, 9 })
em("spherical", { 10007, 65, 100 })

bench.row {
    name = "EM against scikit-learn's likelihood",
    run = function()
        local data, start, data_file, start_file = problem(20000, 5, 4)
        local worst, seconds = 0, nil
        for _, shape in ipairs { "spherical", "diagonal", "tied", "full" } do
            local options = { method = "em", covariance = shape, init = unit_mixture(start, shape),
                iterations = 25, tolerance = 0, ridge = 1e-3, scale = false }
            local mix = radial.mixture(data, options)
            local theirs = bench.python("pass_peers", "em_likelihood", data_file, start_file, shape, 25, 1e-3)
            worst = math.max(worst, math.abs(mix:evaluate(data).log_likelihood - theirs.likelihood))
            seconds = mix.report.seconds / 25
        end
        return seconds, bench.python("pass_peers", "em", data_file, start_file, "full", 25),
            ("four shapes differ by at most %.1e"):format(worst)
    end,
}

for _, size in ipairs { { 200000, 7, 64, goal = 5 }, { 100000, 60, 64, goal = 3 }, { 100, 2, 2 }, { 1000000, 1, 3 },
    { 1000000, 2, 17 }, { 30011, 256, 5 }, { 30011, 33, 1000 }, { 20011, 256, 257 } } do
    row("k-means pass", size, function(n, d, k)
        local data, start, data_file, start_file = problem(n, d, k)
        -- Passes after convergence would cost us next to nothing, so we stop where the peer does.
        local peers = bench.python("pass_peers", "kmeans", data_file, start_file, 30)
        local options = { method = "kmeans", init = start, iterations = peers.passes, tolerance = 0 }
        local seconds = bench.time(function() return radial.mixture(data, options) end)
        peers.passes = nil
        return seconds / options.iterations, peers, ("%d passes"):format(options.iterations)
    end)
end

for _, size in ipairs { { 100, 2, 3 }, { 5003, 13, 10 }, { 500000, 8, 20 }, { 20011, 100, 200 } } do
    row("k-means whole fit", size, function(n, d, k)
        local data, _, data_file, start_file = problem(n, d, k)
        local seconds, mix = bench.time(function() return radial.mixture(data, { method = "kmeans", k = k }) end)
        local peers = bench.python("pass_peers", "kmeans_from_seeds", data_file, start_file)
        local remark = ("error %.4f of theirs"):format(mix:evaluate(data).within / n / peers.error)
        peers.error = nil
        return seconds, peers, remark
    end)
end

for _, case in ipairs {
    { "assign", "full", { 100, 2, 3 } }, { "assign", "full", { 300007, 8, 20 } },
    { "assign", "centres", { 1000000, 3, 7 } }, { "assign", "centres", { 50021, 128, 1000 } },
    { "posterior", "full", { 200003, 5, 33 } }, { "log_density", "full", { 10007, 256, 4 } },
    { "log_density", "diagonal", { 50021, 200, 100 } }, { "evaluate", "full", { 200003, 8, 16 } },
} do
    local call, shape, size = table.unpack(case)
    row(call .. " " .. shape, size, function(n, d, k)
        local data, start, data_file, start_file = problem(n, d, k)
        local mix = radial.mixture(data, shape == "centres" and { method = "kmeans", init = start, iterations = 1 }
            or { method = "em", covariance = shape, init = start, iterations = 1 })
        return bench.time(function() return mix[call](mix, data) end),
            bench.python("pass_peers", "score", data_file, start_file, shape, call)
    end)
end

for _, size in ipairs { { 200000, 5, 64, goal = 15 }, { 200000, 15, 256, goal = 12 }, { 100, 1, 2 },
    { 1000000, 1, 7 },
    { 20011, 256, 33 }, { 20011, 256, 1000 }, { 50021, 63, 501 } } do
    row("RBF prediction", size, function(n, d, k)
        local data, centers, data_file, centers_file = problem(n, d, k)
        local widths, weights = {}, {}
        for j = 1, k do
            widths[j], weights[j] = math.sqrt(d), 1
        end
        local net = radial.rbf { centers = centers, widths = widths, weights = weights }
        return bench.time(function() return net:predict(data) end),
            bench.python("pass_peers", "predict", data_file, centers_file, math.sqrt(d))
    end)
end
