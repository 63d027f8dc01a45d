-- Scores, thresholds and explanations, against their definitions worked out pair by pair.
local support = require "support"

local close = support.close

-- Rows of x (with many ties), a class that depends on it, and a weight.
local function labelled(n, classes, seed)
    math.randomseed(seed)
    local rows = {}
    for i = 1, n do
        local class = math.min(math.random(classes), math.random(classes))
        rows[i] = { math.floor(2 * (class + support.normal())), "c" .. class, math.random(0, 9) / 7 }
    end
    return radial.dataset(rows, { names = { "x", "y", "w" }, target = "y", weights = "w" })
end

local function by_definition(net, data, class, threshold)
    local p, truth, w = net:probabilities(data):column(class), data:column "y", data:column "w"
    local labels = net:predict(data, threshold and { class = class, threshold = threshold }):column(1)
    local wins, pairs_, precisions, positives, given, right = 0, 0, 0, 0, 0, 0
    for i = 1, #data do
        given = given + (labels[i] == class and w[i] or 0)
        if threshold then
            assert.equal(p[i] >= threshold, labels[i] == class)
        end
        if truth[i] == class and w[i] > 0 then
            local above, hits = 0, 0
            for j = 1, #data do
                local other = truth[j] ~= class and w[i] * w[j] or 0
                wins = wins + other * (p[i] > p[j] and 1 or p[i] == p[j] and 0.5 or 0)
                pairs_, above = pairs_ + other, above + (p[j] >= p[i] and w[j] or 0)
                hits = hits + (p[j] >= p[i] and truth[j] == class and w[j] or 0)
            end
            precisions, positives = precisions + w[i] * hits / above, positives + w[i]
            right = right + (labels[i] == class and w[i] or 0)
        end
    end
    return { wins / pairs_, precisions / positives, given > 0 and right / given or 0, right / positives }
end

local function four(scores)
    return { scores.auc, scores.average_precision, scores.precision, scores.recall }
end

