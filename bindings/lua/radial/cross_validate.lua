-- radial.cross_validate: scores on rows that the fit has not seen.
local options = require("radial.options")
local radial = require("radial.core")
local statistics = require("radial.statistics")
local validation = require("radial.validation")

local OPTIONS = {
    folds = "integer",
    hold_out = "number",
    seed = "integer",
    groups = "string or integer",
    ordered = "boolean",
    time = "string or integer",
    class = "string or number or integer",
    threshold = "number or integer",
}

---@param data radial.Dataset
---@param fit fun(train: radial.Dataset): any
---@param given radial.ValidationOptions?
---@return table<string, any> means, table[] folds
return function(data, fit, given)
    if radial.type(data) ~= "dataset" or type(fit) ~= "function" then
        options.refuse(1, "cross_validate takes a dataset, then a function that fits a model")
    end
    local settings = options.check(given, OPTIONS)
    local divided, parts = pcall(validation.divide, data, settings)
    if not divided then
        options.refuse(1, "%s", validation.cause(parts))
    end
    local decision = { class = settings.class, threshold = settings.threshold }
    local scores, baselines, unscored = {}, {}, 0
    for train, test in parts do
        local model = fit(train)
        if type(model) ~= "table" and type(model) ~= "userdata" or not model.evaluate then
            options.refuse(1, "the fitting function must return a model, not %s", type(model))
        elseif next(decision) and radial.type(model) ~= "rbf" then
            options.refuse(1, "only a classifier has a class and a threshold")
        end
        local fold = validation.fold(model, train, test)
        scores[#scores + 1] = validation.score(model, fold, decision)
        baselines[#baselines + 1] = scores[#scores].baseline
        unscored = unscored + fold.unscored
    end
    ---@type table<string, any>
    local means = statistics(scores)
    means.baseline = baselines[1] and statistics(baselines) or nil
    means.class, means.unscored = decision.class or means.class, unscored > 0 and unscored or nil
    return means, scores
end
