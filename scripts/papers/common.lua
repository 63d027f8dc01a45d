-- What the experiments share. Each takes the folder for its pictures as its first argument.
local common = { SEEDS = 100 }

common.FIVE = { { -1, -1 }, { 1, -1 }, { -1, 1 }, { 1, 1 }, { 0, 0 } }
-- Where Sohn and Ansari start their units, far outside the data.
local STARTS = {
    { 3.1, 3.5 }, { 3.3, 3.5 }, { 3.5, 3.5 }, { 3.1, 3.1 }, { 3.3, 3.1 }, { 3.5, 3.1 },
}

---@param seed integer
---@return radial.Dataset
function common.five_clusters(seed)
    return radial.blobs({ centers = common.FIVE, n = 500, sd = 0.2, seed = seed })
end

---@param count integer
---@return number[][]
function common.starts(count)
    return table.move(STARTS, 1, count, 1, {})
end

---A figure from each seed, in ascending order.
---@class Figures: { [integer]: number }
local Figures = {}
Figures.__index = Figures

---@return number
function Figures:median()
    return (self[(#self + 1) // 2] + self[#self // 2 + 1]) / 2
end

---@return number
function Figures:mean()
    local sum = 0
    for _, figure in ipairs(self) do
        sum = sum + figure
    end
    return sum / #self
end

---@param low number
---@param high number
---@return string percentage of the seeds that lie from low to high
function Figures:share(low, high)
    local count = 0
    for _, figure in ipairs(self) do
        count = count + (figure >= low and figure <= high and 1 or 0)
    end
    return ("%.0f%%"):format(100 * count / #self)
end

---@param run fun(seed: integer): table<string, number>
---@return table<string, Figures>
function common.over_seeds(run)
    local all = {}
    for seed = 1, common.SEEDS do
        for name, figure in pairs(run(seed)) do
            all[name] = all[name] or setmetatable({}, Figures)
            all[name][seed] = figure
        end
    end
    for _, figures in pairs(all) do
        table.sort(figures)
    end
    return all
end

---@param title string
---@param columns string[]
---@param rows any[][]
function common.show(title, columns, rows)
    print(("%s (%d seeds)\n"):format(title, common.SEEDS))
    print(radial.tabulate(rows, { columns = columns, digits = 3 }) .. "\n")
end

---@param name string
---@param thing any
---@param options radial.PlotOptions
function common.draw(name, thing, options)
    for _, ending in ipairs({ "png", "pdf" }) do
        options.file = ("%s/%s.%s"):format(arg[1] or ".", name, ending)
        radial.plot(thing, options)
    end
end

return common
