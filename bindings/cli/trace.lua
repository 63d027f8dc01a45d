-- Errors as a user wants them: the cause, then their own lines, and none of radial's.
local options = require("radial.options")

local trace = {}

local MOST_LEVELS, MOST_FRAMES, LONGEST_QUOTE = 60, 8, 100

---The text of chunks that are not files, by chunk name.
---@type table<string, string>
trace.sources = {}

---@class cli.Failure
---@field cause string
---@field frames debuginfo[] the user's, innermost first

---@param name string a chunk's short name, or a message that starts with one
---@return boolean
local function is_ours(name)
    return name:find("^radial%.[%w_.]+") ~= nil and not name:find("^[%w_.]+%.lua")
end

---@param thrown any
---@return string
local function cause_of(thrown)
    if type(thrown) == "string" then
        return is_ours(thrown) and thrown:match("^.-:%d+: (.*)") or thrown
    end
    local metatable = debug.getmetatable(thrown)
    if type(thrown) == "number" or metatable and metatable.__tostring then
        return tostring(thrown)
    end
    return ("a %s was raised as an error"):format(type(thrown))
end

---@param frame debuginfo
---@return string?
local function source_line(frame)
    local text = trace.sources[frame.source]
    -- A script under another name may be a pipe, which would block if opened again.
    if frame.source:find("^@.*%.lua$") then
        local file <close> = io.open(frame.source:sub(2))
        text = file and file:read("a")
    end
    local number = 0
    for line in (text or ""):gmatch("[^\n]*") do
        number = number + 1
        if number == frame.currentline and text then
            return line:match("^%s*(.-)%s*$"):sub(1, LONGEST_QUOTE)
        end
    end
end

---The module is a plain table, so Lua's own message for a misspelt function suggests nothing.
---@param cause string
---@param frame debuginfo?
---@return string
local function with_suggestion(cause, frame)
    local name = cause:match("attempt to call a nil value %(field '([%w_]+)'%)")
    local line = name and frame and source_line(frame)
    if not (line and line:find("radial." .. name, 1, true)) then
        return cause
    end
    local exists, message = pcall(options.choose, "function", name, radial)
    return exists and cause or cause:match("^(.-)attempt") .. message
end

---A message handler for xpcall.
---@param thrown any
---@return cli.Failure
function trace.capture(thrown)
    local frames = {}
    for level = 2, MOST_LEVELS do
        local frame = debug.getinfo(level, "Sl")
        if not frame or #frames == MOST_FRAMES then
            break
        elseif frame.currentline > 0 and not is_ours(frame.short_src) then
            frames[#frames + 1] = frame
        end
    end
    return { cause = with_suggestion(cause_of(thrown), frames[1]), frames = frames }
end

---@param failure any what xpcall gave
---@return boolean
function trace.is_interrupt(failure)
    return type(failure) == "table" and failure.cause == "interrupted"
end

---@param failure any what xpcall gave, which is a string where the handler could not run
---@return string
function trace.describe(failure)
    if type(failure) == "string" then
        return failure
    end
    local lines, previous = { failure.cause }, nil
    for _, frame in ipairs(failure.frames) do
        local place = ("%s:%d:"):format(frame.short_src, frame.currentline)
        local line = source_line(frame)
        if place ~= previous and (line or failure.cause:sub(1, #place) ~= place) then
            lines[#lines + 1] = "  " .. place .. (line and " " .. line or "")
        end
        previous = place
    end
    return require("radial.text").printable_lines(table.concat(lines, "\n"))
end

return trace
