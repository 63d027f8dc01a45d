local radial = require "radial"
local support = require "support"

local function written(data, name)
    local path = support.path(name or "out.csv")
    data:write(path)
    return path
end

local function bits(data)
    local all = {}
    for _, name in ipairs(data.names) do
        for _, value in ipairs(data:column(name)) do
            all[#all + 1] = value == value and string.pack("d", value) or "missing"
        end
    end
    return table.concat(all)
end

local function in_new_folder()
    local folder = support.path "folder"
    support.run("mkdir " .. folder)
    radial.dataset({ 1, 2 }):write(folder .. "/old.csv")
    return folder, folder .. "/old.csv"
end

local function script(text)
    return support.interpreter .. " -e " .. support.quote(text)
end

describe("write", function()
    it("gives plain CSV", function()
        local rows = { { 0.1, "x", 3 }, { 0 / 0, 'a "b", c', 1e300 }, { -2.5, "y z", 100000 } }
        local path = written(radial.dataset(rows, { names = { "a", "b", "c,d" } }))
        local expected = 'a,b,"c,d"\n0.1,x,3\nNA,"a ""b"", c",1e+300\n-2.5,y z,100000\n'
        assert.equal(expected, support.contents(path))
    end)

    it("gives tabs for .tsv", function()
        local data = radial.dataset({ { 0.5, "a\tb" }, { 0 / 0, "c" } }, { names = { "x", "y z" } })
        for _, name in ipairs { "out.tsv", "OUT.TSV", "out.tab" } do
            assert.equal('x\ty z\n0.5\t"a\tb"\nNA\tc\n', support.contents(written(data, name)))
        end
    end)

    it("gives commas for an ending that names no format", function()
        for _, name in ipairs { "out", "out.txt", "out.json.1", "json" } do
            assert.equal("x1,x2\n1,2\n", support.contents(written(radial.dataset { { 1, 2 } }, name)))
        end
    end)

    it("refuses the ending of another format, and touches no file", function()
        for _, ending in ipairs { ".xlsx", ".XLS", ".parquet", ".json", ".csv.gz", ".npz" } do
            local old, new = support.file("old" .. ending, "old"), support.path("new" .. ending)
            local cause = "not " .. ending:lower():match "%.%w+$"
            support.fails(function() radial.dataset({ 1 }):write(old) end, old, cause)
            support.fails(function() radial.writer(new) end, new, cause)
            assert.equal("old", support.contents(old))
            assert.is_nil(io.open(new))
        end
    end)

    it("keeps every bit of every double", function()
        local rows = support.matrix(20000, 3, 1, function()
            local value = string.unpack("d", string.pack("i8", math.random(0)))
            return math.abs(value) == math.huge and 0 or value
        end)
        rows[1] = { -0.0, 5e-324, 1.7976931348623157e308 }
        rows[2] = { 0 / 0, 0 / 0, 0 / 0 }
        rows[3] = { 2.0 ^ 53, -2.0 ^ 63, -2.2250738585072014e-308 }
        local data = radial.dataset(rows)
        assert.is_true(bits(data) == bits(radial.read(written(data))))
        assert.is_true(bits(data) == bits(radial.read(written(data, "out.npy"))))
    end)

    it("puts every cell of a .npy file in its place", function()
        for _, d in ipairs { 1, 4, 7 } do
            local rows = support.matrix(40001, d, 1)
            for i, row in ipairs(rows) do
                row[d] = d > 1 and i or row[d]
            end
            local data = radial.dataset(rows)
            for _, part in ipairs { data, (data:split(0.5, { shuffle = true })) } do
                assert.is_true(bits(part) == bits(radial.read(written(part, "out.npy"))))
            end
        end
    end)

    it("keeps formulas from running", function()
        local formulas = { "=1+1", "+A1", "-A1", "@SUM(A1)", "\t=A1" }
        local data = radial.dataset(formulas, { names = { "=B1" } })
        local expected = "'=B1\n'=1+1\n'+A1\n'-A1\n'@SUM(A1)\n\"'\t=A1\"\n"
        assert.equal(expected, support.contents(written(data)))
    end)

    it("guards nothing that cannot run", function()
        local harmless = { "-", "+", "=", "@", "--", "+/-", "+447700900123", "-1e5", "+1 (555) 010-0199", "-5%" }
        local risky = { "-1+1", "+cmd|x!A1", "-2+3+f(1)", "=1", " =A1" }
        for _, list in ipairs { harmless, risky } do
            for _, text in ipairs(list) do
                local cell = support.contents(written(radial.dataset { { 1, text } })):match '\n1,"?(.-)"?\n$'
                assert.equal((list == risky and "'" or "") .. text, cell)
            end
        end
    end)

    it("gives text that reads back unchanged", function()
        local texts = {
            "plain",
            "",
            "NA",
            "?",
            "=A1",
            "'=A1",
            "''-",
            "'",
            "it's",
            " =x ",
            "-",
            "# no",
            "a b",
            'a"b',
            '"',
            "a,b;c|d\te",
            "a\r\nb\n",
            "\u{feff}é",
            "7",
        }
        local rows = {}
        for i, text in ipairs(texts) do
            rows[i] = { text, i }
        end
        assert.same(texts, radial.read(written(radial.dataset(texts))):column(1))
        for _, name in ipairs { "out.csv", "out.tsv" } do
            assert.same(rows, support.rows(radial.read(written(radial.dataset(rows), name))))
        end
    end)

    it("gives names that read back unchanged", function()
        for _, names in ipairs { { "1", "2" }, { "NA", "nan" }, { "#", "=x" }, { "a b", "c;d" } } do
            local data = radial.dataset({ { 5, 6 }, { 7, 8 } }, { names = names })
            assert.same(names, radial.read(written(data)).names)
        end
    end)

    it("keeps row names as row names", function()
        local text = ",a\nfirst,1\nsecond,2\n"
        local tabbed = written(radial.read(support.file("in.csv", text)), "out.tsv")
        assert.equal(text, support.contents(written(radial.read(tabbed))))
    end)

    it("goes to standard output in turn with print", function()
        local output = support.run(script "io.write 'a\\n' radial.dataset{ 1 }:write '-' print 'b'")
        assert.equal("a\nx1\n1\nb\n", output)
    end)
end)

describe("a writer", function()
    local data = radial.dataset(support.matrix(1000, 3, 2))

    it("gives the same file as one write", function()
        for _, name in ipairs { "out.csv", "out.npy" } do
            local path = support.path(name)
            local writer = radial.writer(path)
            writer:add(data:slice(1, 1))
            writer:add(data:slice(2, 1000))
            writer:finish()
            assert.is_true(support.contents(written(data, name)) == support.contents(path))
        end
    end)

    it("refuses other columns, and then to finish", function()
        local writer <close> = radial.writer(support.path "out.csv")
        writer:add(data)
        support.fails(function()
            writer:add(radial.dataset({ { 1, 2, 3 } }, { names = { "x1", "y", "x3" } }))
        end, "column 2 is 'y'")
        support.fails(function()
            writer:finish()
        end, "failed")
    end)
end)

describe("the old file stays whole after", function()
    local function check(folder, path)
        assert.equal("x1\n1\n2\n", support.contents(path))
        assert.equal("old.csv\n", (support.run("ls -A " .. folder)))
    end

    it("a writer that is abandoned", function()
        local folder, path = in_new_folder()
        do
            local writer <close> = radial.writer(path)
            writer:add(radial.dataset { 3 })
        end
        check(folder, path)
    end)

    it("a write that runs out of room", function()
        local folder, path = in_new_folder()
        local write = script(("radial.noisy_xor{ n = 9999 }:write %q"):format(path))
        local output, code = support.run("trap '' XFSZ; ulimit -f 8; " .. write)
        assert.not_equal(0, code)
        assert.matches("cannot write .*old.csv", output)
        check(folder, path)
    end)

    it("a .npy file that runs out of room", function()
        local folder, path = in_new_folder()
        local write = script(("radial.noisy_xor{ n = 99999 }:write %q"):format(folder .. "/new.npy"))
        assert.matches("cannot write .*new.npy", (support.run("trap '' XFSZ; ulimit -f 800; " .. write)))
        check(folder, path)
    end)

    it("a kill", function()
        local _, path = in_new_folder()
        local write = "w = radial.writer %q w:add(radial.noisy_xor{}) os.execute 'kill -9 $PPID'"
        local _, code = support.run(script(write:format(path)) .. "; exit $?")
        assert.equal(137, code)
        assert.equal("x1\n1\n2\n", support.contents(path))
    end)
end)

describe("replacing a file", function()
    it("keeps its permissions and the links to it", function()
        local folder, path = in_new_folder()
        support.run(("chmod 640 %s; ln -s old.csv %s/link.csv"):format(path, folder))
        radial.dataset({ 3 }):write(folder .. "/link.csv")
        assert.equal("x1\n3\n", support.contents(path))
        assert.equal("640\n", (support.run("stat -c %a " .. path)))
    end)

    it("makes the file that a dangling link points to", function()
        local folder = in_new_folder()
        support.run(("cd %s; mkdir sub; ln -s sub/next link.csv; ln -s ../new.csv sub/next; ln -s loop loop")
            :format(folder))
        radial.dataset({ 3 }):write(folder .. "/link.csv")
        assert.equal("x1\n3\n", support.contents(folder .. "/new.csv"))
        assert.equal("sub/next\n", (support.run(("readlink %s/link.csv"):format(folder))))
        support.fails(function() radial.dataset({ 3 }):write(folder .. "/loop") end, "symbolic links")
    end)

    it("is not what writing a .npy file to a pipe does, yet its header counts the rows", function()
        local pipe, copy = support.path "pipe.npy", support.path "copy.npy"
        local write = ("w = radial.writer %q for _ = 1, 2 do w:add(radial.noisy_xor { n = 9000 }) end w:finish()")
            :format(pipe)
        local output = support.run(("mkfifo %s; cat %s > %s & %s; wait"):format(pipe, pipe, copy, script(write)))
        assert.same({ "", 18000 }, { output, #radial.read(copy) })
    end)

    it("is not what writing to an open descriptor does", function()
        local link = support.path "link.csv"
        support.run("ln -s /dev/stdout " .. link)
        for _, name in ipairs { "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/proc/thread-self/fd/1", link } do
            local log = support.file("log", "earlier\n")
            support.run(script(("radial.dataset{ 1 }:write %q"):format(name)) .. " >> " .. log)
            assert.equal("earlier\nx1\n1\n", support.contents(log))
        end
        local log = support.path "log"
        support.run(script "print 'a' radial.dataset{ 1 }:write '/dev/fd/1' print 'b'" .. " > " .. log)
        assert.equal("a\nx1\n1\nb\n", support.contents(log))
    end)

    it("fails where there is no such folder", function()
        support.fails(function()
            radial.dataset({ 1 }):write(support.path "absent" .. "/out.csv")
        end, "absent/out.csv", "No such file")
    end)
end)
