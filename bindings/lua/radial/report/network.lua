-- The page about a network: how well it does, which columns matter, and how.
local Slice = require("radial.plot.slice")
local chart = require("radial.report.chart")
local columns = require("radial.plot.columns")
local html = require("radial.report.html")
local judge = require("radial.report.judge")
local judging = require("radial.plot.judging")
local regions = require("radial.plot.regions")
local statistics = require("radial.statistics")

local THRESHOLDS = { 0.1, 0.2, 0.3, 0.5, 0.7, 0.9 }
local MOST_IN_MATRIX, MOST_MISTAKES, MOST_COLUMNS, MOST_EFFECTS = 12, 15, 25, 9
local MOST_LEVELS, MOST_OUTPUTS_IN_TABLE, MOST_TARGETS = 10, 4, 4
local MOST_BESIDE = 4 -- classes in a confusion matrix that has half the page
local HALF, THIRD = 420, 300 -- the least widths of cards

local NAMES = {
    accuracy = "Accuracy",
    log_loss = "Log loss",
    auc = "AUC",
    average_precision = "Average precision",
    precision = "Precision",
    recall = "Recall",
    rmse = "RMSE",
    mae = "Mean absolute error",
    r2 = "R²",
}

---@param facts radial.report.Judgement
---@param value number?
---@return string
local function score(facts, value)
    if not value then
        return "–"
    end
    return facts.classes and ("%.3f"):format(value) or html.number(value)
end

