-- The main jobs from C, and the kernels beside dgemm.
local bench = require "bench"

-- Each gives the peers' seconds for a job of programs/from_c.c.
local FROM_C = {
    { "em", function(data, start, d)
        local peers = bench.python("pass_peers", "em", data, start, "full", 3)
        peers.Armadillo = bench.program("armadillo", "full", data, start, d, 3).Armadillo
        return peers
    end },
    { "kmeans", function(data, start)
        return { ["scikit-learn"] = bench.python("pass_peers", "kmeans_from_seeds", data, start)["scikit-learn"] }
    end },
    { "choose", function(data)
        return { ["scikit-learn"] = bench.python("search_peers", "sweep", data).seconds }
    end, most_rows = 1e4 },
    { "log_density", function(data, start)
        return bench.python("pass_peers", "score", data, start, "full", "log_density")
    end },
    { "predict", function(data, start, d)
        return bench.python("pass_peers", "predict", data, start, math.sqrt(d))
    end },
}

for _, job in ipairs(FROM_C) do
    for _, size in ipairs { { 1003, 3, 4 }, { 70001, 6, 11 } } do
        local n, d, k = table.unpack(size)
        if n <= (job.most_rows or n) then
            bench.row {
                name = ("from C: %s %dx%d K=%d"):format(job[1], n, d, k), wide = true,
                run = function()
                    local _, _, data_file, start_file = bench.problem(n, d, k)
                    return bench.program("from_c", job[1], data_file, start_file, n, d, k).radial,
                        job[2](data_file, start_file, d)
                end,
            }
        end
    end
end

local rates
for _, kernel in ipairs { "products", "distances", "Mahalanobis", "Gram", "moments" } do
    bench.row {
        name = ("kernel: %s, one multiply-add"):format(kernel), goal = 0.5, wide = true, no_peer = true,
        run = function()
            rates = rates or bench.program "kernel_rates"
            return rates[kernel], { dgemm = rates.dgemm },
                ("%.0f%% of its rate"):format(100 * rates.dgemm / rates[kernel])
        end,
    }
end
