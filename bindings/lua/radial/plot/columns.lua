-- Which rows and columns of a dataset a picture shows.
local native = require("radial.native")

local columns = {}

columns.MOST_POINTS = 4000

local MOST_LABELS, MOST_GROUPS_PARTED, BUCKETS = 12, 32, 1000
-- The bulk is all but this share of the values at each end. A value is far out if it lies more than
-- this many of the bulk's spans from it.
local OUTER_SHARE, FAR_OUT = 0.03, 1.5
local GOLDEN = (math.sqrt(5) - 1) / 2

---@param name string?
---@return boolean
function columns.is_lagged(name)
    return name ~= nil and name:find("%(t[+-]?%d*%)$") ~= nil
end

---@param value any
---@return boolean
function columns.is_finite(value)
    return type(value) == "number" and value - value == 0
end

---A row from each of some equal runs, at uneven places so as not to fall in with a period.
---@param data radial.Dataset
---@param most integer?
---@return radial.Dataset
function columns.thin(data, most)
    most = most or columns.MOST_POINTS
    if #data <= most then
        return data
    end
    local rows = {}
    for i = 0, most - 1 do
        rows[i + 1] = math.floor((i + i * GOLDEN % 1) * #data / most) + 1
    end
    return data:rows(rows)
end

---@param data radial.Dataset
---@param names string[]
---@return string[] names those of columns of numbers
function columns.numeric(data, names)
    local summary, kept = data:slice(1, 1):summary(), {}
    for _, name in ipairs(names) do
        kept[#kept + 1] = summary[name].type == "number" and name or nil
    end
    return kept
end

---The data's name for a model's column: the same, or else that in its place.
---@param data radial.Dataset
---@param name string
---@param in_place string?
---@return string
function columns.match(data, name, in_place)
    for _, own in ipairs(data.names) do
        if own == name then
            return name
        end
    end
    return in_place or error(("the data has no column '%s'"):format(name), 0)
end

---@param choice radial.Column
---@param names string[]
---@return integer
function columns.place(choice, names)
    if type(choice) == "string" then
        return native.choose("column", choice, names)
    end
    return names[choice] and choice or error(("there is no column %s"):format(choice), 0)
end

---@param values number[]
---@return number low
---@return number high
function columns.range(values)
    local low, high = math.huge, -math.huge
    for _, value in ipairs(values) do
        if value - value == 0 then
            low, high = math.min(low, value), math.max(high, value)
        end
    end
    return low, high
end

---The range without the values that are so far out that they would squash the rest.
---@param values number[]
---@return number low
---@return number high
function columns.bulk_range(values)
    local sorted = {}
    for _, value in ipairs(values) do
        sorted[#sorted + 1] = value - value == 0 and value or nil
    end
    table.sort(sorted)
    local outer = math.floor(OUTER_SHARE * #sorted + 0.5)
    local first, last = 1 + outer, #sorted - outer
    if outer == 0 or sorted[first] == sorted[last] then
        return columns.range(sorted)
    end
    local reach = FAR_OUT * (sorted[last] - sorted[first])
    local low, high = sorted[first] - reach, sorted[last] + reach
    while first > 1 and sorted[first - 1] >= low do
        first = first - 1
    end
    while last < #sorted and sorted[last + 1] <= high do
        last = last + 1
    end
    return sorted[first], sorted[last]
end

---A line through values 1 to `count`. A long one keeps the least and greatest of each stretch, so
---that no spike is lost. A missing value breaks it.
---@param count integer
---@param read fun(first: integer, last: integer): number[]
---@return number[][]
function columns.envelope(count, read)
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
function columns.by_row(data, column)
    return columns.envelope(#data, function(first, last)
        return data:slice(first, last):column(column)
    end)
end

---@param values any[]
---@return any[]? labels the different values in order, if they are texts or a few whole numbers
function columns.labels(values)
    local labels, seen = {}, {}
    for _, value in ipairs(values) do
        if value == value and not seen[value] then
            labels[#labels + 1], seen[value] = value, true
            if type(value) == "number" and (value % 1 ~= 0 or #labels > MOST_LABELS) then
                return nil
            end
        end
    end
    table.sort(labels)
    return labels
end

---@param xs number[]
---@param ys number[]
---@param shades number[]?
---@return number[][] points those that have no missing value
function columns.points(xs, ys, shades)
    local points = {}
    for i, x in ipairs(xs) do
        if columns.is_finite(x + ys[i] + (shades and shades[i] or 0)) then
            points[#points + 1] = { x, ys[i], shades and shades[i] }
        end
    end
    return points
end

---A layer of dots for each label, after one in grey for the rows that have none of them.
---@param xs number[]
---@param ys number[]
---@param values any[]
---@param labels any[]
---@param name string? what a label that is a number is called in the key
---@return radial.plot.Layer[]
function columns.dots_by_label(xs, ys, values, labels, name)
    local layers, by_label = { { style = "dots", colour = 0, points = {} } }, {}
    for i, label in ipairs(labels) do
        local title = type(label) == "string" and label or ("%s %g"):format(name, label)
        by_label[label] = { style = "dots", colour = i, title = title, points = {} }
        layers[i + 1] = by_label[label]
    end
    for i, x in ipairs(xs) do
        if columns.is_finite(x + ys[i]) then
            table.insert((by_label[values[i]] or layers[1]).points, { x, ys[i] })
        end
    end
    return layers
end

---@param values number[]
---@param groups any[]
---@param labels any[] the groups that count
---@return number[] gaps for each pair of those: the squared gap of their means, in variances
local function gaps_between(values, groups, labels)
    local counts, means, within, gaps = {}, {}, 0, {}
    for i, value in ipairs(values) do
        local group = groups[i]
        if group == group and columns.is_finite(value) then
            local count, before = (counts[group] or 0) + 1, means[group] or 0
            counts[group], means[group] = count, before + (value - before) / count
            within = within + (value - before) * (value - means[group]) / #values
        end
    end
    for i, one in ipairs(labels) do
        for j = 1, i - 1 do
            local gap = means[one] and means[labels[j]] and means[one] - means[labels[j]] or 0
            gaps[#gaps + 1] = gap ~= 0 and gap ^ 2 / within or 0
        end
    end
    return gaps
end

---The column that leaves the least overlap between groups, by Bhattacharyya's bound.
---@param gaps number[][] by column
---@param priors number[] for each pair of groups, the root of their sizes' product
---@param partner integer? the column on the other axis
---@return integer
local function most_telling(gaps, priors, partner)
    local best, least = 1, math.huge
    for place, own in ipairs(gaps) do
        local overlap = 0
        for pair, gap in ipairs(own) do
            local both = gap + (partner and gaps[partner][pair] or 0)
            overlap = overlap + priors[pair] * math.exp(-both / 8)
        end
        if place ~= partner and overlap < least then
            best, least = place, overlap
        end
    end
    return best
end

---The places among `names` of the two columns to draw: those asked for, or else those that together
---best part the groups of rows, or else the first.
---@param subject radial.plot.Subject
---@param names string[]
---@param values fun(place: integer): number[]
---@param groups any[]?
---@return integer x
---@return integer? y
function columns.axes(subject, names, values, groups)
    local x = subject.x and columns.place(subject.x, names)
    local y = subject.y and columns.place(subject.y, names)
    if #names == 1 then
        return 1, nil
    end
    local labels, sizes, priors, gaps = {}, {}, {}, {}
    for _, group in ipairs(groups or {}) do
        if group == group and (sizes[group] or #labels < MOST_GROUPS_PARTED) then
            if not sizes[group] then
                table.insert(labels, group)
            end
            sizes[group] = (sizes[group] or 0) + 1
        end
    end
    for i, one in ipairs(labels) do
        for j = 1, i - 1 do
            priors[#priors + 1] = math.sqrt(sizes[one] * sizes[labels[j]])
        end
    end
    for place = 1, #names do
        gaps[place] = groups and gaps_between(values(place), groups, labels) or {}
    end
    if x or y then
        return x or most_telling(gaps, priors, y), y or most_telling(gaps, priors, x)
    end
    local first = most_telling(gaps, priors)
    local second = most_telling(gaps, priors, first)
    return math.min(first, second), math.max(first, second)
end

---@param layers radial.plot.Layer[]
---@param only_rows boolean
---@return number[] xs, number[] ys
local function coordinates(layers, only_rows)
    local xs, ys = {}, {}
    for _, layer in ipairs(layers) do
        local counts = not only_rows or layer.style == "dots" or layer.style == "shaded"
        for _, point in ipairs(counts and layer.points or {}) do
            xs[#xs + 1], ys[#ys + 1] = point[1], point[2]
        end
    end
    return xs, ys
end

---Narrows the figure to the bulk of its rows, if some are far out, and marks those at its edge.
---@param figure radial.plot.Figure
local function frame_bulk(figure)
    local xs, ys = coordinates(figure.layers, true)
    local ranges, beyond, is_cut = {}, 0, false
    for a, values in ipairs({ xs, ys }) do
        local least, most = columns.range(values)
        local low, high = columns.bulk_range(values)
        local margin = high > low and 0.06 * (high - low) or math.max(1, math.abs(low))
        ranges[a], is_cut =
            { low - margin, high + margin }, is_cut or most - least > 1.5 * (high - low)
    end
    if not (xs[1] and is_cut) then
        return
    end
    local function inside(value, range)
        local inset = 0.012 * (range[2] - range[1])
        return math.max(range[1] + inset, math.min(range[2] - inset, value))
    end
    for _, layer in ipairs({ table.unpack(figure.layers) }) do
        local marks = {}
        for _, point in ipairs(layer.points) do
            local x, y = inside(point[1], ranges[1]), inside(point[2], ranges[2])
            if layer.style == "numbers" then
                point[1], point[2] = x, y
            elseif
                (layer.style == "dots" or layer.style == "shaded")
                and (x ~= point[1] or y ~= point[2])
            then
                marks[#marks + 1] = { x, y }
            end
        end
        table.insert(
            figure.layers,
            marks[1] and { style = "beyond", colour = layer.colour, points = marks } or nil
        )
        beyond = beyond + #marks
    end
    figure.xrange, figure.yrange = ranges[1], ranges[2]
    figure.title = ("%d far-out %s marked at the edge"):format(
        beyond,
        beyond == 1 and "row is" or "rows are"
    )
end

---Axes that span nearly the same are likely in the same units, and get the same scale.
---@param layers radial.plot.Layer[]
---@param xlabel string
---@param ylabel string
---@param whole boolean? show even the rows that are far out
---@return radial.plot.Figure
function columns.plane(layers, xlabel, ylabel, whole)
    local figure = { layers = layers, xlabel = xlabel, ylabel = ylabel }
    if not whole then
        frame_bulk(figure)
    end
    local xs, ys = coordinates(layers, false)
    local left, right = columns.range(figure.xrange or xs)
    local bottom, top = columns.range(figure.yrange or ys)
    local ratio = (right - left) / (top - bottom)
    figure.square = ratio > 2 / 3 and ratio < 3 / 2
    return figure
end

return columns
