-- Compiles the REPL's inputs so that top-level locals last from one to the next.
-- Each is kept as an upvalue and joined to later inputs, so closures share it as in a script.
local session = {}

local KEYWORDS = {}
for word in
    ([[and break do else elseif end false for function goto if in local nil not or
    repeat return then true until while]]):gmatch("%a+")
do
    KEYWORDS[word] = true
end
session.keywords = KEYWORDS

---@type table<string, { holder: function, index: integer }>
local kept = {}

---@param f function
---@return fun(): integer?, string, any
local function upvalues(f)
    local index = 0
    return function()
        index = index + 1
        local name, value = debug.getupvalue(f, index)
        return name and index, name, value
    end
end

-- A probe mentions every word of an input. Those that are locals at its end are the probe's
-- upvalues, except for constants that Lua folded, which show only in what it returns.
---@param probe fun(globals: table): table<string, any>
local function keep(probe)
    for name, constant in pairs(probe({})) do
        kept[name] = {
            holder = function()
                return constant
            end,
            index = 1,
        }
    end
    for index, name in upvalues(probe) do
        kept[name] = { holder = probe, index = index }
    end
end

---@param code string
---@return string declarations of the kept locals that the code mentions
---@return string probe
local function survey(code)
    local seen, declared, fields = { _ENV = true }, { "KEEP_LOCALS" }, {}
    for word in code:gmatch("[A-Za-z_][A-Za-z0-9_]*") do
        if not (KEYWORDS[word] or seen[word]) then
            seen[word] = true
            fields[#fields + 1] = word .. "=" .. word
            declared[#declared + 1] = kept[word] and word or nil
        end
    end
    return "local " .. table.concat(declared, ",") .. "=...",
        "KEEP_LOCALS(function(_ENV) return {" .. table.concat(fields, ",") .. "} end)"
end

---@param code string an expression list or statements
---@param name string the chunk's
---@return function?, string? message
function session.compile(code, name)
    if load("return " .. code, name, "t") then
        code = "return " .. code
    end
    local plain, message = load(code, name, "t")
    if not plain then
        return nil, message
    end
    local declarations, probe = survey(code)
    local head = declarations .. " return function(...) " .. code
    -- Nothing may follow a `return`, and then there is no local left to keep.
    local factory = load(head .. "\n;" .. probe .. " end", name, "t")
    if not factory then
        factory, message = load(head .. "\nend", name, "t")
    end
    if not factory then
        return nil, message
    end
    local chunk = factory(keep)
    for index, variable in upvalues(chunk) do
        if kept[variable] then
            debug.upvaluejoin(chunk, index, kept[variable].holder, kept[variable].index)
        end
    end
    return chunk
end

---@return table<string, any> variables the globals, under the locals
function session.variables()
    local variables = {}
    for name, value in pairs(_G) do
        variables[name] = value
    end
    for name, variable in pairs(kept) do
        variables[name] = select(2, debug.getupvalue(variable.holder, variable.index))
    end
    return variables
end

return session
