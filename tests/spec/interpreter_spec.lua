local support = require "support"

local function radial_with(arguments, before)
    return support.run(
        (before or "") .. " " .. support.quote(support.interpreter) .. " " .. arguments
    )
end

describe("the interpreter", function()
    it("runs -l and -e in order, then the script with its arguments", function()
        local script = support.file("s.lua", "print(x, arg[-1], #arg, ...)")
        local output, code =
            radial_with("-l m=math -e 'x = m.floor(2.5)' '-ex=x+1' " .. script .. " a -b")
        assert.same({ "3\t-ex=x+1\t2\ta\t-b\n", 0 }, { output, code })
    end)

    it("reads the script from standard input", function()
        assert.equal("a\n", (radial_with("- a", "echo 'print(...)' |")))
        assert.equal("2\n", (radial_with("", "echo 'print(1 + 1)' |")))
    end)

    it("takes -v, --help and --threads", function()
        assert.equal("radial " .. radial.version .. " (Lua 5.4)\n", (radial_with "-v"))
        assert.matches("radial cluster FILE", (radial_with "--help"))
        assert.equal("3\n", (radial_with "--threads 3 -e 'print(radial.threads())'"))
    end)

    it("follows LUA_INIT and LUA_PATH, except under -E", function()
        local environment = "env -u LUA_PATH_5_4 LUA_INIT='x = 1' LUA_PATH=here"
        local code = " -e 'print(x, package.path == [[here]])'"
        assert.equal("1\ttrue\n", (radial_with(code, environment)))
        assert.equal("nil\tfalse\n", (radial_with("-E" .. code, environment)))
    end)

    it("exits with 2 for a bad command line and 1 for an error", function()
        for arguments, expected in pairs {
            ["--fast"] = { "unknown option '--fast'", 2 },
            ["-e"] = { "'-e' needs a value", 2 },
            ["--threads many"] = { "--threads takes a number", 1 },
            ["absent.lua"] = { "cannot open absent.lua", 1 },
            ["-e 'error {}'"] = { "a table was raised", 1 },
            ["-e 'local function f() return 1 + f() end f()'"] = { "stack overflow", 1 },
            ["-e 'print(1)' > /dev/full"] = { "cannot write to standard output", 1 },
        } do
            local output, code = radial_with(arguments)
            assert.matches(expected[1], output, 1, true)
            assert.equal(expected[2], code)
        end
    end)

    it("shows the user's lines under an error, and none of its own", function()
        local script =
            support.file("s.lua", "local function f()\n  print(radial.tabulate(7))\nend\nf()")
        local expected = "radial: S:2: a dataset or an array of rows expected, got number\n"
            .. "  S:2: print(radial.tabulate(7))\n  S:4: f()\n"
        assert.equal(expected, (radial_with(script):gsub("%S*s%.lua", "S")))
    end)

    it("unwinds on Ctrl-C, then ends by that signal", function()
        local code =
            [[local _ <close> = setmetatable({}, { __close = function() print "closed" end })
            io.popen "kill -INT $PPID" while true do end]]
        local output =
            radial_with("-e " .. support.quote(code) .. "; echo $?", "env --default-signal=INT")
        assert.matches("^closed\nradial: interrupted.*\n130\n$", output)
    end)
end)
