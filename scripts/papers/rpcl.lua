-- Sohn and Ansari, Fig 1: how many units RPCL keeps on five clusters depends on the rival's rate.
package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require("common")

local PANELS = {
    { name = "b", k = 6, r = 0.0001, kept = 6 },
    { name = "c", k = 6, r = 0.005, kept = 4 },
    { name = "d", k = 6, r = 0.001, kept = 5 },
    { name = "e", k = 4, r = 0.001, kept = 4 },
}

---@param panel { k: integer, r: number }
---@param seed integer
---@return radial.Mixture
local function learn(panel, seed)
    return radial.mixture(common.five_clusters(seed), {
        method = "rpcl",
        init = common.starts(panel.k),
        rate = 0.05,
        rival_rate = panel.r,
        iterations = 10, -- of 500 steps
        seed = seed,
    })
end

local rows, points = {}, common.five_clusters(1)
common.draw("b1a-five-clusters", points:with({ target = false }), { title = "Five clusters" })
for i, panel in ipairs(PANELS) do
    local kept = common.over_seeds(function(seed)
        return { k = learn(panel, seed).k }
    end).k
    local agreeing = kept:share(panel.kept, panel.kept)
    rows[i] = { panel.name, panel.k, ("%g"):format(panel.r), panel.kept, kept:median(), agreeing }
    common.draw("b1" .. panel.name .. "-rpcl", learn(panel, 1), {
        kind = "trace",
        data = points,
        title = ("RPCL with %d units, r = %g"):format(panel.k, panel.r),
        xrange = { -2.2, 4.2 },
        yrange = { -2.2, 4.2 },
    })
end
local columns = { "panel", "units", "r", "paper", "our median", "as in the paper" }
common.show("RPCL on five clusters: units kept", columns, rows)
