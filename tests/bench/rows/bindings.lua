-- One row at a time, and moving cells between Lua tables and datasets.
local bench = require "bench"

bench.row {
    name = "one row, 32 units x 4 inputs, from C",
    goal = 3,
    run = function()
        local figures = bench.program "one_row"
        return figures.radial,
            { ["libm loop"] = figures.plain },
            ("%d allocations"):format(figures.allocations)
    end,
}

bench.row {
    name = "one row, 32 units x 4 inputs, from Lua",
    goal = 8,
    run = function()
        math.randomseed(1)
        local centers, rows = bench.normal_rows(32, 4, 0.3), bench.normal_rows(1000, 4, 0.3)
        local widths, rates, weights, exp = {}, {}, {}, math.exp
        for u = 1, #centers do
            widths[u], weights[u] = 0.5 + math.random(), math.random() - 0.5
            rates[u] = 0.5 / widths[u] ^ 2
        end
        local in_lua = {}
        function in_lua.predict(_, x)
            local sum = 0
            for u = 1, #centers do
                local center, distance = centers[u], 0
                for a = 1, #x do
                    local step = x[a] - center[a]
                    distance = distance + step * step
                end
                sum = sum + weights[u] * exp(-rates[u] * distance)
            end
            return sum
        end
        local function time(net)
            return bench.time(function()
                local total = 0
                for i = 1, #rows do
                    total = total + net:predict(rows[i])
                end
                return total
            end)
        end
        local ours, total =
            time(radial.rbf { centers = centers, widths = widths, weights = weights })
        local theirs, expected = time(in_lua)
        assert(math.abs(total - expected) < 1e-9)
        return ours / #rows, { Lua = theirs / #rows }
    end,
}

for _, size in ipairs { { 100, 3 }, { 1000000, 1 }, { 100000, 8 }, { 4001, 255 } } do
    local n, d = size[1], size[2]
    bench.row {
        name = ("dataset from tables, %d x %d"):format(n, d),
        wide = true,
        run = function()
            local rows = bench.normal_rows(n, d, 1)
            return bench.time(function()
                return radial.dataset(rows)
            end),
                bench.python("list_peers", "from_lists", n, d)
        end,
    }
    bench.row {
        name = ("columns to tables, %d x %d"):format(n, d),
        wide = true,
        run = function()
            local data = radial.dataset(bench.normal_rows(n, d, 1))
            return bench.time(function()
                local columns = {}
                for a = 1, d do
                    columns[a] = data:column(a)
                end
                return columns
            end),
                bench.python("list_peers", "to_lists", n, d)
        end,
    }
end
