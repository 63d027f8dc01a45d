local radial = require "radial"
local support = require "support"
local close = support.close

local function nearest_to(x, means)
    local nearest, least = nil, math.huge
    for j, mean in ipairs(means) do
        local distance = 0
        for a = 1, #x do
            distance = distance + (x[a] - mean[a]) ^ 2
        end
        if distance < least then
            nearest, least = j, distance
        end
    end
    return nearest
end

local function lloyd(points, means)
    local sums, counts = support.matrix(#means, #means[1], 0, function() return 0 end), {}
    for _, x in ipairs(points) do
        local nearest = nearest_to(x, means)
        counts[nearest] = (counts[nearest] or 0) + 1
        for a = 1, #x do
            sums[nearest][a] = sums[nearest][a] + x[a]
        end
    end
    return support.matrix(#means, #means[1], 0, function(j, a) return sums[j][a] / counts[j] end)
end

describe("k-means", function()
    it("takes Lloyd's steps, in the data's own units", function()
        for _, d in ipairs { 1, 2, 3, 11 } do
            local points = support.matrix(900, d, d, function(_, a) return 50 + a * support.normal() end)
            local start = { table.unpack(points, 1, 7) }
            local options = { method = "kmeans", init = start, iterations = 3, tolerance = 0 }
            local mix = radial.mixture(radial.dataset(points), options)
            close(lloyd(points, lloyd(points, lloyd(points, start))), mix.means, 1e-11)
            assert.equal(3, mix.report.iterations)
        end
    end)

    it("passes over no row that should move, even where single precision cannot tell", function()
        for _, case in ipairs { { d = 2, apart = 0 }, { d = 9, apart = 0 }, { d = 2, apart = 1e9 } } do
            local points = support.matrix(1500, case.d, 5, function(i) return i % 2 * case.apart + support.normal() end)
            local start = { table.unpack(points, 1, 30) }
            local means = start
            for _ = 1, 25 do
                means = lloyd(points, means)
            end
            local data = radial.dataset(points)
            local mix = radial.mixture(data, { method = "kmeans", init = start, iterations = 25, tolerance = 0 })
            for j, mean in ipairs(means) do
                assert.near(mean[2], mix.means[j][2], 1e-12 * (1 + case.apart))
            end
            for i, cluster in ipairs(mix:assign(data):column(1)) do
                assert.equal(nearest_to(points[i], means), cluster)
            end
        end
    end)

    it("assigns incomplete rows among many centres as it does one at a time", function()
        local points = support.matrix(600, 16, 3)
        local mix = radial.mixture(radial.dataset(points), { method = "kmeans", k = 20, scale = true })
        for _, gap in ipairs { points[500][3], 0 / 0 } do
            points[500][3] = gap
            for i, cluster in ipairs(mix:assign(radial.dataset(points)):column(1)) do
                assert.equal(mix:assign(points[i]), cluster)
            end
        end
    end)

    it("finds every blob of a grid from its own seeds", function()
        local grid = support.matrix(25, 2, 0, function(j, a) return a == 1 and (j - 1) // 5 or (j - 1) % 5 end)
        for seed = 1, 10 do
            local data = radial.blobs { centers = grid, n = 2000, sd = 0.08, seed = seed }
            assert.is_true(radial.mixture(data, { method = "kmeans", k = 25, seed = seed }):evaluate(data).ari > 0.99)
        end
    end)

    it("counts a weight as repeated rows", function()
        local points, repeated = support.matrix(300, 2, 1), {}
        for i, x in ipairs(points) do
            for _ = 1, i % 4 do
                repeated[#repeated + 1] = { x[1], x[2] }
            end
            x[3] = 0.1 * (i % 4)
        end
        local options = { method = "kmeans", init = { { 0, 1 }, { 1, 0 }, { -1, -1 } } }
        local weighted = radial.mixture(radial.dataset(points, { weights = 3 }), options)
        local plain = radial.mixture(radial.dataset(repeated), options)
        close(plain.means, weighted.means)
        close(plain.covariances, weighted.covariances)
    end)

    it("moves a centre that has no rows to where it is needed", function()
        local data = radial.dataset { 0, 0.1, 5, 5.1, 9, 9.1 }
        local means = radial.mixture(data, { method = "kmeans", init = { { 0 }, { 1e3 }, { 7 } } }).means
        table.sort(means, function(p, q) return p[1] < q[1] end)
        close({ { 0.05 }, { 5.05 }, { 9.05 } }, means)
    end)

    it("finds rare distinct rows that a sample would miss", function()
        local values = support.matrix(100000, 1, 0, function(i) return i == 777 and 1 or i == 99999 and 2 or 0 end)
        close({ { 0 }, { 1 }, { 2 } }, radial.mixture(radial.dataset(values), { method = "kmeans", k = 3 }).means)
    end)

    it("keeps its variance beside a far outlier", function()
        local data = radial.dataset(support.matrix(3000, 1, 1, function(i)
            return i == 5 and 99999999 or support.normal() + 20 * (i % 3)
        end))
        assert.near(1, radial.mixture(data, { method = "kmeans", k = 4 }).covariances[1][1][1], 0.1)
    end)

    it("refuses options that it would ignore", function()
        local data = radial.dataset { 1, 2, 3, 4 }
        support.fails(function() radial.mixture(data, { method = "kmeans", k = 2, rate = 1 }) end, "'rate'")
        support.fails(function() radial.mixture(data, { method = "kmeans", k = 3, max_k = 2 }) end, "max_k")
    end)

    it("skips incomplete rows, and says so", function()
        local data = radial.dataset { { 0, 0 }, { 0, 2 }, { 100, 0 / 0 }, { 8, 8 } }
        local mix = radial.mixture(data, { method = "kmeans", k = 2 })
        close({ { 0, 1 }, { 8, 8 } }, mix.means)
        assert.matches("skipped", mix.report.notes[1])
    end)
end)

describe("a method that places centres", function()
    local rows = support.matrix(300, 3, 1, function(i, a) return a == 3 and i or support.normal() + 5 * (i % 2) end)
    local data = radial.dataset(rows)

    for _, method in ipairs { "kmeans", "cl", "sbc", "lbfc" } do
        it("by " .. method .. " names an input whose units drown the rest", function()
            local function named(scale)
                local options = { method = method, k = method ~= "sbc" and 2 or nil, scale = scale }
                for _, note in ipairs(radial.mixture(data, options).report.note_codes) do
                    if note.code == "column_dominates" then
                        return note.column
                    end
                end
            end
            assert.same({ "x3" }, { named(nil), (named(true)), (named(false)) })
        end)
    end

    it("by sbc does not make each of a few rows a cluster", function()
        local few = support.matrix(9, 4, 1, function(i, a) return support.normal() + (a == 1 + i % 3 and 20 or 0) end)
        assert.equal(3, radial.mixture(radial.dataset(few), { method = "sbc" }).k)
    end)
end)
