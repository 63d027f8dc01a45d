-- Predicting the chaotic Mackey-Glass series six steps ahead, from four of its past values.
local series = radial.mackey_glass({ n = 1124 })
local data = series:slice(101, 1124):lagged({ lags = { 18, 12, 6, 0 }, horizon = 6 })
local train, test = data:split(500)
print("Mackey-Glass: x(t + 6) from x(t - 18), x(t - 12), x(t - 6) and x(t)")
print(("%d rows to train on, and the next %d to test on\n"):format(#train, #test))

local mix = radial.mixture(train)
local paper = radial.rbf(train, { centers = mix, method = "lms" })
local best = radial.rbf(train)

---@param name string
---@param net radial.Rbf
---@param seconds number
---@return table
local function row(name, net, seconds)
    return { name, net.units, ("%.1e"):format(net:evaluate(test).mse), seconds }
end
print(radial.tabulate({
    row("a unit per cluster, trained by LMS", paper, mix.report.seconds + paper.report.seconds),
    row("radial.rbf with no options", best, best.report.seconds),
}, { columns = { "network", "units", "test MSE", "seconds" }, digits = 2 }))
