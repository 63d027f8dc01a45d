-- radial convert IN OUT
local command = require("cli.command")
local tables = require("cli.tables")

local given = command.parse({
    name = "convert",
    files = { "IN", "OUT" },
    about = "Rewrites a table of any length as CSV or, if OUT ends in .npy, in NumPy's\n"
        .. "format, which holds only numbers and no names. radial maps a .npy file\n"
        .. "instead of loading it, so it can be larger than memory.",
    options = {
        { "--inputs", "A,B", "the columns to keep, by name or position" },
        { "--ignore", "A,B", "the columns to leave out" },
    },
}, ...)

-- From text to text, cells are only carried, and none can be wrong.
if not (given[2]:lower():find("%.npy$") or given.missing) then
    given.used = {}
end

tables.stream(given[1], given, given[2], function(chunk)
    if not (given.inputs or given.ignore) then
        return chunk
    end
    local names = tables.with_roles(chunk, given).inputs
    if not names[1] then
        error("no column is left to write")
    end
    return chunk:columns(names)
end)
