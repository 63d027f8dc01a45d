local radial = require "radial"
local support = require "support"

local NA = "<missing>"

local function read(text, options)
    return radial.read(support.file("table.csv", text), options)
end

-- The names, then each row, with NA for a missing cell.
local function cells(data)
    local rows = { data.names }
    for i = 1, #data do
        local row = data:row(i)
        for a = 1, #data.names do
            if row[a] ~= row[a] or not row[a] then
                row[a] = NA
            end
        end
        rows[i + 1] = row
    end
    return rows
end

local lines = support.lines

describe("amounts", function()
    it("are numbers, and come back as they were", function()
        local text = 'price,off\n"$1,000",5%\n-$4,0\n($30),12.50%\n'
        local data, path = read(text), support.path "amounts.csv"
        assert.same({ { "price", "off" }, { 1000, 5 }, { -4, 0 }, { -30, 12.5 } }, cells(data))
        data:write(path)
        local file <close> = assert(io.open(path))
        assert.equal(text, file:read "a")
    end)
end)

describe("read finds the same table in", function()
    local expected = { { "a", "b", "c" }, { 1.5, -2, "x" }, { 1234.25, 4, "y z" } }
    local forms = {
        ["commas"] = "a,b,c\n1.5,-2,x\n1234.25,4,y z\n",
        ["semicolons"] = "a;b;c\n1.5;-2;x\n1234.25;4;y z\n",
        ["tabs"] = "a\tb\tc\n1.5\t-2\tx\n1234.25\t4\ty z\n",
        ["bars"] = "a|b|c\n1.5|-2|x\n1234.25|4|y z\n",
        ["doubled tabs"] = "a\tb\tc\n1.5\t\t-2\tx\n1234.25\t4\t\t\ty z\n",
        ["aligned spaces"] = '      a   b c\n    1.5  -2 x\n1234.25   4\t"y z" \n',
        ["aligned spaces and bare words"] = "a        b   c\n1.5      -2  x\n1234.25  4   y z\n",
        ["decimal commas"] = "a;b;c\n1,5;-2;x\n1234,25;4;y z\n",
        ["decimal commas and spaces"] = 'a b c\n1,5 -2 x\n1234,25 4 "y z"\n',
        ["quoted decimal commas"] = 'a,b,c\n"1,5",-2,x\n"1234,25",4,y z\n',
        ["thousands commas"] = 'a,b,c\n1.5,-2,x\n"1,234.25",4,y z\n',
        ["thousands points"] = "a;b;c\n1,5;-2;x\n1.234,25;4;y z\n",
        ["thousands spaces"] = "a;b;c\n1,5;-2;x\n1\u{a0}234,25;4;y z\n",
        ["other spellings of numbers"] = "a,b,c\n+15D-1,\u{2212}2.,x\n.123425E+4,04,y z\n",
        ["dollars and percentages"] = 'a,b,c\n$1.5,-2%,x\n"$1,234.25",4 %,y z\n',
        ["euros"] = "a;b;c\n1,50 €;-€2;x\n1.234,25\u{a0}€;4;y z\n",
        ["an accountant's minus"] = 'a,b,c\n£1.5,(£2),x\n"£1,234.25",£ 4,y z\n',
        ["quotes everywhere"] = '"a","b","c"\n"1.5","-2","x"\n"1234.25","4","y z"\n',
        ["no-break padding"] = "a,b,c\n\u{a0}1.5,-2\u{a0},x\n1234.25,4\u{a0},y z\n",
        ["padding"] = 'a , b , c\n 1.5, -2, x \n1234.25 , 4, "y z"\n',
        ["a byte order mark and CRLF"] = '\u{feff}"a",b,c\r\n1.5,-2,x\r\n1234.25,4,y z',
        ["CR"] = "a,b,c\r1.5,-2,x\r1234.25,4,y z\r",
        ["comments"] = '# "a, b\n#x\na,b,c\n# 1,2,3\n1.5,-2,x\n#end\n1234.25,4,y z\n',
        ["a header in a comment"] = '# Notes\n# a b c\n1.5 -2 x\n1234.25 4 "y z"\n',
        ["other comments"] = "% x,y,z\n// a,b,c\n1.5,-2,x\n1234.25,4,y z\n",
        ["titles"] = "Results, 2024\nsep=,\n\na,b,c\n1.5,-2,x\n1234.25,4,y z\n",
        ["a title as wide as the table"] = 'My own data\n\na b c\n1.5 -2 x\n1234.25 4 "y z"\n',
        ["padded titles"] = "Results;;\n;;\nBy;me;\na;b;c\n1,5;-2;x\n1234,25;4;y z\n",
        ["empty rows"] = "\n\na,b,c\n\n1.5,-2,x\n,,\n  \n1234.25,4,y z\n,,\n\n",
        ["a separator after each row"] = "a,b,c,\n1.5,-2,x,\n1234.25,4,y z,\n",
        ["a separator after each row but the header"] = "a,b,c\n1.5,-2,x,\n1234.25,4,y z,\n",
    }
    for form, text in pairs(forms) do
        it(form, function()
            assert.same(expected, cells(read(text)))
        end)
    end
end)