---@param facts radial.report.Judgement
---@return radial.report.Markup tiles, radial.report.Markup table
local function comparison(facts)
    local keys, models = judge.comparison(facts)
    local tiles, headings, rows = {}, { "" }, {}
    for i, key in ipairs(keys) do
        local baseline = "baseline " .. score(facts, facts.baseline[key])
        tiles[#tiles + 1] = i <= 4 and { NAMES[key], score(facts, facts.scores[key]), baseline }
            or nil
        rows[i] = { NAMES[key] }
        for j, model in ipairs(models) do
            local value = score(facts, model[2][key])
            headings[j + 1] = model[1]
            rows[i][j + 1] = html.figure(j == 1 and html.raw("<b>%s</b>", value) or value)
        end
    end
    return html.tiles(tiles), html.table(headings, rows)
end

---@param facts radial.report.Judgement
---@return radial.report.Markup
local function confusion(facts)
    if #facts.classes > MOST_IN_MATRIX then
        local rows =
            html.table({ "True", "Predicted", "Rows" }, judge.mistakes(facts, MOST_MISTAKES))
        return html.card("Confusion", "The commonest mistakes.", rows)
    end
    local headings, rows = { "True \\ predicted" }, {}
    for i, counts in ipairs(facts.confusion) do
        local total = 0
        for _, count in ipairs(counts) do
            total = total + count
        end
        headings[i + 1] = tostring(facts.classes[i])
        rows[i] = { headings[i + 1] }
        for j, count in ipairs(counts) do
            rows[i][j + 1] =
                html.figure(count, count > 0 and (i == j and 1 or -1) * count / total or nil)
        end
    end
    return html.card(
        "Confusion",
        "Counts of rows; the diagonal is right.",
        html.table(headings, rows)
    )
end

---@param list radial.Dataset from net:thresholds
---@param threshold number
---@return number selected, number precision, number recall with that threshold
local function at_threshold(list, threshold)
    local reached, beyond = 0, #list + 1
    while beyond - reached > 1 do
        local middle = (reached + beyond) // 2
        if list:row(middle)[1] >= threshold then
            reached = middle
        else
            beyond = middle
        end
    end
    local _, precision, recall, _, selected = table.unpack(list:row(math.max(reached, 1)))
    local kept = math.min(reached, 1)
    return kept * selected, precision, kept * recall
end

---@param class any
---@param rankings radial.plot.Ranking[] one for each fold
---@return radial.report.Markup
local function thresholds(class, rankings)
    local rows = {}
    for i, threshold in ipairs(THRESHOLDS) do
        local given, right, recalls = 0, 0, {}
        for fold, ranking in ipairs(rankings) do
            local selected, precision, recall = at_threshold(ranking.thresholds, threshold)
            given, right = given + selected, right + selected * precision
            recalls[fold] = { recall = recall == recall and recall or nil }
        end
        local recall = statistics(recalls).recall
        rows[i] = {
            tostring(threshold),
            html.figure(html.percent(given / math.max(#rankings, 1))),
            html.figure(given > 0 and ("%.3f"):format(right / given)),
            html.figure(recall and ("%.3f"):format(recall)),
        }
    end
    local remark = ("If '%s' is given from this probability on."):format(class)
    return html.card(
        "Choosing a threshold",
        remark,
        html.table({ "Threshold", "Selected", "Precision", "Recall" }, rows)
    )
end

---@param facts radial.report.Judgement
---@param folds radial.Fold[]
---@return radial.report.Markup
local function classifier_cards(facts, folds)
    local class = facts.class
    local rankings = judging.rankings(folds, class)
    local roc, calibration = judging.roc(folds, class, rankings), judging.calibration(folds, class)
    local precision = judging.precision(rankings)
    local curves = {
        html.card("ROC curve", "Further above the diagonal is better.", chart(roc)),
        html.card("Precision and recall", "What each threshold trades.", chart(precision)),
        html.card("Calibration", "On the diagonal, a probability is true.", chart(calibration)),
    }
    local tables = { confusion(facts), class and thresholds(class, rankings) }
    local width = class and #facts.classes <= MOST_BESIDE and HALF or nil
    return html.raw("%s%s", html.grid(curves, THIRD), html.grid(tables, width))
end

---@param facts radial.report.Judgement
---@param folds radial.Fold[]
---@return radial.report.Markup
local function regression_cards(facts, folds)
    local cards = {}
    for place, name in ipairs(table.move(facts.targets, 1, MOST_TARGETS, 1, {})) do
        local points = judging.outcomes(folds, place)
        local parity, residuals = judging.parity(points, name), judging.residuals(points, name)
        parity.height, residuals.height = 300, 300
        cards[#cards + 1] = html.card(
            "Predicted against observed",
            "A perfect model lies on the line.",
            chart(parity)
        )
        cards[#cards + 1] =
            html.card("Errors", "A bend or a funnel shows where it does worse.", chart(residuals))
    end
    return html.grid(cards, HALF)
end

---@param facts radial.report.Judgement
---@return radial.report.Markup
local function importance(facts)
    local measure, scale = judge.importance_scale(facts)
    local entries, rows, longest = judge.importance_shown(facts), {}, 1e-300
    for _, entry in ipairs(entries) do
        longest = math.max(longest, entry.importance + entry.sd)
    end
    for i, entry in ipairs(table.move(entries, 1, MOST_COLUMNS, 1, {})) do
        rows[i] = {
            entry.name,
            html.bar(0, entry.importance / longest, entry.sd / longest),
            html.figure(("%.3f"):format(entry.importance * scale):gsub("^%-([0.]+)$", "%1"), nil),
            html.figure(("± %.3f"):format(entry.sd * scale)),
        }
    end
    local remark = ("The %s when a column is shuffled, with its standard error."):format(measure)
        .. (#entries > #rows and (" %d more columns matter less."):format(#entries - #rows) or "")
    local list = html.table({ "Column", "", "Importance", "Error" }, rows)
    return html.section("Which columns matter", remark, html.grid({ html.card(nil, nil, list) }))
end

---Levels are best read as a table, with bars if there is one output.
---@param effect radial.Dataset
---@param outputs integer[]
---@param range number[] of the bars
---@return radial.report.Markup
local function level_effects(effect, outputs, range)
    local headings, rows = { "Level", not outputs[2] and "" or nil }, {}
    for place = 1, math.min(#outputs, MOST_OUTPUTS_IN_TABLE) do
        headings[#headings + 1] = outputs[2] and effect.names[outputs[place]] or "Mean"
    end
    for i = 1, math.min(#effect, MOST_LEVELS) do
        local cells = effect:row(i)
        local function share(value)
            return (value - range[1]) / (range[2] - range[1])
        end
        rows[i] =
            { cells[1], not outputs[2] and html.bar(share(0), share(cells[outputs[1]])) or nil }
        for place = 1, math.min(#outputs, MOST_OUTPUTS_IN_TABLE) do
            local value = cells[outputs[place]]
            table.insert(rows[i], html.figure(range[2] <= 1 and ("%.3f"):format(value) or value))
        end
        rows[i].first = cells[outputs[1]]
    end
    table.sort(rows, function(a, b)
        return a.first > b.first
    end)
    return html.table(headings, rows)
end

---@param data radial.Dataset
---@param name string
---@return boolean
local function is_blank(data, name)
    local found, column = pcall(data.columns, data, { name }) -- data without names goes by position
    return found and column:summary()[name].missing == #data
end

---All share one scale, so that a column of little effect looks flat.
---@param facts radial.report.Judgement
---@param fold radial.Fold
---@return radial.report.Markup?
local function effects(facts, fold)
    local net, outputs, found, values, cards = fold.model, {}, {}, {}, {}
    for place, output in ipairs(net.classes or net.targets) do
        outputs[#outputs + 1] = (not facts.class or output == facts.class) and place + 1 or nil
    end
    outputs = net.classes and outputs or { 2 }
    for _, entry in ipairs(facts.importance) do
        local matters = #found < MOST_EFFECTS and entry.importance > entry.sd
        if matters and not is_blank(fold.test, entry.name) then
            local effect, kind = net:effect(fold.test, entry.name)
            found[#found + 1] = { effect = effect, kind = kind }
            for _, output in ipairs(outputs) do
                table.move(effect:column(output), 1, #effect, #values + 1, values)
            end
        end
    end
    local low, high = columns.range(values)
    local margin = 0.05 * (high - low)
    for i, one in ipairs(high > low and found or {}) do
        local figure = judging.effect(one.effect, one.kind, outputs)
        figure.yrange, figure.height, figure.xlabel = { low - margin, high + margin }, 190, nil
        local content = one.kind ~= "levels" and chart(figure, THIRD)
            or level_effects(one.effect, outputs, { math.min(0, low), math.max(0, high) })
        local is_cut = one.kind == "levels" and #one.effect > MOST_LEVELS
        cards[i] =
            html.card(one.effect.names[1], is_cut and "The commonest levels." or nil, content)
    end
    local output = facts.class and ("probability of '%s'"):format(facts.class)
        or net.classes and "probability of each class"
        or "prediction of " .. net.targets[1]
    local remark = "The mean %s if every row had the value shown. "
        .. "This describes the model, not cause and effect."
    return cards[1]
        and html.section(
            "Each column's effect",
            remark:format(output),
            html.grid(cards, #cards == 4 and HALF or THIRD)
        )
end

---@param fold radial.Fold
---@return radial.report.Markup?
local function map(fold)
    local net, data = fold.model, fold.test
    local subject = { model = net, data = data, inputs = net.inputs }
    if #net.inputs ~= 2 or #Slice.of(subject).free ~= 2 then
        return nil
    end
    local figure = regions(subject)
    figure.height = not figure.square and 420 or nil
    return html.section(
        "The map",
        "What the network answers at each place.",
        html.grid({ html.card(nil, nil, chart(figure)) })
    )
end

---@param facts radial.report.Judgement
---@param folds radial.Fold[]
---@return radial.report.Page
return function(facts, folds)
    local tiles, scores = comparison(facts)
    local constant = facts.classes and "the classes' shares" or "the mean"
    local remark = ("The baseline always gives %s."):format(constant)
    if facts.scores.recall then
        local class = facts.class and ("for '%s'"):format(facts.class) or "means over the classes"
        local from = facts.threshold and (", from a probability of %g on"):format(facts.threshold)
        remark = ("%s The last four scores are %s%s."):format(remark, class, from or "")
    end
    local pictures = (facts.classes and classifier_cards or regression_cards)(facts, folds)
    local overview = { html.grid({ html.card(nil, nil, scores) }), pictures }
    local body = { tiles, html.section("How well it does", remark, overview) }
    body[#body + 1] = map(folds[#folds])
    body[#body + 1] = facts.importance[1] and importance(facts)
    body[#body + 1] = effects(facts, folds[#folds])
    return {
        title = "Predicting " .. table.concat(facts.targets, ", "),
        lead = ("From %s; %s."):format(
            judge.count(#facts.inputs, "column"),
            judge.rows_used(facts)
        ),
        body = body,
        notes = facts.notes,
    }
end
