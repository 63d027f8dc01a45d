-- The results of the two papers, over many seeds.
local radial = require "radial"
local support = require "support"

local SETS = { XOR = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }, FIVE = support.FIVE }
local STARTS = {
    { 3.1, 3.5 }, { 3.3, 3.5 }, { 3.5, 3.5 }, { 3.1, 3.1 }, { 3.3, 3.1 }, { 3.5, 3.1 },
}

local function draw(centers, seed, sd)
    return radial.blobs { centers = centers, n = 100 * #centers, sd = sd or 0.2, seed = seed }
end

local function at_least(least, seeds, holds)
    local count = 0
    for seed = 1, seeds do
        count = count + (holds(seed) and 1 or 0)
    end
    assert(count >= least * seeds, ("only %d of %d seeds"):format(count, seeds))
end

local function recovers(mix, centers)
    local found = 0
    for _, center in ipairs(centers) do
        for _, mean in ipairs(mix.means) do
            if (mean[1] - center[1]) ^ 2 + (mean[2] - center[2]) ^ 2 < 0.15 ^ 2 then
                found = found + 1
                break
            end
        end
    end
    return mix.k == #centers and found == #centers
end

describe("choosing K", function()
    for name, centers in pairs(SETS) do
        it("by the adaptive gradient recovers " .. name, function()
            at_least(0.9, 50, function(seed)
                local mix = radial.mixture(draw(centers, seed), { method = "byy", seed = seed })
                return recovers(mix, centers)
            end)
        end)

        for _, case in ipairs { { "harmony", 0.2 }, { "harmony", 0.3 }, { "sbc" }, { "lbfc" } } do
            it(("by %s counts %s at sd %g"):format(case[1], name, case[2] or 0.2), function()
                at_least(0.95, 50, function(seed)
                    local data = draw(centers, seed, case[2])
                    return radial.mixture(data, { method = case[1], seed = seed }).k == #centers
                end)
            end)
        end
    end

    it("by the adaptive gradient as printed keeps every component", function()
        local options = { method = "byy", safeguards = false, rate = 0.1, prune = 0.01 }
        assert.equal(8, radial.mixture(draw(SETS.XOR, 1), options).k)
    end)

    for rate, kept in pairs { [0.0001] = 6, [0.001] = 5, [0.005] = 4 } do
        it(("by RPCL at r = %g keeps %d of the printed starts"):format(rate, kept), function()
            at_least(0.9, 200, function(seed)
                local options = { method = "rpcl", init = STARTS, rival_rate = rate, seed = seed }
                local mix = radial.mixture(draw(SETS.FIVE, seed), options)
                local report = mix.report
                assert.equal(5000, report.trace_steps[#report.trace_steps])
                assert.equal(6 - mix.k, #report.expelled)
                return mix.k == kept
            end)
        end)
    end

    it("is beyond plain competitive learning, whose first winner takes all", function()
        local data = draw(SETS.FIVE, 1)
        assert.equal(5, #radial.mixture(data, { method = "cl", init = STARTS }).report.expelled)
        assert.equal(0, #radial.mixture(data, { method = "fscl", init = STARTS }).report.expelled)
    end)
end)

describe("a network from the adaptive gradient and LMS", function()
    it("classifies noisy XOR almost as well as can be", function()
        local total = 0
        at_least(0.9, 50, function(seed)
            local train, test = radial.noisy_xor { n = 800, seed = seed }:split(400)
            local mix = radial.mixture(train, { method = "byy", seed = seed })
            local net = radial.rbf(train, { method = "lms", centers = mix })
            local outputs, right = net:predict(test):column "y", 0
            for i, y in ipairs(test:column "y") do
                right = right + ((outputs[i] > 0.5) == (y == 1) and 1 or 0)
            end
            total = total + right
            return right >= 399
        end)
        assert.is_true(total / (50 * 400) >= 0.9985)
    end)

    it("predicts Mackey-Glass better than published", function()
        local series = radial.mackey_glass { n = 1124 }:slice(101, 1124)
        local train, test = series:lagged { lags = { 18, 12, 6, 0 }, horizon = 6 }:split(500)
        local errors = {}
        at_least(0.9, 50, function(seed)
            local mix = radial.mixture(train, { method = "byy", seed = seed })
            errors[seed] = radial.rbf(train, { method = "lms", centers = mix }):evaluate(test).mse
            return errors[seed] <= 0.0033
        end)
        table.sort(errors)
        assert.is_true(errors[26] <= 0.002)
    end)
end)

describe("the scatter matrices", function()
    local function mean_of(rows)
        local mean = { 0, 0, 0 }
        for _, row in ipairs(rows) do
            for a = 1, 3 do
                mean[a] = mean[a] + row[a] / #rows
            end
        end
        return mean
    end

    local function add_outer(sum, weight, x, mean)
        for a = 1, 3 do
            for b = 1, 3 do
                sum[a][b] = sum[a][b] + weight * (x[a] - mean[a]) * (x[b] - mean[b])
            end
        end
    end

    it("follow their definitions, and S = S_W + S_B", function()
        local rows = support.matrix(300, 3, 1, function(i, a)
            return support.normal() + i % 3 * a + 10
        end)
        local data = radial.dataset(rows)
        local mix = radial.mixture(data, { method = "fscl", k = 4 })
        local clusters, overall, sums = { {}, {}, {}, {} }, mean_of(rows), {}
        for _, name in ipairs { "total", "within", "between" } do
            sums[name] = { { 0, 0, 0 }, { 0, 0, 0 }, { 0, 0, 0 } }
        end
        for i, cluster in ipairs(mix:assign(data):column(1)) do
            table.insert(clusters[cluster], rows[i])
        end
        for _, members in ipairs(clusters) do
            local mean = mean_of(members)
            add_outer(sums.between, #members, mean, overall)
            for _, row in ipairs(members) do
                add_outer(sums.within, 1, row, mean)
                add_outer(sums.total, 1, row, overall)
            end
        end
        local scatter, scores, traces = mix:scatter(data), mix:evaluate(data), {}
        for _, name in ipairs { "total", "within", "between" } do
            support.close(sums[name], scatter[name], 1e-10, name)
            traces[name] = sums[name][1][1] + sums[name][2][2] + sums[name][3][3]
        end
        for a = 1, 3 do
            for b = 1, 3 do
                support.close(sums.total[a][b], scatter.within[a][b] + scatter.between[a][b], 1e-10)
            end
        end
        support.close({ traces.within, traces.between }, { scores.within, scores.between }, 1e-10)
        support.close(traces.within * traces.between / traces.total, scores.sphericity, 1e-10)
    end)

    -- Each k is fitted and measured on its own here: SBC's curve is monotone by construction.
    it("obey the three propositions as k grows", function()
        for seed = 1, 10 do
            local data, last, falls = draw(SETS.FIVE, seed), nil, 0
            local curve = radial.mixture(data, { method = "sbc", seed = seed }).report.candidates
            for k = 1, 10 do
                local mix = radial.mixture(data, { method = "kmeans", k = k, seed = seed })
                local scores = mix:evaluate(data)
                assert.is_true(not last or scores.within < last.within)
                assert.is_true(not last or scores.between > last.between)
                if last and last.between > last.within then
                    assert.is_true(scores.sphericity < last.sphericity)
                    assert.is_true(curve[k].sphericity <= curve[k - 1].sphericity)
                    falls = falls + 1
                end
                support.close(scores.within + scores.between, curve[k].within + curve[k].between)
                if k == 5 then
                    support.close(scores.sphericity, curve[k].sphericity, 0.01)
                end
                last = scores
            end
            assert.is_true(falls >= 7)
        end
    end)
end)
