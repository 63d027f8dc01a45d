-- The times beside a series: which way they run, and what comes after them.
local command = require("cli.command")

local timeline = {}

local TIME_NAMES = { year = true, date = true, timestamp = true }
local DAY, RECENT_ROWS = 86400, 13

---A cycle of the calendar, with the names of the two columns that tell the place in it.
---@alias cli.Season { name: string, seconds: number, [integer]: string }

---@type cli.Season[]
timeline.SEASONS = {
    { name = "year", seconds = 365.2425 * DAY, "year_sine", "year_cosine" },
    { name = "day", seconds = DAY, "day_sine", "day_cosine" },
}

---@param cell string
---@return string? key that sorts by time; the year alone where the month is a word
---@return string? other the key if the month comes first, as in 03/04/2020
local function keys_of(cell)
    local a, b, year, rest = cell:match("^(%d%d?)[-/.](%d%d?)[-/.](%d%d%d%d)(.*)")
    if a then
        local day_first = tonumber(b) <= 12 and ("%s%02d%02d%s"):format(year, b, a, rest)
        local month_first = tonumber(a) <= 12 and ("%s%02d%02d%s"):format(year, a, b, rest)
        return day_first or month_first or nil, month_first or day_first or nil
    end
    local key = cell:match("^%d%d%d%d[-/. ]Q?%d.*")
    key = key and key:gsub("%f[%d]%d%f[%D]", "0%0") or cell:match("%a[%s,-]+([12]%d%d%d)$")
    return key, key
end

---@param data radial.Dataset
---@return string? name of the first column that holds times
local function time_column(data)
    local first = data:row(1)
    for column, name in ipairs(data.names) do
        local cell = first[column]
        -- Without a target, a column of numbers is the series itself, whatever its name.
        local is_time = type(cell) == "string" and keys_of(cell)
            or type(cell) == "number" and data.targets[1] and TIME_NAMES[name:lower()]
        if is_time and name ~= data.targets[1] then
            return name
        end
    end
end

---@param first any
---@param last any
---@return boolean
local function runs_backwards(first, last)
    if type(first) == "number" and type(last) == "number" then
        return last < first
    end
    local start, other_start = keys_of(tostring(first))
    local finish, other_finish = keys_of(tostring(last))
    return start and finish and finish < start and other_finish < other_start or false
end

---Exports often list the newest row first, and a forecast from that end would go into the past.
---@param data radial.Dataset
---@return radial.Dataset
function timeline.oldest_first(data)
    local name = time_column(data)
    if not (name and runs_backwards(table.unpack(data:rows({ 1, #data }):column(name)))) then
        return data
    end
    command.say("note: '%s' runs backwards, so the rows were reversed", name)
    local order = {}
    for i = 1, #data do
        order[i] = #data + 1 - i
    end
    return data:rows(order)
end

---Unlike os.time, this knows no summer time. Years start in March, so that leap days come last.
---@param month integer counted from January of the year 0
---@return integer seconds from 1970 to its start
local function start_of(month)
    local year, since_march = (month - 2) // 12, (month - 2) % 12
    local leap_days = year // 4 - year // 100 + year // 400
    return DAY * (365 * year + leap_days + (153 * since_march + 2) // 5 - 719468)
end

---@param cell any such as 2020-03, 2020-03-31 or 2020-03-31T12:30:00Z
---@return integer? seconds from 1970
local function seconds_of(cell)
    local digits = tostring(cell):match("^%d%d%d%d%-%d%d.*")
    digits = digits and digits .. ("0000-00-01 00:00:00"):sub(#digits + 1) or ""
    local year, month, day, hour, minute, second =
        digits:match("^(%d+)%-(%d%d)%-(%d%d)[T ](%d%d):(%d%d):(%d%d)")
    return year
        and start_of(12 * year + month - 1) + DAY * (day - 1) + 3600 * hour + 60 * minute + second
end

---@param values number[]
---@return (fun(steps: integer): number)? ahead if they rise evenly
local function evenly(values)
    local last, step = values[#values], values[2] - values[1]
    for i = 2, #values do
        local is_even = step > 0 and math.abs(values[i] - values[i - 1] - step) <= 1e-9 * step
        if not is_even then
            return nil
        end
    end
    return function(steps)
        return last + steps * step
    end
end

---@param times integer[]
---@param shift integer seconds; a day turns the ends of months into their starts
---@return (fun(steps: integer): integer)? ahead if they lie whole months apart
local function monthly(times, shift)
    local months, into_month = {}, nil
    for i, time in ipairs(times) do
        local date = os.date("!*t", time + shift)
        months[i] = 12 * date.year + date.month - 1
        into_month = into_month or time - start_of(months[i])
        if time - start_of(months[i]) ~= into_month then
            return nil
        end
    end
    local ahead = evenly(months)
    return ahead and function(steps)
        return start_of(ahead(steps)) + into_month
    end
end

---@param name string
---@param cells any[] the latest times
---@return (fun(steps: integer): any)? ahead
local function continuation(name, cells)
    local last, times = cells[#cells], {}
    for i, cell in ipairs(cells) do
        times[i] = type(last) == "number" and cell or seconds_of(cell)
        if type(times[i]) ~= "number" then
            return nil
        end
    end
    local is_date = type(last) == "string"
    local ahead = is_date and (monthly(times, DAY) or monthly(times, 0)) or evenly(times)
    if not ahead then
        command.say("note: '%s' is uneven, but each row counts as one step", name)
    end
    return ahead and is_date and function(steps)
        local format = "!%Y-%m-%d" .. last:sub(11, 11) .. "%H:%M:%S"
        local written = os.date(format, ahead(steps)) --[[@as string]]
        return written:sub(1, #last) .. last:sub(#written + 1)
    end or ahead
end

---Numbers the rows ahead, and dates them if the series has years or ISO dates at even steps.
---@param series radial.Dataset
---@param count integer
---@return radial.Dataset
function timeline.ahead(series, count)
    local name = #series > 1 and time_column(series)
    local recent = series:slice(math.max(1, #series - RECENT_ROWS + 1))
    local ahead = name and name ~= "step" and continuation(name, recent:column(name))
    local rows = {}
    for step = 1, count do
        rows[step] = { step, ahead and ahead(step) or nil }
    end
    return radial.dataset(rows, { names = { "step", ahead and name or nil } })
end

---Lags follow a short cycle well, but let a long one fade from a noisy series.
---@param dated radial.Dataset the rows ahead, at least two
---@param rows integer of the series
---@return cli.Season[] seasons those that take many rows, and have come round three times
function timeline.long_seasons(dated, rows)
    local first, second, seasons = seconds_of(dated:row(1)[2]), seconds_of(dated:row(2)[2]), {}
    for _, season in ipairs(first and timeline.SEASONS or {}) do
        local period = season.seconds / (second - first)
        seasons[#seasons + 1] = period >= 24 and rows >= 3 * period and season or nil
    end
    return seasons
end

---@param data radial.Dataset
---@param times any[] one for each row
---@param seasons cli.Season[]
---@return radial.Dataset
function timeline.add_seasons(data, times, seasons)
    for _, season in ipairs(seasons) do
        local sines, cosines = {}, {}
        for i, time in ipairs(times) do
            local angle = 2 * math.pi * (seconds_of(time) or (0 / 0)) / season.seconds
            sines[i], cosines[i] = math.sin(angle), math.cos(angle)
        end
        data = data:add({ [season[1]] = sines, [season[2]] = cosines })
    end
    return data
end

return timeline
