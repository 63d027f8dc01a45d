local radial = require "radial"
local support = require "support"

local function drawn(thing, options, name)
    options.file = support.path(name or "picture.svg")
    radial.plot(thing, options)
    return support.contents(options.file)
end

local function holds(text, ...)
    for _, part in ipairs { ... } do
        assert(text:find(part, 1, true), ("the picture lacks %q"):format(part))
    end
end

local function dots(svg)
    return select(2, svg:gsub("#gpPt6", ""))
end

local function in_terminal(code, environment)
    local command = "%s %s -e %s"
    return support.run(command:format(environment or "", support.interpreter, support.quote(code)))
end

describe("plot", function()
    local xor = radial.noisy_xor()
    local mix = radial.mixture(xor, { method = "sbc" })
    local net = radial.rbf(xor, { method = "lms", centers = mix, iterations = 100 })
    local series = radial.mackey_glass { n = 300 }

    it("writes the format that the file's ending names", function()
        assert.equal("\137PNG", drawn(xor, {}, "a.png"):sub(1, 4))
        assert.equal("%PDF", drawn(xor, {}, "a.PDF"):sub(1, 4))
        assert.equal(400 + 2, dots(drawn(xor, {}))) -- and two in the key
    end)

    it("draws in the terminal", function()
        local text = in_terminal "radial.plot(radial.noisy_xor(), { title = 'Four', height = 15 })"
        holds(text, "Four\nx2\n", "y = 0  o", "y = 1  x", "x1")
    end)

    it("chooses the picture that suits the thing", function()
        local lagged = series:lagged { lags = { 6, 0 }, horizon = 1 }
        local line = radial.blobs { centers = { { 0 }, { 2 } }, n = 60 }
        local function ols(data)
            return radial.rbf(data, { method = "ols", units = 5 })
        end
        holds(drawn(series, {}), ">row<", ">x<")
        holds(drawn(mix, { data = xor }), "cluster 4")
        holds(drawn(mix, {}), ">x2<")
        holds(drawn(radial.mixture(line, { k = 2 }), { data = line }), "density", "mixture")
        holds(drawn(ols(lagged), { data = lagged }), ">observed<", ">predicted<", "x(t+1)")
        holds(drawn(ols(line), { data = line }), ">x1<", ">predicted<")
        holds(drawn(net, { data = xor }), "predicted y", "<image")
        holds(drawn(net, { data = xor, kind = "parity" }), "observed y")
        holds(drawn(net, {}), "<image", "centre")
    end)

    it("draws a network that has no units", function()
        for _, centers in ipairs { { { 0 }, { 2 } }, { { 0, 0 }, { 2, 2 } } } do
            local data = radial.blobs { centers = centers, n = 60 }
            local linear = radial.rbf(data, { method = "tail", task = "classify" })
            holds(drawn(linear, { data = data }), ">x1<")
            support.fails(function() drawn(linear, { kind = "regions" }) end, "option 'data'")
        end
    end)

    it("draws the other kinds", function()
        local rpcl = radial.mixture(xor, { method = "rpcl" })
        holds(drawn(rpcl, { kind = "trace" }), "unit 8", "expelled")
        holds(drawn(mix, { kind = "scores" }), "sphericity")
        holds(drawn(mix, { kind = "scores", y = "within" }), ">within<")
        holds(drawn(net, { kind = "learning" }), "iteration")
        holds(drawn(mix, { kind = "regions", data = xor }), "<image", "cluster 1")
        holds(drawn(xor, { kind = "histogram", x = "x2" }), ">x2<", "density")
        holds(drawn(series, { forecast = series:slice(1, 20) }), ">forecast<")
    end)

    it("draws the regions of many clusters, whose command is too long for one line", function()
        local many = radial.mixture { means = support.matrix(40, 2, 1), covariances = 0.01 }
        holds(drawn(many, { kind = "regions" }), "<image")
    end)

    it("draws a series against its dates, in their order", function()
        local rows = { { "2024-03-01", 3 }, { "2024-01-01", 1 }, { "2024-01-11", 2 } }
        local sales = radial.dataset(rows, { names = { "day", "sold" } })
        holds(drawn(sales, { x = "day" }), ">2024-01-11<", ">sold<")
        local points = require("radial.plot.curves").series({ data = sales, x = "day" }).layers[1].points
        assert.same({ { 19723, 1 }, { 19733, 2 }, { 19783, 3 } }, points)
    end)

    it("draws along a text input, and a classifier's curves", function()
        local rows = support.matrix(60, 2, 1)
        for i, row in ipairs(rows) do
            row[3], row[4] = i % 3 == 0 and "50% off" or "full", row[1] > 0 and "yes" or "no"
        end
        local data = radial.dataset(rows, { names = { "a", "b", "offer", "sold" }, target = "b" })
        local svg = drawn(radial.rbf(data, { method = "tail" }), { data = data, x = "offer" })
        holds(svg, ">50% off<", ">full<", "mean predicted b")
        data = data:with { target = "sold" }
        local classifier = radial.rbf(data, { method = "tail" })
        holds(drawn(classifier, { data = data, x = "offer" }), ">full<", ">yes<")
        holds(drawn(classifier, { data = data, kind = "roc" }), "false positive rate")
        holds(drawn(classifier, { data = data, kind = "calibration" }), "share observed")
    end)

    it("picks the telling inputs out of many, past texts and gaps", function()
        local rows = support.matrix(90, 4, 1)
        for i, row in ipairs(rows) do
            row[2], row[4] = row[2] + i % 3 * 9, i % 10 == 0 and 0 / 0 or row[4] - i % 3 * 9
            row[5], row[6] = i % 2 == 0 and "even" or "odd", "class " .. i % 3
        end
        local data = radial.dataset(rows, { names = { "a", "b", "c", "d", "e", "f" }, target = 6 })
        local classifier = radial.rbf(data, { method = "ols" })
        for _, svg in ipairs {
            drawn(data, {}),
            drawn(radial.mixture(data, { k = 3 }), { data = data }),
            drawn(classifier, { data = data }),
        } do
            holds(svg, ">b<", ">d<")
            assert.equal(81 + 3, dots(svg))
        end
        holds(drawn(data, { x = "c", y = 1 }), ">c<", ">a<")
    end)

    it("picks a second input for what the first leaves together, and rings mistakes", function()
        local rows = support.matrix(90, 3, 1)
        for i, row in ipairs(rows) do
            local class = i % 3 + 1
            local apart = class == 1 and 30 or 0
            rows[i] = { row[1] + apart, row[2] + apart, row[3] + 9 * (class // 3), "c" .. class }
        end
        local data = radial.dataset(rows, { target = 4 })
        local classifier = radial.rbf(data)
        holds(drawn(data, {}), ">x3<")
        assert.not_matches("mistaken", drawn(classifier, { data = data }))
        rows[1][4] = "c1"
        holds(drawn(classifier, { data = radial.dataset(rows, { target = 4 }) }), ">mistaken<")
    end)

    it("lets an input that is not drawn follow the one that is", function()
        local rows = support.matrix(200, 2, 1)
        for _, row in ipairs(rows) do
            row[2] = 3 * row[1] + row[2] / 100
        end
        local data = radial.dataset(rows)
        local model = radial.rbf { centers = { { 0, 0 } }, widths = 1, weights = { 1 } }
        local subject = { model = model, data = data, inputs = data.inputs }
        local slice = require("radial.plot.slice").of(subject)
        support.close({ { -1, -3 }, { 2, 6 } }, support.rows(slice:rows { x1 = { -1, 2 } }), 0.05)
    end)

    it("thins large data, but keeps every cluster and a lone spike", function()
        local svg = drawn(radial.noisy_xor { n = 400000 }, {})
        holds(svg, "y = 0", "y = 1")
        assert.equal(4000 + 2, dots(svg))
        local values = {}
        for i = 1, 50000 do
            values[i] = i == 31337 and 777 or 0
        end
        svg = drawn(radial.dataset(values), {})
        holds(svg, ">700<")
        assert.is_true(#svg < 100000)
    end)

    it("keeps labels and file names as text", function()
        local mark = support.path "ran"
        local touch = "touch " .. mark
        for _, words in ipairs {
            "`" .. touch .. "`",
            "'''; system '" .. touch .. "' #",
            '"; system "' .. touch .. '" #\\',
            "a\n!" .. touch .. "\nEND",
            "@GPVAL_TERM 100%s x_1^2 {/Bold 0}1",
        } do
            local rows = { { 1, 2, words }, { 2, 1, "b" } }
            local data = radial.dataset(rows, { names = { words, "y", "label" }, target = 3 })
            local svg = drawn(data, { title = words })
            local _, count = svg:gsub(">" .. words:gsub("\n", " "):gsub("%p", "%%%0") .. "</t", "")
            assert.is_true(count >= 2, words) -- the title and the axis; the key has it shortened
            local line = words:gsub("\n", " ")
            holds(svg, ">" .. line:sub(1, 11) .. ".." .. line:sub(-11) .. "</t")
        end
        holds(drawn(series, { title = "<b> & \255" }, "|`touch ran` '.svg"), "&lt;b> &amp; ?")
        assert.is_nil(io.open(mark))
    end)

    it("shortens a long label, which would push the key off the picture", function()
        local rows = { { 1, 2, ("é"):rep(90) .. "1" }, { 2, 1, "`ls`" } }
        local svg = drawn(radial.dataset(rows, { target = 3 }), {})
        holds(svg, ">" .. ("é"):rep(11) .. ".." .. ("é"):rep(10) .. "1<", ">`ls`<")
    end)

    it("says what is wrong, and leaves an old file alone", function()
        local file = support.file("old.svg", "old")
        for expected, call in pairs {
            ["'scatter'"] = { xor, { kind = "scater" } },
            ["takes a mixture"] = { xor, { kind = "clusters" } },
            ["needs the option 'data'"] = { net, { kind = "prediction" } },
            ["no trace"] = { mix, { kind = "trace" } },
            ["not a table"] = { {}, {} },
            ["'title'"] = { xor, { titel = "" } },
            ["'x1'"] = { xor, { x = "x11" } },
            ["'xrange'"] = { xor, { xrange = { "`ls`", 1 } } },
            [".svg, .png or .pdf"] = { xor, { file = "a.jpg" } },
            ["nothing to plot"] = { radial.dataset { { 0 / 0, 1 }, { 1, 0 / 0 } }, {} },
        } do
            call[2].file = call[2].file or file
            support.fails(function() radial.plot(call[1], call[2]) end, expected, "plot_spec.lua")
        end
        assert.equal("old", support.contents(file))
    end)

    it("says so when gnuplot is missing", function()
        local output, code = in_terminal("radial.plot(radial.noisy_xor())", "PATH=/nonexistent")
        holds(output, "gnuplot, which was not found")
        assert.equal(1, code)
    end)
end)
