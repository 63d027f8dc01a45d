local radial = require "radial"
local support = require "support"
local clusters = require "clusters"

local SHAPES = { "full", "tied", "diagonal", "spherical" }

local function overlapping(seed)
    return support.matrix(200, 2, seed, function(i, a) return 3 * (i % 2) + a * support.normal() end)
end

-- One EM step from the definition, given each row's posteriors.
local function m_step(rows, responsibilities, shape)
    local counts, means, covariances = {}, {}, {}
    local function sum(j, f)
        local total = 0
        for i, row in ipairs(rows) do
            total = total + responsibilities[i][j] * f(row)
        end
        return total
    end
    for j = 1, 2 do
        counts[j] = sum(j, function() return 1 end)
        means[j] = { sum(j, function(x) return x[1] end) / counts[j], sum(j, function(x) return x[2] end) / counts[j] }
    end
    local function scatter(j, a, b)
        return sum(j, function(x) return (x[a] - means[j][a]) * (x[b] - means[j][b]) end)
    end
    local entry = ({
        full = function(j, a, b) return scatter(j, a, b) / counts[j] end,
        tied = function(_, a, b) return (scatter(1, a, b) + scatter(2, a, b)) / #rows end,
        diagonal = function(j, a, b) return a == b and scatter(j, a, a) / counts[j] or 0 end,
        spherical = function(j, a, b) return a == b and (scatter(j, 1, 1) + scatter(j, 2, 2)) / 2 / counts[j] or 0 end,
    })[shape]
    for j = 1, 2 do
        covariances[j] = { { entry(j, 1, 1), entry(j, 1, 2) }, { entry(j, 2, 1), entry(j, 2, 2) } }
    end
    return { { counts[1] / #rows, counts[2] / #rows }, means, covariances }
end

local function parameters(mix)
    return { mix.weights, mix.means, mix.covariances }
end

describe("EM", function()
    local start = radial.mixture { weights = { 0.3, 0.7 }, means = { { 0, 1 }, { 2, 2 } },
        covariances = { { { 1, 0.3 }, { 0.3, 2 } }, { { 2, 0 }, { 0, 1 } } } }

    for _, shape in ipairs { "full", "diagonal" } do
        it("ends where exact steps do, though its early " .. shape .. " passes are in single precision", function()
            local centers = support.matrix(5, 9, 1, support.normal)
            local data = radial.blobs { centers = centers, n = 3001, sd = 1.2 }
            local function fit(init, iterations)
                return radial.mixture(data,
                    { method = "em", covariance = shape, init = init, iterations = iterations, tolerance = 0 })
            end
            local stepped = fit(centers, 1)
            local whole = fit(stepped, 15)
            for _ = 1, 15 do -- the first and the last passes are always exact
                stepped = fit(stepped, 1)
            end
            support.close(parameters(stepped), parameters(whole), 1e-4)
            support.close(stepped:evaluate(data).log_likelihood, whole:evaluate(data).log_likelihood, 1e-7)
        end)
    end

    for index, shape in ipairs(SHAPES) do
        it("takes the textbook step for " .. shape .. " covariances", function()
            local rows = overlapping(1)
            local data = radial.dataset(rows)
            local mix = radial.mixture(data,
                { method = "em", covariance = shape, init = start, iterations = 1, ridge = 0, scale = false })
            support.close(m_step(rows, support.rows(start:posterior(data)), shape), parameters(mix), 1e-11)
            local scores = mix:evaluate(data)
            support.close(({ 11, 8, 9, 7 })[index], scores.aic / 2 + #rows * scores.log_likelihood, 1e-9)
        end)

        it("never lowers the likelihood of " .. shape .. " covariances, with missing cells too", function()
            local rows = overlapping(2)
            for i = 1, #rows, 3 do
                rows[i][1 + i % 2] = 0 / 0
            end
            local data = radial.dataset(rows)
            local mix = radial.mixture(data,
                { method = "em", covariance = shape, init = start, iterations = 30, tolerance = 0 })
            local history = mix.report.history
            assert.equal(30, #history)
            for i = 2, 30 do
                assert.is_true(history[i] > history[i - 1] - 1e-12)
            end
            support.close(mix:evaluate(data).log_likelihood, history[30], 1e-10)
        end)

        it("treats whole-number weights as repeated rows for " .. shape .. " covariances", function()
            local weighted, repeated = overlapping(3), {}
            for i, row in ipairs(weighted) do
                for _ = 1, i % 4 do
                    repeated[#repeated + 1] = { row[1], row[2] }
                end
                row[3] = i % 4
            end
            local options = { method = "em", covariance = shape, init = { { 0, 0 }, { 3, 3 } } }
            support.close(parameters(radial.mixture(radial.dataset(repeated), options)),
                parameters(radial.mixture(radial.dataset(weighted, { weights = 3 }), options)), 1e-9)
        end)

        it("and the default method keep to " .. shape .. " covariances while choosing K", function()
            local data = radial.blobs { centers = support.FIVE, n = 500, sd = 0.15 }
            for _, method in ipairs { "em", "harmony" } do
                local c = clusters.found(data, 5, 1, { method = method, covariance = shape, scale = false }).covariances
                assert.is_true(shape == "full" or shape == "tied" or c[1][1][2] == 0)
                assert.is_true(shape ~= "tied" or c[1][1][1] == c[2][1][1])
                assert.is_true(shape ~= "spherical" or c[1][1][1] == c[1][2][2])
            end
        end)
    end

    it("adds the ridge in the data's units", function()
        local data = radial.dataset { 0, 10, 20 }
        support.close(200 / 3 + 5, radial.mixture(data, { method = "em", k = 1, ridge = 5 }).covariances[1][1][1])
    end)

    it("returns its start after no iterations", function()
        local mix = radial.mixture(radial.dataset(overlapping(4)), { method = "em", init = start, iterations = 0 })
        support.close(parameters(start), parameters(mix))
    end)

    it("survives a starting mean that no row is near", function()
        local data = radial.dataset(overlapping(5))
        for _, method in ipairs { "em", "harmony" } do
            local mix = radial.mixture(data, { method = method, init = { { 0, 0 }, { 3, 3 }, { 1e4, 1e4 } } })
            assert.equal(3, mix.k)
            assert.is_true(mix:evaluate(data).log_likelihood > -5)
        end
    end)
end)
