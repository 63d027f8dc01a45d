-- Text columns in mixtures.
local radial = require "radial"
local support = require "support"
local close, fails, normal = support.close, support.fails, support.normal
local NAN = 0 / 0

-- `make(row, label)` fills a record.
local function draw(n, k, seed, make)
    math.randomseed(seed)
    local rows = {}
    for i = 1, n do
        rows[i] = { label = i % k + 1 }
        make(rows[i], rows[i].label)
    end
    return radial.dataset(rows):with { target = "label" }
end

-- Answers that are typical of the label, in a way that differs by column.
local function answer(row, label, columns, typical)
    for c = 1, columns do
        local level = math.random() < typical and (label * (c % 4 + 1) + c) % 5 or math.random(0, 4)
        row["q" .. c] = "v" .. level
    end
end

local function blob(row, label, apart)
    row.x, row.y = apart * label + normal(), apart * (label % 2) + normal()
end

local function finds(data, k, least, options)
    local mix = radial.mixture(data, options)
    assert.equal(k, mix.k)
    local ari = mix:evaluate(data).ari
    assert.is_true(ari >= least, "ARI " .. ari)
    return mix
end

describe("the search on a table with text", function()
    it("finds latent classes in text alone, at any number of rows", function()
        for seed, n in ipairs { 200, 1000, 20000 } do
            local mix = finds(draw(n, 4, seed, function(row, label) answer(row, label, 8, 0.75) end), 4, 0.9)
            assert.same({}, mix.inputs)
        end
    end)

    it("reports the evidence of the Dirichlet-multinomial", function()
        local data = draw(90, 3, 1, function(row, label)
            for c = 1, 4 do
                row["q" .. c] = label == 1 and "a" or "b"
            end
        end)
        local function log_rising(a, n)
            local sum = 0
            for i = 0, n - 1 do
                sum = sum + math.log(a + i)
            end
            return sum
        end
        local prior, labels = 2 / 8, -30 * math.log(1 / 3) - 60 * math.log(2 / 3) -- pure classes take the weakest
        local column = log_rising(prior / 3, 30) - log_rising(prior, 30) + log_rising(prior * 2 / 3, 60)
            - log_rising(prior, 60)
        local candidates = radial.mixture(data).report.candidates
        close(-4 * labels / 90, candidates[1].score)
        close((4 * column - labels - math.log(91) / 2) / 90, candidates[2].score, 1e-6)
    end)

    it("finds one cluster where the columns are independent", function()
        for seed = 1, 10 do
            assert.equal(1, radial.mixture(draw(500, 1, seed, function(row) answer(row, 1, 6, 0.3) end)).k)
        end
    end)

    it("is not misled by missing cells, noise, many levels or columns that copy others", function()
        local data = draw(3000, 3, 1, function(row, label)
            answer(row, label, 8, 0.7)
            row.q1 = math.random() < 0.3 and NAN or row.q1
            row.echo = math.random() < 0.8 and row.q2 or "v0"
            local city = math.random(120)
            row.city, row.country, row.noise = "c" .. city, "k" .. city % 6, "n" .. math.random(3)
        end)
        finds(data, 3, 0.88)
    end)

    it("does not slice classes within which the answers follow a continuous trait", function()
        local right = 0
        for seed = 1, 6 do
            local means = support.matrix(3, 12, seed)
            local data = draw(2000, 3, seed + 6, function(row, label)
                local trait = normal()
                for c = 1, 12 do
                    local score = means[label][c] + 0.5 * trait + 0.7 * normal()
                    row["q" .. c] = "v" .. math.max(-2, math.min(1, math.floor(score)))
                end
            end)
            right = right + (radial.mixture(data):evaluate(data).ari > 0.85 and 1 or 0)
        end
        assert.is_true(right >= 4, right .. " of 6")
    end)

    it("parts clusters that the numbers alone do not", function()
        local data = draw(1200, 3, 2, function(row, label)
            blob(row, label, 1.2)
            answer(row, label, 3, 0.75)
        end)
        assert.is_true(radial.mixture(data, { method = "harmony" }):evaluate(data).ari < 0.4)
        finds(data, 3, 0.75)
        finds(data, 3, 0.75, { k = 3 })
        assert.equal(2, radial.mixture(data, { max_k = 2 }).k)
    end)

    it("leaves the numbers' clusters exactly as they are beside unrelated text", function()
        for seed, levels in ipairs { 2, 7, 60 } do
            local data = draw(900, 3, seed, function(row, label)
                blob(row, label, 5)
                row.word = "w" .. math.random(levels)
            end)
            local mix, bare = radial.mixture(data), radial.mixture(data:with { ignore = { "word" } })
            assert.same(bare:assign(data):column(1), mix:assign(data):column(1))
            close(bare.means, mix.means)
        end
    end)

    it("does not divide the numbers' clusters by one text column that shifts them", function()
        finds(draw(1200, 3, 1, function(row, label)
            blob(row, label, 12)
            row.sex = math.random(2) == 1 and "f" or "m"
            row.y = row.y + (row.sex == "m" and 2 or 0)
        end), 3, 1)
    end)

    it("keeps rings whole, beside text that is unrelated or follows one side", function()
        local data = draw(2000, 2, 1, function(row, label)
            local angle, radius = 2 * math.pi * math.random(), 1.5 * label + 0.08 * normal()
            row.x, row.y = radius * math.cos(angle), radius * math.sin(angle)
            row.word, row.side = "w" .. math.random(5), row.x + row.y > 0 and "east" or "west"
        end)
        finds(data, 2, 1)
        finds(data, 2, 1, { k = 2 })
    end)

    it("makes no clusters of a pair of columns, or of a number's band", function()
        local data = draw(1500, 3, 1, function(row, label)
            blob(row, label, 8)
            row.first = "p" .. math.random(3)
            row.second = math.random() < 0.7 and row.first or "p" .. math.random(3)
            row.band = "b" .. math.floor(row.x / 2)
        end)
        finds(data, 3, 0.99)
        finds(data, 3, 0.99, { k = 3 })
    end)

    it("nor of a hierarchy of places, though a division that many columns repeat is one", function()
        finds(draw(900, 3, 1, function(row, label)
            local city = math.random(40)
            blob(row, label, 8)
            row.city, row.state, row.country = "c" .. city, "s" .. city % 12, "k" .. city % 3
        end), 3, 0.99)
        finds(draw(900, 3, 1, function(row, label)
            blob(row, label, 0.5)
            answer(row, label, 6, 0.99)
            row.first = "p" .. math.random(3)
            row.second = math.random() < 0.7 and row.first or "p" .. math.random(3)
        end), 3, 0.99)
    end)

    it("takes k, weights and a warm start", function()
        local data = draw(600, 3, 3, function(row, label)
            answer(row, label, 6, 0.8)
            row.w = label == 1 and 2 or 1
        end):with { weights = "w" }
        local mix = finds(data, 3, 0.9)
        close(0.5, math.max(table.unpack(mix.weights)), 0.02)
        assert.equal(5, radial.mixture(data, { k = 5 }).k)
        close(mix.weights, finds(data, 3, 0.9, { init = mix }).weights, 0.01)
        local five = draw(100, 5, 1, function(row, label) row.only = "v" .. label end)
        fails(function() radial.mixture(five, { k = 6 }) end, "only 5 distinct rows")
        finds(five, 5, 1, { k = 5 })
    end)

    it("gives the same bits on any number of threads", function()
        local data = draw(30000, 3, 4, function(row, label)
            blob(row, label, 1)
            answer(row, label, 6, 0.7)
        end)
        local function fit() return radial.mixture(data).components end
        assert.same(support.with_threads(1, fit), support.with_threads(3, fit))
    end)
end)

