-- Forecasts of monthly series: beside R, and many in one table.
local bench = require "bench"

local SEASON, STEPS = 12, 18

-- A wandering level times a season, under noise. The rows are id, month and y.
local function monthly(count, length)
    math.randomseed(count)
    local rows = {}
    for id = 1, count do
        local level, shape = 100 + 900 * math.random(), bench.normal_rows(SEASON, 1, 0.1)
        for t, noise in ipairs(bench.normal_rows(length, 2, 0.02)) do
            level = level * (1.002 + noise[1])
            local month = ("%d-%02d"):format(2010 + (t - 1) // 12, (t - 1) % 12 + 1)
            rows[#rows + 1] = { id, month, level * (1 + shape[t % SEASON + 1][1] + noise[2]) }
        end
    end
    return radial.dataset(rows, { names = { "id", "month", "y" }, target = "y" })
end

local function mase(y, ahead)
    local n, scale, miss = #y - STEPS, 0, 0
    for t = SEASON + 1, n do
        scale = scale + math.abs(y[t] - y[t - SEASON]) / (n - SEASON)
    end
    for step, value in ipairs(ahead) do
        miss = miss + math.abs(value - y[n + step]) / STEPS
    end
    return miss / scale
end

local function forecasting(data)
    return function() return radial.forecast(data, { steps = STEPS, level = 0.9 }) end
end

-- R takes seconds for each series, so they are few. Each is one call on one thread, for both.
if bench.setting "RSCRIPT" then
    bench.row {
        name = "forecasting 6 monthly series, one by one", goal = 100,
        run = function()
            local count, length, seconds, miss = 6, 96 + STEPS, 0, 0
            local data = monthly(count, length)
            for first = 1, #data, length do
                local one = data:slice(first, first + length - 1)
                local spent, ahead = bench.time(forecasting(one:slice(1, length - STEPS)))
                seconds, miss = seconds + spent, miss + mase(one:column "y", ahead:column "y") / count
            end
            local peer = bench.command(bench.setting "RSCRIPT", "tests/bench/peers/forecast.R",
                bench.file("series.csv", data), SEASON, STEPS)
            return seconds, { ["R's blend"] = peer.seconds }, ("MASE %.3f against %.3f"):format(miss, peer.mase)
        end,
    }
end

bench.row {
    name = "forecasting 10,000 monthly series", goal = 0.8 * math.min(radial.threads(), 4),
    run = function()
        local data = monthly(10000, 96)
        local seconds, tenth = bench.time(forecasting(data)), bench.time(forecasting(data:slice(1, #data // 10)))
        radial.threads(1)
        return seconds, { ["1 thread"] = (bench.time(forecasting(data))) },
            ("%.1f times as long as 1,000"):format(seconds / tenth)
    end,
}
