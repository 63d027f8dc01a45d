-- Saving and loading models.
local json = require "dkjson"
local radial = require "radial"
local support = require "support"
local models = require "models"
local fails = support.fails

local function saved(model)
    local path = support.path "model.json"
    model:save(path)
    return path
end

local function answers(model, data)
    if model.k then
        return {
            support.rows(model:posterior(data)),
            model:log_density(data):column(1),
            model:evaluate(data).bic,
        }
    end
    local spread = model.classes and model:probabilities(data) or model:interval(data, 0.8)
    return { support.rows(model:predict(data)), support.rows(spread) }
end

local function load_text(text) return radial.load(support.file("model.json", text)) end

local function mix(hash, word)
    local z = (hash ~ word) + 0x9e3779b97f4a7c15
    z = (z ~ z >> 30) * 0xbf58476d1ce4e5b9
    z = (z ~ z >> 27) * 0x94d049bb133111eb
    return z ~ z >> 31
end

local function mix_text(hash, text)
    for byte in (text .. "\0"):gmatch "." do
        hash = mix(hash, byte:byte())
    end
    return hash
end

-- The checksum as doc/model-files.md describes it.
local function checksum(value, place)
    if type(value) == "number" then
        return mix(place, value == 0 and 0 or string.unpack("i8", string.pack("d", value)))
    elseif type(value) == "string" then
        return mix_text(mix(place, ('"'):byte()), value)
    elseif type(value) == "boolean" then
        return mix(place, tostring(value):byte())
    end
    local is_array = getmetatable(value).__jsontype == "array"
    local sum = mix(place, (is_array and "[" or "{"):byte())
    for key, item in pairs(value) do
        sum = sum + checksum(item, is_array and mix(place, key - 1) or mix_text(place, key))
    end
    return sum
end

local function sealed(text)
    local tree = json.decode(text)
    tree.checksum = nil
    return (text:gsub('"checksum": "%x+"', ('"checksum": "%016x"'):format(checksum(tree, 0))))
end

