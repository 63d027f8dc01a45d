local radial = require "radial"
local support = require "support"
local close, fails = support.close, support.fails

-- A bivariate mixture, and its log density from the textbook formula.
local given = {
    weights = { 0.2, 0.5, 0.3 },
    means = { { 0, 0 }, { 3, 1 }, { -1, 4 } },
    covariances = { { { 1, 0.5 }, { 0.5, 2 } }, { { 2, -1 }, { -1, 1 } }, { { 0.3, 0 }, { 0, 0.4 } } },
    names = { "u", "v" },
}

local function joint(j, x)
    local s, u, v = given.covariances[j], x[1] - given.means[j][1], x[2] - given.means[j][2]
    if v ~= v then
        return given.weights[j] * math.exp(-u * u / s[1][1] / 2) / math.sqrt(2 * math.pi * s[1][1])
    end
    local det = s[1][1] * s[2][2] - s[1][2] ^ 2
    local q = (s[2][2] * u * u - 2 * s[1][2] * u * v + s[1][1] * v * v) / det
    return given.weights[j] * math.exp(-q / 2) / (2 * math.pi * math.sqrt(det))
end

describe("a mixture's scores", function()
    local mix = radial.mixture(given)
    local points = support.matrix(700, 2, 1, function(i, a)
        return a == 2 and i % 7 == 0 and 0 / 0 or 1 + 2 * support.normal()
    end)
    local data = radial.dataset(points, { names = { "u", "v" } })

    it("follow the formulas, marginalising over missing cells", function()
        local densities, posteriors, clusters = mix:log_density(data), mix:posterior(data), mix:assign(data)
        local likelihood, entropy = 0, 0
        for i, x in ipairs(points) do
            local p = { joint(1, x), joint(2, x), joint(3, x) }
            local sum = p[1] + p[2] + p[3]
            close(math.log(sum), densities:row(i)[1])
            close({ p[1] / sum, p[2] / sum, p[3] / sum }, posteriors:row(i))
            assert.equal(math.max(table.unpack(p)), p[clusters:row(i)[1]])
            likelihood = likelihood + math.log(sum)
            for j = 1, 3 do
                entropy = entropy - p[j] / sum * math.log(p[j] / sum)
            end
        end
        local scores = mix:evaluate(data)
        local bic = 17 * math.log(700) - 2 * likelihood
        close({ likelihood / 700, (likelihood - entropy) / 700, bic, 34 - 2 * likelihood, bic + 2 * entropy },
            { scores.log_likelihood, scores.harmony, scores.bic, scores.aic, scores.icl })
    end)

    it("find the inputs by name, or by position where there are none", function()
        local expected = mix:log_density { 1, 2 }
        close(expected, mix:log_density { v = 2, u = 1 })
        close({ expected }, mix:log_density(radial.dataset({ { 2, 9, 1 } }, { names = { "v", "w", "u" } })):row(1))
        close({ expected }, mix:log_density(radial.dataset { { 1, 2 } }):row(1))
        fails(function() mix:assign(radial.dataset({ { 1, 2 } }, { names = { "u", "w" } })) end, "'v'")
        fails(function() mix:assign(radial.dataset { { 1, 2, 3 } }) end, "2", "3")
        fails(function() mix:assign(radial.dataset { { 1, "two" } }) end, "row 1", "two")
    end)

    it("stay finite far from every component", function()
        local p = mix:posterior { 1e6, -1e6 }
        close(1, p[1] + p[2] + p[3])
        assert.is_true(mix:log_density { 1e200, 0 } > -math.huge)
    end)

    it("give the adjusted Rand index and the scatter traces of a worked example", function()
        local line = radial.mixture { means = { { 0 }, { 10 } }, covariances = { { { 1 } }, { { 1 } } } }
        local cells = { { -1, "a" }, { 0, "a" }, { 1, "b" }, { 9, "b" }, { 10, "c" }, { 11, "c" } }
        local scores = line:evaluate(radial.dataset(cells, { target = 2 }))
        close({ 8 / 33, 4, 150, 4 * 150 / 154 }, { scores.ari, scores.within, scores.between, scores.sphericity })
        assert.is_nil(line:evaluate(radial.dataset({ { 0, 0.5 }, { 1, 1.5 } }, { target = 2 })).ari)
    end)

    it("refuse parameters that are no mixture", function()
        local function with(covariance)
            return function() radial.mixture { means = { { 0, 0 } }, covariances = { covariance } } end
        end
        fails(with { { 1, 2 }, { 2, 1 } }, "component 1", "positive definite")
        fails(with { { 1, 0.5 }, { 0, 1 } }, "symmetric")
    end)
end)

describe("a network's outputs", function()
    local basis = {
        gaussian = function(r) return math.exp(-r * r / 2) end,
        multiquadric = function(r) return math.sqrt(1 + r * r) end,
        inverse_multiquadric = function(r) return 1 / math.sqrt(1 + r * r) end,
        thin_plate = function(r) return r > 0 and r * r * math.log(r) or 0 end,
        cubic = function(r) return r ^ 3 end,
        matern = function(r) return (1 + 5 ^ 0.5 * r + 5 * r * r / 3) * math.exp(-5 ^ 0.5 * r) end,
    }
    local centers, weights = support.matrix(37, 3, 1), support.matrix(37, 2, 2)
    local widths = support.matrix(37, 3, 3, function() return 0.5 + math.random() end)
    local points = support.matrix(300, 3, 4)
    points[1] = centers[1]

    for kernel, phi in pairs(basis) do
        it("follow the formula of the kernel " .. kernel, function()
            local net = radial.rbf { centers = centers, widths = widths, weights = weights, bias = { 1, -2 },
                kernel = kernel }
            local predicted = net:predict(radial.dataset(points))
            for i, x in ipairs(points) do
                local y = { 1, -2 }
                for j, c in ipairs(centers) do
                    local q = 0
                    for a = 1, 3 do
                        q = q + ((x[a] - c[a]) / widths[j][a]) ^ 2
                    end
                    local value = phi(math.sqrt(q))
                    y = { y[1] + weights[j][1] * value, y[2] + weights[j][2] * value }
                end
                close(y, predicted:row(i), 1e-11)
                close(y, net:predict(x), 1e-11)
            end
        end)
    end

    it("are scored against the target, by weight, skipping rows without one", function()
        local level = radial.rbf { centers = { { 0 } }, widths = { 1 }, weights = { 0 }, bias = 1 }
        local cells = { { 0, 0, 1 }, { 1, 4, 3 }, { 2, 0 / 0, 5 } }
        local scores = level:evaluate(radial.dataset(cells, { target = 2, weights = 3 }))
        close({ 7, math.sqrt(7), 2.5, 1 - 7 / 3 }, { scores.mse, scores.rmse, scores.mae, scores.r2 })
    end)
end)
