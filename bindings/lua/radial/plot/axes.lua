-- The range and ticks of an axis, for gnuplot and for a report's charts alike.
local native = require("radial.native")

local axes = {}

local MOST_STEPS, MARGIN = 6.5, 0.03
local GAP = 2 -- characters between two labels
local FEWEST_WHOLE_DAYS = 10 -- over which a label needs no time of day

---@alias radial.plot.Tick { [1]: number, [2]: string } a place and its label

---@param figure radial.plot.Figure
---@param along integer 1 for x, 2 for y
---@return number low, number high, boolean varies false if the range is made up
function axes.range(figure, along)
    local given = along == 1 and figure.xrange or along == 2 and figure.yrange
    if given then
        return given[1], given[2], true
    end
    local has_floor = along == 2 and figure.floor
    local low, high = has_floor and 0 or math.huge, -math.huge
    for _, layer in ipairs(figure.layers) do
        for _, point in ipairs(layer.points) do
            for a = along, along == 2 and layer.style == "band" and 3 or along do
                if point[a] - point[a] == 0 then
                    low, high = math.min(low, point[a]), math.max(high, point[a])
                end
            end
        end
    end
    if low > high then
        return 0, 1, false
    end
    local margin = math.max(MARGIN * (high - low), 1e-9 * math.abs(low), high > low and 0 or 1)
    return low - (has_floor and 0 or margin), high + margin, high > low
end

---Multiples of 1, 2 or 5 times a power of ten, far enough apart for their labels.
---@param low number
---@param high number
---@param room number characters along the axis
---@param spell fun(value: number, digits: integer): string
---@param least number? step
---@return radial.plot.Tick[]
function axes.ticks(low, high, room, spell, least)
    least = math.max(least or 0, (high - low) / MOST_STEPS)
    local power, ticks, widest = 10 ^ math.floor(math.log(least, 10)), {}, 0
    local step = power * (least <= power and 1 or least <= 2 * power and 2 or 5)
    step = step < least and 10 * power or step
    local digits = math.tointeger(math.ceil(math.log(math.max(-low, high) / step, 10)) + 1)
    for i = 0, digits and MOST_STEPS or -1 do
        local value = (-(-low // step) + i) * step + 0.0
        if value <= high then
            ticks[i + 1] = { value, spell(value, math.max(1, digits or 1)) }
            widest = math.max(widest, #ticks[i + 1][2])
        end
    end
    local is_crowded = #ticks > 2 and room * step / (high - low) < widest + GAP
    local fewer = is_crowded and axes.ticks(low, high, room, spell, 1.5 * step) or {}
    return fewer[2] and fewer or ticks
end

---@param times any[] numbers or dates
---@return number[]? places dates are in days; none unless all can be read, and none falls
function axes.places(times)
    local places = {}
    for i, time in ipairs(times) do
        places[i] = type(time) == "string" and native.days(time) or time
        local rises = places[i] >= (places[i - 1] or -math.huge) -- false for NaN
        if not rises then
            return nil
        end
    end
    return places
end

---Some of the times as ticks, at about even distances.
---@param times { [1]: number, [2]: any }[] each a place, and its number or date
---@param room number characters along the axis
---@return radial.plot.Tick[]
function axes.time_ticks(times, room)
    table.sort(times, function(a, b)
        return a[1] < b[1]
    end)
    local first, last = times[1], times[#times]
    local days = axes.places({ first[2], last[2] })
    local function spell(time)
        local is_long = days and days[2] - days[1] > FEWEST_WHOLE_DAYS
        return type(time) == "number" and ("%.15g"):format(time)
            or is_long and (time:gsub("[ T]%d%d?:%d%d.*", ""))
            or time
    end
    local count = math.min(MOST_STEPS, room / (#spell(last[2]) + 2 * GAP))
    local ticks, step = {}, (last[1] - first[1]) / count
    local due = first[1] + step / 3
    for _, time in ipairs(times) do
        if time[1] >= due then
            ticks[#ticks + 1], due = { time[1], spell(time[2]) }, time[1] + math.max(step, 1e-9)
        end
    end
    return ticks
end

return axes
