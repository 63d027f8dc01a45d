-- Default networks on tables with thresholds, and the warps that they learn for them.
local radial = require "radial"
local support = require "support"
local normal, close = support.normal, support.close

-- The second input is skewed, and the fourth is idle.
local function rule(x)
    return (x[1] > 0.4 and 2 or 0) + (x[2] > 1.5 and x[3] < 0 and 3 or 0) + x[3] / 2
end

local function draw(n, seed, f, d)
    local rows = support.matrix(n, d or 4, seed, function(_, a) return a == 2 and math.exp(normal()) or normal() end)
    for _, row in ipairs(rows) do
        row[#row + 1] = f(row)
    end
    return radial.dataset(rows, { target = #rows[1] })
end

local function noisy(x) return rule(x) + 0.3 * normal() end
local function grade(x) return ({ "low", "mid", "high" })[math.max(1, math.min(3, rule(x) // 1.5 + 1))] end

local function below(limit, value)
    assert.is_true(value < limit, ("%.4g is not below %.4g"):format(value, limit))
end

local train, truth = draw(1200, 1, noisy), draw(1000, 2, rule)
local net = radial.rbf(train, { max_units = 128 })
local classifier = radial.rbf(draw(600, 1, grade), { max_units = 64 })
local ROWS = { { 0.41, 1.3, -0.2, 1 }, { -1, 0.2, 0.9, 0 }, { 4.5, 1.6, -0.01, -4 } }

local function shift(knots, shifts, x)
    for k = 2, #knots do
        if knots[k - 1] <= x and x < knots[k] then
            return shifts[k - 1] + (x - knots[k - 1]) / (knots[k] - knots[k - 1]) * (shifts[k] - shifts[k - 1])
        end
    end
    return 0
end

describe("a network with warps", function()
    it("follows thresholds better than smooth units do", function()
        local smooth = radial.rbf(train, { kernel = "gaussian", max_units = 128 })
        assert.is_nil(smooth.warps)
        below(0.8 * smooth:evaluate(truth).rmse, net:evaluate(truth).rmse)
        below(0.15, classifier:evaluate(draw(1000, 2, grade)).log_loss)
        below(129, net.units)
    end)

    it("computes the manual's formula from its fields", function()
        local centers, widths, weights = net.centers, net.widths, net.weights
        for _, x in ipairs(ROWS) do
            local y = net.bias
            local function add_units(first, last, seen)
                for j = first, last do
                    local q = 0
                    for a = 1, #x do
                        q = q + ((seen[a] - centers[j][a]) / widths[j][a]) ^ 2
                    end
                    y = y + weights[j] * math.exp(-q / 2)
                end
            end
            add_units(1, net.warps[1].first - 1, x)
            for _, warp in ipairs(net.warps) do
                local seen = {}
                for a = 1, #x do
                    seen[a] = x[a] + shift(warp.knots[a], warp.shifts[a], x[a])
                    y = y + warp.slopes[a] * (seen[a] - x[a])
                end
                add_units(warp.first, warp.last, seen)
            end
            for a = 1, #x do
                y = y + net.slopes[a] * (x[a] - net.origin[a])
            end
            close(y, net:predict(x), 1e-10)
            close(y, net:predict(radial.dataset { x }):column(1)[1], 1e-10)
        end
    end)

    it("has the slopes of its predictions", function()
        assert.truthy(classifier.warps)
        for _, x in ipairs(ROWS) do
            for a = 1, #x do
                local function moved(step)
                    local row = { table.unpack(x) }
                    row[a] = row[a] + step
                    return row
                end
                local up, down = moved(1e-6), moved(-1e-6)
                close((net:predict(up) - net:predict(down)) / 2e-6, net:gradient(x)[a], 1e-5)
                local rise = classifier:probabilities(up)[2] - classifier:probabilities(down)[2]
                close(rise / 2e-6, classifier:gradient(x)[2][a], 1e-5)
            end
        end
    end)

    it("continues with its warps, and hardly moves on a few rows", function()
        local known = net:evaluate(truth).rmse
        below(1.1 * known, radial.rbf(draw(10, 3, noisy), { init = net }):evaluate(truth).rmse)
        local function raised(x) return rule(x) + 1 + x[4] end
        local more = radial.rbf(draw(1000, 3, raised), { init = net })
        assert.same({ net.units, #net.warps }, { more.units, #more.warps })
        below(1.2 * known, more:evaluate(draw(1000, 2, raised)).rmse)
        assert.is_nil(radial.rbf(train, { init = net, method = "linear" }).warps)
    end)

    it("continues on rows that most of its units do not reach", function()
        for far = 6, 30, 4 do
            local rows = support.matrix(30, 5, far, function(_, a) return (a < 5 and far or 0) + normal() / 10 end)
            assert.equal(net.units, radial.rbf(radial.dataset(rows, { target = 5 }), { init = net }).units)
        end
    end)

    it("loses nothing on an input that never varies", function()
        local rows = support.matrix(100, 2, 1, function(i, a)
            return a == 2 and i % 2 + normal() / 10 or i % 2 == 0 and "x" or 0 / 0
        end)
        local data = radial.dataset(rows, { target = 2 })
        below(0.11, radial.rbf(data):evaluate(data).rmse)
    end)

    it("finds three inputs among 300", function()
        local function label(x) return rule(x) > 1.5 and "yes" or "no" end
        local wide = radial.rbf(draw(400, 1, label, 300), { max_units = 32 })
        below(0.1, 1 - wide:evaluate(draw(400, 2, label, 300)).accuracy)
    end)
end)
