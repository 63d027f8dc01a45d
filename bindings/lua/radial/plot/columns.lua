-- Which rows and columns of a dataset a picture shows.
local native = require("radial.native")

local columns = {}

local MOST_POINTS, MOST_LABELS, MOST_GROUPS_PARTED = 4000, 12, 32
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
---@return radial.Dataset
function columns.thin(data)
    if #data <= MOST_POINTS then
        return data
    end
    local rows = {}
    for i = 0, MOST_POINTS - 1 do
        rows[i + 1] = math.floor((i + i * GOLDEN % 1) * #data / MOST_POINTS) + 1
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
---@param partner integer? the column on the other axis
---@return integer
local function most_telling(gaps, partner)
    local best, least = 1, math.huge
    for place, own in ipairs(gaps) do
        local overlap = 0
        for pair, gap in ipairs(own) do
            overlap = overlap + math.exp(-(gap + (partner and gaps[partner][pair] or 0)) / 8)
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
    local labels, seen, gaps = {}, {}, {}
    for _, group in ipairs(groups or {}) do
        if group == group and not seen[group] and #labels < MOST_GROUPS_PARTED then
            labels[#labels + 1], seen[group] = group, true
        end
    end
    for place = 1, #names do
        gaps[place] = groups and gaps_between(values(place), groups, labels) or {}
    end
    if x or y then
        return x or most_telling(gaps, y), y or most_telling(gaps, x)
    end
    local first = most_telling(gaps)
    local second = most_telling(gaps, first)
    return math.min(first, second), math.max(first, second)
end

---Axes that span nearly the same are likely in the same units, and get the same scale.
---@param layers radial.plot.Layer[]
---@param xlabel string
---@param ylabel string
---@return radial.plot.Figure
function columns.plane(layers, xlabel, ylabel)
    local xs, ys = {}, {}
    for _, layer in ipairs(layers) do
        for _, point in ipairs(layer.points) do
            xs[#xs + 1], ys[#ys + 1] = point[1], point[2]
        end
    end
    local left, right = columns.range(xs)
    local bottom, top = columns.range(ys)
    local ratio = (right - left) / (top - bottom)
    local square = ratio > 2 / 3 and ratio < 3 / 2
    return { layers = layers, xlabel = xlabel, ylabel = ylabel, square = square }
end

return columns
