-- Tab completion of variables, fields, methods, option names and option values.
-- It indexes what has been typed, and calls none of it.
local native = require("radial.native")
local reference = require("radial.reference")
local session = require("cli.session")

local NAME = "^[%a_][%w_]*$"

---@param path string such as `mix.report` or `data:split`
---@return any
local function resolve(path)
    local value = session.variables()
    for name in path:gmatch("[^.:]+") do
        if type(value) ~= "table" and type(value) ~= "userdata" then
            return nil
        end
        value = value[name]
    end
    return value
end

---@param line string
---@return integer[] brackets where those still open stand, outermost first
---@return integer? quote where an open string starts
local function still_open(line)
    local brackets, quote = {}, nil
    line = line:gsub("\\.", "__")
    for at = 1, #line do
        local character = line:sub(at, at)
        if quote then
            quote = character ~= line:sub(quote, quote) and quote or nil
        elseif character:find("['\"]") then
            quote = at
        elseif character:find("[%({%[]") then
            brackets[#brackets + 1] = at
        elseif character:find("[%)}%]]") then
            brackets[#brackets] = nil
        end
    end
    return brackets, quote
end

---@param line string
---@param brackets integer[]
---@return radial.reference.Field[] options of the call whose table is being typed
local function options_at(line, brackets)
    local brace, parenthesis = brackets[#brackets], brackets[#brackets - 1]
    if not brace or line:sub(brace, brace) ~= "{" then
        return {}
    end
    local callee = line:sub(1, brace - 1):match("([%w_.:]+)%s*$")
    if not callee and parenthesis then
        callee = line:sub(1, parenthesis):match("([%w_.:]+)%s*%($")
    end
    local first = not line:sub(1, brace - 1):find(",%s*$")
    local entry = callee and reference.entry_of(resolve(callee))
    return entry and reference.options(entry, first) or {}
end

---@param value any
---@param separator string "." or ":"
---@return string[]
local function members(value, separator)
    local kind = radial.type(value)
    if kind and separator == "." then
        return native.fields[kind]
    end
    value = kind and native.methods[kind] or type(value) == "string" and string or value
    local names = {}
    for name, member in pairs(type(value) == "table" and value or {}) do
        local fits = separator == "." or type(member) == "function"
        names[#names + 1] = fits and type(name) == "string" and name:match(NAME) or nil
    end
    return names
end

---@param options radial.reference.Field[]
---@param key string?
---@param quote string
---@return string[]? values the texts that the option takes, each with its closing quote
local function values_of(options, key, quote)
    local values = {}
    for _, option in ipairs(options) do
        local texts = { option.type }
        for i, value in ipairs(reference.values(option)) do
            texts[i] = value.name
        end
        for value in (option.name == key and table.concat(texts) or ""):gmatch('"([%w_]+)"') do
            values[#values + 1] = value .. quote
        end
    end
    return values[1] and values
end

---@param head string the line before the name being typed
---@return string[]? names nil where a file name may be meant
local function candidates(head)
    local brackets, quote = still_open(head)
    local options = options_at(head, brackets)
    if quote then
        local key = head:sub(1, quote - 1):match("([%w_]+)%s*=%s*$")
        return values_of(options, key, head:sub(quote, quote))
    end
    if #options > 0 and head:find("[{,]%s*$") then
        local names = {}
        for i, option in ipairs(options) do
            names[i] = option.name .. " = "
        end
        return names
    end
    local path, separator = head:gsub("%.%.", " "):match("([%w_.]*)([.:])$")
    if path then
        return path ~= "" and members(resolve(path), separator) or {}
    end
    local names = members(session.variables(), ".")
    for keyword in pairs(session.keywords) do
        names[#names + 1] = keyword
    end
    return names
end

---@param line string up to the cursor
---@param word string the end of the line that a match replaces
---@return string[]? matches nil asks for file names
return function(line, word)
    local head, typed = line:match("^(.-)([%w_]*)$")
    local names = candidates(head)
    if not names then
        return nil
    end
    local matches, seen = {}, {}
    for _, name in ipairs(names) do
        if name:sub(1, #typed) == typed and not seen[name] then
            matches[#matches + 1], seen[name] = word .. name:sub(#typed + 1), true
        end
    end
    table.sort(matches)
    return matches
end
