-- Pictures that judge a network and explain it. Several folds are drawn together.
local axes = require("radial.plot.axes")
local columns = require("radial.plot.columns")

local judging = {}

local CURVE_STEP = 1 / 300 -- the least move along a curve that is worth a point
local CALIBRATION_BINS, FEWEST_IN_BIN = 10, 15
local MOST_CALIBRATED, MOST_CELLS = 50000, 2000000 -- rows, and their probabilities
-- Curves run through a sample of the thresholds and, for several classes, of the rows.
local MOST_ON_CURVE, MOST_RANKED = 3000, 20000
local MOST_CLASSES, MOST_LEVELS = 12, 20
local ROOM = 38 -- characters along the axis of an effect

---@return radial.plot.Layer
local function diagonal()
    return { style = "dashes", colour = 0, points = { { 0, 0 }, { 1, 1 } } }
end

---@param layers radial.plot.Layer[]
---@param xlabel string
---@param ylabel string
---@return radial.plot.Figure
local function unit_square(layers, xlabel, ylabel)
    return {
        layers = layers,
        xlabel = xlabel,
        ylabel = ylabel,
        xrange = { -0.01, 1.01 },
        yrange = { -0.01, 1.01 },
    }
end

---@class radial.plot.Ranking
---@field thresholds radial.Dataset from net:thresholds
---@field colour integer
---@field title string?

