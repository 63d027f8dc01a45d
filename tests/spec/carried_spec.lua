-- Cells that radial only carries come back as they were, and cannot make a read fail.
local radial = require "radial"
local support = require "support"

local function read(text, options)
    return radial.read(support.file("table.csv", text), options)
end

local function written(data)
    local path = support.path "out.csv"
    data:write(path)
    return support.contents(path)
end

local lines = support.lines

local function same_lines(expected, actual)
    local next_line = actual:gmatch "[^\n]*"
    for line in expected:gmatch "[^\n]*" do
        local got = next_line()
        assert(line == got, ("expected %s, got %s"):format(line, got))
    end
    assert.equal(#expected, #actual)
end

local function command(...)
    local output, code = support.run(table.concat({ support.interpreter, ... }, " "))
    assert.equal(0, code, output)
    return output
end

local function pick(...)
    return (select(math.random(select("#", ...)), ...))
end

local function digits(count)
    local kind, text = pick("any", "any", "any", "9", "0"), {}
    for i = 1, count do
        text[i] = (kind == "any" or i > count - 3) and math.random(0, 9) or kind
    end
    return table.concat(text)
end

-- Any way to write a number or to leave one out, most of which no printf would give.
local function numeral()
    local value = support.normal() * 10.0 ^ math.random(-8, 8)
    local whole, fraction = digits(pick(1, 1, math.random(22))), digits(math.random(0, 22))
    local mantissa = pick(whole, whole .. "." .. fraction, whole .. "." .. fraction, "." .. whole)
    local exponent = pick("e", "E") .. pick("+", "-", "") .. digits(pick(1, 2, 2, 2))
    return pick(
        pick("", "", "-", "+") .. mantissa .. pick("", "", exponent),
        pick("", "-") .. math.random(9) .. "." .. digits(math.random(14, 18)) .. exponent,
        pick("%.17g", "%.18e", "%.6f", "%.2f", "%g", "%.0f"):format(value),
        pick("", "NA", "nan", "NAN", "?", "#N/A", "1.5D+03", "\u{2212}3", "1 234", "1e-320", "-0")
    )
end

describe("a cell keeps its text", function()
    math.randomseed(1)
    local text = "n,any,money,whole\n" .. lines(12000, function(i)
        local money = i == 11000 and "7.5" or ("%.2f"):format(support.normal() * 100)
        return table.concat({ i, numeral(), money, i % 7 == 0 and "" or i * 1000 }, ",")
    end)
    local data = read(text)

    it("however its number is spelt", function()
        same_lines(text, written(data))
    end)

    it("through subsets, added columns and appending", function()
        local rows = {}
        for line in text:gmatch "\n([^\n]+)" do
            rows[#rows + 1] = line
        end
        local part = data:slice(101):rows { 9000, 7, 7, 10900 }
        local more = read("whole,money,any,n\nNA,1.0,007,1\n")
        local expected = ("n,any,money,whole,z\n%s,1\n%s,2\n%s,3\n%s,4\n1,007,1.0,NA,5\n")
            :format(rows[9100], rows[107], rows[107], rows[11000])
        assert.equal(expected, written(part:append(more):add { z = { 1, 2, 3, 4, 5 } }))
        same_lines(text, written(data:slice(1, 9):append(data:slice(10))))
    end)

    it("when a late word turns its column into text", function()
        local longer = text .. "0,word,1.00,1\n"
        local words = read(longer, { ignore = "any" })
        assert.equal("text", words:summary().any.type)
        same_lines(longer, written(words))
    end)

    it("but for the file's decimal comma, and markers that only the reader was told of", function()
        local european = read("a;b;c\n1,50;1.234,5;-9\n2,25;7,0;0,5\n", { missing = -9 })
        local expected = "a,b,c\n1.50,1234.5,NA\n2.25,7.0,0.5\n"
        assert.equal(expected, written(european))
        assert.equal(expected, written(european:slice(1, 1):append(european:slice(2, 2))))
        assert.equal("a,b\n1234.5,2345.5\n", written(read "a;b\n1\u{a0}234,5;2\u{202f}345,5\n"))
        assert.equal("a,b\nNA,-9.0\n", written(read("a,b\n-9,-9.0\n", { missing = -9, ignore = "b" })))
    end)

    it("where commas or points only make it look like a number", function()
        local lists = 'x,items,id\n0.5,"1,8",3.879.939\n0.25,"2,10",20.499.654\n'
        assert.equal(lists, written(read(lists)))
    end)

    it("and a row of empty cells stays a row", function()
        local blanks = read("a,b\n,1\n2,3\n"):add { b = read "b,c\n,0\n3,0\n" }
        assert.equal("a,b\nNA,\n2,3\n", written(blanks))
    end)

    it("through the commands", function()
        local table_text = "a,b,account,zip,phone,change,ticket,note\n" .. lines(60, function(i)
            local a, b = i % 2 * 9 + support.normal(), support.normal()
            return ("%.2f,%.3f,%d,%05d,+44770090%04d,%s,%s,%s"):format(a, b, 7300000000000000000 + i, i * 7, i,
                i % 2 == 0 and "-" or "", i % 4 == 0 and "A/" .. i or 3400 + i, i == 30 and "tbd" or i)
        end)
        local path, out, model = support.file("in.csv", table_text), support.path "out.csv", support.path "m.json"
        local function carried()
            return (support.contents(out):gsub(",[^,\n]*\n", "\n"))
        end
        command("cluster", path, "--inputs a,b --labels", out, "--model", model)
        assert.equal(table_text, carried())
        command("cluster", path, "--ignore account,zip,phone,change,7,NOTE --labels", out)
        assert.equal(table_text, carried())
        command("predict", model, path, "--keep --output", out)
        assert.equal(table_text, carried())
        assert.equal(table_text, command("convert", path, "-"))
        assert.matches("^zip,account\n00007,7300000000000000001\n", command("convert", path, "- --inputs zip,account"))
    end)
end)

describe("a whole number of 64 bits stays exact", function()
    local long = { math.maxinteger, math.mininteger, 7300000000000000001, -(1 << 53) - 1, 10 ^ 15 // 1 | 0 }
    local text = "x1\n" .. table.concat(long, "\n") .. "\n"

    it("from Lua, in CSV and in .npy", function()
        local data, path = radial.dataset(long), support.path "long.npy"
        data:write(path)
        for _, copy in ipairs { data, radial.read(path), read(text), data:slice(1, 2):append(data:slice(3)) } do
            assert.same(long, copy:column(1))
            assert.equal(long[3], copy:row(3)[1])
            assert.equal(text, written(copy))
        end
    end)

    it("among fractions and missing cells", function()
        local data = radial.dataset { { long[3], 0.5 }, { 0 / 0, long[1] }, { long[4], 2 } }
        assert.equal(("x1,x2\n%d,0.5\nNA,%d\n%d,2\n"):format(long[3], long[1], long[4]), written(data))
        assert.equal(long[1], data:row(2)[2])
    end)

    it("or else is not written", function()
        support.fails(function()
            radial.dataset({ { long[3], 0.5 } }):write(support.path "mixed.npy")
        end, "'x1'", "7300000000000000001", "round")
    end)
end)

describe("a column that is not used", function()
    local troubles = { "oops", "inf", "1e999", "$5", '"1,5"', "caf\xe9" }
    local function table_with(trouble, row, count)
        return "x,other\n" .. lines(count, function(i)
            return i .. "," .. (i == row and trouble or i .. ".5")
        end)
    end

    it("cannot make a read fail, as one that is used does", function()
        local mix = radial.mixture { means = { { 0 } }, covariances = 1, names = { "x" } }
        for _, trouble in ipairs(troubles) do
            for _, row in ipairs { 2, 290 } do
                local text = table_with(trouble, row, 300)
                support.fails(function() read(text) end, "line " .. row + 1 .. ", column 2")
                support.fails(function() read(text, { inputs = 1, target = "other" }) end, "column 2")
                for _, options in ipairs { { ignore = "other" }, { inputs = { 1 } }, { model = mix } } do
                    assert.equal(text, written(read(text, options)))
                end
            end
        end
        assert.same({ "1,234" }, read('a,b\n"1,234",5\n', { ignore = "a" }):column "a")
    end)

    it("may turn into text in any chunk", function()
        local text = "x,other,empty\n" .. ("1,2.50,\n"):rep(400000) .. "1,oops,word\n"
        local path, out = support.file("long.csv", text), support.path "out.csv"
        local writer <close>, chunks = radial.writer(out), 0
        for chunk in radial.chunks(path, { inputs = "x" }) do
            writer:add(chunk)
            chunks = chunks + 1
        end
        writer:finish()
        assert.is_true(chunks > 1 and text == support.contents(out))
    end)
end)

describe("words among numbers", function()
    local function tickets(count, word)
        return "x,ticket\n" .. lines(count, function(i) return i .. "," .. (word(i) or 3400 + i) end)
    end

    it("are text if there are many different ones, wherever they start", function()
        for _, first in ipairs { 1, 500 } do
            local data = read(tickets(900, function(i) return i >= first and i % 4 == 0 and "PC " .. i end))
            assert.same({ "3401", "PC 900" }, { data:row(1)[2], data:row(900)[2] })
        end
    end)

    it("are an error if there are few, however often they come", function()
        local words = { "tbd", "-", "n.a.", "refused", "<5" }
        support.fails(function()
            read(tickets(900, function(i) return i % 3 == 0 and words[i % 5 + 1] end))
        end, "line 4, column 2", "'refused'", "'ignore'")
        support.fails(function()
            read(tickets(900, function(i) return i % 3 == 0 and "<" .. i end))
        end, "line 4, column 2", "'<3'")
        support.fails(function()
            read(tickets(200000, function(i) return i == 1000 and "tbd" end))
        end, "line 1001, column 2", "'tbd'")
    end)
end)

describe("NA", function()
    local function missing(cells, options)
        return read("x,y\n1," .. table.concat(cells, "\n2,") .. "\n", options):summary().y.missing
    end

    it("is a level among codes", function()
        assert.equal(0, missing { "NA", "US", "DE", "NO" })
        assert.equal(0, missing { "EMEA", "NA", "APAC" })
        assert.equal(1, missing { "US", "", "NA" })
        assert.equal("x,y\n1,US\n2,\n3,NA\n", written(read "x,y\n1,US\n2,\n3,NA\n"))
    end)

    it("is missing among other text, where R wrote it, and where the user says so", function()
        local others = { { "red", "blue" }, { "YES", "NO" }, { "M", "F" }, { "LOW", "HIGH" }, { '"US"', '"DE"' } }
        for _, other in ipairs(others) do
            assert.equal(1, missing { "NA", table.unpack(other) })
        end
        assert.equal(1, missing({ "NA", "US", "DE" }, { missing = "NA" }))
    end)

    it("is not how a missing code is written", function()
        for _, rows in ipairs { { { "US", 1 }, { 0 / 0, 2 }, { "NA", 3 } }, { "US", 0 / 0, "NA" } } do
            local cells = read(written(radial.dataset(rows))):column(1)
            assert.is_true(cells[1] == "US" and cells[2] ~= cells[2] and cells[3] == "NA")
        end
    end)

    it("and other levels are what the model knows them as", function()
        local rows = support.matrix(60, 2, 1, function(i, a)
            return a == 1 and ({ "NA", "01", "US" })[i % 3 + 1] or i % 3 + support.normal() / 100
        end)
        local net = radial.rbf(radial.dataset(rows, { names = { "code", "y" }, target = "y" }))
        for code, y in pairs { NA = 0, ["01"] = 1 } do
            support.close(y, net:predict(read("n,code\n5," .. code .. "\n", { model = net })):row(1)[1], 0.1)
        end
    end)
end)
