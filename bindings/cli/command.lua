-- The command line of a shipped script: its arguments, its --help and its messages.
local choose = require("radial.options").choose
local json = require("cli.json")
local terminal = require("cli.terminal")
local text = require("radial.text")

local command = {}

local MISUSE, MOST_NOTES = 2, 6
local ASK_FOR_SPEC = {} -- as a script's argument, makes command.parse raise its declaration

---@type cli.Command
local running
---@type table<string, string> its options by their keys
local typed = {}

---A name, a placeholder and a description, such as { "--k", "N", "the number of clusters" }.
---The placeholder gives the kind of value (see KINDS); a flag's is "".
---@alias cli.Option { [1]: string, [2]: string, [3]: string, required: boolean? }

---@class cli.Command
---@field name string
---@field files string[] placeholders of the arguments; all but "OUT" are read
---@field about string
---@field options cli.Option[]
---@field settings cli.Option[]? of the fit, which Lua takes under the same names

command.NAMES =
    { "cluster", "fit", "predict", "forecast", "anomalies", "interpolate", "convert", "samples" }

command.JSON = { "--json", "", "print the results as JSON, for programs" }
command.REPORT = { "--report", "OUT", "write one HTML page with the tables and pictures" }

local THREADS = { "--threads", "N", "to compute on; results do not depend on it" }
local OPTION_OF = { level = "interval" } -- where Lua has another name

---@type cli.Option[]
local READ_OPTIONS = {
    { "--separator", "TEXT", "what stands between cells" },
    { "--decimal", "TEXT", "the decimal mark" },
    { "--header", "YES|NO", "whether the first row holds names" },
    { "--skip", "N", "lines to pass over at the top" },
    { "--encoding", "TEXT", "if not UTF-8, such as cp1252" },
    { "--missing", "A,B", "further marks of a missing cell, such as -999" },
    { "--types", "A,B", "COLUMN=text or COLUMN=number" },
    { "--dates", "TEXT", "day-first, month-first or year-first, if in doubt" },
}

---@type table<string, { expects: string, read: fun(word: string): any }>
local KINDS = {
    N = {
        expects = "a whole number",
        read = function(word)
            return math.tointeger(tonumber(word))
        end,
    },
    NUMBER = { expects = "a number", read = tonumber },
    SECONDS = { expects = "a number", read = tonumber },
    SHARE = {
        expects = "a number between 0 and 1",
        read = function(word)
            local share = tonumber(word)
            return share and share > 0 and share < 1 and share or nil
        end,
    },
    ["YES|NO"] = {
        expects = "yes or no",
        read = function(word)
            return ({ yes = true, no = false, ["true"] = true, ["false"] = false })[word:lower()]
        end,
    },
}

---Writes a line to standard error.
---@param format string
function command.say(format, ...)
    io.stdout:flush()
    io.stderr:write(text.printable_lines(format:format(...)), "\n")
end

