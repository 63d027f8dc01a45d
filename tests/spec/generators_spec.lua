local radial = require "radial"
local support = require "support"

describe("mackey_glass", function()
    it("iterates paper A's map from either history", function()
        local zeros = radial.mackey_glass { n = 1124 }:column "x"
        support.close({ 1.2, 1.10309477, 0.82012481 }, { zeros[1], zeros[119], zeros[1124] }, 1e-7)
        local level = radial.mackey_glass { n = 1124, history = 1.2 }:column "x"
        support.close({ 0.38836715, 1.22751939 }, { level[119], level[1124] }, 1e-7)
    end)

    it("integrates the delay equation, which decays exponentially until the delay", function()
        local x = radial.mackey_glass { n = 30, continuous = true }:column "x"
        for t = 0, 17 do
            support.close(1.2 * math.exp(-0.1 * t), x[t + 1], 1e-9)
        end
        assert.is_true(x[25] > x[18])
    end)

    it("refuses to overflow", function()
        support.fails(function() radial.mackey_glass { n = 5000, b = -1 } end, "overflows")
    end)
end)

describe("noisy_xor and blobs", function()
    it("put class 1 on the first axis", function()
        for _, row in ipairs(support.rows(radial.noisy_xor { n = 8, sd = 0 })) do
            assert.equal(math.abs(row[1]), row[3])
            assert.equal(1, math.abs(row[1]) + math.abs(row[2]))
        end
    end)

    it("take the centres in turn, with the spread asked for", function()
        local data = radial.blobs { centers = { { 0 }, { 100 } }, n = 20000, sd = 3, seed = 5 }
        local sum, squares = 0, 0
        for i, row in ipairs(support.rows(data)) do
            assert.equal(2 - i % 2, row[2])
            local z = (row[1] - 100 * (row[2] - 1)) / 3
            sum, squares = sum + z, squares + z * z
        end
        support.close({ 0, 1 }, { sum / #data, squares / #data }, 0.03)
    end)

    it("depend on the seed alone", function()
        assert.same(radial.noisy_xor { seed = 2 }:row(7), radial.noisy_xor { seed = 2 }:row(7))
        assert.are_not.same(radial.noisy_xor { seed = 2 }:row(7), radial.noisy_xor { seed = 3 }:row(7))
    end)
end)
