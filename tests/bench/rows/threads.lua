-- Two threads beside one, over sizes around those at which a second thread is first started.
local bench = require "bench"

local function mixture(options)
    return function(data)
        return function() return radial.mixture(data, options) end
    end
end

local JOBS = {
    { "EM", mixture { method = "em", k = 4, iterations = 10, tolerance = 0 } },
    { "k-means", mixture { method = "kmeans", k = 8 } },
    { "choosing K", mixture {} },
    { "scoring", function(data)
        local mix = radial.mixture(data, { k = 4 })
        return function() return mix:log_density(data) end
    end },
    { "training", function(data)
        return function() return radial.rbf(data:with { target = 1 }, { units = 16 }) end
    end },
    { "prediction", function(data)
        local net = radial.rbf(data:with { target = 1 }, { units = 16 })
        return function() return net:predict(data) end
    end },
    { "reading", function(data)
        local path = bench.file("table.csv", data)
        return function() return radial.read(path) end
    end },
}

for _, job in ipairs(JOBS) do
    bench.row {
        name = "two threads: " .. job[1], goal = 0.95, wide = true, no_peer = true,
        run = function()
            local worst
            for _, size in ipairs { { 100, 12 }, { 1000, 2 }, { 1000, 12 }, { 10000, 2 } } do
                local run, seconds = job[2](bench.blobs(size[1], size[2], 4)), {}
                for threads = 1, 2 do
                    radial.threads(threads)
                    seconds[threads] = bench.time(run)
                end
                if not worst or seconds[1] / seconds[2] < worst[1] / worst[2] then
                    worst = { seconds[1], seconds[2], ("at worst, on %d x %d"):format(table.unpack(size)) }
                end
            end
            return worst[2], { ["1 thread"] = worst[1] }, worst[3]
        end,
    }
end
