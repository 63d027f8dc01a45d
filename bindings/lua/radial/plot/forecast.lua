-- Pictures of a series and its forecast.
local columns = require("radial.plot.columns")

local forecast = {}

local FEWEST_PAST, PAST_PER_STEP, MOST_TICKS, MOST_TOGETHER = 100, 4, 5, 6

---One series of a table that may hold several.
---@class radial.plot.Series
---@field name string?
---@field past radial.Dataset
---@field ahead radial.Dataset

---@param data radial.Dataset
---@param by string[]
---@return table<string, integer[]> rows by the series' name
---@return string[] names in order
local function rows_by_name(data, by)
    local names, rows, order = {}, {}, {}
    for _, column in ipairs(by) do
        for i, cell in ipairs(data:column(column)) do
            local word = type(cell) == "number" and ("%.15g"):format(cell) or cell
            names[i] = names[i] and names[i] .. ", " .. word or word
        end
    end
    for i, name in ipairs(names) do
        order[#order + 1] = not rows[name] and name or nil
        rows[name] = rows[name] or {}
        table.insert(rows[name], i)
    end
    return rows, order
end

---@param past radial.Dataset
---@param ahead radial.Dataset
---@param by string[]? the columns that name the series
---@param most integer
---@return radial.plot.Series[] series the first few
function forecast.separate(past, ahead, by, most)
    if not (by and by[1]) then
        return { { past = past, ahead = ahead } }
    end
    local before, after, names = rows_by_name(past, by), rows_by_name(ahead, by)
    local series = {}
    for i, name in ipairs(table.move(names, 1, most, 1, {})) do
        series[i] =
            { name = name, past = past:rows(before[name] or {}), ahead = ahead:rows(after[name]) }
    end
    return series
end

---@param data radial.Dataset
---@param name string
---@return boolean
local function has(data, name)
    return data:slice(1, 1):summary()[name] ~= nil
end

---The end of a series, its forecast and any interval, against the row.
---@param series radial.plot.Series
---@param name string the forecast's column
---@param time string?
---@param end_at integer? where on the axis the past ends; by default at its last row
---@return radial.plot.Figure
function forecast.figure(series, name, time, end_at)
    local data, ahead = series.past, series.ahead
    local past =
        data:slice(math.max(1, #data - math.max(FEWEST_PAST, PAST_PER_STEP * #ahead) + 1), #data)
    local own = columns.match(data, name, data.targets[1] or columns.numeric(data, data.names)[1])
    local now, observed, future, band =
        end_at or #data, columns.by_row(past, own), columns.by_row(ahead, name), {}
    local is_bounded = has(ahead, "lower") and has(ahead, "upper")
    local lower, upper = is_bounded and ahead:column("lower"), is_bounded and ahead:column("upper")
    for _, point in ipairs(observed) do
        point[1] = point[1] + now - #past
    end
    for _, point in ipairs(future) do
        band[#band + 1] = lower and upper and { point[1] + now, lower[point[1]], upper[point[1]] }
            or nil
        point[1] = point[1] + now
    end
    local last = observed[#observed]
    table.insert(future, 1, last)
    table.insert(
        band,
        1,
        band[1] and columns.is_finite(last[2]) and { last[1], last[2], last[2] } or band[1]
    )
    local layers = {
        { style = "band", colour = 2, title = "interval", points = band },
        { style = "line", colour = 1, title = "observed", points = observed },
        { style = "line", colour = 2, title = "forecast", points = future },
    }
    local figure = { layers = layers, xlabel = time or "row", ylabel = name, wide = true }
    if time then
        local times = past:column(columns.match(past, time))
        table.move(ahead:column(time), 1, #ahead, #times + 1, times)
        figure.xticks = columns.ticks(times, MOST_TICKS, now - #past)
    end
    return figure
end

---@param subject radial.plot.Subject
---@return radial.plot.Figure
function forecast.plot(subject)
    local ahead = subject.forecast --[[@as radial.Dataset]]
    local names = ahead.names
    local usual = #names - (names[#names] == "upper" and #names > 2 and 2 or 0)
    local name = names[columns.place(subject.y or usual, names)]
    local time = subject.x and names[columns.place(subject.x, names)]
    local all = forecast.separate(subject.data, ahead, subject.by, MOST_TOGETHER)
    local figure = forecast.figure(all[1], name, time)
    for place, series in ipairs(all[2] and all or {}) do
        for i, layer in ipairs(forecast.figure(series, name, nil, #all[1].past).layers) do
            layer.colour, layer.title = place, i == 2 and series.name or nil
            figure.layers[3 * (place - 1) + i] = layer
        end
    end
    return figure
end

return forecast
