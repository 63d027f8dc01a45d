-- Pictures of where rows and components lie.
local columns = require("radial.plot.columns")

local clusters = {}

local ELLIPSE_SDS, ELLIPSE_POINTS, CURVE_POINTS = 2, 144, 400
local BREAK = { 0 / 0, 0 / 0 } -- in a line

---@param values number[]
---@return radial.plot.Layer bars whose area is 1, but for the rows that are far out
---@return string? remark on those
local function bars(values)
    local points, beyond, finite = {}, 0, columns.points(values, values)
    local low, high = columns.bulk_range(values)
    local bins = #finite > 0 and math.min(80, math.ceil(2 * math.sqrt(#finite))) or 0
    local width = high > low and (high - low) / bins or 1
    for bin = 1, bins do
        points[bin] = { low + (bin - 0.5) * width, 0 }
    end
    for _, point in ipairs(finite) do
        if point[1] >= low and point[1] <= high then
            local bar = points[math.min(bins, math.floor((point[1] - low) / width) + 1)]
            bar[2] = bar[2] + 1 / (#finite * width)
        else
            beyond = beyond + 1
        end
    end
    local remark = beyond > 0 and ("far-out rows not shown: %d"):format(beyond) or nil
    return { style = "bars", colour = 0, points = points }, remark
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
    local layer, remark = bars(data:column(name))
    layer.colour = 1
    return { layers = { layer }, xlabel = name, ylabel = "density", floor = true, title = remark }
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
    local figure = columns.plane(layers, names[x], names[y], subject.whole)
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
---@field whole boolean?

---@param subject radial.plot.Subject
---@return radial.plot.Plane? plane none if no input holds plain numbers
function clusters.plane(subject)
    local mix, inputs = subject.model, subject.inputs
    local data = subject.data and columns.thin(subject.data) or mix:sample(1000)
    local names = columns.numeric(mix:sample(1), inputs) -- which gives dates as text
    if not names[1] then
        return nil
    end
    local assigned = mix:assign(data):column(1)
    local function values(place)
        return data:column(columns.match(data, inputs[place], data.inputs[place]))
    end
    local function input(place)
        return columns.place(names[place], inputs)
    end
    local x, y = columns.axes(subject, names, function(place)
        return values(input(place))
    end, assigned)
    x, y = input(x), y and input(y)
    local shown = subject.data ~= nil
    return {
        x = x,
        y = y,
        xs = shown and values(x) or {},
        ys = shown and y and values(y) or {},
        assigned = assigned,
        whole = subject.whole,
    }
end

---A Gaussian in the plane: its mean, and the Cholesky factor of its covariance.
---@alias radial.plot.Ellipse table<"x"|"y"|"across"|"shear"|"up"|"weight", number>

---@param mix radial.Mixture
---@param x integer
---@param y integer
---@return radial.plot.Ellipse[][] ellipses for each cluster, those of its components
local function ellipses_of(mix, x, y)
    local by_cluster = {}
    for _, component in ipairs(mix.components) do
        local cluster, mean, covariance = component.cluster, component.mean, component.covariance
        if cluster then
            local across = math.sqrt(covariance[x][x])
            local shear = covariance[x][y] / across
            local up = math.sqrt(math.max(0, covariance[y][y] - shear ^ 2))
            by_cluster[cluster] = by_cluster[cluster] or {}
            table.insert(by_cluster[cluster], {
                x = mean[x],
                y = mean[y],
                across = across,
                shear = shear,
                up = up,
                weight = component.weight,
            })
        end
    end
    return by_cluster
end

---The edge of the union of some ellipses: each one's own, broken where it lies inside another.
---@param ellipses radial.plot.Ellipse[]
---@return number[][]
local function outline(ellipses)
    local points = {}
    for _, own in ipairs(ellipses) do
        for i = 0, ELLIPSE_POINTS do
            local angle = 2 * math.pi * i / ELLIPSE_POINTS
            local u, v = ELLIPSE_SDS * math.cos(angle), ELLIPSE_SDS * math.sin(angle)
            local x, y = own.x + own.across * u, own.y + own.shear * u + own.up * v
            local is_covered = false
            for _, other in ipairs(ellipses) do
                u = (x - other.x) / other.across
                v = (y - other.y - other.shear * u) / other.up
                is_covered = is_covered or other ~= own and u * u + v * v < 0.999 * ELLIPSE_SDS ^ 2
            end
            points[#points + 1] = is_covered and BREAK or { x, y }
        end
        points[#points + 1] = BREAK
    end
    return points
end

---@param mix radial.Mixture
---@param plane radial.plot.Plane
---@return radial.plot.Figure
local function densities(mix, plane)
    local by_cluster, ends = ellipses_of(mix, plane.x, plane.x), {}
    for _, ellipses in ipairs(by_cluster) do
        for _, one in ipairs(ellipses) do
            table.move(
                { one.x - 3.5 * one.across, one.x + 3.5 * one.across },
                1,
                2,
                #ends + 1,
                ends
            )
        end
    end
    local histogram, remark = bars(plane.xs)
    local low, high = columns.range(ends)
    if remark then
        low, high = columns.bulk_range(plane.xs)
    end
    local layers, total = { histogram }, { style = "line", title = "mixture", points = {} }
    for j, ellipses in ipairs(by_cluster) do
        local points = {}
        for i = 1, CURVE_POINTS do
            local x, density = low + (high - low) * (i - 1) / (CURVE_POINTS - 1), 0
            for _, one in ipairs(ellipses) do
                local height = one.weight / (math.sqrt(2 * math.pi) * one.across)
                density = density + height * math.exp(-((x - one.x) / one.across) ^ 2 / 2)
            end
            points[i] = { x, density }
            total.points[i] = { x, density + (j > 1 and total.points[i][2] or 0) }
        end
        layers[j + 1] = { style = "outline", colour = j, title = "cluster " .. j, points = points }
    end
    table.insert(layers, 2, total)
    return {
        layers = layers,
        xlabel = mix.inputs[plane.x],
        ylabel = "density",
        floor = true,
        title = remark,
    }
end

---A cluster's number stands on its heaviest component, since the mean of a ring lies off it.
---@param mix radial.Mixture
---@param plane radial.plot.Plane
---@return radial.plot.Figure
function clusters.on_plane(mix, plane)
    local x, y, numbers, outlines, places = plane.x, plane.y, {}, {}, {}
    if not y then
        return densities(mix, plane)
    end
    for j, ellipses in ipairs(ellipses_of(mix, x, y)) do
        local heaviest = ellipses[1]
        for _, one in ipairs(ellipses) do
            heaviest = one.weight > heaviest.weight and one or heaviest
        end
        numbers[j], places[j] = j, { heaviest.x, heaviest.y, j }
        outlines[j] = { style = "outline", colour = j, points = outline(ellipses) }
    end
    local layers = columns.dots_by_label(plane.xs, plane.ys, plane.assigned, numbers, "cluster")
    table.move(outlines, 1, #outlines, #layers + 1, layers)
    layers[#layers + 1] = { style = "numbers", points = places }
    return columns.plane(layers, mix.inputs[x], mix.inputs[y], plane.whole)
end

---Without numbers to place them by, the clusters' sizes are all that can be drawn.
---@param mix radial.Mixture
---@return radial.plot.Figure
local function sizes(mix)
    local points = {}
    for j, weight in ipairs(mix.weights) do
        points[j] = { j, weight }
    end
    local layers = { { style = "bars", colour = 1, points = points } }
    return { layers = layers, xlabel = "cluster", ylabel = "share", floor = true, xstep = 1 }
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function clusters.clusters(subject)
    local mix, plane = subject.model, clusters.plane(subject)
    return plane and clusters.on_plane(mix, plane) or sizes(mix)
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
        or error("the mixture has no column of numbers to plot", 0)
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
    return columns.plane(layers, y and names[x] or "step", names[y or x], true)
end

return clusters
