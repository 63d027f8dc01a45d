-- lagged and forecast.
local radial = require "radial"
local support = require "support"
local close, fails = support.close, support.fails

local NAN = 0 / 0

-- `next_value(t, x)` gives x[t]; the values before the start are 0.
local function series_of(n, next_value)
    math.randomseed(n)
    local x = setmetatable({}, { __index = function() return 0 end })
    for t = 1, n do
        x[t] = next_value(t, x)
    end
    return radial.dataset(setmetatable(x, nil), { names = { "x" } })
end

local function has(list, wanted)
    return ("|" .. table.concat(list, "|") .. "|"):find("|" .. wanted .. "|", 1, true) ~= nil
end

local function fit_linear(data)
    return radial.rbf(data, { method = "linear", units = 2, tail = "linear", ridge = 1e-12 })
end

local function waves(t) return math.sin(t / 3) + 0.5 * math.cos(t / 7) end

-- load(t + 1) = load(t) / 2 + 2 temp(t) - temp(t - 2), and 3 more after a day off.
local function plant(n)
    local rows = support.matrix(n, 2, 1)
    for t, row in ipairs(rows) do
        row[3] = t % 7 < 2 and "off" or "work"
        local last = rows[t - 1]
        row[1] = t > 3
                and last[1] / 2 + 2 * last[2] - rows[t - 3][2] + (last[3] == "off" and 3 or 0)
            or 0
    end
    return radial.dataset(rows, { names = { "load", "temp", "day" }, target = "load" })
end

