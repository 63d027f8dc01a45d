-- Lesson 7: a surface through scattered measurements.
local function height(east, north)
    return math.sin(east) * math.cos(north) + east / 4
end

math.randomseed(1)
local rows = {}
for i = 1, 150 do
    local east, north = 6 * math.random(), 4 * math.random()
    rows[i] = { east, north, height(east, north) }
end
local survey = radial.dataset(rows, { names = { "east", "north", "height" }, target = "height" })

-- A unit on every point. The kernel and the smoothing are chosen from the data.
local surface = radial.rbf(survey, { centers = "all" })
print(surface)

local answers = {}
for east = 1, 5 do
    local place = { east = east, north = 2 }
    answers[east] = { east, height(east, 2), surface:predict(place), surface:gradient(place).east }
end
print(radial.tabulate(answers, { columns = { "east", "truth", "surface", "slope" } }))
