-- Predicting the chaotic Mackey-Glass series six steps ahead, from four of its past values.
local series = radial.mackey_glass({ n = 1124 })
local data = series:slice(101, 1124):lagged({ lags = { 18, 12, 6, 0 }, horizon = 6 })
local train, test = data:split(500)
print(("Mackey-Glass: x(t + 6) from x(t - 18), x(t - 12), x(t - 6) and x(t)"))
print(("%d rows to train on, and the next %d to test on\n"):format(#train, #test))

local mix = radial.mixture(train)
local paper = radial.rbf(train, { centers = mix, method = "lms" })
local best = radial.rbf(train)

local rows = {
    { "radial.mixture, then least mean squares", paper, mix.report.seconds },
    { "radial.rbf with no options", best, 0 },
}
for i, row in ipairs(rows) do
    local name, net, before = table.unpack(row)
    rows[i] = { name, net.units, net:evaluate(test).mse, before + net.report.seconds }
end
print(radial.tabulate(rows, { columns = { "network", "units", "test MSE", "seconds" }, digits = 2 }))
