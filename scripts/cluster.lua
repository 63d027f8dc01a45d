-- radial cluster FILE
local command = require("cli.command")
local show = require("cli.show")
local tables = require("cli.tables")

local ROWS_AT_ONCE = 65536

local given = command.parse({
    name = "cluster",
    files = { "FILE" },
    about = "Finds the clusters in a table. Prints their number, then the share of the rows\n"
        .. "and the mean of each.",
    options = {
        { "--k", "N", "the number of clusters, instead of choosing it" },
        { "--max-k", "N", "the most that may be chosen" },
        { "--inputs", "A,B", "the columns to use, by name or position" },
        { "--ignore", "A,B", "the columns to leave out" },
        { "--target", "NAME", "a column of known groups, to compare with" },
        { "--weights", "NAME", "a column of row weights" },
        { "--labels", "OUT", "write the table with a further column, cluster" },
        { "--model", "OUT", "save the model, for radial predict" },
        { "--plot", "OUT", "draw the clusters: .svg, .png, .pdf, or - for text" },
        { "--method", "TEXT", "harmony (the default), em, kmeans, ..." },
        { "--covariance", "TEXT", "auto (the default), full, diagonal, ..." },
        { "--criterion", "TEXT", "harmony (the default), bic, aic or icl" },
        { "--time-limit", "SECONDS", "then take the best model so far" },
        { "--seed", "N", "for the random choices" },
    },
}, ...)

---Methods that only place centres give them equal weights, so their rows have to be counted.
---@param mix radial.Mixture
---@param data radial.Dataset
---@return number[]
local function shares_of(mix, data)
    local weights, shares, total = mix.weights, {}, 0
    for j, weight in ipairs(weights) do
        if weight ~= weights[1] or mix.k == 1 then
            return weights
        end
        shares[j] = 0
    end
    for first = 1, #data, ROWS_AT_ONCE do
        local rows = data:slice(first, math.min(#data, first + ROWS_AT_ONCE - 1))
        local counts = data.weights and rows:column(data.weights) or {}
        for i, cluster in ipairs(mix:assign(rows):column(1)) do
            shares[cluster], total = shares[cluster] + (counts[i] or 1), total + (counts[i] or 1)
        end
    end
    for j, share in ipairs(shares) do
        shares[j] = share / total
    end
    return shares
end

local data = tables.read(given[1], given)
local mix = radial.mixture(data, {
    k = given.k,
    max_k = given.max_k,
    method = given.method,
    covariance = given.covariance,
    criterion = given.criterion,
    time_limit = given.time_limit,
    seed = given.seed,
})
command.say_notes(mix)

local report = {
    ("%s in %s"):format(command.count(mix.k, "cluster"), command.count(#data, "row")),
    show.clusters(mix, shares_of(mix, data)),
}
if given.target then
    local ari = mix:evaluate(data).ari or error("--target must hold labels: text or whole numbers")
    report[3] = ("agreement with %s: %.3f (adjusted Rand index)"):format(data.targets[1], ari)
end
command.report(report, given)

if given.model then
    mix:save(given.model)
end
if given.labels then
    tables.join(data, mix:assign(data), "_new"):write(given.labels)
end
command.plot(given.plot, mix, { data = data })
