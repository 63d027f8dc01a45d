-- radial.report, and the pictures that it shares with radial.plot.
local support = require "support"

local VOID = { meta = true }

-- Checks that tags nest, and that the page can neither run nor fetch anything. Returns its text.
local function text_of(page)
    local open, body = {}, page:gsub("<style>.-</style>", ""):gsub("^<!DOCTYPE html>", "")
    for closing, name, rest in body:gmatch "<(/?)(%w+)([^>]*)>" do
        assert.is_nil(rest:find " on%a+=" or rest:find " src=" or rest:find " href=", rest)
        assert.is_nil(rest:lower():find "nan" or rest:find "inf", rest)
        assert.not_equal("script", name)
        if closing == "/" then
            assert.equal(table.remove(open), name)
        elseif not VOID[name] and rest:sub(-1) ~= "/" then
            table.insert(open, name)
        end
    end
    assert.same({}, open)
    assert.is_nil(page:find "url%(" or page:find "@import" or page:find "https?:")
    local entities = { amp = "&", lt = "<", gt = ">", quot = '"', ["#39"] = "'" }
    return (body:gsub("<[^>]*>", "|"):gsub("|+", "|"):gsub("&([#%w]+);", entities))
end

local function holds(text, ...)
    for _, part in ipairs { ... } do
        assert(text:find(part, 1, true), ("the page lacks %q"):format(part))
    end
end

