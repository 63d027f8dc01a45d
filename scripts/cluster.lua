-- radial cluster FILE
local command = require("cli.command")
local screen = require("cli.screen")
local tables = require("cli.tables")

local given = command.parse({
    name = "cluster",
    files = { "FILE" },
    about = "Finds the clusters in a table. Prints each one's size and means, what sets it\n"
        .. "apart, and its stability: near 1 if it comes back in half the rows.",
    options = {
        { "--inputs", "A,B", "the columns to use, by name or position" },
        { "--ignore", "A,B", "the columns to leave out" },
        { "--target", "NAME", "a column of known groups, to compare with" },
        { "--weights", "NAME", "a column of row weights" },
        { "--labels", "OUT", "write the table with a further column, cluster" },
        { "--model", "OUT", "save the model, for radial predict" },
        command.REPORT,
        { "--plot", "OUT", "draw the clusters: .svg, .png, .pdf, or - for text" },
        command.JSON,
        { "--resamples", "N", "refits that measure stability; 3 by default" },
    },
    settings = {
        { "--k", "N", "the number of clusters" },
        { "--max-k", "N", "the most that may be chosen" },
        { "--method", "TEXT", "harmony, em, kmeans, ..." },
        { "--covariance", "TEXT", "auto, full, diagonal, ..." },
        { "--criterion", "TEXT", "harmony, bic, aic or icl" },
        { "--init", "FILE", "a saved mixture to start from" },
        { "--starts", "N", "how many starts to try" },
        { "--scale", "YES|NO", "whether distances are in standard deviations" },
        { "--ridge", "NUMBER", "to add to every variance" },
        { "--iterations", "N", "the most to run" },
        { "--tolerance", "NUMBER", "the gain at which to stop" },
        { "--time-limit", "SECONDS", "then take the best model so far" },
        { "--seed", "N", "for the random choices" },
        { "--start-k", "N", "for the papers' methods: components to start with" },
        { "--rate", "NUMBER", "... the rate of learning" },
        { "--rival-rate", "NUMBER", "... that at which a rival is pushed away" },
        { "--schedule", "TEXT", "... how the rate falls" },
        { "--prune", "NUMBER", "... the share below which a component is dropped" },
        { "--clip", "NUMBER", "... the longest step" },
        { "--safeguards", "YES|NO", "... no gives the rule as printed" },
    },
}, ...)

local settings = command.settings(given)
settings.init = given.init and radial.load(given.init)
local data = tables.read(given[1], given)
local mix = radial.mixture(data, settings)
local found = mix:describe(data, { resamples = given.resamples, seed = given.seed, fit = settings })

local paragraphs = screen.clusters(found, data.names)
local facts = {
    k = mix.k,
    rows = #data,
    clusters = table.move(found, 1, #found, 1, {}),
    overall = found.overall,
    notes = mix.report.notes,
}
if given.target then
    facts.ari = mix:evaluate(data).ari or error("--target must hold labels: text or whole numbers")
    local target = require("radial.text").printable(data.targets[1])
    table.insert(
        paragraphs,
        ("agreement with %s: %.3f (adjusted Rand index)"):format(target, facts.ari)
    )
end
command.report(paragraphs, given, facts)
command.say_notes(mix)

if given.model then
    mix:save(given.model)
end
if given.labels then
    tables.join(data, mix:assign(data), "_new"):write(given.labels)
end
command.page(given.report, "clusters", mix, data, found)
command.plot(given.plot, mix, { data = data })
