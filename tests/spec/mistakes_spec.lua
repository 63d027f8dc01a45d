-- Each mistake raises an error that names its cause, and leaves no memory behind.
local radial = require "radial"
local support = require "support"

local MISTAKES = {
    -- types
    { "radial.dataset('rows')", "table expected" },
    { "radial.dataset{ { 1, true } }", "row 1, column 2", "boolean" },
    { "radial.dataset{ { 1 }, { 'a' } }", "row 2, column 1", "number" },
    { "radial.dataset{ { 'a' }, { 2 } }", "row 2, column 1", "string" },
    { "radial.dataset{ { 1 }, 2 }", "row 2", "table" },
    { "radial.dataset{ 'a\\0b' }", "row 1", "zero byte" },
    { "radial.mixture(net)", "dataset expected, got rbf" },
    { "radial.mixture{ { 1, 2 } }", "radial.dataset" },
    { "radial.mixture(data, 3)", "options must be a table" },
    { "radial.mixture(data, { k = '3' })", "'k'", "whole number", "string" },
    { "radial.mixture(data, { k = 2.5 })", "'k'", "2.5" },
    { "radial.mixture(data, { on_step = true })", "'on_step'", "function" },
    { "radial.rbf(data, { centers = 10 })", "'centers'", "array", "mixture" },
    { "net.predict({ 1, 2 })", "rbf expected" },
    { "net:predict{ 1, 'two' }", "x2" },
    { "net:predict{ { 1, 2 } }", "radial.dataset" },
    { "data:add{ z = function() end }", "'z'", "row 1" },
    { "data:with{ target = { name = 'y' } }", "'target'", "array" },
    { "data[1]", "data:row" },
    -- shapes and ranges
    { "radial.dataset{ { 1, 2 }, { 3 } }", "row 2 has 1", "expected 2" },
    { "radial.dataset({ { 1, 2 } }, { names = { 'a' } })", "1 names", "2 values" },
    { "radial.dataset({ { 1, 2 } }, { names = { 'a', 'a' } })", "'a'" },
    { "data:with{ weights = { 1, 2 } }", "2 values", "40 rows" },
    { "data:with{ target = 9 }", "'target'", "1 to 3" },
    { "data:add{ z = { 1 } }", "'z' has 1", "40 rows" },
    { "data:append(radial.dataset{ 1 })", "'x2'", "3 columns against 1" },
    { "radial.dataset({ { 1, 'a' } }, { target = 2 }):lagged()", "'x2' holds text" },
    { "data:column 'cylinders'", "among x1, x2, y)" },
    { "radial.rbf(data, { zzz = 1 })", "'zzz'", "nearest", ", ...)" },
    { "data:row(41)", "1 to 40" },
    { "data:slice(5, 2)", "last row" },
    { "data:rows{ 0 }", "1 to 40" },
    { "data:split(40)", "1 to 39" },
    { "data:folds(1)", "2 to 40" },
    { "net:predict{ 1, 2, 3 }", "3 values", "takes 2" },
    { "mix:assign{ x1 = 1 }", "'x2'" },
    { "radial.mixture(data, { k = 0 })", "'k'" },
    { "radial.mixture(data, { tolerance = 0 / 0 })", "'tolerance'", "NaN" },
    { "radial.mixture(data, { init = { { 1, 2 }, { 3 } } })", "row 2 of option 'init'" },
    {
        "radial.mixture{ means = { 0, 1 }, covariances = { 1 } }",
        "'covariances' has 1",
        "expected 2",
    },
    { "radial.mixture{ means = { { 0, 0 } }, covariances = { { { 1 } } } }", "1 by 1", "2 by 2" },
    {
        "radial.rbf{ centers = { 0, 1 }, widths = 1, weights = { 1 } }",
        "'weights' has 1",
        "expected 2",
    },
    { "radial.rbf{ centers = { 0 }, weights = { 1 } }", "'widths'" },
    { "radial.rbf(data:with{ target = false })", "target" },
    -- names
    { "radial.mixture(data, { covarience = 'full' })", "'covarience'", "'covariance'" },
    { "radial.mixture(data, { method = 'kmean' })", "'kmean'", "'kmeans'" },
    { "radial.rbf(data, { kernel = 'gausian' })", "'gausian'", "'gaussian'" },
    { "radial.rbf(data, { 5 })", "keyed by name" },
    { "data:split(0.5, { shufle = true })", "'shuffle'" },
    { "data:column('X1')", "'X1'", "'x1'" },
    { "mix:asign(data)", "'asign'", "'assign'" },
    -- empty data
    { "radial.dataset{}", "empty" },
    { "radial.dataset{ {} }", "empty" },
    { "radial.mixture(data:rows{})", "no rows" },
    { "radial.rbf(data:rows{})", "no rows" },
    -- infinite and negative values
    { "radial.mixture(radial.dataset{ 1, 2, math.huge, 4 })", "row 3", "x1", "infinite" },
    {
        "radial.rbf(radial.dataset({ { 1, 2 }, { 2, 3 }, { 3, -math.huge } }, { target = 2 }))",
        "row 3",
        "x2",
    },
    { "net:predict{ 0, math.huge }", "x2", "infinite" },
    { "radial.mixture{ means = { math.huge }, covariances = 1 }", "finite" },
    {
        "radial.mixture(radial.dataset({ 1, 2, 3 }, { weights = { 1, -1, 1 } }))",
        "row 2",
        "weights",
    },
}

describe("a mistake", function()
    local names = {
        radial = radial,
        math = math,
        data = radial.noisy_xor { n = 40 },
        mix = radial.mixture { means = { { 0, 0 } }, covariances = 1 },
        net = radial.rbf { centers = { { 0, 0 } }, widths = 1, weights = { 1 } },
    }

    for _, mistake in ipairs(MISTAKES) do
        it(mistake[1], function()
            local call = assert(load("local _ = " .. mistake[1], "=script", "t", names))
            support.fails(call, "script:1:", table.unpack(mistake, 2))
        end)
    end

    it("leaves no memory behind", function()
        collectgarbage()
        local before = radial.memory()
        for _, mistake in ipairs(MISTAKES) do
            pcall(load("return " .. mistake[1], "=script", "t", names))
        end
        collectgarbage()
        assert.equal(before, radial.memory())
    end)
end)
