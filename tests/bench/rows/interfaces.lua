-- The main jobs from C and from the command line, and the kernels beside dgemm.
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
    for _, size in ipairs { { 1003, 3, 4 }, { 200003, 8, 16 } } do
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

-- The whole process, with its start.
local function command_seconds(...)
    local words = { bench.build .. "/radial", "--threads=" .. radial.threads() }
    for _, word in ipairs { ... } do
        words[#words + 1] = bench.quote(word)
    end
    return (bench.time(function() assert(os.execute(table.concat(words, " ") .. " >/dev/null 2>&1")) end))
end

local OUT = bench.folder .. "/out"
local COMMANDS = {
    { "cluster", { 101, 20011 }, function(path)
        return command_seconds("cluster", path, "--ignore", "label"), bench.python("command_peers", "cluster", path)
    end },
    { "fit", { 101, 20011 }, function(path)
        return command_seconds("fit", path, "--target", 1), bench.python("command_peers", "fit", path)
    end },
    { "predict", { 10007, 1000000 }, function(path, data)
        radial.rbf(data:slice(1, 1000):with { target = 1 }, { units = 64 }):save(OUT .. ".json")
        return command_seconds("predict", OUT .. ".json", path, "--output", OUT .. ".csv"),
            bench.python("command_peers", "predict", path, 64)
    end },
    { "convert", { 10007, 1000000 }, function(path)
        return command_seconds("convert", path, OUT .. ".npy"), bench.python("command_peers", "convert", path)
    end },
}

for _, command in ipairs(COMMANDS) do
    local name, sizes, run = table.unpack(command)
    for _, n in ipairs(sizes) do
        bench.row {
            name = ("command: radial %s, %d x 6"):format(name, n), wide = true,
            run = function()
                local data = bench.blobs(n, 5, 4)
                return run(bench.file("table.csv", data), data)
            end,
        }
    end
end

local rates
for _, kernel in ipairs { "products", "distances", "Mahalanobis", "Gram", "moments" } do
    bench.row {
        name = ("kernel: %s, one multiply-add"):format(kernel), goal = 0.5, wide = true,
        run = function()
            rates = rates or bench.program "kernel_rates"
            return rates[kernel], { dgemm = rates.dgemm },
                ("%.0f%% of its rate"):format(100 * rates.dgemm / rates[kernel])
        end,
    }
end
