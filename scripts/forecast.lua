-- radial forecast FILE --steps N
local command = require("interpreter.command")
local tables = require("interpreter.tables")
local timeline = require("interpreter.timeline")

local given = command.parse({
    name = "forecast",
    files = { "FILE" },
    about = "Continues a series whose rows are evenly spaced in time. Writes CSV.",
    options = {
        { "--steps", "N", "how many rows to go ahead", required = true },
        { "--target", "NAME", "the series, if several columns hold numbers" },
        { "--lags", "A,B", "the rows to look at, such as 0,1,6 (0 is the latest)" },
        { "--inputs", "A,B", "outside columns that bear on the series" },
        { "--future", "FILE", "their values in the rows ahead" },
        { "--output", "OUT", "write to this file" },
        { "--model", "OUT", "save the network" },
        { "--load", "FILE", "use a saved network, instead of training one" },
        { "--plot", "OUT", "draw the forecast: .svg, .png, .pdf, or - for text" },
        { "--time-limit", "SECONDS", "then take the best model so far" },
        { "--seed", "N", "for the random choices" },
    },
}, ...)

---@param series radial.Dataset
---@return radial.Rbf
local function train(series)
    local lags = given.lags
    for i, word in ipairs(lags or {}) do
        lags[i] = tonumber(word) or error(("--lags takes numbers, not '%s'"):format(word))
    end
    if given.inputs then
        local target = series.targets[1] or error("--inputs needs --target")
        local by_column = { [target] = lags or true }
        for _, name in ipairs(series.inputs) do
            by_column[name] = lags or true
        end
        lags = by_column
    end
    local settings = { time_limit = given.time_limit, seed = given.seed }
    local net = radial.rbf(series:lagged({ lags = lags }), settings)
    command.say_notes(net)
    return net
end

---@return radial.Rbf
local function load_network()
    if given.lags or given.inputs then
        error("a network from --load has its own --lags and --inputs")
    end
    local model = radial.load(given.load) --[[@as radial.Rbf]]
    return radial.type(model) == "rbf" and model or error(given.load .. " holds a mixture")
end

local series = timeline.oldest_first(tables.read(given[1], given))
local net = given.load and load_network() or train(series)
local future = given.future and radial.read(given.future, tables.read_options(given))
local ahead = net:forecast(series, given.steps, {
    future = future and timeline.oldest_first(future),
})
tables.join(timeline.ahead(series, #ahead), ahead, "_ahead"):write(given.output or "-")
if given.model then
    net:save(given.model)
end
command.plot(given.plot, series, { forecast = ahead, y = ahead.names[1] })
