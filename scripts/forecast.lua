-- radial forecast FILE --steps N
local command = require("cli.command")
local tables = require("cli.tables")
local text = require("radial.text")

local given = command.parse({
    name = "forecast",
    files = { "FILE" },
    about = "Continues one series or many, and writes CSV. How well that would have gone in\n"
        .. "the past is printed on standard error.",
    options = {
        { "--steps", "N", "how far to go ahead", required = true },
        { "--target", "NAME", "the series, if several columns hold numbers" },
        { "--time", "NAME", "the column of times, if it is not found" },
        { "--by", "A,B", "the columns that tell several series apart" },
        { "--season", "NUMBER", "its length in steps, such as 12; 1 for none" },
        { "--interval", "SHARE", "add the bounds that hold the truth this often" },
        { "--inputs", "A,B", "outside columns that bear on the series" },
        { "--ignore", "A,B", "the columns to leave out" },
        { "--future", "FILE", "their values in the steps ahead" },
        { "--lags", "A,B", "the steps that the network looks at, such as 0,1,6" },
        { "--output", "OUT", "write to this file" },
        { "--model", "OUT", "save the network, and its share in the forecast" },
        { "--load", "FILE", "use a saved network, instead of training one" },
        command.REPORT,
        command.JSON,
        { "--plot", "OUT", "draw the forecast: .svg, .png, .pdf, or - for text" },
        { "--time-limit", "SECONDS", "then take the best model so far" },
        { "--seed", "N", "for the random choices" },
    },
}, ...)

local DRAWN_LEVEL = 0.8 -- of the band in a picture, without --interval
local DATE_NAMES = { year = true, date = true, timestamp = true }

---@return integer[]?
local function lags()
    for i, word in ipairs(given.lags or {}) do
        given.lags[i] = tonumber(word) or error(("--lags takes numbers, not '%s'"):format(word))
    end
    return given.lags
end

---@return radial.Rbf
local function saved_network()
    if given.lags or given.inputs then
        error("a network from --load has its own --lags and --inputs")
    end
    local net = radial.load(given.load)
    if radial.type(net) ~= "rbf" then
        error(given.load .. " holds a mixture, not a network")
    end
    return net --[[@as radial.Rbf]]
end

---Puts a count of the steps first. For one series, it stands in for a counter such as `t`.
---@param ahead radial.Dataset
---@param report radial.ForecastReport
---@return radial.Dataset
local function numbered(ahead, report)
    local steps = {}
    for row = 1, #ahead do
        steps[row] = (row - 1) % given.steps + 1
    end
    local result, names = radial.dataset(steps, { names = { "step" } }), ahead.names
    local counter = not (report.step or report.by[1] or given.time) and report.time
    local first = counter and not DATE_NAMES[counter:lower()] and 2 or 1
    local last = #names - (report.level and not given.interval and 2 or 0)
    for _, name in ipairs({ table.unpack(names, first, last) }) do
        result = result:add(
            name == "step" and { step_ahead = ahead:column(name) } or { [name] = ahead }
        )
    end
    return result
end

---@param report radial.ForecastReport
---@return string
local function summary(report)
    local first, test = report.series[1], report.backtest
    local many = ("%d series by %s"):format(#report.series, table.concat(report.by, ", "))
    local facts = { #report.series > 1 and many or command.count(first.values, "value") }
    facts[#facts + 1] = report.step and "step: " .. report.step
    if #report.series == 1 then
        local seasons = {}
        for i, season in ipairs(first.seasons) do
            seasons[i] = ("%.5g"):format(season)
        end
        facts[#facts + 1] = seasons[1] and "season: " .. table.concat(seasons, ", ")
    end
    local share = first.network_share
    facts[#facts + 1] = share > 0 and ("network: %.0f%% of the forecast"):format(100 * share) or nil
    local lines = { text.printable(("%s: %s"):format(report.target, table.concat(facts, "; "))) }
    lines[2] = test
        and ("backtest, %s ahead from %s: mean error %.4g; %snaive %.4g"):format(
            command.count(test.horizon, "step"),
            command.count(test.origins, "origin"),
            test.mae,
            first.seasons[1] and "seasonal " or "",
            test.naive_mae
        )
    return table.concat(lines, "\n")
end

if (given.model == "-" or given.report == "-") and not (given.output or given.json) then
    error("standard output has the forecast: send that elsewhere with --output")
end
local data = radial.read(given[1], tables.read_options(given))
data = given.ignore and data:with({ ignore = tables.columns(data, given.ignore) }) or data
local ahead, report = radial.forecast(data, {
    steps = given.steps,
    target = given.target and tables.column(data, given.target),
    time = given.time and tables.column(data, given.time),
    by = tables.columns(data, given.by),
    season = given.season,
    level = given.interval or (given.plot or given.report) and DRAWN_LEVEL or nil,
    inputs = tables.columns(data, given.inputs),
    future = given.future and radial.read(given.future, tables.read_options(given)),
    lags = lags(),
    model = given.load and saved_network(),
    time_limit = given.time_limit,
    seed = given.seed,
})

command.say("%s", summary(report))
command.say_notes(report.notes)
if given.model then
    report.model:save(given.model)
end
local rows = numbered(ahead, report)
if given.output or not given.json then
    rows:write(given.output or "-")
end
if given.json then
    command.report({}, given, {
        forecast = rows,
        backtest = report.backtest,
        series = report.series,
        notes = report.notes,
    })
end
if given.report then
    radial.report(ahead, { forecast = report, file = given.report })
end
command.plot(given.plot, report.history, {
    forecast = ahead,
    x = report.time,
    y = report.target,
    by = report.by,
})
