-- radial predict MODEL FILE
local command = require("cli.command")
local judge = require("radial.report.judge")
local tables = require("cli.tables")

local given = command.parse({
    name = "predict",
    files = { "MODEL", "FILE" },
    about = "Applies a model that radial fit or radial cluster saved. Writes CSV: the\n"
        .. "prediction or the cluster of each row. The table may be of any length.",
    options = {
        { "--keep", "", "write the table's own columns first" },
        { "--probabilities", "", "add the probability of each class or cluster" },
        { "--class", "NAME", "give this class wherever its probability ..." },
        { "--threshold", "NUMBER", "... reaches this" },
        { "--interval", "SHARE", "add the bounds that hold the truth this often" },
        { "--anomaly", "", "add a mixture's tail_probability, and an anomaly score" },
        { "--output", "OUT", "write to this file, as .npy if it ends so" },
    },
}, ...)

if (given.class == nil) ~= (given.threshold == nil) then
    command.misuse("--class and --threshold go together: give both")
end

---@type any
local model = radial.load(given[1])
local is_mixture = radial.type(model) == "mixture"
if given.interval and is_mixture then
    error("--interval needs a network, but " .. given[1] .. " holds a mixture")
elseif given.anomaly and not is_mixture then
    error("--anomaly needs a mixture, but " .. given[1] .. " holds a network")
elseif given.probabilities and not (is_mixture or model.classes) then
    error("--probabilities needs classes or clusters; for a quantity, use --interval")
elseif given.class and (is_mixture or not model.classes) then
    error("--class needs a classifier, which " .. given[1] .. " does not hold")
elseif given.interval and model.classes then
    error("--interval needs a quantity; for classes, use --probabilities")
elseif not is_mixture and model.targets[1]:find("%(t%+%d+%)$") then
    error(("%s continues a series: use radial forecast --load"):format(given[1]))
end

local queries = { model.assign or model.predict }
if given.class then
    queries[1] = function(net, rows)
        return net:predict(rows, { class = given.class, threshold = given.threshold })
    end
end
if given.probabilities then
    queries[#queries + 1] = model.posterior or model.probabilities
end
if given.interval then
    queries[#queries + 1] = function(net, rows)
        return net:interval(rows, given.interval)
    end
end
if given.anomaly then
    queries[#queries + 1] = model.tail_probability
    queries[#queries + 1] = model.anomaly
end

local odd_cells = {}
tables.stream(given[2], given, given.output or "-", function(chunk)
    if not is_mixture then
        judge.count_odd_cells(model, chunk, odd_cells)
    end
    local result = given.keep and chunk
    for _, query in ipairs(queries) do
        local answer = query(model, chunk)
        result = result and tables.join(result, answer, "_predicted") or answer
    end
    return result
end, model)
command.say_notes(judge.odd_cell_notes(odd_cells))
