-- mix:anomaly, mix:blame and radial anomalies.
local radial = require "radial"
local support = require "support"
local close, normal = support.close, support.normal
local NAN = 0 / 0

-- Whether the first `count` rows are the oddest.
local function first_are_oddest(data, count)
    local scores = radial.mixture(data):anomaly(data):column(1)
    local least, most = math.huge, -math.huge
    for i, score in ipairs(scores) do
        least, most = i <= count and math.min(least, score) or least, i > count and math.max(most, score) or most
    end
    assert.is_true(least > most, ("%g is not above %g"):format(least, most))
end

local function records(n, seed, make)
    math.randomseed(seed)
    local rows = {}
    for i = 1, n do
        rows[i] = make(i)
    end
    return radial.dataset(rows)
end

describe("the anomaly score", function()
    it("is the standardised chi-squared under one Gaussian, with a missing cell at its mean", function()
        local mix = radial.mixture { means = { { 1, 2 } }, covariances = { { { 1, 0.8 }, { 0.8, 1 } } } }
        close((2 * 1.8 / 0.36 - 2) / 2, mix:anomaly { 2, 1 })
        close((25 + 1 - 2) / 2, mix:anomaly { 6, NAN })
    end)

    it("has mean 0 and deviation 1, nearly, over a mixture's own rows", function()
        local mix = radial.mixture { means = support.matrix(3, 12, 1), covariances = { 0.1, 0.2, 0.1 } }
        local summary = mix:anomaly(mix:sample(5000)):summary().anomaly
        close({ 0.3, 0.9 }, { summary.mean, summary.sd }, 0.3) -- the larger of two such scores
    end)

    it("puts a repeated fault first, among the rows that were fitted", function()
        for seed = 1, 10 do
            first_are_oddest(records(seed > 8 and 15000 or 1500, seed, function(i)
                return { temp = i <= 15 and 0 or 70 + 2 * normal(), pressure = 5 + normal() / 10 }
            end), 15)
        end
    end)

    it("finds a tight group between clusters, and strays beyond a small true cluster", function()
        for seed = 1, 3 do
            first_are_oddest(records(2000, seed, function(i)
                local side, sd = i <= 20 and 0 or i % 2 * 2 - 1, i <= 20 and 0.05 or 1
                return { 8 * side + sd * normal(), sd * normal(), sd * normal() }
            end), 20)
            first_are_oddest(records(2000, seed, function(i)
                local x = i <= 3 and 10 * i - 14 or i % 20 == 0 and 40 or i % 2 * 12
                return { x + normal(), normal() + (i <= 3 and 12 * (-1) ^ i or 0) }
            end), 3)
        end
    end)

    it("puts a fill value first, which leaves the fit as it would be without that row", function()
        local data = records(600, 1, function(i)
            return { x = i == 1 and 9.97e36 or i % 2 * 9 + normal(), y = normal(), tag = "t" .. i % 2 }
        end)
        local mix = radial.mixture(data)
        close(radial.mixture(data:slice(2, 600)).means, mix.means)
        assert.matches("row 1, column 'x'", mix.report.notes[1])
        assert.equal(0, mix:tail_probability(data):column(1)[1])
        first_are_oddest(data, 1)
    end)

    it("ranks values of any size, in any units", function()
        local mix = radial.mixture(records(300, 1, function() return { 1e-9 * normal(), 1e9 * normal(), 7 } end))
        local last = mix:anomaly { 0, 0, 7 }
        for _, x in ipairs { 3e-9, 1e-6, 1e17, 1e200 } do
            assert.is_true(mix:anomaly { x, 0, 7 } > last)
            last = mix:anomaly { x, 0, 7 }
        end
        assert.equal("x3", mix:blame { 2e-9, 0, 7.01 })
    end)
end)

describe("the column to blame", function()
    local data = records(2000, 1, function(i)
        local size, city = 170 + 10 * normal(), i % 2 + 1
        return {
            height = size,
            span = size + normal(),
            reach = size + normal(),
            rent = 1000 * city + 50 * normal(),
            city = ({ "Lyon", "Kiel" })[city],
            language = ({ "French", "German" })[city],
        }
    end)
    local mix = radial.mixture(data)
    local function row(changes)
        local cells = { height = 160, span = 160, reach = 160, rent = 1000, city = "Lyon", language = "French" }
        for name, value in pairs(changes) do
            cells[name] = value
        end
        return cells
    end

    it("is the one that contradicts the others, though it is usual by itself", function()
        for name, value in pairs { span = 170, rent = 1500, language = "German", city = "Lyons" } do
            assert.equal(name, mix:blame(row { [name] = value }))
            assert.is_true(mix:anomaly(row { [name] = value }) > mix:anomaly(row {}) + 3)
        end
    end)

    it("is the one whose removal leaves the lowest score, whatever else is missing", function()
        math.randomseed(2)
        for _ = 1, 100 do
            local odd = row { height = 170 + 3 * normal(), span = 170 + 3 * normal(), rent = 1000 + 300 * normal() }
            odd.language = math.random(4) == 1 and "German" or odd.language
            for _, name in ipairs(data.names) do
                odd[name] = math.random(4) == 1 and name ~= "span" and NAN or odd[name]
            end
            local blamed, scores, least = mix:blame(odd), {}, math.huge
            for _, name in ipairs(data.names) do
                local value = odd[name]
                odd[name] = NAN
                scores[name] = value == value and mix:anomaly(odd) or math.huge
                odd[name], least = value, math.min(least, scores[name])
            end
            close(least, scores[blamed], 1e-9)
        end
        assert.equal("rent", mix:blame(row { rent = 1e200 }))
    end)

    it("is never a missing one", function()
        assert.equal("span", mix:blame(row { span = 175, rent = NAN, city = NAN }))
        assert.equal("rent", mix:blame { height = NAN, span = NAN, reach = NAN, rent = 1000 })
    end)
end)

describe("radial anomalies", function()
    math.randomseed(1)
    local lines = { "temp,pressure,site", "" }
    for i = 1, 400 do
        local temp, pressure = i == 7 and 0 or 70 + normal(), i == 300 and 6.5 or 5 + normal() / 10
        lines[#lines + 1] = ("%.2f,%.3f,%s"):format(temp, pressure, i % 3 == 0 and "a" or "b")
    end
    local file = support.quote(support.file("readings.csv", table.concat(lines, "\n")))
    local function run(options)
        return support.run(("%s anomalies %s %s"):format(support.quote(support.interpreter), file, options))
    end

    it("lists the oddest rows with their lines, columns and expected values", function()
        assert.matches(
            "^the 2 oddest of 400 rows\n\nline +anomaly +column +value +expected\n"
                .. " +9 +[%d.]+ +temp +0 +[67][90][%d.]*\n +302 +[%d.]+ +pressure +6.5 +[45][%d.]*\n$",
            (run "--top 2")
        )
        assert.matches('"column":"temp","expected":[%d.]+,"line":9,"row":7', (run "--json"))
        assert.matches("at least 1", (run "--top 0"))
    end)

    it("writes every row's score", function()
        local path = support.path "scores.csv"
        run("--top 1000 --scores " .. support.quote(path))
        local scored = radial.read(path)
        assert.same({ "temp", "pressure", "site", "anomaly" }, scored.names)
        assert.equal(scored:summary().anomaly.max, scored:column("anomaly")[7])
    end)
end)
