-- Files that a release wrote must give the same answers for good: never write them anew.
local radial = require "radial"
local support = require "support"

local ANSWERS = {
    ["mixture-full"] = { 8.42603667430475, 9.75673890264754e-06 },
    ["mixture-shared-diagonal"] = { -4.8498940010584, 0.000720182097349791 },
    ["regression"] = { 3.28955089462882, -2.49999999999997 },
    ["classifier"] = { 0.147726239680381, 0.556014641364447 },
    ["classifier-of-numbers"] = { 0.877385213698059, 0.216736202793363 },
    ["interpolant"] = { 1.22390905688233, 4.19985495990081 },
    ["given"] = { 4.97544856770574 },
    ["forecaster"] = { -0.114571971009283, -0.728945957077788 },
}

local ROW = { a = 3.5, b = 6, colour = "blé", fixed = 7 }
local SERIES = { { 1, 0 }, { 0.5, 1 }, { 0, 0.5 }, { -0.5, 0 } }

local function ask(name, model)
    if model.k then
        return { model:log_density(ROW), model:posterior(ROW)[1] }
    elseif model.classes then
        local gappy = { a = 0 / 0, b = 1, colour = "red" }
        return { model:probabilities(ROW)[1], model:probabilities(gappy)[1] }
    elseif name == "forecaster" then
        return model:forecast(radial.dataset(SERIES, { names = { "load", "temp" } }), 2):column(1)
    elseif name == "given" then
        return { model:predict(ROW) }
    end
    local bounds = model:interval(ROW, 0.9)
    return { bounds[1], bounds[#bounds] }
end

describe("a version 1 file", function()
    for name, expected in pairs(ANSWERS) do
        it("still gives its answers: " .. name, function()
            local model = radial.load("tests/spec/models-v1/" .. name .. ".json")
            support.close(expected, ask(name, model), 1e-11)
        end)
    end
end)

local ANSWERS_2 = {
    classifier = { 0.9920257316433, 0.0293928920480515 },
    forecaster = { 0.992670746809001, 0.999709812520156 },
    mixture = { -11.6079450516838, 2.37472616057994e-13 },
    regression = { 5.35293897257295, 4.26754785442044 },
    surface = { 0.0461467932500554, -1.89366922889675 },
}

local ROW_2 = { a = 3.5, b = 6, colour = "blé", town = "town7", day = "15/06/2024" }

local function ask_2(name, model)
    if name == "mixture" then
        return { model:log_density(ROW_2), model:posterior({ a = 4.4, b = 0, colour = "red" })[1] }
    elseif name == "classifier" then
        local odd = { a = 0 / 0, colour = "pink", town = "town3", day = "03/01/2024" }
        return { model:probabilities(ROW_2)[1], model:probabilities(odd)[2] }
    elseif name == "forecaster" then
        return model:forecast(radial.mackey_glass { n = 200 }, 2):column(1)
    end
    return { model:predict(ROW_2), model:interval(ROW_2, 0.9)[1] }
end

describe("a version 2 file", function()
    for name, expected in pairs(ANSWERS_2) do
        it("still gives its answers: " .. name, function()
            local model = radial.load("tests/spec/models-v2/" .. name .. ".json")
            support.close(expected, ask_2(name, model), 1e-7) -- a kriging variance is ill-conditioned
        end)
    end
end)
