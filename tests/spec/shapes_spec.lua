-- Clusters that are not one Gaussian each, and columns and rows that must make none.
local radial = require "radial"
local support = require "support"
local clusters = require "clusters"

local draw, near, found, normal = clusters.draw, clusters.near, clusters.found, support.normal
local THREE = { { 16, 8 }, { 12, 15 }, { 22, 16 } }

local function polar(radius, angle, sd)
    return near({ radius * math.cos(angle), radius * math.sin(angle) }, sd)
end

local function ring(label)
    return polar(label, 2 * math.pi * math.random(), 0.06)
end

-- Three clear clusters, and one more column.
local function with_column(n, seed, cell)
    return draw(n, 3, seed, function(label)
        local row = near(THREE[label])
        row[3] = cell(row)
        return row
    end)
end

local function with_noise(data, n, low, high)
    return data:append(draw(n, 1, 99, function()
        return { low + (high - low) * math.random(), low + (high - low) * math.random() }
    end))
end

describe("a cluster of any shape", function()
    local rings = draw(1200, 2, 1, ring)

    it("is found whole, and is still a density for new rows", function()
        local mix, fresh = found(rings, 2, 1), draw(2000, 2, 2, ring)
        assert.is_true(#mix.components > 10)
        assert.equal(1, mix:evaluate(fresh).ari)
        -- The true mean log density: a label, an angle on its circle, and a normal radius.
        local truth = -math.log(2 * 2 * math.pi * math.sqrt(2)) - math.log(0.06 * math.sqrt(2 * math.pi)) - 0.5
        support.close(truth, mix:evaluate(fresh).log_likelihood, 0.25)
    end)

    it("may be a moon, beside other inputs that are noise", function()
        found(draw(1000, 2, 3, function(label)
            local x = polar(1, math.pi * (math.random() + label), 0.07)
            return { x[1] + 2 - label, x[2] + 1 - label / 2, normal(), normal(), normal() }
        end), 2, 0.99)
    end)

    it("may be the arm of a spiral, with few rows", function()
        found(draw(360, 3, 4, function(label, i)
            local t = 2 + 8 * i / 360
            return polar(t, t + 2 * math.pi * label / 3, 0.02)
        end), 3, 0.99)
    end)

    it("leaves overlapping Gaussians beside it apart", function()
        found(draw(2400, 3, 5, function(label)
            return label == 1 and ring(1) or near({ 3, label == 2 and -0.5 or 0.5 }, 0.27)
        end), 3, 0.85)
    end)

    it("counts once towards k and max_k", function()
        found(rings, 2, 1, { k = 2 })
        found(rings, 2, 1, { max_k = 4 })
        assert.equal(3, radial.mixture(rings, { k = 3 }).k)
        assert.equal(2, radial.mixture(draw(1500, 3, 6, ring), { k = 2 }).k)
    end)

    it("is not looked for if a method, a covariance or a criterion is given", function()
        for name, value in pairs { method = "harmony", covariance = "full", criterion = "harmony" } do
            local mix = radial.mixture(rings, { [name] = value })
            assert.is_true(mix.k > 10 and #mix.components == mix.k)
        end
    end)

    it("has the same bits on any number of threads", function()
        local data = with_noise(draw(6000, 2, 7, ring), 600, -3, 3)
        local function fit() return radial.mixture(data).components end
        assert.same(support.with_threads(1, fit), support.with_threads(3, fit))
    end)
end)

describe("no cluster is made of", function()
    it("one box, one log-normal cloud or one bent cloud", function()
        for _, row in ipairs {
            function() return { math.random(), math.random() } end,
            function() return { math.exp(normal()), math.exp(normal()) } end,
            function()
                local z = normal()
                return { z, z * z + 0.3 * normal() }
            end,
        } do
            for seed = 1, 4 do
                assert.equal(1, radial.mixture(draw(400 * seed, 1, seed, row)).k)
            end
        end
    end)

    it("a derived column, at any number of rows", function()
        for _, n in ipairs { 1500, 30000 } do
            found(with_column(n, 1, function(x) return x[1] / x[2] end), 3, 0.99)
        end
    end)

    it("a skewed, a capped or a zero-inflated column", function()
        for seed = 1, 3 do
            found(with_column(1500, seed, function() return math.exp(normal()) end), 3, 0.99)
            found(with_column(1500, seed, function() return math.min(normal(), 0.5) end), 3, 0.99)
            found(with_column(1500, seed, function() return math.random() < 0.7 and 0 or 5 + normal() end), 3, 0.99)
        end
    end)

    it("a stuck reading, which is then the least likely", function()
        local data = draw(1500, 3, 1, function(label, i)
            local row = near(THREE[label])
            return { i <= 15 and 0 or math.floor(row[1] * 1000) / 1000, row[2] }
        end)
        local mix = found(data, 3, 0.95)
        support.close({ THREE[2], THREE[1], THREE[3] }, mix.means, 0.15)
        local densities = mix:log_density(data):column(1)
        assert.is_true(math.max(table.unpack(densities, 1, 15)) < -10)
    end)

    it("background noise, which leaves the clusters their own spread", function()
        local data = draw(1500, 3, 2, function(label) return near(THREE[label]) end)
        local mix = radial.mixture(with_noise(data, 500, 0, 30))
        local background = mix.components[#mix.components]
        assert.same({ 3, true }, { mix.k, background.background })
        support.close(0.25, background.weight, 0.03)
        for _, covariance in ipairs(mix.covariances) do
            support.close({ { 1, 0 }, { 0, 1 } }, covariance, 0.2)
        end
        local rings = draw(1800, 3, 3, ring)
        assert.is_true(radial.mixture(with_noise(rings, 300, -4, 4)):evaluate(rings).ari > 0.99)
    end)

    it("a few rows far away", function()
        local data = draw(600, 3, 3, function(label) return near(THREE[label]) end)
        assert.equal(3, radial.mixture(with_noise(data, 3, 60, 61)).k)
    end)
end)

describe("very unequal weights", function()
    it("do not hide clear clusters, and still decide their shares", function()
        for seed = 1, 5 do
            local data = with_column(900, seed, function() return math.exp(3 * normal()) end)
            local mix = radial.mixture(data:with { inputs = { "x1", "x2" }, weights = "x3" })
            assert.equal(3, mix.k)
            assert.is_true(mix:evaluate(data:with { inputs = { "x1", "x2" } }).ari > 0.97)
            local totals, sum = { 0, 0, 0 }, 0
            for i, weight in ipairs(data:column "x3") do
                local cluster = ({ 2, 1, 3 })[1 + (i - 1) % 3]
                totals[cluster], sum = totals[cluster] + weight, sum + weight
            end
            support.close({ totals[1] / sum, totals[2] / sum, totals[3] / sum }, mix.weights, 0.02)
        end
    end)
end)