describe("read understands", function()
    local cases = {
        ["C's spelling of a missing number"] = { "a\n1\n-nan\n", { { "a" }, { 1 }, { NA } } },
        ["India's groups of digits"] = {
            'a,b\n"1,00,000",1\n"12,34,56,789.5",2\n',
            { { "a", "b" }, { 100000, 1 }, { 123456789.5, 2 } },
        },
        ["a factor of numbers and words"] = {
            '"a","b"\n"5",1\n"2",2\n"some",3\n',
            { { "a", "b" }, { "5", 1 }, { "2", 2 }, { "some", 3 } },
        },
        ["years in every row"] = {
            "1990,1995\n2001,2004\n",
            { { "x1", "x2" }, { 1990, 1995 }, { 2001, 2004 } },
        },
        ["no header"] = {
            "1,2,x\n3,4,y\n",
            { { "x1", "x2", "x3" }, { 1, 2, "x" }, { 3, 4, "y" } },
        },
        ["one row"] = { "1 2", { { "x1", "x2" }, { 1, 2 } } },
        ["a title and no header"] = {
            "Run 7 of May\n1 2\n3 4\n",
            { { "x1", "x2" }, { 1, 2 }, { 3, 4 } },
        },
        ["one column"] = { "wind speed\n1\nNA\n3\n", { { "wind speed" }, { 1 }, { NA }, { 3 } } },
        ["one column of decimal commas"] = {
            "x\n1,5\n2\n3,25\n",
            { { "x" }, { 1.5 }, { 2 }, { 3.25 } },
        },
        ["one column of text"] = {
            "city\nNew York\nSan Jose\n",
            { { "city" }, { "New York" }, { "San Jose" } },
        },
        ["missing cells"] = {
            "a,b,c\n,NA,?\nNaN,n/a,x\n#N/A,null,\n1,NAN,NA\n",
            { { "a", "b", "c" }, { NA, NA, NA }, { NA, NA, "x" }, { NA, NA, NA }, { 1, NA, NA } },
        },
        ["missing cells between tabs"] = {
            "1\t\t3\n\t5\t6\n",
            { { "x1", "x2", "x3" }, { 1, NA, 3 }, { NA, 5, 6 } },
        },
        ["dates"] = {
            "day,at,v\n31.01.2024,2024-01-31 12:00,1\n1 Feb 2024,02/01/2024,2\n",
            {
                { "day", "at", "v" },
                { "31.01.2024", "2024-01-31 12:00", 1 },
                { "1 Feb 2024", "02/01/2024", 2 },
            },
        },
        ["quotes"] = {
            'a,b\n"x,""y""\r\nz",1\n5" pipe,2\n',
            { { "a", "b" }, { 'x,"y"\r\nz', 1 }, { '5" pipe', 2 } },
        },
        ["rows that start with #"] = {
            "c,n\n#f00,1\n#0f0,2\n",
            { { "c", "n" }, { "#f00", 1 }, { "#0f0", 2 } },
        },
        ["rows that start with # or with nothing"] = {
            "c,n\n#f00,1\n,2\n",
            { { "c", "n" }, { "#f00", 1 }, { NA, 2 } },
        },
        ["empty and repeated names"] = { "a,,a\n1,2,3\n", { { "a", "x2", "a_3" }, { 1, 2, 3 } } },
        ["quoted numbers as names"] = {
            '"10","20"\n1,2\n3,4\n',
            { { "10", "20" }, { 1, 2 }, { 3, 4 } },
        },
        ["header = true"] = { "10,20\n1,2\n", { { "10", "20" }, { 1, 2 } }, { header = true } },
        ["header = false"] = {
            "a,b\nc,d\n",
            { { "x1", "x2" }, { "a", "b" }, { "c", "d" } },
            { header = false },
        },
        ["skip"] = { "p,q\na,b\n1,2\n", { { "a", "b" }, { 1, 2 } }, { skip = 1 } },
        ["a row in a comment"] = { "#a,b\n1,2\n#3,4\n####\n", { { "a", "b" }, { 1, 2 } } },
        ["missing with a comma"] = { "a\n-9.5\n", { { "a" }, { NA } }, { missing = { "-9,5" } } },
        ["separator"] = { "a:b\n1:2\n", { { "a", "b" }, { 1, 2 } }, { separator = ":" } },
        ["decimal"] = { "a;b\n1.234;2\n", { { "a", "b" }, { 1234, 2 } }, { decimal = "," } },
        ["decimal in one column"] = {
            "1,5\n2,5\n",
            { { "x1" }, { 1.5 }, { 2.5 } },
            { decimal = "," },
        },
        ["missing"] = {
            "a,b\n-999.0,none\n-,x\n1,y\n",
            { { "a", "b" }, { NA, NA }, { NA, "x" }, { 1, "y" } },
            { missing = { -999, "-", "none" } },
        },
        ["types by name and position"] = {
            "a,b,c\n007,1,2\nx,NA,3\n",
            { { "a", "b", "c" }, { "007", "1", 2 }, { "x", NA, 3 } },
            { types = { a = "text", [2] = "text" } },
        },
        ['types = "text"'] = {
            'a,b,c\n01,NA,""\n',
            { { "a", "b", "c" }, { "01", "NA", "" } },
            { types = "text" },
        },
        ["windows-1252"] = {
            "\xe9,b\n\x80,1\n",
            { { "é", "b" }, { "€", 1 } },
            { encoding = "windows-1252" },
        },
        ["UTF-16"] = { "\xff\xfe\xe9\0\r\0\n\0001\0", { { "é" }, { 1 } }, { encoding = "UTF-16" } },
    }
    for name, case in pairs(cases) do
        it(name, function()
            assert.same(case[2], cells(read(case[1], case[3])))
        end)
    end

    it("a column whose first cell comes late", function()
        local data = read("a,b,c,d\n" .. ("1,,,\n"):rep(300) .. "2,$5,5 $ off,7\n")
        assert.same({ 2, 5, "5 $ off", 7 }, data:row(301))
    end)

    it("row names, which are no input", function()
        local texts = {
            '"","a","b"\n"1",5,6\n"2",7,8\n',
            '"a" "b"\n"p" 5 6\n"q" 7 8\n',
            "a\tb\n1\t5\t6\n2\t7\t8\n",
        }
        for _, text in ipairs(texts) do
            local data = read(text)
            assert.same({ "row", "a", "b" }, data.names)
            assert.same({ "a", "b" }, data.inputs)
            assert.same({ 5, 7 }, data:column "a")
        end
        assert.same({ "0", "1" }, read(",0,1\n0,5,6\n1,7,8\n").inputs)
    end)
end)

