-- What --json prints.
local radial = require("radial.core")

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n" }

---@param character string
---@return string
local function escape(character)
    local code = utf8.codepoint(character)
    if code > 0xffff then
        return ("\\u%04x\\u%04x"):format(0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff))
    end
    return ESCAPES[character] or code >= 32 and code < 127 and character or ("\\u%04x"):format(code)
end

---All ASCII, so that no name can drive a terminal. A byte that is not UTF-8 is taken as Latin-1.
---@param text string
---@return string
local function quote(text)
    local valid = utf8.len(text) and text or text:gsub("[\128-\255]", function(byte)
        return utf8.char(byte:byte())
    end)
    return '"' .. valid:gsub(utf8.charpattern, escape) .. '"'
end

---@param value number
---@return string digits that read back as the same number; null for NaN and the infinities
local function number(value)
    if math.type(value) == "integer" or value - value ~= 0 then
        return value - value == 0 and tostring(value) or "null"
    end
    local short = ("%.15g"):format(value)
    return ((tonumber(short) == value and short or ("%.17g"):format(value)):gsub(",", "."))
end

---@param data radial.Dataset
---@return table[]
local function records(data)
    local rows = {}
    for _, name in ipairs(data.names) do
        for i, cell in ipairs(data:column(name)) do
            rows[i] = rows[i] or {}
            rows[i][name] = cell
        end
    end
    return rows
end

---A table with a first item, or an empty one, is an array. A dataset is an array of records.
---@param value any
---@return string
local function encode(value)
    if type(value) == "string" then
        return quote(value)
    elseif type(value) == "number" then
        return number(value)
    elseif type(value) == "boolean" then
        return tostring(value)
    elseif radial.type(value) == "dataset" then
        value = records(value)
    end
    local items, is_array = {}, value[1] ~= nil or next(value) == nil
    for key, item in (is_array and ipairs or pairs)(value) do
        items[#items + 1] = (is_array and "" or quote(tostring(key)) .. ":") .. encode(item)
    end
    if not is_array then
        table.sort(items)
    end
    return (is_array and "[%s]" or "{%s}"):format(table.concat(items, ","))
end

return encode
