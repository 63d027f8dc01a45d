local radial = require "radial"
local support = require "support"
local clusters = require "clusters"

local draw, near, found, normal = clusters.draw, clusters.near, clusters.found, support.normal
local THREE = { { 0, 0, 0 }, { 8, 0, 3 }, { 0, 8, -3 } }

local function hits(seeds, k, make)
    local count = 0
    for seed = 1, seeds do
        count = count + (radial.mixture(make(seed)).k == k and 1 or 0)
    end
    return count
end

local function grid(side, gap)
    local centers = {}
    for i = 0, side * side - 1 do
        centers[i + 1] = { gap * (i % side), gap * (i // side) }
    end
    return centers
end

describe("the default mixture", function()
    it("finds the four clusters of noisy XOR and the five of the papers", function()
        assert.is_true(hits(100, 4, function(seed) return radial.noisy_xor { n = 400, seed = seed } end) >= 98)
        assert.is_true(hits(100, 5, function(seed)
            return radial.blobs { centers = support.FIVE, n = 500, sd = 0.2, seed = seed }
        end) >= 98)
    end)

    it("leaves one Gaussian whole, however correlated and however few its rows", function()
        for _, size in ipairs { { 50, 1 }, { 50, 2 }, { 50, 20 }, { 500, 5 } } do
            local n, d = table.unpack(size)
            assert.is_true(hits(50, 1, function(seed)
                local mixing = support.matrix(d, d, seed)
                return draw(n, 1, seed + 100, function()
                    local row = {}
                    for b = 1, d do
                        local z = normal()
                        for a = 1, d do
                            row[a] = (row[a] or 0) + mixing[a][b] * z
                        end
                    end
                    return row
                end)
            end) >= 49)
        end
        assert.equal(1, radial.mixture(radial.blobs { centers = { { 0, 0, 0 } }, n = 100000, sd = 1 }).k)
    end)

    it("does not slice a flat-topped cluster", function()
        assert.equal(6, hits(6, 1, function(seed)
            return radial.dataset(support.matrix(3000, 3, seed, function() return math.random() end))
        end))
    end)

    it("does not make clusters of heavy tails", function()
        found(draw(1500, 3, 1, function(label)
            return near(THREE[label], 0.7 / math.sqrt((normal() ^ 2 + normal() ^ 2 + normal() ^ 2) / 3))
        end), 3, 0.9)
    end)

    it("keeps its clusters beside a wild value", function()
        local data = radial.blobs { centers = THREE, n = 300, sd = 1 }
        for _, wild in ipairs { 1e2, 1e4, 1e7 } do
            local spoilt = data:append(radial.blobs { centers = { { wild, wild, 0 } }, n = 1, sd = 1 })
            assert.is_true(radial.mixture(spoilt):evaluate(data).ari > 0.99)
        end
    end)

    it("parts overlapping clusters where the rows show a valley, and only there", function()
        found(draw(4000, 2, 1, function(label) return near { 3 * label, 0 } end), 2, 0.7)
        found(draw(4000, 2, 1, function(label) return near { 1.5 * label, 0 } end), 1, 0)
    end)

    it("has no ceiling on K, and honours max_k", function()
        local data = radial.blobs { centers = grid(8, 8), n = 3200, sd = 1 }
        found(data, 64, 0.99)
        assert.is_true(radial.mixture(data, { max_k = 5 }).k <= 5)
        assert.equal(1, radial.mixture(data, { max_k = 1 }).k)
    end)

    it("finds a cluster too small for its first sample", function()
        local data = radial.blobs { centers = THREE, n = 100000, sd = 1 }
        local mix = radial.mixture(data:append(radial.blobs { centers = { { 12, 12, 12 } }, n = 15, sd = 1 }))
        assert.equal(4, mix.k)
        support.close(15, mix.weights[4] * 100015, 0.01)
    end)

    it("finds a small cluster near a clear one", function()
        assert.is_true(hits(6, 3, function(seed)
            local centers = { { 0, 0, 0, 0, 0, 0 }, { 12, 0, 0, 0, 0, 0 } }
            return radial.blobs { centers = centers, n = 8000, sd = 1, seed = seed }
                :append(radial.blobs { centers = { { 0, 6.5, 0, 0, 0, 0 } }, n = 8, sd = 0.7, seed = seed + 9 })
        end) >= 5)
    end)

    it("finds clusters in more inputs than there are rows", function()
        found(radial.blobs { centers = support.matrix(3, 100, 1), n = 60, sd = 1 }, 3, 1)
    end)

    it("finds clusters in three of a hundred inputs", function()
        found(draw(300, 3, 1, function(label)
            local row = {}
            for a = 1, 100 do
                row[a] = normal() + (a == label and 5 or 0)
            end
            return row
        end), 3, 0.9)
    end)

    it("does not take two clusters that cross for one", function()
        local data = draw(1000, 2, 1, function(label)
            local long, thin = normal(), 0.1 * normal()
            return label == 1 and { long + 0.3, thin } or { long + thin, long - thin + 0.3 }
        end)
        assert.is_true(radial.mixture(data):evaluate(data).ari > 0.6)
    end)

    it("is not misled by constant, few-valued or rounded columns", function()
        found(draw(900, 3, 2, function(label)
            local x = near(THREE[label])
            return { math.floor(x[1]), math.floor(x[2] / 2), 7, math.random(0, 1), math.random(2007, 2009) }
        end), 3, 0.95)
        found(draw(2000, 1, 3, function() return { math.floor(normal()), math.random(5) } end), 1, 1)
    end)

    it("gives the same clusters with a constant or a text column, and names the constant", function()
        local data = radial.blobs { centers = THREE, n = 300, sd = 1.5 }
        local wider = data:add { same = function() return 4 end, word = function() return "a" end }
        local mix = radial.mixture(wider)
        assert.same(clusters.labels(radial.mixture(data), data), clusters.labels(mix, wider))
        assert.is_true(clusters.noted(mix, "'same' is constant"))
    end)

    it("recovers K and the means with a fifth of the cells missing", function()
        local mix = radial.mixture(draw(1500, 3, 4, function(label)
            local row = near(THREE[label])
            for a = 1, 3 do
                row[a] = math.random() < 0.2 and 0 / 0 or row[a]
            end
            return row
        end))
        local means = mix.means
        table.sort(means, function(p, q) return p[3] < q[3] end)
        support.close({ THREE[3], THREE[1], THREE[2] }, means, 0.2)
    end)

    it("returns each cluster's own covariance where they differ, thin directions too", function()
        local mix = found(draw(4000, 2, 5, function(label)
            local long, thin = 5 * normal(), 0.05 * normal()
            return { 40 * label + long + thin, (label == 1 and 1 or -1) * (long - thin) }
        end), 2, 1)
        for j, sign in ipairs { 1, -1 } do
            local c = mix.covariances[j]
            support.close(1, (c[1][1] + c[2][2] + 2 * sign * c[1][2]) / 4 / 25, 0.1)
            support.close(1, (c[1][1] + c[2][2] - 2 * sign * c[1][2]) / 4 / 0.0025, 0.1)
        end
    end)

    it("gives exactly k components when told to", function()
        local data = radial.blobs { centers = THREE, n = 300, sd = 1 }
        for _, k in ipairs { 1, 2, 7, 40 } do
            assert.equal(k, radial.mixture(data, { k = k }).k)
        end
        found(data, 3, 1, { k = 3 })
        support.fails(function() radial.mixture(data, { k = 3, max_k = 2 }) end, "k is 3", "max_k is 2")
    end)

    it("copes with one, two or three rows", function()
        for n = 1, 3 do
            local data = radial.dataset(support.matrix(n, 2, n))
            assert.is_true(math.abs(radial.mixture(data):evaluate(data).log_likelihood) < math.huge)
        end
    end)

    it("stops when told to, with the best model so far", function()
        local data = radial.blobs { centers = grid(4, 8), n = 800, sd = 1 }
        local stopped = radial.mixture(data, { on_step = function() return false end })
        assert.same({ 1, 1, false }, { stopped.k, stopped.report.iterations, stopped.report.converged })
        assert.is_true(clusters.noted(radial.mixture(data, { time_limit = 0 }), "time limit"))
        assert.equal(4, radial.mixture(data, { iterations = 4, tolerance = 0 }).report.iterations)
    end)

    it("continues from a mixture, in its order", function()
        local data = radial.blobs { centers = THREE, n = 900, sd = 1 }
        local start = radial.mixture(data, { init = { { 7, 1, 2 }, { 1, 7, -2 }, { 1, 1, 1 } } })
        support.close({ THREE[2], THREE[3], THREE[1] }, start.means, 0.2)
        support.close(start.means, radial.mixture(data, { init = start }).means, 1e-3)
    end)
end)

describe("a criterion", function()
    local data = radial.blobs { centers = THREE, n = 600, sd = 1 }

    for _, name in ipairs { "harmony", "bic", "aic", "icl" } do
        it(name .. " chooses the candidate with the best score in the report", function()
            local mix = radial.mixture(data, { criterion = name })
            local candidates, sign = mix.report.candidates, name == "harmony" and -1 or 1
            table.sort(candidates, function(p, q) return sign * p.score < sign * q.score end)
            assert.is_true(#candidates >= 3)
            assert.same({ name, mix.k }, { mix.report.criterion, candidates[1].k })
            assert.is_true(mix.k == 3 or name == "aic")
            if name ~= "harmony" then
                support.close(mix:evaluate(data)[name], candidates[1].score, 1e-9)
            end
        end)
    end

    it("bic spends more components on a flat density than harmony does", function()
        local train, test = draw(3000, 1, 1, function() return { math.random(), math.random() } end):split(2000)
        local density, groups = radial.mixture(train, { criterion = "bic" }), radial.mixture(train)
        assert.equal(1, groups.k)
        assert.is_true(density:evaluate(test).log_likelihood > groups:evaluate(test).log_likelihood + 0.1)
    end)

    it("or a shape that is unknown gets a suggestion", function()
        support.fails(function() radial.mixture(data, { criterion = "bik" }) end, "criterion", "bic")
        support.fails(function() radial.mixture(data, { covariance = "diagonl" }) end, "covariance", "diagonal")
        support.fails(function() radial.mixture(data, { rate = 0.1 }) end, "rate", "harmony")
    end)
end)