describe("radial.report", function()
    local ODD = [[<script>alert("x")</script> & '%s' ]]
    local rows = support.matrix(300, 2, 1)
    for i, row in ipairs(rows) do
        row[1], row[3] = row[1] + i % 2 * 8, i % 2 == 0 and ODD .. "level" or "plain"
        row[4] = row[1] + 3 * row[2] + (i % 2) * 9
        row[5] = row[2] + 0.3 * support.normal() > 0.5 and ODD .. "class" or "usual"
    end
    local names = { ODD .. "column", "b", "kind", "amount", "label" }
    local data = radial.dataset(rows, { names = names, inputs = { 1, 2, 3 } })

    it("judges and explains a classifier, and keeps the user's text as text", function()
        local labelled = data:with { target = "label" }
        local net = radial.rbf(labelled, { method = "tail" })
        local text = text_of(radial.report(net, { data = labelled, title = ODD .. "title" }))
        holds(text, "ROC curve", "Calibration", "Confusion", "Which columns matter", "Each column's effect")
        holds(text, ("|AUC|%.3f|"):format(net:evaluate(labelled).auc))
        holds(text, ODD .. "title", ODD .. "column", ODD .. "class")
        local at = net:evaluate(labelled, { threshold = 0.3 })
        local selected = (at.confusion[1][1] + at.confusion[2][1]) / 3
        holds(text, ("|0.3|%.1f%%|%.3f|%.3f|"):format(selected, at.precision, at.recall))
    end)

    it("does so for regression, with a map of two inputs, and writes a file", function()
        local amounts, file = data:with { target = "amount" }, support.path "page.html"
        radial.report(radial.rbf(amounts, { method = "tail" }), { data = amounts, file = file })
        holds(text_of(support.contents(file)), "Predicted against observed", "|kind|", ODD .. "level")
        amounts = amounts:with { inputs = { 1, 2 } }
        holds(text_of(radial.report(radial.rbf(amounts, { units = 3 }), { data = amounts })), "The map")
    end)

    it("draws no map along dates that are numbers, or along a column with no values", function()
        local days = support.matrix(80, 3, 1)
        for i, row in ipairs(days) do
            row[1] = tonumber(os.date("!%Y%m%d", 86400 * (18000 + i * 7 % 80 * 9)))
        end
        local dated = radial.dataset(days, { target = 3 })
        assert.not_matches("The map", radial.report(radial.rbf(dated, { method = "tail" }), { data = dated }))
        local amounts = data:with { inputs = { 1, 2 }, target = "amount" }
        local blank = amounts:add { b = function() return 0 / 0 end }
        assert.not_matches("The map", radial.report(radial.rbf(amounts, { units = 3 }), { data = blank }))
    end)

    it("describes clusters of two, one or no columns of numbers", function()
        local text = text_of(radial.report(radial.mixture(data, { k = 2 }), { data = data }))
        holds(text, "2 clusters in 300 rows", "|150|50.0%|1.00|", "kind = " .. ODD .. "level")
        for _, inputs in ipairs { { 1 }, { "kind", "label" } } do
            local some = data:with { inputs = inputs }
            holds(text_of(radial.report(radial.mixture(some, { k = 2 }), { data = some })), "2 clusters")
        end
    end)

    it("tells clusters apart by their dates", function()
        local sales = support.matrix(100, 2, 1)
        for i, row in ipairs(sales) do
            row[1] = os.date("!%Y-%m-%d", 86400 * (18000 + i % 2 * 900 + math.floor(9 * row[1])))
        end
        local dated = radial.dataset(sales, { names = { "when", "amount" } })
        holds(text_of(radial.report(radial.mixture(dated), { data = dated })), "early when", "|2021-")
    end)

    it("draws each series of a forecast, with its dates", function()
        local sales = {}
        for i = 0, 71 do
            sales[i + 1] = { i < 36 and ODD or "B", ("%d-%02d"):format(2020 + i % 36 // 12, i % 12 + 1), i % 12 + i }
        end
        local history = radial.dataset(sales, { names = { "shop", "month", "sales" } })
        local ahead, report = radial.forecast(history, { steps = 3, by = "shop", level = 0.8 })
        local page = radial.report(ahead, { forecast = report })
        holds(text_of(page), "Forecast of sales", ODD:sub(1, -2), "|2023-03|", "80% interval")
        assert.equal(2, select(2, page:gsub("<figure", "")))
    end)

    it("copes with rows that all have one value or one class", function()
        local flat = radial.dataset({ { 1, 5 }, { 2, 5 }, { 3, 5 }, { 4, 5 } }, { target = 2 })
        text_of(radial.report(radial.rbf(flat, { method = "tail" }), { data = flat }))
        text_of(radial.report(radial.mixture(flat:slice(1, 1)), { data = flat:slice(1, 1) }))
        local labelled = data:with { target = "label" }
        local usual = labelled:where(function(row) return row.label == "usual" end)
        text_of(radial.report(radial.rbf(labelled, { method = "tail" }), { data = usual }))
    end)

    it("names a mistake at the caller's line", function()
        for cause, call in pairs {
            ["option 'data'"] = { radial.mixture(data, { k = 1 }), {} },
            ["not a table"] = { {}, {} },
            ["radial.forecast"] = { data, {} },
        } do
            support.fails(function() radial.report(call[1], call[2]) end, cause, "report_spec.lua:")
        end
    end)
end)

describe("a default picture", function()
    local clusters = require "radial.plot.clusters"

    local function layer(figure, style)
        for _, one in ipairs(figure.layers) do
            if one.style == style then
                return one.points
            end
        end
    end

    it("keeps to the bulk of the rows, and marks strays at its edge", function()
        local rows = support.matrix(300, 2, 1)
        rows[7], rows[8] = { 5000, 0 }, { 0, -900 }
        local figure = clusters.scatter { data = radial.dataset(rows) }
        assert.is_true(figure.xrange[2] < 5 and figure.yrange[1] > -5)
        assert.equal(2, #layer(figure, "beyond"))
        assert.is_nil(clusters.scatter({ data = radial.dataset(support.matrix(300, 2, 1)) }).xrange)
    end)

    it("places each series' values at their times, past gaps", function()
        local function dated(days)
            local rows = {}
            for i, day in ipairs(days) do
                rows[i] = { os.date("!%Y-%m-%d", 86400 * day), 1 }
            end
            return radial.dataset(rows, { names = { "day", "sold" } })
        end
        local figure = require("radial.plot.forecast").figure({
            { past = dated { 1, 2, 50 }, ahead = dated { 51 } },
            { past = dated { 7 }, ahead = dated { 8 } },
        }, "sold", "day")
        assert.same({ { 1, 1 }, { 2, 1 }, { 50, 1 } }, figure.layers[2].points)
        assert.same({ { 7, 1 }, { 8, 1 } }, figure.layers[6].points)
    end)

    it("leaves room between long labels", function()
        local axes, spell = require "radial.plot.axes", require("radial.text").number
        assert.equal(6, #axes.ticks(0, 10, 38, spell))
        local ticks = axes.ticks(-74.0809, -74.0799, 38, spell)
        assert.same({ "-74.0805", "-74.08" }, { ticks[1][2], ticks[2][2], ticks[3] })
    end)

    it("outlines a ring as a ring, with its number on it", function()
        local means, ones = {}, {}
        for i = 1, 24 do
            means[i], ones[i] = { 10 * math.cos(i * math.pi / 12), 10 * math.sin(i * math.pi / 12) }, 1
        end
        local ring = radial.mixture { means = means, covariances = 1, clusters = ones }
        local figure, drawn = clusters.clusters { model = ring, inputs = ring.inputs }, 0
        for _, point in ipairs(layer(figure, "outline")) do
            local off = math.abs(math.sqrt(point[1] ^ 2 + point[2] ^ 2) - 10)
            assert.is_true(off ~= off or off > 1.35 and off < 2.01)
            drawn = drawn + (off == off and 1 or 0)
        end
        assert.is_true(drawn > 1000)
        local x, y = table.unpack(layer(figure, "numbers")[1])
        support.close(100, x * x + y * y)
    end)
end)
