-- Sohn and Ansari, Fig 2: FSCL finds five clusters, and the knee of the sphericity counts them.
package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require("common")

local STARTS = { { 3.6, 3.2 }, { 3.2, 3.9 }, { 3.4, 3.1 }, { 3.5, 3.8 }, { 3.4, 3.7 } }

---The paper's reading of the curve: its sharpest upward corner, with both axes scaled to 1.
---@param candidates table[]
---@return integer
local function sharpest_corner(candidates)
    local top, slopes, knee, sharpest = 0, {}, 1, -math.huge
    for _, candidate in ipairs(candidates) do
        top = math.max(top, candidate.sphericity)
    end
    for k = 1, #candidates - 1 do
        local rise = (candidates[k + 1].sphericity - candidates[k].sphericity) / top
        slopes[k] = math.atan(rise * (#candidates - 1))
        if k > 1 and slopes[k] - slopes[k - 1] > sharpest then
            knee, sharpest = k, slopes[k] - slopes[k - 1]
        end
    end
    return knee
end

local rows = {}
for i, case in ipairs({ { k = 5, published = "always" }, { k = 2, published = "-" } }) do
    local ours = common.over_seeds(function(seed)
        local centers = table.move(common.FIVE, 1, case.k, 1, {})
        local data = radial.blobs({ centers = centers, n = 100 * case.k, seed = seed })
        local mix = radial.mixture(data, { method = "sbc", max_k = 10, seed = seed })
        return { corner = sharpest_corner(mix.report.candidates), bend = mix.k }
    end)
    local corner, bend = ours.corner:share(case.k, case.k), ours.bend:share(case.k, case.k)
    rows[i] = { case.k, case.published, corner, bend }
end
local columns = { "clusters", "paper", "by the sphericity's corner", "by the bend of ln W" }
common.show("SBC: how often the knee is at the true K", columns, rows)

local points = common.five_clusters(1)
local fscl = radial.mixture(points, { method = "fscl", init = STARTS, iterations = 10 })
common.draw("b2a-fscl", fscl, { kind = "trace", data = points, title = "FSCL with 5 units" })
common.draw("b2b-sphericity", radial.mixture(points, { method = "sbc", max_k = 10 }), {
    kind = "scores",
    title = "The sphericity of five clusters, and its knee",
    xlabel = "units, k",
})
