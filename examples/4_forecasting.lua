-- Lesson 4: continue a series.
local series = radial.mackey_glass({ n = 460 })
local past, future = series:split(400)

-- Each row pairs some past values with the next one. Leave out `lags` to have them chosen.
local rows = past:lagged({ lags = { 17, 1, 0 } })
print(rows)

-- The network remembers its lags, so it can feed its predictions back in.
local net = radial.rbf(rows, { max_units = 12 })
local ahead = net:forecast(past, #future)

local checks = {}
for step = 10, #future, 10 do
    checks[#checks + 1] = { step, ahead:row(step)[1], future:row(step)[1] }
end
print(radial.tabulate(checks, { columns = { "steps ahead", "forecast", "truth" } }))
