-- Columns of dates, and of text with many levels, from raw cells to a linear model.
local bench = require "bench"

local function from_lua(data)
    return (bench.time(function() radial.rbf(data, { method = "tail" }) end))
end

local function from_c(_, path)
    return bench.from_c("line", path, "y")
end

local function add_rows(name, peer, cell)
    for _, case in ipairs { { "", 1000000, from_lua }, { "", 211, from_lua, wide = true },
        { "from C: ", 1009, from_c, wide = true }, { "from C: ", 150001, from_c, wide = true } } do
        local prefix, n, ours = table.unpack(case)
        bench.row {
            name = ("%s%s, %d rows"):format(prefix, name, n), wide = case.wide,
            run = function()
                local cells, y = {}, {}
                math.randomseed(n)
                for i = 1, n do
                    local place = math.random()
                    cells[i], y[i] = cell(place, n), place + math.random()
                end
                local data = radial.dataset(y, { names = { "y" } }):add({ x = cells }):with { target = "y" }
                local path = bench.file("columns.csv", data)
                return ours(data, path), bench.python("columns_peers", peer, path)
            end,
        }
    end
end

add_rows("fit on day-first times", "dates", function(place)
    return os.date("!%d/%m/%Y %H:%M:%S", 1500000000 + math.floor(2e8 * place))
end)
add_rows("fit on a level for 20 rows", "levels", function(place, n)
    return "zone " .. math.floor(n // 20 * place)
end)
