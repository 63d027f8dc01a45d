-- Describing given clusters, in figures and on a page. Both sides assign the rows first.
local bench = require "bench"

local PAGE = bench.folder .. "/report.html"

local function row(name, size, run)
    bench.row {
        name = ("%s %d x %d, K %d"):format(name, table.unpack(size)), wide = true,
        run = function()
            local data = bench.blobs(size[1], size[2], size[3], 12)
            return run(data, bench.file("data.npy", data))
        end,
    }
end

for _, size in ipairs { { 151, 4, 3 }, { 300007, 11, 7 } } do
    row("describe", size, function(data, path)
        local mix = radial.mixture(data)
        return bench.time(function() return mix:describe(data, { resamples = 0 }) end),
            bench.python("description_peers", "describe", path)
    end)
    row("report", size, function(data, path)
        local mix = radial.mixture(data)
        return bench.time(function() radial.report(mix, { data = data, file = PAGE }) end),
            bench.python("description_peers", "report", path, PAGE), "ours also refits, for stability"
    end)
end

for _, size in ipairs { { 503, 2, 5 }, { 50021, 37, 4 } } do
    row("from C: describe", size, function(data, path)
        return bench.from_c("describe", bench.file("table.csv", data), "label"),
            bench.python("description_peers", "describe", path)
    end)
end
