-- Columns of dates, and of text with many levels, from raw cells to a linear model.
local bench = require "bench"

local function add_row(name, n, peer, cell)
    bench.row {
        name = ("%s, %d rows"):format(name, n),
        run = function()
            local cells, y = {}, {}
            math.randomseed(n)
            for i = 1, n do
                local place = math.random()
                cells[i], y[i] = cell(place), place + math.random()
            end
            local data = radial.dataset(y, { names = { "y" } }):add({ x = cells }):with { target = "y" }
            return bench.time(function()
                radial.rbf(data, { method = "tail" })
            end), bench.python("columns_peers", peer, bench.file("columns.csv", data))
        end,
    }
end

add_row("fit on day-first times", 1000000, "dates", function(place)
    return os.date("!%d/%m/%Y %H:%M:%S", 1500000000 + math.floor(2e8 * place))
end)
add_row("fit on 50,000 levels", 1000000, "levels", function(place)
    return "zone " .. math.floor(50000 * place)
end)
