-- The page about a mixture: where its clusters lie, and what sets each apart.
local chart = require("radial.report.chart")
local clusters = require("radial.plot.clusters")
local html = require("radial.report.html")
local judge = require("radial.report.judge")
local palette = require("radial.plot.palette")

local MOST_CLUSTERS, MOST_COLUMNS, MOST_TRAITS_IN_LINE = 60, 16, 3
local STABLE = 0.75 -- Hennig's mark of a valid cluster
local FULL_TINT = 2 -- standard deviations

---@param cluster radial.ClusterSummary
---@return any[]
local function name_of(cluster)
    return { html.dot(palette.colour(cluster.cluster)), "Cluster\u{a0}" .. cluster.cluster }
end

---@param shown radial.ClusterSummary[]
---@return radial.report.Markup
local function sizes(shown)
    local rows, largest = {}, 0
    for _, cluster in ipairs(shown) do
        largest = math.max(largest, cluster.share)
    end
    for i, cluster in ipairs(shown) do
        local traits = {}
        for place = 1, math.min(#cluster.traits, MOST_TRAITS_IN_LINE) do
            traits[place] = judge.trait(cluster.traits[place])
        end
        rows[i] = {
            html.raw("%s<p>%s</p>", name_of(cluster), table.concat(traits, ", ")),
            cluster.rows,
            html.figure(html.percent(cluster.share)),
            html.figure(cluster.stability and ("%.2f"):format(cluster.stability)),
        }
    end
    return html.table({ "", "Rows", "Share", "Stability" }, rows)
end

---@param days number from 1970
---@return string
local function day(days)
    return tostring(os.date("!%Y-%m-%d", math.floor(days * 86400)))
end

---@param cluster radial.ClusterSummary
---@return radial.report.Markup
local function portrait(cluster)
    local rows = {}
    for i, trait in ipairs(cluster.traits) do
        local format = trait.level and html.percent or trait.is_date and day or html.number
        rows[i] = {
            trait.level and trait.column .. " = " .. trait.level or trait.column,
            html.figure(format(trait.value), trait.score / FULL_TINT),
            html.figure(format(trait.overall)),
        }
    end
    local remark = judge.count(cluster.rows, "row")
        .. (rows[1] and "" or "; no one column sets it apart")
    return html.card(
        name_of(cluster),
        remark,
        rows[1] and html.table({ "", "Here", "Overall" }, rows)
    )
end

---@param found radial.Description
---@param shown radial.ClusterSummary[]
---@param data radial.Dataset
---@return radial.report.Markup?
local function means(found, shown, data)
    local names, overall =
        judge.telling_columns(found, data.names, MOST_COLUMNS), found.overall.means
    local summary, rows = data:summary(), {}
    ---@type any[]
    local last = { "All", strong = true }
    for i, cluster in ipairs(shown) do
        rows[i] = { html.raw('<span style="white-space:nowrap">%s</span>', name_of(cluster)) }
        for j, name in ipairs(names) do
            local mean, sd = cluster.means[name], summary[name].sd
            local strength = mean and sd and sd > 0 and (mean - overall[name]) / sd / FULL_TINT
                or nil
            rows[i][j + 1], last[j + 1] = html.figure(mean, strength), overall[name]
        end
    end
    rows[#rows + 1] = last
    local grid = html.grid({ html.card(nil, nil, html.table({ "", table.unpack(names) }, rows)) })
    return names[1]
        and html.section("Means", "Blue is above the mean of all rows, and orange below.", grid)
end

---@param mix radial.Mixture
---@param data radial.Dataset
---@param found radial.Description
---@return radial.report.Page
return function(mix, data, found)
    local shown, portraits, stable = table.move(found, 1, MOST_CLUSTERS, 1, {}), {}, nil
    for i, cluster in ipairs(found) do
        portraits[i] = shown[i] and portrait(cluster)
        local is_stable = (cluster.stability or 0) >= STABLE
        stable = cluster.stability and (stable or 0) + (is_stable and 1 or 0) or stable
    end
    local tiles = { { "Clusters", mix.k }, { "Rows", #data } }
    tiles[3] = stable
        and { "Stable clusters", ("%d of %d"):format(stable, mix.k), "found again in resamples" }
    local ari = data.targets[1] and mix:evaluate(data).ari
    tiles[#tiles + 1] = ari
        and { "Agreement with " .. data.targets[1], ("%.3f"):format(ari), "adjusted Rand index" }
    local figure = clusters.clusters({ model = mix, data = data, inputs = mix.inputs })
    figure.height = not figure.square and 380 or nil
    local remark = "Stability runs from 0 to 1: above 0.75 a cluster is sound, "
        .. "and under 0.6 it may be chance."
        .. (#shown < #found and (" These are the first %d."):format(#shown) or "")
    local overview = { html.card(nil, nil, chart(figure)), html.card(nil, nil, sizes(shown)) }
    local body =
        { html.tiles(tiles), html.section("The clusters", remark, html.grid(overview, 460)) }
    body[3] = mix.k > 1
            and html.section(
                "What sets each apart",
                "Means, and shares of levels.",
                html.grid(portraits, #shown % 4 == 0 and 250 or 300)
            )
        or nil
    body[#body + 1] = means(found, shown, data)
    return {
        title = ("%s in %s"):format(judge.count(mix.k, "cluster"), judge.count(#data, "row")),
        lead = "Each row is counted in the cluster to which it most likely belongs.",
        body = body,
        notes = mix.report.notes,
    }
end
