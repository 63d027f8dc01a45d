-- What the benchmark's rows share: timing, data files, and running the peers.
local bench = { rows = {} }

function bench.setting(name)
    local value = os.getenv(name)
    return value ~= "" and value or nil
end

bench.build = bench.setting "BUILD" or "build"
bench.folder = bench.build .. "/bench"
bench.python_path = bench.setting "PYTHON" or "python3"
-- Holds folders of CSV files named clusters, regression, classification and series.
bench.data = bench.setting "DATA"

-- A row has a `name` and a `run` that returns our seconds, the peers' seconds by name, and perhaps
-- a remark. It may have a `goal` (the ratio wanted), `wide` (only with WIDE=1), `needs_data`, and
-- `no_peer` if it compares radial with itself or with a limit of the machine.
function bench.row(row)
    bench.rows[#bench.rows + 1] = row
end

-- Skips the row that is running.
function bench.needs(what)
    error { needs = what }
end

-- The least seconds of several calls, and the last result. The peers are timed by the same rule.
function bench.time(f)
    local least, spent, calls, result = math.huge, 0, 0, nil
    while calls < 1 or calls < 3 and spent < 0.5 or calls < 1000 and spent < 0.1 do
        collectgarbage(calls < 3 and "collect" or "step")
        local started = radial.clock()
        result = f()
        local seconds = radial.clock() - started
        least, spent, calls = math.min(least, seconds), spent + seconds, calls + 1
    end
    return least, result
end

function bench.quote(word)
    return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

-- The shell's words to run a program on our number of threads.
local function command_line(...)
    local words = { ("env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE OMP_NUM_THREADS=%d OPENBLAS_NUM_THREADS=%d")
        :format(radial.threads(), radial.threads()) }
    for _, word in ipairs { ... } do
        words[#words + 1] = bench.quote(word)
    end
    return table.concat(words, " ")
end

-- Lines of a name and a number, up to a line "end"; and whether that came.
local function read_figures(pipe)
    local figures = {}
    for line in pipe:lines() do
        local name, number = line:match "^(.-)%s+(%S+)$"
        if line == "end" or line == "failed" then
            return figures, line == "end"
        elseif name == "needs" then
            bench.needs(number)
        end
        figures[name or line] = tonumber(number or "")
    end
    return figures, false
end

-- Runs a program, and returns the figures that it prints.
function bench.command(...)
    local pipe = assert(io.popen(command_line(...)))
    local figures = read_figures(pipe)
    assert(pipe:close(), table.concat({ ... }, " "))
    return figures
end

-- The seconds of a whole process, with its start.
function bench.process_seconds(...)
    local line = command_line(...) .. " >/dev/null 2>&1"
    return (bench.time(function() assert(os.execute(line), line) end))
end

local function start_python()
    local path = bench.folder .. "/answers"
    os.remove(path)
    assert(os.execute("mkfifo " .. bench.quote(path)))
    local line = command_line(bench.python_path, "tests/bench/peers/call.py") .. " >" .. bench.quote(path)
    local python = { calls = assert(io.popen(line, "w")) }
    python.answers = assert(io.open(path))
    os.remove(path)
    return python
end

local pythons = {} -- one for each number of threads

-- Calls a function of peers/MODULE.py, which returns a dict of figures.
function bench.python(module, name, ...)
    local python = pythons[radial.threads()] or start_python()
    pythons[radial.threads()] = python
    python.calls:write(table.concat({ module, name, ... }, "\t"), "\n"):flush()
    local figures, ended = read_figures(python.answers)
    assert(ended, module .. "." .. name)
    return figures
end

function bench.rscript()
    return bench.setting "RSCRIPT" or bench.needs "RSCRIPT=Rscript"
end

-- Runs a program built from programs/NAME.c, or the Armadillo peer.
function bench.program(name, ...)
    return bench.command(bench.folder .. "/" .. name, ...)
end

-- The seconds of a job of programs/tables_from_c.c.
function bench.from_c(job, ...)
    return bench.program("tables_from_c", job, ...).radial
end

-- Writes a dataset for a peer to read, and returns the path.
function bench.file(name, data)
    local path = bench.folder .. "/" .. name
    data:write(path)
    return path
end

-- The seconds that a job of peers/mclust.R takes, or nil where R is not set up.
function bench.mclust(job, data, ...)
    local rscript, script = bench.setting "RSCRIPT", "tests/bench/peers/mclust.R"
    return rscript and bench.command(rscript, script, job, bench.file("data.csv", data), ...).mclust
end

-- The CSV files in a folder of DATA.
function bench.files(folder)
    local paths = {}
    for path in assert(io.popen("ls " .. bench.quote(bench.data .. "/" .. folder) .. "/*.csv")):lines() do
        paths[#paths + 1] = path
    end
    return paths
end

-- A table whose last column is the target, as training rows and test rows: every fifth.
function bench.read_split(path)
    local data = radial.read(path)
    local train, test = {}, {}
    for i = 1, #data do
        table.insert(i % 5 == 0 and test or train, i)
    end
    data = data:with { target = #data.names }
    return data:rows(train), data:rows(test)
end

function bench.normal_rows(n, d, sd)
    local rows = {}
    for i = 1, n do
        rows[i] = {}
        for a = 1, d do
            rows[i][a] = sd * math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
        end
    end
    return rows
end

-- Blobs of unit variance, with target `label`, and their centres. Two centres lie about `apart`
-- from each other whatever the number of inputs; at the default, 6, the blobs overlap.
function bench.blobs(n, d, k, apart)
    math.randomseed(n + d + k)
    local centers = bench.normal_rows(k, d, (apart or 6) / math.sqrt(2 * d))
    return radial.blobs { centers = centers, n = n, sd = 1 }, centers
end

-- Blobs, a start near their centres, and the two as files.
function bench.problem(n, d, k)
    local data, centers = bench.blobs(n, d, k)
    local start = bench.normal_rows(k, d, 0.3)
    for j, center in ipairs(centers) do
        for a = 1, d do
            start[j][a] = start[j][a] + center[a]
        end
    end
    return data, start, bench.file("data.npy", data), bench.file("start.npy", radial.dataset(start))
end

return bench
