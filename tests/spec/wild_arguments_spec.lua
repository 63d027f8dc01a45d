-- Calls every function with wrong, closed and extreme arguments. A crash, a leak or a sanitizer's
-- report is the failure that is looked for. ROUNDS and SEED in the environment widen the search.
local support = require "support"

describe("wild arguments", function()
    it("give results or Lua errors, and nothing else", function()
        local folder = support.path "wild"
        os.execute("mkdir -p " .. support.quote(folder))
        local output, code = support.run(
            ('cd %s && %s "$OLDPWD/tests/spec/wild_arguments.lua" </dev/null >printed'):format(
                support.quote(folder),
                support.quote(support.interpreter)
            )
        )
        assert.equal(0, code, output:sub(-3000))
        local succeeded, refused = output:match "(%d+) calls succeeded, (%d+) were refused\n$"
        assert.is_true(tonumber(succeeded) > 500 and tonumber(refused) > 2000, output:sub(-100))
    end)
end)
