-- Pictures of a series and its forecast.
local axes = require("radial.plot.axes")
local columns = require("radial.plot.columns")

local forecast = {}

local FEWEST_PAST, PAST_PER_STEP, MOST_TOGETHER = 100, 4, 6
local ROOM = 56 -- characters along the axis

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

---The end of a series, its forecast and any interval, against the row from 1 at the first shown.
---@param past radial.Dataset
---@param ahead radial.Dataset
---@param name string the forecast's column
---@return number[][] observed, number[][] future, number[][] band
local function lines(past, ahead, name)
    local own = columns.match(past, name, past.targets[1] or columns.numeric(past, past.names)[1])
    local observed, summary = columns.by_row(past, own), ahead:slice(1, 1):summary()
    local is_bounded, last = summary.lower and summary.upper, observed[#observed]
    local lower, upper = is_bounded and ahead:column("lower"), is_bounded and ahead:column("upper")
    local future, band = {}, {}
    if last and columns.is_finite(last[2]) then
        future[1], band[1] = { last[1], last[2] }, is_bounded and { last[1], last[2], last[2] }
    end
    for _, point in ipairs(columns.by_row(ahead, name)) do
        local step = point[1]
        future[#future + 1] = { #past + step, point[2] }
        band[#band + 1] = lower and upper and { #past + step, lower[step], upper[step] } or nil
    end
    return observed, future, band
end

---Points lie at their times. Where those cannot be read, the series end together, a row to a step.
---@param all radial.plot.Series[]
---@param name string the forecast's column
---@param time string?
---@return radial.plot.Figure
function forecast.figure(all, name, time)
    local layers, pasts, times, places, ticks, is_timed = {}, {}, {}, {}, {}, true
    for i, series in ipairs(all) do
        local rows, shown = #series.past, math.max(FEWEST_PAST, PAST_PER_STEP * #series.ahead)
        pasts[i] = series.past:slice(math.max(1, rows - shown + 1), rows)
        times[i] = time and pasts[i]:column(columns.match(pasts[i], time)) or {}
        local ahead = time and series.ahead:column(time) or {}
        places[i] = axes.places(table.move(ahead, 1, #ahead, #times[i] + 1, times[i]))
        is_timed = is_timed and time ~= nil and places[i] ~= nil
    end
    for i, series in ipairs(all) do
        local function place(row)
            return is_timed and places[i][row] or row + #all[1].past - #pasts[i]
        end
        local observed, future, band = lines(pasts[i], series.ahead, name)
        for a, layer in ipairs({
            { style = "band", colour = 2, title = "interval", points = band },
            { style = "line", colour = 1, title = "observed", points = observed },
            { style = "line", colour = 2, title = "forecast", points = future },
        }) do
            for _, point in ipairs(layer.points) do
                point[1] = place(point[1])
            end
            if all[2] then
                layer.colour, layer.title = i, a == 2 and series.name or nil
            end
            layers[#layers + 1] = layer
        end
        for row, label in ipairs((is_timed or i == 1) and times[i] or {}) do
            ticks[#ticks + 1] = label == label and { place(row), label } or nil
        end
    end
    local figure = { layers = layers, xlabel = time or "row", ylabel = name, wide = true }
    local is_plain = not ticks[1] or is_timed and type(ticks[1][2]) == "number"
    figure.xticks = not is_plain and axes.time_ticks(ticks, ROOM) or nil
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
    return forecast.figure(all, name, time)
end

return forecast
