-- Huang, Wang and Ma, Figs 3-4: predicting the Mackey-Glass series six steps ahead.
package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require("common")

local series = radial.mackey_glass({ n = 1124 }) -- row i holds x(i - 1)
local data = series:slice(101, 1124):lagged({ lags = { 18, 12, 6, 0 }, horizon = 6 })
local train, test = data:split(500)

---@param method radial.MixtureMethod
---@param seed integer
---@return radial.Rbf
local function by_lms(method, seed)
    local start_k = method == "byy" and 16 or nil
    local mix = radial.mixture(train, { method = method, start_k = start_k, seed = seed })
    return radial.rbf(train, { method = "lms", centers = mix })
end

local byy = common.over_seeds(function(seed)
    local net = by_lms("byy", seed)
    return { units = net.units, mse = net:evaluate(test).mse }
end)
local rows = { { "byy, then lms", "0.0033", byy.mse:median(), byy.units:median() } }
for _, other in ipairs({
    { "lbfc, then lms", "0.2328", by_lms("lbfc", 1) },
    { "ols", "-", radial.rbf(train, { method = "ols" }) },
    { "no options", "-", radial.rbf(train) },
}) do
    rows[#rows + 1] = { other[1], other[2], other[3]:evaluate(test).mse, other[3].units }
end
common.show("Mackey-Glass: test MSE", { "training", "paper", "ours", "units" }, rows)
print(("The first row is a median, and %s of the seeds match the paper's error or beat it."):format(
    byy.mse:share(0, 0.0033)
))
print("The other rows are single runs.\n")

local net = by_lms("byy", 1)
common.draw("a3-mackey-glass", series:slice(2, 1124), {
    title = "The Mackey-Glass series",
    xlabel = "t",
    ylabel = "x(t)",
})
common.draw("a4-prediction", net, {
    data = test,
    title = ("Prediction by %d units, MSE %.4f"):format(net.units, net:evaluate(test).mse),
    xlabel = "test point",
})
common.draw("a4-learning", net, {
    kind = "learning",
    title = "LMS training from the mixture's start",
    xlabel = "epoch",
    ylabel = "training MSE",
})
