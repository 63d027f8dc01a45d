-- Pictures of one quantity against another: series, predictions and the course of a fit.
local Slice = require("radial.plot.slice")
local columns = require("radial.plot.columns")
local radial = require("radial.core")

local curves = {}

local BUCKETS, MOST_SERIES, MOST_CROSSES, CURVE_POINTS = 1000, 8, 1000, 400

---A line through values 1 to `count`. A long one keeps the least and greatest of each stretch, so
---that no spike is lost. A missing value breaks it.
---@param count integer
---@param read fun(first: integer, last: integer): number[]
---@return number[][]
local function envelope(count, read)
    local points = {}
    if count <= 2 * BUCKETS then
        for i, value in ipairs(read(1, count)) do
            points[i] = { i, value }
        end
        return points
    end
    for bucket = 0, BUCKETS - 1 do
        local before = count * bucket // BUCKETS
        local values = read(before + 1, count * (bucket + 1) // BUCKETS)
        local low, high = 1, 1
        for i = 2, #values do
            low = (values[i] < values[low] or values[low] ~= values[low]) and i or low
            high = (values[i] > values[high] or values[high] ~= values[high]) and i or high
        end
        for _, i in ipairs({ math.min(low, high), math.max(low, high) }) do
            points[#points + 1] = { before + i, values[i] }
        end
    end
    return points
end

---@param data radial.Dataset
---@param column radial.Column
---@return number[][]
local function by_row(data, column)
    return envelope(#data, function(first, last)
        return data:slice(first, last):column(column)
    end)
end

---The end of a series, and its forecast.
---@param data radial.Dataset
---@param forecast radial.Dataset
---@param choice radial.Column
---@return radial.plot.Figure
local function continued(data, forecast, choice)
    local name = forecast.names[columns.place(choice, forecast.names)]
    local skipped = math.max(0, #data - math.max(100, 4 * #forecast))
    local own = columns.match(data, name, data.targets[1] or columns.numeric(data, data.names)[1])
    local past, future = by_row(data:slice(skipped + 1, #data), own), by_row(forecast, name)
    for points, before in pairs({ [past] = skipped, [future] = #data }) do
        for _, point in ipairs(points) do
            point[1] = point[1] + before
        end
    end
    table.insert(future, 1, past[#past])
    local layers = {
        { style = "line", colour = 1, title = "observed", points = past },
        { style = "line", colour = 2, title = "forecast", points = future },
    }
    return { layers = layers, xlabel = "row", ylabel = name, wide = true }
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function curves.series(subject)
    local data = subject.data
    if subject.forecast then
        return continued(data, subject.forecast, subject.y or 1)
    end
    local numeric, targets = columns.numeric(data, data.names), columns.numeric(data, data.targets)
    local x = subject.x and numeric[columns.place(subject.x, numeric)] or false
    local y = subject.y and numeric[columns.place(subject.y, numeric)]
    local layers = {}
    for _, name in ipairs(y and { y } or targets[1] and targets or numeric) do
        if name ~= x and #layers < MOST_SERIES then
            local points = by_row(data, name)
            for _, point in ipairs(points) do
                point[1] = x and data:slice(point[1], point[1]):column(x)[1] or point[1]
            end
            local place = #layers + 1
            layers[place] = { style = "line", colour = place, title = name, points = points }
        end
    end
    local figure = { layers = layers, xlabel = x or "row", wide = true }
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
    local observed = { style = "crosses", title = "observed", points = by_row(data, name) }
    if #data > MOST_CROSSES then
        observed.style, observed.colour = "line", 0
    end
    local points = by_row(subject.model:predict(data), place)
    local style = columns.is_lagged(name) and "line" or "dots"
    local layers = { observed, { style = style, colour = 4, title = "predicted", points = points } }
    return { layers = layers, xlabel = "row", ylabel = name, wide = true }
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function curves.parity(subject)
    local place, name = chosen_target(subject)
    local data = columns.thin(subject.data)
    local observed = data:column(name)
    local points = columns.points(observed, subject.model:predict(data):column(place))
    local low, high = columns.range(observed)
    local layers = {
        { style = "dots", colour = 1, points = points },
        { style = "dashes", points = points[1] and { { low, low }, { high, high } } or {} },
    }
    return columns.plane(layers, "observed " .. name, "predicted " .. name)
end

---A network's output, or each class's probability, along one input.
---@param subject radial.plot.Subject
---@return radial.plot.Figure
function curves.curve(subject)
    local net, slice = subject.model, Slice.of(subject)
    if #slice.free == 0 then
        error("the network has no input of numbers to draw it along", 0)
    end
    local name = slice.free[columns.place(subject.x or 1, slice.free)]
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
    local points = envelope(#history, function(first, last)
        return table.move(history, first, last, 1, {})
    end)
    local layers = { { style = #points > 30 and "line" or "steps", colour = 1, points = points } }
    return by_count(layers, "iteration", "score")
end

return curves
