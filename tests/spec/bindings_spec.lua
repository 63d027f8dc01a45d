local radial = require "radial"
local support = require "support"
local close, fails = support.close, support.fails

local function pets()
    return radial.dataset(
        { { 1, 4.5, "cat" }, { 2, 0 / 0, "dog" }, { 3, 9.5, 0 / 0 } },
        { names = { "id", "mass", "kind" }, target = "kind" }
    )
end

local function two_bumps()
    return radial.rbf {
        centers = { { 0, 0 }, { 1, 2 } },
        widths = { 1, { 2, 4 } },
        weights = { 3, -1 },
        bias = 0.5,
        names = { "a", "b" },
    }
end

local function two_clusters()
    return radial.mixture {
        weights = { 3, 1 },
        means = { { 0, 0 }, { 9, 9 } },
        covariances = { 1, { 2, 3 } },
    }
end

local function fit(data, on_step)
    return radial.mixture(
        data,
        { method = "em", k = 3, iterations = 8, tolerance = 0, on_step = on_step }
    )
end

describe("cells", function()
    it("keep their types on the way through", function()
        local data = pets()
        assert.same({ 1, 4.5, "cat" }, data:row(1))
        assert.equal("integer", math.type(data:column "id"[3]))
        assert.equal("float", math.type(radial.dataset({ 1, 2.5 }):row(1)[1]))
        assert.equal(math.maxinteger, radial.dataset({ 1, math.maxinteger }):row(2)[1])
        for _, missing in ipairs { data:row(2)[2], data:column(3)[3] } do
            assert.is_true(missing ~= missing)
        end
    end)

    it("come back whole from a long column", function()
        local rows = support.matrix(1300, 2, 1)
        local column = radial.dataset(rows):column(2)
        assert.equal(1300, #column)
        for i, row in ipairs(rows) do
            assert.equal(row[2], column[i])
        end
    end)

    it("may be given as records, which leave out what is missing", function()
        local data = radial.dataset { { size = 1 }, { size = 2, color = "red" } }
        assert.same({ "color", "size" }, data.names)
        assert.same({ "red", 2 }, data:row(2))
        assert.equal(1, data:summary().color.missing)
    end)

    it("reach a callback by name and by position", function()
        local data = pets():add {
            twice = function(row, i)
                return row.id + row[1] + 10 * i
            end,
        }
        assert.same({ 12, 24, 36 }, data:column "twice")
        local dogs = data:where(function(row)
            return row.kind == "dog"
        end)
        assert.same({ 2 }, dogs:column "id")
    end)
end)

describe("roles", function()
    it("take names, positions and lists", function()
        local data = pets():with { target = { 2, "id" }, inputs = 3 }
        assert.same({ "mass", "id" }, data.targets)
        assert.same({ "kind" }, data.inputs)
        assert.same({}, data:with({ target = false }).targets)
    end)

    it("take weights as a column or as numbers, without overwriting a column", function()
        assert.equal("id", pets():with({ weights = 1 }).weights)
        local data = radial.dataset({ 1, 5 }, { names = { "weights" }, weights = { 3, 1 } })
        assert.same({ 1, 5 }, data:column "weights")
        close({ { 2 } }, radial.mixture(data, { k = 1 }).means)
    end)
end)

describe("one row", function()
    it("gives what a dataset of that row gives", function()
        local net, mix = two_bumps(), two_clusters()
        local expected = net:predict(radial.dataset({ { 0.5, 0.25 } }, { names = { "a", "b" } }))
            :row(1)[1]
        close(expected, net:predict { 0.5, 0.25 })
        close(expected, net:predict { b = 0.25, a = 0.5, other = "ignored" })
        close(expected, net:predict(setmetatable({ a = 0.5, b = 0.25 }, {})))
        assert.equal("integer", math.type(mix:assign { 8, 8 }))
        close(mix:posterior(radial.dataset { { 4, 4 } }):row(1), mix:posterior { x1 = 4, x2 = 4 })
    end)

    it("may leave out the columns that the fit ignored", function()
        local data = radial.dataset(
            { { 1, 4, 2 }, { 2, 4, 5 }, { 3, 4, 8 }, { 4, 4, 9 } },
            { target = 3 }
        )
        local net = radial.rbf(data, { units = 2, method = "linear" })
        assert.same({ "x1" }, net.inputs)
        assert.equal(net:predict { 2.5, 4 }, net:predict { 2.5 })
        assert.equal(net:predict { 2.5 }, net:predict(2.5))
    end)

    it("gives an array for several outputs", function()
        local net =
            radial.rbf { centers = { 0 }, widths = 1, weights = { { 1, 2 } }, bias = { 10, 20 } }
        close({ 11, 22 }, net:predict { 0 })
    end)
end)

describe("a model from parameters", function()
    it("shows them in full", function()
        local mix, net = two_clusters(), two_bumps()
        close({ 0.75, 0.25 }, mix.weights)
        close({ { { 1, 0 }, { 0, 1 } }, { { 2, 0 }, { 0, 3 } } }, mix.covariances)
        close({ { 1, 1 }, { 2, 4 } }, net.widths)
        close({ 3, -1 }, net.weights)
        close(0.5, net.bias)
    end)
end)

describe("objects", function()
    it("describe themselves", function()
        assert.equal("dataset: 3 rows; inputs id, mass; target kind", tostring(pets()))
        assert.matches("^mixture: 2 components over x1, x2", tostring(two_clusters()))
        assert.matches("^rbf: 2 gaussian units from a, b to ", tostring(two_bumps()))
        assert.matches("x4 and 96 more$", tostring(radial.dataset(support.matrix(1, 100, 1))))
    end)

    it("can be told apart, but not changed or misspelt", function()
        local net = two_bumps()
        assert.equal("rbf", radial.type(net))
        assert.is_nil(radial.type(io.stdout))
        assert.is_nil(net.k)
        fails(function()
            return net.centres
        end, "'centres'", "'centers'")
        fails(function()
            net.units = 3
        end, "cannot be changed")
    end)

    it("are unusable once closed, while their views live on", function()
        local kept, view
        do
            local data <close> = pets()
            kept, view = data, data:slice(2, 3)
        end
        fails(function()
            return #kept
        end, "closed dataset")
        kept:close()
        assert.equal("dog", view:row(1)[3])
    end)

    for _, mode in ipairs { "incremental", "generational" } do
        it("are collected in time in " .. mode .. " mode, even after a long life", function()
            local previous = collectgarbage(mode)
            local start, peak, recent = radial.memory(), 0, {}
            local allowed = 8e6 + 2 * 1024 * collectgarbage "count" + start
            for i = 1, 3 * allowed // 8e5 do
                recent[i % 3] = radial.mackey_glass { n = 100000 }
                peak = math.max(peak, radial.memory())
            end
            collectgarbage(previous)
            assert.equal(100000, #recent[0])
            assert.is_true(peak - start < allowed)
        end)
    end
end)

describe("on_step", function()
    it("hears each step, and stops the fit by returning false", function()
        local heard = {}
        local mix = fit(radial.noisy_xor { n = 200 }, function(step)
            heard[#heard + 1] = step.iteration
            return step.iteration < 3
        end)
        assert.same({ 1, 2, 3 }, heard)
        assert.is_false(mix.report.converged)
    end)

    it("has its error rethrown as it was, with nothing left behind", function()
        local data, thrown = radial.noisy_xor { n = 200 }, {}
        collectgarbage()
        local before = radial.memory()
        local _, caught = pcall(fit, data, function()
            error(thrown)
        end)
        assert.equal(thrown, caught)
        assert.equal(before, radial.memory())
    end)

    it("may close the data, and run fits of its own", function()
        local data = radial.noisy_xor { n = 200 }
        local expected = fit(data).means
        local mix = fit(data, function()
            data:close()
            collectgarbage()
            assert.equal(3, fit(radial.noisy_xor { n = 50 }).k)
        end)
        assert.same(expected, mix.means)
    end)

    it("may not yield, recurse for ever or change the threads", function()
        local data = radial.noisy_xor { n = 20 }
        local function recurse()
            fit(data, recurse)
        end
        fails(recurse, "stack overflow")
        fails(
            coroutine.wrap(function()
                fit(data, coroutine.yield)
            end),
            "yield"
        )
        fails(function()
            fit(data, function()
                radial.threads(2)
            end)
        end, "during a fit")
    end)
end)
