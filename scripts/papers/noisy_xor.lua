-- Huang, Wang and Ma, Figs 1-2: noisy XOR. A clustering places the units, and LMS trains them.
package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require("common")

local PUBLISHED = { byy = "99.75%", rpcl = "97.50%", sbc = "97.75%", lbfc = "-" }

---@param method radial.MixtureMethod
---@param seed integer
---@return radial.Rbf net
---@return radial.Dataset test
---@return radial.Mixture mix
local function train(method, seed)
    local rows, test = radial.noisy_xor({ n = 800, seed = seed }):split(400)
    local mix = radial.mixture(rows, { method = method, seed = seed })
    return radial.rbf(rows, { method = "lms", centers = mix }), test, mix
end

---@param net radial.Rbf
---@param test radial.Dataset
---@return number percent
local function accuracy(net, test)
    local outputs, right = net:predict(test):column("y"), 0
    for i, label in ipairs(test:column("y")) do
        right = right + ((outputs[i] > 0.5) == (label == 1) and 1 or 0)
    end
    return 100 * right / #test
end

local rows = {}
for i, method in ipairs({ "byy", "rpcl", "sbc", "lbfc" }) do
    local ours = common.over_seeds(function(seed)
        local net, test, mix = train(method, seed)
        return { k = mix.k, accuracy = accuracy(net, test) }
    end)
    local mean = ("%.2f%%"):format(ours.accuracy:mean())
    local matched = ours.accuracy:share(99.75, 100)
    rows[i] = { method, PUBLISHED[method], mean, matched, ours.k:share(4, 4) }
end
local columns = { "centres", "paper", "our mean", "99.75% or more", "K = 4" }
common.show("Noisy XOR: test accuracy, of which the best possible is 99.96%", columns, rows)

local net, test, mix = train("byy", 1)
local points = radial.noisy_xor({ n = 800 })
common.draw("a1-xor-points", points, { title = "The noisy XOR problem" })
common.draw("a1-xor-mixture", mix, {
    data = points:slice(1, 400),
    title = ("The adaptive gradient keeps %d of 8 components"):format(mix.k),
})
common.draw("a2-xor-outputs", net, {
    data = test,
    kind = "prediction",
    title = "The network's outputs on the test points",
    xlabel = "test point",
})
common.draw("a2-xor-regions", net, {
    data = test,
    kind = "regions",
    title = "Decision regions and test points",
})