describe("lagged", function()
    local count = series_of(30, function(t) return t end)

    it("puts the target `horizon` ahead of lag 0", function()
        local data = count:lagged { lags = { 5, 0, 2 }, horizon = 3 }
        assert.same({ "x(t-5)", "x(t)", "x(t-2)", "x(t+3)" }, data.names)
        assert.same({ "x(t+3)" }, data.targets)
        assert.equal(22, #data)
        assert.same({ { 1, 6, 4, 9 }, { 22, 27, 25, 30 } }, { data:row(1), data:row(22) })
        for _, chosen in ipairs {
            count:lagged(),
            count:lagged { horizon = 4 },
            count:slice(1, 2):lagged(),
        } do
            local row = chosen:row(1)
            assert.equal("x(t)", chosen.names[1])
            assert.equal(chosen.targets[1], ("x(t+%d)"):format(row[#row] - row[1]))
        end
    end)

    it("leaves out the rows that meet a gap, and weighs each by its target's row", function()
        local rows = support.matrix(
            8,
            2,
            1,
            function(t, a) return a == 2 and 10 * t or t == 4 and NAN or t end
        )
        local data =
            radial.dataset(rows, { names = { "x", "w" }, weights = "w" }):lagged { lags = { 0, 1 } }
        assert.same({ { 2, 1, 3, 30 }, { 6, 5, 7, 70 }, { 7, 6, 8, 80 } }, support.rows(data))
        assert.same({ "x(t)", "x(t-1)" }, data.inputs)
    end)

    it("names what is wrong", function()
        fails(function() count:lagged { lags = { 1, 2, 1 } } end, "lag 1", "twice")
        fails(function() count:lagged { lags = { 29 } } end, "30 rows", "lag 29")
        fails(function()
            series_of(30, function(t) return t % 2 == 0 and NAN or t end):lagged()
        end, "missing values")
        fails(function() radial.dataset { { 1, 2 }, { 3, 4 } }:lagged() end, "'target'")
    end)

    it("finds a distant lag, and none in noise or a random walk", function()
        local echo = series_of(
            1500,
            function(t, x) return 0.3 * x[t - 1] + 0.5 * x[t - 91] + support.normal() end
        )
        assert.is_true(has(echo:lagged().inputs, "x(t-90)"))
        assert.is_true(has(echo:lagged { horizon = 5 }.inputs, "x(t-86)"))
        assert.equal(9, #echo:lagged().inputs)
        local spurious = 0
        for n = 1501, 1510 do
            local walk = series_of(
                n,
                function(t, x) return (t == 1 and 1e6 or x[t - 1]) + support.normal() end
            )
            spurious = spurious
                + #walk:lagged().inputs
                - 8
                + #series_of(n, support.normal):lagged().inputs
                - 8
        end
        assert.is_true(spurious <= 2)
    end)

    it(
        "finds the delays of an outside input",
        function()
            assert.is_true(
                has(
                    plant(300):lagged { lags = { load = { 0 }, temp = true, day = true } }.inputs,
                    "temp(t-2)"
                )
            )
        end
    )

    it("keeps most rows of a series with many gaps", function()
        local gappy = series_of(
            2000,
            function(t) return math.random() < 0.1 and NAN or waves(t) + support.normal() end
        )
        assert.is_true(#gappy:lagged() > 700)
    end)
end)

describe("forecast", function()
    local series = series_of(260, waves)
    local past, ahead = series:split(200)

    it("continues the series, for any horizon", function()
        for _, horizon in ipairs { 1, 4 } do
            local forecast =
                fit_linear(past:lagged { lags = { 0, 2, 5, 9 }, horizon = horizon }):forecast(
                    past,
                    20
                )
            assert.same({ "x" }, forecast.names)
            close(ahead:slice(1, 20):column(1), forecast:column(1), 1e-5)
        end
    end)

    it("is prediction fed back, also after saving", function()
        local path = support.path "model.json"
        radial
            .rbf(past:lagged { lags = { 3, 0 }, horizon = 2 }, { method = "linear", units = 9 })
            :save(path)
        local net, x = radial.load(path), past:column(1)
        for t = 201, 210 do
            x[t] = net:predict { x[t - 5], x[t - 2] }
        end
        assert.same({ table.unpack(x, 201) }, net:forecast(past, 10):column(1))
        assert.same({ x[201] }, net:forecast(radial.dataset(past:column(1)), 1):column "x")
    end)

    it("follows a trend with a season, with no options", function()
        local season = { 3, -1, 4, 1, -5, 9, -2, 6, -5, -3, -8, 1 }
        local function truth(t) return 100 + t / 2 + 2 * season[t % 12 + 1] end
        local sales = series_of(240, function(t) return truth(t) + support.normal() end)
        for step, value in ipairs(radial.rbf(sales:lagged()):forecast(sales, 24):column(1)) do
            assert.near(truth(240 + step), value, 4)
        end
    end)

    it("bridges gaps in the recent past", function()
        local net = fit_linear(past:lagged { lags = { 0, 2, 5, 9 } })
        local holed = series_of(
            200,
            function(t) return (t == 200 or t == 195 or t == 187) and NAN or waves(t) end
        )
        close(ahead:slice(1, 5):column(1), net:forecast(holed, 5):column(1), 1e-6)
    end)

    it("takes outside inputs, also of text, from `future`", function()
        local known, future = plant(220):split(200)
        local net =
            fit_linear(known:lagged { lags = { load = { 0 }, temp = { 0, 2 }, day = { 0 } } })
        close(
            future:column "load",
            net:forecast(known, 20, { future = future:slice(1, 19) }):column "load",
            1e-6
        )
        close(future:row(1)[1], net:forecast(known, 1):row(1)[1], 1e-6)
        fails(function() net:forecast(known, 5) end, "4 rows of 'temp'", "'future'")
        fails(
            function() net:forecast(known, 2, { future = radial.dataset { 1 } }) end,
            "'future'",
            "'temp'"
        )
    end)

    it("names what is wrong", function()
        local data = past:lagged { lags = { 0, 9 } }
        fails(function() fit_linear(data):forecast(past:slice(1, 9), 1) end, "9 rows", "10 back")
        fails(function() fit_linear(data):forecast(plant(20), 1) end, "the series", "'x'")
        fails(function()
            fit_linear(data:add { z = function() return math.random() end }):forecast(past, 1)
        end, "'z'", "lagged")
        fails(function() fit_linear(plant(20)):forecast(past, 1) end, "lagged")
    end)
end)
