-- Tables that several files of rows draw.
local bench = require "bench"

local samples = {}

-- Franke's function, with a ripple that takes in any third input.
function samples.smooth(x, y, z)
    return 0.75 * math.exp(-((9 * x - 2) ^ 2 + (9 * y - 2) ^ 2) / 4)
        + 0.75 * math.exp(-(9 * x + 1) ^ 2 / 49 - (9 * y + 1) / 10)
        + 0.5 * math.exp(-((9 * x - 7) ^ 2 + (9 * y - 3) ^ 2) / 4)
        - 0.2 * math.exp(-(9 * x - 4) ^ 2 - (9 * y - 7) ^ 2)
        + 0.1 * math.sin(12 * x + 9 * (z or y))
end

-- Creases at every scale, as in a landscape.
function samples.ridged(x, y)
    local height, frequency = 0, 3
    for octave = 1, 9 do
        local along = x * math.cos(2.4 * octave) + y * math.sin(2.4 * octave)
        height = height + math.abs(math.sin(frequency * along + octave)) / frequency
        frequency = frequency * 1.9
    end
    return height
end

function samples.sites(n, d, f)
    local rows = {}
    for i = 1, n do
        local point = {}
        for a = 1, d do
            point[a] = math.random()
        end
        point[d + 1] = f(table.unpack(point))
        rows[i] = point
    end
    return radial.dataset(rows, { target = d + 1 })
end

-- A wandering level times a season, under noise. The rows are id, month and y.
function samples.monthly(count, length)
    math.randomseed(count)
    local rows = {}
    for id = 1, count do
        local level, shape = 100 + 900 * math.random(), bench.normal_rows(12, 1, 0.1)
        for t, noise in ipairs(bench.normal_rows(length, 2, 0.02)) do
            level = level * (1.002 + noise[1])
            local month = ("%d-%02d"):format(2010 + (t - 1) // 12, (t - 1) % 12 + 1)
            rows[#rows + 1] = { id, month, level * (1 + shape[t % 12 + 1][1] + noise[2]) }
        end
    end
    return radial.dataset(rows, { names = { "id", "month", "y" }, target = "y" })
end

-- Day-first times, a shop for every twenty rows, and a price. Each bears on y.
function samples.orders(n)
    math.randomseed(n)
    local rows, shops = bench.normal_rows(n, 2, 1), bench.normal_rows(n // 20, 1, 1)
    for i, row in ipairs(rows) do
        local time, shop, price = 1600000000 + math.random(100000000), math.random(#shops), row[1]
        local y = math.sin(2 * math.pi * time / 86400) + time / 5e7 + shops[shop][1] + math.abs(price) + row[2] / 2
        rows[i] = { os.date("!%d/%m/%Y %H:%M:%S", time), "shop " .. shop, price, y }
    end
    return radial.dataset(rows, { names = { "when", "shop", "price", "y" }, target = "y" })
end

return samples
