-- Read, evaluate, print.
local complete = require("cli.complete")
local printable_lines = require("radial.text").printable_lines
local session = require("cli.session")
local show = require("cli.show")
local terminal = require("cli.terminal")
local trace = require("cli.trace")

local RED, DIM = "31", "2"
local colours = terminal.takes_escapes and (os.getenv("NO_COLOR") or "") == ""
local home = os.getenv("HOME")
local history_path = os.getenv("RADIAL_HISTORY") or home and home .. "/.radial_history"

---@param colour string
---@param text string
---@return string
local function paint(colour, text)
    return colours and ("\27[%sm%s\27[0m"):format(colour, text) or text
end

---@param message string
local function complain(message)
    local cause, places = message:match("^([^\n]*)(.*)")
    io.stdout:flush()
    io.stderr:write(paint(RED, cause), places ~= "" and paint(DIM, places) or "", "\n")
end

---@param prompt string
---@return string|false|nil line false after Ctrl-C, nil at the end of input
local function read_line(prompt)
    if not terminal.has_keyboard then
        return io.stdin:read("l")
    end
    io.stdout:flush()
    local line = terminal.edit_line(prompt)
    if not line then
        print()
    elseif line:find("%S") then
        terminal.remember(line, history_path)
    end
    return line
end

---@param message string?
---@return boolean
local function is_incomplete(message)
    return message ~= nil and message:find("<eof>$") ~= nil
end

---@param line string
---@return string? code for `help`, `help split` or `?mix`, none of which is Lua
local function as_help(line)
    local topic = (line:gsub("^%s*%?", "help ") .. " "):match("^%s*help%s+([%w_.:]*)%s*$")
    local variables = session.variables()
    if topic and variables.help == radial.help then
        local is_value = topic == "" or radial.type(variables[topic:match("^[%w_]*")])
        return is_value and "help(" .. topic:gsub(":", ".") .. ")" or ("help(%q)"):format(topic)
    end
end

---@param name string for the chunk
---@return function|false|nil chunk false if abandoned, nil at the end of input
local function read_chunk(name)
    local code = read_line("> ")
    local word = code and code:match("^%s*(%a+)%s*$")
    if (word == "exit" or word == "quit") and session.variables()[word] == nil then
        return nil
    end
    code = code and as_help(code) or code
    while code do
        trace.sources[name] = code
        local chunk, message = session.compile(code, name)
        if chunk then
            return chunk
        end
        if not (is_incomplete(message) or is_incomplete(select(2, load("return " .. code)))) then
            error(message, 0)
        end
        local line = read_line(">> ")
        if line == nil then
            error(message, 0)
        end
        code = line and code .. "\n" .. line
    end
    return code
end

local function print_results(...)
    local texts = {}
    for i = 1, select("#", ...) do
        texts[i] = printable_lines(show.value((select(i, ...))))
    end
    if #texts > 0 then
        print(table.concat(texts, table.concat(texts):find("\n") and "\n" or "\t"))
    end
end

-- The user can see the line that they have just typed.
---@param failure cli.Failure|string
---@param name string
---@return string
local function describe(failure, name)
    if type(failure) == "table" and not (trace.sources[name] or ""):find("\n") then
        local outermost = failure.frames[#failure.frames]
        if outermost and outermost.source == name then
            table.remove(failure.frames)
        end
        failure.cause = failure.cause:gsub("^" .. name:sub(2) .. ":1: ", "")
    end
    return trace.describe(failure)
end

---@param name string
---@return boolean more
local function converse(name)
    local chunk = read_chunk(name)
    if chunk then
        print_results(chunk())
    end
    return chunk ~= nil
end

return function()
    if terminal.has_keyboard then
        terminal.start_editing(complete, history_path)
        print(("radial %s on %s"):format(radial.version, _VERSION))
        print(paint(DIM, "help() is the way in; Tab completes, Ctrl-C stops, Ctrl-D leaves."))
    end
    local count = 0
    local function serve()
        repeat
            count = count + 1
            local name = "=input " .. count
            local ok, outcome = xpcall(converse, trace.capture, name)
            if not ok then
                complain(describe(outcome --[[@as cli.Failure]], name))
            end
        until not outcome
    end
    -- A Ctrl-C may also land between two inputs.
    repeat
        local ok, failure = xpcall(serve, trace.capture)
    until ok or not trace.is_interrupt(failure)
end
