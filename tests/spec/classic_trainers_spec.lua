-- The LMS rule, the pseudo-inverse and orthogonal least squares.
local radial = require "radial"
local support = require "support"

local function surface(n, f)
    local rows = support.matrix(n, 2, 1)
    for i, row in ipairs(rows) do
        row[3] = math.sin(row[1]) + row[2] ^ 2 / 4 + 0.01 * support.normal()
        rows[i] = f and f(row, i) or row
    end
    return radial.dataset(rows, { target = 3 }), rows
end

local function gaussian(x, center, width)
    return math.exp(-((x[1] - center[1]) ^ 2 + (x[2] - center[2]) ^ 2) / (2 * width ^ 2))
end

local DATA, ROWS = surface(80)
local CENTERS = { { -1, 0 }, { 1, 1 }, { 0.5, -1 } }

describe("the LMS rule", function()
    it("starts from the mixture's weights, means and root mean square distances", function()
        local mix = radial.mixture {
            weights = { 0.2, 0.3, 0.5 },
            means = CENTERS,
            covariances = {
                { { 1, 0.8 }, { 0.8, 1 } },
                { { 0.5, 0 }, { 0, 0.5 } },
                { { 2, -0.5 }, { -0.5, 0.3 } },
            },
        }
        local net = radial.rbf(DATA, { method = "lms", centers = mix, iterations = 0 })
        local squares, counts = { 0, 0, 0 }, { 0, 0, 0 }
        for i, j in ipairs(mix:assign(DATA):column(1)) do
            squares[j] = squares[j] - 2 * math.log(gaussian(ROWS[i], CENTERS[j], 1))
            counts[j] = counts[j] + 1
        end
        support.close(mix.weights, net.weights)
        support.close(CENTERS, net.centers)
        for j, widths in ipairs(net.widths) do
            support.close(math.sqrt(squares[j] / counts[j]), widths[1])
        end
        assert.equal("none", net.tail)
    end)

    for _, kernel in ipairs { "gaussian", "inverse_multiquadric", "matern" } do
        it("steps down the gradient of half the mean square, for " .. kernel, function()
            local function after(iterations)
                local options = { method = "lms", centers = CENTERS, kernel = kernel, rate = 0.1 }
                options.iterations = iterations
                local net = radial.rbf(DATA, options)
                local widths = { net.widths[1][1], net.widths[2][1], net.widths[3][1] }
                return { centers = net.centers, widths = widths, weights = net.weights }
            end
            local before, moved = after(2), after(3)
            before.kernel = kernel
            local function check(values, results)
                for i, value in ipairs(values) do
                    values[i] = value + 1e-5
                    local above = radial.rbf(before):evaluate(DATA).mse / 2
                    values[i] = value - 1e-5
                    local below = radial.rbf(before):evaluate(DATA).mse / 2
                    values[i] = value
                    support.close(1, (value - results[i]) / 0.1 / ((above - below) / 2e-5), 1e-6)
                end
            end
            check(before.weights, moved.weights)
            check(before.widths, moved.widths)
            for j = 1, 3 do
                check(before.centers[j], moved.centers[j])
            end
        end)
    end

    it("never lets the error rise, and reports it in the data's units", function()
        local net = radial.rbf(DATA, { method = "lms", iterations = 300, tail = "linear" })
        local history = net.report.history
        for i = 2, #history do
            assert.is_true(history[i] <= history[i - 1])
        end
        support.close(1, history[#history] / net:evaluate(DATA).mse, 1e-9)
        local more = radial.rbf(DATA, { method = "lms", init = net, iterations = 50 })
        assert.is_true(more:evaluate(DATA).mse < history[#history])
    end)

    it("treats whole weights as repeated rows", function()
        local weights, indices = {}, {}
        for i = 1, #DATA do
            weights[i] = 1 + i % 3
            table.move({ i, i, i }, 1, weights[i], #indices + 1, indices)
        end
        local options = { method = "lms", centers = CENTERS, iterations = 20 }
        local weighted = radial.rbf(DATA:with { weights = weights }, options)
        support.close(radial.rbf(DATA:rows(indices), options).centers, weighted.centers, 1e-9)
    end)

    it("holds a given width, and skips a component without rows", function()
        local mix = radial.mixture { means = { { 0, 0 }, { 1, 1 }, { 50, 50 } }, covariances = 1 }
        local net = radial.rbf(DATA, { method = "lms", centers = mix, width = 0.7, iterations = 9 })
        assert.same({ { 0.7, 0.7 }, { 0.7, 0.7 } }, net.widths)
    end)

    it("names the rate when it diverges", function()
        support.fails(function() radial.rbf(DATA, { method = "lms", rate = 50 }) end, "'rate'")
        support.fails(function() radial.rbf(DATA, { method = "lms", ridge = 1 }) end, "'ridge'")
    end)
end)

describe("the pseudo-inverse", function()
    it("leaves errors that are orthogonal to every unit and to the bias", function()
        local options = { method = "linear", centers = CENTERS, width = 0.8, ridge = 0 }
        local outputs, sums = radial.rbf(DATA, options):predict(DATA):column(1), { 0, 0, 0, 0 }
        for i, row in ipairs(ROWS) do
            for j = 1, 4 do
                local term = CENTERS[j] and gaussian(row, CENTERS[j], 0.8) or 1
                sums[j] = sums[j] + term * (row[3] - outputs[i])
            end
        end
        support.close({ 0, 0, 0, 0 }, sums, 1e-10)
    end)
end)

describe("orthogonal least squares", function()
    it("adds the row that a search through every refit would", function()
        local net = radial.rbf(DATA, { method = "ols", width = 1, units = 4, ridge = 0 })
        local chosen = {}
        for step = 1, 4 do
            local least, best = math.huge, nil
            for _, row in ipairs(ROWS) do
                chosen[step] = { row[1], row[2] }
                local options = { method = "linear", centers = chosen, width = 1, ridge = 0 }
                local mse = radial.rbf(DATA, options):evaluate(DATA).mse
                if mse < least then
                    least, best = mse, chosen[step]
                end
            end
            chosen[step] = best
            support.close(least, net.report.history[step], 1e-8)
        end
        support.close(chosen, net.centers)
    end)

    it("takes few units for noise, and no more than allowed", function()
        local noise = radial.dataset(support.matrix(300, 3, 2), { target = 3 })
        assert.is_true(radial.rbf(noise, { method = "ols" }).units <= 10)
        assert.equal(5, radial.rbf(DATA, { method = "ols", max_units = 5 }).units)
        assert.equal(60, radial.rbf(DATA, { method = "ols", units = 60, width = 30 }).units)
        assert.is_true(radial.rbf(DATA, { method = "ols", centers = CENTERS }).units <= 3)
        support.fails(function() radial.rbf(DATA, { method = "ols", units = 81 }) end, "81", "80")
        support.fails(function() radial.rbf(DATA, { method = "ols", rate = 1 }) end, "'rate'")
    end)
end)

for _, method in ipairs { "lms", "ols" } do
    describe("method " .. method, function()
        it("fits at any scale and offset", function()
            for _, u in ipairs { { 1e-6, 0, 1e9, 0 }, { 1e6, 1e12, 1e-9, 0 }, { 1, 0, 1, 1e6 } } do
                local train, test = surface(400, function(row)
                    return { row[1] * u[1] + u[2], row[2] * u[1] - u[2], row[3] * u[3] + u[4] }
                end):split(300)
                assert.is_true(radial.rbf(train, { method = method }):evaluate(test).r2 > 0.95)
            end
        end)

        it("classifies, and gives the same bits on any threads", function()
            local data = radial.noisy_xor { n = 9000 }
            local function run()
                local options = { method = method, task = "classify", units = 8 }
                options.iterations = 40
                local net = radial.rbf(data, options)
                assert.is_true(net:evaluate(data).accuracy > 0.99)
                return { net.weights, net.centers }
            end
            assert.same(support.with_threads(1, run), support.with_threads(3, run))
        end)
    end)
end