describe("read refuses", function()
    local numbers = lines(300, function(i)
        return i .. ".5," .. i .. ".25"
    end)
    local cases = {
        ["a stray word"] = {
            "a,b\n1,2\n3,oops\n5,6\n",
            "line 3, column 2 ('b')",
            "'oops'",
            "'missing'",
            "'types'",
        },
        ["a late stray word"] = { "a,b\n" .. numbers .. "1,2x\n", "line 302, column 2", "'2x'" },
        ["a stray word in the first row"] = { "a,b\n1,oops\n3,4\n", "line 2, column 2", "'oops'" },
        ["a stray word with no header"] = { "1,oops\n3,4\n5,6\n", "line 1, column 2", "'header'" },
        ["numbers under many stray words"] = {
            "a,b\n" .. ("1,tbd\n"):rep(400) .. numbers,
            "line 2, column 2",
            "'tbd'",
        },
        ["a row of units"] = { "a,b\nkg,m\n1,2\n3,4\n", "line 2, column 1", "'kg'" },
        ["a failed formula"] = { "1,2\n#DIV/0!,4\n5,6\n", "line 2, column 1", "'#DIV/0!'" },
        ["a line of totals"] = { "a,b\nx,1\ny,2\nTotal,3\n\n", "line 4, column 1", "'types'" },
        ["units"] = { "a,b\n1,5 kg\n2,6 kg\n", "line 2, column 2", "'5 kg'" },
        ["two currencies"] = { "a,b\n1,$5\n2,£6\n", "line 3, column 2", "another unit" },
        ["a share among percentages"] = { "a,b\n1,5%\n2,0.06\n", "line 3, column 2", "another unit" },
        ["a word among amounts"] = { "a,b\n1,$5\n2,tbd\n3,$6\n", "line 3, column 2", "'tbd'" },
        ["infinity"] = { "a,b\n1,2\n3,1e999\n", "line 3, column 2", "infinite" },
        ["a short row"] = { 'a,b\n"x\ny",2\n\nz\nw,4\nv,5\n', "line 5 has 1 cell", "2 columns" },
        ["a long row"] = { "a,b\r\n1,2\r\n3,4,5\r\n", "line 3 has 3 cells" },
        ["a short first row"] = { "1 2\n3 4 5\n6 7 8\n", "line 1 has 2 cells" },
        ["a title or a header over row names"] = { "a b\n1 5 6\n2 7 8\n", "line 1", "'header'" },
        ["a short header"] = { "a,b\n1.5,2,3\n4.5,5,6\n", "line 1 has 2 cells" },
        ["an open quote"] = { 'a,b\n1,x\n2,"y\n3,z\n', "line 3, column 2", "never closed" },
        ["text after a quote"] = { 'a,b\n1,x\n2,"y"z\n3,z\n', "line 3, column 2", "closing quote" },
        ["thousands or decimals"] = { 'a,b\n"1,234",5\n', "line 2, column 1", "'decimal'" },
        ["decimals or thousands"] = { "a;b\n1.234;5\n", "line 2, column 1", "'decimal'" },
        ["one column or two"] = { "x\n1,5\n2,5\n", "line 2", "'decimal'", "'separator'" },
        ["names or a row of numbers"] = { "2020,2021\n" .. numbers, "line 1", "'header'" },
        ["years over counts"] = { "land,2019,2020\nPeru,32,33\nChile,19,19\n", "line 1", "'header'" },
        ["wavelengths"] = { "id,400.5,401.2,402,402.7,403.5\na,3,1,4,1,5\nb,9,2,6,5,3\n", "line 1", "'header'" },
        ["positions over counts"] = { "0,1,2,3,4\n3,1,4,1,5\n9,2,6,5,3\n", "line 1", "'header'" },
        ["a word where every cell is quoted"] = { '"a","b"\n"5","1"\n"2","2"\n"tbd","3"\n', "line 4", "'tbd'" },
        ["a word among many quoted numbers"] = {
            "a,b\n" .. numbers:gsub("[^,\n]+,", function(a) return ('"%s",'):format(a:sub(1, -2)) end) .. '"tbd",1\n',
            "line 302",
        },
        ["names or a row of text"] = { "red,a\nblue,b\nred,c\n", "line 1, column 1", "'header'" },
        ["another encoding"] = { "a,b\n1,x\n2,caf\xe9\n", "line 3, column 2", "'encoding'" },
        ["UTF-16"] = { "\xff\xfea\0\n\0001\0", "line 1", "'encoding'" },
        ["the wrong encoding"] = {
            "a\n1\n\x81\n",
            "line 3",
            "'encoding'",
            options = { encoding = "windows-1252" },
        },
        ["an unknown encoding"] = {
            "1\n",
            "unknown encoding 'wat'",
            options = { encoding = "wat" },
        },
        ["an unknown column"] = {
            "size\n1\n",
            "'sise'",
            "'size'",
            options = { types = { sise = "text" } },
        },
        ["an unknown type"] = { "a\n1\n", "did you mean 'text'", options = { types = "txt" } },
        ["a bad separator"] = { "a\n1\n", "option 'separator'", options = { separator = "ab" } },
        ["a bad decimal mark"] = { "a\n1\n", "option 'decimal'", options = { decimal = ";" } },
        ["too much above the table"] = { ("# note\n"):rep(200000) .. "a,b\n1,2\n", "limit of 1 MB", "'skip'" },
        ["an empty file"] = { "", "no rows" },
        ["a header alone"] = { "a,b\n", "no rows" },
    }
    for name, case in pairs(cases) do
        it(name, function()
            support.fails(function()
                read(case[1], case.options)
            end, "table.csv: ", table.unpack(case, 2))
        end)
    end

    it("a file that is not there", function()
        support.fails(function()
            radial.read(support.path "absent.csv")
        end, "absent.csv", "No such file")
    end)
end)

