-- Any value as text for a person: tables by their contents, long ones cut short.
local text = require("radial.text")

local WIDTH, MOST_ITEMS, MOST_LEVELS, DIGITS = 80, 40, 4, 6

---@param value any
---@return boolean
local function is_plain_table(value)
    local metatable = type(value) == "table" and getmetatable(value)
    return type(value) == "table" and not (type(metatable) == "table" and metatable.__tostring)
end

---@param line string
---@return string
local function quote(line)
    return text.printable((("%q"):format(line):gsub("\\\n", "\\n")))
end

---@param list table
---@param length integer
---@return any[] keys all but 1 to length, in a stable order
local function other_keys(list, length)
    local keys = {}
    for key in pairs(list) do
        if not (math.type(key) == "integer" and key >= 1 and key <= length) then
            keys[#keys + 1] = key
        end
    end
    table.sort(keys, function(a, b)
        if type(a) == "number" and type(b) == "number" then
            return a < b
        end
        return type(a) .. tostring(a) < type(b) .. tostring(b)
    end)
    return keys
end

---@param items string[]
---@param indent string
---@param flows boolean whether several items may share a line
---@return string
local function enclose(items, indent, flows)
    local line = "{ " .. table.concat(items, ", ") .. " }"
    if #items == 0 or #indent + #line <= WIDTH and not line:find("\n") then
        return #items == 0 and "{}" or line
    end
    local lines = {}
    for _, item in ipairs(items) do
        if flows and lines[1] and #lines[#lines] + #item + 2 <= WIDTH then
            lines[#lines] = lines[#lines] .. " " .. item .. ","
        else
            lines[#lines + 1] = indent .. "  " .. item .. ","
        end
    end
    return "{\n" .. table.concat(lines, "\n") .. "\n" .. indent .. "}"
end

---@param value any
---@param indent string
---@param enclosing table<table, boolean>
---@return string
local function render(value, indent, enclosing)
    if type(value) == "string" then
        return quote(value)
    elseif type(value) == "number" then
        return text.number(value, DIGITS)
    elseif not is_plain_table(value) then
        return tostring(value):match("[^\n]*")
    elseif enclosing[value] or #indent >= 2 * MOST_LEVELS then
        return "{...}"
    end
    enclosing[value] = true
    local length = rawlen(value)
    local keys, items = other_keys(value, length), {}
    for i = 1, math.min(length + #keys, MOST_ITEMS) do
        local key = i <= length and i or keys[i - length]
        items[i] = render(value[key], indent .. "  ", enclosing)
        if type(key) == "string" and key:find("^[%a_][%w_]*$") then
            items[i] = key .. " = " .. items[i]
        elseif i > length then
            items[i] = ("[%s] = %s"):format(render(key, indent, enclosing), items[i])
        end
    end
    if length + #keys > MOST_ITEMS then
        items[#items + 1] = ("... %d more"):format(length + #keys - MOST_ITEMS)
    end
    enclosing[value] = nil
    return enclose(items, indent, #keys == 0 and type(value[1]) ~= "table")
end

---@param value any
---@return string
return function(value)
    return is_plain_table(value) and render(value, "", {}) or tostring(value)
end
