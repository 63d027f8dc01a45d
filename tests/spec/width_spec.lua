-- Text takes as many columns as a terminal gives it.
local radial = require "radial"
local text = require "radial.text"

describe("wide characters and accents", function()
    it("keep a table's columns in line", function()
        local rows = { { "東京都", 1 }, { "e\u{301}", 2 }, { "abc", 3 } }
        assert.equal("東京都  1\ne\u{301}       2\nabc     3", radial.tabulate(rows))
    end)

    it("are shortened by their width", function()
        assert.equal("abcd..wxyz", text.shorten("abcdefghijklmnopqrstuvwxyz", 10))
        assert.equal("東京..田区", text.shorten("東京都千代田区", 10))
        assert.equal("e\u{301}..a\u{301}", text.shorten("e\u{301}xyza\u{301}", 4))
    end)
end)
