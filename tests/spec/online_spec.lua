-- The papers' clustering methods on users' data.
local radial = require "radial"
local support = require "support"

local FIVE = radial.blobs { centers = support.FIVE, n = 500 }
local FIXED = { cl = 5, fscl = 5 }

local function transformed(data, f)
    local rows = support.rows(data)
    for i, row in ipairs(rows) do
        f(row, i)
    end
    return radial.dataset(rows, { target = 3 })
end

for _, method in ipairs { "byy", "cl", "fscl", "rpcl", "sbc", "lbfc" } do
    local function fit(data, options)
        options = options or {}
        options.method, options.k = method, options.k or FIXED[method]
        return radial.mixture(data, options)
    end

    describe("method " .. method, function()
        it("finds the clusters at any scale and offset", function()
            for _, units in ipairs { { 1e-9, 0 }, { 1, 1e8 }, { 1e100, -1e101 } } do
                local data = transformed(FIVE, function(row)
                    row[1], row[2] = row[1] * units[1] + units[2], row[2] * units[1] - units[2]
                end)
                assert.is_true(fit(data):evaluate(data).ari > 0.97)
            end
        end)

        it("follows the row weights, whatever their unit", function()
            local means = {}
            for i, unit in ipairs { 1, 2 ^ -40 } do
                local rows = support.rows(FIVE)
                for t = 1, 500 do
                    rows[t][3] = unit * (1 + t % 2)
                    rows[500 + t] = { rows[t][1] + 9, rows[t][2], unit * 1e-12 }
                end
                local mix = fit(radial.dataset(rows, { weights = 3 }))
                assert.equal(5, mix.k)
                means[i] = mix.means
                assert.is_true(means[i][5][1] < 1.2)
            end
            assert.same(means[1], means[2])
        end)

        it("gives the same bits on any threads, from a sample of many rows", function()
            local data = radial.blobs { centers = support.FIVE, n = 20000, sd = 0.1 }
            local function run()
                local mix = fit(data)
                return { mix.means, mix.covariances }
            end
            local one = support.with_threads(1, run)
            assert.equal(5, #one[1])
            assert.same(one, support.with_threads(3, run))
        end)

        it("keeps a fixed k, and stops when told", function()
            assert.equal(3, fit(FIVE, { k = 3 }).k)
            local stopped = fit(FIVE, { on_step = function(step) return step.iteration < 2 end })
            assert.equal(2, stopped.report.iterations)
            assert.is_false(stopped.report.converged)
            assert.is_false(fit(FIVE, { time_limit = 0 }).report.converged)
        end)

        it("copes with few distinct rows and with constant columns", function()
            for distinct = 1, 3 do
                local data = radial.dataset(support.matrix(30, 3, 1, function(i, a)
                    return a == 3 and 7 or i % distinct * a
                end))
                local mix = radial.mixture(data, { method = method })
                local likelihood = mix:evaluate(data).log_likelihood
                assert.is_true(mix.k <= distinct and math.abs(likelihood) < math.huge)
            end
            assert.equal(1, fit(radial.dataset { { 1, 2 } }, { k = 1 }).k)
        end)

        it("refuses what it cannot honour", function()
            local option = method == "rpcl" and "clip" or "rival_rate"
            support.fails(function() fit(FIVE, { [option] = 0.1 }) end, option, method)
            support.fails(function() fit(FIVE, { covariance = "tied" }) end, "covariance", method)
        end)
    end)
end

describe("the online rules", function()
    it("report the centres' paths in the data's units", function()
        local starts = { { 3, 4 }, { 5, 6 } }
        local mix = radial.mixture(FIVE, { method = "fscl", init = starts, scale = true })
        for unit, path in ipairs(mix.report.trace) do
            assert.equal(#mix.report.trace_steps, #path)
            support.close(starts[unit], path[1])
            support.close(mix.means[unit], path[#path])
        end
    end)

    it("let the rate fall by the schedule", function()
        local data, options = radial.dataset { 0, 0, 0 }, { method = "cl", init = { { 1 } } }
        local paces = {
            constant = { 1, 1, 1, 1, 1, 1 },
            linear = { 1, 5 / 6, 4 / 6, 3 / 6, 2 / 6, 1 / 6 },
            epoch = { 1, 1, 1, 1 / 2, 1 / 2, 1 / 2 },
            sample = { 1, 1 / 2, 1 / 3, 1 / 4, 1 / 5, 1 / 6 },
        }
        for schedule, steps in pairs(paces) do
            local expected = 1
            for _, pace in ipairs(steps) do
                expected = expected * (1 - 0.5 * pace)
            end
            options.schedule, options.rate, options.iterations = schedule, 0.5, 2
            support.close(expected, radial.mixture(data, options).means[1][1])
        end
    end)

    it("keep an expelled unit finite, however long they run", function()
        local options = { method = "rpcl", start_k = 2, rival_rate = 0.02, iterations = 1000 }
        local mix = radial.mixture(radial.blobs { centers = { { 0, 0 } }, n = 400 }, options)
        for _, path in ipairs(mix.report.trace) do
            assert.is_true(math.abs(path[#path][1]) < 1e7)
        end
    end)

    it("name the cause rather than diverge", function()
        for expected, options in pairs {
            ["diverged"] = { method = "byy", safeguards = false, rate = 1e200 },
            ["'rate' must be from 0 to 1"] = { method = "fscl", k = 2, rate = 3 },
            ["too far"] = { method = "cl", init = { { 1e200, 0 } } },
            ["expelled every unit"] = { method = "rpcl", rate = 0, rival_rate = 0.01 },
            ["'start_k' does not apply"] = { method = "rpcl", k = 3, start_k = 5 },
            ["linear"] = { method = "rpcl", schedule = "lineer" },
        } do
            support.fails(function() radial.mixture(FIVE, options) end, expected)
        end
    end)

    it("start the adaptive gradient from a whole mixture", function()
        local start = radial.mixture(FIVE, { method = "em", k = 5, covariance = "full" })
        local options = { method = "byy", init = start, safeguards = false, rate = 0 }
        local same = radial.mixture(FIVE, options)
        support.close(start.covariances, same.covariances, 1e-10)
        support.close(start.weights, same.weights, 1e-10)
        support.close(start:evaluate(FIVE).harmony, same.report.history[1], 1e-10)
    end)

    it("survive a column that is constant within clusters", function()
        local data = radial.dataset(support.matrix(200, 3, 1, function(i, a)
            return a == 1 and i % 2 or support.normal() + i % 2 * 8
        end))
        assert.equal(2, radial.mixture(data, { method = "byy" }).k)
    end)
end)

describe("SBC and LBFC", function()
    for _, method in ipairs { "sbc", "lbfc" } do
        it(method .. " count 2 clusters, or 16, or 4 in 40 inputs", function()
            local grid = support.matrix(16, 2, 1, function(i, a)
                return a == 1 and (i - 1) % 4 or (i - 1) // 4
            end)
            for _, centers in ipairs { { { 0 }, { 1 } }, grid, support.matrix(4, 40, 1) } do
                local data = radial.blobs { centers = centers, n = 50 * #centers, sd = 0.08 }
                assert.equal(#centers, radial.mixture(data, { method = method }).k)
            end
            assert.is_true(radial.mixture(FIVE, { method = method, max_k = 4 }).k <= 4)
        end)

        it(method .. " says when there are no clusters", function()
            local data = radial.dataset(support.matrix(300, 2, 1))
            local mix = radial.mixture(data, { method = method })
            assert.equal(1, mix.k)
            assert.equal(1, #mix.report.notes)
        end)
    end
end)