describe("net:evaluate", function()
    it("ranks and counts as the definitions do, with ties and weights", function()
        for classes = 2, 4 do
            local data = labelled(200, classes, classes)
            local net, means = radial.rbf(data, { method = "tail" }), { 0, 0, 0, 0 }
            for _, class in ipairs(net.classes) do
                local expected = by_definition(net, data, class)
                close(expected, four(net:evaluate(data, { class = class })))
                local decision = { class = class, threshold = 0.3 }
                close(by_definition(net, data, class, 0.3), four(net:evaluate(data, decision)))
                for i, value in ipairs(expected) do
                    means[i] = means[i] + value / classes
                end
            end
            close(classes > 2 and means or by_definition(net, data, "c2"), four(net:evaluate(data)))
        end
    end)

    it("counts rows in the confusion matrix, whatever they weigh", function()
        local data = labelled(100, 2, 1)
        local net = radial.rbf(data, { method = "tail" })
        local counted = data:where(function(row) return row.w > 0 end)
        local expected, labels = { { 0, 0 }, { 0, 0 } }, net:predict(counted):column(1)
        for i, truth in ipairs(counted:column "y") do
            local row, column = tonumber(truth:sub(2)), tonumber(labels[i]:sub(2))
            expected[row][column] = expected[row][column] + 1
        end
        assert.same(expected, net:evaluate(data).confusion)
        assert.equal(#counted, net:evaluate(data).rows)
    end)

    it("gives the scores of the mean, or of the shares, as the baseline", function()
        local rows = { { 0, 1, 1 }, { 1, 2, 1 }, { 2, 0 / 0, 5 }, { 3, 6, 2 } }
        local numbers = radial.dataset(rows, { target = 2, weights = 3 })
        local zero = radial.rbf { centers = { { 0 } }, widths = 1, weights = { 0 } }
        local scores = zero:evaluate(numbers)
        close({ 77 / 4, 15 / 4, 1 - 77 / 20.75 }, { scores.mse, scores.mae, scores.r2 })
        close({ 20.75 / 4, 9 / 4, 0 }, { scores.baseline.mse, scores.baseline.mae, scores.baseline.r2 })

        local labels = radial.dataset({ { 1, "a" }, { 2, "b" }, { 3, "b" }, { 4, "b" } }, { target = 2 })
        scores = radial.rbf(labels, { method = "tail" }):evaluate(labels)
        assert.equal("a", scores.class) -- the rare one
        close({ 0.5, 0.25, 0, 0 }, four(scores.baseline))
        local entropy = -0.25 * math.log(0.25) - 0.75 * math.log(0.75)
        close({ 0.75, entropy }, { scores.baseline.accuracy, scores.baseline.log_loss })
    end)

    it("scores a table of several batches as it does the parts", function()
        local data = radial.blobs { centers = { { 0 }, { 1 } }, n = 300000, sd = 1 }
        local net = radial.rbf(data:slice(1, 500), { method = "tail", task = "classify" })
        local first, second = data:split(0.5)
        local halves = (net:evaluate(first).log_loss + net:evaluate(second).log_loss) / 2
        close(halves, net:evaluate(data).log_loss)
        close(0.76025, net:evaluate(data).auc, 0.003) -- the normal distribution at 1 / sqrt 2
    end)

    it("gives no recall for a class that no row has, so as not to lower a mean over folds", function()
        local data = labelled(90, 3, 2)
        local others = data:where(function(row) return row.y ~= "c3" end)
        assert.same({}, four(radial.rbf(data, { method = "tail" }):evaluate(others, { class = "c3" })))
    end)

    it("lists thresholds that do what they say", function()
        local data = labelled(150, 3, 5)
        local net = radial.rbf(data, { method = "tail" })
        local list = net:thresholds(data, { class = "c2" })
        for i = 1, #list do
            local threshold, precision, recall = table.unpack(list:row(i))
            local scores = net:evaluate(data, { class = "c2", threshold = threshold })
            close({ scores.precision, scores.recall }, { precision, recall })
        end
        close({ 1, 1, 1 }, { table.unpack(list:row(#list), 3) })
    end)

    it("names what is wrong with a class or a threshold", function()
        local data = labelled(60, 3, 1)
        local net = radial.rbf(data, { method = "tail" })
        assert.equal("c3", net:predict({ x = -9 }, { class = "c3", threshold = 0 }))
        for cause, options in pairs {
            ["unknown class 'c9'"] = { class = "c9", threshold = 0.5 },
            ["name the class"] = { threshold = 0.5 },
            ["give both"] = { class = "c1" },
            ["from 0 to 1"] = { class = "c1", threshold = 30 },
        } do
            support.fails(function() net:predict(data, options) end, cause)
        end
        local strange = radial.dataset({ { 1, "c1" }, { 1, "d1" } }, { names = { "x", "y" } })
        support.fails(function() net:evaluate(strange) end, "row 2", "'d1' was not seen")
    end)
end)

describe("a network's explanation", function()
    local rows = support.matrix(1500, 4, 1)
    for i, row in ipairs(rows) do
        row[4] = i % 4 == 0 and "rare" or "usual"
        row[5] = 2 * row[1] + row[2] + (row[4] == "rare" and 8 or 0) + support.normal()
    end
    local data = radial.dataset(rows, { names = { "a", "b", "noise", "kind", "y" }, target = "y" })
    local train, test = data:split(0.5)
    local net = radial.rbf(train, { method = "tail" })

    it("finds twice each term's variance as its importance, within the error", function()
        local found = net:importance(test)
        local slopes = net:gradient { 0, 0, 0, "rare" }
        local a, b = 2 * slopes.a ^ 2, 2 * slopes.b ^ 2
        for i, expected in ipairs { { "kind", 24 }, { "a", a }, { "b", b }, { "noise", 0 } } do
            assert.equal(expected[1], found[i].name)
            assert.is_true(math.abs(found[i].importance - expected[2]) <= 3 * found[i].sd)
            assert.is_true(found[i].sd < 0.1 * expected[2] + 0.05)
        end
        assert.equal(4, #found)
        assert.same(found, support.with_threads(3, function() return net:importance(test) end))
    end)

    it("gives an error that matches the spread over fresh rows", function()
        local sum, squares, claimed, parts = 0, 0, 0, 25
        for _, part in data:folds(parts) do
            for _, entry in ipairs(net:importance(part)) do
                local counts = entry.name == "a" and 1 / parts or 0
                sum, squares = sum + counts * entry.importance, squares + counts * entry.importance ^ 2
                claimed = claimed + counts * entry.sd
            end
        end
        close(1, claimed / math.sqrt(squares - sum ^ 2), 0.4)
    end)

    it("weighs several targets alike, whatever their units", function()
        local both = data:add { big = function(row) return 1e6 * row.noise end }
            :with { inputs = { "a", "b", "noise", "kind" }, target = { "y", "big" } }
        local linear, falls = radial.rbf(both, { method = "tail" }), {}
        for _, entry in ipairs(linear:importance(both)) do
            falls[entry.name] = entry.importance / linear:evaluate(both).baseline.mse
        end
        close({ 1, 12 / 18 }, { falls.noise, falls.kind }, 0.1) -- the fall in the mean of the two r2
    end)

    it("puts dates in order", function()
        local days = {}
        for i = 1, 200 do
            days[i] = { os.date("!%d/%m/%Y", 86400 * (18000 + i * 7 % 200)), i * 7 % 200 }
        end
        local dated = radial.dataset(days, { target = 2 })
        local effect, kind = radial.rbf(dated, { method = "tail" }):effect(dated, 1)
        assert.same({ "dates", 32 }, { kind, #effect })
        for i, mean in ipairs(effect:column(2)) do
            assert.is_true(math.abs(1 + 197 * (i - 1) / 31 - mean) < 2)
        end
    end)

    it("gives the mean prediction at each value, in order", function()
        for _, name in ipairs { "a", "kind" } do
            local effect = net:effect(test, name)
            assert.same({ name, "y" }, effect.names)
            local values = effect:column(1)
            for i, value in ipairs(values) do
                local set = test:add { [name] = function() return value end }
                close(net:predict(set):summary().y.mean, effect:row(i)[2], 1e-9)
                assert.is_true(name == "kind" or i == 1 or value > values[i - 1])
            end
        end
        assert.same({ "usual", "rare" }, net:effect(test, "kind"):column(1))
        support.fails(function() net:effect(test, "knid") end, "'kind'")
    end)
end)

describe("mix:describe", function()
    it("gives the rows' own counts and means, and what sets each cluster apart", function()
        local rows, sum = support.matrix(300, 2, 1), 0
        for i, row in ipairs(rows) do
            row[1] = i <= 100 and math.exp(row[1]) or 100 + row[1]
            row[3], row[4] = i <= 90 and "north" or "south", i % 2 == 0 and "even" or "odd"
            sum = sum + (i <= 100 and row[1] or 0)
        end
        local data = radial.dataset(rows, { names = { "size", "noise", "region", "parity" } })
        local found = radial.mixture(data, { method = "kmeans", k = 2 }):describe(data)
        assert.same({ 100, 200, 300 }, { found[1].rows, found[2].rows, found.overall.rows })
        close({ sum / 100, 1 }, { found[1].means.size, found[1].stability })
        close(data:summary().size.mean, found.overall.means.size)
        local level, size = table.unpack(found[1].traits)
        assert.same({ 2, "north", "size" }, { #found[1].traits, level.level, size.column })
        close({ 0.9, 0.3, 2 * math.asin(math.sqrt(0.9)) }, { level.value, level.overall, level.score })
    end)

    it("sees a difference past a stray", function()
        local rows = support.matrix(400, 1, 1, function(i) return i % 2 * 10 + support.normal() end)
        rows[2][1] = -1e6
        local mix = radial.mixture { means = { { 0 }, { 10 } }, covariances = 1 }
        close(2, mix:describe(radial.dataset(rows), { resamples = 0 })[2].traits[1].score, 0.05)
    end)

    it("finds the pieces of one cloud unstable", function()
        local cloud = radial.dataset(support.matrix(400, 6, 2))
        local mix = radial.mixture(cloud, { method = "kmeans", k = 4 })
        for _, cluster in ipairs(mix:describe(cloud)) do
            assert.is_true(cluster.stability < 0.6)
        end
        assert.is_nil(mix:describe(cloud, { resamples = 0 })[1].stability)
    end)
end)
