-- What the specs share.
local assert = require "luassert"
local radial = require "radial"

local support = {}

support.build = os.getenv "RADIAL_BUILD" or "build"
support.interpreter = support.build .. "/radial"
support.FIVE = { { 1, 1 }, { 1, -1 }, { -1, 1 }, { -1, -1 }, { 0, 0 } }

-- Numbers, or nested arrays of them, agree to a tolerance that is relative for values above 1.
function support.close(expected, actual, tolerance, place)
    place = place or "value"
    if type(expected) == "table" then
        assert.equal(#expected, #actual, place .. ": lengths differ")
        for i = 1, #expected do
            support.close(expected[i], actual[i], tolerance, place .. "[" .. i .. "]")
        end
        return
    end
    local allowed = (tolerance or 1e-12) * math.max(1, math.abs(expected))
    local agrees = math.abs(expected - actual) <= allowed -- false for NaN
    if not agrees then
        error(("%s: expected %.17g, got %.17g"):format(place, expected, actual), 2)
    end
end

-- Calling `f` raises an error whose message holds each of the given texts.
function support.fails(f, ...)
    local ok, message = pcall(f)
    assert.is_false(ok, "expected an error")
    for _, text in ipairs { ... } do
        assert.is_truthy(tostring(message):find(text, 1, true), ("%q lacks %q"):format(message, text))
    end
end

function support.normal()
    return math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
end

-- A seeded array of `n` rows of `d` cells; `cell(row, column)` defaults to a normal draw.
function support.matrix(n, d, seed, cell)
    math.randomseed(seed)
    local rows = {}
    for i = 1, n do
        rows[i] = {}
        for a = 1, d do
            rows[i][a] = (cell or support.normal)(i, a)
        end
    end
    return rows
end

function support.rows(data)
    local rows = {}
    for i = 1, #data do
        rows[i] = data:row(i)
    end
    return rows
end

function support.with_threads(count, f)
    local before = radial.threads()
    radial.threads(count)
    local ok, result = pcall(f)
    radial.threads(before)
    return ok and result or ok or error(result, 0)
end

function support.quote(word)
    return "'" .. word:gsub("'", [['\'']]) .. "'"
end

-- Runs a shell command. Returns its output, with standard error, and its exit code.
function support.run(command)
    local pipe = io.popen("(" .. command .. ") 2>&1")
    local output = pipe:read "a"
    return output, select(3, pipe:close())
end

-- A new path in the build's scratch folder, which `make check` empties.
local made = 0
function support.path(name)
    local folder = support.build .. "/scratch/" .. (os.getenv "RADIAL_SCRATCH" or "all")
    if made == 0 then
        os.execute("mkdir -p " .. support.quote(folder))
    end
    made = made + 1
    return ("%s/%d-%s"):format(folder, made, name)
end

-- The text of `count` lines, of which line(i) gives each.
function support.lines(count, line)
    local all = {}
    for i = 1, count do
        all[i] = line(i) .. "\n"
    end
    return table.concat(all)
end

-- Writes a scratch file and returns its path.
function support.file(name, contents)
    local path = support.path(name)
    local file <close> = io.open(path, "wb")
    file:write(contents)
    return path
end

function support.contents(path)
    local file <close> = assert(io.open(path, "rb"))
    return file:read "a"
end

return support
