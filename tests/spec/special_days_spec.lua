-- Days that the calendar sets apart, and steps at which a series is closed.
local radial = require "radial"
local series = require "series"
local support = require "support"
local normal = support.normal

local WEEK = { [0] = 60, 80, 90, 95, 100, 140, 180 }

-- Daily values with 7% of noise, forecast from the first n.
local function continued(n, steps, truth)
    local data = series.dated("date", n, series.day, function(t)
        return truth(t) and truth(t) * (1 + 0.07 * normal())
    end)
    return radial.forecast(data, { steps = steps, level = 0.9 })
end

local function with_factors(format, factors)
    return function(t) return WEEK[t % 7] * (factors[series.day(t, format)] or 1) end
end

describe("a daily forecast", function()
    before_each(function() math.randomseed(11) end)

    it("closes on the dates that were closed in two years", function()
        local truth = with_factors("%m-%d", { ["12-25"] = 0, ["12-26"] = 0, ["05-01"] = 0, ["12-24"] = 2 })
        local ahead, report = continued(1080, 14, truth)
        assert.is_true(series.error(ahead:column "y", truth, 1080) < 9)
        assert.same({ "2025-12-25", 0, 0, 0 }, ahead:row(9))
        assert.is_true(series.has_note(report, "special_days"))
        assert.is_true(report.backtest.mae < report.backtest.naive_mae)
    end)

    it("follows Easter and the fourth Thursday of November", function()
        local truth = with_factors("%F", {
            ["2023-04-07"] = 0, ["2024-03-29"] = 0, ["2025-04-18"] = 0, ["2026-04-03"] = 0,
            ["2023-11-23"] = 3, ["2024-11-28"] = 3, ["2025-11-27"] = 3, ["2026-11-26"] = 3,
        })
        assert.is_true(series.error(continued(1180, 250, truth):column "y", truth, 1180) < 6)
    end)

    it("repeats paydays, also in a series that goes below 0", function()
        local truth = with_factors("%d", { ["01"] = 4, ["15"] = 2 })
        assert.is_true(series.error(continued(400, 31, truth):column "y", truth, 400) < 10)
        local function net(t) return series.day(t, "%d") == "25" and -300 or 10 end
        local ahead = radial.forecast(series.dated("date", 300, series.day, series.noisy(net, 20)), { steps = 31 })
        assert.is_true(series.error(ahead:column "y", net, 300) < 8)
    end)

    it("knows the last working day of a month", function()
        local function truth(t)
            local next_day = t + (t % 7 == 5 and 3 or 1)
            local is_last = series.day(next_day, "%m") ~= series.day(t, "%m")
            return t % 7 > 0 and t % 7 < 6 and (is_last and 300 or 100) or nil
        end
        local ahead = continued(355, 30, truth)
        for row = 1, #ahead do
            local date, value = table.unpack(ahead:row(row))
            assert.equal(date == "2023-12-29" or date == "2024-01-31", value > 200)
        end
    end)

    it("takes neither noise nor rare counts for special days", function()
        local found = 0
        for _ = 1, 10 do
            for _, value in ipairs { normal, function() return math.random() < 0.2 and math.random(5) or 0 end } do
                local data = series.dated("date", 800, series.day, value)
                found = found + select(2, radial.forecast(data, { steps = 1, time_limit = 0 })).series[1].special_days
            end
        end
        assert.is_true(found < 40) -- of 16,000
    end)

    it("seldom finds any in random walks with heavy tails", function()
        local rows, alarms = {}, 0
        for walk = 1, 150 do
            local x = 0
            for t = 1, 1250 do
                x = x + normal() / math.sqrt((normal() ^ 2 + normal() ^ 2 + normal() ^ 2) / 3)
                rows[#rows + 1] = t % 7 % 6 > 0 and { 44927 + t, walk, x } or nil
            end
        end
        local data = radial.dataset(rows, { names = { "date", "walk", "y" } })
        for _, found in ipairs(select(2, radial.forecast(data, { steps = 1, by = "walk", time_limit = 0 })).series) do
            alarms = alarms + math.min(found.special_days, 1)
        end
        assert.is_true(alarms <= 3)
    end)

    it("lets the seasons multiply although a weekday is closed", function()
        local function truth(t) return t % 7 == 0 and 0 or WEEK[t % 7] * (1 + 0.6 * math.sin(t / 58.13)) end
        assert.is_true(series.error(continued(1150, 60, truth):column "y", truth, 1150) < 5)
    end)

    it("is exactly 0 on a weekday that is always closed", function()
        local ahead = continued(140, 7, function(t) return t % 7 == 0 and 0 or WEEK[t % 7] end)
        assert.same({ series.day(147), 0, 0, 0 }, ahead:row(7))
        assert.is_true(ahead:row(6)[3] > 140)
    end)
end)

describe("a weekly forecast", function()
    it("puts the peaks in the weeks of Black Friday and before Christmas", function()
        math.randomseed(2)
        local function monday(t, format) return series.day(7 * t - 6, format) end
        local function truth(t)
            local date = monday(t, "%m%d")
            return date >= "1212" and date <= "1218" and 300 or date >= "1119" and date <= "1125" and 200 or 100
        end
        local ahead = radial.forecast(series.dated("week", 200, monday, series.noisy(truth, 5)), { steps = 60 })
        assert.is_true(series.error(ahead:column "y", truth, 200) < 5)
    end)
end)
