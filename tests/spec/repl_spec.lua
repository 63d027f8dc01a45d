-- The REPL, driven on a pseudo-terminal by script(1).
local support = require "support"
local system = require "system"

local ENDLESS_FIT = "radial.mixture(radial.noisy_xor { n = 20000 }, "
    .. "{ method = 'em', k = 9, tolerance = 0, iterations = 1e9 })"

local HISTORY = support.path "history"

local Terminal = {}
Terminal.__index = Terminal

local function open(environment, arguments)
    local log = support.file("terminal.log", "")
    local command = (
        "stty cols 200 rows 50; exec env --default-signal=INT -u NO_COLOR "
        .. "TERM=xterm OMP_NUM_THREADS=1 RADIAL_HISTORY=%s %s %s %s"
    ):format(
        support.quote(HISTORY),
        environment or "",
        support.quote(support.interpreter),
        arguments or ""
    )
    -- cat holds the pipe open, so that typing at a dead REPL fails one test and not the whole run.
    local pipe = io.popen(
        ("SHELL=/bin/sh timeout 120 script -qfec %s /dev/null > %s; cat >/dev/null"):format(
            support.quote(command),
            support.quote(log)
        ),
        "w"
    )
    pipe:setvbuf "no"
    return setmetatable({ pipe = pipe, log = log, seen = 0 }, Terminal)
end

-- Waits for the text, and returns all that has come since the last wait.
function Terminal:expect(text)
    for _ = 1, 10000 do
        local output = support.contents(self.log)
        local _, last = output:find(text, self.seen + 1, true)
        if last then
            output, self.seen = output:sub(self.seen + 1, last), last
            return output
        end
        system.sleep(0.002)
    end
    error(("no %q in %q"):format(text, support.contents(self.log):sub(self.seen + 1)), 2)
end

-- Types at the next prompt, and waits for the answer.
function Terminal:ask(keys, answer)
    self:expect "> "
    self.pipe:write(keys)
    return self:expect(answer)
end

function Terminal:__close()
    self.pipe:write "os.exit()\n"
    self.pipe:close()
end

describe("the REPL on a terminal", function()
    local terminal
    lazy_setup(function()
        terminal = open()
    end)
    lazy_teardown(function()
        terminal:__close()
    end)

    it("completes variables, fields, methods, options, their values and file names", function()
        terminal:ask("local samples = radi\t.noisy_x\t { see\t3, n = 12 }\n", "\n")
        terminal:ask("samp\t:sli\t(1, 5)\n", "dataset: 5 rows")
        terminal:ask("samples.targ\t\n", '{ "y" }')
        terminal:ask("radial.mixture(samples, { k = 2, meth\t'kme\t })\n", "method kmeans")
        terminal:ask("#samples:split(4, { shu\ttrue }) * 111\n", "444")
        terminal:ask("#io.open('LICEN\t'):read(100) * 7\n", "700")
        terminal:ask("samples:s\t\t", "summary")
        terminal.pipe:write "\21\n" -- Ctrl-U clears the line
        terminal:expect "> "
    end)

    it("completes after text that is not ASCII", function()
        local wide <close> = open "LC_ALL=C.UTF-8"
        wide:ask("#'ééé日本' + #radial.noisy_x\t { n = 1000 }\n", "1012")
    end)

    it("stops a busy coroutine at Ctrl-C, and what resumed it", function()
        local spin = "function() io.write('spin', 'ning\\n') while true do end end"
        for _, start in ipairs { "coroutine.wrap(%s)()", "coroutine.resume(coroutine.create(%s)) while true do end" } do
            terminal:ask(("coroutine.wrap(function() %s end)()\n"):format(start:format(spin)), "spinning")
            terminal.pipe:write "\3"
            terminal:expect "interrupted"
        end
        terminal:ask("coroutine.wrap(function(a) coroutine.yield(a * 3, a) end)(111)\n", "333\t111")
    end)

    it("reads on until the input is whole, and Ctrl-C gives it up", function()
        terminal:ask("local function twice(x)\n", "\n>")
        terminal:ask("return 2 * x\n", "\n>")
        terminal:ask("end\n", "\n")
        terminal:ask("twice(21) +\n", "\n>")
        terminal:ask("100\n", "142")
        terminal:ask("for i = 1, 2 do\n", "\n>")
        terminal:ask("oops", "oops")
        system.sleep(0.05) -- for the editor to be back in its read
        terminal.pipe:write "\3"
        terminal:expect "\n"
        terminal:ask("twice(400)\n", "800")
    end)

    it("shows help with an example, and errors with the user's line", function()
        terminal:ask("help(radial.blobs)\n", "One row for each cluster")
        terminal:expect "example:"
        terminal:ask("function f()\n", "\n>")
        terminal:ask("radial.noisy_xor { sead = 1 } end\n", "\n")
        terminal:ask("f()\n", "\27[31minput")
        terminal:expect ":2: unknown option 'sead' (did you mean 'seed'?)"
        terminal:expect ":2: radial.noisy_xor { sead = 1 } end"
    end)

    it("shows progress unless piped, and keeps its variables after Ctrl-C", function()
        local code = ENDLESS_FIT:gsub("k = 9", "k = 9, time_limit = 1.15") .. " print 'done'"
        local piped <close> = open("", "-e " .. support.quote(code) .. " | cat")
        terminal:ask("local kept = 41\n", "\n")
        terminal:ask("kept = " .. ENDLESS_FIT .. "\n", "em: step")
        terminal.pipe:write "\3"
        terminal:expect "interrupted"
        terminal:ask("io.write('spin', 'ning\\n') while true do end\n", "spinning")
        terminal.pipe:write "\3"
        terminal:expect "interrupted"
        terminal:ask(
            "kept * radial.mixture(radial.noisy_xor(), { k = 3, method = 'kmeans' }).k\n",
            "123"
        )
        assert.equal("done", piped:expect "done")
    end)

    it("has the last run's history, and no colour under NO_COLOR", function()
        terminal:ask("1000 + 234\n", "1234")
        local again <close> = open "NO_COLOR=1"
        again:ask("\27[A\n", "1234")
        again:ask("error('a' .. 'b')\n", "ab\r\n")
        assert.is_nil(support.contents(again.log):find "\27%[%d*m")
    end)
end)

