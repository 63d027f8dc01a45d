-- Sohn and Ansari, Tables 1-4: noisy XOR by units of width 0.2 and the pseudo-inverse.
-- The paper does not say what is "marginal". Here it is an output within a band around 0, whose
-- half-width is the second argument.
package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require("common")

local BAND = tonumber(arg[2] or 0) or error("the band must be a number")

-- Table 3 is run with the text's r, which fits its figures; its caption says 0.005.
local TABLES = {
    { "rpcl, k = 5, r = 0.005", "207 / 16 / 177", k = 5, r = 0.005 },
    { "rpcl, k = 5, r = 0.002", "390 / 6 / 4", k = 5, r = 0.002 },
    { "rpcl, k = 3, r = 0.002", "293 / 102 / 5", k = 3, r = 0.002 },
    { "sbc", "391 / 0 / 9" },
}

---@param setting { k: integer?, r: number? }
---@param seed integer
---@return radial.Rbf
---@return radial.Dataset
local function train(setting, seed)
    local data = radial.noisy_xor({ seed = seed }):add({
        y = function(row)
            return row.y == 1 and -1 or 1
        end,
    })
    local mix = radial.mixture(data, {
        method = setting.r and "rpcl" or "sbc",
        init = setting.k and common.starts(setting.k),
        rival_rate = setting.r,
        seed = seed,
    })
    local options = { method = "linear", centers = mix, width = 0.2, ridge = 0 }
    return radial.rbf(data, options), data
end

---@param net radial.Rbf
---@param data radial.Dataset
---@return table<string, integer>
local function count(net, data)
    local outputs, counts = net:predict(data):column("y"), { right = 0, wrong = 0, marginal = 0 }
    for t, y in ipairs(data:column("y")) do
        local margin = y * outputs[t]
        local verdict = margin > BAND and "right" or margin < -BAND and "wrong" or "marginal"
        counts[verdict] = counts[verdict] + 1
    end
    return counts
end

local rows = {}
for i, setting in ipairs(TABLES) do
    local seed_of = {}
    local ours = common.over_seeds(function(seed)
        local counts = count(train(setting, seed))
        seed_of[counts.right] = seed
        return counts
    end)
    local medians = { ours.right:median(), ours.wrong:median(), ours.marginal:median() }
    rows[i] = { i, setting[1], setting[2], ("%.0f / %.0f / %.0f"):format(table.unpack(medians)) }
    local net, data = train(setting, seed_of[ours.right[common.SEEDS // 2]]) -- a typical run
    local title = ("Table %d: centres by %s"):format(i, setting[1]:gsub("^%a+", string.upper))
    common.draw("b-table" .. i, net, { data = data, kind = "regions", title = title })
end
local title = ("Noisy XOR: points right / wrong / marginal within %g"):format(BAND)
common.show(title, { "table", "centres", "paper", "our medians" }, rows)
