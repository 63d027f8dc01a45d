-- How a network takes the columns that people have: typos, gaps, texts, dates and identifiers.
local radial = require "radial"
local support = require "support"
local normal, close = support.normal, support.close

local NAN, DAY, YEAR = 0 / 0, 86400, 365.2425
local SMALL = { max_units = 16 }

-- `make(i)` gives the cells of row i; the last is the target.
local function table_of(names, n, seed, make, options)
    math.randomseed(seed)
    local rows = {}
    for i = 1, n do
        rows[i] = { make(i) }
    end
    options = options or {}
    options.names, options.target = names, names[#names]
    return radial.dataset(rows, options)
end

local function below(limit, value)
    assert.is_true(value < limit, ("%.4g is not below %.4g"):format(value, limit))
end

local function note(net, code)
    for i, entry in ipairs(net.report.note_codes) do
        if entry.code == code then
            return net.report.notes[i]
        end
    end
end

local function saved(net)
    local path = support.path "columns.json"
    net:save(path)
    return path
end

describe("a column of numbers", function()
    local function line(typo)
        return function(i)
            local a, b = normal(), normal()
            return i == 17 and typo or a, b, 3 * a + b + normal() / 10
        end
    end

    it("survives a typo, which a note names, and still extrapolates", function()
        local net = radial.rbf(table_of({ "a", "b", "y" }, 500, 1, line(99999)), SMALL)
        below(0.13, net:evaluate(table_of({ "a", "b", "y" }, 500, 2, line())).rmse)
        assert.matches("row 17, column 'a': 99999", note(net, "gross_values"))
        close(60, net:predict { 20, 0 }, 0.03)
        assert.equal(net:predict { NAN, 1 }, net:predict { 99999, 1 })
    end)

    it("takes a typo in a new row as missing, unless the network is a law or is plain", function()
        local function curve()
            local a, b = 10 * math.random(), normal()
            return a, b, a + math.sin(2 * b) + normal() / 10
        end
        local names = { "a", "b", "y" }
        local data, straight = table_of(names, 300, 1, curve), table_of(names, 300, 1, line())
        local net = radial.load(saved(radial.rbf(data, SMALL)))
        for _, typo in ipairs { 99999, -999, 75 } do
            close(net:predict { NAN, 1 }, net:predict { typo, 1 }, 1e-12)
        end
        close(25, net:predict { 25, 0 }, 0.05)
        close({ 300, 0 }, { radial.rbf(straight):predict { 100, 0 }, radial.rbf(straight):predict { 99999, 0 } }, 0.5)
        close(0, radial.rbf(straight):predict { -99, 0 }, 0.5)
        close(3e5, radial.rbf(straight, { method = "tail" }):predict { 1e5, 0 }, 0.01)
        close(2e6, radial.rbf(table_of({ "a", "y" }, 40, 1, function(i) return i, 2 * i end)):predict { 1e6 }, 1e-3)
        local moved = table_of(names, 300, 2, function(i)
            local a, b, y = curve()
            return i == 1 and 99999 or a + 100, b, y + 100
        end)
        below(0.5, radial.rbf(moved, { init = net }):evaluate(moved:slice(2)).rmse)
    end)

    it("is followed further into a long tail", function()
        local data = table_of({ "a", "b", "y" }, 400, 1, function()
            local a, b = math.exp(2 * normal()), normal()
            return a, b, a + math.sin(2 * b) + normal() / 10
        end)
        local record = 12 * math.max(table.unpack(data:column "a"))
        close(record, radial.rbf(data, SMALL):predict { record, 0 }, 0.05)
    end)

    it("takes codes for no data as missing, in any share, beside a typo, and after saving", function()
        for _, codes in ipairs { { -999, -999 }, { 9.96921e36, 9.96921e36 }, { -99, 9999 }, { -999, 123456, 300 } } do
            local net = radial.rbf(table_of({ "a", "b", "y" }, 300, 1, function(i)
                local a, b, y = line()(i)
                return i % (codes[3] or 11) == 0 and codes[2] or i % 7 == 0 and codes[1] or a, b, y
            end), { method = "tail" })
            net = radial.load(saved(net))
            close(3, net:predict { 1, 0 } - net:predict { 0, 0 }, 0.05)
            close(net:predict { NAN, 1 }, net:predict { codes[1], 1 }, 1e-12)
            close(net:predict { NAN, 1 }, net:predict { codes[2], 1 }, 1e-12)
        end
    end)

    it("loses its rows with codes for no data if it is the target, even with two codes", function()
        local net = radial.rbf(table_of({ "a", "y" }, 200, 1, function(i)
            local a = math.random()
            return a, i % 10 == 0 and 9999 or i % 17 == 0 and -999 or 3 * a + normal() / 10
        end), SMALL)
        close(1.5, net:predict { 0.5 }, 0.05)
    end)

    it("gets the cycles of the calendar if it counts time", function()
        local spellings = {
            seen = function(time) return time end,
            created = function(time) return 1000 * time end,
            date = function(time) return time / DAY + 25569 end,
        }
        for name, spell in pairs(spellings) do
            local function visits()
                local time = 1600000000 + math.random(900 * DAY)
                local turns = 2 * math.pi * time / DAY
                return spell(time), math.sin(turns) + math.cos(turns / 7) + math.sin(turns / YEAR) + normal() / 10
            end
            local net = radial.load(saved(radial.rbf(table_of({ name, "y" }, 400, 1, visits), { max_units = 4 })))
            below(0.12, net:evaluate(table_of({ name, "y" }, 300, 2, visits)).rmse)
        end
    end)

    it("has effects in place of its size if it holds identifiers that repeat", function()
        local net = radial.rbf(table_of({ "customer_id", "y" }, 300, 1, function(i)
            return i // 5, i // 5 + normal() / 10
        end), SMALL)
        net = radial.load(saved(net))
        close(50, net:predict { 50 }, 0.03)
        close(30, net:predict { 70 }, 0.05)
        assert.same({ customer_id = 1 }, net:unseen(radial.dataset({ 50, 70, NAN }, { names = { "customer_id" } })))
    end)

    it("survives one among a dozen rows, or in a flag that is seldom set", function()
        local few = table_of({ "a", "y" }, 12, 1, function(i) return i == 4 and 4000 or i, i end)
        local flag = table_of({ "a", "y" }, 90, 1, function(i) return i == 4 and 99999 or i // 88, i end)
        for _, data in ipairs { few, flag } do
            assert.matches("row 4,", note(radial.rbf(data), "gross_values"))
        end
    end)

    it("keeps the largest values of a heavy tail", function()
        for seed = 1, 40 do
            local data = table_of({ "a", "y" }, 300, seed, function()
                return seed % 2 == 0 and math.exp(3 * normal()) or normal() / normal(), normal()
            end)
            assert.is_nil(note(radial.rbf(data, { method = "tail" }), "gross_values"))
        end
    end)

    it("predicts from a cell's being missing, or coded as -999", function()
        for _, blank in ipairs { NAN, -999 } do
            local net = radial.rbf(
                table_of({ "a", "y" }, 800, 1, function(i)
                    local a = normal()
                    return i % 60 == 0 and blank or a, (i % 60 == 0 and 7 or a) + normal() / 10
                end),
                SMALL
            )
            close(7, net:predict { blank }, 0.05)
            close(0, net:predict { 0 }, 0.1)
        end
    end)

    it("gets an effect for each value if it holds codes, but not if it is steep and smooth", function()
        local function shops(effect)
            return function()
                local shop, a = math.random(400), normal()
                return shop, a, effect(shop) + a + normal() / 10
            end
        end
        local rough, names = shops(function(shop) return math.sin(shop * shop) end), { "shop", "a", "y" }
        local net = radial.rbf(table_of(names, 3000, 1, rough), SMALL)
        below(0.15, radial.load(saved(net)):evaluate(table_of(names, 500, 2, rough)).rmse)
        below(net:interval({ 999, 0 }).upper - net:predict { 999, 0 }, 1)
        local smooth = table_of(names, 3000, 1, shops(function(shop) return 9 * math.sin(shop / 4) end))
        assert.is_nil(note(radial.rbf(smooth, { iterations = 0 }), "codes"))
    end)

    it("is left out if it numbers the rows, unless it is a time, is named, or is alone", function()
        local function inputs(name, options)
            local data = table_of({ name, "a", "y" }, 50, 1, function(i) return i, normal(), i end, options)
            return #radial.rbf(data, { method = "tail" }).inputs
        end
        local ids = { "id", "customerID", "Order No.", "Unnamed: 0", "row_number", "index", "patientid", "Ref" }
        for _, name in ipairs(ids) do
            assert.equal(1, inputs(name), name)
        end
        for _, name in ipairs { "t", "time_id", "week_number", "price_index", "paid", "no_of_rooms" } do
            assert.equal(2, inputs(name), name)
        end
        local accounts = table_of({ "account", "a", "y" }, 30, 1, function(i) return (1 << 62) + i, normal(), i end)
        assert.matches("identifier.*'account'", note(radial.rbf(accounts), "column_left_out"))
        assert.equal(2, inputs("id", { inputs = { "id", "a" } }))
        assert.same({ "id" }, radial.rbf(table_of({ "id", "y" }, 30, 1, function(i) return i, i end)).inputs)
    end)
end)

describe("a column of texts", function()
    local function zones(count, size)
        return function()
            local zone, a = math.random(count), normal()
            return "Z" .. zone, a, size * math.sin(zone * zone) + 2 * math.sin(a) + normal() / 10
        end
    end
    local names = { "zone", "a", "y" }

    it("may have many levels", function()
        local net = radial.rbf(table_of(names, 2000, 1, zones(150, 2)), SMALL)
        below(0.16, net:evaluate(table_of(names, 1000, 2, zones(150, 2))).rmse)
    end)

    it("keeps its effects apart from those of a number that goes with it", function()
        local function sizes()
            local zone = math.random(100)
            local a = math.sin(3 * zone * zone) + normal() / 3
            return "Z" .. zone, a, 2 * math.sin(3 * zone * zone) ^ 2 + a + normal() / 10
        end
        local net = radial.rbf(table_of(names, 2000, 1, sizes), SMALL)
        below(0.13, net:evaluate(table_of(names, 1000, 2, sizes)).rmse)
    end)

    it("may have tens of thousands, and be saved with them", function()
        local net = radial.rbf(table_of(names, 100000, 1, zones(20000, 2)), { method = "tail" })
        local new = table_of(names, 1000, 2, zones(20000, 2))
        below(0.95, net:evaluate(new).rmse) -- without the zones, 1.55
        assert.same(net:predict(new):column(1), radial.load(saved(net)):predict(new):column(1))
    end)

    it("gives no target away to validation, even with twin columns and twin rows", function()
        local last
        local function noise(i)
            local zone = math.random(300)
            last = i % 2 == 0 and last or { "Z" .. zone, "Y" .. zone, normal(), normal() }
            return table.unpack(last)
        end
        local twins = { "zone", "twin", "a", "y" }
        local net = radial.rbf(table_of(twins, 1200, 1, noise), SMALL)
        local fresh = net:evaluate(table_of(twins, 2000, 2, noise)).mse
        below(1.12, fresh)
        below(0.15, fresh - net.report.candidates[#net.report.candidates].score)
    end)

    it("tells many classes apart by many levels", function()
        local function kinds()
            local zone = math.random(60)
            return "Z" .. zone, "c" .. zone % 12
        end
        local net = radial.rbf(table_of({ "zone", "y" }, 900, 1, kinds), SMALL)
        assert.equal(1, net:evaluate(table_of({ "zone", "y" }, 300, 2, kinds)).accuracy)
    end)

    it("takes an unseen level as unknown, and matches another case if that is clear", function()
        local levels = { "male", "Évian", "ab", "AB" }
        local net = radial.rbf(table_of({ "kind", "y" }, 40, 1, function(i)
            return levels[i % 4 + 1], i % 4 - 1 + normal() / 100
        end))
        assert.equal(net:predict { "male" }, net:predict { " MALE " })
        assert.equal(net:predict { "Évian" }, net:predict { "évian" })
        close({ 1, 2 }, { net:predict { "ab" }, net:predict { "AB" } }, 0.05)
        local batch = radial.dataset({ { "Ab" }, { "Male" }, { "new" }, { NAN } }, { names = { "kind" } })
        close({ 0.5, -1, 0.5, 0.5 }, net:predict(batch):column(1), 0.15)
        assert.same({ kind = 2 }, net:unseen(batch))
    end)

    it("takes a rare spelling in training as the usual one", function()
        local data = table_of({ "sex", "y" }, 40, 1, function(i)
            return i == 2 and "Male " or i % 2 == 0 and "male" or "female", i % 2 + normal() / 10
        end)
        assert.same({ "sex=female", "sex=male" }, radial.rbf(data).features)
    end)

    it("joins the spellings of a level however many levels there are, but not where case may matter", function()
        local function features(make) return radial.rbf(table_of({ "x", "y" }, 480, 1, make), SMALL) end
        local towns = features(function(i)
            local town = "Town " .. i % 80
            return ({ town, town:upper(), town:lower() .. " " })[i % 3 + 1], i % 80 + normal() / 10
        end)
        assert.equal(towns:predict { "Town 7" }, towns:predict { "TOWN 7" })
        assert.equal(towns:predict { "Town 7" }, towns:predict { "tOWN 7" })
        local kinds = { "mW", "MW", "AaBb", "AABB" }
        assert.equal(5, #features(function(i) return i < 4 and "aabb" or kinds[i % 4 + 1], i % 4 end).features)
    end)

    it("joins the spellings of a class, short ones too", function()
        local answers = { "Yes", "No", "yes", "no", "YES", "NO", "Yes", "No" }
        local data = table_of({ "a", "y" }, 80, 1, function(i) return i % 2, answers[i % 8 + 1] end)
        local net = radial.rbf(data, SMALL)
        assert.same({ "No", "Yes" }, net.classes)
        assert.equal(1, net:evaluate(data).accuracy)
        assert.matches("'y'", note(net, "spellings"))
    end)

    it("does not take an unseen level for a blank, where blanks predict", function()
        local net = radial.rbf(table_of({ "kind", "y" }, 300, 1, function(i)
            return i % 10 == 0 and NAN or i % 2 == 0 and "a" or "b", (i % 10 == 0 and 9 or -1) + normal() / 10
        end), SMALL)
        close({ 9, -1 }, { net:predict { NAN }, net:predict { "c" } }, 0.1)
    end)
end)

describe("a column of dates", function()
    local function sales(format, step)
        return function()
            local time = 1600000000 // DAY * DAY + step * math.random(0, 900 * DAY // step)
            local date, a = os.date("!*t", time), normal()
            local y = time / DAY / 300 + (date.wday % 7 <= 1 and 2 or 0) + math.sin(2 * math.pi * time / DAY / YEAR)
            return os.date("!" .. format, time), a, y + math.cos(2 * math.pi * time / DAY) + a + normal() / 10
        end
    end
    local names = { "sold", "a", "y" }
    local net = radial.rbf(table_of(names, 600, 1, sales("%d/%m/%Y %H:%M", 60)), SMALL)

    it("gives a trend, the weekend, the season and the hour, in any spelling of the query", function()
        below(0.13, net:evaluate(table_of(names, 500, 2, sales("%Y-%m-%dT%H:%M:%SZ", 60))).rmse)
        assert.equal(net:predict { "2021-02-01 12:00", 0 }, net:predict { "01/02/2021 13:00 +01:00", 0 })
        assert.same({ sold = 1 }, net:unseen { "soon", 0 })
    end)

    it("gives the same model in every spelling", function()
        local new, first = table_of(names, 20, 2, sales("%Y-%m-%d", DAY)), nil
        for _, format in ipairs { "%Y-%m-%d", "%m/%d/%y", "%d.%m.%Y", "%d %B %Y", "%Y%m%dT000000" } do
            local model = radial.rbf(table_of(names, 150, 1, sales(format, DAY)), { max_units = 4 })
            first = first or model:predict(new):column(1)
            assert.same(first, model:predict(new):column(1))
        end
    end)

    it("may have a placeholder in any share of its rows", function()
        for format, blank in pairs { ["%Y-%m-%d"] = "open", ["%d.%m.%Y"] = "00.00.0000", ["%Y%m%d"] = 0 } do
            local model = radial.rbf(table_of({ "closed", "y" }, 200, 1, function(i)
                local date = os.date("!" .. format, 1600000000 + i * DAY)
                return i % 3 > 0 and blank or tonumber(date) or date, i % 3 > 0 and -50 or i
            end), SMALL)
            close({ -50, 100 }, { model:predict { NAN }, model:predict { "2020-12-22" } }, 0.02)
        end
    end)

    it("gets no cycle that does not pay", function()
        local plain = table_of({ "sold", "y" }, 400, 1, function(i)
            return os.date("!%Y-%m-%d %H:%M", 1600000000 + 200000 * i), i + normal()
        end)
        assert.same({ "sold" }, radial.rbf(plain, { method = "tail" }).features)
    end)

    it("asks for the order where it is in doubt, and keeps it for new rows", function()
        local data = table_of({ "sold", "y" }, 9, 1, function(i) return ("0%d/03/2021"):format(i), i end)
        support.fails(function() radial.rbf(data) end, "'sold'", "option 'dates'")
        local days = radial.rbf(data:with { dates = "day-first" })
        close(10, days:predict { "10/03/2021" }, 1e-3)
        close(3, radial.rbf(data:with { dates = "month-first" }):predict { "2021-03-03" }, 0.05)
    end)

    it("has a slope by the day, which finite differences confirm", function()
        local slopes = net:gradient { "2021-03-10 09:00:00", 0.5 }
        local rise = net:predict { "2021-03-10 09:00:10", 0.5 } - net:predict { "2021-03-10 08:59:50", 0.5 }
        assert.equal(2, #slopes)
        close(rise / (20 / DAY), slopes.sold, 1e-4)
    end)
end)

describe("a mixture", function()
    local function clusters(cell)
        math.randomseed(1)
        local rows = {}
        for i = 1, 300 do
            rows[i] = { cell(i), 8 * (i % 3) + normal(), 8 * (i % 3 // 2) + normal() }
        end
        return radial.dataset(rows, { names = { "a", "b", "c" } })
    end

    it("takes a frequent code for no data as a missing cell", function()
        local function blanks(blank)
            return clusters(function(i) return i % 5 == 0 and blank or 8 * (i % 3 % 2) + normal() end)
        end
        local coded, blank = blanks(-999), blanks(NAN)
        local mix, expected = radial.load(saved(radial.mixture(coded))), radial.mixture(blank)
        close(support.rows(expected:posterior(blank)), support.rows(mix:posterior(coded)), 1e-9)
        close(support.rows(expected:impute(blank)), support.rows(mix:impute(coded)), 1e-9)
        close(expected:log_density { NAN, 8, 0 }, mix:log_density { -999, 8, 0 }, 1e-9)
    end)

    it("joins the spellings of a level, and leaves out identifiers that repeat", function()
        local data = clusters(function(i) return ({ "North", "NORTH", "south", "South " })[i % 4 + 1] end)
        local levels = 0
        for _ in pairs(radial.mixture(data).categories.a[1]) do
            levels = levels + 1
        end
        assert.equal(2, levels)
        local shops = clusters(function(i) return i % 50 // 25 * 1000 + i % 25 end):column "a"
        assert.same({ "b", "c" }, radial.mixture(data:add { shop_id = shops }).inputs)
    end)
end)

describe("a table with every kind of column", function()
    local names = { "id", "sold", "zone", "kind", "a", "y" }
    local function row(i)
        local day, zone, a = math.random(0, 800), math.random(40), normal()
        local y = day / 400 + (day % 7 == 2 and 1 or 0) + math.sin(day / 58) + zone % 3 + i % 2 + a
        local sold = i % 30 == 0 and NAN or os.date("!%m/%d/%Y", (18000 + day) * DAY)
        return i, sold, "Z" .. zone, i % 2 == 0 and "even" or "odd", i == 5 and 1e6 or i % 9 == 0 and NAN or a, y
    end
    local data = table_of(names, 400, 1, row)
    local net = radial.rbf(data, SMALL)

    it("gets one note for each kind of thing", function()
        local codes = {}
        for _, entry in ipairs(net.report.note_codes) do
            codes[#codes + 1] = entry.code ~= "no_effect" and entry.code or nil
        end
        assert.same({ "column_left_out", "levels", "dates", "missing_values", "gross_values" }, codes)
        assert.matches("'zone', 'kind'", note(net, "levels"))
    end)

    it("counts the new cells that lie far outside it", function()
        local rows = { { "2019-05-01", "Z1", "odd", 9 }, { "2091-05-01", "Z1", "odd", -80 }, { NAN, "?", "?", 1e6 } }
        local new = radial.dataset(rows, { names = { "sold", "zone", "kind", "a" } })
        assert.same({ sold = 1, a = 2 }, radial.load(saved(net)):outlying(new))
        assert.same({}, net:outlying(data:slice(6)))
    end)

    it("finds its columns under other spellings, if that is clear", function()
        local function ask(header)
            local path = support.file("new.csv", header .. "\n2019-05-01,Z1,odd,1,1\n")
            return net:predict(radial.read(path, { model = net }))
        end
        assert.equal(net:predict { "2019-05-01", "Z1", "odd", 1 }, ask("SOLD,Zo ne,Kind_,a,b"):row(1)[1])
        support.fails(function() ask "sold,zone,kind,A,b" end, "lacks", "'a'")
        support.fails(function() ask "sold,zone,KIND,a,Kind" end, "lacks", "'kind'")
    end)

    it("has gradients by column, with none for a text", function()
        local slopes = net:gradient(data:slice(1, 4))
        assert.same({ "sold", "zone", "kind", "a" }, slopes.names)
        local first = slopes:row(1)
        assert.is_true(first[2] ~= first[2] and first[3] ~= first[3])
        close(1, first[4], 0.3)
    end)

    it("is saved, loaded and continued with its encoding", function()
        local loaded = radial.load(saved(net))
        assert.same(support.rows(net:interval(data)), support.rows(loaded:interval(data)))
        assert.equal(support.contents(saved(net)), support.contents(saved(loaded)))
        local new = table_of(names, 500, 3, row)
        local continued = radial.rbf(table_of(names, 400, 2, row), { init = loaded })
        below(1.1 * net:evaluate(new).rmse, continued:evaluate(new).rmse)
    end)

    it("gives the same bits on any number of threads", function()
        local function fit()
            return support.contents(saved(radial.rbf(table_of(names, 6000, 1, row), { method = "tail" })))
        end
        assert.equal(support.with_threads(1, fit), support.with_threads(3, fit))
    end)
end)
