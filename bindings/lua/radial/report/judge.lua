-- The facts about a network that the terminal, --json and the page all give.
local outliers = require("radial.report.outliers")
local statistics = require("radial.statistics")
local text = require("radial.text")
local validation = require("radial.validation")

local judge = {}

local FEWEST_IN_FOLD = 10
local NEARLY_NO_LOSS = 0.02 -- of the baseline's; and of the first column's importance
local SHOWN = {
    "rmse", "mae", "r2", "accuracy", "log_loss", "auc", "average_precision", "precision", "recall",
}
local ROUTINE_NOTES = { levels = true, dates = true, missing_values = true }

---Means over the folds; counts are sums.
---@class radial.report.Judgement
---@field targets string[]
---@field inputs string[]
---@field units integer of the last fold's network
---@field folds integer
---@field training_rows integer? of the last fold
---@field scored_rows integer
---@field unscored_rows integer
---@field scores table<string, number>
---@field sd table<string, number>? of the scores from fold to fold
---@field linear table<string, number>?
---@field baseline table<string, number>
---@field without table? the scores again, less the few `rows` that dominate the error
---@field importance radial.Importance[]
---@field class string|number|nil
---@field threshold number?
---@field classes (string|number)[]?
---@field confusion integer[][]?
---@field notes string[]

---@param results table[]
---@return table<string, number> means, table<string, number> sds
local function average(results)
    local means, sds = statistics(results)
    means.rows, sds.rows, means.class, sds.class = nil, nil, nil, nil
    return means, sds
end