---One for each fold and each class: the one given, or else the first few.
---@param folds radial.Fold[]
---@param class any
---@return radial.plot.Ranking[]
function judging.rankings(folds, class)
    local classes = folds[1].model.classes or error("only a classifier has this kind of plot", 0)
    local rankings, colours = {}, {}
    classes = class and { class } or table.move(classes, 1, MOST_CLASSES, 1, {})
    for place, label in ipairs(classes) do
        colours[label] = place
    end
    for index, fold in ipairs(folds) do
        local rows = class and fold.test or columns.thin(fold.test, MOST_RANKED)
        for _, label in ipairs(fold.model.classes) do -- which may lack a rare one
            rankings[#rankings + 1] = colours[label]
                and {
                    thresholds = fold.model:thresholds(rows, { class = label }),
                    colour = colours[label],
                    title = not class and index == 1 and tostring(label) or nil,
                }
        end
    end
    return rankings
end

---@param rankings radial.plot.Ranking[]
---@param x string a column of the thresholds
---@param y string
---@return radial.plot.Layer[]
local function along_thresholds(rankings, x, y)
    local layers = {}
    for i, ranking in ipairs(rankings) do
        local list, rows = ranking.thresholds, {}
        for step = 0, MOST_ON_CURVE do -- closest at the top, where a rare class's curve turns
            local row = 1 + math.floor((#list - 1) * (step / MOST_ON_CURVE) ^ 2)
            rows[#rows + 1] = row ~= rows[#rows] and row or nil
        end
        list = list:rows(rows)
        local all, points = columns.points(list:column(x), list:column(y)), {}
        points[1] = x == "false_positive_rate" and all[1] and { 0, 0 } or nil
        for _, point in ipairs(all) do
            local last = points[#points]
            local moved = not last
                or math.abs(point[1] - last[1]) + math.abs(point[2] - last[2]) > CURVE_STEP
            points[#points + 1] = (moved or point == all[#all]) and point or nil
        end
        local style = rankings[2] and "outline" or "line"
        layers[i] =
            { style = style, colour = ranking.colour, title = ranking.title, points = points }
    end
    return layers
end

---@param folds radial.Fold[]
---@param class any
---@param rankings radial.plot.Ranking[]? of those, if they are at hand
---@return radial.plot.Figure
function judging.roc(folds, class, rankings)
    rankings = rankings or judging.rankings(folds, class)
    local layers = along_thresholds(rankings, "false_positive_rate", "recall")
    table.insert(layers, 1, diagonal())
    local figure = unit_square(layers, "false positive rate", "recall")
    local is_cut = not class and #folds[1].model.classes > MOST_CLASSES
    figure.title = is_cut and ("the first %d classes"):format(MOST_CLASSES) or nil
    return figure
end

---@param rankings radial.plot.Ranking[]
---@return radial.plot.Figure
function judging.precision(rankings)
    return unit_square(along_thresholds(rankings, "recall", "precision"), "recall", "precision")
end

---@param fold radial.Fold
---@param class any
---@param bins table<integer, table<string, number>> gain the weighted sums of the fold's rows
local function add_outcomes(fold, class, bins)
    local net = fold.model
    local data = columns.thin(fold.test, math.min(MOST_CALIBRATED, MOST_CELLS // #net.classes))
    local probabilities, by_class = net:probabilities(data), {}
    for place, label in ipairs(net.classes) do
        by_class[label] = (not class or label == class) and probabilities:column(place) or nil
    end
    local given = not class and net:predict(data):column(1) or {}
    local weights = data.weights and data:column(data.weights) or {}
    for i, truth in ipairs(data:column(columns.match(data, net.targets[1], data.targets[1]))) do
        local label, weight = class or given[i], weights[i] or 1
        if truth == truth and weight > 0 and by_class[label] then
            local is_right = truth == label or type(truth) == "number" and truth == tonumber(label)
            local said = by_class[label][i]
            local place = math.min(math.floor(said * CALIBRATION_BINS), CALIBRATION_BINS - 1)
            local bin = bins[place]
            bin.rows, bin.weight = bin.rows + 1, bin.weight + weight
            bin.said, bin.found = bin.said + weight * said, bin.found + (is_right and weight or 0)
        end
    end
end

---Rows in bins by the probability of the class, or without one, of the class that each is given.
---@param folds radial.Fold[]
---@param class any
---@return radial.plot.Figure
function judging.calibration(folds, class)
    local bins, points = {}, {}
    for place = 0, CALIBRATION_BINS - 1 do
        bins[place] = { rows = 0, said = 0, found = 0, weight = 0 }
    end
    for _, fold in ipairs(folds) do
        add_outcomes(fold, class, bins)
    end
    local rows, said, found, weight = 0, 0, 0, 0
    for place = 0, CALIBRATION_BINS - 1 do -- a bin with too few rows joins the next
        local bin = bins[place]
        rows, weight = rows + bin.rows, weight + bin.weight
        said, found = said + bin.said, found + bin.found
        if rows >= FEWEST_IN_BIN or place == CALIBRATION_BINS - 1 and rows > 0 and #points < 2 then
            points[#points + 1] = { said / weight, found / weight }
            rows, said, found, weight = 0, 0, 0, 0
        end
    end
    local layers = { diagonal(), { style = "steps", colour = 1, points = points } }
    return unit_square(layers, "predicted probability", "share observed")
end

---@param folds radial.Fold[]
---@param place integer among the network's targets
---@return number[][] points each observed value and its prediction, for a few thousand rows
function judging.outcomes(folds, place)
    local points = {}
    for _, fold in ipairs(folds) do
        local net, data =
            fold.model, columns.thin(fold.test, math.ceil(columns.MOST_POINTS / #folds))
        local observed = data:column(columns.match(data, net.targets[place], data.targets[place]))
        local more = columns.points(observed, net:predict(data):column(place))
        table.move(more, 1, #more, #points + 1, points)
    end
    return points
end

---Dots, and a dashed line through the origin on which a perfect model's would lie.
---@param points number[][]
---@param slope number
---@return radial.plot.Layer[]
local function against_line(points, slope)
    local low, high = math.huge, -math.huge
    for _, point in ipairs(points) do
        low, high = math.min(low, point[1]), math.max(high, point[1])
    end
    local ends = points[1] and { { low, slope * low }, { high, slope * high } } or {}
    return { { style = "dots", colour = 1, points = points }, { style = "dashes", points = ends } }
end

---@param points number[][] from judging.outcomes
---@param name string
---@return radial.plot.Figure
function judging.parity(points, name)
    return columns.plane(against_line(points, 1), "observed " .. name, "predicted " .. name)
end

---@param points number[][] from judging.outcomes
---@param name string
---@return radial.plot.Figure
function judging.residuals(points, name)
    local errors = {}
    for i, point in ipairs(points) do
        errors[i] = { point[2], point[1] - point[2] }
    end
    return columns.plane(against_line(errors, 0), "predicted " .. name, "observed - predicted")
end

---@param effect radial.Dataset from net:effect
---@param kind "numbers"|"dates"|"levels"
---@param outputs integer[] its columns to draw
---@return radial.plot.Figure
function judging.effect(effect, kind, outputs)
    effect = kind == "levels" and effect:slice(1, math.min(#effect, MOST_LEVELS)) or effect
    local values, layers, ticks = effect:column(1), {}, {}
    local xs = kind ~= "levels" and axes.places(values) or {}
    for i, value in ipairs(values) do
        xs[i] = xs[i] or i
        ticks[i] = { xs[i], kind == "levels" and tostring(value) or value }
    end
    for place, output in ipairs(table.move(outputs, 1, MOST_CLASSES, 1, {})) do
        layers[place] = {
            style = kind == "levels" and "spots" or #values > MOST_CLASSES and "line" or "steps",
            colour = place,
            title = outputs[2] and effect.names[output],
            points = columns.points(xs, effect:column(output)),
        }
    end
    local figure = { layers = layers, xlabel = effect.names[1] }
    if kind == "levels" then
        figure.xticks, figure.xrange, figure.slants = ticks, { 0.5, #values + 0.5 }, true
    elseif kind == "dates" then
        figure.xticks = axes.time_ticks(ticks, ROOM)
    end
    return figure
end

return judging
