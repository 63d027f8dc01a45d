-- Fitting on some rows in order to score on the others: what cross_validate and `radial fit` share.
local native = require("radial.native")
local radial = require("radial.core")

local validation = {}

local USUAL_FOLDS = 5

---A model, and its validation set: rows that it has not seen.
---@class radial.Fold
---@field model any
---@field test radial.Dataset
---@field unscored integer further rows, of a class that the model does not know
---@field unknown table<any, true>? those classes
---@field train radial.Dataset?
---@field linear radial.Rbf? fitted on the same rows, to compare with

---@param thrown any
---@return string message without the place in the module's own code
function validation.cause(thrown)
    return (tostring(thrown):gsub("^radial%.[%w_.]*:%d+: ", ""))
end

---@param model any
---@param train radial.Dataset?
---@param test radial.Dataset
---@return radial.Fold
function validation.fold(model, train, test)
    local rows = radial.type(model) == "rbf" and native.scorable(model, test) or test
    if #rows == 0 then
        error(
            ("no held-out row has a '%s' that the training rows have"):format(model.targets[1]),
            0
        )
    end
    local unscored, unknown = #test - #rows, {}
    local labels = unscored > 0 and test:column(test.targets[1] or model.targets[1]) or {}
    for _, label in ipairs(labels) do
        unknown[label == label and (tonumber(label) or label)] = true
    end
    for _, class in ipairs(next(unknown) and model.classes or {}) do
        unknown[tonumber(class) or class] = nil
    end
    return { model = model, train = train, test = rows, unscored = unscored, unknown = unknown }
end

---@param data radial.Dataset
---@param settings radial.ValidationOptions
---@return fun(): radial.Dataset?, radial.Dataset? parts the training and test rows of each
function validation.divide(data, settings)
    local function name_of(column)
        return math.type(column) and (data.names[column] or tostring(column)) or column
    end
    local options = {
        folds = settings.folds,
        hold_out = settings.hold_out,
        seed = settings.seed,
        groups = name_of(settings.groups),
        ordered = settings.ordered,
        time = name_of(settings.time),
    }
    local count, done = settings.hold_out and 1 or settings.folds or USUAL_FOLDS, 0
    local train, test = native.fold(data, 1, options) -- now, to find mistakes before any fit
    return function()
        done = done + 1
        if done == 1 then
            return train, test
        elseif done <= count then
            return native.fold(data, done, options)
        end
    end
end

---@param scores table
function validation.drop_class_scores(scores)
    scores.auc, scores.average_precision, scores.precision, scores.recall = nil, nil, nil, nil
end

---Every fold is scored on the same class, and the first chooses it unless `decision` does.
---@param model any
---@param fold radial.Fold
---@param decision radial.Decision
---@return table scores
function validation.score(model, fold, decision)
    if radial.type(model) ~= "rbf" then
        return model:evaluate(fold.test)
    elseif decision.class and fold.unknown[tonumber(decision.class) or decision.class] then
        local scores = model:evaluate(fold.test) -- all the rows of a rare class are in this fold
        validation.drop_class_scores(scores)
        validation.drop_class_scores(scores.baseline)
        return scores
    end
    local scores = model:evaluate(fold.test, decision)
    decision.class = scores.class
    return scores
end

return validation
