-- centers = "all" on tables as surveys leave them.
local radial = require "radial"
local support = require "support"

local function height(x, y) return 100 + 20 * math.sin(5 * x) * math.cos(4 * y) end

local function survey(spoil)
    local rows = {}
    math.randomseed(1)
    for i = 1, 200 do
        local x, y = math.random(), math.random()
        rows[i] = { x, y, height(x, y) }
        spoil(rows[i], i)
    end
    return radial.dataset(rows, { names = { "x", "y", "z" }, target = "z" })
end

describe("a frequent code for no data", function()
    it("is skipped in a network's target, and missing in its inputs", function()
        for column, name in ipairs { "x", "y", "z" } do
            local net = radial.rbf(survey(function(row, i) row[column] = i % 12 == 0 and -999 or row[column] end))
            assert.near(height(0.4, 0.6), net:predict { 0.4, 0.6 }, 2)
            assert.matches(("column '%s': %%-999"):format(name), table.concat(net.report.notes))
        end
    end)
end)

describe("a surface", function()
    for name, spoil in pairs {
        ["for lack of 'x'"] = function(row, i) row[1] = i <= 5 and 0 / 0 or row[1] end,
        ["no data"] = function(row, i) row[3] = i % 8 == 0 and -9999 or row[3] end,
        ["far from all other targets"] = function(row, i) row[3] = i == 7 and 100 * row[3] or row[3] end,
    } do
        it("skips rows, and says: " .. name, function()
            local net = radial.rbf(survey(spoil), { centers = "all" })
            for y = 0.2, 0.8, 0.05 do
                assert.near(height(0.5, y), net:predict { 0.5, y }, 0.02)
            end
            assert.truthy(table.concat(net.report.notes):find(name, 1, true))
        end)
    end

    it("goes through every value with ridge = 0", function()
        local data = survey(function(row, i) row[3] = i == 1 and -9999 or row[3] end)
        local net = radial.rbf(data, { centers = "all", ridge = 0, kernel = "thin_plate" })
        support.close(-9999, net:predict(data):row(1)[1], 1e-3)
    end)
end)
