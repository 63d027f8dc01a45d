-- radial.cross_validate: scores on rows that the fit has not seen.
local answerable = require("radial.answerable")
local options = require("radial.options")
local radial = require("radial.core")
local statistics = require("radial.statistics")

local OPTIONS = { folds = "integer", seed = "integer", ordered = "boolean" }

-- The rows fall into count + 1 runs. Each but the first is tested on all that came before it.
---@param data radial.Dataset
---@param count integer
---@return fun(): radial.Dataset?, radial.Dataset?
local function ordered_folds(data, count)
    local fold = 0
    return function()
        fold = fold + 1
        if fold <= count then
            local so_far = data:slice(1, #data * (fold + 1) // (count + 1))
            return so_far:split(#data * fold // (count + 1))
        end
    end
end

---@param data radial.Dataset
---@param fit fun(train: radial.Dataset): any
---@param given radial.ValidationOptions?
---@return table<string, number> means, table[] folds
return function(data, fit, given)
    if radial.type(data) ~= "dataset" or type(fit) ~= "function" then
        options.refuse(1, "cross_validate takes a dataset, then a function that fits a model")
    end
    local settings = options.check(given, OPTIONS)
    local count, most = settings.folds or 5, settings.ordered and #data - 1 or #data
    if count < 2 or count > most then
        options.refuse(1, "option 'folds' must be from 2 to %d for these rows, not %d", most, count)
    end
    local folds = settings.ordered and ordered_folds(data, count)
        or data:folds(count, { shuffle = true, seed = settings.seed })
    local scores, scored, tested = {}, 0, 0
    for train, test in folds do
        local model = fit(train)
        if type(model) ~= "table" and type(model) ~= "userdata" or not model.evaluate then
            options.refuse(1, "the fitting function must return a model, not %s", type(model))
        end
        local rows = radial.type(model) == "rbf" and answerable(model, train, test) or test
        scores[#scores + 1] = model:evaluate(rows)
        scored, tested = scored + #rows, tested + #test
    end
    local means = statistics(scores)
    if scored < tested then
        means.unscored = tested - scored
    end
    return means, scores
end
