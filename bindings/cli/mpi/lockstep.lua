-- Lets an unchanged script run on every rank of a job: rank 0 alone acts on the world, and all
-- ranks see what it saw.

---@class mpi.Job
---@field rank integer
---@field count integer
---@field share fun(text: string): string rank 0's text, once every rank has called
---@field set_last_words fun(text: string)

---@type mpi.Job, table<string, any>, table<string, any>
local job, module, native = ...
local leads = job.rank == 0
local open, native_pairs = io.open, pairs

-- Rank 0's values, which are nil, booleans, numbers or strings.
---@param ... any
---@return any ...
local function shared(...)
    local values = table.pack(...)
    for i = 1, values.n do
        values[i] = ("%q"):format(values[i])
    end
    local count, list = job.share(values.n .. " " .. table.concat(values, ",")):match("(%d+) (.*)")
    return table.unpack(assert(load("return {" .. list .. "}"))(), 1, tonumber(count))
end

---@param ok boolean
---@param ... any
---@return any ...
local function returned(ok, ...)
    if not ok then
        error((...), 2)
    end
    return ...
end

-- Rank 0 calls `f` once the others have caught up, and all get its results or its error.
---@param f function
---@return function
local function led(f)
    return function(...)
        shared()
        if leads then
            return returned(shared(pcall(f, ...)))
        end
        return returned(shared())
    end
end

-- The files that Lua has opened for writing, which rank 0 fills at its own pace.
---@type table<string, boolean>
local written = {}

---@param path any
---@return string
local function base_name(path)
    return tostring(path):match("[^/]*$")
end

-- Every rank calls `f`, which reads a file, once rank 0 has caught up with any writing of it.
-- Other files need no meeting, so a rank that has failed alone can still read its script to say so.
---@param f function
---@return function
local function after_writes(f)
    return function(path, ...)
        if path == "-" then
            error("under MPI only rank 0 has standard input: give a file", 2)
        end
        if written[base_name(path)] then
            shared()
        end
        return returned(pcall(f, path, ...))
    end
end

-- Rank 0 gets what `f` opens for writing, and the others what `stand_in` gives.
---@param f function
---@param stand_in function
---@return function
local function led_opening(f, stand_in)
    return function(...)
        local opened
        local ok, message, code = led(function(...)
            local failure, number
            opened, failure, number = f(...)
            return opened ~= nil, failure, number
        end)(...)
        if not ok then
            return nil, message, code
        end
        return opened or stand_in()
    end
end

---@return file*
local function nowhere()
    return assert(open("/dev/null", "w+"))
end

-- Replaces a function, in the module too if it stands there under the same name.
---@param holder table<string, any>
---@param name string
---@param adapt fun(f: function): function
local function replace(holder, name, adapt)
    local original = holder[name]
    holder[name] = adapt(original)
    if rawget(module, name) == original then
        module[name] = holder[name]
    end
end

-- A table of methods that a `<close>` variable can hold.
---@param methods table<string, function>
---@return table
local function closable(methods)
    return setmetatable(methods, { __close = methods.close })
end

local function adapt_radial()
    replace(native.methods.dataset, "write", led)
    for _, kind in ipairs({ "mixture", "rbf" }) do
        replace(native.methods[kind], "save", led)
        replace(native.methods[kind], "export", led)
    end
    replace(module, "clock", led)
    replace(module, "read", after_writes)
    replace(module, "load", after_writes)
    replace(native, "chunks", after_writes)
    replace(native, "write_bytes", led)
    replace(native, "writer", function(new_writer)
        return function(path)
            local writer = led_opening(new_writer, nowhere)(path)
            local function forward(name)
                return function(_, ...)
                    return writer[name](writer, ...)
                end
            end
            return closable({
                add = led(forward("add")),
                finish = led(forward("finish")),
                close = forward("close"),
            })
        end
    end)
end

-- The command runs to its end on rank 0, and every rank reads a copy of its output.
---@param popen function
---@param command string
---@return table
local function shared_pipe(popen, command)
    local output, ok, how, code = led(function()
        local pipe = assert(popen(command))
        return pipe:read("a"), pipe:close()
    end)()
    local copy = assert(io.tmpfile())
    copy:write(output):seek("set")
    return closable({
        read = function(_, ...)
            return copy:read(...)
        end,
        lines = function(_, ...)
            return copy:lines(...)
        end,
        close = function()
            return ok, how, code
        end,
    })
end

local function adapt_io()
    replace(io, "open", function(f)
        return function(path, mode)
            if not (mode and mode:find("[wa+]")) then
                return after_writes(f)(path, mode)
            end
            written[base_name(path)] = true
            return led_opening(f, nowhere)(path, mode)
        end
    end)
    replace(io, "popen", function(f)
        return function(command, mode)
            if mode == "w" then
                return led_opening(f, nowhere)(command, mode)
            end
            return shared_pipe(f, command)
        end
    end)
    replace(io, "output", function(f)
        return function(file)
            return f(type(file) == "string" and assert(io.open(file, "w")) or file)
        end
    end)
    replace(io, "read", led)
    replace(io, "lines", function(f)
        return function(path, ...)
            if path then
                return after_writes(f)(path, ...)
            end
            return led(f(nil, ...))
        end
    end)
    replace(io, "input", after_writes)
    replace(_G, "dofile", after_writes)
    for _, name in ipairs({ "execute", "remove", "rename", "tmpname", "time", "clock" }) do
        replace(os, name, led)
    end
end

local function silence_errors()
    local stream = nowhere()
    local methods = getmetatable(stream).__index
    local write = methods.write
    methods.write = function(file, ...)
        if file == stream then
            job.set_last_words(table.concat({ ... }))
        end
        return write(file, ...)
    end
    rawset(io, "stderr", stream)
end

---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
    if type(a) ~= type(b) then
        return type(a) < type(b)
    elseif type(a) == "number" or type(a) == "string" then
        return a < b
    end
    return a == false and b == true
end

-- Lua's own order of keys differs from one process to the next.
---@param subject table
---@return function, any, any
local function sorted_pairs(subject)
    local step, state, first = native_pairs(subject)
    if step ~= next then
        return step, state, first
    end
    local keys, at = {}, 0
    for key in step, state, first do
        keys[#keys + 1] = key
    end
    table.sort(keys, precedes)
    return function()
        repeat
            at = at + 1
        until keys[at] == nil or rawget(state, keys[at]) ~= nil
        return keys[at], rawget(state, keys[at])
    end,
        state,
        nil
end

local function adapt_chance()
    replace(math, "randomseed", function(seed)
        return function(...)
            return seed(shared(seed(...)))
        end
    end)
    math.randomseed()
    rawset(_G, "pairs", sorted_pairs)
end

if job.count == 1 then
    return
end
if not leads then
    silence_errors()
end
adapt_radial()
adapt_io()
adapt_chance()
