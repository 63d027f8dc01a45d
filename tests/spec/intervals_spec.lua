-- A network's intervals, and the range of its target.
local radial = require "radial"
local support = require "support"
local normal, close = support.normal, support.close

local NAN = 0 / 0
local SMALL = { max_units = 16 }

-- Rows of `d` inputs, uniform on [-1.7, 1.7], and then the target.
local function draw(n, d, seed, f)
    local rows = support.matrix(n, d, seed, function() return 3.4 * math.random() - 1.7 end)
    for _, row in ipairs(rows) do
        row[d + 1] = f(row)
    end
    return radial.dataset(rows, { target = d + 1 })
end

local function surface(x)
    return math.sin(2 * x[1]) + x[2] ^ 2 / 2
end

-- Of the rows that `counts(row)` picks, or of all.
local function coverage(net, data, level, counts)
    local bounds, y = net:interval(data, level), data:column(data.targets[1])
    local lower, upper, inside, rows = bounds:column "lower", bounds:column "upper", 0, 0
    for i = 1, #y do
        if not counts or counts(data:row(i)) then
            rows, inside = rows + 1, inside + (lower[i] <= y[i] and y[i] <= upper[i] and 1 or 0)
        end
    end
    return inside / rows
end

local function width(net, row)
    local bounds = net:interval(row, 0.9)
    return bounds.upper - bounds.lower
end

local function below(limit, value)
    assert.is_true(value < limit, ("%.4g is not below %.4g"):format(value, limit))
end

local function usual_noise(x)
    return surface(x) + normal() / 10
end
local usual = radial.rbf(draw(600, 2, 1, usual_noise), SMALL)

describe("intervals", function()
    for name, f in pairs {
        normal = usual_noise,
        ["heavy-tailed"] = function(x) return surface(x) + 0.1 * normal() * math.exp(normal() / 2) end,
    } do
        it("cover their level under " .. name .. " noise", function()
            local net, new = radial.rbf(draw(1500, 2, 1, f), SMALL), draw(4000, 2, 2, f)
            close(0.5, coverage(net, new, 0.5), 0.06)
            close(0.9, coverage(net, new, 0.9), 0.03)
            close(0.99, coverage(net, new, 0.99), 0.01)
        end)
    end

    for name, f in pairs {
        ["the prediction"] = function(x) return math.exp(x[1] + normal() / 5) end,
        ["an input that the mean ignores"] = function(x) return x[2] + math.exp(x[1]) * normal() / 5 end,
    } do
        it("follow noise that grows with " .. name, function()
            local net, new = radial.rbf(draw(2000, 2, 1, f), SMALL), draw(4000, 2, 2, f)
            close(0.9, coverage(net, new, 0.9, function(x) return x[1] < -1 end), 0.06)
            close(0.9, coverage(net, new, 0.9, function(x) return x[1] > 1 end), 0.06)
        end)
    end

    it("find the one input among many that the noise follows", function()
        local function f(x) return x[1] + (0.1 + x[40] ^ 2) * normal() end
        local net, new = radial.rbf(draw(1500, 60, 1, f), { method = "tail" }), draw(1500, 60, 2, f)
        below(coverage(net, new, 0.9, function(x) return math.abs(x[40]) > 1.2 end), 0.79)
        below(0.97, coverage(net, new, 0.9, function(x) return math.abs(x[40]) < 0.7 end))
    end)

    it("hold with 4 to 15 rows", function()
        local function line(x)
            return 2 * x[1] + normal() / 2
        end
        for _, rows in ipairs { 4, 6, 10, 15 } do
            local covered = 0
            for seed = 1, 60 do
                covered = covered + coverage(radial.rbf(draw(rows, 1, seed, line)), draw(50, 1, -seed, line), 0.9) / 60
            end
            assert.is_true(covered > 0.87 and covered < 0.97, rows .. " rows: " .. covered)
        end
    end)

    it("widen smoothly beyond the data, up to the target's own spread", function()
        local net = radial.rbf(draw(500, 1, 1, function(x) return x[1] + normal() / 100 end), SMALL)
        below(1.3, width(net, { 1.85 }) / width(net, { 1.6 }))
        for x = 1.8, 6, 0.1 do
            local ratio = width(net, { x + 0.1 }) / width(net, { x })
            assert.is_true(ratio >= 1 and ratio < 1.8, x .. ": " .. ratio)
        end
        below(width(net, { 8 }), 2 * 1.645)
        below(width(usual, { 6, 0 }), 5 * width(usual, { 0, 0 }))
    end)

    it("widen after the training times as far as the past has drifted", function()
        local function days(from, to, drift)
            return radial.dataset(support.matrix(500, 3, from, function(i, a)
                local day = from + (to - from) * i // 500
                local y = day / 100 + drift * (math.sin(day / 13) + math.sin(day / 5)) + normal() / 5
                return a == 1 and os.date("!%Y-%m-%d", 86400 * day) or a == 2 and normal() or y
            end), { target = 3 })
        end
        local net = radial.rbf(days(0, 400, 1))
        below(1, width(net, { "1970-12-01", 0 }))
        below(coverage(net, days(410, 500, 1), 0.9), 0.8)
        below(1, width(radial.rbf(days(0, 400, 0)), { "1971-03-01", 0 }))
    end)

    it("widen for a missing input or an unseen level, though training had none", function()
        local new, blanks = draw(1000, 2, 2, usual_noise), {}
        for i = 1, #new do
            blanks[i] = NAN
        end
        below(coverage(usual, new:add { x1 = blanks }, 0.9), 0.85)
        local rows = support.matrix(200, 2, 1, function(i, a)
            return a == 1 and "plan" .. i % 3 or 5 * (i % 3) + normal() / 10
        end)
        local plans = radial.rbf(radial.dataset(rows, { target = 2 }), SMALL)
        below(0.5, width(plans, { "plan1" }))
        below(width(plans, { "new" }), 10)
    end)

    it("keep no heavy row in the saved model, yet stay narrow on a few common ones", function()
        local lone = support.matrix(300, 3, 1, function(_, a) return a == 3 and 1 or normal() end)
        lone[7] = { 12.3456789, 12, 5 }
        local net = radial.rbf(radial.dataset(lone, { target = 2, weights = 3 }), { method = "tail" })
        local path = support.path "lone.json"
        net:save(path)
        local scale, centres = support.contents(path):match '"scales": %[([^%]]*)%].-"centers": (%b[])'
        for centre in centres:gmatch "[%d.e+-]+" do
            below(4, tonumber(centre) / tonumber(scale))
        end

        local levels = support.matrix(400, 2, 1, function(i, a) return i % 4 + (a - 1) * normal() / 10 end)
        below(0.45, width(radial.rbf(radial.dataset(levels, { target = 2 }), SMALL), { 2 }))
    end)

    it("are refused where nothing is known", function()
        local given = radial.rbf { centers = { { 0, 0 } }, widths = 1, weights = { 1 } }
        support.fails(function() given:interval({ 0, 0 }, 0.9) end, "no intervals")
        support.fails(function() usual:interval({ 0, 0 }, 90) end, "between 0 and 1")
    end)
end)

