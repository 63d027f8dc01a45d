-- radial.report: one page about a model or a forecast.
local html = require("radial.report.html")
local judge = require("radial.report.judge")
local native = require("radial.native")
local options = require("radial.options")
local radial = require("radial.core")
local validation = require("radial.validation")

local OPTIONS = {
    data = "userdata",
    file = "string",
    title = "string",
    class = "string or number or integer",
    threshold = "number or integer",
    forecast = "table",
}

---@param thing any
---@param given radial.ReportOptions
---@return radial.report.Page
local function compose(thing, given)
    local sort, data = radial.type(thing), given.data
    if (given.class or given.threshold) and sort ~= "rbf" then
        error("only a classifier has a class and a threshold", 0)
    elseif sort == "dataset" and given.forecast and given.forecast.history then
        return require("radial.report.forecast")(thing, given.forecast)
    elseif sort == "dataset" or given.forecast then
        error("give the first result of radial.forecast, and its second as option 'forecast'", 0)
    elseif not sort then
        error(("a mixture, rbf or forecast has a report, but not a %s"):format(type(thing)), 0)
    elseif not data or radial.type(data) ~= "dataset" then
        error("option 'data' must give the rows to describe or to score", 0)
    elseif sort == "mixture" then
        return require("radial.report.clusters")(thing, data, thing:describe(data))
    end
    local folds = { validation.fold(thing, nil, data) }
    return require("radial.report.network")(judge.network(folds, given), folds)
end

---@param thing any
---@param given radial.ReportOptions
---@return string
local function report(thing, given)
    local page = compose(thing, given)
    page.title = given.title or page.title
    local markup = html.page(page)
    if given.file then
        native.write_bytes(given.file, markup)
    end
    return markup
end

return function(thing, given)
    local settings = options.check(given, OPTIONS)
    local written, result = pcall(report, thing, settings)
    if not written then
        options.refuse(1, "%s", validation.cause(result))
    end
    return not settings.file and result or nil
end
