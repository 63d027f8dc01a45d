-- Pictures of one quantity against another: series, predictions and the course of a fit.
local Slice = require("radial.plot.slice")
local axes = require("radial.plot.axes")
local columns = require("radial.plot.columns")
local forecast = require("radial.plot.forecast")
local judging = require("radial.plot.judging")
local native = require("radial.native")
local radial = require("radial.core")

local curves = {}

local MOST_SERIES, MOST_CROSSES, CURVE_POINTS = 8, 1000, 400
local ROOM = 56 -- characters along the axis of a series

---Moves points from their rows to those rows' numbers or dates. Dates are put in order.
---@param points number[][]
---@param data radial.Dataset
---@param name string
---@return radial.plot.Tick[]? ticks for dates
local function move_along(points, data, name)
    local rows, dates = {}, {}
    for i, point in ipairs(points) do
        rows[i] = point[1]
    end
    for i, cell in ipairs(data:rows(rows):column(name)) do
        local is_text = type(cell) == "string"
        points[i][1] = is_text and native.days(cell) or cell
        if is_text and not columns.is_finite(points[i][1]) then
            error(("column '%s' must hold numbers, or dates such as 2024-03-31"):format(name), 0)
        end
        dates[#dates + 1] = is_text and { points[i][1], cell } or nil
    end
    if dates[1] then
        table.sort(points, function(a, b)
            return a[1] < b[1] or a[1] == a[1] and b[1] ~= b[1] -- a missing date comes last
        end)
        return axes.time_ticks(dates, ROOM)
    end
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function curves.series(subject)
    local data = subject.data
    if subject.forecast then
        return forecast.plot(subject)
    end
    local numeric, targets = columns.numeric(data, data.names), columns.numeric(data, data.targets)
    local choices = type(subject.x) == "string" and data.names or numeric
    local x = subject.x and choices[columns.place(subject.x, choices)] or false
    local y = subject.y and numeric[columns.place(subject.y, numeric)]
    local layers, ticks = {}, nil
    for _, name in ipairs(y and { y } or targets[1] and targets or numeric) do
        if name ~= x and #layers < MOST_SERIES then
            local points = columns.by_row(data, name)
            ticks = x and move_along(points, data, x) or nil
            local place = #layers + 1
            layers[place] = { style = "line", colour = place, title = name, points = points }
        end
    end
    local figure = { layers = layers, xlabel = x or "row", xticks = ticks, wide = true }
    if #layers == 0 then
        error("the dataset has no column of numbers to plot", 0)
    elseif #layers == 1 then
        figure.ylabel, layers[1].title = layers[1].title, nil
    end
    return figure
end

---@param subject radial.plot.Subject
---@return integer place among the network's targets
---@return string name in the data
local function chosen_target(subject)
    local net, data = subject.model, subject.data
    if net.classes then
        error("a classifier has no quantity to draw: use kind 'regions'", 0)
    end
    local place = columns.place(subject.y or 1, net.targets)
    return place, columns.match(data, net.targets[place], data.targets[place])
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function curves.prediction(subject)
    local data = subject.data
    local place, name = chosen_target(subject)
    local observed = { style = "crosses", title = "observed", points = columns.by_row(data, name) }
    if #data > MOST_CROSSES then
        observed.style, observed.colour = "line", 0
    end
    local points = columns.by_row(subject.model:predict(data), place)
    local style = columns.is_lagged(name) and "line" or "dots"
    local layers = { observed, { style = style, colour = 4, title = "predicted", points = points } }
    return { layers = layers, xlabel = "row", ylabel = name, wide = true }
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function curves.parity(subject)
    local place, name = chosen_target(subject)
    return judging.parity(
        judging.outcomes({ { model = subject.model, test = subject.data, unscored = 0 } }, place),
        name
    )
end

---A network's mean output, or each class's, at each value of an input.
---@param subject radial.plot.Subject
---@param name string?
---@return radial.plot.Figure
function curves.effect(subject, name)
    local net, inputs = subject.model, subject.inputs
    local effect, kind =
        net:effect(subject.data, name or inputs[columns.place(subject.x or 1, inputs)])
    local outputs = {}
    for place = 2, #effect.names do
        outputs[place - 1] = place
    end
    local figure = judging.effect(effect, kind, outputs)
    figure.ylabel = "mean " .. (net.classes and "probability" or "predicted " .. net.targets[1])
    return figure
end

---A network's output, or each class's probability, along one input.
---@param subject radial.plot.Subject
---@return radial.plot.Figure
function curves.curve(subject)
    local net, slice = subject.model, Slice.of(subject)
    local inputs = subject.inputs
    local name = subject.x and inputs[columns.place(subject.x, inputs)]
        or slice.free[1]
        or inputs[1]
    if math.type(subject.x) and slice.free[subject.x] then -- which counts the inputs of numbers
        name = slice.free[subject.x]
    elseif not slice:is_free(name) then
        return curves.effect(subject, name)
    end
    local xs = slice:places(name, CURVE_POINTS)
    local rows = slice:rows({ [name] = xs })
    local outputs = net.classes and net:probabilities(rows) or net:predict(rows)
    local layers, target = {}, not net.classes and slice:target(net)
    if target then
        local points = columns.points(slice.values[name], slice.data:column(target))
        layers[1] = { style = "dots", colour = 0, title = "observed", points = points }
    end
    for place, output in ipairs(outputs.names) do
        local points = columns.points(xs, outputs:column(place))
        local title = #outputs.names > 1 and output or "predicted"
        layers[#layers + 1] = { style = "line", colour = place, title = title, points = points }
    end
    local ylabel = net.classes and "probability" or net.targets[1]
    return { layers = layers, xlabel = name, ylabel = ylabel, title = slice:remark(1) }
end

---Scores against a count. Positive ones that span decades get a logarithmic axis.
---@param layers radial.plot.Layer[]
---@param xlabel string
---@param ylabel string
---@return radial.plot.Figure
local function by_count(layers, xlabel, ylabel)
    local points, values = layers[1].points, {}
    for i, point in ipairs(points) do
        values[i] = point[2]
    end
    local low, high = columns.range(values)
    return {
        layers = layers,
        xlabel = xlabel,
        ylabel = ylabel,
        xstep = points[#points][1] - points[1][1] <= 16 and 1 or nil,
        log = low > 0 and high > 30 * low,
    }
end

---The candidates' scores by size, or their field `y`. Several of one size are drawn as points.
---@param subject radial.plot.Subject
---@return radial.plot.Figure
function curves.scores(subject)
    local model, field = subject.model, tostring(subject.y or "score")
    local size = radial.type(model) == "mixture" and "k" or "units"
    local points, chosen, seen, repeats = {}, {}, {}, false
    for _, candidate in ipairs(model.report.candidates) do
        if candidate[size] and columns.is_finite(candidate[field]) then
            local point = { candidate[size], candidate[field] }
            points[#points + 1] = point
            chosen[#chosen + 1] = point[1] == model[size] and point or nil
            repeats, seen[point[1]] = repeats or seen[point[1]], true
        end
    end
    if #points == 0 then
        error(("the report has no candidates with a '%s' to plot"):format(field), 0)
    end
    table.sort(points, function(a, b)
        return a[1] < b[1]
    end)
    local layers = {
        { style = repeats and "dots" or "steps", colour = 1, points = points },
        { style = "chosen", colour = 4, points = chosen },
    }
    local ylabel = field == "score" and model.report.criterion or field
    return by_count(layers, size == "k" and "components, K" or size, ylabel)
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function curves.learning(subject)
    local history = subject.model.report.history
    if #history == 0 then
        error("the report has no history to plot", 0)
    end
    local points = columns.envelope(#history, function(first, last)
        return table.move(history, first, last, 1, {})
    end)
    local layers = { { style = #points > 30 and "line" or "steps", colour = 1, points = points } }
    return by_count(layers, "iteration", "score")
end

return curves
