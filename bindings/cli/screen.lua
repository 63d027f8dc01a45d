-- What `radial cluster` and `radial fit` print: paragraphs that together fit one screen.
local judge = require("radial.report.judge")
local text = require("radial.text")

local screen = {}

local WIDTH, LONGEST_NAME = 80, 24
local MOST_IN_MATRIX, MOST_MISTAKES, MOST_COLUMNS, BAR = 12, 6, 8, 24
local MOST_WITH_MEANS, MOST_CLUSTERS, MOST_MEANS = 13, 28, 10
local HEADINGS = { auc = "  auc", average_precision = "avg_prec", r2 = "    r2" }

---@param paragraph string
---@return boolean
local function fits(paragraph)
    for line in paragraph:gmatch("[^\n]+") do
        if text.width(line) > WIDTH then
            return false
        end
    end
    return true
end

---@param items string[]
---@param room integer characters
---@param count_rest boolean? end with how many were left out
---@return string list as many as there is room for, and at least one
local function listed(items, room, count_rest)
    local best = ""
    for last = 1, #items do
        local rest = count_rest and last < #items and (" and %d more"):format(#items - last) or ""
        local line = text.printable(table.concat(items, ", ", 1, last))
        if last > 1 and text.width(line) > room then
            break
        end
        best = (last == 1 or text.width(line .. rest) <= room) and line .. rest or best
    end
    return best
end

---Shares read best with a fixed number of decimals, however small they are.
---@param value number?
---@param decimals integer
---@param heading string
---@return string cell to the right of a column as wide as its heading
local function fixed(value, decimals, heading)
    local cell = value and ("%%.%df"):format(decimals):format(value):gsub("^%-([0.]+)$", "%1")
        or "-"
    cell = value and value <= -10 and (value < -999 and "< -999" or ("%.1f"):format(value)) or cell
    return (" "):rep(#heading - #cell) .. cell
end

---@param facts radial.report.Judgement
---@return string
local function comparison(facts)
    local keys, models = judge.comparison(facts)
    local headings, rows = { "model" }, {}
    for i, model in ipairs(models) do
        rows[i] = { model[1] }
        for j, key in ipairs(keys) do
            local value, heading = model[2][key], HEADINGS[key] or key
            headings[j + 1] = heading
            rows[i][j + 1] = (facts.classes or key == "r2") and fixed(value, 3, heading) or value
        end
    end
    local lines = radial.tabulate(rows, { columns = headings })
    if not facts.scores.recall then
        return lines
    end
    local class = facts.class
        and ("for '%s'"):format(text.shorten(tostring(facts.class), LONGEST_NAME))
    local threshold = facts.threshold and ("; threshold %g"):format(facts.threshold)
    return ("%s\nauc, avg_prec, precision and recall are %s%s"):format(
        lines,
        class or "means over the classes",
        threshold or ""
    )
end

---@param facts radial.report.Judgement
---@return string
local function confusion(facts)
    local rows, headings = {}, { "true \\ predicted" }
    for i, class in ipairs(#facts.classes <= MOST_IN_MATRIX and facts.classes or {}) do
        headings[i + 1] = text.shorten(tostring(class), LONGEST_NAME)
        rows[i] = { headings[i + 1], table.unpack(facts.confusion[i]) }
    end
    local matrix = radial.tabulate(rows, { columns = headings })
    if rows[1] and fits(matrix) then
        return matrix
    end
    rows = judge.mistakes(facts, MOST_MISTAKES)
    return rows[1] and radial.tabulate(rows, { columns = { "true", "mistaken for", "rows" } })
        or "no row is mistaken"
end

---@param facts radial.report.Judgement
---@return string
local function importance(facts)
    local measure, scale = judge.importance_scale(facts)
    local entries, rows = judge.importance_shown(facts), {}
    local headings = { "column", "importance", "   sd", ("(%s if shuffled)"):format(measure) }
    for i, entry in ipairs(table.move(entries, 1, MOST_COLUMNS, 1, {})) do
        local length = entry.importance > entry.sd
                and BAR * entry.importance / entries[1].importance
            or 0
        local bar = ("#"):rep(length <= BAR and math.floor(length + 0.5) or BAR)
        rows[i] = {
            text.shorten(entry.name, LONGEST_NAME),
            fixed(entry.importance * scale, 3, headings[2]),
            fixed(entry.sd * scale, 3, headings[3]),
            bar,
        }
    end
    return radial.tabulate(rows, { columns = headings })
        .. (#entries > #rows and ("\nand %d that matter less"):format(#entries - #rows) or "")
end

---@param facts radial.report.Judgement
---@return string[] paragraphs
function screen.network(facts)
    local targets = listed(facts.targets, WIDTH // 2, true) .. " from "
    local paragraphs = {
        targets
            .. listed(facts.inputs, WIDTH - text.width(targets), true)
            .. "\n"
            .. judge.rows_used(facts)
            .. (facts.targets[2] and ", over all targets" or ""),
        comparison(facts),
    }
    paragraphs[3] = facts.classes and confusion(facts)
    paragraphs[#paragraphs + 1] = facts.inputs[2] and facts.importance[1] and importance(facts)
    return paragraphs
end

---@param found radial.Description
---@param names string[]
---@return string? table with as many columns as fit
local function means(found, names)
    for most = MOST_MEANS, 1, -1 do
        local shown = judge.telling_columns(found, names, most)
        local headings, rows = { "cluster", " share" }, {}
        for i = 1, found[2] and #found + 1 or 1 do
            local cluster = found[i] or found.overall
            rows[i] = { found[i] and i or "all", fixed(cluster.share, 4, headings[2]) }
            for j, name in ipairs(shown) do
                headings[j + 2], rows[i][j + 2] =
                    text.shorten(name, LONGEST_NAME), cluster.means[name] or (0 / 0)
            end
        end
        local lines = radial.tabulate(rows, { columns = headings })
        if fits(lines) then
            return shown[1] and lines
        end
    end
end

---@param found radial.Description
---@return string table of the largest, if there are many
local function traits(found)
    local shown, rows = table.move(found, 1, #found, 1, {}), {}
    if #found > MOST_CLUSTERS then
        table.sort(shown, function(a, b)
            return a.rows > b.rows or a.rows == b.rows and a.cluster < b.cluster
        end)
    end
    local headings = { "cluster", "rows", "stability", "what sets it apart" }
    local room = WIDTH
        - #"cluster  stability    "
        - math.max(#"rows", #tostring(found.overall.rows))
    for i, cluster in ipairs(table.move(shown, 1, MOST_CLUSTERS, 1, {})) do
        local words = {}
        for place, trait in ipairs(cluster.traits) do
            words[place] = text.shorten(judge.trait(trait), room)
        end
        rows[i] = {
            cluster.cluster,
            cluster.rows,
            fixed(cluster.stability, 2, headings[3]),
            listed(words[1] and words or { "no one column" }, room),
        }
    end
    return radial.tabulate(rows, { columns = headings })
        .. (#found > #rows and ("\nand %d smaller ones"):format(#found - #rows) or "")
end

---@param found radial.Description
---@param names string[] the table's columns
---@return string[] paragraphs
function screen.clusters(found, names)
    local rows = judge.count(found.overall.rows, "row")
    local paragraphs = { ("%s in %s"):format(judge.count(#found, "cluster"), rows) }
    paragraphs[2] = #found <= MOST_WITH_MEANS and means(found, names) or nil
    paragraphs[#paragraphs + 1] = found[2] and traits(found)
    return paragraphs
end

return screen