-- What a JSON tool might make of a value: members in reverse order, no blanks, other spellings.
local function respelled(value)
    if type(value) == "number" then
        return value == 0 and "0" or ("%.17g"):format(value)
    elseif type(value) == "string" then
        return (json.encode(value):gsub("é", "\\u00e9"))
    elseif type(value) == "boolean" then
        return tostring(value)
    end
    local parts, is_array = {}, getmetatable(value).__jsontype == "array"
    for key, item in pairs(value) do
        parts[is_array and key or #parts + 1] = (is_array and "" or respelled(key) .. ":")
            .. respelled(item)
    end
    if not is_array then
        table.sort(parts, function(a, b) return a > b end)
    end
    return (is_array and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

local function small_network()
    return radial.rbf {
        centers = { { 0.5, 1 }, { 2, 3 } },
        widths = { 1.25, 2 },
        weights = { 7, -0.0 },
        names = { "a b", "c" },
    }
end

describe("a model file", function()
    it("gives back the same bits, report and file", function()
        for _, case in ipairs(models) do
            local path = saved(case.model)
            local loaded, report = radial.load(path), case.model.report
            report.seconds = 0
            assert.same(answers(case.model, case.data), answers(loaded, case.data), case.name)
            assert.same(report, loaded.report, case.name)
            assert.equal(support.contents(path), support.contents(saved(loaded)), case.name)
        end
    end)

    it("keeps extreme numbers, and a report's missing ones", function()
        local means = { { 5e-324, -1.7976931348623157e308, 1e22, 0.1 + 0.2 } }
        assert.same(
            means,
            radial.load(saved(radial.mixture { means = means, covariances = 1 })).means
        )
        local text = support.contents(saved(small_network()))
        local edited = text:gsub('"history": %[%]', '"history": [1.5, "NaN", "-Infinity"]')
        local history = radial.load(saved(load_text(sealed(edited)))).report.history
        assert.is_true(history[1] == 1.5 and history[2] ~= history[2] and history[3] == -math.huge)
    end)

    it("holds no training row", function()
        local data = radial.blobs { centers = support.FIVE, n = 100, sd = 0.2 }
        for _, method in ipairs {
            "harmony",
            "em",
            "kmeans",
            "byy",
            "cl",
            "fscl",
            "rpcl",
            "sbc",
            "lbfc",
        } do
            local k = method ~= "sbc" and method ~= "lbfc" and 5 or nil
            local text = support.contents(saved(radial.mixture(data, { method = method, k = k })))
            assert.equal(method, load_text(text).report.method)
            for _, x in ipairs(data:column "x1") do
                assert.is_nil(text:find(("%.15f"):format(math.abs(x)):sub(1, 13), 1, true), method)
            end
        end
    end)

    it("holds no row of a network's but its centres, not even an outlier", function()
        local rows = support.matrix(200, 3, 1)
        rows[1] = { 123.456789, 98.7654321, 0 }
        local net = radial.rbf(radial.dataset(rows, { target = 3 }), { centers = { { 0, 0 } } })
        local text = support.contents(saved(net))
        for _, row in ipairs(rows) do
            assert.is_nil(text:find(("%.15f"):format(math.abs(row[1])):sub(1, 9), 1, true))
        end
    end)

    it("survives other line ends, a byte order mark and reindenting", function()
        local text = support.contents(saved(small_network()))
        for _, other in ipairs {
            text:gsub("\n", "\r\n"),
            "\xEF\xBB\xBF" .. text,
            (text:gsub("\n *", "")),
        } do
            assert.equal(small_network():predict { 1, 1 }, load_text(other):predict { 1, 1 })
        end
    end)

    it("survives a tool that reorders the members and respells the values", function()
        for _, case in ipairs(models) do
            local text = support.contents(saved(case.model))
            assert.equal(text, sealed(text), case.name)
            local loaded = load_text(respelled(json.decode(text)))
            assert.same(answers(case.model, case.data), answers(loaded, case.data), case.name)
        end
    end)

    it("survives whole numbers spelt with a point, and large ones spelt in full", function()
        local model = radial.mixture { means = { { 1e22, 2 } }, covariances = 1e20 }
        local text = support.contents(saved(model)):gsub('(": %d+),', "%1.0,")
        text = text:gsub("1e%+22", "1" .. ("0"):rep(22)):gsub("1e%+20", "1" .. ("0"):rep(20))
        assert.matches('"k": 1.0,', text, 1, true)
        assert.same(model.covariances, load_text(text).covariances)
        assert.same(model.report.iterations, load_text(text).report.iterations)
    end)

    it("is refused when an array of numbers holds anything else", function()
        local text = support.contents(saved(small_network()))
        for _, array in ipairs { "[4000000000\0, 2]", "[0, 4000000000, [1]]", "[[], 7]", "[1, 2,]" } do
            for name in ("centers weights inputs history"):gmatch "%S+" do
                local damaged = text:gsub(('("%s": )%%b[]'):format(name), "%1" .. array)
                fails(function() load_text(damaged) end, "model.json: ")
            end
        end
    end)

    it("is the same for any number of threads when it is large", function()
        local data = radial.dataset(support.matrix(400, 70, 1))
        local model = radial.mixture(data, { method = "em", k = 9, covariance = "full" })
        local threads, texts = radial.threads(), {}
        for count = 1, 3 do
            radial.threads(count)
            texts[count] = support.contents(saved(model))
            assert.same(model.covariances, load_text(texts[count]).covariances)
        end
        radial.threads(threads)
        assert.is_true(texts[1] == texts[2] and texts[1] == texts[3])
        local _, lines = texts[1]:match('"covariances": (%b[])'):gsub("\n", "")
        assert.equal(9 * 70 + 1, lines)
        local late = texts[1]:find('"report"', 1, true) - 500
        local damaged = texts[1]:sub(1, late) .. "x" .. texts[1]:sub(late + 2)
        fails(function() load_text(damaged) end, "damaged at byte")
    end)

    it("is refused with any one character changed, or cut short anywhere", function()
        local text = support.contents(saved(small_network()))
        for place in text:gmatch "()%S" do
            local other = string.char(text:byte(place) ~ 1)
            fails(
                function() load_text(text:sub(1, place - 1) .. other .. text:sub(place + 1)) end,
                "model.json: "
            )
            fails(
                function() load_text(text:sub(1, place - 1)) end,
                place > 1 and "truncated" or "empty"
            )
        end
        fails(function() load_text((text:gsub("1%.25", "1.26"))) end, "altered")
        fails(function() load_text((text:gsub("2%.0, 3%.0", "3.0, 2.0"))) end, "altered")
        fails(function() load_text((text:gsub("a b", "ab"))) end, "altered")
        fails(
            function() load_text((text:gsub('"version": 2', '"version": 3'))) end,
            "version 3",
            "newer"
        )
    end)

    it("has every field checked, even under a valid checksum", function()
        local network = support.contents(saved(small_network()))
        local mixture = support.contents(
            saved(radial.mixture { means = { { 1, 2 } }, covariances = { { { 4, 1 }, { 1, 3 } } } })
        )
        local forecaster = support.contents "tests/spec/models-v2/forecaster.json"
        for _, case in ipairs {
            { forecaster, '"pooled": false', '"pooled": 0', "forecaster.pooled" },
            { forecaster, '"seasons": %[%]', '"seasons": [12, 4]', "forecaster.seasons" },
            { forecaster, '"range": %b[]', '"range": [2, 1]', "forecaster.range" },
            { forecaster, '"values": 182', '"values": -1', "forecaster.values" },
            { network, '"units": 2', '"units": 3', "'centers' must be an array of 6 numbers" },
            { network, '"units": 2', '"units": 1e9', "'units' must be a whole number" },
            { network, "1%.25", "-1.25", "width of unit 1" },
            { network, "1%.25", "1e999", "damaged at byte" },
            { network, '"c"', '"c\\u0000"', "zero byte" },
            { network, "gaussian", "gausian", "kernel" },
            { network, '"c"', '"a b"', "'a b' is named twice" },
            { network, '"name": "c"', '"name": 3', "item 2 of 'inputs'" },
            { network, '"name": "y"', '"name": "y", "ignored": true', "'targets'" },
            { network, '"method"', '"way"', "'method'" },
            { network, '"rbf"', '"tree"', "'tree'" },
            { mixture, "4%.0", "0.1", "positive definite" },
            { mixture, '"name": "x1"', '"name": "x1", "levels": ["a"]', "levels" },
            { mixture, '"shared": false', '"shared": 0', "malformed" },
        } do
            fails(function() load_text(sealed(case[1]:gsub(case[2], case[3], 1))) end, case[4])
        end
    end)

    it("is refused at once if it is something else, or past the limits", function()
        fails(function() load_text "return os.exit()" end, "not a model file")
        fails(function() load_text '{"weights": [1, 2]}' end, "not a model file")
        fails(function() load_text('{"a":' .. ("["):rep(1e6)) end, "deeper than 32")
        fails(function() load_text('{"a":[' .. ("[],"):rep(2.1e6) .. "[]]}") end, "2000000 items")
        fails(function() radial.load(support.path "absent.json") end, "absent.json")
    end)

    it("is left whole when a later save fails or is killed", function()
        local path = saved(small_network())
        local before = support.contents(path)
        local script = support.file(
            "save.lua",
            [[
            local means = {}
            for i = 1, 9000 do means[i] = { i / 7 } end
            radial.mixture { means = means, covariances = 1 }:save(arg[1])]]
        )
        local command = ("ulimit -c 0; ulimit -f 64; %s %s %s; exit $?"):format(
            support.interpreter,
            script,
            path
        )
        assert.matches("too large", (support.run("trap '' XFSZ; " .. command)))
        assert.are_not.equal(0, select(2, support.run(command)))
        fails(
            function()
                radial.mixture { means = { { 1 } }, covariances = 1, names = { "\xE9" } }:save(path)
            end,
            "UTF-8"
        )
        assert.equal(before, support.contents(path))
    end)
end)
