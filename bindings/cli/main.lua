-- The command line of `radial`: the options of `lua`, then a script or the REPL.
local terminal = require("cli.terminal")
local trace = require("cli.trace")

local USAGE = [=[
usage: radial [options] [script [args]]

Ready-made scripts (each takes --help):
  radial cluster FILE               find the clusters in a table
  radial fit FILE --target NAME     learn to predict a column
  radial predict MODEL FILE         apply a saved model
  radial forecast FILE --steps N    continue one or many series
  radial anomalies FILE             list the oddest rows
  radial interpolate FILE           lay a surface through scattered points
  radial convert IN OUT             rewrite a table as .npy or CSV
  radial samples                    write some tables to try them on
  radial help WORD                  explain a command or a Lua function

Options:
  -e CODE         run CODE
  -l [NAME=]MOD   require MOD, into the global NAME or MOD
  -i              enter the REPL after the script
  -v, --version   print the version
  -E              ignore the LUA_ environment variables
  -W              turn warnings on
  --threads N     compute on N threads
  --mpi           share the rows among the processes that mpirun started
  -h, --help      print this
  --              stop reading options
  -               read the script from standard input

With no script on a terminal, radial is a Lua REPL: start there with help().]=]

local SUCCESS, FAILURE, MISUSE, INTERRUPTED = 0, 1, 2, 130
local TAKES_VALUE = { ["-e"] = true, ["-l"] = true, ["--threads"] = true }
local FLAGS = {
    ["-i"] = "interactive",
    ["-v"] = "version",
    ["--version"] = "version",
    ["-E"] = "ignore_environment",
    ["-W"] = "warnings",
    ["--mpi"] = "mpi",
    ["-h"] = "help",
    ["--help"] = "help",
}

---@class cli.Invocation
---@field actions [string, string][] options with values, in order
---@field flags table<string, boolean>
---@field script integer? the script's place among the words

---@param words string[]
---@return cli.Invocation?, string? complaint
local function parse(words)
    local actions, flags, at = {}, {}, 1
    while words[at] and words[at]:find("^%-.") do
        local word = words[at]
        at = at + 1
        local option, value = word:match("^(%-[el])(.+)")
        if not option then
            option, value = word:match("^(%-%-threads)=(.*)")
        end
        if TAKES_VALUE[word] then
            option, value, at = word, words[at], at + 1
        end
        if option and not value then
            return nil, ("'%s' needs a value"):format(option)
        elseif option then
            actions[#actions + 1] = { option, value }
            flags.has_code = flags.has_code or option == "-e"
        elseif FLAGS[word] then
            flags[FLAGS[word]] = true
        elseif word == "--" then
            break
        else
            return nil, ("unknown option '%s'"):format(word)
        end
    end
    return { actions = actions, flags = flags, script = words[at] and at }
end

---@param chunk function?
---@param message string?
---@return function
local function compiled(chunk, message)
    return chunk or error(message, 0)
end

---@type table<string, fun(value: string)>
local ACTIONS = {
    ["-e"] = function(code)
        compiled(load(code, "=(command line)"))()
    end,
    ["-l"] = function(value)
        local name, module = value:match("^(.-)=(.*)")
        _G[name or value] = require(module or value)
    end,
    ["--threads"] = function(value)
        local count = math.tointeger(tonumber(value))
        radial.threads(count or error(("--threads takes a number, not '%s'"):format(value), 0))
    end,
}

local function run_startup_code()
    local code = os.getenv("LUA_INIT_5_4") or os.getenv("LUA_INIT")
    if code and code:find("^@") then
        compiled(loadfile(code:sub(2)))()
    elseif code then
        compiled(load(code, "=LUA_INIT"))()
    end
end

-- A folder named `fit` or `cluster` is no script, and must not hide the shipped one.
---@param path string
---@return boolean
local function is_file(path)
    return terminal.exists(path) and not terminal.exists(path .. "/")
end

---@param name string
---@return function
local function load_script(name)
    local shipped = terminal.shipped_script(name)
    if shipped and not is_file(name) then
        return function(...)
            require("cli.command").run(shipped, ...)
        end
    elseif name == "help" and not is_file(name) then
        return function(topic)
            local command = topic and terminal.shipped_script(topic)
            local show = command or topic and radial.help or print
            show(command and "--help" or topic or USAGE)
        end
    elseif name:find("%.[ct]sv$") or name:find("%.npy$") then
        error(("a table is no script: try radial cluster %s, or radial --help"):format(name), 0)
    elseif name:find("^%a+$") and not is_file(name) then
        local commands = table.concat(require("cli.command").NAMES, ", ")
        error(("there is no file or command '%s'; the commands are %s"):format(name, commands), 0)
    end
    return compiled(loadfile(name ~= "-" and name or nil))
end

-- Open MPI's launcher announces itself; any other may serve both. The plug-ins lie beside the
-- program, or where `make install` puts them.
local function start_mpi()
    local folder = (terminal.program_path() or ""):match("^(.*)/") or "."
    local order = os.getenv("OMPI_COMM_WORLD_SIZE") and { "openmpi", "mpich" }
        or { "mpich", "openmpi" }
    for _, mpi in ipairs(order) do
        for _, place in ipairs({ folder, folder .. "/../lib/radial" }) do
            local path = ("%s/radial-%s.so"):format(place, mpi)
            if is_file(path) then
                return compiled(package.loadlib(path, "luaopen_radial_mpi"))()
            end
        end
    end
    error("this radial was built without MPI: install libopenmpi-dev or libmpich-dev first", 0)
end

---@param invocation cli.Invocation
local function run(invocation)
    local flags = invocation.flags
    local idle = not (invocation.script or flags.has_code or flags.version)
    if flags.mpi and (idle or flags.interactive or arg[0] == "-") then
        error("--mpi needs a script file or -e: only one process can read standard input", 0)
    elseif flags.mpi then
        start_mpi()
    end
    if flags.version then
        print(("radial %s (%s)"):format(radial.version, _VERSION))
    end
    if flags.warnings then
        warn("@on")
    end
    if flags.ignore_environment then
        package.path, package.cpath = terminal.default_path, terminal.default_cpath
    else
        run_startup_code()
    end
    for _, action in ipairs(invocation.actions) do
        ACTIONS[action[1]](action[2])
    end
    if invocation.script then
        load_script(arg[0])(table.unpack(arg))
    elseif idle and not flags.interactive and not terminal.has_keyboard then
        load_script("-")()
    end
    if flags.interactive or idle and terminal.has_keyboard then
        require("cli.repl")()
    end
end

---@param words string[] the command line, from index 0
---@return integer status
return function(words)
    local invocation, complaint = parse(words)
    if not invocation then
        io.stderr:write("radial: ", complaint, " (see radial --help)\n")
        return MISUSE
    elseif invocation.flags.help then
        print(USAGE)
        return SUCCESS
    end
    _G.arg = table.move(words, 0, #words, -(invocation.script or 0), {})
    _G.help = radial.help
    local ok, failure = xpcall(run, trace.capture, invocation)
    if ok then
        return SUCCESS
    end
    io.stdout:flush()
    io.stderr:write("radial: ", trace.describe(failure), "\n")
    return trace.is_interrupt(failure) and INTERRUPTED or FAILURE
end
