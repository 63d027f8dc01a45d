---@meta cli.terminal
-- luacheck: no unused args
-- What the C half of the interpreter gives the Lua half.

---@class cli.Terminal
---@field has_keyboard boolean standard input is a terminal
---@field takes_escapes boolean all output goes to a terminal that is not dumb
---@field default_path string package.path without LUA_PATH
---@field default_cpath string
local terminal = {}

---@param completer fun(line: string, word: string): string[]?
---@param history_path string?
function terminal.start_editing(completer, history_path) end

---@param prompt string
---@return string|false|nil line false after Ctrl-C, nil at the end of input
function terminal.edit_line(prompt) end

---@param line string
---@param history_path string?
function terminal.remember(line, history_path) end

---@param name string such as "cluster"
---@return function?
function terminal.shipped_script(name) end

---@param path string
---@return boolean
function terminal.exists(path) end

---@param first string
---@param second string
---@return boolean
function terminal.same_file(first, second) end

---@return string?
function terminal.program_path() end

return terminal
