-- radial forecast.
local radial = require "radial"
local series = require "series"
local support = require "support"

-- Returns the table that it wrote, and standard error.
local function forecast(data, arguments)
    local path, errors = support.path "series.csv", support.path "errors"
    data:write(path)
    local command = ("%s forecast %s %s 2> %s"):format(
        support.quote(support.interpreter), support.quote(path), arguments, support.quote(errors))
    local output, code = support.run(command)
    assert.equal(0, code, support.contents(errors))
    return radial.read(support.file("ahead.csv", output)), support.contents(errors)
end

describe("radial forecast", function()
    local function value(t) return 100 + t % 12 + math.sin(t * t) end
    local monthly = series.dated("month", 40, series.month, value)

    it("writes the step, the keys, the time and the forecast, and prints the backtest", function()
        local stores = monthly:add { store = function() return "north" end }
        stores = stores:append(monthly:add { store = function() return "south" end })
        local ahead, said = forecast(stores, "--steps 2 --interval 0.9")
        assert.same({ "step", "store", "month", "y", "lower", "upper" }, ahead.names)
        assert.same({ 1, "south", series.month(41) }, { table.unpack(ahead:row(3), 1, 3) })
        assert.matches("2 series by store", said)
        assert.matches("backtest.*seasonal naive", said)
    end)

    it("adds no column for a counter, nor for the band of a picture", function()
        local page = support.path "page.html"
        local counted = series.dated("t", 40, math.abs, value)
        assert.same({ "step", "y" }, forecast(counted, "--steps 2 --report " .. support.quote(page)).names)
        assert.matches("Forecast of y", support.contents(page))
        assert.same({ "step", "t", "y" }, forecast(counted, "--steps 2 --time t --season 12").names)
    end)

    it("leaves out a column that might have told series apart", function()
        local rows = {}
        for t = 1, 40 do
            rows[t] = { t <= 20 and "before" or "after", 100 + 2 * t }
        end
        local ahead = forecast(radial.dataset(rows, { names = { "phase", "y" } }), "--steps 1 --ignore phase")
        assert.same({ "step", "y" }, ahead.names)
        assert.near(182, ahead:row(1)[2], 0.5)
    end)

    it("holds values that are written with % at 100", function()
        local data = series.dated("month", 12, series.month, function(t) return 61 + 3 * t .. "%" end)
        assert.equal(100, forecast(data, "--steps 3"):row(3)[3])
    end)

    it("loads a network of format 1, and feeds it back as it is", function()
        local path = "tests/spec/models-v1/forecaster.json"
        local rows = { { 1, 0 }, { 0.5, 1 }, { 0, 0.5 }, { -0.5, 0 } }
        local ahead = forecast(radial.dataset(rows, { names = { "load", "temp" } }), "--steps 2 --load " .. path)
        support.close({ -0.114571971009283, -0.728945957077788 }, ahead:column "load", 1e-11)
    end)
end)
