-- Seeded families that need no outside data. Each set is a family with a seed, which also draws its
-- size, so that no default can be fitted to one size. The third seed is the one set aside.
local measures = require "measures"
local random, pi = math.random, math.pi

local function normal() return math.sqrt(-2 * math.log(1 - random())) * math.cos(2 * pi * random()) end
local function between(low, high) return low + (high - low) * random() end
local function size(low, high) return math.floor(low * (high / low) ^ random()) end

local function list(count, draw)
    local items = {}
    for i = 1, count do
        items[i] = draw(i)
    end
    return items
end

local function suite(properties, families, score)
    properties.sets = {}
    for name in pairs(families) do
        table.move(list(3, function(seed) return name .. " " .. seed end), 1, 3, #properties.sets + 1, properties.sets)
    end
    table.sort(properties.sets)
    function properties.score(set)
        local name, seed = set:match "^(.*) (%d)$"
        local hash = 0
        for letter in name:gmatch "." do
            hash = 31 * hash + letter:byte()
        end
        math.randomseed(hash, tonumber(seed))
        return score(families[name])
    end
    return properties
end

-- Each gives the number of inputs that matter, and a function of inputs in [0, 1].
local FUNCTIONS = {
    friedman = function()
        return 5, function(x) return 10 * math.sin(pi * x[1] * x[2]) + 20 * (x[3] - 0.5) ^ 2 + 10 * x[4] + 5 * x[5] end
    end,
    linear = function()
        local slopes = list(12, normal)
        return #slopes, function(x)
            local sum = 0
            for a, slope in ipairs(slopes) do
                sum = sum + slope * x[a]
            end
            return sum
        end
    end,
    waves = function()
        local u, v = between(4, 14), between(4, 14)
        return 2, function(x) return math.sin(u * x[1]) * math.cos(v * x[2]) end
    end,
    rules = function()
        local rules = list(10, function() return { random(6), random(), random(6), random(), normal() } end)
        return 6, function(x)
            local sum = 0
            for _, rule in ipairs(rules) do
                sum = sum + (x[rule[1]] > rule[2] and x[rule[3]] < rule[4] and rule[5] or 0)
            end
            return sum
        end
    end,
    ridge = function()
        return 4, function(x) return math.abs(x[1] - x[2] + x[3] / 2 - 0.3) + math.exp(2 * x[4] * x[1]) / 6 end
    end,
}

-- Inputs as tables have them: some idle, some skewed, some coarse codes. The signal has variance 1.
local function draw_table(family, n)
    local d, f = family()
    local kinds = list(d + random(0, 8), function() return random(5) end)
    local signals, mean, square = {}, 0, 0
    local rows = list(n, function(i)
        local x = list(#kinds, function(a) return kinds[a] == 1 and random(0, 7) / 7 or random() end)
        signals[i] = f(x)
        mean, square = mean + signals[i] / n, square + signals[i] ^ 2 / n
        return list(#x, function(a) return kinds[a] == 2 and math.exp(5 * x[a]) or x[a] end)
    end)
    return rows, list(n, function(i) return (signals[i] - mean) / math.sqrt(square - mean ^ 2) end)
end

local TEST_ROWS = 2000

local function regress(family)
    local n, noise = size(200, 6000), between(0.05, 0.5)
    local rows, signals = draw_table(family, n + TEST_ROWS)
    for i, row in ipairs(rows) do
        row[#row + 1] = signals[i] + noise * normal()
    end
    local train, test = radial.dataset(rows, { target = #rows[1] }):split(n)
    local net, seconds = measures.timed(radial.rbf, train)
    return { score = measures.rmse(test:column(#rows[1]), net:predict(test):column(1)) / noise, seconds = seconds,
        detail = ("%d x %d"):format(n, #rows[1] - 1) }
end

local function classify(family)
    local n, steepness, offset, least = size(200, 6000), between(2, 6), between(0, 3), 0
    local rows, signals = draw_table(family, n + TEST_ROWS)
    for i, row in ipairs(rows) do
        local p = 1 / (1 + math.exp(offset - steepness * signals[i]))
        row[#row + 1] = random() < p and "yes" or "no"
        least = least - (i > n and math.log(row[#row] == "yes" and p or 1 - p) / TEST_ROWS or 0)
    end
    local train, test = radial.dataset(rows, { target = #rows[1] }):split(n)
    local net, seconds = measures.timed(radial.rbf, train)
    return { score = measures.log_loss(net, test) / least, seconds = seconds,
        detail = ("%d x %d"):format(n, #rows[1] - 1) }
end

-- Clusters whose centres are at least `apart` from each other, each with noise mixed by a matrix.
local function blobs(k, d, apart, noise)
    local centers, reach = {}, apart / 2
    while #centers < k do
        local center, nearest = list(d, function() return reach * between(-1, 1) end), math.huge
        for _, other in ipairs(centers) do
            nearest = math.min(nearest, measures.rmse(center, other) * math.sqrt(d))
        end
        centers[#centers + 1], reach = nearest >= apart and center or nil, reach * 1.02
    end
    local mixing = list(k, function() return list(d, function() return { between(0.5, 1), normal() / 3 } end) end)
    return function()
        local j, z = math.ceil(k * (1 - random()) ^ 1.3), list(d, noise or normal)
        return list(d, function(a)
            return centers[j][a] + mixing[j][a][1] * z[a] + mixing[j][a][2] * z[a % d + 1]
        end), j
    end
end

local function curves(k, width, point)
    return function()
        local j = random(k)
        local x, y = point(j, random())
        return { x + width * normal(), y + width * normal() }, j
    end
end

-- Each gives a function that draws a row and its label; 0 is noise.
local CLUSTERS = {
    gaussians = function() return blobs(random(2, 12), random(2, 8), 4.5) end,
    overlapping = function() return blobs(random(3, 8), random(2, 3), 3) end,
    ["many inputs"] = function() return blobs(random(2, 6), random(15, 50), 5) end,
    ["heavy tails"] = function()
        return blobs(random(2, 6), random(2, 5), 7, function() return normal() / math.sqrt(between(0.05, 2)) end)
    end,
    boxes = function() return blobs(random(2, 6), random(2, 4), 4.5, function() return between(-1.7, 1.7) end) end,
    skewed = function()
        return blobs(random(2, 5), random(2, 5), 5, function() return math.exp(0.6 * normal()) end)
    end,
    one = function() return blobs(1, random(1, 10), 1) end,
    rings = function()
        return curves(random(2, 3), between(0.05, 0.1), function(j, t)
            return j * math.cos(2 * pi * t), j * math.sin(2 * pi * t)
        end)
    end,
    moons = function()
        return curves(2, between(0.04, 0.09), function(j, t)
            return j - 1 + math.cos(pi * t), j == 1 and math.sin(pi * t) or 0.5 - math.sin(pi * t)
        end)
    end,
    spirals = function()
        return curves(2, between(0.15, 0.3), function(j, t)
            local angle = 2 + 7 * math.sqrt(t)
            return angle * math.cos(angle + j * pi), angle * math.sin(angle + j * pi)
        end)
    end,
    ["background noise"] = function()
        local draw = blobs(random(3, 6), 2, 8)
        return function()
            if random() < 0.08 then
                return { between(-25, 25), between(-25, 25) }, 0
            end
            return draw()
        end
    end,
}

local function labelled_rows(n, draw)
    local rows = list(n, function()
        local row, label = draw()
        row[#row + 1] = label
        return row
    end)
    local names = list(#rows[1], function(a) return a < #rows[1] and "x" .. a or "label" end)
    return radial.dataset(rows, { names = names, target = "label" })
end

local function cluster(family) return measures.clustering(labelled_rows(size(600, 8000), family()), 0) end

-- Each spoils a row.
local FAULTS = {
    ["one cell"] = function(row) row[random(#row)] = 6 * normal() end,
    scattered = function(row)
        for a, x in ipairs(row) do
            row[a] = x + 1.5 * normal()
        end
    end,
    stuck = function(row)
        for a in ipairs(row) do
            row[a] = 9 + normal() / 100
        end
    end,
}

local function find_faults(spoil)
    local draw, share = blobs(random(4), random(3, 12), 7), between(0.01, 0.05)
    return measures.anomalies(labelled_rows(size(500, 5000), function()
        local row, odd = draw(), random() < share
        if odd then
            spoil(row)
        end
        return row, odd and 1 or 0
    end))
end

-- Each gives the level at time t of n.
local LEVELS = {
    flat = function() return 100 end,
    trend = function(t, n) return 100 + 60 * t / n end,
    growth = function(t, n) return 50 * math.exp(1.5 * t / n) end,
    shift = function(t, n) return t > 0.6 * n and 160 or 100 end,
}

-- The mean over 20 series of a family.
local function forecast(level)
    local results = list(20, function()
        local season, walk, drift = ({ 1, 4, 7, 12 })[random(4)], 0, between(0, 0.02)
        local n, noise = size(16, 100) + 3 * season, between(0.01, 0.08)
        local pattern = list(season, function() return normal() / 8 end)
        return measures.forecasting(list(n, function(t)
            walk = walk + drift * normal()
            return level(t, n) * math.exp(walk + pattern[t % season + 1] + noise * normal())
        end), math.max(6, season), season)
    end)
    return { score = measures.mean(results, "score"), seconds = 20 * measures.mean(results, "seconds"),
        detail = ("90%% intervals cover %.1f%%"):format(100 * measures.mean(results, "coverage")) }
end

return {
    suite({ name = "generated-regression", measure = "RMSE over the noise", geometric = true, refused = 10 },
        FUNCTIONS, regress),
    suite({ name = "generated-classification", measure = "log loss over the least", geometric = true, refused = 10 },
        FUNCTIONS, classify),
    suite({ name = "generated-clusters", measure = "ARI", higher_is_better = true, refused = 0 }, CLUSTERS, cluster),
    suite({ name = "generated-anomalies", measure = "AUC", higher_is_better = true, refused = 0 }, FAULTS, find_faults),
    suite({ name = "generated-series", measure = "MASE", refused = 10 }, LEVELS, forecast),
    measures.mackey_glass("generated-mackey-glass", function() return radial.mackey_glass { n = 1124 } end),
}
