-- Numbers and columns for a person to read.
local native = require("radial.native")

local text = {}

---@param number number
---@param digits integer significant ones, though a whole part is never cut
---@return string
function text.number(number, digits)
    local size = math.abs(number)
    if math.type(number) == "integer" then
        return tostring(number)
    elseif number ~= number then
        return "nan"
    elseif size >= 10 ^ (digits - 1) and size < 1e15 then
        return ("%.0f"):format(number)
    end
    return ("%." .. digits .. "g"):format(number)
end

---Control characters in a user's text would break a table, or drive the terminal.
---@param line string
---@return string line in valid UTF-8
function text.printable(line)
    return native.printable(line)
end

---The same for text of several lines, which keeps its line ends and tabs.
---@param lines string
---@return string
function text.printable_lines(lines)
    return (lines:gsub("[^\n\t]+", text.printable))
end

---@param line string
---@return integer characters
function text.width(line)
    return utf8.len(line) or #line
end

---Cuts out the middle, as long names tend to differ at one end.
---@param line string
---@param most integer characters
---@return string
function text.shorten(line, most)
    line = text.printable(line)
    if text.width(line) <= most then
        return line
    end
    local each = (most - 2) // 2
    local head = line:sub(1, utf8.offset(line, each + 1) - 1)
    return head .. ".." .. line:sub(utf8.offset(line, -each))
end

return text
