local support = require "support"

local function run_host(name, ...)
    local command = support.quote(support.build .. "/examples/" .. name)
    for _, argument in ipairs { ... } do
        command = command .. " " .. support.quote(argument)
    end
    return support.run(command)
end

describe("the example host", function()
    it("without Lua learns its own array", function()
        local output, code = run_host "host_plain"
        assert.equal(0, code, output)
        assert.is_true(tonumber(output:match "worst error (%S+)") < 0.05, output)
        assert.matches("torque 1.2[567], truly 1.26", output)
    end)

    it("with Lua follows a drifting law", function()
        local output, code = run_host "host_lua"
        assert.equal(0, code, output)
        -- The law drifts by 0.075 from the middle of a window to the middle of the rows it serves.
        assert.is_true(tonumber(output:match "up to row 700: error (%S+)") < 0.075, output)
    end)

    it("with Lua survives a script that returns the wrong thing", function()
        local output, code =
            run_host("host_lua", support.file("refit.lua", "function refit(data) return data end"))
        assert.equal(1, code)
        assert.matches("rbf expected, got dataset", output)
    end)

    it("with limits enforces each of them", function()
        local output, code = run_host(
            "host_confined",
            "print(radial.mixture(radial.noisy_xor{ n = 40 }, { k = 4 }).k, io, os, load)",
            "radial.noisy_xor{}:write 'out.csv'",
            "radial.noisy_xor{ n = 1e7 }",
            "local text = ('x'):rep(1e8)",
            [[local options = { method = "em", k = 9, tolerance = 0, iterations = 1e9 }
            while true do pcall(radial.mixture, radial.noisy_xor{ n = 1e4 }, options) end]]
        )
        assert.equal(0, code, output)
        assert.matches(
            "^4\tnil\tnil\tnil\nrefused.*files\nrefused.*limit.*\nrefused.*memory\n.*cancelled\n$",
            output
        )
    end)
end)
