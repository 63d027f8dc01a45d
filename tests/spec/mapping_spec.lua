local radial = require "radial"
local support = require "support"

describe("a mapped file that is rewritten in place", function()
    local path, data
    local function truncate()
        io.open(path, "w"):close()
        return true
    end

    before_each(function()
        path = support.path "mapped.npy"
        radial.noisy_xor { n = 20000 }:write(path)
        data = radial.read(path):slice(2, 19999)
    end)

    it("is an error at the next use", function()
        truncate()
        support.fails(function() data:summary() end, "mapped.npy", "has changed")
        local writer <close> = radial.writer(support.path "copy.csv")
        support.fails(function() writer:add(data) end, "has changed")
    end)

    it("is an error when a fit's callback does it", function()
        local options = { method = "kmeans", k = 3, on_step = truncate }
        support.fails(function() radial.mixture(data, options) end, "has changed")
    end)

    it("is an error when a filter does it", function()
        support.fails(function() data:where(truncate) end, "has changed")
    end)

    it("does no harm if it is replaced instead", function()
        local last = data:row(#data)
        radial.dataset { 1 }:write(path)
        assert.same(last, data:row(#data))
    end)
end)
