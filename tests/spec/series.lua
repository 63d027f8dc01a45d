-- Generated series, for the specs of radial.forecast.
local radial = require "radial"
local support = require "support"

local series = {}

-- A dataset of the column y, from `value(t)`.
function series.of(n, value)
    local y = {}
    for t = 1, n do
        y[t] = value(t)
    end
    return radial.dataset(y, { names = { "y" } })
end

-- The same with a first column, from `time(t)`. A nil value leaves the row out.
function series.dated(name, n, time, value)
    local rows = {}
    for t = 1, n do
        local y = value(t)
        rows[#rows + 1] = y and { time(t), y } or nil
    end
    return radial.dataset(rows, { names = { name, "y" } })
end

-- A random season, as a function of t.
function series.season(period, size)
    local shape = {}
    for phase = 0, period - 1 do
        shape[phase] = size * support.normal()
    end
    return function(t) return shape[t % period] end
end

function series.noisy(truth, sd)
    return function(t) return truth(t) + sd * support.normal() end
end

-- Month 1 is January 2015, and day 1 Monday, 2 January 2023.
function series.month(t) return ("%d-%02d"):format(2015 + (t - 1) // 12, (t - 1) % 12 + 1) end

function series.day(t, format) return os.date("!" .. (format or "%F"), 86400 * (19358 + t)) end

-- The root mean squared error of values that follow the first n.
function series.error(values, truth, n)
    local sum = 0
    for step, value in ipairs(values) do
        sum = sum + (value - truth(n + step)) ^ 2
    end
    return math.sqrt(sum / #values)
end

function series.has_note(report, code)
    for _, note in ipairs(report.note_codes) do
        if note.code == code then
            return true
        end
    end
    return false
end

return series
