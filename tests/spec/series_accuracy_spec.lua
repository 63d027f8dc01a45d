-- radial.forecast on series whose course is known.
local radial = require "radial"
local series = require "series"
local support = require "support"
local close, normal = support.close, support.normal

local function over_seeds(check)
    return function()
        for seed = 1, 10 do
            math.randomseed(seed)
            check()
        end
    end
end

local function error_of(data, truth, n, options)
    local ahead, report = radial.forecast(data, options or { steps = 12 })
    return series.error(ahead:column "y", truth, n), report
end

local function monthly(n, value) return series.dated("month", n, series.month, value) end

local function seasonal(level, period)
    local season = series.season(period, 30)
    return function(t) return level + season(t) end
end

describe("radial.forecast", function()
    it("takes sharp rises that come out of step with the season for no level shifts", over_seeds(function()
        local function sawtooth(t) return 50 - t % 23 + 3 * math.sin(t / 150) end
        local values = {}
        for t = 1, 900 do
            values[t] = sawtooth(t) + 0.1 * normal()
        end
        local miss = error_of(radial.dataset(values, { names = { "y" } }), sawtooth, 900, { steps = 48, season = 24 })
        assert.is_true(miss < 1, miss)
    end))

    it("keeps a few flat values flat, as does a network", over_seeds(function()
        local value = series.noisy(function() return 100 end, 4)
        local data = series.dated("year", 8, function(t) return 2016 + t end, value)
        local alone = radial.dataset(data:column "y", { names = { "y" } })
        for _, ahead in ipairs {
            (radial.forecast(data, { steps = 8 })),
            (radial.forecast(data:slice(1, 3), { steps = 3 })),
            radial.rbf(alone:lagged()):forecast(alone, 8),
        } do
            for _, y in ipairs(ahead:column "y") do
                assert.near(100, y, 30)
            end
        end
    end))

    it("continues a constant, a line, steady growth and a wave", function()
        for _, truth in ipairs {
            function() return -7.25 end,
            function(t) return 3 * t - 50 end,
            function(t) return 1.05 ^ t end,
            function(t) return math.sin(t / 2.1) end,
        } do
            assert.near(0, error_of(series.of(60, truth), truth, 60), 0.01 * math.abs(truth(72)))
        end
    end)

    it("continues three or four values on a line", function()
        for n = 3, 4 do
            local function truth(t) return 10 * t end
            assert.near(0, error_of(series.of(n, truth), truth, n, { steps = 4 }), 1.5)
        end
    end)

    it("repeats a short cycle that has come three times", function()
        for period = 2, 5 do
            local function truth(t) return (t - 1) % period end
            local n = math.max(8, 3 * period)
            assert.near(0, error_of(series.of(n, truth), truth, n), 0.01)
        end
    end)

    it("finds a season in under three cycles, with or without dates", over_seeds(function()
        local truth = seasonal(200, 12)
        for _, n in ipairs { 18, 24, 30 } do
            assert.near(0, error_of(monthly(n, series.noisy(truth, 2)), truth, n), 5)
        end
        local miss, report = error_of(series.of(30, series.noisy(truth, 2)), truth, 30)
        assert.same({ 12 }, report.series[1].seasons)
        assert.near(0, miss, 5)
    end))

    it("seldom finds a season in noise or a random walk", function()
        math.randomseed(1)
        local level, found = 0, 0
        local function walk()
            level = level + normal()
            return level
        end
        for trial = 1, 200 do
            local _, report = radial.forecast(series.of(150, trial % 2 == 0 and walk or normal), { steps = 1 })
            found = found + #report.series[1].seasons
        end
        assert.is_true(found <= 8)
    end)

    it("follows a day within a week", function()
        math.randomseed(1)
        local day, week = series.season(24, 20), series.season(7, 15)
        local function truth(t) return 200 + day(t) + week(t // 24) end
        local data = series.of(700, series.noisy(truth, 3))
        local miss, report = error_of(data, truth, 700, { steps = 168, season = 24 })
        assert.same({ 24, 168 }, report.series[1].seasons)
        assert.near(0, miss, 3)
    end)

    it("goes on from a new level, as does a network", over_seeds(function()
        local before, start = seasonal(200, 12), math.random(90, 116)
        local function truth(t) return before(t) + (t > start and 150 or 0) end
        local value = series.noisy(truth, 2)
        local miss, report = error_of(monthly(120, value), truth, 120, { steps = 24 })
        assert.near(0, miss, 8)
        assert.is_true(series.has_note(report, "level_shift"))
        local data = series.of(120, value)
        assert.near(0, series.error(radial.rbf(data:lagged()):forecast(data, 24):column "y", truth, 120), 8)
    end))

    it("passes over a spike, and names its row, but keeps a yearly peak", over_seeds(function()
        local function truth(t) return 200 + t + (t % 12 == 0 and 100 or 0) end
        local odd, value = math.random(50, 72), series.noisy(truth, 2)
        local data = series.of(72, function(t) return t == odd and 99999 or value(t) end)
        local miss, report = error_of(data, truth, 72)
        assert.near(0, miss, 5)
        assert.matches("row " .. odd, table.concat(report.notes))
    end))

    it("passes over a typo among six values", function()
        for place = 2, 6 do
            local data = series.of(6, function(t) return (100 + math.sin(t * t)) * (t == place and 10 or 1) end)
            assert.near(0, error_of(data, function() return 100 end, 6, { steps = 2 }), 2)
        end
    end)

    it("takes -999 for no data, however often and late, but not a price of 999", function()
        local data = series.of(120, function(t) return (t % 7 == t % 5 or t > 117) and -999 or 20 + math.sin(t * t) end)
        local miss, report = error_of(data, function() return 20 end, 120)
        assert.near(0, miss, 1)
        assert.is_true(series.has_note(report, "missing_code"))
        for _, prices in ipairs { { 799, 849, 999 }, { 499, 499, 999 }, { 49, 50, 99 } } do
            local function price(t) return prices[math.min(3, 1 + t // 10)] end
            assert.near(0, error_of(series.of(30, price), price, 30), 0.02 * prices[3])
        end
    end)

    it("starts a series at its launch", over_seeds(function()
        local truth = seasonal(200, 12)
        local value = series.noisy(truth, 2)
        local miss, report = error_of(monthly(60, function(t) return t > 20 and value(t) or 0 end), truth, 60)
        assert.near(0, miss, 4)
        assert.equal(0, report.series[1].missing)
    end))

    it("keeps the week in place over absent days", over_seeds(function()
        local truth = seasonal(120, 7)
        local value = series.noisy(truth, 2)
        local data = series.dated("date", 180, series.day, function(t)
            return (t % 179 == 1 or math.random() > 0.15) and value(t) or nil
        end)
        local miss, report = error_of(data, truth, 180, { steps = 14 })
        assert.near(0, miss, 2)
        assert.equal(#data, report.series[1].values)
        assert.is_true(series.has_note(report, "missing_steps"))
    end))

    it("gives rare counts their rate, and keeps amounts at 0 or above", over_seeds(function()
        local rare = series.of(150, function() return math.random() < 0.2 and 5 or 0 end)
        assert.near(0, error_of(rare, function() return 1 end, 150), 0.8)
        local falling = series.of(30, function(t) return math.max(0, 93 - 3 * t + normal()) end)
        for _, data in ipairs { rare, falling } do
            local ahead = radial.forecast(data, { steps = 20, level = 0.95 })
            assert.equal(0, math.min(table.unpack(ahead:column "lower")))
            assert.is_true(math.min(table.unpack(ahead:column "y")) >= 0)
        end
        local fed_back = radial.rbf(falling:lagged()):forecast(falling, 20)
        assert.is_true(math.min(table.unpack(fed_back:column "y")) >= 0)
    end))

    it("holds a share at its bound, and lets other values through", over_seeds(function()
        local function highest(name, n, value)
            local data = radial.dataset(series.of(n, value):column "y", { names = { name } })
            local ahead, report = radial.forecast(data, { steps = 30, level = 0.9 })
            local fed_back = radial.rbf(data:lagged()):forecast(data, 30):column(name)
            return math.max(math.max(table.unpack(ahead:column "upper")), table.unpack(fed_back)), report
        end
        local function rising(t) return 0.5 + 0.015 * t + 0.003 * normal() end
        local most, report = highest("y", 30, rising)
        assert.equal(1, most)
        assert.is_true(series.has_note(report, "share"))
        assert.equal(100, highest("y", 40, function(t) return math.min(100, 60 + 1.3 * t + 2 * normal()) end))
        assert.equal(100, highest("online_pct", 30, function(t) return 100 * rising(t) end))
        assert.is_true(highest("share_price", 30, function(t) return 100 * rising(t) end) > 130)
        assert.is_true(highest("y", 100, math.abs) > 129)
        assert.is_true(highest("y", 20, function(t) return t / 20 end) > 2.4)
    end))

    it("forecasts from the few values after an outage of 60,000 steps", function()
        local data = series.dated("t", 60003, math.abs, function(t)
            return (t <= 40 or t > 60000) and 50 + math.sin(t * t) or nil
        end)
        assert.near(0, error_of(data, function() return 50 end, 0, { steps = 2 }), 3)
    end)

    it("gives intervals that hold their share, and widen as a random walk does", function()
        math.randomseed(1)
        local held, near, far = { [0.5] = 0, [0.9] = 0 }, 0, 0
        for _ = 1, 300 do
            local level = 0
            local past, future = series.of(69, function()
                level = level + normal()
                return level
            end):split(60)
            for share in pairs(held) do
                local rows = support.rows((radial.forecast(past, { steps = 9, level = share })))
                for step, y in ipairs(future:column "y") do
                    local inside = rows[step][2] <= y and y <= rows[step][3]
                    held[share] = held[share] + (inside and 1 / 2700 or 0)
                end
                near, far = near + rows[1][3] - rows[1][2], far + rows[9][3] - rows[9][2]
            end
        end
        assert.near(0.5, held[0.5], 0.06)
        assert.near(0.9, held[0.9], 0.05)
        assert.near(3, far / near, 0.5)
    end)

    it("scales with its data, however large or small", function()
        math.randomseed(1)
        local y = series.of(50, series.noisy(seasonal(200, 4), 5)):column "y"
        local function scaled_by(unit)
            local data = series.of(50, function(t) return y[t] * unit end)
            local row = radial.forecast(data, { steps = 6, level = 0.8 }):row(6)
            return { row[1] / unit, row[2] / unit, row[3] / unit }
        end
        close(scaled_by(1), scaled_by(1e-250), 1e-6)
        close(scaled_by(1), scaled_by(1e250), 1e-6)
    end)

    it("leaves chaos to the units, and noise to the baseline", function()
        local past, future = radial.mackey_glass({ n = 430 }):split(400)
        local ahead, report = radial.forecast(past, { steps = 30 })
        assert.is_true(report.series[1].network_share > 0.7)
        close(future:column(1), ahead:column(1), 0.1)
        local x = 0.3
        past, future = series.of(122, function()
            x = 3.9 * x * (1 - x)
            return x
        end):split(120)
        close(future:column(1), radial.forecast(past, { steps = 2 }):column(1), 0.02)
        math.randomseed(1)
        assert.near(0, error_of(series.of(300, normal), function() return 0 end, 300), 0.25)
    end)

    it("trains no network on linear series, but does on a short noisy map", function()
        local gain = 0
        for seed = 1, 5 do
            math.randomseed(seed)
            local level = 0
            local _, report = radial.forecast(series.of(500, function()
                level = 0.99 * level + normal()
                return level
            end), { steps = 12 })
            assert.equal(0, report.model.report.forecaster.values)
            _, report = radial.forecast(series.of(120, function()
                level = 2 * math.sin(2 * level) + 0.3 * normal()
                return level
            end), { steps = 1 })
            gain = gain + report.series[1].network_share / 5
        end
        assert.is_true(gain > 0.5)
    end)

    it("reports a backtest that the naive forecast's closed form confirms", function()
        local _, report = radial.forecast(series.of(60, function(t) return 2 * t end), { steps = 5 })
        assert.same({ 3, 5 }, { report.backtest.origins, report.backtest.horizon })
        assert.near(2 * (1 + 2 + 3 + 4 + 5) / 5, report.backtest.naive_mae, 1e-9)
        assert.near(0, report.backtest.mae, 1e-6)
    end)
end)

describe("net:forecast", function()
    it("does not diverge where the network is unstable", function()
        local doubling = series.of(12, function(t) return (-2) ^ t end)
        local net = radial.rbf(doubling:lagged { lags = { 0 } }, { method = "tail" })
        local ahead = net:forecast(doubling, 200):column "y"
        assert.near(-8192, ahead[1], 1000)
        assert.is_true(math.abs(ahead[200]) < 1e7)
    end)

    it("is the network alone where that is far ahead, also from a short window", function()
        local data = radial.mackey_glass { n = 400 }
        local net = radial.rbf(data:lagged { lags = { 17, 0 } })
        local x = data:column(1)
        assert.equal(net:predict { x[383], x[400] }, net:forecast(data, 1):row(1)[1])
        assert.same(net:forecast(data, 40):column(1), net:forecast(data:slice(383), 40):column(1))
    end)
end)
