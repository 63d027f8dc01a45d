-- Forecasts of monthly series: beside R, and many in one table.
local bench = require "bench"
local samples = require "samples"

local SEASON, STEPS = 12, 18

local monthly = samples.monthly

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

local function in_r(data)
    return bench.command(bench.rscript(), "tests/bench/peers/forecast.R", bench.file("series.csv", data), SEASON, STEPS)
end

-- R takes seconds for each series, so they are few. Each is one call on one thread, for both.
bench.row {
    name = "forecasting 4 monthly series, one by one", goal = 100,
    run = function()
        local count, length, seconds, miss = 4, 96 + STEPS, 0, 0
        local data = monthly(count, length)
        for first = 1, #data, length do
            local one = data:slice(first, first + length - 1)
            local spent, ahead = bench.time(forecasting(one:slice(1, length - STEPS)))
            seconds, miss = seconds + spent, miss + mase(one:column "y", ahead:column "y") / count
        end
        local peer = in_r(data)
        return seconds, { ["R's blend"] = peer.seconds }, ("MASE %.3f against %.3f"):format(miss, peer.mase)
    end,
}

for _, length in ipairs { 29, 701 } do
    bench.row {
        name = ("from C: forecasting %d months"):format(length), wide = true,
        run = function()
            local data = monthly(1, length + STEPS)
            return bench.from_c("forecast", bench.file("table.csv", data:slice(1, length)), "y"),
                { ["R's blend"] = in_r(data).seconds }
        end,
    }
end

bench.row {
    name = "forecasting 2,000 monthly series", goal = 0.8 * math.min(radial.threads(), 4), no_peer = true,
    run = function()
        local data = monthly(2000, 96)
        local seconds, tenth = bench.time(forecasting(data)), bench.time(forecasting(data:slice(1, #data // 10)))
        radial.threads(1)
        return seconds, { ["1 thread"] = (bench.time(forecasting(data))) },
            ("%.1f times as long as 200"):format(seconds / tenth)
    end,
}
