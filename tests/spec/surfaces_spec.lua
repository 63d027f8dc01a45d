-- centers = "all" on many rows, in mixed units and along tracks.
local radial = require "radial"
local support = require "support"
local close, fails, normal = support.close, support.fails, support.normal
local random = math.random

local function hills(x, y, z, w)
    return math.sin(5 * x) * math.cos(4 * (y or 0)) + x * (z or 1) + math.sin(3 * (w or 0))
end

local function creases(x, y) return math.abs(math.sin(17 * x + 9 * y)) + math.abs(x - y) end

-- `place(i)` gives a row's inputs, and `f` its target from those.
local function sample(n, seed, place, f, noise)
    local rows = {}
    math.randomseed(seed)
    for i = 1, n do
        local row = { place(i) }
        row[#row + 1] = f(table.unpack(row)) + (noise or 0) * normal()
        rows[i] = row
    end
    return radial.dataset(rows, { target = #rows[1] })
end

local function uniform(d)
    return function() return table.unpack({ random(), random(), random(), random() }, 1, d) end
end
local square = uniform(2)

local function tracks(count, length)
    return function(i) return (i - 1) % length / (length - 1), (i - 1) // length / (count - 1) end
end

local function interpolate(data, options)
    options = options or {}
    options.centers = "all"
    return radial.rbf(data, options)
end

local function below(limit, value, what)
    assert(value < limit, ("%s is %g, not below %g"):format(what or "the value", value, limit))
end

local function coverage(net, data, level)
    local bounds, truth, covered = net:interval(data, level), data:column(data.targets[1]), 0
    local lower, upper = bounds:column "lower", bounds:column "upper"
    for i, y in ipairs(truth) do
        covered = covered + (lower[i] <= y and y <= upper[i] and 1 or 0)
    end
    return covered / #truth
end

local function has_note(net, code)
    for _, note in ipairs(net.report.note_codes) do
        if note.code == code then
            return true
        end
    end
    return false
end

describe("a surface of patches", function()
    local rough_data = sample(3000, 1, square, creases)
    local rough

    lazy_setup(function() rough = interpolate(rough_data, { ridge = 0 }) end)

    it("takes more than 20,000 rows, and 1 to 4 inputs", function()
        for d, case in ipairs { { 3000, 1e-8 }, { 30000, 1e-7 }, { 4000, 1e-4 }, { 3000, 3e-3 } } do
            local net = interpolate(sample(case[1], d, uniform(d), hills))
            assert.equal(case[1], net.units)
            assert.is_true(net.report.patches > 1)
            below(case[2], net:evaluate(sample(500, 9, uniform(d), hills)).rmse, d .. " inputs")
        end
    end)

    it("passes through every row with ridge = 0", function()
        below(1e-9, rough:evaluate(rough_data).rmse)
        assert.same({}, rough.report.notes)
        assert.equal(3000, #rough.centers)
        assert.is_nil(rough.widths)
        assert.is_nil(rough.weights)
    end)

    it("is continuous with its gradient, which is that of its values", function()
        local steps, step = 20000, 1.2 / 20000 -- from outside, across some 20 cells, to outside
        local line = sample(steps, 1, function(i) return i * step - 0.1, 0.3 + i * step / 3 end, hills)
        local values = rough:predict(line):column(rough.targets[1])
        local slopes = rough:gradient(line)
        local along_x, along_y = slopes:column(line.inputs[1]), slopes:column(line.inputs[2])
        for i = 2, steps do
            local before, after = along_x[i - 1] + along_y[i - 1] / 3, along_x[i] + along_y[i] / 3
            below(0.5, math.abs(after - before), "a jump in the slope")
            close((before + after) / 2, (values[i] - values[i - 1]) / step, 0.01)
        end
    end)

    it("agrees with the global solve, given the same kernel, width and ridge", function()
        local data = sample(4100, 2, square, hills, 0.01)
        local places = sample(200, 3, function() return 0.1 + 0.8 * random(), 0.1 + 0.8 * random() end, hills)
        local options = { kernel = "thin_plate", ridge = 1e-5 }
        local patches = interpolate(data, options)
        options.method = "linear"
        local global = interpolate(data, options)
        assert.is_nil(patches.weights)
        assert.equal(4100, #global.weights)
        local values = patches:predict(places):column(patches.targets[1])
        local squares = 0
        for i, value in ipairs(global:predict(places):column(global.targets[1])) do
            squares = squares + (value - values[i]) ^ 2
        end
        below(0.01 / 8, math.sqrt(squares / #values), "the difference")
        close(1, patches.report.leave_one_out / global.report.leave_one_out, 0.2)
    end)

    it("takes every kernel and tail, and several targets", function()
        local data, places = sample(2100, 4, square, hills), sample(200, 5, square, hills)
        for _, options in ipairs {
            { kernel = "gaussian", tail = "none" },
            { kernel = "multiquadric", tail = "constant" },
            { kernel = "inverse_multiquadric" },
            { kernel = "matern", width = 0.5 },
            { kernel = "cubic" },
        } do
            local net = interpolate(data, options)
            assert.equal(options.kernel, net.kernel)
            below(2e-3, net:evaluate(places).rmse, options.kernel)
        end
        local rows = support.matrix(2100, 7, 6, function() return random() end)
        for _, row in ipairs(rows) do
            for o = 1, 5 do
                row[2 + o] = 10 ^ o * math.sin(o * row[1] + row[2])
            end
        end
        local net = interpolate(radial.dataset(rows, { target = { 3, 4, 5, 6, 7 } }))
        for o = 1, 5 do
            close(math.sin(o * 0.3 + 0.6), net:predict({ 0.3, 0.6 })[o] / 10 ^ o, 1e-6)
            close(o * math.cos(o * 0.3 + 0.6), net:gradient({ 0.3, 0.6 })[o][1] / 10 ^ o, 1e-4)
        end
    end)

    it("is not swayed by a second target that is flat", function()
        local rows = support.rows(sample(2100, 4, square, hills))
        for _, row in ipairs(rows) do
            row[4] = math.max(0, row[1] - 0.9)
        end
        local net = interpolate(radial.dataset(rows, { target = { 3, 4 } }))
        close({ hills(0.3, 0.6), 0 }, net:predict { 0.3, 0.6 }, 1e-6)
    end)

    it("copes with uneven spacing, holes, lines and map offsets", function()
        local function outside_hole()
            local x, y = random(), random()
            return x, (x - 0.5) ^ 2 + (y - 0.5) ^ 2 < 0.02 and y / 2 or y
        end
        local function clumped(i)
            local spread = 10 ^ -(i % 7)
            return 0.4 + spread * (random() - 0.4), 0.7 + spread * (random() - 0.7)
        end
        local places = sample(500, 7, square, hills)
        below(1e-3, interpolate(sample(4000, 8, outside_hole, hills)):evaluate(places).rmse, "a hole")
        below(1e-3, interpolate(sample(4000, 8, clumped, hills)):evaluate(places).rmse, "a clump")
        local function on_line()
            local t = random()
            return 5e5 + 30 * t, 4e6 + 40 * t
        end
        local function wave(x) return math.sin((x - 5e5) / 3) end
        local net = interpolate(sample(3000, 8, on_line, wave))
        below(1e-6, net:evaluate(sample(200, 9, on_line, wave)).rmse, "a line")
    end)

    it("averages noise away, and gives intervals that cover", function()
        local net = interpolate(sample(20000, 10, square, hills, 0.3))
        assert.is_true(has_note(net, "rows_pooled"))
        below(0.3 / 12, net:evaluate(sample(1000, 11, square, hills)).rmse)
        close(1, net.report.leave_one_out / 0.09, 0.1)
        local fresh = sample(3000, 12, square, hills, 0.3)
        for _, level in ipairs { 0.5, 0.9, 0.99 } do
            assert.near(level, coverage(net, fresh, level), 0.04)
        end
        assert.near(0.9, coverage(rough, sample(3000, 13, square, creases), 0.9), 0.06)
    end)

    it("keeps sight of the noise however often it pools", function()
        for seed = 1, 4 do
            local net = interpolate(sample(3000, seed, uniform(1), function(x) return math.sin(25 * x * x) end, 0.05))
            for i = 1, 19 do
                local bounds = net:interval({ i / 20 }, 0.9)
                local ratio = (bounds.upper - bounds.lower) / (2 * 1.645 * 0.05)
                below(2.5, math.max(ratio, 1 / ratio), "the width over the noise's")
            end
        end
    end)

    it("trusts a row as far as its weight says, and merges duplicates", function()
        local rows = support.rows(sample(2500, 14, square, hills, 0.01))
        for i = 1, 2500 do
            local is_faulty = i % 50 == 0
            rows[i][3], rows[i][4] = rows[i][3] + (is_faulty and 5 or 0), is_faulty and 1e-6 or 1
        end
        table.move(rows, 1, 100, 2501)
        local net = interpolate(radial.dataset(rows, { target = 3, weights = 4 }))
        assert.is_true(has_note(net, "duplicates"))
        below(0.01, net:evaluate(sample(300, 15, square, hills)).rmse)
    end)

    it("gives the same bits on any number of threads, and when loaded", function()
        local data, places = sample(3000, 16, square, creases, 0.01), sample(300, 17, square, hills)
        local function answers(net)
            return {
                support.rows(net:predict(places)),
                support.rows(net:gradient(places)),
                support.rows(net:interval(places, 0.8)),
            }
        end
        local net = support.with_threads(1, function() return interpolate(data) end)
        local expected = answers(net)
        assert.same(expected, support.with_threads(3, function() return answers(interpolate(data)) end))
        local path = support.path "surface.json"
        net:save(path)
        assert.same(expected, answers(radial.load(path)))
        close(expected[1][1][1], net:predict { table.unpack(places:row(1), 1, 2) }, 1e-14)
    end)

    it("exports C that agrees", function()
        local source, program = support.path "surface.c", support.path "surface"
        rough:export(source)
        local main = [[
#include <stdio.h>
int main(void) {
    for (int i = 0; i < 50; i++) {
        double x[2] = {i / 40.0 - 0.1, i * 7 % 50 / 40.0 - 0.1}, y;
        model_predict(x, &y);
        printf("%.17g\n", y);
    }
}
]]
        local output, code = support.run(
            ("cc -std=c99 -pedantic -Wall -Wextra -Werror %s -lm -o %s && %s"):format(
                support.file("main.c", support.contents(source) .. main), program, program))
        assert.equal(0, code, output)
        local lines = output:gmatch "%S+"
        for i = 0, 49 do
            close(rough:predict { i / 40 - 0.1, i * 7 % 50 / 40 - 0.1 }, tonumber(lines()), 1e-9)
        end
    end)

    it("names an infinite place", function()
        fails(function() rough:interval(radial.dataset { { 0.5, math.huge } }, 0.9) end, "infinite")
    end)
end)

describe("an interpolant's inputs", function()
    it("may be in different units, scattered or on a grid", function()
        local function heat(kelvin, grams) return hills((kelvin - 300) / 100, grams * 100) end
        local function scattered() return 300 + 100 * random(), random() / 100 end
        local function gridded(i) return 300 + 100 * (i % 15) / 14, (i - 1) // 15 / 1400 end
        local places = sample(300, 20, scattered, heat)
        for _, data in ipairs {
            sample(200, 21, scattered, heat),
            sample(225, 21, gridded, heat),
            sample(2500, 21, scattered, heat),
        } do
            local net = interpolate(data)
            assert.is_true(has_note(net, "inputs_scaled"))
            below(1e-3, net:evaluate(places).rmse)
        end
        local kept = interpolate(sample(200, 21, scattered, heat), { scale = false })
        assert.equal(kept.widths[1][1], kept.widths[1][2])
    end)

    it("may be in different units when there are more than four", function()
        local function place() return 1e3 * random(), random(), 1e-3 * random(), 30 * random(), random() end
        local function f(a, b, c, d, e) return hills(a / 3e3, b / 3, 1e3 * c, d / 90) + e end
        below(0.01, interpolate(sample(250, 22, place, f)):evaluate(sample(100, 23, place, f)).rmse)
    end)

    it("stay isotropic on a long map, also beside a depth", function()
        local function terrain(x, y, depth)
            return math.sin(x / 300 + y / 400) * math.cos(y / 250 - x / 500) + math.sin(3 * (depth or 0))
        end
        local map = interpolate(sample(300, 24, function() return 6000 * random(), 1000 * random() end, terrain))
        assert.equal(map.widths[1][1], map.widths[1][2])
        local function volume() return 6000 * random(), 1000 * random(), random() end
        local net = interpolate(sample(600, 25, volume, terrain))
        local widths = net.widths[1]
        below(0.02, net:evaluate(sample(300, 26, volume, terrain)).rmse)
        assert.equal(widths[1], widths[2])
        below(widths[1] / 100, widths[3])
    end)
end)

describe("the error between survey tracks", function()
    local function swell(x, y) return math.sin(9 * x) + math.cos(25 * y + x) end

    it("is estimated to its order of magnitude, and lies within the intervals", function()
        for _, case in ipairs {
            { swell, 8, 100 }, -- too few tracks to show the waves across them
            { swell, 8, 100, { method = "linear" } },
            { swell, 25, 200 },
            { creases, 15, 200 },
            { creases, 10, 80, { kernel = "thin_plate" } },
        } do
            local f, count, length, options = table.unpack(case)
            local net = interpolate(sample(count * length, 30, tracks(count, length), f), options)
            local between = sample(1000, 31, square, f)
            local ratio = math.sqrt(net.report.leave_one_out) / net:evaluate(between).rmse
            below(5, math.max(ratio, 2 / ratio), count .. " tracks: the ratio")
            below(net.report.leave_one_out / 10, net.report.leave_one_out_at_rows)
            assert.equal(net.report.leave_one_out > 1e-6, has_note(net, "gaps_between_rows"))
            below(count == 25 and 0.3 or 0.15, 1 - coverage(net, between, 0.9), count .. " tracks: the share outside")
        end
    end)

    it("is not looked for between the two values of a flag", function()
        local net = interpolate(sample(200, 34, function(i) return random(), i % 2 end, hills))
        below(1e-8, net.report.leave_one_out)
        assert.is_false(has_note(net, "gaps_between_rows"))
    end)

    it("is small where the tracks resolve the surface", function()
        local net = interpolate(sample(3000, 32, tracks(12, 250), hills))
        below(3e-3, net:evaluate(sample(500, 33, square, hills)).rmse)
    end)
end)

describe("centers = all", function()
    it("keeps to time_limit, with a model or an error", function()
        local wide = radial.blobs { centers = { { 0, 0, 0, 0, 0, 0 } }, n = 15000, sd = 1 }
        local data = wide:with { target = 6, inputs = { 1, 2, 3, 4, 5 } }
        local options = { time_limit = 0 }
        fails(function() interpolate(data, options) end, "time_limit")
        options.kernel, options.tail = "cubic", "none"
        fails(function() interpolate(data:slice(1, 4000), options) end, "time_limit")
        local net = interpolate(sample(2100, 40, square, hills), { on_step = function() return false end })
        assert.is_false(net.report.converged)
        below(1e-3, net:evaluate(sample(100, 41, square, hills)).rmse)
    end)

    it("refuses options that it cannot honour", function()
        local data = sample(30, 42, square, hills)
        fails(function() interpolate(data, { rate = 0.1 }) end, "'rate'")
        fails(function() interpolate(data, { init = interpolate(data) }) end, "'init'")
        local surface = interpolate(sample(2100, 43, square, hills))
        fails(function() radial.rbf(data, { init = surface }) end, "'init'")
    end)
end)

describe("radial interpolate", function()
    local points = support.path "points.csv"

    local function run(arguments)
        return support.run(("%s interpolate %s --target z %s"):format(support.interpreter, points, arguments))
    end

    lazy_setup(function()
        local rows = support.matrix(300, 2, 50, function(_, a) return a * random() end)
        rows[1], rows[2] = { 0, 0 }, { 1, 2 }
        for _, row in ipairs(rows) do
            row[3] = hills(row[1], row[2])
        end
        radial.dataset(rows, { names = { "x", "y", "z" } }):write(points)
    end)

    it("writes a grid that spans the points", function()
        local path = support.path "grid.csv"
        local output, code = run("--grid 5x3 --interval 0.9 --gradient --output " .. path)
        assert.equal(0, code, output)
        assert.matches("expected error", output)
        local grid = radial.read(path)
        assert.same({ "x", "y", "z", "lower", "upper", "x_slope", "y_slope" }, grid.names)
        assert.equal(15, #grid)
        close({ 0.25, 1, hills(0.25, 1) }, { table.unpack(grid:row(7), 1, 3) }, 1e-4)
        close({ 1, 2 }, { table.unpack(grid:row(15), 1, 2) })
    end)

    it("adds the values to another table, whose cells it keeps", function()
        local output, code = run("--at " .. support.file("wells.csv", "well,y,x\n007,1.50,0.5\n"))
        assert.equal(0, code, output)
        close(hills(0.5, 1.5), tonumber(output:match "well,y,x,z\n007,1.50,0.5,(%S+)"), 1e-4)
    end)

    it("says what is wrong with a grid", function()
        for arguments, message in pairs {
            ["--grid 5x"] = "such as 200x100",
            ["--grid 5x5x5"] = "the inputs are x, y",
            ["--grid 99999x99999"] = "at most",
            ["--interval 0.9"] = "--at FILE or --grid",
        } do
            local output, code = run(arguments)
            assert.not_equal(0, code)
            assert.is_truthy(output:find(message, 1, true), output)
        end
    end)
end)
