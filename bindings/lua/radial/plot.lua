-- radial.plot: chooses the picture, has it composed as a figure, and hands that to gnuplot.
local Slice = require("radial.plot.slice")
local clusters = require("radial.plot.clusters")
local columns = require("radial.plot.columns")
local curves = require("radial.plot.curves")
local gnuplot = require("radial.plot.gnuplot")
local judging = require("radial.plot.judging")
local native = require("radial.native")
local options = require("radial.options")
local radial = require("radial.core")
local regions = require("radial.plot.regions")
local validation = require("radial.validation")

---What a picture is made from.
---@class radial.plot.Subject
---@field model any a mixture or a network, if there is one
---@field data radial.Dataset may be nil for a picture that does not need it
---@field inputs string[] the model's, or else the data's
---@field forecast radial.Dataset? rows that continue a series
---@field by string[]? the columns that name each series
---@field whole boolean? the axes are given, and so not to be narrowed
---@field x radial.Column?
---@field y radial.Column?

local OPTIONS = {
    data = "userdata",
    forecast = "userdata",
    by = "string or table",
    kind = "string",
    file = "string",
    title = "string",
    x = "string or integer",
    y = "string or integer",
    xlabel = "string",
    ylabel = "string",
    xrange = "table",
    yrange = "table",
    width = "integer",
    height = "integer",
}

---@param picture fun(folds: radial.Fold[], class: any): radial.plot.Figure
---@return table kind
local function of_classifier(picture)
    local function compose(subject)
        local net = subject.model
        local class = net.classes and net:evaluate(subject.data).class
        local figure = picture({ validation.fold(net, nil, subject.data) }, class)
        figure.title = class and ("%s = %s"):format(net.targets[1], class) or figure.title
        return figure
    end
    return { of = "rbf", compose = compose, needs_data = true }
end

local KINDS = {
    scatter = { of = "dataset", compose = clusters.scatter },
    series = { of = "dataset", compose = curves.series },
    histogram = { of = "dataset", compose = clusters.histogram },
    clusters = { of = "mixture", compose = clusters.clusters },
    trace = { of = "mixture", compose = clusters.trace },
    curve = { of = "rbf", compose = curves.curve },
    prediction = { of = "rbf", compose = curves.prediction, needs_data = true },
    parity = { of = "rbf", compose = curves.parity, needs_data = true },
    effect = { of = "rbf", compose = curves.effect, needs_data = true },
    roc = of_classifier(judging.roc),
    calibration = of_classifier(judging.calibration),
    regions = { of = "mixture or rbf", compose = regions },
    scores = { of = "mixture or rbf", compose = curves.scores },
    learning = { of = "mixture or rbf", compose = curves.learning },
}

---@type table<string, fun(subject: radial.plot.Subject): string>
local usual_kind = {}

function usual_kind.dataset(subject)
    local data = subject.data
    local is_series = #columns.numeric(data, data.names) == 1 or columns.is_lagged(data.targets[1])
    local x = type(subject.x) == "string" and data.names[columns.place(subject.x, data.names)]
    local is_dated = x and not columns.numeric(data, { x })[1]
    return (subject.forecast or is_dated or is_series and not subject.x) and "series" or "scatter"
end

function usual_kind.mixture()
    return "clusters"
end

function usual_kind.rbf(subject)
    local net = subject.model
    if subject.data and columns.is_lagged(net.targets[1]) then
        return "prediction"
    elseif #net.inputs == 1 or subject.x and not subject.y and not net.classes then
        return "curve"
    end
    local has_map = #net.inputs == 2 and #Slice.of(subject).free == 2
    return subject.data and not net.classes and not has_map and "parity" or "regions"
end

---@param name string
---@param sort string
---@return { compose: function, needs_data: boolean? }
local function find_kind(name, sort)
    local kind = options.choose("kind", name, KINDS)
    if not kind.of:find(sort, 1, true) then
        local message = ("kind '%s' takes a %s, not a %s"):format(name, kind.of, sort)
        error((message:gsub("rbf", "network")), 0)
    end
    return kind
end

---@param thing any
---@param given table
---@return radial.plot.Figure
local function compose(thing, given)
    local sort = radial.type(thing)
    if not sort then
        error(("a dataset, mixture or rbf can be plotted, but not a %s"):format(type(thing)), 0)
    end
    local model = sort ~= "dataset" and thing or nil
    if given.data and (not model or radial.type(given.data) ~= "dataset") then
        error("option 'data' takes a dataset to show with a model", 0)
    end
    local data = model and given.data or not model and thing or nil
    if data and #data == 0 then
        error("the dataset is empty: there is nothing to plot", 0)
    end
    local subject = { model = model, data = data, inputs = thing.inputs, x = given.x, y = given.y }
    subject.forecast, subject.whole = given.forecast, (given.xrange or given.yrange) ~= nil
    subject.by = type(given.by) == "string" and { given.by } or given.by
    local name = given.kind or usual_kind[sort](subject)
    if given.forecast and (name ~= "series" or radial.type(given.forecast) ~= "dataset") then
        error("option 'forecast' takes a dataset to show after a series", 0)
    end
    if given.by and not given.forecast then
        error("option 'by' names the series of option 'forecast'", 0)
    end
    local kind = find_kind(name, sort)
    if kind.needs_data and not data then
        error(("kind '%s' needs the option 'data'"):format(name), 0)
    end
    local figure = kind.compose(subject)
    for _, key in ipairs({ "title", "xlabel", "ylabel", "xrange", "yrange", "width", "height" }) do
        figure[key] = given[key] or figure[key]
    end
    return figure
end

---@param thing any
---@param given table
local function plot(thing, given)
    if native.confined() then
        error("this program does not allow running gnuplot", 0)
    end
    local picture = gnuplot.render(compose(thing, given), given.file)
    if given.file then
        native.write_bytes(given.file, picture)
    else
        io.stdout:write(picture)
    end
end

return function(thing, given)
    local drawn, message = pcall(plot, thing, options.check(given, OPTIONS))
    if not drawn then
        options.refuse(1, "%s", validation.cause(message))
    end
end
