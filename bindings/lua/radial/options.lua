-- The options of the functions written in Lua, checked as those written in C are.
local native = require("radial.native")

local options = {}

---Raises an error at the line that called the module's function.
---@param depth integer 1 if called from that function itself, 2 from one that it calls
---@param format string
function options.refuse(depth, format, ...)
    error(format:format(...), depth + 2)
end

---Looks a name up, or raises an error that suggests the nearest.
---@generic T
---@param what string such as "option"
---@param name any
---@param choices table<string, T>
---@return T
function options.choose(what, name, choices)
    local names = {}
    for key in pairs(choices) do
        names[#names + 1] = key
    end
    table.sort(names)
    local known, place = pcall(native.choose, what, tostring(name), names)
    return known and choices[names[place]] or error(place, 0)
end

---@param value any
---@return string
local function kind_of(value)
    return type(value) == "number" and math.tointeger(value) and "integer" or type(value)
end

---@param given any
---@param kinds table<string, string> what each option may be, such as "integer or table"
---@return table
function options.check(given, kinds)
    if given ~= nil and type(given) ~= "table" then
        options.refuse(2, "the options must be a table, not a %s", type(given))
    end
    for name, value in pairs(given or {}) do
        local known, kind = pcall(options.choose, "option", name, kinds)
        if not known then
            options.refuse(2, "%s", kind)
        elseif not kind:find(kind_of(value), 1, true) then
            options.refuse(2, "option '%s': %s expected, got %s", name, kind, type(value))
        end
    end
    return given or {}
end

return options