describe("a table in another encoding", function()
    it("may have a character across the end of any buffer", function()
        -- Plain letters fill the window exactly, while the converter's buffer is still full.
        for shift = 1, 3 do
            local text = ("n"):rep(shift) .. ",b\n" .. ("abcde,1\n"):rep(132000) .. ("€€€,1\n"):rep(9000)
            assert.equal(141000, #read(text, { encoding = "UTF-8" }))
        end
        support.fails(function() read("a\0\n\0b\0\x3d\xd8", { encoding = "UTF-16LE" }) end, "line 2", "'encoding'")
    end)
end)

describe("a compressed table", function()
    local text = "a;b\n" .. lines(150000, function(i) return i .. ",5;caf\xe9" .. i % 9 end)
    local options = { encoding = "latin1" }
    local function gzip(plain)
        return (support.run("gzip -1 < " .. support.file("plain", plain)))
    end
    local packed = gzip(text:sub(1, 1000)) .. gzip(text:sub(1001))

    it("is read, in all its members, whole and in chunks", function()
        local path, rows = support.file("table.csv.gz", packed), 0
        local data = radial.read(path, options)
        assert.same({ 150000, { 150000.5, "café6" } }, { #data, data:row(#data) })
        for chunk in radial.chunks(path, options) do
            rows = rows + #chunk
        end
        assert.equal(150000, rows)
        assert.same({ { "a" }, { 1 } }, cells(read(gzip "a\n1")))
    end)

    it("is refused if it is cut short or altered", function()
        support.fails(function() read(packed:sub(1, -5), options) end, "damaged", "too soon")
        support.fails(function() read(packed:sub(1, -9) .. "12345678", options) end, "damaged")
    end)
end)

describe("a table of several windows", function()
    local count = 150000
    -- Half of the line ends lie within quotes, before text that would pass for a row.
    local text = "n,note,late,later\r\n"
        .. lines(count, function(i)
            local late, later = i == 9000 and "word" or "", i == count and 5 or ""
            return ('%d,"%d\n7,x,,",%s,%s\r'):format(i, i % 3, late, later)
        end)
    local path = support.file("long.csv", text)

    it("is the same on any number of threads", function()
        for threads = 1, 3, 2 do
            local data = support.with_threads(threads, function()
                return radial.read(path)
            end)
            local n, note = data:column "n", data:column "note"
            assert.equal(count, #data)
            for i = 1, count do
                assert(n[i] == i and note[i] == i % 3 .. "\n7,x,,", i)
            end
            assert.same({ 8999, "2\n7,x,,", NA, NA }, cells(data:slice(8999, 8999))[2])
            assert.equal("word", data:row(9000)[3])
            assert.equal(5, data:row(count)[4])
        end
    end)

    it("may have more empty cells than a piece has room for", function()
        local data = read("n" .. (",c"):rep(40) .. "\n" .. lines(30000, function(i) return i .. (","):rep(40) end))
        assert.equal(30000, #data)
        for i, n in ipairs(data:column "n") do
            assert(n == i and data:line(i) == i + 1, i)
        end
    end)

    it("has its lines counted", function()
        support.fails(function()
            read(text .. "oops,a,,\n")
        end, ("line %d, column 1"):format(2 * count + 2))
    end)

    it("comes in chunks that make up the whole", function()
        local rows, chunks = 0, 0
        for chunk in radial.chunks(support.file("longer.csv", text .. text:match "\n(.*)")) do
            assert.equal(rows % count + 1, chunk:row(1)[1])
            rows, chunks = rows + #chunk, chunks + 1
        end
        assert.equal(2 * count, rows)
        assert.is_true(chunks > 1)
    end)

    it("keeps its types from chunk to chunk", function()
        local sparse = support.file("sparse.csv", "a,b\n" .. ("1,\n"):rep(800000) .. "2,word\n")
        local function last_cell(options)
            local cell
            for chunk in radial.chunks(sparse, options) do
                cell = chunk:row(#chunk)[2]
            end
            return cell
        end
        support.fails(last_cell, "line 800002, column 2", "'types'")
        assert.equal("word", last_cell { types = { b = "text" } })
    end)

    it("comes from standard input", function()
        local script = support.quote "local d = radial.read '-' print(#d, d:row(#d)[4] == 5)"
        local output = support.run(("cat %s | %s -e %s"):format(path, support.interpreter, script))
        assert.equal(count .. "\ttrue\n", output)
    end)
end)