describe("a mixture of a table with identifiers and dates", function()
    local data = draw(600, 2, 1, function(row, label)
        row.id, row.note = math.random(1 << 40), "note " .. math.random(1 << 40)
        row.day = os.date("!%d.%m.%Y", math.floor(86400 * (18300 + 300 * label + 20 * normal())))
        row.amount = normal()
    end)
    local mix = radial.mixture(data)

    it("leaves out the identifiers, and clusters by the dates", function()
        assert.same({ "amount", "day" }, mix.inputs)
        assert.equal(1, mix:evaluate(data).ari)
        local left_out = {}
        for _, note in ipairs(mix.report.note_codes) do
            left_out[#left_out + 1] = note.code == "column_left_out" and note.column or nil
        end
        assert.same({ "id", "note" }, left_out)
        assert.same({ "amount" }, radial.mixture(data, { method = "kmeans" }).inputs)
    end)

    it("takes dates as texts or as its own days, and gives them as texts", function()
        local early = mix.means[1][2] < 18750 and 1 or 2
        close(18600, mix.means[early][2], 3e-4)
        assert.equal(early, mix:assign { amount = 0, day = "04.12.2020" })
        assert.equal(early, mix:assign(mix.means[early]))
        close(1, mix:given({ day = "2020-12-04" }).weights[early])
        local filled = mix:impute(radial.dataset { { amount = 0, day = "04.12.2020" }, { amount = 0, day = NAN } })
        assert.equal("04.12.2020", filled:column("day")[1])
        assert.matches("^2021%-0[45]%-%d%d$", filled:column("day")[2])
        local source, program = support.path "dates.c", support.path "dates"
        mix:export(source)
        local main = 'int main(void) { return model_assign((double[]){0, model_level(1, "04.12.2020")}); }'
        assert.same({ "", early }, { support.run(("cc -std=c99 -Wall -Wextra -Werror %s -lm -o %s && %s")
            :format(support.file("main.c", support.contents(source) .. main), program, program)) })
        local draws = mix:marginal({ "day" }):sample(500)
        assert.matches("^202[01]%-%d%d%-%d%d$", draws:column("day")[1])
        assert.equal(2, radial.mixture(draws).k)
        assert.equal(2, radial.mixture(data, { init = mix }).k)
    end)
end)

describe("a mixture with text", function()
    local data = draw(900, 2, 5, function(row, label)
        blob(row, label, 6)
        row.plan = math.random() < (label == 1 and 0.9 or 0.2) and "basic" or "gold"
        row.zone = ({ "north", "south", "east" })[math.random() < 0.7 and label or 3]
    end)
    local mix = radial.mixture(data)
    local plans, zones = mix.categories.plan, mix.categories.zone
    local numbers = mix:marginal { "x", "y" }

    it("has each cluster's shares", function()
        assert.same({ "x", "y" }, mix.inputs)
        close({ 0.9, 0.2, 0.7, 0 }, { plans[1].basic, plans[2].basic, zones[1].north, zones[1].south }, 0.05)
    end)

    it("multiplies the numbers' posterior by the shares, of the levels that a row has", function()
        local p = numbers:posterior { 9, 3 }
        local first, second = p[1] * plans[1].gold, p[2] * plans[2].gold
        local expected = { first / (first + second), second / (first + second) }
        close(expected, mix:posterior { x = 9, y = 3, plan = "gold" })
        close(expected, mix:posterior { x = 9, y = 3, plan = "gold", zone = NAN })
        close(expected, mix:posterior { x = 9, y = 3, plan = "gold", zone = "never seen" })
        close(expected, mix:posterior { x = 9, y = 3, plan = " GOLD" })
        close(expected, mix:given({ x = 9, plan = "gold", y = 3 }).weights)
        close(p, mix:posterior { 9, 3 })
        close(p, mix:posterior(radial.dataset { { x = 9, y = 3 } }):row(1))
    end)

    it("has a density that sums over the levels to that of the numbers", function()
        local sum = 0
        for _, plan in ipairs { "basic", "gold", "any other" } do
            sum = sum + math.exp(mix:log_density { x = 7, y = 5, plan = plan })
        end
        close(numbers:log_density { 7, 5 }, math.log(sum))
    end)

    it("imputes and draws levels", function()
        assert.equal("gold", mix:impute({ x = 12, y = 0, plan = NAN, zone = "east" }).plan)
        local filled = mix:impute(radial.dataset { { x = 6, y = 6, zone = NAN }, { x = NAN, y = NAN, zone = "south" } })
        assert.same({ "north", "south" }, filled:column "zone")
        close(12, filled:column("x")[2], 0.02)
        local draws, basic, left = mix:sample(20000), 0, 0
        local xs = draws:column "x"
        for i, plan in ipairs(draws:column "plan") do
            left = left + (xs[i] < 9 and 1 or 0)
            basic = basic + (xs[i] < 9 and plan == "basic" and 1 or 0)
        end
        close(plans[1].basic, basic / left, 0.015)
    end)

    it("has tail probabilities that are rates of false alarms", function()
        for _, model in ipairs { mix, mix:marginal { "x", "zone" } } do
            local below = 0
            for _, p in ipairs(model:tail_probability(model:sample(10000)):column(1)) do
                below = below + (p < 0.1 and 1 or 0)
            end
            close(0.1, below / 10000, 0.02)
        end
        local only = mix:marginal { "zone" }
        local east = mix.weights[1] * zones[1].east + mix.weights[2] * zones[2].east
        close(east, only:tail_probability { zone = "east" }, 0.02)
        assert.is_true(only:tail_probability { zone = "west" } < 0.005)
    end)

    it("comes back whole from its file, even without numbers", function()
        for _, model in ipairs { mix, mix:marginal { "plan", "zone" } } do
            local path = support.path "text.json"
            model:save(path)
            local loaded = radial.load(path)
            assert.same(model.components, loaded.components)
            assert.same(model:log_density(data):column(1), loaded:log_density(data):column(1))
        end
    end)

    it("is exported with its text, groups and background, even without numbers", function()
        local grouped = radial.mixture {
            means = { { 6, 6 }, { 9, 3 }, { 12, 0 }, { 9, 3 } },
            covariances = { 1, 1, 1, 50 },
            clusters = { 1, 1, 2, 0 },
            names = { "x", "y" },
        }
        local main = [[
#include <stdio.h>
int main(void) {
    const double x[][2] = {{9, 3}, {11, NAN}, {1e17, 0}};
    const char *texts[][2] = {{"Gold ", "north"}, {0, "south"}, {"new", "east"}};
    for (int i = 0; i < 3; i++) {
        double p[MODEL_CLUSTERS], log_density = model_posterior_text(x[i], texts[i], p);
        printf("%d %.17g %.17g ", model_assign_text(x[i], texts[i]), log_density, p[0]);
    }
}
]]
        local rows = {
            { x = 9, y = 3, plan = "Gold ", zone = "north" },
            { x = 11, y = NAN, zone = "south" },
            { x = 1e17, y = 0, plan = "new", zone = "east" },
        }
        for _, model in ipairs { mix, mix:marginal { "plan", "zone" }, grouped } do
            local source, program, expected, actual = support.path "text.c", support.path "text", {}, {}
            model:export(source)
            local output, code = support.run(("cc -std=c99 -pedantic -Wall -Wextra -Werror %s -lm -o %s && %s")
                :format(support.file("main.c", support.contents(source) .. main), program, program))
            assert.equal(0, code, output)
            for word in output:gmatch "%S+" do
                actual[#actual + 1] = tonumber(word)
            end
            for _, row in ipairs(rows) do
                table.move({ model:assign(row), model:log_density(row), model:posterior(row)[1] }, 1, 3,
                    #expected + 1, expected)
            end
            close(expected, actual, 1e-9)
        end
    end)

    it("knows its levels in a file where they look like numbers or like missing cells", function()
        local codes = radial.mixture(draw(90, 3, 1, function(row, label)
            local code = ({ "01", "NA", "x" })[label]
            row.a, row.b, row.c = code, code, code
        end))
        local read = radial.read(support.file("codes.csv", "n,a\n1,01\n2,NA\n"))
        assert.same({ codes:assign { a = "01" }, codes:assign { a = "NA" } }, codes:assign(read):column(1))
        assert.same({ "01", "NA" }, codes:impute(read):column "a")
    end)

    it("says what is wrong with a level or a table", function()
        fails(function() mix:given { plan = "golf" } end, "golf", "gold")
        fails(function() mix:given { plan = 1 } end, "'plan' must be a text")
        fails(function() mix:marginal({ "plan" }):assign(radial.dataset { { a = 1 } }) end, "'plan'")
    end)
end)
