-- radial fit FILE --target NAME
local answerable = require("radial.answerable")
local command = require("cli.command")
local tables = require("cli.tables")

-- A shuffle takes memory for every row, and a file this long may not fit in it.
local MOST_SHUFFLED, MOST_HELD_OUT = 10000000, 1000000
local MOST_CLASSES_SHOWN = 30

local given = command.parse({
    name = "fit",
    files = { "FILE" },
    about = "Trains a network to predict a column from the others. Prints its error on\n"
        .. "rows that were held out, beside that of a linear model.",
    options = {
        { "--target", "A,B", "the column to predict, by name or position", required = true },
        { "--inputs", "A,B", "the columns to predict it from" },
        { "--ignore", "A,B", "the columns to leave out" },
        { "--weights", "NAME", "a column of row weights" },
        { "--classify", "", "take a target of numbers as labels" },
        { "--hold-out", "SHARE", "of the rows, drawn at random; 0.2 by default" },
        { "--test", "FILE", "hold out this table instead" },
        { "--model", "OUT", "train again on all of FILE, and save for radial predict" },
        { "--plot", "OUT", "draw the held-out rows: .svg, .png, .pdf, or - for text" },
        { "--units", "N", "the number of units, instead of choosing it" },
        { "--max-units", "N", "the most that may be chosen" },
        { "--method", "TEXT", "auto (the default), lm, ols, ..." },
        { "--kernel", "TEXT", "gaussian (the default), matern, ..." },
        { "--time-limit", "SECONDS", "for each fit; then take the best model so far" },
        { "--seed", "N", "for the random choices" },
    },
}, ...)

local settings = {
    task = given.classify and "classify" or nil,
    units = given.units,
    max_units = given.max_units,
    method = given.method,
    kernel = given.kernel,
    time_limit = given.time_limit,
    seed = given.seed,
}

---@param data radial.Dataset
---@return radial.Dataset train, radial.Dataset test
local function hold_out(data)
    if given.test then
        return data, tables.read(given.test, given)
    elseif #data > MOST_SHUFFLED then
        command.say("note: the held-out rows are the last ones")
        return data:split(given.hold_out and 1 - given.hold_out or #data - MOST_HELD_OUT)
    end
    return data:split(1 - (given.hold_out or 0.2), { shuffle = true, seed = given.seed })
end

---@param data radial.Dataset
---@return string rows that have the target, or of several the one most often missing
local function count_rows(data)
    local summary, missing = data:summary(), 0
    for _, name in ipairs(data.targets) do
        missing = math.max(missing, summary[name].missing)
    end
    return command.count(#data - missing, "row")
end

---@param scores radial.RbfScores
---@return string
local function confusion_table(scores)
    local rows, headings = {}, { "true \\ predicted" }
    for i, class in ipairs(scores.classes) do
        headings[i + 1] = tostring(class)
        rows[i] = { tostring(class), table.unpack(scores.confusion[i]) }
    end
    return radial.tabulate(rows, { columns = headings })
end

local data = tables.read(given[1], given)
local train, test = hold_out(data)
local net = radial.rbf(train, settings)
local linear = radial.rbf(train, { method = "tail", task = settings.task })
command.say_notes(net)
if net.units == 0 and given.method ~= "tail" then
    command.say("note: units brought no clear gain, so the network too is linear")
end
local dropped
test, dropped = answerable(net, train, test)
for name, count in pairs(dropped) do
    local rows = command.count(count, "held-out row")
    command.say("note: not scoring %s whose '%s' is in no training row", rows, name)
end

local columns = net.classes and { "model", "accuracy", "log_loss" }
    or { "model", "rmse", "mae", "r2" }
---@type table, table
local scores, baseline = net:evaluate(test), linear:evaluate(test)
scores.model, baseline.model = ("network of %s"):format(command.count(net.units, "unit")), "linear"
local task = ("%s from %s"):format(table.concat(net.targets, ", "), table.concat(net.inputs, ", "))
local rows = ("trained on %s, scored on %s held out"):format(count_rows(train), count_rows(test))
command.report({
    task .. "\n" .. rows .. (#net.targets > 1 and ", over all targets" or ""),
    radial.tabulate({ scores, baseline }, { columns = columns }),
    net.classes and #net.classes <= MOST_CLASSES_SHOWN and confusion_table(scores) or nil,
}, given)

if given.model then
    local whole = given.test and net or radial.rbf(data, settings)
    whole:save(given.model)
    command.say("saved %s, trained on all %s", given.model, count_rows(data))
end
command.plot(given.plot, net, { data = test })