---@param spec cli.Command
---@return string
local function usage(spec)
    local words = { "usage: radial", spec.name, table.unpack(spec.files) }
    for _, option in ipairs(spec.options) do
        words[#words + 1] = option.required and option[1] .. " " .. option[2] or nil
    end
    return table.concat(words, " ") .. " [options]"
end

---@param options cli.Option[]
local function print_options(options)
    for _, option in ipairs(options) do
        print(("  %-22s%s"):format(option[1] .. " " .. option[2], option[3]))
    end
end

---@param spec cli.Command
local function print_help(spec)
    print(usage(spec) .. "\n\n" .. spec.about .. "\n")
    print_options(spec.options)
    print_options({ THREADS })
    if spec.settings then
        print("\nradial chooses how to fit, unless you give:")
        print_options(spec.settings)
    end
    if not spec.files[1] then
        return
    end
    print("\nA table is text or .npy, and - is standard input or output. Its format is")
    print("worked out, unless you give:")
    print_options(READ_OPTIONS)
end

---@param spec cli.Command
---@return cli.Option[]
local function options_of(spec)
    local all = { THREADS }
    local of_tables = spec.files[1] and READ_OPTIONS or {}
    for _, options in ipairs({ spec.options, spec.settings or {}, of_tables }) do
        table.move(options, 1, #options, #all + 1, all)
    end
    return all
end

---@param word string
---@return string[] names of the commands that have this option
local function commands_with(word)
    local names = {}
    for _, name in ipairs(command.NAMES) do
        local _, spec = pcall(terminal.shipped_script(name) or error, ASK_FOR_SPEC)
        for _, option in ipairs(type(spec) == "table" and options_of(spec) or {}) do
            names[#names + 1] = option[1] == word and name or nil
        end
    end
    return names
end

---@param spec cli.Command
---@param word string such as "--k"
---@return cli.Option
local function find_option(spec, word)
    local by_name = {}
    for _, option in ipairs(options_of(spec)) do
        by_name[option[1]] = option
    end
    if word == "--save" and by_name["--model"] then
        error("unknown option '--save' (did you mean '--model'?)", 0)
    end
    local others = by_name[word] and {} or commands_with(word)
    if others[1] then
        local message = "%s takes no %s, which is an option of radial %s"
        error(message:format(spec.name, word, table.concat(others, ", ")), 0)
    end
    return choose("option", word, by_name)
end

---@param option cli.Option
---@param word string?
---@param before any what earlier uses of the option gave
---@return any
local function read_value(option, word, before)
    if not word or word:find("^%-%-") or word == "" and option[1] ~= "--missing" then
        error(("%s needs a value"):format(option[1]), 0)
    elseif option[2] == "A,B" then
        local list = before or { whole = {} } -- as typed too, for a column with a comma in its name
        table.insert(list.whole, word)
        for item in word:gmatch("[^,]+") do
            list[#list + 1] = item:match("^%s*(.-)%s*$")
        end
        return list
    end
    local kind = KINDS[option[2]] or { read = tostring }
    local value = kind.read(word)
    if value == nil then
        error(("%s takes %s, not '%s'"):format(option[1], kind.expects, word), 0)
    end
    return value
end

---@param option cli.Option
---@return string key "max_k" for "--max-k"
local function key_of(option)
    return (option[1]:sub(3):gsub("%-", "_"))
end

-- A slip such as `--model data.csv` must not cost the user their data, nor a wrong folder a fit.
---@param spec cli.Command
---@param given table
local function check_files(spec, given)
    local paths, written = {}, {}
    local function claim(placeholder, path)
        if not path or path == "-" and placeholder ~= "OUT" then
            return
        end
        local folder = placeholder == "OUT" and path:match("^.*/")
        if folder and not terminal.exists(folder) then
            error(("there is no folder '%s'"):format(folder), 0)
        elseif placeholder == "OUT" and terminal.exists(path .. "/") then
            error(("'%s' is a folder: name a file to write"):format(path), 0)
        end
        for i, other in ipairs(paths) do
            local clash = placeholder == "OUT" or written[i]
            if clash and (path == other or terminal.same_file(path, other)) then
                error(("'%s' is named twice, and would be overwritten"):format(path), 0)
            end
        end
        paths[#paths + 1], written[#paths + 1] = path, placeholder == "OUT"
    end
    for i, placeholder in ipairs(spec.files) do
        claim(placeholder, given[i] or error(placeholder .. " is missing", 0))
    end
    for _, option in ipairs(options_of(spec)) do
        if option.required and not given[key_of(option)] then
            error(option[1] .. " is missing", 0)
        elseif option[2] == "OUT" or option[2] == "FILE" then
            claim(option[2], given[key_of(option)])
        end
    end
    if given.plot and given.plot ~= "-" then
        require("radial.plot.gnuplot").terminal_for(given.plot)
    end
end

---@param spec cli.Command
---@param words string[]
---@return table? given nil if help was asked for
local function read_words(spec, words)
    local given, at, options_end = {}, 1, false
    while words[at] do
        local word = words[at]
        local name, attached = word:match("^([^=]*)=(.*)")
        if options_end or not word:find("^%-.") then
            given[#given + 1] = word
        elseif word == "--help" or word == "-h" then
            return nil
        elseif word == "--" then
            options_end = true
        else
            local option = find_option(spec, name or word)
            local key, is_flag = key_of(option), option[2] == ""
            if is_flag and attached then
                error(name .. " takes no value", 0)
            end
            at = at + ((is_flag or attached) and 0 or 1)
            given[key] = is_flag or read_value(option, attached or words[at], given[key])
        end
        at = at + 1
    end
    if #given > #spec.files then
        error(("unexpected '%s'"):format(given[#spec.files + 1]), 0)
    end
    check_files(spec, given)
    return given
end

---Ends the program after a mistake on the command line.
---@param cause any
function command.misuse(cause)
    command.say("radial: %s\n%s; --help says more", text.printable(cause), usage(running))
    os.exit(MISUSE, true)
end

---Reads the script's arguments. After --help or a mistake it ends the program.
---@param spec cli.Command
---@return table given the files by position, and the options by name
function command.parse(spec, ...)
    if ... == ASK_FOR_SPEC then
        error(spec)
    end
    running = spec
    for _, option in ipairs(options_of(spec)) do
        typed[key_of(option)] = option[1]
    end
    local ok, given = pcall(read_words, spec, { ... })
    if not ok then
        command.misuse(given)
    elseif not given then
        print_help(spec)
        os.exit(0, true)
    elseif given.threads then
        radial.threads(given.threads)
    end
    return given --[[@as table]]
end

---@param given table
---@return table settings the options that the command has for its fit, as Lua takes them
function command.settings(given)
    local settings = {}
    for _, option in ipairs(running.settings or {}) do
        settings[key_of(option)] = given[key_of(option)]
    end
    return settings
end

---Messages and notes write each option that they name as `option 'max_k'`. Here that is --max-k.
---@param message any
---@return string
local function as_typed(message)
    local bare = tostring(message):gsub("%f[%a]the (option '[%l_]+')", "%1")
    return (bare:gsub("option '([%l_]+)'", function(key)
        return typed[key] or typed[OPTION_OF[key]]
    end))
end

---@param source any a model, or a list of notes
function command.say_notes(source)
    local notes = radial.type(source) and source.report.notes or source
    local is_cut = #notes > MOST_NOTES and typed.json
    for i = 1, is_cut and MOST_NOTES - 1 or #notes do
        command.say("note: %s", text.printable(as_typed(notes[i])))
    end
    if is_cut then
        command.say("note: %d more notes, which --json gives", #notes - MOST_NOTES + 1)
    end
end

---Runs a shipped script.
---@param script function
function command.run(script, ...)
    local ok, message = pcall(script, ...)
    if not ok then
        error(as_typed(message), 0)
    end
end

---Prints results, on standard error if a file has claimed standard output. They go in one piece,
---so that `| head` cannot end the script before it has written its files.
---@param paragraphs string[]
---@param given table
---@param facts table? what --json prints instead
function command.report(paragraphs, given, facts)
    local is_claimed = false
    for _, option in ipairs(running.options) do
        local is_file = option[2] == "OUT" and (given.json or option[1] ~= "--plot")
        is_claimed = is_claimed or is_file and given[key_of(option)] == "-"
    end
    local stream = is_claimed and io.stderr or io.stdout
    local lines = given.json and json(facts)
        or text.printable_lines(table.concat(paragraphs, "\n\n"))
    stream:write(lines .. "\n")
    stream:flush()
end

command.count = require("radial.report.judge").count

---@param path string? what --report gave
---@param kind "clusters"|"network"
---@param ... any what that kind of page is made from
function command.page(path, kind, ...)
    if path then
        local page = require("radial.report." .. kind)(...)
        require("radial.native").write_bytes(path, require("radial.report.html").page(page))
    end
end

---@param path string? what --plot gave
---@param thing any
---@param options radial.PlotOptions
function command.plot(path, thing, options)
    if path then
        options.file = path ~= "-" and path or nil
        radial.plot(thing, options)
    end
end

return command
