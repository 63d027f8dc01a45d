-- given, marginal, sample, impute and tail_probability.
local radial = require "radial"
local support = require "support"
local close, fails = support.close, support.fails

local NAN = 0 / 0
local WEIGHTS = { 0.3, 0.7 }
local MEANS = { { 0, 1, -1 }, { 1, -1, 0.5 } }
local COVARIANCES = {
    { { 2, 0.6, -0.4 }, { 0.6, 1, 0.2 }, { -0.4, 0.2, 1.5 } },
    { { 1, -0.5, 0.3 }, { -0.5, 3, 0.9 }, { 0.3, 0.9, 0.8 } },
}

local function overlapping()
    return radial.mixture {
        weights = WEIGHTS,
        means = MEANS,
        covariances = COVARIANCES,
        names = { "a", "b", "c" },
    }
end

-- One mixture for each way of storing covariances.
local function shapes()
    local data = overlapping():sample(600)
    local all = { overlapping() }
    for _, covariance in ipairs { "tied", "diagonal", "spherical" } do
        all[#all + 1] =
            radial.mixture(data, { k = 3, method = "em", covariance = covariance, iterations = 10 })
    end
    return all
end

local function mean_of(mix, a)
    local sum = 0
    for j, mean in ipairs(mix.means) do
        sum = sum + mix.weights[j] * mean[a]
    end
    return sum
end

-- Kolmogorov's distance from the uniform distribution.
local function distance_from_uniform(values)
    table.sort(values)
    local worst = 0
    for i, value in ipairs(values) do
        worst = math.max(worst, math.abs(value - (i - 0.5) / #values))
    end
    return worst
end

local function with_gaps(data, lacks)
    local rows = support.rows(data)
    for i, row in ipairs(rows) do
        for a = 1, #row do
            row[a] = lacks(i, a) and NAN or row[a]
        end
    end
    return radial.dataset(rows, { names = data.names })
end

describe("given and marginal", function()
    it("match the closed form", function()
        local rest, weights = overlapping():given { b = 0.4 }, {}
        assert.same({ "a", "c" }, rest.inputs)
        for j, s in ipairs(COVARIANCES) do
            local z = 0.4 - MEANS[j][2]
            weights[j] = WEIGHTS[j] * math.exp(-z * z / s[2][2] / 2) / math.sqrt(s[2][2])
            for i, a in ipairs { 1, 3 } do
                close(MEANS[j][a] + s[a][2] / s[2][2] * z, rest.means[j][i])
                for m, b in ipairs { 1, 3 } do
                    close(s[a][b] - s[a][2] * s[2][b] / s[2][2], rest.covariances[j][i][m])
                end
            end
        end
        close(weights[1] / (weights[1] + weights[2]), rest.weights[1])
        local part = overlapping():marginal { "c", "a" }
        assert.same({ { -1, 0 }, { 0.5, 1 } }, part.means)
        assert.same({ { 1.5, -0.4 }, { -0.4, 2 } }, part.covariances[1])
    end)

    it("multiply to the joint density, for every shape", function()
        for _, mix in ipairs(shapes()) do
            local row = { a = 0.3, b = -2, c = 1.1 }
            local part = mix:marginal { "c", "a" }:log_density { c = row.c, a = row.a }
            close(
                mix:log_density(row),
                part + mix:given { a = row.a, c = row.c }:log_density { row.b }
            )
            close(mix:log_density { row.a, NAN, row.c }, part)
        end
    end)

    it(
        "stay finite far from every component",
        function() close({ 1, 0 }, overlapping():given { a = 1e4 }.weights) end
    )

    it("name what is wrong", function()
        local mix = overlapping()
        fails(function() mix:given { d = 1 } end, "'d'")
        fails(function() mix:given { a = NAN } end, "'a'", "missing")
        fails(function() mix:given { a = 1, b = 1, c = 1 } end, "none is left")
        fails(function() mix:marginal { "a", "a" } end, "'a'", "twice")
    end)
end)

describe("sample", function()
    it("has the mixture's means and covariances, for every shape", function()
        for _, mix in ipairs(shapes()) do
            local data = mix:sample(200000, { seed = 3 })
            local scatter = radial.mixture(data, { k = 1, method = "em", covariance = "full" })
            for a = 1, 3 do
                close(mean_of(mix, a), scatter.means[1][a], 0.015)
                for b = 1, 3 do
                    local expected = -mean_of(mix, a) * mean_of(mix, b)
                    for j, mean in ipairs(mix.means) do
                        expected = expected
                            + mix.weights[j] * (mix.covariances[j][a][b] + mean[a] * mean[b])
                    end
                    close(expected, scatter.covariances[1][a][b], 0.025)
                end
            end
        end
    end)

    it("is normal out to the tails", function()
        local beyond = { 0, 0, 0 }
        for _, x in
            ipairs(radial.mixture { means = { { 0 } }, covariances = 1 }:sample(200000):column(1))
        do
            for sd = 1, math.min(3, math.floor(math.abs(x))) do
                beyond[sd] = beyond[sd] + 1
            end
        end
        for sd, share in ipairs { 0.3173105, 0.0455003, 0.0026998 } do
            assert.near(200000 * share, beyond[sd], 4 * math.sqrt(200000 * share))
        end
    end)

    it("normalises the weights, gives exactly n rows and mixes the components", function()
        local mix = radial.mixture {
            weights = { 0.133, 0, 0.532 },
            means = { { 0 }, { 50 }, { 100 } },
            covariances = 1,
        }
        local clusters = mix:assign(mix:sample(10007)):column(1)
        local counts, changes = { 0, 0, 0 }, 0
        for i, cluster in ipairs(clusters) do
            counts[cluster] = counts[cluster] + 1
            changes = changes + (cluster ~= clusters[i - 1] and 1 or 0)
        end
        assert.equal(10007, #clusters)
        assert.equal(0, counts[2])
        assert.near(0.2, counts[1] / 10007, 0.015)
        assert.near(2 * 0.2 * 0.8, changes / 10007, 0.02)
    end)

    it("depends on the seed and not on the threads", function()
        local function draw(seed) return overlapping():sample(20000, { seed = seed }):column "c" end
        local function on(threads) return table.concat(support.with_threads(threads, draw), " ") end
        assert.is_true(on(1) == on(3))
        assert.are_not.equal(draw(1)[1], draw(2)[1])
    end)
end)

describe("impute", function()
    it("gives the conditional mean, for every shape", function()
        for _, mix in ipairs(shapes()) do
            local two = mix:given { b = 0.7 }
            close({ mean_of(two, 1), 0.7, mean_of(two, 2) }, mix:impute { NAN, 0.7, NAN })
            close(mean_of(mix:given { a = 2, b = -1 }, 1), mix:impute { a = 2, b = -1, c = NAN }.c)
            close(
                { mean_of(mix, 1), mean_of(mix, 2), mean_of(mix, 3) },
                mix:impute { NAN, NAN, NAN }
            )
        end
    end)

    it("leaves all other cells, columns and roles as they are", function()
        local mix = overlapping()
        local whole = mix:sample(700)
        local data = with_gaps(whole, function(i, a) return i > 300 and i % 7 == a end)
        local filled =
            mix:impute(data:add { id = function() return "text" end }:with { target = "id" })
        assert.same({ "a", "b", "c", "id" }, filled.names)
        assert.same({ "id" }, filled.targets)
        for i = 1, #data do
            for a = 1, 3 do
                if i > 300 and i % 7 == a then
                    close(mix:impute(data:row(i))[a], filled:row(i)[a])
                else
                    assert.is_true(whole:row(i)[a] == filled:row(i)[a])
                end
            end
        end
    end)
end)

describe("tail_probability", function()
    it("is the chi-squared tail for one Gaussian, however small", function()
        -- Degrees of freedom, squared distance, and the tail by SciPy's chi2.sf.
        for _, case in ipairs {
            { 1, 0.0001, 0.9920212873707368 },
            { 1, 4, 0.04550026389635857 },
            { 1, 900, 9.813427854296455e-198 },
            { 2, 60, 9.357622968840163e-14 },
            { 3, 2.5, 0.4752910833430205 },
            { 8, 300, 4.117794754094997e-60 },
            { 51, 40, 0.8668774420240073 },
            { 600, 620, 0.2775112458281389 },
            { 601, 1200, 3.399665639818527e-42 },
        } do
            local d, q, expected = table.unpack(case)
            local origin = support.matrix(1, d, 1, function() return 0 end)
            local row = support.matrix(1, d, 1, function() return math.sqrt(4 * q / d) end)[1]
            close(
                1,
                radial.mixture { means = origin, covariances = 4 }:tail_probability(row) / expected,
                1e-9
            )
        end
    end)

    it("is the same when a component is cut into copies", function()
        local copies = radial.mixture { means = { { 0, 0 }, { 0, 0 }, { 0, 0 } }, covariances = 1 }
        for _, r in ipairs { 0.1, 1, 3, 6, 12 } do
            close(1, copies:tail_probability { r, 0 } / math.exp(-r * r / 2), 1e-3)
        end
    end)

    it("matches quadrature for overlapping components, far into the tail", function()
        local mix = radial.mixture {
            weights = { 5, 3, 1 },
            means = { { 0 }, { 2 }, { 1 } },
            covariances = { 1, 0.3, 4 },
        }
        local grid =
            radial.dataset(support.matrix(40000, 1, 1, function(i) return (i - 20000) / 1000 end))
        local levels = mix:log_density(grid):column(1)
        for _, x in ipairs { -11, -5, -2, -0.5, 1, 2.5, 4, 9 } do
            local expected, own = 0, mix:log_density { x }
            for _, level in ipairs(levels) do
                expected = expected + (level < own and math.exp(level) / 1000 or 0)
            end
            close(1, mix:tail_probability { x } / expected, 0.01, "x = " .. x)
        end
    end)

    it("is uniform on the model's own draws, whichever cells are missing", function()
        local crowd = radial.mixture {
            means = support.matrix(12, 3, 5),
            covariances = { 0.2, 1, 1, 3, 1, 1, 2, 1, 0.5, 1, 1, 9 },
        }
        for _, mix in ipairs { crowd, table.unpack(shapes()) } do
            local draws = mix:sample(5000, { seed = 7 })
            for gaps = 0, 2 do
                local data = with_gaps(draws, function(i, a) return (a + i) % 3 < gaps end)
                assert.is_true(distance_from_uniform(mix:tail_probability(data):column(1)) < 0.028)
            end
        end
        assert.equal(1, crowd:tail_probability { NAN, NAN, NAN })
    end)

    it("gives a row the same answer alone as among others", function()
        local mix = overlapping()
        local data = with_gaps(mix:sample(20), function(i, a) return i % 5 == a end)
        for i, value in ipairs(mix:tail_probability(data):column(1)) do
            close(value, overlapping():tail_probability(data:row(i)))
            close(value, mix:tail_probability(data:row(i)))
        end
    end)

    it("ignores a constant column until it moves", function()
        local data = overlapping():sample(500)
        local options = { k = 2, method = "em" }
        local plain = radial.mixture(data, options)
        local mix = radial.mixture(data:add { volts = function() return 230 end }, options)
        close(plain:tail_probability { 1, 2, 0 }, mix:tail_probability { 1, 2, 0, 230 }, 1e-6)
        close(plain:tail_probability { 1, 2, 0 }, mix:tail_probability { 1, 2, 0, NAN }, 1e-6)
        assert.is_true(mix:tail_probability { 1, 2, 0, 230.01 } < 1e-100)
        assert.same({ 230, 230 }, mix:sample(2):column "volts")
        assert.equal(230, mix:impute { 1, 2, 0, NAN }[4])
        close(plain:given { a = 1 }.weights, mix:given { a = 1, volts = 500 }.weights, 1e-6)
    end)
end)
