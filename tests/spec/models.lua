-- A model of each kind, and rows to ask it about, for the specs of model files and of export.
local radial = require "radial"
local support = require "support"

local NAN = 0 / 0
local COLOURS = { "red", 'gr"een', "blü\\e" }

local function table_of(target)
    local rows = support.matrix(60, 2, 1)
    for i, row in ipairs(rows) do
        local y = math.sin(row[1]) + row[2] + i % 3
        row[3], row[4], row[5] = COLOURS[i % 3 + 1], "id" .. i, 7
        row[6], row[7], row[8], row[9] = y, 1e6 + y * y, y > 1 and "high" or "low", y // 2 * 2.5
        row[1] = i % 11 == 0 and NAN or row[1]
        row[2] = i % 22 == 0 and NAN or row[2]
    end
    local names = { "a", "b", "colour", "id", "fixed", "y", "z", "label", "grade" }
    return radial.dataset(
        rows,
        { names = names, target = target, inputs = { table.unpack(names, 1, 5) } }
    )
end

local models = {}

local function add(name, data, make, options)
    models[#models + 1] = { name = name, data = data, model = make(data, options) }
end

local numbers = table_of("label"):with { inputs = { "a", "colour", "y", "fixed", "b" } }
for _, covariance in ipairs { "full", "tied", "diagonal" } do
    add(
        covariance,
        numbers,
        radial.mixture,
        { k = 3, method = "em", covariance = covariance, iterations = 5 }
    )
end
add(
    "regression",
    table_of { "y", "z" },
    radial.rbf,
    { method = "linear", units = 5, tail = "linear" }
)
add("classifier", table_of "label", radial.rbf, { method = "linear", units = 5 })
add("grades", table_of "grade", radial.rbf, { method = "linear", units = 5, task = "classify" })
for _, kernel in ipairs {
    "gaussian",
    "multiquadric",
    "inverse_multiquadric",
    "thin_plate",
    "cubic",
    "matern",
} do
    add(kernel, table_of("y"):slice(1, 25), radial.rbf, { centers = "all", kernel = kernel })
end

return models