describe("a target's range", function()
    local wide = radial.dataset(support.matrix(500, 2, 3, function() return 4 * normal() end))

    local function extremes(f, options)
        local net = radial.rbf(draw(300, 2, 1, f), options or SMALL)
        local bounds, y = net:interval(wide, 0.99), net:predict(wide):column(1)
        local least = math.min(math.min(table.unpack(y)), table.unpack(bounds:column "lower"))
        return least, math.max(math.max(table.unpack(y)), table.unpack(bounds:column "upper")), net
    end

    for name, f in pairs {
        count = function(x) return math.floor(20 + 5 * x[1] + normal()) end,
        ["an amount that reaches 0"] = function(x) return math.max(0, 50 * x[1] + 9 * normal()) end,
        ["an amount that crowds towards 0"] = function(x) return math.exp(x[1] + normal() / 3) end,
    } do
        it("starts at 0 for " .. name, function()
            local least, most = extremes(f)
            assert.equal(0, least)
            below(most, 5)
        end)
    end

    it("is 0 to 1 for a share, and for 0 or 1, which a note takes for labels", function()
        local function share(x)
            return 1 / (1 + math.exp(-x[1] + normal() / 4))
        end
        assert.same({ 0, 1 }, { table.unpack({ extremes(share) }, 1, 2) })
        local least, most, net = extremes(function(x) return share(x) > 0.5 and 1 or 0 end)
        assert.same({ 0, 1, "target_like_labels" }, { least, most, net.report.note_codes[1].code })
    end)

    it("is reached by the intervals of amounts that are mostly 0", function()
        local function rare(x)
            return x[1] > 1 and 50 * x[2] ^ 2 + 9 * math.random() or 0
        end
        local net, new = radial.rbf(draw(3000, 2, 1, rare), SMALL), draw(2000, 2, 2, rare)
        assert.equal(1, coverage(net, new, 0.5, function(x) return x[1] < 0.8 end))
    end)

    it("gives a slope of 0 where it holds the prediction", function()
        local _, _, net = extremes(function(x) return math.floor(20 + 5 * x[1] + normal()) end)
        assert.same({ 0, 0 }, { net:predict { -50, 0 }, net:gradient({ -50, 0 })[1] })
        assert.same({ { low = 0, high = math.huge } }, net.ranges)
    end)

    it("is open for a quantity far from 0, an exact line and a plain network", function()
        below(0, (extremes(function(x) return 20 + 5 * x[1] + normal() end)))
        below(0, (extremes(function(x) return 1.7 + x[1] end)))
        below(0, (extremes(function(x) return math.exp(x[1]) end, { method = "tail" })))
    end)
end)
