-- Lesson 4: continue a series.
local rows = {}
for t = 0, 47 do
    local month, busy = ("%d-%02d"):format(2021 + t // 12, t % 12 + 1), t % 12 == 11 and 1.5 or 1
    rows[t + 1] = { month, (200 + 2 * t) * busy + 5 * math.sin(t * t) }
end

-- The dates give the step and suggest the season. The report says how the past would have gone.
local sales = radial.dataset(rows, { names = { "month", "sales" } })
local ahead, report = radial.forecast(sales, { steps = 12, level = 0.9 })
print(radial.tabulate(ahead))
local test = report.backtest --[[@as radial.Backtest]]
print(("mean error %.1f, where last year's values give %.1f\n"):format(test.mae, test.naive_mae))

-- A network can also be fitted by itself. Each row pairs some past values with the next one.
local past, future = radial.mackey_glass({ n = 460 }):split(400)
local net = radial.rbf(past:lagged({ lags = { 17, 1, 0 } }), { max_units = 12 })

-- It remembers its lags, so it can feed its predictions back in.
local fed_back, checks = net:forecast(past, #future), {}
for step = 10, #future, 10 do
    checks[#checks + 1] = { step, fed_back:row(step)[1], future:row(step)[1] }
end
print(radial.tabulate(checks, { columns = { "steps ahead", "forecast", "truth" } }))
