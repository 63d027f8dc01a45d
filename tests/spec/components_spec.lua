-- Clusters of several components, and the background, against the same Gaussians ungrouped.
local radial = require "radial"
local support = require "support"
local close, fails = support.close, support.fails

local MEANS = { { 0, 0 }, { 3, 1 }, { 2, -4 }, { 1, 0 } }
local WEIGHTS = { 0.3, 0.2, 0.4, 0.1 }
local COVARIANCES = {
    { { 1, 0.5 }, { 0.5, 1 } },
    { { 2, -0.3 }, { -0.3, 0.5 } },
    { { 1, 0 }, { 0, 3 } },
    { { 400, 0 }, { 0, 400 } },
}

local function model(count, clusters)
    local function first(list) return { table.unpack(list, 1, count) } end
    return radial.mixture {
        means = first(MEANS),
        covariances = first(COVARIANCES),
        weights = first(WEIGHTS),
        clusters = clusters,
    }
end

describe("a mixture with grouped components and a background", function()
    local mix, flat, members = model(4, { 1, 1, 2, 0 }), model(4), model(3)
    local rows = support.matrix(300, 2, 1, function() return math.random() < 0.1 and 0 / 0 or 3 * support.normal() end)
    local data = radial.dataset(rows)

    it("counts clusters, each with its overall moments", function()
        assert.equal(2, mix.k)
        close({ 5 / 9, 4 / 9 }, mix.weights)
        close({ { 1.2, 0.4 }, { 2, -4 } }, mix.means)
        close({ { 1.4 + 0.24 * 9, 0.18 + 0.24 * 3 }, { 0.18 + 0.24 * 3, 0.8 + 0.24 } }, mix.covariances[1])
        local components = mix.components
        assert.same({ 1, 1, 2 }, { components[1].cluster, components[2].cluster, components[3].cluster })
        assert.is_nil(components[4].cluster)
        assert.is_true(components[4].background)
        close(COVARIANCES[2], components[2].covariance)
    end)

    it("sums posteriors by cluster, and keeps the background for the density", function()
        local posteriors, clusters = mix:posterior(data), mix:assign(data):column(1)
        for i, row in ipairs(rows) do
            local p = members:posterior(row)
            close({ p[1] + p[2], p[3] }, posteriors:row(i))
            assert.equal(p[1] + p[2] >= p[3] and 1 or 2, clusters[i])
        end
        close(flat:log_density(data):column(1), mix:log_density(data):column(1))
        close(support.rows(flat:impute(data)), support.rows(mix:impute(data)))
    end)

    it("leaves the background out of tail probabilities", function()
        close(members:tail_probability(data):column(1), mix:tail_probability(data):column(1), 1e-6)
        assert.is_true(mix:tail_probability { 15, 15 } < 1e-20)
    end)

    it("evaluates and scatters by cluster", function()
        local complete = mix:impute(data)
        local clusters, sums, entropy = mix:assign(complete):column(1), { { 0, 0, 0 }, { 0, 0, 0 } }, 0
        for i, row in ipairs(support.rows(complete)) do
            local s = sums[clusters[i]]
            s[1], s[2], s[3] = s[1] + 1, s[2] + row[1], s[3] + row[1] ^ 2
            for _, p in ipairs(mix:posterior(row)) do
                entropy = entropy - (p > 0 and p * math.log(p) or 0)
            end
        end
        local within = sums[1][3] - sums[1][2] ^ 2 / sums[1][1] + sums[2][3] - sums[2][2] ^ 2 / sums[2][1]
        close(within, mix:scatter(complete).within[1][1], 1e-10)
        local scores = mix:evaluate(complete)
        close(flat:evaluate(complete).bic, scores.bic)
        close(scores.bic + 2 * entropy, scores.icl, 1e-9)
    end)

    it("keeps its clusters in marginals, conditionals and warm starts", function()
        close({ { 0.4 }, { -4 } }, mix:marginal({ "x2" }).means)
        close(mix:posterior { 1, 0 / 0 }, mix:given({ x1 = 1 }).weights)
        close(1, mix:given({ x1 = 500 }).weights[1] + mix:given({ x1 = 500 }).weights[2])
        local draws = mix:sample(3000)
        local again = radial.mixture(draws, { init = mix, k = 2 })
        assert.same({ 2, 4 }, { again.k, #again.components })
        assert.equal(2, #radial.mixture(draws, { init = mix, method = "em" }).components)
    end)

    it("comes back whole from its file", function()
        local path = support.path "grouped.json"
        mix:save(path)
        assert.same(mix.components, radial.load(path).components)
        assert.same(mix.means, radial.load(path).means)
    end)

    it("refuses clusters that are out of order", function()
        for _, clusters in ipairs { { 2, 1, 1, 1 }, { 1, 0, 2, 2 }, { 1, 2, 1, 1 }, { 1, 3, 3, 3 } } do
            fails(function() model(4, clusters) end, "in order from 1")
        end
    end)
end)

describe("a row far from every centre", function()
    it("goes to the nearest", function()
        local pair = radial.mixture { means = { { -1, 0 }, { 1, 0 } }, covariances = 1 }
        for _, far in ipairs { 1e9, 1e17, 1e200 } do
            assert.same({ 1, 2 }, { pair:assign { -far, 3 }, pair:assign { far, 0 / 0 } })
            close({ 0, 1 }, pair:posterior { far, far })
        end
    end)

    it("does so among many k-means centres", function()
        local mix = radial.mixture(radial.dataset(support.matrix(600, 16, 2)), { method = "kmeans", k = 16 })
        local rows = support.matrix(300, 16, 3)
        local function times(factor)
            return radial.dataset(support.matrix(300, 16, 1, function(i, a) return rows[i][a] * factor end))
        end
        assert.same(mix:assign(times(1e5)):column(1), mix:assign(times(1e17)):column(1))
    end)
end)
