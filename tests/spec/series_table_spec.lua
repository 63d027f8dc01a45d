-- How radial.forecast reads a table: times, several series, outside inputs and saved models.
local radial = require "radial"
local series = require "series"
local support = require "support"
local close, fails, normal = support.close, support.fails, support.normal

local function timed(name, times)
    return series.dated(name, #times, function(t) return times[t] end, function(t) return t end)
end

-- The same values for every spelling of the times.
local function values_of(n, period)
    math.randomseed(n)
    local season = series.season(period, 20)
    local y = series.of(n, function(t) return 100 + season(t) + normal() end):column "y"
    return function(t) return y[t] end
end

local function shuffled(data)
    local order = {}
    for row = 1, #data do
        table.insert(order, math.random(row), row)
    end
    return data:rows(order)
end

local function reloaded(model)
    local path = support.path "model.json"
    model:save(path)
    return radial.load(path)
end

local function forecast_of(data, steps)
    return radial.forecast(data, { steps = steps or 5 }):column "y"
end

describe("a table's layout", function()
    it("has fiscal quarters and years for times, newest first too", function()
        for _, case in ipairs {
            { "FY2023 Q4", "FY2023 Q3", "FY2023 Q2", next = "2024-Q1" },
            { "Q1 FY24", "Q4 FY23", "Q3 FY23", next = "2024-Q2" },
            { "2Q00", "1Q00", "4Q99", next = "2000-Q3" },
            { "2023/24 Q1", "2022/23 Q4", "2022/23 Q3", next = "2023-Q2" },
            { "2023_Q3", "2023_Q2", "2023_Q1", next = "2023-Q4" },
            { "FY21", "FY20", "FY19", next = 2022 },
            { "2004-05", "2003-04", "2002-03", next = 2005 },
            { "2004-05", "2004-04", "2004-03", next = "2004-06" },
        } do
            local row = radial.forecast(timed("label", case), { steps = 1 }):row(1)
            assert.equal(case.next, row[1])
            assert.is_true(row[2] < 1)
        end
    end)

    it("knows a spreadsheet's serial days, and so skips weekends", function()
        local days = timed("date", { 45292, 45293, 45294, 45295, 45296, 45299, 45300, 45301, 45302, 45303 })
        assert.same({ 45306, 45307 }, radial.forecast(days, { steps = 2 }):column "date")
        local hours = timed("timestamp", { 45292.875, 45292.9166666667, 45292.9583333333 })
        assert.same({ 45293 }, radial.forecast(hours, { steps = 1 }):column "timestamp")
    end)

    it("passes over an identifier, and names two keys that would do", function()
        local rows = {}
        for i = 0, 39 do
            local shop, item = i % 2 == 0 and "a" or "b", i % 4 < 2 and "c" or "d"
            rows[i + 1] = { i + 1, series.month(i // 4 + 1), shop, item, i / 3 }
        end
        local data = radial.dataset(rows, { names = { "id", "month", "shop", "item", "y" } })
        fails(function() radial.forecast(data, { steps = 1 }) end, "'shop' and 'item' do")
        assert.equal("y", select(2, radial.forecast(data, { steps = 1, by = { "shop", "item" } })).target)
    end)

    it("names three keys that would do, and no column that is not needed", function()
        local rows = {}
        for i = 0, 79 do
            rows[i + 1] = { i // 8, "s" .. i % 2, "i" .. i // 2 % 2, "c" .. i // 4 % 2, "note " .. i % 3, i / 3 }
        end
        local data = radial.dataset(rows, { names = { "period", "shop", "item", "channel", "remark", "y" } })
        fails(function() forecast_of(data) end, "'shop', 'item' and 'channel' do")
    end)

    it("keeps to the local clock where only working days show it", function()
        math.randomseed(3)
        local CHANGE, n = 27 * 24 + 3, 34 * 24 -- hours from a Monday
        local function hour(t) return t >= CHANGE and t - 1 or t end
        local function truth(t) return hour(t) % 168 < 120 and hour(t) % 24 // 8 == 1 and 80 or 50 end
        local data = series.dated("at", n, function(t)
            return os.date("!%FT%T", 1696204800 + 3600 * hour(t)) .. (t >= CHANGE and "+01:00" or "+02:00")
        end, series.noisy(truth, 1))
        assert.is_true(series.error(forecast_of(data, 72), truth, n) < 2)
    end)
end)

describe("times", function()
    it("are continued", function()
        for _, case in ipairs {
            { "2020-02-26", "2020-02-27", "2020-02-28", next = "2020-02-29", step = "day" },
            { "1900-02-14", "1900-02-21", "1900-02-28", next = "1900-03-07", step = "week" },
            { "2021-01-04", "2021-02-01", "2021-03-01", next = "2021-03-29", step = "4 weeks" },
            { "1960-10", "1960-11", "1960-12", next = "1961-01", step = "month" },
            { "2023-06-15", "2023-07-15", "2023-08-15", next = "2023-09-15" },
            { "2023-11-30", "2023-12-31", "2024-01-31", next = "2024-02-29" },
            { "2023-12-30", "2024-01-30", "2024-02-29", next = "2024-03-30" },
            { "2023-07-31", "2023-08-31", "2023-09-29", "2023-10-31", "2023-11-30", next = "2023-12-29" },
            { "2023-04-01", "2023-07-01", "2023-10-01", next = "2024-01-01", step = "quarter" },
            { "2023-03-01", "2023-03-15", "2023-04-01", next = "2023-04-15", step = "half month" },
            { "2023-12-31", "2024-01-15", "2024-01-31", "2024-02-15", next = "2024-02-29" },
            { "2023-Q2", "2023-Q3", "2023-Q4", next = "2024-Q1" },
            { "2019-12-31", "2020-12-31", "2021-12-31", next = "2022-12-31", step = "year" },
            { "2021-01-07", "2021-01-08", "2021-01-11", "2021-01-15", "2021-01-14", "2021-01-13",
              next = "2021-01-18", step = "working day" },
            { "29.01.2020", "30.01.2020", "31.01.2020", next = "2020-02-01" },
            { "Mar 2021", "Feb 2021", "Jan 2021", next = "2021-04" },
            { "2021-03-27 22:30", "2021-03-27 23:00", "2021-03-27 23:30",
              next = "2021-03-28 00:00", step = "30 minutes" },
            { "2021-12-31T23:59:57Z", "2021-12-31T23:59:58Z", "2021-12-31T23:59:59Z", next = "2022-01-01T00:00:00Z" },
            { "2021-10-30T00:00+02:00", "2021-10-31T00:00+02:00", "2021-11-01T00:00+01:00",
              next = "2021-11-02T00:00+01:00" },
            { "2021-10-31T01:00+02:00", "2021-10-31T02:00+02:00", "2021-10-31T02:00+01:00",
              next = "2021-10-31T03:00+01:00" },
            { 1990, 1995, 2000, next = 2005 },
            { 202010, 202011, 202012, next = 202101, step = "month" },
            { 1600000000, 1600003600, 1600007200, next = 1600010800, step = "hour" },
        } do
            local ahead, report = radial.forecast(timed("date", case), { steps = 1 })
            assert.same({ "date", "y" }, ahead.names)
            assert.equal(case.next, ahead:row(1)[1])
            assert.equal(case.step or report.step, report.step)
        end
    end)

    it("give the same forecast in every spelling and order", function()
        local value = values_of(40, 12)
        local function first(format)
            return function(t) return os.date(format, os.time { year = 2015, month = t, day = 1 }) end
        end
        local expected = forecast_of(series.dated("month", 40, series.month, value))
        for _, time in ipairs {
            first "%F",
            first "%d/%m/%Y",
            first "%m/%d/%Y",
            first "%b %Y",
            function(t) return tonumber(first "%Y%m"(t)) end,
            function(t) return tonumber(first "%Y%m%d"(t)) end,
            function(t) return os.date("%d.%m.%Y", os.time { year = 2015, month = t + 1, day = 0 }) end,
        } do
            local data = series.dated("date", 40, time, value)
            assert.same(expected, forecast_of(data))
            assert.same(expected, forecast_of(shuffled(data)))
        end
        local parts = series.dated("Year", 40, function(t) return 2015 + (t - 1) // 12 end, value)
        local months = series.of(40, function(t) return (t - 1) % 12 + 1 end)
        assert.same(expected, forecast_of(parts:add { month = months }))
    end)

    it("may be a year and its parts, which are no keys", function()
        local years = series.dated("year", 12, function(t) return 2020 + (t - 1) // 4 end, math.abs)
        local parts = series.of(12, function(t) return (t - 1) % 4 + 1 end)
        for name, expected in pairs { quarter = "2023-Q1", week = "2022-01-31" } do
            assert.equal(expected, radial.forecast(years:add { [name] = parts }, { steps = 1 }):row(1)[1])
        end
        fails(function() forecast_of(years:add { period = parts }) end, "repeats")
    end)

    it("may be a counter, but not a duration or a cycle", function()
        local ids = series.of(20, function(t) return (t - 1) // 10 end)
        local counted = series.dated("t", 20, function(t) return (t - 1) % 10 end, math.abs)
        assert.same({ "id", "t", "y" }, radial.forecast(counted:add { id = ids }, { steps = 1 }).names)
        for _, time in ipairs { math.sin, function(t) return t % 7 end } do
            close({ 21 }, radial.forecast(series.dated("time", 20, time, math.abs), { steps = 1 }):row(1), 1e-4)
        end
    end)

    it("are known by their values under any name, newest first too", function()
        for next, times in pairs {
            [2021] = { 2020, 2019, 2018, 2017, 2016 },
            [202103] = { 202102, 202101, 202012, 202011, 202010, 202009 },
            ["2021-03-03"] = { 20210302, 20210301, 20210228, 20210227, 20210226, 20210225 },
            [1600014400] = { 1600010800, 1600007200, 1600003600, 1600000000 },
        } do
            local row = radial.forecast(timed("when", times), { steps = 1 }):row(1)
            assert.equal(next, row[1])
            assert.near(0, row[2], 0.3)
        end
        local uneven = timed("cost", { 1900, 2050, 1980, 2010, 2100 })
        assert.same({ "y" }, radial.forecast(uneven, { steps = 1, target = "y" }).names)
    end)

    it("follow the clock that the series keeps, when it is put back", function()
        local function hour(t, zoned) -- hour 100 is 01:00 UTC on 31 October 2021
            local offset = t < 100 and 2 or 1
            local text = os.date("!%FT%R", 1635642000 + 3600 * (t - 100 + offset))
            return zoned and ("%s+%02d:00"):format(text, offset) or text, t + offset
        end
        math.randomseed(1)
        local day = series.season(24, 20)
        local function by_people(t) return day(select(2, hour(t))) end
        for _, case in ipairs { { by_people, false }, { by_people, true }, { day, true } } do
            local data = series.dated("time", 130, function(t) return (hour(t, case[2])) end, case[1])
            assert.near(0, series.error(forecast_of(data, 24), case[1], 130), 0.01)
        end
    end)

    it("skip the hours and days that are always closed", function()
        local rows = {}
        for day = 1, 19 do
            for hour = 9, (day - 1) % 7 < 5 and 16 or 0 do
                rows[#rows + 1] = { series.day(day), hour, hour ^ 2 }
            end
        end
        local data = radial.dataset(rows, { names = { "date", "hour", "y" } })
        local ahead, report = radial.forecast(data, { steps = 9 })
        assert.same({ 0, 8, 40 }, { report.series[1].missing, table.unpack(report.series[1].seasons) })
        assert.equal(series.day(23) .. " 09:00", ahead:row(9)[1])
        assert.near(81, ahead:row(9)[2], 1e-6)
    end)

    it("may be a little uneven", function()
        local value = values_of(100, 24)
        local function time(t) return 1600000000 + 3600 * t + math.random(-40, 40) end
        local even = series.dated("timestamp", 100, function(t) return 1600000000 + 3600 * t end, value)
        assert.same(forecast_of(even), forecast_of(series.dated("timestamp", 100, time, value)))
    end)

    it("count the blank rows at the end as past", function()
        local data = series.dated("t", 24, math.abs, function(t) return t > 20 and 0 / 0 or t end)
        close({ 25, 25 }, radial.forecast(data, { steps = 1 }):row(1), 1e-4)
    end)

    it("are refused where one is far astray, and left out where there is none", function()
        local function with_last(cell)
            return series.dated("date", 30, function(t) return t < 30 and series.day(t) or cell end, math.abs)
        end
        fails(function() forecast_of(with_last "2203-01-31") end, "row 30", "far from")
        local ahead, report = radial.forecast(with_last "Total", { steps = 1 })
        assert.equal(series.day(30), ahead:row(1)[1])
        assert.is_true(series.has_note(report, "no_time"))
    end)
end)

describe("several series", function()
    local function stores(keys, n)
        local rows, value = {}, values_of(n, 12)
        for t = 1, n do
            for i, key in ipairs(keys) do
                rows[#rows + 1] = { series.month(t), i * value(t), key }
            end
        end
        return radial.dataset(rows, { names = { "month", "y", "store" } }), value
    end

    it("are told apart by the one column that can, and each is forecast as if alone", function()
        for _, keys in ipairs { { "b", "a", "c" }, { 7, 3, 5 } } do
            local data, value = stores(keys, 30)
            local ahead, report = radial.forecast(data, { steps = 5 })
            assert.same({ "store", "month", "y" }, ahead.names)
            assert.same({ keys[2], series.month(31) }, { table.unpack(ahead:row(6), 1, 2) })
            assert.equal(tostring(keys[3]), report.series[3].name)
            local alone = series.dated("month", 30, series.month, function(t) return 2 * value(t) end)
            assert.same(forecast_of(alone), ahead:slice(6, 10):column "y")
        end
    end)

    it("are refused, with the cause, where no one column fits", function()
        local data = stores({ "a", "b" }, 20)
        local twice = data:add { shop = data:column "store" }
        fails(function() forecast_of(twice) end, "row 1", "row 2", "'store'", "'shop'", "'by'")
        fails(function() forecast_of(data:with { ignore = "store" }) end, "repeats", "'by'")
        fails(function()
            radial.forecast(data:append(data:slice(5, 5)), { steps = 1, by = "store" })
        end, "row 5", "row 41", "one series")
        assert.equal(2, #radial.forecast(twice, { steps = 1, by = { "store", "shop" } }))
    end)

    it("need not be of one length, and one that is too short stops nothing", function()
        local data = stores({ "a" }, 20):append(stores({ "b" }, 1))
        local ahead, report = radial.forecast(data, { steps = 1, by = "store" })
        assert.same({ series.month(21), series.month(2) }, ahead:column "month")
        assert.is_true(series.has_note(report, "few_values"))
    end)

    it("share one network, and give the same bits on any number of threads", function()
        local rows = {}
        for key = 1, 6 do
            local x = key / 7
            for _ = 1, 202 do
                x = 3.9 * x * (1 - x)
                rows[#rows + 1] = { key, 10 * key + key * x }
            end
        end
        local all = radial.dataset(rows, { names = { "key", "y" } })
        local data, threads = all:slice(1, #all - 1), radial.threads()
        finally(function() radial.threads(threads) end)
        local results = {}
        for count = 1, 2 do
            radial.threads(count)
            results[count] = radial.forecast(data, { steps = 1, by = "key" }):column "y"
        end
        assert.same(results[1], results[2])
        assert.near(rows[#rows][2], results[1][6], 0.5)
    end)
end)

describe("a table without times", function()
    -- Label k has the values 100 k + 1, ..., 100 k + 12.
    local function labelled(name, labels, in_turn)
        local rows = {}
        for k, label in ipairs(labels) do
            for t = 1, 12 do
                rows[in_turn and (t - 1) * #labels + k or (k - 1) * 12 + t] = { label, 100 * k + t }
            end
        end
        return radial.dataset(rows, { names = { name, "y" } })
    end

    it("has a series for each value of a column that is named as a key", function()
        for name, labels in pairs { store = { "north", "south" }, ProductID = { 7, 3 }, city_name = { "a", "b" } } do
            for _, in_turn in ipairs { false, true } do
                local ahead = radial.forecast(labelled(name, labels, in_turn), { steps = 1 })
                assert.same(labels, ahead:column(name))
                close({ 113, 213 }, ahead:column "y", 0.01)
            end
        end
    end)

    it("is refused where labels in blocks or in turn may be of one series or of several", function()
        for _, in_turn in ipairs { false, true } do
            local data = labelled("kind", { "a", "b" }, in_turn)
            fails(function() radial.forecast(data, { steps = 1 }) end, "'kind' may tell several series apart", "'by'")
            assert.equal(2, #radial.forecast(data, { steps = 1, by = "kind" }))
            assert.equal(1, #radial.forecast(data, { steps = 1, by = {} }))
        end
    end)

    it("is one series where the labels are the calendar's, or in no order", function()
        assert.equal(1, #radial.forecast(labelled("label", { "Mon", "Tue", "Wed" }, true), { steps = 1 }))
        assert.equal(1, #radial.forecast(labelled("label", { "Jan", "Feb" }), { steps = 1 }))
        assert.equal(1, #radial.forecast(labelled("label", { "wet", "dry", "wet" }), { steps = 1 }))
    end)
end)

describe("outside inputs", function()
    local function shop(n, delay)
        local season, offers = series.season(12, 10), {}
        local rows = {}
        for t = 1, n do
            offers[t] = math.random() < 0.3 and "yes" or "no"
            local price = 5 + normal()
            local y = 100 + t + season(t) + (offers[t - delay] == "yes" and 40 or 0) + normal()
            rows[t] = { series.month(t), y - (delay == 0 and 6 * price or 0), offers[t], price }
        end
        return radial.dataset(rows, { names = { "month", "y", "offer", "price" }, target = "y" })
    end

    it("act at the same step or a later one, and are matched by their times", function()
        math.randomseed(1)
        for delay = 0, 1 do
            local past, future = shop(66, delay):split(60)
            local given = shuffled(future:slice(1, 6 - delay))
            local options = { steps = 6, inputs = { "offer", "price" }, future = given }
            close(future:column "y", radial.forecast(past, options):column "y", 0.03)
            options.future = future:slice(1, 3)
            fails(function() radial.forecast(past, options) end, "5 rows of 'offer'", "has 3")
        end
    end)

    it("are remembered by a saved model", function()
        local past, future = shop(66, 0):split(60)
        local ahead, report = radial.forecast(past, { steps = 6, inputs = "offer", future = future })
        local model = reloaded(report.model)
        local again = radial.forecast(past, { steps = 6, model = model, future = future })
        assert.same(support.rows(ahead), support.rows(again))
        assert.same(ahead:column "y", model:forecast(past, 6, { future = future }):column "y")
    end)
end)

describe("a saved model", function()
    it("gives the same forecast and intervals, with or without units", function()
        for _, data in ipairs { radial.mackey_glass { n = 300 }, series.of(30, values_of(30, 5)) } do
            local ahead, report = radial.forecast(data, { steps = 9, level = 0.9, season = 5 })
            local model = reloaded(report.model)
            local again = radial.forecast(data, { steps = 9, level = 0.9, model = model })
            assert.same(support.rows(ahead), support.rows(again))
            assert.same(ahead:column(1), model:forecast(data, 9):column(1))
        end
    end)

    it("may be any network on lags, also one that reads the time of year", function()
        local function angle(t) return 2 * math.pi * (19358 + t) / 365.2425 end
        local function truth(t) return math.sin(angle(t)) + 2 * math.cos(angle(t)) end
        local data = series.dated("date", 400, series.day, truth)
        local lagged = data:add({
            year_sine = series.of(400, function(t) return math.sin(angle(t)) end),
            year_cosine = series.of(400, function(t) return math.cos(angle(t)) end),
        }):lagged { target = "y", lags = { year_sine = { 0 }, year_cosine = { 0 } } }
        local ahead = radial.forecast(data, { steps = 99, model = radial.rbf(lagged, { method = "tail" }) })
        assert.near(0, series.error(ahead:column "y", truth, 400), 1e-3)
    end)
end)

describe("radial.forecast", function()
    it("names what is wrong", function()
        local data = series.of(20, math.abs)
        for expected, options in pairs {
            ["'steps'"] = {},
            ["'level'"] = { steps = 1, level = 1 },
            ["'season'"] = { steps = 1, season = 1.5 },
            ["column 'when'"] = { steps = 1, time = "when" },
            ["'inputs'"] = { steps = 1, future = data },
            ["lag 30"] = { steps = 1, lags = { 30 } },
            ["at most"] = { steps = 1e11 },
        } do
            fails(function() radial.forecast(data, options) end, expected)
        end
        fails(function() forecast_of(data:slice(1, 2)) end, "at least 3")
        fails(function() forecast_of(data:add { z = data }) end, "'y'", "'z'", "'target'")
        fails(function() forecast_of(series.of(5, function(t) return 1 / (t - 2) end)) end, "row 2")
        fails(function() forecast_of(timed("date", { "2020-01", "2021-01", "2022-01" }), 8000) end, "9999")
    end)
end)
