-- Pictures of where rows and components lie.
local columns = require("radial.plot.columns")

local clusters = {}

local ELLIPSE_SDS, CURVE_POINTS = 2, 400

---@param values number[]
---@return radial.plot.Layer bars whose area is 1
local function bars(values)
    local points, finite = {}, columns.points(values, values)
    local low, high = columns.range(values)
    local bins = #finite > 0 and math.min(80, math.ceil(2 * math.sqrt(#finite))) or 0
    local width = high > low and (high - low) / bins or 1
    for bin = 1, bins do
        points[bin] = { low + (bin - 0.5) * width, 0 }
    end
    for _, point in ipairs(finite) do
        local bar = points[math.min(bins, math.floor((point[1] - low) / width) + 1)]
        bar[2] = bar[2] + 1 / (#finite * width)
    end
    return { style = "bars", colour = 0, points = points }
end

---@param data radial.Dataset
---@param names string[]
---@return string[]
local function some_numeric(data, names)
    local numeric = columns.numeric(data, names)
    return numeric[1] and numeric or error("the dataset has no column of numbers to plot", 0)
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function clusters.histogram(subject)
    local data = columns.thin(subject.data)
    local names = some_numeric(data, data.names)
    local name = names[columns.place(subject.x or 1, names)]
    local layer = bars(data:column(name))
    layer.colour = 1
    return { layers = { layer }, xlabel = name, ylabel = "density", floor = true }
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function clusters.scatter(subject)
    local data = columns.thin(subject.data)
    local names = columns.numeric(data, data.inputs)
    if #names < 2 or subject.x or subject.y then
        names = some_numeric(data, data.names)
    end
    local target = data.targets[1]
    local values = target and data:column(target)
    local labels = values and columns.labels(values)
    local x, y = columns.axes(subject, names, function(place)
        return data:column(names[place])
    end, labels and values)
    if not y then
        return clusters.histogram(subject)
    end
    local xs, ys = data:column(names[x]), data:column(names[y])
    local layers
    if not values or target == names[x] or target == names[y] then
        layers = { { style = "dots", colour = 1, points = columns.points(xs, ys) } }
    elseif labels then
        layers = columns.dots_by_label(xs, ys, values, labels, target .. " =")
    else
        layers = { { style = "shaded", points = columns.points(xs, ys, values) } }
    end
    local figure = columns.plane(layers, names[x], names[y])
    figure.shade = target
    return figure
end

---A mixture's view of the subject: its axes, and each drawn row's place and cluster.
---@class radial.plot.Plane
---@field x integer
---@field y integer?
---@field xs number[]
---@field ys number[]
---@field assigned integer[]

---@param subject radial.plot.Subject
---@return radial.plot.Plane
function clusters.plane(subject)
    local mix, names = subject.model, subject.inputs
    local data = subject.data and columns.thin(subject.data) or mix:sample(1000)
    local assigned = mix:assign(data):column(1)
    local function values(place)
        return data:column(columns.match(data, names[place], data.inputs[place]))
    end
    local x, y = columns.axes(subject, names, values, assigned)
    local shown = subject.data ~= nil
    return {
        x = x,
        y = y,
        xs = shown and values(x) or {},
        ys = shown and y and values(y) or {},
        assigned = assigned,
    }
end

---@param mean number[]
---@param covariance number[][]
---@param x integer
---@param y integer
---@return number[][]
local function ellipse(mean, covariance, x, y)
    local across = math.sqrt(covariance[x][x]) -- these three are its Cholesky factor
    local shear = covariance[x][y] / across
    local up = math.sqrt(math.max(0, covariance[y][y] - shear ^ 2))
    local points = {}
    for i = 0, 72 do
        local angle = i * math.pi / 36
        local u, v = ELLIPSE_SDS * math.cos(angle), ELLIPSE_SDS * math.sin(angle)
        points[i + 1] = { mean[x] + across * u, mean[y] + shear * u + up * v }
    end
    return points
end

---@param mix radial.Mixture
---@param plane radial.plot.Plane
---@return radial.plot.Figure
local function densities(mix, plane)
    local a, means, covariances, ends = plane.x, mix.means, mix.covariances, {}
    for j, mean in ipairs(means) do
        local reach = 3.5 * math.sqrt(covariances[j][a][a])
        ends[2 * j - 1], ends[2 * j] = mean[a] - reach, mean[a] + reach
    end
    local low, high = columns.range(ends)
    local layers, total = { bars(plane.xs) }, { style = "line", title = "mixture", points = {} }
    for j, weight in ipairs(mix.weights) do
        local points, variance = {}, covariances[j][a][a]
        for i = 1, CURVE_POINTS do
            local x = low + (high - low) * (i - 1) / (CURVE_POINTS - 1)
            local density = math.exp(-(x - means[j][a]) ^ 2 / (2 * variance))
            points[i] = { x, weight * density / math.sqrt(2 * math.pi * variance) }
            total.points[i] = { x, points[i][2] + (j > 1 and total.points[i][2] or 0) }
        end
        layers[j + 1] = { style = "outline", colour = j, title = "cluster " .. j, points = points }
    end
    table.insert(layers, 2, total)
    return { layers = layers, xlabel = mix.inputs[a], ylabel = "density", floor = true }
end

---@param mix radial.Mixture
---@param plane radial.plot.Plane
---@return radial.plot.Figure
function clusters.on_plane(mix, plane)
    local x, y, means, numbers, centres = plane.x, plane.y, mix.means, {}, {}
    if not y then
        return densities(mix, plane)
    end
    for j, mean in ipairs(means) do
        numbers[j], centres[j] = j, { mean[x], mean[y] }
    end
    local layers = columns.dots_by_label(plane.xs, plane.ys, plane.assigned, numbers, "cluster")
    for j, covariance in ipairs(mix.covariances) do
        local points = ellipse(means[j], covariance, x, y)
        layers[#layers + 1] = { style = "outline", colour = j, points = points }
    end
    layers[#layers + 1] = { style = "centres", points = centres }
    return columns.plane(layers, mix.inputs[x], mix.inputs[y])
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function clusters.clusters(subject)
    return clusters.on_plane(subject.model, clusters.plane(subject))
end

---With one input, the paths run against the step.
---@param subject radial.plot.Subject
---@return radial.plot.Figure
function clusters.trace(subject)
    local report, names = subject.model.report, subject.inputs
    if not report.trace then
        error("the report has no trace: competitive learning leaves one, which is not saved", 0)
    end
    local plane = clusters.plane(subject)
    local x, y = plane.x, plane.y
    local rows = y and columns.points(plane.xs, plane.ys) or {}
    local layers, expelled = { { style = "dots", colour = 0, points = rows } }, {}
    local starts = { style = "rings", title = "start", points = {} }
    local ends = { style = "centres", title = "end", points = {} }
    for _, unit in ipairs(report.expelled) do
        expelled[unit] = true
    end
    for unit, path in ipairs(report.trace) do
        local points = {}
        for i, centre in ipairs(path) do
            points[i] = y and { centre[x], centre[y] } or { report.trace_steps[i], centre[x] }
        end
        local title = ("unit %d%s"):format(unit, expelled[unit] and ", expelled" or "")
        layers[unit + 1] = { style = "line", colour = unit, title = title, points = points }
        starts.points[unit], ends.points[unit] = points[1], points[#points]
    end
    table.move({ starts, ends }, 1, 2, #layers + 1, layers)
    return columns.plane(layers, y and names[x] or "step", names[y or x])
end

return clusters
