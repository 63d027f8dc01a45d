-- Numbers and columns for a person to read.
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

---@param line string
---@return integer characters
function text.width(line)
    return utf8.len(line) or #line
end

---Control characters in a user's text would break a table, or drive the terminal.
---@param line string
---@return string
function text.printable(line)
    return (line:gsub("[\0-\31\127]", " "))
end

return text
