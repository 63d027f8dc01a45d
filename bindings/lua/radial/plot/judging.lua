-- Pictures that judge a network and explain it. Several trials are drawn together.
local columns = require("radial.plot.columns")

local judging = {}

local CURVE_STEP = 1 / 300 -- the least move along a curve that is worth a point
local CALIBRATION_BINS, FEWEST_IN_BIN, MOST_CALIBRATED = 10, 15, 50000
local MOST_CLASSES, MOST_LEVELS, MOST_TICKS = 12, 20, 4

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

---A line for each trial and each class: the one given, or else the first few.
---@param trials radial.Trial[]
---@param class any
---@param x string a column of net:thresholds
---@param y string
---@return radial.plot.Layer[]
local function along_thresholds(trials, class, x, y)
    local layers = {}
    for fold, trial in ipairs(trials) do
        local classes = trial.model.classes or error("only a classifier has this kind of plot", 0)
        for place, label in
            ipairs(class and { class } or table.move(classes, 1, MOST_CLASSES, 1, {}))
        do
            local list = trial.model:thresholds(trial.test, { class = label })
            local all, points = columns.points(list:column(x), list:column(y)), {}
            points[1] = x == "false_positive_rate" and all[1] and { 0, 0 } or nil
            for i, point in ipairs(all) do
                local last = points[#points]
                local moved = not last
                    or math.abs(point[1] - last[1]) + math.abs(point[2] - last[2]) > CURVE_STEP
                points[#points + 1] = (moved or i == #all) and point or nil
            end
            local title = not class and fold == 1 and tostring(label) or nil
            local style = #trials > 1 and "outline" or "line"
            layers[#layers + 1] = { style = style, colour = place, title = title, points = points }
        end
    end
    return layers
end

---@param trials radial.Trial[]
---@param class any
---@return radial.plot.Figure
function judging.roc(trials, class)
    local layers = along_thresholds(trials, class, "false_positive_rate", "recall")
    table.insert(layers, 1, diagonal())
    local figure = unit_square(layers, "false positive rate", "recall")
    local is_cut = not class and #trials[1].model.classes > MOST_CLASSES
    figure.title = is_cut and ("the first %d classes"):format(MOST_CLASSES) or nil
    return figure
end

---@param trials radial.Trial[]
---@param class any
---@return radial.plot.Figure
function judging.precision(trials, class)
    return unit_square(
        along_thresholds(trials, class, "recall", "precision"),
        "recall",
        "precision"
    )
end

---@param trial radial.Trial
---@param class any
---@param into number[][] gains each row's probability, 1 if the class was right, and its weight
local function add_outcomes(trial, class, into)
    local net, data = trial.model, columns.thin(trial.test, MOST_CALIBRATED)
    local probabilities, by_class = net:probabilities(data), {}
    for place, label in ipairs(net.classes) do
        by_class[label] = (not class or label == class) and probabilities:column(place) or nil
    end
    local given = not class and net:predict(data):column(1) or {}
    local weights = data.weights and data:column(data.weights) or {}
    for i, truth in ipairs(data:column(columns.match(data, net.targets[1], data.targets[1]))) do
        local label = class or given[i]
        if truth == truth and weights[i] ~= 0 then
            local is_right = truth == label or type(truth) == "number" and truth == tonumber(label)
            into[#into + 1] = { by_class[label][i], is_right and 1 or 0, weights[i] or 1 }
        end
    end
end

---Rows in bins by the probability of the class, or without one, of the class that each is given.
---@param trials radial.Trial[]
---@param class any
---@return radial.plot.Figure
function judging.calibration(trials, class)
    local outcomes, bins, points = {}, {}, {}
    for _, trial in ipairs(trials) do
        add_outcomes(trial, class, outcomes)
    end
    for _, outcome in ipairs(outcomes) do
        local place = math.min(math.floor(outcome[1] * CALIBRATION_BINS), CALIBRATION_BINS - 1)
        bins[place] = bins[place] or {}
        table.insert(bins[place], outcome)
    end
    local rows, said, found, weight = 0, 0, 0, 0
    for place = 0, CALIBRATION_BINS - 1 do -- a bin with too few rows joins the next
        for _, outcome in ipairs(bins[place] or {}) do
            said, found = said + outcome[3] * outcome[1], found + outcome[3] * outcome[2]
            rows, weight = rows + 1, weight + outcome[3]
        end
        if rows >= FEWEST_IN_BIN or place == CALIBRATION_BINS - 1 and rows > 0 and #points < 2 then
            points[#points + 1] = { said / weight, found / weight }
            rows, said, found, weight = 0, 0, 0, 0
        end
    end
    local layers = { diagonal(), { style = "steps", colour = 1, points = points } }
    return unit_square(layers, "predicted probability", "share observed")
end

---@param trials radial.Trial[]
---@param place integer among the network's targets
---@return number[][] points each observed value and its prediction, for a few thousand rows
function judging.outcomes(trials, place)
    local points = {}
    for _, trial in ipairs(trials) do
        local net, data =
            trial.model, columns.thin(trial.test, math.ceil(columns.MOST_POINTS / #trials))
        local observed = data:column(columns.match(data, net.targets[place], data.targets[place]))
        local more = columns.points(observed, net:predict(data):column(place))
        table.move(more, 1, #more, #points + 1, points)
    end
    return points
end

---@param points number[][] from judging.outcomes
---@param name string
---@return radial.plot.Figure
function judging.parity(points, name)
    local low, high = math.huge, -math.huge
    for _, point in ipairs(points) do
        low, high = math.min(low, point[1]), math.max(high, point[1])
    end
    local layers = {
        { style = "dots", colour = 1, points = points },
        { style = "dashes", points = points[1] and { { low, low }, { high, high } } or {} },
    }
    return columns.plane(layers, "observed " .. name, "predicted " .. name)
end

---@param points number[][] from judging.outcomes
---@param name string
---@return radial.plot.Figure
function judging.residuals(points, name)
    local errors, low, high = {}, math.huge, -math.huge
    for i, point in ipairs(points) do
        errors[i], low, high =
            { point[2], point[1] - point[2] }, math.min(low, point[2]), math.max(high, point[2])
    end
    local layers = {
        { style = "dots", colour = 1, points = errors },
        { style = "dashes", points = errors[1] and { { low, 0 }, { high, 0 } } or {} },
    }
    return columns.plane(layers, "predicted " .. name, "observed - predicted")
end

---@param effect radial.Dataset from net:effect
---@param kind "numbers"|"dates"|"levels"
---@param outputs integer[] its columns to draw
---@return radial.plot.Figure
function judging.effect(effect, kind, outputs)
    effect = kind == "levels" and effect:slice(1, math.min(#effect, MOST_LEVELS)) or effect
    local values, xs, layers = effect:column(1), {}, {}
    for i, value in ipairs(values) do
        xs[i] = kind == "numbers" and value or i
    end
    for place, output in ipairs(table.move(outputs, 1, MOST_CLASSES, 1, {})) do
        layers[place] = {
            style = kind == "levels" and "spots" or #values > MOST_CLASSES and "line" or "steps",
            colour = place,
            title = outputs[2] and effect.names[output],
            points = columns.points(xs, effect:column(output)),
        }
    end
    local ticks = kind ~= "numbers"
        and columns.ticks(values, kind == "levels" and #values or MOST_TICKS)
    local range = kind == "levels" and { 0.5, #values + 0.5 } or nil
    return { layers = layers, xlabel = effect.names[1], xticks = ticks or nil, xrange = range }
end

return judging