---A rare class may be missing from the network of one fold.
---@param results radial.RbfScores[]
---@return (string|number)[] classes, integer[][] counts
local function sum_confusion(results)
    local classes, places, counts = {}, {}, {}
    for _, scores in ipairs(results) do
        for _, class in ipairs(scores.classes) do
            classes[#classes + 1] = not places[class] and class or nil
            places[class] = places[class] or #classes
        end
    end
    local zeros = {}
    for i = 1, #classes do
        zeros[i] = 0
    end
    for i = 1, #classes do
        counts[i] = table.move(zeros, 1, #classes, 1, {})
    end
    for _, scores in ipairs(results) do
        local own = assert(scores.classes)
        for i, row in ipairs(scores.confusion) do
            local sums = counts[places[own[i]]]
            for j, count in ipairs(row) do
                sums[places[own[j]]] = sums[places[own[j]]] + count
            end
        end
    end
    return classes, counts
end

---@param folds radial.Fold[]
---@param results radial.RbfScores[]
---@param seed integer?
---@return radial.Importance[]
local function mean_importance(folds, results, seed)
    local lists, entries, by_name = {}, {}, {}
    for i, fold in ipairs(folds) do
        lists[#lists + 1] = results[i].rows > 1
                and fold.model:importance(fold.test, { seed = seed })
            or nil
    end
    for _, list in ipairs(lists) do
        for _, found in ipairs(list) do
            local entry = by_name[found.name] or { name = found.name, importance = 0, sd = 0 }
            entries[#entries + 1], by_name[found.name] =
                not by_name[found.name] and entry or nil, entry
            entry.importance = entry.importance + (found.importance or 0) / #lists
            entry.sd = math.sqrt(entry.sd ^ 2 + ((found.sd or 0) / #lists) ^ 2)
        end
    end
    table.sort(entries, function(a, b)
        return a.importance > b.importance or a.importance == b.importance and a.name < b.name
    end)
    return entries
end

---Only a few notes reach the terminal, so those that merely tell what was done come last.
---@param net radial.Rbf
---@param notes string[] gains the network's
---@param advice table<string, string>
local function add_notes(net, notes, advice)
    local report, routine = net.report, {}
    for i, note in ipairs(report.notes) do
        local code = report.note_codes and report.note_codes[i].code
        local list = ROUTINE_NOTES[code] and routine or notes
        table.insert(list, advice[code] and 1 or #list + 1, note .. (advice[code] or ""))
    end
    table.move(routine, 1, #routine, #notes + 1, notes)
end

---A few rows are too close to their own mean to be a baseline, and may well lack a class.
---@param facts radial.report.Judgement
---@param fold radial.Fold
local function pool(facts, fold)
    local all = validation.fold(fold.model, nil, fold.test:append(fold.train)).test
    local baseline = fold.model:evaluate(all).baseline
    facts.baseline, facts.sd = baseline, nil
    for _, scores in ipairs({ facts.scores, baseline, facts.linear }) do
        validation.drop_class_scores(scores)
        if scores.mse and baseline.mse > 0 then
            scores.rmse, scores.r2 = math.sqrt(scores.mse), 1 - scores.mse / baseline.mse
        end
    end
end

---@param data radial.Dataset
---@return integer rows that have the target, or of several the one most often missing
function judge.count_rows(data)
    local summary, missing = data:summary(), 0
    for _, name in ipairs(data.targets) do
        missing = math.max(missing, summary[name].missing)
    end
    return #data - missing
end

---@param folds radial.Fold[]
---@param decision radial.Decision
---@return table facts the scores of a judgement
---@return radial.RbfScores[] results of each fold
local function score_folds(folds, decision)
    local results, baselines, linear, scored, fewest = {}, {}, {}, 0, math.huge
    for i, fold in ipairs(folds) do
        results[i] = validation.score(fold.model, fold, decision)
        linear[i] = fold.linear and validation.score(fold.linear, fold, decision)
        baselines[i] = results[i].baseline
        scored, fewest = scored + results[i].rows, math.min(fewest, results[i].rows)
    end
    local scores, sds = average(results)
    local facts = {
        scored_rows = scored,
        scores = scores,
        sd = folds[2] and sds,
        linear = linear[1] and average(linear),
        baseline = average(baselines),
    }
    if folds[2] and folds[1].train and fewest < FEWEST_IN_FOLD then
        pool(facts, folds[#folds])
    end
    return facts, results
end

---Rows that dominate the error are scored both ways, and then left out of the folds.
---@param folds radial.Fold[]
---@param settings { class: any, threshold: number?, seed: integer? }
---@param advice table<string, string>? what to add to a note, by its code
---@return radial.report.Judgement
function judge.network(folds, settings, advice)
    local last, odd_cells, unscored = folds[#folds], {}, 0
    local decision = { class = settings.class, threshold = settings.threshold }
    local facts, results = score_folds(folds, decision)
    for _, fold in ipairs(folds) do
        judge.count_odd_cells(fold.model, fold.test, odd_cells)
        unscored = unscored + fold.unscored
    end
    local net, notes = last.model, judge.odd_cell_notes(odd_cells)
    facts.targets, facts.inputs, facts.units = net.targets, net.inputs, net.units
    facts.folds, facts.class, facts.threshold = #folds, decision.class, decision.threshold
    facts.training_rows, facts.unscored_rows = last.train and judge.count_rows(last.train), unscored
    if unscored > 0 then
        local note = "not scoring %s whose '%s' is in no training row"
        table.insert(notes, 1, note:format(judge.count(unscored, "held-out row"), net.targets[1]))
    end
    local where = not net.classes and outliers.remove(folds, results)
    if where then
        facts.without, results = score_folds(folds, decision)
        facts.without.rows = where
        local note = "nearly all the squared error is in %s: a typo? Importance omits it"
        table.insert(notes, 1, note:format(where))
    elseif net.classes then
        facts.classes, facts.confusion = sum_confusion(results)
    end
    local judged, loss = facts.without or facts, net.classes and "log_loss" or "mse"
    if judged.baseline[loss] > 0 and (judged.scores[loss] or 0) > judged.baseline[loss] then
        table.insert(notes, 1, "the network does worse than the baseline, which uses no column")
    end
    facts.importance, facts.notes = mean_importance(folds, results, settings.seed), notes
    local first, second = table.unpack(facts.importance, 1, 2)
    local is_perfect = (judged.scores[loss] or math.huge) < NEARLY_NO_LOSS * judged.baseline[loss]
    if is_perfect and second and second.importance < NEARLY_NO_LOSS * first.importance then
        local note = "'%s' alone gives the answer: leave it out unless it is known beforehand"
        table.insert(notes, 1, note:format(first.name))
    end
    add_notes(net, notes, advice or {})
    return facts
end

---@param count integer
---@param noun string
---@return string
function judge.count(count, noun)
    return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

local ODD_CELLS = {
    { "unseen", "not seen in training, so taken as unknown: " },
    { "outlying", "far outside the training rows, so check for a typo or another unit: " },
}

---@param net radial.Rbf
---@param rows radial.Dataset
---@param counts table<string, table<string, integer>> gains the odd cells, by kind and column
function judge.count_odd_cells(net, rows, counts)
    for _, kind in ipairs(ODD_CELLS) do
        local sums = counts[kind[1]] or {}
        for name, count in pairs(net[kind[1]](net, rows)) do
            sums[name] = (sums[name] or 0) + count
        end
        counts[kind[1]] = sums
    end
end

---@param counts table<string, table<string, integer>>
---@return string[] notes
function judge.odd_cell_notes(counts)
    local notes = {}
    for _, kind in ipairs(ODD_CELLS) do
        local parts = {}
        for name, count in pairs(counts[kind[1]] or {}) do
            parts[#parts + 1] = ("%s of '%s'"):format(judge.count(count, "cell"), name)
        end
        table.sort(parts)
        notes[#notes + 1] = parts[1] and kind[2] .. table.concat(parts, ", ")
    end
    return notes
end

---@param facts radial.report.Judgement
---@return string
function judge.rows_used(facts)
    local scored = judge.count(facts.scored_rows, "row")
    if facts.folds > 1 then
        return ("scored on %s, held out in %d folds"):format(scored, facts.folds)
    elseif facts.training_rows then
        return ("trained on %s, scored on %d held out"):format(
            judge.count(facts.training_rows, "row"),
            facts.scored_rows
        )
    end
    return "scored on " .. scored
end

---@param facts radial.report.Judgement
---@return string[] keys of the scores worth showing
---@return { [1]: string, [2]: table<string, number> }[] rows each a label and its scores
function judge.comparison(facts)
    local rows = { { "network of " .. judge.count(facts.units, "unit"), facts.scores } }
    rows[#rows + 1] = facts.sd and { "  sd over the folds", facts.sd }
    rows[#rows + 1] = facts.without and { "  without " .. facts.without.rows, facts.without.scores }
    rows[#rows + 1] = facts.linear and { "linear", facts.linear }
    rows[#rows + 1] =
        { facts.classes and "baseline: shares" or "baseline: the mean", facts.baseline }
    local keys = {}
    for _, key in ipairs(SHOWN) do
        keys[#keys + 1] = facts.scores[key] and key
    end
    return keys, rows
end

---Squared errors are hard to read, so they are shown as shares of the variance.
---@param facts radial.report.Judgement
---@return string measure, number scale
function judge.importance_scale(facts)
    local variance = (facts.without or facts).baseline.mse
    if variance and variance > 0 then
        return "fall in r2", 1 / variance
    end
    return variance and "rise in mse" or "rise in log loss", 1
end

---@param facts radial.report.Judgement
---@return radial.Importance[] entries without the columns that were left out, which a note names
function judge.importance_shown(facts)
    local is_used, entries = {}, {}
    for _, name in ipairs(facts.inputs) do
        is_used[name] = true
    end
    for _, entry in ipairs(facts.importance) do
        entries[#entries + 1] = is_used[entry.name] and entry or nil
    end
    return entries
end

---The commonest mistakes, for more classes than a matrix can show.
---@param facts radial.report.Judgement
---@param most integer
---@return any[][] rows of the true class, the predicted one and the count
function judge.mistakes(facts, most)
    local rows = {}
    for i, counts in ipairs(facts.confusion) do
        for j, count in ipairs(counts) do
            local names = i ~= j and count > 0 and { facts.classes[i], facts.classes[j] }
            rows[#rows + 1] = names and { tostring(names[1]), tostring(names[2]), count } or nil
        end
    end
    table.sort(rows, function(a, b)
        return a[3] > b[3] or a[3] == b[3] and a[1] .. "\0" .. a[2] < b[1] .. "\0" .. b[2]
    end)
    return table.move(rows, 1, most, 1, {})
end

---@param trait radial.Trait
---@return string words such as "high income" or "plan=pro"
function judge.trait(trait)
    local column = text.printable(trait.column)
    if trait.is_date then
        return (trait.score > 0 and "late " or "early ") .. column
    end
    return trait.level and column .. "=" .. text.printable(trait.level)
        or (trait.score > 0 and "high " or "low ") .. column
end

---The columns of numbers that most set the clusters apart, in the table's order.
---@param clusters radial.Description
---@param names string[] the table's
---@param most integer
---@return string[]
function judge.telling_columns(clusters, names, most)
    local strengths, ranked, kept = {}, {}, {}
    for _, cluster in ipairs(clusters) do
        for _, trait in ipairs(cluster.traits) do
            strengths[trait.column] = (strengths[trait.column] or 0)
                + cluster.share * trait.score ^ 2
        end
    end
    for place, name in ipairs(names) do
        ranked[#ranked + 1] = clusters.overall.means[name] and place or nil
    end
    table.sort(ranked, function(a, b)
        local one, other = strengths[names[a]] or 0, strengths[names[b]] or 0
        return one > other or one == other and a < b
    end)
    ranked = table.move(ranked, 1, most, 1, {})
    table.sort(ranked)
    for i, place in ipairs(ranked) do
        kept[i] = names[place]
    end
    return kept
end

return judge
