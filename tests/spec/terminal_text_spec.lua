-- Names and cells come from files that anyone may have written, and must not drive the terminal.
local radial = require "radial"
local support = require "support"

local CONTROLS = { "\27", "\7", "\r", "\u{9b}", "\u{202e}", "\u{2067}" }
local NAME = "é" .. table.concat(CONTROLS, "[2J") .. "日本"

local function assert_harmless(text)
    assert.matches("é.*%[2J.*日本", text)
    for _, control in ipairs(CONTROLS) do
        assert.is_nil(text:find(control, 1, true), text)
    end
end

describe("control characters in a name are not passed on by", function()
    local rows = support.matrix(40, 3, 1, function(_, a) return a == 3 and 7 or support.normal() end)
    local data = radial.dataset(rows, { names = { NAME, "b", NAME .. "c" } })

    it("descriptions and tables, though the name itself keeps them", function()
        assert.equal(NAME, data.names[1])
        assert_harmless(tostring(data))
        assert_harmless(tostring(radial.rbf(data:with { target = NAME })))
        assert_harmless(radial.tabulate(data))
        assert_harmless(radial.inspect(data.names))
    end)

    it("notes and errors", function()
        assert_harmless(table.concat(radial.mixture(data).report.notes))
        assert_harmless(select(2, pcall(data.with, data, { target = NAME, inputs = NAME })))
        assert_harmless(select(2, pcall(radial.read, NAME)))
    end)

    it("the commands", function()
        local path = support.path "names.csv"
        data:write(path)
        for _, words in ipairs { "cluster %s --k 2", "cluster %s --target 3", "fit %s --target 1", "anomalies %s" } do
            assert_harmless(support.run(support.interpreter .. " " .. words:format(path)))
        end
    end)

    it("a command's summary on standard error", function()
        local path = support.path "places.csv"
        data:write(path)
        local command = "%s interpolate %s --target 1 --inputs b --grid 2 --output %s"
        assert_harmless(support.run(command:format(support.interpreter, path, support.path "grid.csv")))
    end)

    it("the interpreter", function()
        local path = support.path "names.csv"
        data:write(path)
        local name = ("radial.read(%q).names[1]"):format(path)
        assert_harmless(support.run(("%s -i < %s"):format(support.interpreter, support.file("input", name))))
        assert_harmless(support.run(("%s -e %s"):format(support.interpreter, support.quote("error(" .. name .. ")"))))
        assert_harmless(support.run(("%s convert %s - --inputs absent"):format(support.interpreter, path)))
    end)
end)
