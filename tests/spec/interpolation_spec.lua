-- centers = "all", and gradients.
local radial = require "radial"
local support = require "support"
local close, fails = support.close, support.fails

-- The multiquadric has the sign under which a ridge is added to it.
local KERNELS = {
    gaussian = function(r) return math.exp(-r * r / 2) end,
    multiquadric = function(r) return -math.sqrt(1 + r * r) end,
    inverse_multiquadric = function(r) return 1 / math.sqrt(1 + r * r) end,
    thin_plate = function(r) return r > 0 and r * r * math.log(r) or 0 end,
    cubic = function(r) return r ^ 3 end,
    matern = function(r) return (1 + 5 ^ 0.5 * r + 5 * r * r / 3) * math.exp(-5 ^ 0.5 * r) end,
}

local function surface(x, y) return math.sin(3 * x) * math.cos(2 * y) + x end

-- Rows spread evenly over a square, with no random numbers, so that SciPy can be given the same.
local function scattered(n, side, noise)
    local rows = support.matrix(n, 1, n)
    for i, row in ipairs(rows) do
        local x, y = i * 0.7548776662466927 % 1, i * 0.5698402909980532 % 1
        rows[i] = { x * (side or 1), y * (side or 1), surface(x, y) + (noise or 0) * row[1] }
    end
    return rows
end

local function dataset(rows) return radial.dataset(rows, { target = 3 }) end

local function interpolate(rows, options)
    options = options or {}
    options.centers = "all"
    return radial.rbf(dataset(rows), options)
end

local function error_inside(net, side)
    local sum = 0
    for i = 1, 400 do
        local x, y = 0.1 + i % 20 / 25, 0.1 + i // 20 / 25
        sum = sum + (net:predict { x * (side or 1), y * (side or 1) } - surface(x, y)) ^ 2
    end
    return math.sqrt(sum / 400)
end

-- Gauss-Jordan elimination with pivoting, on rows that end in their right-hand side.
local function solve(system)
    local n = #system
    for c = 1, n do
        for i = c + 1, n do
            if math.abs(system[i][c]) > math.abs(system[c][c]) then
                system[i], system[c] = system[c], system[i]
            end
        end
        for i = 1, n do
            local share = i == c and 0 or system[i][c] / system[c][c]
            for j = c, n + 1 do
                system[i][j] = system[i][j] - share * system[c][j]
            end
        end
    end
    return function(i) return system[i][n + 1] / system[i][i] end
end

-- The textbook's bordered system.
local function textbook(rows, o, at)
    local n, terms = #rows, ({ none = 0, constant = 1, linear = 3 })[o.tail]
    local function basis(point, j)
        if j > n then
            return point[j - n - 1] or 1
        end
        return KERNELS[o.kernel](
            math.sqrt((point[1] - rows[j][1]) ^ 2 + (point[2] - rows[j][2]) ^ 2) / o.width
        )
    end
    local weight = solve(support.matrix(n + terms, n + terms + 1, 1, function(i, j)
        if i > n then
            return j <= n and basis(rows[j], i) or 0
        end
        return j > n + terms and rows[i][3] or basis(rows[i], j) + (i == j and o.ridge or 0)
    end))
    local sum = 0
    for j = 1, n + terms do
        sum = sum + weight(j) * basis(at, j)
    end
    return sum
end

