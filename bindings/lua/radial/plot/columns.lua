-- Which rows and columns of a dataset a picture shows.
local native = require("radial.native")

local columns = {}

local MOST_POINTS, MOST_LABELS = 4000, 12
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
---@param count integer the rows, as a missing text leaves a hole
---@return any[]? labels the different values in order, if they are texts or a few whole numbers
function columns.labels(values, count)
    local labels, seen = {}, {}
    for i = 1, count do
        local value = values[i]
        if value and value == value and not seen[value] then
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

---The share of a column's variance that lies between the groups.
---@param values number[]
---@param groups any[]
---@return number
local function separation(values, groups)
    local sums, counts, count, mean, total = {}, {}, 0, 0, 0
    for i, value in ipairs(values) do
        local group = groups[i]
        if group and group == group and columns.is_finite(value) then
            sums[group], counts[group] = (sums[group] or 0) + value, (counts[group] or 0) + 1
            count = count + 1
            total = total + (value - mean) ^ 2 * (count - 1) / count
            mean = mean + (value - mean) / count
        end
    end
    local between = 0
    for group, sum in pairs(sums) do
        between = between + counts[group] * (sum / counts[group] - mean) ^ 2
    end
    return total > 0 and between / total or -1
end

---The places among `names` of the two columns to draw: those asked for, or else those that best
---part the groups of rows, or else the first.
---@param subject radial.plot.Subject
---@param names string[]
---@param values (fun(place: integer): number[])?
---@param groups any[]?
---@return integer x
---@return integer? y
function columns.axes(subject, names, values, groups)
    local x = subject.x and columns.place(subject.x, names)
    local y = subject.y and columns.place(subject.y, names)
    local others, merit = {}, {}
    for place = 1, #names do
        others[#others + 1] = place ~= x and place ~= y and place or nil
        merit[place] = values and groups and #names > 2 and separation(values(place), groups) or 0
    end
    table.sort(others, function(a, b)
        return merit[a] > merit[b] or merit[a] == merit[b] and a < b
    end)
    if #names == 1 then
        return 1, nil
    elseif x or y then
        return x or others[1], y or others[1]
    end
    return math.min(others[1], others[2]), math.max(others[1], others[2])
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
