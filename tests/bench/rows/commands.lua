-- Each command beside the script that a user would run instead. Both are timed as whole processes,
-- start-up included.
local bench = require "bench"
local samples = require "samples"

local OUT = bench.folder .. "/out"

local function script(peer, ...)
    return { [peer] = bench.process_seconds(bench.python_path, "tests/bench/peers/call.py", "command_peers", ...) }
end

local function ours(...)
    return bench.process_seconds(bench.build .. "/radial", "--threads=" .. radial.threads(), ...)
end

local function blobs(n)
    return (bench.blobs(n, 5, 4))
end

-- A name, the sizes, what makes a table of such a size, and what times both sides on its file.
local COMMANDS = {
    { "cluster", { 101, 20011 }, blobs, function(path)
        return ours("cluster", path, "--ignore", "label"), script("scikit-learn", "cluster", path)
    end },
    { "cluster --report", { 1009 }, blobs, function(path)
        return ours("cluster", path, "--ignore", "label", "--report", OUT .. ".html"),
            script("scikit-learn", "cluster", path, OUT .. ".html")
    end },
    { "fit", { 101, 20011 }, blobs, function(path)
        return ours("fit", path, "--target", "x1"), script("scikit-learn", "fit", path, "x1")
    end },
    { "fit, dates and levels", { 307, 100003 }, samples.orders, function(path)
        return ours("fit", path, "--target", "y"), script("scikit-learn", "fit", path, "y")
    end },
    { "fit --report", { 3001 }, samples.orders, function(path)
        return ours("fit", path, "--target", "y", "--report", OUT .. ".html"),
            script("scikit-learn", "fit", path, "y", OUT .. ".html")
    end },
    { "predict", { 101, 300007 }, blobs, function(path, data)
        radial.rbf(data:slice(1, 101):with { target = 1 }, { units = 64 }):save(OUT .. ".json")
        return ours("predict", OUT .. ".json", path, "--output", OUT .. ".csv"),
            script("scikit-learn", "predict", path, 64)
    end },
    { "convert", { 10007, 300007 }, blobs, function(path)
        return ours("convert", path, OUT .. ".npy"), script("pandas", "convert", path)
    end },
    { "anomalies", { 211, 200003 }, blobs, function(path)
        return ours("anomalies", path, "--ignore", "label"), script("scikit-learn", "anomalies", path)
    end },
    { "interpolate", { 211, 50021 }, function(n) return samples.sites(n, 2, samples.smooth) end, function(path)
        return ours("interpolate", path, "--target", 3, "--grid", "100x100", "--output", OUT .. ".csv"),
            script("SciPy", "interpolate", path, 100)
    end },
    { "forecast", { 40, 200 }, function(n) return samples.monthly(1, n) end, function(path)
        return ours("forecast", path, "--target", "y", "--steps", 18, "--interval", 0.9), {
            ["R's blend"] = bench.process_seconds(bench.rscript(), "tests/bench/peers/forecast.R", path, 12, 18, "run"),
        }
    end },
}

for _, command in ipairs(COMMANDS) do
    local name, sizes, make, run = table.unpack(command)
    for _, n in ipairs(sizes) do
        bench.row {
            name = ("command: %s, %d rows"):format(name, n), wide = true,
            run = function()
                local data = make(n)
                local seconds, peers = run(bench.file("table.csv", data), data)
                return seconds, peers, "both with start-up"
            end,
        }
    end
end
