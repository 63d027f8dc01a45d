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
---@return integer columns on a terminal, where a wide character takes two and an accent none
function text.width(line)
    if not (line:find("[\128-\255]") and utf8.len(line)) then
        return #line
    end
    local width = 0
    for _, code in utf8.codes(line) do
        width = width + native.character_width(code)
    end
    return width
end

---Cuts out the middle, as long names tend to differ at one end.
---@param line string
---@param most integer columns
---@return string
function text.shorten(line, most)
    line = text.printable(line)
    local width, each = text.width(line), (most - 2) // 2
    if width <= most then
        return line
    end
    local passed, head_end, tail_start = 0, 0, #line + 1
    for at, character in line:gmatch("()(" .. utf8.charpattern .. ")") do
        local own = text.width(character)
        if own > 0 and width - passed <= each then
            tail_start = at --[[@as integer]]
            break
        end
        passed = passed + own
        head_end = passed <= each and at + #character - 1 or head_end
    end
    return line:sub(1, head_end) .. ".." .. line:sub(tail_start)
end

return text
