-- Reading and writing tables, with the files in the page cache.
local bench = require "bench"

-- Each kind of table, from `d` columns of numbers with all their digits.
local kinds = {
    numbers = function(data)
        return data
    end,
    ["3 decimals"] = function(data)
        for _, name in ipairs(data.names) do
            local values = data:column(name)
            for i, value in ipairs(values) do
                values[i] = math.floor(value * 1e4) / 1e3
            end
            data = data:add { [name] = values }
        end
        return data
    end,
    ["2 of text"] = function(data)
        local classes, ids = {}, {}
        for i = 1, #data do
            classes[i], ids[i] = "class " .. string.char(97 + math.random(12)), "id" .. i * 7919
        end
        return data:add { x1 = classes, x2 = ids }
    end,
}

local function add_rows(ending, n, d, kind, goal)
    local function prepare(action)
        local data = kinds[kind](bench.blobs(n, d - 1, 4):with { target = {} })
        local path = bench.file("table." .. ending, data)
        local arguments = { path, ending == "csv" and (kind == "2 of text" and 0 or 1) or nil }
        return data, path, bench.python("files_peers", action .. ending, table.unpack(arguments))
    end
    local name = ("%s %d x %d, %s"):format(ending, n, d, kind)
    bench.row {
        name = "read " .. name,
        goal = goal,
        wide = not goal,
        run = function()
            local _, path, peers = prepare "read_"
            return bench.time(function()
                radial.read(path)
            end), peers
        end,
    }
    if ending == "csv" and n >= 1000000 then -- pandas would take ten seconds
        return
    end
    bench.row {
        name = "write " .. name,
        wide = true,
        run = function()
            local data, path, peers = prepare "write_"
            os.remove(path)
            return bench.time(function()
                data:write(path)
                os.remove(path)
            end), peers
        end,
    }
end

bench.row {
    name = "read csv.gz 300007 x 8, 3 decimals",
    wide = true,
    run = function()
        local path = bench.file("table.csv", kinds["3 decimals"](bench.blobs(300007, 7, 4)))
        assert(os.execute("gzip -f " .. bench.quote(path)))
        return bench.time(function()
            radial.read(path .. ".gz")
        end), bench.python("files_peers", "read_csv", path .. ".gz", 0)
    end,
}

-- Cells that a double would change. pandas keeps them only by reading every column as text.
bench.row {
    name = "carry cells 300007 x 6: read, add, write",
    run = function()
        local path = bench.folder .. "/accounts.csv"
        local file = assert(io.open(path, "w"))
        file:write "account,zip,phone,amount,rate,change\n"
        for i = 1, 300007 do
            file:write(("%d,%05d,+4477%08d,%.2f,%.6e,%s\n"):format(7300000000000000000 + i, math.random(99999), i,
                math.random() * 1e3, math.random(), i % 2 == 0 and "-" or "up"))
        end
        file:close()
        local labels = bench.blobs(300007, 1, 4)
        return bench.time(function()
            radial.read(path):add { label = labels }:write(path .. ".out")
            os.remove(path .. ".out")
        end), bench.python("files_peers", "carry", path)
    end,
}

add_rows("csv", 1000000, 8, "numbers", 3)
add_rows("csv", 100003, 8, "3 decimals")
add_rows("csv", 100003, 8, "2 of text")
add_rows("csv", 100, 3, "numbers")
add_rows("csv", 100, 5, "2 of text")
add_rows("csv", 2003, 11, "3 decimals")
add_rows("csv", 2003, 256, "numbers")
add_rows("npy", 100, 3, "numbers")
add_rows("npy", 10007, 11, "numbers")
add_rows("npy", 1000000, 8, "numbers")
