-- What a model answers over a plane: its decision regions, or a network's output as a shade.
local Slice = require("radial.plot.slice")
local clusters = require("radial.plot.clusters")
local columns = require("radial.plot.columns")
local curves = require("radial.plot.curves")
local radial = require("radial.core")

local MOST_SIDE, MOST_CELLS, CONTOURS, MOST_CENTRES = 360, 2e6, 5, 64

---The points where the grid's band changes, for the terminal, which cannot show an image.
---@param grid number[][]
---@param xs number[]
---@param ys number[]
---@param band fun(value: number): integer
---@return number[][]
local function borders(grid, xs, ys, band)
    local points = {}
    for j = 2, #ys do
        for i = 2, #xs do
            local here = band(grid[j][i])
            if here ~= band(grid[j][i - 1]) or here ~= band(grid[j - 1][i]) then
                points[#points + 1] = { xs[i], ys[j] }
            end
        end
    end
    return points
end

---Puts the model's answers under the figure's layers.
---@param figure radial.plot.Figure whose labels name the inputs that move
---@param slice radial.plot.Slice
---@param answer fun(rows: radial.Dataset): number[]
---@return radial.plot.Figure
local function paint(figure, slice, answer)
    local side = math.floor(math.min(MOST_SIDE, math.sqrt(MOST_CELLS / #slice.names)))
    side = figure.classes and side or math.min(side, MOST_SIDE // 3)
    local xs, ys = slice:places(figure.xlabel, side), slice:places(figure.ylabel, side)
    local across, up, grid = {}, {}, {}
    for cell = 0, side * side - 1 do
        across[cell + 1], up[cell + 1] = xs[cell % side + 1], ys[cell // side + 1]
    end
    local answers = answer(slice:rows({ [figure.xlabel] = across, [figure.ylabel] = up }))
    for j = 1, side do
        grid[j] = table.move(answers, (j - 1) * side + 1, j * side, 1, {})
    end
    local low, high = columns.range(answers)
    local step = (figure.classes or high == low) and 1 or (high - low) / CONTOURS * 1.001
    local lines = borders(grid, xs, ys, function(value)
        return (value - low) // step
    end)
    local extent = { xs[1], xs[side], ys[1], ys[side] }
    table.insert(figure.layers, 1, { style = "image", points = grid, extent = extent })
    table.insert(figure.layers, 2, { style = "borders", points = lines })
    figure.xrange, figure.yrange = { xs[1], xs[side] }, { ys[1], ys[side] }
    figure.title = slice:remark(2) or figure.classes and figure.shade or nil
    return figure
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
local function of_mixture(subject)
    local mix, plane = subject.model, clusters.plane(subject)
    if not plane then
        return clusters.clusters(subject)
    end
    local figure = clusters.on_plane(mix, plane)
    if not plane.y or plane.x == plane.y then
        return figure
    end
    local shown = { figure.xlabel, figure.ylabel }
    local marginal = #subject.inputs > 2 and mix:marginal(shown) or mix
    local slice = Slice.of(subject)
    slice.names, slice.free, figure.classes = shown, shown, mix.k
    return paint(figure, slice, function(rows)
        return marginal:assign(rows):column(1)
    end)
end

---A classifier's label, or the one that a regression's output is nearest, as its place.
---@param labels any[]
---@param outputs any[]
---@return integer[]
local function places_of(labels, outputs)
    local known, places = {}, {}
    for place, label in ipairs(labels) do
        known[label] = place
    end
    for i, output in ipairs(outputs) do
        places[i] = known[output] or output > (labels[1] + labels[2]) / 2 and 2 or 1
    end
    return places
end

---With further inputs, a row may lie in another class's region and still be labelled rightly.
---@param predicted any[]
---@param truth any[]
---@param xs number[]
---@param ys number[]
---@return radial.plot.Layer
local function mistakes(predicted, truth, xs, ys)
    local points = {}
    for i, label in ipairs(truth) do
        points[#points + 1] = label == label and label ~= predicted[i] and { xs[i], ys[i] } or nil
    end
    return { style = "rings", title = "mistaken", points = points }
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
local function of_network(subject)
    local net, slice = subject.model, Slice.of(subject)
    local named = type(subject.x) == "string"
        and subject.inputs[columns.place(subject.x, subject.inputs)]
    if #slice.free < 2 or named and not slice:is_free(named) then
        return curves.curve(subject)
    end
    local target = slice:target(net)
    local truth = target and slice.data:column(target)
    local labels = net.classes or truth and columns.labels(truth)
    labels = labels and (net.classes or #labels == 2) and labels or nil
    local x, y = columns.axes(subject, slice.free, function(place)
        return slice.values[slice.free[place]]
    end, labels and truth)
    local xlabel, ylabel, name = slice.free[x], slice.free[y], net.targets[1]
    local xs, ys = slice.data and slice.values[xlabel] or {}, slice.values[ylabel]
    local layers = labels and columns.dots_by_label(xs, ys, truth or {}, labels, name .. " =")
        or { { style = "dots", points = columns.points(xs, ys) } }
    if net.classes and truth and #net.inputs > 2 then
        layers[#layers + 1] = mistakes(net:predict(slice.data):column(1), truth, xs, ys)
    end
    local figure = columns.plane(layers, xlabel, ylabel)
    figure.classes, figure.shade = labels and #labels, "predicted " .. name
    if #net.inputs == 2 and net.units <= MOST_CENTRES and Slice.spans_inputs(net) then
        local centres = net.centers
        for j, centre in ipairs(centres) do
            centres[j] = { centre[x], centre[y] }
        end
        table.insert(figure.layers, { style = "centres", title = "centre", points = centres })
    end
    return paint(figure, slice, function(rows)
        local outputs = net:predict(rows):column(1)
        return labels and places_of(labels, outputs) or outputs
    end)
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
return function(subject)
    return (radial.type(subject.model) == "mixture" and of_mixture or of_network)(subject)
end
