-- radial fit FILE --target NAME
local command = require("cli.command")
local judge = require("radial.report.judge")
local screen = require("cli.screen")
local tables = require("cli.tables")
local validation = require("radial.validation")

local USUAL_HOLD_OUT = 0.2
-- With fewer rows, those held out would be under ten, and so each takes its turn.
local FEWEST_FOR_ONE_FOLD, USUAL_FOLDS = 50, 5
-- A shuffle takes memory for every row, and a file this long may not fit in it.
local MOST_SHUFFLED, MOST_HELD_OUT = 10000000, 1000000

local given = command.parse({
    name = "fit",
    files = { "FILE" },
    about = "Trains a network to predict a column from the others. Prints its scores on rows\n"
        .. "that were held out, beside a linear model's and a baseline's, and which columns\n"
        .. "matter.",
    options = {
        { "--target", "A,B", "the column to predict, by name or position", required = true },
        { "--inputs", "A,B", "the columns to predict it from" },
        { "--ignore", "A,B", "the columns to leave out" },
        { "--weights", "NAME", "a column of row weights" },
        { "--classify", "", "take a target of numbers as labels" },
        { "--class", "NAME", "the class to score against the rest" },
        { "--threshold", "NUMBER", "score as if it won from this probability on" },
        { "--hold-out", "SHARE", "of the rows, drawn at random; 0.2 by default" },
        { "--folds", "N", "hold out each of N parts in turn instead" },
        { "--test", "FILE", "hold out this table instead" },
        { "--groups", "NAME", "hold out together the rows that agree in this column" },
        { "--ordered", "", "train only on rows above those held out" },
        { "--time", "NAME", "the same, in the order of this column" },
        { "--model", "OUT", "train again on all of FILE, and save for radial predict" },
        command.REPORT,
        { "--plot", "OUT", "draw the held-out rows: .svg, .png, .pdf, or - for text" },
        command.JSON,
    },
    settings = {
        { "--units", "N", "the number of units" },
        { "--max-units", "N", "the most that may be chosen" },
        { "--task", "TEXT", "classify or regress" },
        { "--method", "TEXT", "auto, lm, ols, ..." },
        { "--kernel", "TEXT", "gaussian, matern, ..." },
        { "--tail", "TEXT", "none, constant or linear" },
        { "--centers", "FILE", "a saved mixture to take them from, or all" },
        { "--width", "A,B", "of the units: one number, or one for each input" },
        { "--ridge", "NUMBER", "the penalty on the weights" },
        { "--init", "FILE", "a saved network to start from" },
        { "--scale", "YES|NO", "whether distances are in standard deviations" },
        { "--rate", "NUMBER", "of learning, for the method lms" },
        { "--iterations", "N", "the most to run" },
        { "--tolerance", "NUMBER", "the gain at which to stop" },
        { "--time-limit", "SECONDS", "for each fit; then take the best model so far" },
        { "--seed", "N", "for the random choices" },
    },
}, ...)

if
    given.test and (given.folds or given.hold_out or given.groups or given.ordered or given.time)
then
    command.misuse("--test gives the rows to hold out, so none are chosen from FILE")
elseif given.folds and given.hold_out then
    command.misuse("give --folds or --hold-out, not both")
elseif given.classify and given.task then
    command.misuse("give --classify or --task, not both")
end

local settings = command.settings(given)
settings.task = given.classify and "classify" or given.task
settings.init = given.init and radial.load(given.init)
settings.centers = given.centers ~= "all" and given.centers and radial.load(given.centers)
    or given.centers
for i, word in ipairs(given.width or {}) do
    given.width[i] = tonumber(word)
        or command.misuse(("--width takes numbers, not '%s'"):format(word))
end

local notes = {}

---@param data radial.Dataset of few rows
---@return integer? folds none if one of them would have to be trained on a single class
local function folds_of_few(data)
    local counts, known, repeated, are_labels = {}, 0, 0, settings.task == "classify"
    for _, value in ipairs(data:column(data.targets[1])) do
        if value == value then
            counts[value], known = (counts[value] or 0) + 1, known + 1
            repeated = repeated + (counts[value] == 2 and 1 or 0)
            are_labels = are_labels or type(value) == "string"
        end
    end
    return known > 1 and (repeated > 1 or not are_labels) and math.min(USUAL_FOLDS, known) or nil
end

---@param data radial.Dataset
---@return fun(): radial.Dataset?, radial.Dataset?
local function divide(data)
    local division = {
        folds = given.folds,
        hold_out = not given.folds and (given.hold_out or USUAL_HOLD_OUT) or nil,
        seed = given.seed,
        groups = given.groups and tables.column(data, given.groups),
        ordered = given.ordered,
        time = given.time and tables.column(data, given.time),
    }
    local is_free = not (given.folds or given.groups or given.time)
    if is_free and #data < FEWEST_FOR_ONE_FOLD and not (given.hold_out or given.ordered) then
        division.folds = folds_of_few(data)
        division.hold_out = not division.folds and USUAL_HOLD_OUT or nil
    elseif is_free and #data > MOST_SHUFFLED then
        notes[#notes + 1] = not given.ordered and "the held-out rows are the last ones" or nil
        division.ordered, division.hold_out = true, given.hold_out or MOST_HELD_OUT / #data
    end
    return validation.divide(data, division)
end

---@param train radial.Dataset
---@param test radial.Dataset? or else the table of --test
---@return radial.Fold
local function fit_fold(train, test)
    local net = radial.rbf(train, settings)
    if not net.classes and (given.class or given.threshold) then
        error("--class and --threshold need a classifier: add --classify")
    end
    local fold = validation.fold(net, train, test or tables.read(given.test, given, net))
    local task = net.classes and "classify" or settings.task
    fold.linear = radial.rbf(train, { method = "tail", task = task })
    return fold
end

local data = tables.read(given[1], given)
if given.groups and not given.inputs then -- a held-out group is never one that was learnt
    local kept = { target = data.targets, weights = data.weights }
    data = data:with({ ignore = tables.column(data, given.groups) }):with(kept)
end

local folds = {}
if given.test then
    folds[1] = fit_fold(data)
else
    for train, test in divide(data) do
        folds[#folds + 1] = fit_fold(train, test)
    end
end
local last = folds[#folds]
local facts = judge.network(folds, given, { target_like_labels = " with --classify" })
if facts.units == 0 and given.method ~= "tail" then
    notes[#notes + 1] = "units brought no clear gain, so the network has none"
end
facts.notes = table.move(facts.notes, 1, #facts.notes, #notes + 1, notes)
command.report(screen.network(facts), given, facts)
command.say_notes(facts.notes)

if given.model then
    local whole = given.test and last.model or radial.rbf(data, settings)
    whole:save(given.model)
    command.say(
        "saved %s, trained on all %s",
        given.model,
        command.count(judge.count_rows(data), "row")
    )
end
command.page(given.report, "network", facts, folds)
command.plot(given.plot, last.model, { data = last.test })