describe("the REPL", function()
    local function answers(...)
        local input = support.file("input", table.concat({ ... }, "\n") .. "\n")
        return (support.run(("%s -i < %s"):format(support.interpreter, support.quote(input))))
    end

    it("shows the rows of a dataset, the clusters of a mixture, and records as a table", function()
        assert.matches(
            "^dataset: 400 rows.*\n +x1 +x2 +y\n.*\n%.%.%.\n$",
            answers "radial.noisy_xor()"
        )
        local mixture = "radial.mixture { means = { { 7 } }, covariances = 1 }"
        assert.matches("\ncluster +share +x1\n +1 +1 +7\n$", answers(mixture))
        assert.equal("a\n1\n2\n", answers("{ { a = 1 }, { a = 2 } }", "exit", "3"))
        assert.equal("dataset: closed\n", answers("d = radial.noisy_xor()", "d:close()", "d"))
    end)

    it("takes help without brackets, and explains a function or a misspelt one", function()
        assert.matches("^data:split%(", answers "help split")
        assert.matches("^radial.blobs%(", answers "?radial.blobs")
        assert.matches("^data:slice%(", answers("local d = radial.noisy_xor()", "help d:slice"))
        assert.matches("Next: help", answers "help")
        assert.matches("^radial.load%(path%)", answers "radial.load")
        assert.matches("did you mean 'mixture'", answers "radial.mixtre()")
    end)

    it("shares locals with closures, and makes no globals of them", function()
        assert.equal(
            "3\tnil\n",
            answers("local n = 1", "function f() n = n + 1 end", "f()", "f()", "n, _G.n")
        )
    end)

    it("lets a local be declared again, while old closures keep the old one", function()
        assert.equal(
            "1\t2\n",
            answers("local n = 1", "function f() return n end", "local n = n + 1", "f(), n")
        )
    end)

    it("keeps constants and nil, but not the locals of inner blocks", function()
        assert.equal(
            "5\tnil\tnil\n",
            answers(
                "b = 1",
                "local a <const> = 5; local b -- no value",
                "do local c = 1 end",
                "a, b, c"
            )
        )
    end)
end)
