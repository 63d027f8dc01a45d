-- radial interpolate FILE --target NAME
local command = require("cli.command")
local tables = require("cli.tables")

local MOST_NODES, NODES_AT_ONCE = 1000000000, 65536

local given = command.parse({
    name = "interpolate",
    files = { "FILE" },
    about = "Lays a smooth surface through scattered points, or through their noise. Writes\n"
        .. "CSV: its values on a grid, or at the places in another table.",
    options = {
        { "--target", "A,B", "the column of values, by name or position", required = true },
        { "--inputs", "A,B", "the columns of coordinates" },
        { "--ignore", "A,B", "the columns to leave out" },
        { "--weights", "NAME", "a column of row weights" },
        { "--at", "FILE", "write this table, with the value at each of its rows" },
        { "--grid", "NxM", "write the values on a grid that spans the points" },
        { "--interval", "SHARE", "add the bounds that hold the truth this often" },
        { "--gradient", "", "add the slope along each input" },
        { "--output", "OUT", "write to this file, as .npy if it ends so" },
        { "--model", "OUT", "save the surface, for radial predict" },
        { "--plot", "OUT", "draw the map: .svg, .png, .pdf, or - for text" },
        { "--kernel", "TEXT", "thin_plate, gaussian, ..., instead of choosing" },
        { "--width", "NUMBER", "of the kernel, instead of choosing it" },
        { "--ridge", "NUMBER", "how much to smooth; 0 passes through every point" },
        { "--scale", "YES|NO", "whether the inputs are in different units" },
        { "--time-limit", "SECONDS", "for the fit" },
        { "--seed", "N", "for the random choices" },
    },
}, ...)

---@param text string such as "200x100", or "200" for as many along every input
---@return integer[]
local function read_grid(text)
    local counts = {}
    for word in (text:lower() .. "x"):gmatch("(.-)x") do
        local count = word:find("^%d+$") and math.tointeger(tonumber(word))
        if not count or count < 2 then
            error(("--grid takes counts of at least 2, such as 200x100, not '%s'"):format(text))
        end
        counts[#counts + 1] = count
    end
    return counts
end

---@class cli.GridAxis
---@field low number
---@field high number
---@field count integer

---@param data radial.Dataset
---@param inputs string[]
---@param counts integer[]
---@return cli.GridAxis[] axes, integer nodes
local function grid_axes(data, inputs, counts)
    if #counts > 1 and #counts ~= #inputs then
        local message = "--grid has %d counts, but the inputs are %s: name them with --inputs"
        error(message:format(#counts, table.concat(inputs, ", ")))
    end
    local axes, nodes, summary = {}, 1.0, data:summary()
    for a, name in ipairs(inputs) do
        if not summary[name].min then
            error(("a grid cannot run along '%s', which holds no numbers"):format(name))
        end
        local count = counts[a] or counts[1]
        axes[a] = { low = summary[name].min, high = summary[name].max, count = count }
        nodes = nodes * count
    end
    if nodes > MOST_NODES then
        error(("--grid may have at most %d nodes, not %.0f"):format(MOST_NODES, nodes))
    end
    return axes, math.floor(nodes)
end

---The first input changes fastest.
---@param axes cli.GridAxis[]
---@param first integer from 0
---@param last integer
---@return number[][]
local function grid_rows(axes, first, last)
    local rows = {}
    for node = first, last do
        local row, rest = {}, node
        for a, axis in ipairs(axes) do
            local step, steps = rest % axis.count, axis.count - 1
            row[a] = step == steps and axis.high or axis.low + (axis.high - axis.low) * step / steps
            rest = rest // axis.count
        end
        rows[#rows + 1] = row
    end
    return rows
end

---@param net radial.Rbf
---@param places radial.Dataset
---@return radial.Dataset
local function with_values(net, places)
    ---@type any
    local model = net
    local result = tables.join(places, model:predict(places), "_predicted")
    if given.interval then
        result = tables.join(result, model:interval(places, given.interval), "_predicted")
    end
    return given.gradient and tables.join(result, model:gradient(places), "_slope") or result
end

---@param net radial.Rbf
---@param rows integer
---@return string
local function describe(net, rows)
    local task = ("%s from %s, through %s"):format(
        table.concat(net.targets, ", "),
        table.concat(net.inputs, ", "),
        command.count(rows, "row")
    )
    local squared = net.report.leave_one_out
    return squared == squared and ("%s; expected error %.3g"):format(task, math.sqrt(squared))
        or task
end

local writes = given.at or given.grid
if given.at and given.grid then
    error("--at and --grid cannot both be given")
elseif not writes and (given.output or given.interval or given.gradient) then
    error("say where the values are wanted, with --at FILE or --grid NxM")
elseif writes and (given.output or "-") == "-" and (given.plot == "-" or given.model == "-") then
    error("the values go to standard output too: name a file for them with --output")
end

local data = tables.read(given[1], given)
local counts = given.grid and read_grid(given.grid)
local net = radial.rbf(data, {
    centers = "all",
    task = "regress",
    kernel = given.kernel,
    width = given.width,
    ridge = given.ridge,
    scale = given.scale,
    time_limit = given.time_limit,
    seed = given.seed,
})
local axes, nodes = nil, 0
if counts then -- over the inputs that the fit kept: it leaves out names and identifiers
    axes, nodes = grid_axes(data, net.inputs, counts)
end
command.say_notes(net)
if writes then
    command.say("%s", describe(net, #data))
else
    command.report({ describe(net, #data) }, given)
end
if given.model then
    net:save(given.model)
end

if given.at then
    tables.stream(given.at, given, given.output or "-", function(places)
        return with_values(net, places)
    end, net)
elseif axes then
    local writer <close> = radial.writer(given.output or "-")
    for first = 0, nodes - 1, NODES_AT_ONCE do
        local rows = grid_rows(axes, first, math.min(nodes, first + NODES_AT_ONCE) - 1)
        local chunk <close> = with_values(net, radial.dataset(rows, { names = net.inputs }))
        writer:add(chunk)
    end
    writer:finish()
end
command.plot(given.plot, net, { data = data })
