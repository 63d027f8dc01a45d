-- radial forecast FILE --steps N
local command = require("interpreter.command")
local oldest_first = require("interpreter.oldest_first")
local tables = require("interpreter.tables")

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
        { "--model", "OUT", "save the network, for net:forecast in Lua" },
        { "--plot", "OUT", "draw the forecast: .svg, .png, .pdf, or - for text" },
        { "--time-limit", "SECONDS", "then take the best model so far" },
        { "--seed", "N", "for the random choices" },
    },
}, ...)

local lags = given.lags
for i, word in ipairs(lags or {}) do
    lags[i] = tonumber(word) or error(("--lags takes numbers, not '%s'"):format(word))
end

local series = oldest_first(tables.read(given[1], given))
if given.inputs then
    local by_column = { [series.targets[1] or error("--inputs needs --target")] = lags or true }
    for _, name in ipairs(series.inputs) do
        by_column[name] = lags or true
    end
    lags = by_column
end
local net = radial.rbf(series:lagged({ lags = lags }), {
    time_limit = given.time_limit,
    seed = given.seed,
})
command.say_notes(net)

local future = given.future and oldest_first(radial.read(given.future, tables.read_options(given)))
local ahead = net:forecast(series, given.steps, { future = future })
local steps = {}
for i = 1, #ahead do
    steps[i] = i
end
tables
    .join(radial.dataset(steps, { names = { "step" } }), ahead, "_ahead")
    :write(given.output or "-")
if given.model then
    net:save(given.model)
end
command.plot(given.plot, series, { forecast = ahead, y = ahead.names[1] })
