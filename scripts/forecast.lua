-- radial forecast FILE --steps N
local command = require("cli.command")
local tables = require("cli.tables")
local timeline = require("cli.timeline")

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
---@return string
local function target_of(series)
    local numeric = {}
    for _, column in ipairs(series:slice(1, 1):summary()) do
        numeric[#numeric + 1] = column.type == "number" and column.name or nil
    end
    return series.targets[1]
        or #numeric == 1 and numeric[1]
        or error("name the series with --target: " .. table.concat(series.names, ", "))
end

---@param series radial.Dataset
---@param target string
---@param seasons cli.Season[]
---@return table<string, integer[]|true>
local function lags_by_column(series, target, seasons)
    local listed = given.lags
    for i, word in ipairs(listed or {}) do
        listed[i] = tonumber(word) or error(("--lags takes numbers, not '%s'"):format(word))
    end
    ---@type table<string, integer[]|true>
    local lags = { [target] = listed or true }
    for _, name in ipairs(given.inputs and series.inputs or {}) do
        lags[name] = listed or true
    end
    for _, season in ipairs(seasons) do
        lags[season[1]], lags[season[2]] = { 0 }, { 0 }
        command.say("note: the time of %s is an input", season.name)
    end
    return lags
end

---@return radial.Rbf net, cli.Season[] seasons those that it was trained with
local function load_network()
    if given.lags or given.inputs then
        error("a network from --load has its own --lags and --inputs")
    end
    local net, seasons = radial.load(given.load), {}
    if radial.type(net) ~= "rbf" then
        error(given.load .. " holds a mixture, not a network")
    end
    for _, season in ipairs(timeline.SEASONS) do
        for _, input in ipairs(net.inputs) do
            seasons[#seasons + 1] = input == season[1] .. "(t)" and season or nil
        end
    end
    return net --[[@as radial.Rbf]], seasons
end

local series = timeline.oldest_first(tables.read(given[1], given))
local future = given.future
    and timeline.oldest_first(radial.read(given.future, tables.read_options(given)))
local dated = timeline.ahead(series, math.max(2, given.steps, future and #future or 0))

local net, seasons, lags, target
if given.load then
    net, seasons = load_network()
else
    seasons, target = timeline.long_seasons(dated, #series), target_of(series)
    lags = lags_by_column(series, target, seasons)
end
if seasons[1] then
    local time = dated.names[2] or error("the network needs evenly spaced ISO dates")
    future = future or dated
    future = timeline.add_seasons(future, dated:slice(1, #future):column(time), seasons)
    series = timeline.add_seasons(series, series:column(time), seasons)
end
if not net then
    local settings = { time_limit = given.time_limit, seed = given.seed }
    net = radial.rbf(series:lagged({ target = target, lags = lags }), settings)
    command.say_notes(net)
end
if given.model then
    net:save(given.model)
end

local ahead = net:forecast(series, given.steps, { future = future })
tables.join(dated:slice(1, #ahead), ahead, "_ahead"):write(given.output or "-")
command.plot(given.plot, series, { forecast = ahead, y = ahead.names[1] })
