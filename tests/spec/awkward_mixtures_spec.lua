-- Inputs that have tripped up other libraries, under default options.
local radial = require "radial"
local support = require "support"
local clusters = require "clusters"

local draw, near, found, labels, normal = clusters.draw, clusters.near, clusters.found, clusters.labels, support.normal

local function two_clusters(change)
    return draw(300, 2, 1, function(label)
        local row = near { 8 * label, 0 }
        return { change(row[1], 1), change(row[2], 2) }
    end)
end

local function finite(x)
    return math.abs(x) < math.huge
end

describe("a mixture", function()
    local plain = two_clusters(function(x) return x end)
    local reference = radial.mixture(plain)

    local function same_partition(data)
        local mix = found(data, 2, 1)
        assert.same(labels(reference, plain), labels(mix, data))
        return mix
    end

    it("ignores a large offset", function()
        same_partition(two_clusters(function(x) return x + 1e8 end))
    end)

    it("follows tiny units", function()
        local mix = same_partition(two_clusters(function(x) return x * 1e-9 end))
        support.close(reference.covariances[1][1][1], mix.covariances[1][1][1] * 1e18, 1e-6)
    end)

    it("ignores the units of one column", function()
        same_partition(two_clusters(function(x, a) return a == 2 and 1000 * x or x end))
    end)

    it("parts two parallel cigars", function()
        for seed = 1, 10 do
            local data = draw(400, 2, seed, function(label)
                local along, across = 10 * normal(), 0.3 * normal() + 3 * label
                return { (along - across) / math.sqrt(2), (along + across) / math.sqrt(2) }
            end)
            found(data, 2, 1)
            found(data, 2, 1, { method = "em", k = 2 })
        end
    end)

    it("has no more components than distinct rows", function()
        local distinct, rows = support.matrix(9, 2, 1), {}
        for i = 1, 17 do
            rows[i] = distinct[1 + i % 9]
        end
        local data = radial.dataset(rows)
        support.fails(function() radial.mixture(data, { k = 10 }) end, "9", "10")
        assert.is_true(radial.mixture(data).k <= 9)
        assert.equal(9, radial.mixture(data, { k = 9 }).k)
    end)

    it("makes no clusters of a pile of copies", function()
        for d = 1, 3 do
            local data = radial.dataset(support.matrix(200, d, d, function(i) return i <= 100 and 0.5 or normal() end))
            local mix = radial.mixture(data)
            assert.is_true(mix.k == 1 and finite(mix:evaluate(data).log_likelihood))
            assert.is_true(clusters.noted(radial.mixture(data, { method = "em", k = 2 }), "floor"))
        end
    end)

    it("makes no clusters of records that are each given six times", function()
        local rows = support.matrix(100, 2, 4)
        local mix = radial.mixture(radial.dataset(support.matrix(600, 2, 0, function(i, a)
            return rows[i % 100 + 1][a]
        end)))
        assert.equal(1, mix.k)
        assert.matches("500 rows are copies", mix.report.notes[1])
    end)

    it("nor of records that are each given so often that only a sample is looked at", function()
        local rows = support.matrix(1000, 2, 4)
        local data = radial.dataset(rows)
        for _ = 1, 8 do
            data = data:append(data)
        end
        assert.equal(1, radial.mixture(data).k)
    end)

    it("makes no clusters of a few uneven values", function()
        for _, values in ipairs { { 12, 24, 36, 60 }, { 1, 2, 5, 10 }, { 10, 20, 50 } } do
            found(draw(2000, 2, 1, function(label)
                return { 8 * label + normal(), normal(), values[math.random(#values)] }
            end), 2, 0.99)
        end
    end)

    it("of one-hot columns can score, sample, save and load", function()
        local data = radial.dataset(support.matrix(60, 12, 1, function(i, a) return i % 12 + 1 == a and 1 or 0 end))
        for _, method in ipairs { "harmony", "em" } do
            local mix, path = radial.mixture(data, { method = method, k = 10 }), support.path "one-hot.json"
            assert.is_true(mix.k == 10 and finite(mix:evaluate(mix:sample(50)).log_likelihood))
            mix:save(path)
            assert.equal(mix:evaluate(data).log_likelihood, radial.load(path):evaluate(data).log_likelihood)
        end
    end)

    it("scores 600 inputs, and rows far from every component", function()
        local wide = radial.blobs { centers = support.matrix(2, 600, 1), n = 100, sd = 1 }
        for mix, row in pairs { [found(wide, 2, 1)] = support.matrix(1, 600, 2)[1], [reference] = { 120, 100 } } do
            local posterior = mix:posterior(radial.dataset { row }):row(1)
            assert.is_true(finite(mix:log_density(row)))
            support.close(1, posterior[1] + posterior[2])
        end
    end)

    it("by EM does not stop early on a long slope", function()
        local data = radial.mixture { weights = { 3, 1 }, means = { { 2, 4 }, { 0, 0 } },
            covariances = { { { 5, 2 }, { 2, 6 } }, { { 4, 2 }, { 2, 3 } } } }
        for seed = 1, 5 do
            local rows = data:sample(400, { seed = seed }):with { inputs = { "x1", "x2" } }
            local usual = radial.mixture(rows, { method = "em", k = 2 })
            local tight = radial.mixture(rows, { method = "em", k = 2, tolerance = 1e-13, iterations = 100000 })
            support.close(tight:evaluate(rows).log_likelihood, usual:evaluate(rows).log_likelihood, 1e-6)
        end
    end)

    it("reports on the model that it returns, after several starts", function()
        local data = radial.dataset(support.matrix(1000, 5, 1))
        for _, method in ipairs { "harmony", "em" } do
            local mix = radial.mixture(data, { method = method, k = 5, starts = 4 })
            local history = mix.report.history
            support.close(mix:evaluate(data).log_likelihood, history[#history], 1e-10)
            local assigned = labels(mix, data)
            for i, shares in ipairs(support.rows(mix:posterior(data))) do
                assert.equal(math.max(table.unpack(shares)), shares[assigned[i]])
            end
        end
    end)

    it("reports the likelihood that it has, where the rows with gaps weigh more", function()
        local data = radial.dataset(support.matrix(400, 3, 1, function(i, a)
            return ({ i % 2 == 0 and 0 / 0 or 1000 * normal(), normal(), i % 2 == 0 and 9 or 1 })[a]
        end), { weights = 3 })
        local mix = radial.mixture(data, { method = "em", k = 1 })
        support.close(mix:evaluate(data).log_likelihood, mix.report.history[#mix.report.history], 1e-9)
    end)

    it("has the same bits on any number of threads", function()
        local six = radial.dataset { { 1, 0 }, { 1, 2 }, { 1, 4 }, { 4, 0 }, { 4, 2 }, { 4, 4 } }
        local blobs = radial.blobs { centers = support.matrix(10, 4, 1), n = 10000, sd = 0.2 }
        for _, case in ipairs { { six, { k = 2 } }, { blobs }, { blobs, { method = "em", k = 10 } } } do
            local function fit()
                local mix = radial.mixture(case[1], case[2])
                return { mix.weights, mix.means, mix.covariances, mix.report.history }
            end
            local expected = support.with_threads(1, fit)
            assert.same(expected, support.with_threads(2, fit))
            assert.same(expected, support.with_threads(7, fit))
        end
    end)

    it("gives rows of next to no weight no component", function()
        local function means(weight, method)
            local rows = { { 1, 1e8 }, { 1, 1e8 }, { 5, 1e8 }, { 5, 1e8 } }
            rows[5], rows[6] = weight and { 100, weight }, weight and { 100, weight }
            return radial.mixture(radial.dataset(rows, { weights = 2 }), { method = method, k = 2 }).means
        end
        for _, method in ipairs { "harmony", "em" } do
            support.close({ { 1 }, { 5 } }, means(1e-8, method), 1e-9)
            assert.same(means(nil, method), means(0, method))
        end
    end)

    it("keeps its time limit with thousands of clusters or of inputs", function()
        local many = radial.blobs { centers = support.matrix(50, 10, 1), n = 100000, sd = 1 }
        local wide = radial.blobs { centers = support.matrix(5, 3000, 1), n = 500, sd = 1 }
        for _, case in ipairs { { many, 5000 }, { many, 5000, "kmeans" }, { wide, 250, "kmeans" } } do
            local started = os.clock()
            local mix = radial.mixture(case[1], { k = case[2], method = case[3], time_limit = 0 })
            assert.equal(case[2], mix.k)
            assert.is_true(clusters.noted(mix, "time limit") and mix.report.iterations == 0)
            assert.is_true(os.clock() - started < 5)
        end
    end)

    it("keeps a variance finite where a component has no value of the column", function()
        math.randomseed(16)
        local rows = {}
        for i = 1, 138 do
            rows[i] = { math.sin(i), math.sin(i), math.cos(i), math.random(0, 1), math.exp(3 * normal()),
                -math.floor(math.exp(2 * normal())), -math.floor(math.exp(2 * normal())) }
            for a = 8, 11 do
                rows[i][a] = i % 50 == 0 and normal() or 0 / 0
            end
        end
        local data = radial.dataset(rows)
        assert.is_true(math.abs(radial.mixture(data):evaluate(data).log_likelihood) < math.huge)
    end)

    it("fails rather than overrun its time limit in one long step", function()
        local data = radial.blobs { centers = support.matrix(2, 1200, 1), n = 400, sd = 1 }
        support.fails(function() radial.mixture(data, { k = 8, covariance = "full", time_limit = 1e-3 }) end,
            "'time_limit' ran out")
    end)

    it("refuses bad weights and infinite values, naming the place", function()
        support.fails(function() plain:add { w = { 1, 2, 3 } } end, "3", "300")
        support.fails(function()
            radial.mixture(radial.dataset({ { 1, 1 }, { 2, -1 }, { 3, 1 } }, { names = { "x", "w" }, weights = "w" }))
        end, "row 2", "'w'", "negative")
        support.fails(function() radial.mixture(radial.dataset { { 1, 1 }, { 2, 2 }, { 3, math.huge } }) end,
            "row 3", "'x2'")
    end)

    it("normalises given weights, and samples its components in random order", function()
        local mix = radial.mixture { weights = { 0.532, 0.133 }, means = { { 0 }, { 100 } },
            covariances = { { { 1 } }, { { 1 } } } }
        support.close({ 0.8, 0.2 }, mix.weights)
        local x, changes = mix:sample(5000):column "x1", 0
        for i = 2, #x do
            changes = changes + ((x[i] > 50) ~= (x[i - 1] > 50) and 1 or 0)
        end
        assert.equal(5000, #x)
        support.close(2 * 0.8 * 0.2, changes / 5000, 0.03)
    end)
end)