describe("interpolation", function()
    it("solves the bordered system, for every kernel and tail", function()
        local rows = scattered(45, 1, 0.1)
        for kernel in pairs(KERNELS) do
            for _, tail in ipairs { "none", "constant", "linear" } do
                for _, ridge in ipairs { 0, 0.05 } do
                    local options = { kernel = kernel, tail = tail, width = 0.15, ridge = ridge }
                    local expected = textbook(rows, options, { 0.31, 0.62 })
                    close(
                        expected,
                        interpolate(rows, options):predict { 0.31, 0.62 },
                        1e-9,
                        kernel .. " " .. tail
                    )
                end
            end
        end
    end)

    it("matches SciPy's RBFInterpolator", function()
        -- The kernel, width and ridge, and SciPy's value at (0.31, 0.62).
        for _, case in ipairs {
            { "gaussian", 0.03, 0, 0.5761484684565958 },
            { "gaussian", 0.3, 0.01, 0.5709569416832242 },
            { "multiquadric", 0.05, 0, 0.5703607586062771 },
            { "multiquadric", 0.5, 0.01, 0.5708410497986605 },
            { "inverse_multiquadric", 0.05, 0, 0.5702848944437988 },
            { "thin_plate", 1, 0, 0.5703613660530501 },
            { "thin_plate", 1, 0.5, 0.5676927650873022 },
            { "cubic", 1, 0.01, 0.570320753913374 },
        } do
            local options = { kernel = case[1], width = case[2], ridge = case[3] }
            close(
                case[4],
                interpolate(scattered(500), options):predict { 0.31, 0.62 },
                1e-10,
                case[1]
            )
        end
    end)

    it("reports the error of really leaving each row out", function()
        local rows, sum = scattered(30, 1, 0.1), 0
        local options = { kernel = "matern", tail = "none", width = 0.4, ridge = 0.01 }
        for i, row in ipairs(rows) do
            local others = { table.unpack(rows) }
            table.remove(others, i)
            sum = sum + (interpolate(others, options):predict { row[1], row[2] } - row[3]) ^ 2
        end
        close(sum / #rows, interpolate(rows, options).report.leave_one_out, 1e-10)
    end)

    it("passes through clean data and smooths noisy data, with every kernel", function()
        for kernel in pairs(KERNELS) do
            local clean = interpolate(scattered(100), { kernel = kernel })
            assert.equal(100, clean.units)
            assert.is_true(clean:evaluate(dataset(scattered(100))).rmse < 1e-5, kernel)
            assert.is_true(error_inside(clean) < 2e-3, kernel)
            assert.is_true(
                error_inside(interpolate(scattered(150, 1, 0.2), { kernel = kernel })) < 0.1,
                kernel
            )
        end
    end)

    it("chooses a kernel that is as good as a spline on creases, and far better on waves", function()
        local function ratio(f, n)
            local rows = support.matrix(n + 1000, 2, 5, function() return math.random() end)
            for _, row in ipairs(rows) do
                row[3] = f(row[1], row[2])
            end
            local sites, places = table.move(rows, 1, n, 1, {}), dataset(table.move(rows, n + 1, #rows, 1, {}))
            local spline = interpolate(sites, { kernel = "thin_plate", ridge = 0 })
            return interpolate(sites):evaluate(places).rmse / spline:evaluate(places).rmse
        end
        local function creases(x, y) return math.abs(math.sin(7 * x + 4 * y)) + math.abs(x - y) end
        assert.is_true(ratio(creases, 600) < 1.05)
        assert.is_true(ratio(function(x, y) return math.sin(12 * x) * math.cos(9 * y) end, 300) < 0.005)
    end)

    it("averages rows with the same inputs", function()
        local rows = scattered(40)
        local x, y, target = table.unpack(rows[7])
        rows[41], rows[42] = { x, y, 1.1 * target }, { x, y, 0.9 * target }
        for _, options in ipairs { {}, { ridge = 0 }, { kernel = "thin_plate" } } do
            local net = interpolate(rows, options)
            assert.equal(40, net.units)
            close(target, net:predict { x, y }, 1e-4)
            assert.matches("2 rows repeat", net.report.notes[1])
        end
    end)

    it("finds a width at any scale, and says when a given one is bad", function()
        for _, side in ipairs { 4500, 1e-9 } do
            local net = interpolate(scattered(300, side))
            assert.is_true(net.widths[1][1] > side / 20 and net.widths[1][1] < 2 * side)
            assert.is_true(error_inside(net, side) < 1e-5)
        end
        local wide = interpolate(scattered(300, 4500), { width = 10000, ridge = 0 })
        assert.matches("ridge was raised", wide.report.notes[1])
        assert.is_true(error_inside(wide, 4500) < 0.05)
        assert.matches(
            "width does not suit",
            interpolate(scattered(300, 4500), { width = 1 }).report.notes[1]
        )
    end)

    it("says when rounding stands in the way of ridge = 0", function()
        local rows = support.matrix(200, 1, 1, function() return math.random() end)
        for _, row in ipairs(rows) do
            row[2], row[3] = row[1], math.sin(5 * row[1])
        end
        assert.is_true(interpolate(rows, { ridge = 0 }).report.leave_one_out < 1e-6)
        assert.is_true(interpolate(rows).report.leave_one_out < 1e-6)
        for _, row in ipairs(rows) do
            row[3] = row[3] + math.random() / 10
        end
        assert.matches("ridge", interpolate(rows, { ridge = 0, kernel = "gaussian" }).report.notes[1])
    end)

    it("takes points on a line, and no more points than the tail has terms", function()
        local line = support.matrix(
            20,
            3,
            1,
            function(i, a) return a < 3 and a * i or math.sin(i / 3) end
        )
        close(math.sin(3.5), interpolate(line, { kernel = "cubic" }):predict { 10.5, 21 }, 1e-3)
        local corners = { { 0, 0, 1 }, { 1, 0, 2 }, { 0, 1, 4 } }
        close(5, interpolate(corners, { kernel = "thin_plate" }):predict { 1, 1 })
    end)

    it("trusts a row as far as its weight says", function()
        local rows = scattered(60)
        for i, row in ipairs(rows) do
            row[3], row[4] = row[3] + (i == 9 and 50 or 0), i == 9 and 1e-12 or 1
        end
        local data = radial.dataset(rows, { target = 3, weights = 4 })
        assert.is_true(
            error_inside(radial.rbf(data, { centers = "all", width = 0.4, ridge = 1e-6 })) < 1e-2
        )
    end)

    it("gives the same bits on any number of threads, and intervals that cover", function()
        local function fit() return interpolate(scattered(450, 1, 0.2)) end
        local net = support.with_threads(1, fit)
        assert.same(net.weights, support.with_threads(3, fit).weights)
        local covered = 0
        for _, row in ipairs(scattered(1000, 1, 0.2)) do
            local bounds = net:interval({ row[1], row[2] }, 0.9)
            covered = covered + (bounds.lower < row[3] and row[3] < bounds.upper and 1 or 0)
        end
        assert.near(900, covered, 50)
    end)

    it("stops when told, and refuses too many rows", function()
        local net = interpolate(scattered(400), { on_step = function() return false end })
        assert.equal(400, net.units)
        assert.is_false(net.report.converged)
        fails(function() interpolate(scattered(20001), { method = "linear" }) end, "at most 20000 distinct rows")
        fails(function() interpolate(scattered(20), { units = 5 }) end, "20 units", "'units'")
    end)
end)

describe("gradient", function()
    local function differences(f, x)
        local slopes = {}
        for a = 1, #x do
            local above, below = { table.unpack(x) }, { table.unpack(x) }
            above[a], below[a] = x[a] + 1e-6, x[a] - 1e-6
            slopes[a] = (f(above) - f(below)) / 2e-6
        end
        return slopes
    end

    it("matches finite differences, also at a centre, for every kernel", function()
        local centers = support.matrix(70, 3, 1)
        local points = { centers[5], table.unpack(support.matrix(40, 3, 2)) }
        for kernel in pairs(KERNELS) do
            local shared = #kernel % 2 == 0
            local net = radial.rbf {
                kernel = kernel,
                centers = centers,
                widths = support.matrix(
                    70,
                    3,
                    3,
                    function(_, a) return 1 + (shared and a / 3 or math.random()) end
                ),
                weights = support.matrix(70, 2, 4),
                slopes = support.matrix(3, 2, 5),
            }
            local all = net:gradient(radial.dataset(points))
            for _, i in ipairs { 1, 2, 41 } do
                for o = 1, 2 do
                    local expected = differences(
                        function(x) return net:predict(x)[o] end,
                        points[i]
                    )
                    close(expected, net:gradient(points[i])[o], 1e-6, kernel)
                    close(expected, { table.unpack(all:row(i), 3 * o - 2, 3 * o) }, 1e-6, kernel)
                end
            end
        end
    end)

    it("gives the slopes of a classifier's probabilities", function()
        local data = radial.blobs { centers = { { 0, 0 }, { 2, 0 }, { 0, 2 } }, n = 90, sd = 1 }
        local net = radial.rbf(data, { task = "classify", method = "linear", units = 5 })
        for class = 1, 3 do
            local expected = differences(
                function(x) return net:probabilities(x)[class] end,
                { 0.8, 0.6 }
            )
            close(expected, net:gradient { 0.8, 0.6 }[class], 1e-7)
        end
    end)
end)
