-- The methods that choose a network's size, and what they say of its errors.
local radial = require "radial"
local support = require "support"
local normal, close = support.normal, support.close

local function surface(x)
    return math.sin(2 * x[1]) + x[2] ^ 2 / 2
end

-- Rows of `d` inputs, uniform on [-1, 1] x 1.7, and then whatever `f` returns.
local function draw(n, d, seed, f)
    local rows = support.matrix(n, d, seed, function() return 3.4 * math.random() - 1.7 end)
    for _, row in ipairs(rows) do
        local values = { f(row) }
        table.move(values, 1, #values, d + 1, row)
    end
    return rows
end

local function table_of(rows)
    return radial.dataset(rows, { target = #rows[1] })
end

local function noisy(sd, f)
    return function(x) return (f or surface)(x) + sd * normal() end
end

local function predictions(net, data)
    return net:predict(data):column(1)
end

local function coverage(net, data, level)
    local bounds, y = net:interval(data, level), data:column(data.targets[1])
    local lower, upper, inside = bounds:column "lower", bounds:column "upper", 0
    for i = 1, #y do
        inside = inside + (lower[i] <= y[i] and y[i] <= upper[i] and 1 or 0)
    end
    return inside / #y
end

local function below(limit, value)
    assert.is_true(value < limit, ("%.4g is not below %.4g"):format(value, limit))
end

local rows = draw(200, 2, 1, noisy(0.1))
local train, truth = table_of(rows), table_of(draw(1000, 2, 2, surface))
local usual = radial.rbf(train)

describe("a network", function()
    for _, method in ipairs { "auto", "linear", "lm", "lbfgs" } do
        it("by " .. method .. " comes closer to the truth than the noise", function()
            local net = radial.rbf(table_of(draw(600, 2, 1, noisy(0.1))), { method = method, max_units = 32 })
            below(0.05, net:evaluate(truth).rmse)
        end)
    end

    -- In a process of its own, whose threads show that the work was shared.
    local ON_THREADS = [[
        radial.threads(1)
        local data = radial.noisy_xor { n = 3000 }
        local function model(threads)
            local path = arg[1] .. threads
            radial.threads(threads)
            radial.rbf(data, %s):save(path)
            return io.open(path):read "a"
        end
        local function running() return tonumber(io.open("/proc/self/status"):read("a"):match "Threads:%%s*(%%d+)") end
        local alone, before = model(1), running()
        print(model(7) == alone, running() > before)
    ]]
    for _, options in ipairs {
        "{ max_units = 32, iterations = 3 }", "{ max_units = 32, task = 'classify' }",
        "{ method = 'linear', units = 48 }", "{ method = 'lm', units = 12, iterations = 3 }",
        "{ method = 'lbfgs', units = 40, iterations = 3 }",
    } do
        it("is the same on any threads, with " .. options, function()
            local script = support.file("threads.lua", ON_THREADS:format(options))
            assert.equal("true\ttrue\n", (support.run(("%s/radial %s %s"):format(support.build, script, script))))
        end)
    end

    for _, kernel in ipairs { "multiquadric", "inverse_multiquadric", "thin_plate", "cubic", "matern" } do
        it("trains with the kernel " .. kernel, function()
            below(0.09, radial.rbf(train, { kernel = kernel, max_units = 32 }):evaluate(truth).rmse)
        end)
    end

    it("reports the size that it returns, which is no more than the rows", function()
        local listed = false
        for _, candidate in ipairs(usual.report.candidates) do
            listed = listed or candidate.units == usual.units and candidate.score > 0.005 and candidate.score < 0.03
        end
        assert.is_true(listed and usual.units <= #train)
    end)

    it("predicts Mackey-Glass a hundred times better than the paper", function()
        local series = radial.mackey_glass { n = 1124 }:slice(101, 1124)
        local past, future = series:lagged { lags = { 18, 12, 6, 0 }, horizon = 6 }:split(500)
        below(3e-5, radial.rbf(past):evaluate(future).mse)
    end)

    it("does not give up on structure that only many units can show", function()
        local function ripples(x) return math.sin(7 * x[1]) * math.sin(7 * x[2]) end
        local net = radial.rbf(table_of(draw(1000, 2, 1, noisy(0.1, ripples))))
        below(0.15, net:evaluate(table_of(draw(500, 2, 2, ripples))).rmse)
    end)

    it("gains from rows beyond those that it searches on", function()
        local function error_with(n)
            return radial.rbf(table_of(draw(n, 2, 1, noisy(1))), { max_units = 32 }):evaluate(truth).rmse
        end
        below(error_with(10000) / 2, error_with(100000))
    end)

    it("comes near the error of a small parametric model where the rows are many", function()
        local function friedman(row)
            local function u(a) return row[a] / 3.4 + 0.5 end
            return 10 * math.sin(math.pi * u(1) * u(2)) + 20 * (u(3) - 0.5) ^ 2 + 10 * u(4) + 5 * u(5)
        end
        local n, parameters = 150000, 300
        local net = radial.rbf(table_of(draw(n, 8, 1, noisy(1, friedman))))
        below(math.sqrt(parameters / n), net:evaluate(table_of(draw(2000, 8, 2, friedman))).rmse)
    end)

    it("is no wilder than a line on a few rows of one, yet follows a clear curve", function()
        local function line(x) return 2 * x[1] + 1 end
        for n = 4, 15 do
            local data = table_of(draw(n, 1, n, noisy(0.5, line)))
            local new = table_of(draw(200, 1, 99, noisy(0.5, line)))
            local least_squares = radial.rbf(data, { method = "tail", ridge = 0 })
            below(1.5 * least_squares:evaluate(new).rmse, radial.rbf(data):evaluate(new).rmse)
        end
        close(1, radial.rbf(table_of(draw(12, 1, 1, function(x) return x[1] ^ 2 end))):predict { -1 }, 0.05)
    end)

    it("is nearly exact without noise", function()
        below(1e-3, radial.rbf(table_of(draw(120, 2, 1, surface))):evaluate(truth).rmse)
    end)

    it("finds nothing in pure noise", function()
        for seed = 1, 5 do
            local net = radial.rbf(table_of(draw(400, 4, seed, function() return normal() end)))
            below(math.sqrt(1.03 ^ 2 - 1), net:evaluate(table_of(draw(500, 4, 9, function() return 0 end))).rmse)
        end
    end)

    it("seldom keeps units where a line is right", function()
        local kept = 0
        for seed = 1, 20 do
            local function line(x) return seed % 2 * (x[1] - 2 * x[2]) + normal() end
            kept = kept + math.min(1, radial.rbf(table_of(draw(200, 4, seed, line))).units)
        end
        below(3, kept)
    end)

    it("is no worse than the autoregression that made a series", function()
        local values = { 0, 0 }
        math.randomseed(3)
        for t = 3, 600 do
            values[t] = 1.2 * values[t - 1] - 0.5 * values[t - 2] + normal()
        end
        local past, future = radial.dataset(values):lagged { lags = { 0, 1, 2 } }:split(0.8)
        local linear = radial.rbf(past, { method = "tail", ridge = 0 })
        below(1.02 * linear:evaluate(future).rmse, radial.rbf(past):evaluate(future).rmse)
    end)

    it("sets idle inputs aside", function()
        local net = radial.rbf(table_of(draw(250, 12, 1, noisy(0.1))))
        below(0.08, net:evaluate(table_of(draw(500, 12, 2, surface))).rmse)
        assert.truthy(table.concat(net.report.notes):find "the units ignore what showed no effect: 'x3', 'x4'")
    end)

    it("is unaffected by the columns' units", function()
        local function convert(row)
            return { row[1] * 2 ^ -40, row[2] * 2 ^ 30, row[3] * 2 ^ 50 }
        end
        local converted = {}
        for i, row in ipairs(rows) do
            converted[i] = convert(row)
        end
        local net = radial.rbf(table_of(converted))
        local query = convert { 0.3, -0.4, 0 }
        close(usual:predict { 0.3, -0.4 }, net:predict { query[1], query[2] } * 2 ^ -50, 1e-9)
    end)

    it("is the same with a constant column as without", function()
        local with = radial.rbf(table_of { { 1, 4, 2 }, { 2, 4, 5 }, { 3, 4, 8 } })
        local without = radial.rbf(table_of { { 1, 2 }, { 2, 5 }, { 3, 8 } })
        assert.equal(without:predict { 2.5 }, with:predict { 2.5, 4 })
        close(6.5, with:predict { 2.5, 4 }, 1e-4)
    end)

    it("fits two rows, and a constant target", function()
        close(5, radial.rbf(table_of { { 1, 2 }, { 2, 5 } }):predict { 2 }, 1e-3)
        close(3, radial.rbf(table_of(draw(30, 2, 1, function() return 3 end))):predict { 0, 9 })
    end)

    it("is the same when every record is given many times", function()
        local data = table_of(rows)
        local copies = table_of(support.matrix(20 * #rows, 3, 0, function(i, a)
            return rows[(i - 1) % #rows + 1][a]
        end))
        for _, method in ipairs { "auto", "ols" } do
            local once, often = radial.rbf(data, { method = method }), radial.rbf(copies, { method = method })
            assert.equal(once.units, often.units)
            close(once:evaluate(data).rmse, often:evaluate(data).rmse, 1e-3)
        end
    end)

    it("continues a constant series", function()
        local series = radial.dataset(support.matrix(50, 1, 0, function() return 4 end))
        close({ 4, 4, 4 }, radial.rbf(series:lagged()):forecast(series, 3):column(1))
    end)

    it("keeps a noisy target from blurring a clean one", function()
        local both = draw(300, 2, 1, function(x) return surface(x) + 0.01 * normal(), normal() end)
        local net = radial.rbf(radial.dataset(both, { target = { 3, 4 } }))
        local clean, noise = net:predict { 0.5, 0.5 }[1], net:predict { 0.5, 0.5 }[2]
        close(surface { 0.5, 0.5 }, clean, 0.02)
        close(0, noise, 0.3)
        assert.same({ "x3_lower", "x3_upper", "x4_lower", "x4_upper" }, net:interval(truth, 0.9).names)
    end)

    it("follows the heavier rows, whatever the weights' unit", function()
        local function fit(unit)
            local weighted = draw(300, 2, 1, function(x)
                local trusted = math.random() < 0.5
                return surface(x) + (trusted and 0.05 * normal() or 3), unit * (trusted and 1 or 1e-6)
            end)
            return radial.rbf(radial.dataset(weighted, { target = 3, weights = 4 }))
        end
        local net = fit(1)
        below(0.08, net:evaluate(truth).rmse)
        close(net:predict { 0, 1 }, fit(1024):predict { 0, 1 }, 1e-9)
    end)
end)

describe("the options", function()
    it("fix the size, the width and the tail", function()
        assert.equal(13, radial.rbf(train, { units = 13 }).units)
        below(11, radial.rbf(train, { max_units = 10 }).units)
        for _, method in ipairs { "auto", "linear", "lm", "lbfgs" } do
            local net = radial.rbf(train, { method = method, units = 5, width = { 0.7, 2 }, tail = "none" })
            close({ 0.7, 2 }, net.widths[5])
            assert.equal(0, net:predict { 1e3, 0 })
        end
    end)

    it("keep units round in the data's own units with scale = false", function()
        for _, method in ipairs { "auto", "lm" } do
            for _, width in ipairs(radial.rbf(train, { method = method, units = 6, scale = false }).widths) do
                close(width[1], width[2])
            end
        end
    end)

    it("give the ridge solution on given units", function()
        local centers, ridge = { { -1, 0 }, { 0, 1 }, { 1, -1 } }, 2.5
        local net = radial.rbf(train, { method = "linear", centers = centers, width = 0.8, ridge = ridge })
        close(centers, net.centers)
        local outputs = predictions(net, train)
        for j, c in ipairs(centers) do
            local pull = 0
            for i, row in ipairs(rows) do
                pull = pull + (row[3] - outputs[i]) * math.exp(-((row[1] - c[1]) ^ 2 + (row[2] - c[2]) ^ 2) / 1.28)
            end
            close(ridge * net.weights[j], pull, 1e-9)
        end
    end)

    for _, method in ipairs { "lm", "lbfgs" } do
        it("let " .. method .. " recover a known network", function()
            local known = radial.rbf {
                centers = { { -0.8, 0.3 }, { 0.9, -0.4 } }, widths = { { 0.5, 0.9 }, { 0.7, 0.4 } },
                weights = { 2, -1 },
            }
            local data = table_of(draw(200, 2, 1, function(x) return known:predict(x) end))
            local net = radial.rbf(data, { method = method, centers = { { -1, 0 }, { 1, 0 } } })
            close(known.centers, net.centers, 1e-4)
            close(known.widths, net.widths, 1e-4)
            local report = radial.rbf(train, { method = method, units = 6, iterations = 7, tolerance = 0 }).report
            assert.same({ 7, 7, false }, { report.iterations, #report.history, report.converged })
        end)
    end

    it("continue a network, with its units", function()
        local more = radial.rbf(table_of(draw(1000, 2, 5, noisy(0.1))), { init = usual })
        assert.equal(usual.units, more.units)
        below(usual:evaluate(truth).rmse, more:evaluate(truth).rmse)
        local again = radial.rbf(train, { init = usual })
        close(usual:evaluate(truth).rmse, again:evaluate(truth).rmse, 0.01)
        below(coverage(again, table_of(draw(2000, 2, 6, noisy(0.1))), 0.9), 0.84)
    end)

    it("stop a search, which keeps its best so far", function()
        local net = radial.rbf(train, { on_step = function() return false end })
        assert.same({ 1, false }, { net.report.iterations, net.report.converged })
        below(0.3, net:evaluate(truth).rmse)
        assert.equal(9, radial.rbf(train, { units = 9, time_limit = 1e-9 }).units)
    end)

    -- The work would take minutes. The bound is loose, for slow builds and busy machines.
    for name, case in pairs {
        ["many units"] = { 6000, 2, { units = 5000 } },
        ["many weights"] = { 6000, 2, { method = "linear", centers = support.matrix(5000, 2, 1), width = 1 } },
        ["many inputs"] = { 100, 4000, {} },
    } do
        it("keep to a time limit with " .. name, function()
            local data, options = table_of(draw(case[1], case[2], 1, noisy(0.1))), case[3]
            options.time_limit = 0.05
            local started = os.clock()
            local ok, net = pcall(support.with_threads, 1, function() return radial.rbf(data, options) end)
            assert.truthy((ok and table.concat(net.report.notes) or net):find "time limit")
            below(4, os.clock() - started)
        end)
    end

    it("are refused where they conflict", function()
        support.fails(function() radial.rbf(train, { units = 201 }) end, "201", "200 rows")
        support.fails(function() radial.rbf(train, { units = 9, max_units = 8 }) end, "max_units")
        support.fails(function() radial.rbf(train, { rate = 1 }) end, "rate")
        support.fails(function() radial.rbf(train, { init = usual, units = usual.units + 1 }) end, "init")
        support.fails(function() radial.rbf(train, { init = usual, task = "classify" }) end, "task", "regress")
        support.fails(function() radial.rbf(train, { method = "lm", centers = "all" }) end, "centers")
        support.fails(function() radial.rbf(train, { method = "tail", width = 1 }) end, "width")
        local wide = table_of(draw(200, 20, 1, surface))
        support.fails(function() radial.rbf(wide, { method = "lm", units = 100 }) end, "lbfgs")
    end)
end)

describe("a typo in the target", function()
    local function notes_with(change)
        local changed = draw(300, 2, 1, noisy(0.05))
        for i, row in ipairs(changed) do
            row[3] = change(i, row) or row[3]
        end
        local net = radial.rbf(table_of(changed), { max_units = 32 })
        return table.concat(net.report.notes), net
    end

    for _, typo in ipairs { 99999, 9 } do
        it("of " .. typo .. " is skipped and named", function()
            local notes, net = notes_with(function(i) return i == 17 and typo end)
            assert.truthy(notes:find("row 17, column 'x3': " .. typo, 1, true), notes)
            below(0.04, net:evaluate(truth).rmse)
        end)
    end

    it("is not seen in a heavy tail, in large claims, or in rows of a rare kind", function()
        for _, change in ipairs {
            function() return math.exp(2 * normal()) end,
            function(i) return i % 55 == 0 and 1000 + i end,
            function(i, row)
                row[1] = i <= 3 and 1.8 or row[1]
                return i <= 3 and 500 + i
            end,
        } do
            assert.is_nil(notes_with(change):find "skipped")
        end
    end)
end)

describe("one true row far beyond the others", function()
    it("is no typo, and does not leave the rest to a line", function()
        local function curve(x) return math.sin(2 * x[1]) + x[1] ^ 2 / 2 end
        for seed = 1, 4 do
            local few = draw(60, 1, seed, noisy(0.1, curve))
            few[61] = { 4, curve { 4 } }
            local net = radial.rbf(table_of(few))
            assert.is_nil(table.concat(net.report.notes):find "skipped")
            below(0.12, net:evaluate(table_of(draw(500, 1, 9, curve))).rmse)
        end
    end)
end)

describe("a classifier", function()
    for _, rare in ipairs { 0, 3 } do
        it("gives probabilities near the true ones, at log odds of -" .. rare, function()
            local function chance(x)
                return 1 / (1 + math.exp(rare - 1.5 * math.sin(2 * x[1]) - x[2]))
            end
            local function label(x)
                return math.random() < chance(x) and "yes" or "no"
            end
            local net = radial.rbf(table_of(draw(3000, 2, 1, label)), { max_units = 32 })
            local new = draw(500, 2, 2, label)
            local miss = 0
            for i, p in ipairs(net:probabilities(table_of(new)):column "yes") do
                miss = miss + math.abs(p - chance(new[i])) / #new
            end
            below(0.04, miss)
        end)
    end

    it("tells which of two nearly equal columns is the larger", function()
        local function pairs_of(n, seed)
            return table_of(draw(n, 1, seed, function(x)
                local other = x[1] + normal() / 100
                return other, other > x[1] and "up" or "down"
            end))
        end
        below(0.03, 1 - radial.rbf(pairs_of(1200, 1), { max_units = 16 }):evaluate(pairs_of(500, 2)).accuracy)
    end)

    it("separates many classes", function()
        local function sector(x)
            return "s" .. math.floor(math.atan(x[2], x[1]) / math.pi * 3 + 3)
        end
        local scores = radial.rbf(table_of(draw(400, 2, 1, sector))):evaluate(table_of(draw(1000, 2, 2, sector)))
        below(0.05, 1 - scores.accuracy)
        below(0.15, scores.log_loss)
    end)

    it("tells 200 classes apart from five rows of each", function()
        local centers = support.matrix(200, 6, 1, function() return 4 * normal() end)
        local function sample(n, seed)
            return table_of(support.matrix(n, 7, seed, function(i, a)
                return a == 7 and "c" .. i % 200 or centers[i % 200 + 1][a] + normal() / 2
            end))
        end
        below(0.02, 1 - radial.rbf(sample(1000, 2), { max_units = 16 }):evaluate(sample(1000, 3)).accuracy)
    end)

    it("keeps what it knew when it continues on a few rows", function()
        local function classes(n, seed)
            return table_of(draw(n, 2, seed, function(x) return surface(x) > 0.5 and "high" or "low" end))
        end
        local known, few, test = radial.rbf(classes(600, 1)), classes(12, 2), classes(2000, 3)
        below(0.1, 1 - radial.rbf(few, { init = known }):evaluate(test).accuracy)
    end)

    it("learns XOR from its four rows", function()
        local data = table_of { { 0, 0, "same" }, { 0, 1, "other" }, { 1, 0, "other" }, { 1, 1, "same" } }
        assert.same(data:column(3), predictions(radial.rbf(data), data))
    end)
end)

describe("a table as users have it", function()
    local cells = support.matrix(150, 1, 1)
    for i, row in ipairs(cells) do
        local kind = ({ "low", "mid", "high" })[i % 3 + 1]
        cells[i] = { "id" .. i, kind, i % 25 == 0 and 0 / 0 or row[1], i == 7 and 0 / 0 or row[1] + 5 * (i % 3) }
    end
    local net = radial.rbf(radial.dataset(cells, { names = { "id", "kind", "x", "y" }, target = "y" }))

    it("has each repair named in the notes", function()
        local notes = table.concat(net.report.notes, "\n")
        for _, note in ipairs { "its own: 'id'", "levels: 'kind'", "filled in: 'x'", "1 row without" } do
            assert.truthy(notes:find(note, 1, true), note)
        end
    end)

    it("is treated alike in prediction", function()
        close(11, net:predict { kind = "high", x = 1 }, 0.03)
        close(5, net:predict { kind = "mid", x = 0 / 0 }, 0.2)
        close(net:predict { kind = 0 / 0, x = 1 }, net:predict { kind = "odd", x = 1 })
    end)
end)
