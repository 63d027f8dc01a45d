local radial = require "radial"
local support = require "support"
local fails, rows = support.fails, support.rows

local function table_of(n)
    local cells = support.matrix(n, 3, 1, function(i, a) return a == 3 and "row " .. i or i * 10 ^ (a - 1) end)
    return radial.dataset(cells, { names = { "a", "b", "note" }, target = "b" })
end

describe("a dataset", function()
    it("keeps its cells, names and roles", function()
        local data = table_of(5)
        assert.same({ 5, { "a", "b", "note" }, { "a", "note" }, { "b" } },
            { #data, data.names, data.inputs, data.targets })
        assert.same({ 2, 20, "row 2" }, data:row(2))
        assert.same(data:column "b", data:column(2))
        assert.same({ "x1", "x2" }, radial.dataset({ { 1, 2 } }).names)
    end)

    it("gives a former target no role unless it is named", function()
        local data = table_of(2)
        assert.same({ "note" }, data:with { target = "a" }.inputs)
        assert.same({ "b", "note" }, data:with { target = "a", inputs = { "b", "note" } }.inputs)
        fails(function() data:with { target = "a", inputs = "a" } end, "'a'", "both")
        fails(function() data:with { target = "noet" } end, "'noet'", "'note'")
        fails(function() data:with { weights = "note" } end, "weights")
    end)

    it("leaves ignored columns in the table, but in no role", function()
        local data = table_of(2):with { ignore = { "note", 2 } }
        assert.same({ { "a", "b", "note" }, { "a" }, {} }, { data.names, data.inputs, data.targets })
        assert.same({ "a" }, data:with { inputs = { "a", "note" }, ignore = "note" }.inputs)
        fails(function() data:with { target = "a", ignore = "a" } end, "'a'", "ignored")
        fails(function() data:with { ignore = "noet" } end, "'noet'", "'note'")
        fails(function() data:with { dates = "dayfirst" } end, "'day-first'")
    end)

    it("knows the line of each row that was read", function()
        local data = radial.read(support.file("lines.csv", 'Title\n\na,b\n1,x\n2,"y\nz"\n# no\n3,x\n\n4,y\n5,x\n'))
        local picked, lines = data:rows { 5, 4, 3, 2, 1, 1 }:slice(1, 5):add { a = { 0, 0, 0, 0, 0 } }, {}
        for i = 1, #picked do
            lines[i] = picked:line(i)
        end
        assert.same({ 11, 10, 8, 5, 4 }, lines)
        assert.is_nil(table_of(1):line(1))
    end)

    it("takes a seed only for shuffling", function()
        fails(function() table_of(4):split(2, { seed = 3 }) end, "'seed'", "'shuffle'")
        fails(function() table_of(4):folds(2, { seed = 3, shuffle = false }) end, "'seed'", "'shuffle'")
    end)

    it("composes slices, picked rows and filters like the lists they stand for", function()
        math.randomseed(3)
        local data = table_of(600)
        local expected = rows(data)
        while #expected > 3 do
            local picks, picked = {}, {}
            for i = 1, #expected do
                picks[i] = math.random(#expected)
            end
            local first = math.random(2)
            data = data:rows(picks):slice(first, #picks * 3 // 4):add { a = function(row) return row.a + 1 end }
            for i = first, #picks * 3 // 4 do
                local row = expected[picks[i]]
                picked[#picked + 1] = { row[1] + 1, row[2], row[3] }
            end
            expected = picked
            assert.same(expected, rows(data))
        end
        assert.same({ 4, 5 }, table_of(5):where(function(row) return row.b > 30 end):column "a")
    end)

    it("outlives the dataset it is a view of", function()
        local whole = table_of(9)
        local part = whole:rows { 9, 1 }
        do
            local _ <close> = whole
        end
        assert.same({ { 9, 90, "row 9" }, { 1, 10, "row 1" } }, rows(part))
    end)

    it("splits and folds without losing or repeating a row", function()
        local data = table_of(11)
        local train, test = data:split(4)
        assert.same(rows(data), rows(train:append(test)))
        local held = {}
        for fit, check in data:folds(3, { shuffle = true, seed = 2 }) do
            local all = fit:append(check):column "a"
            table.sort(all)
            assert.same(data:column "a", all)
            table.move(check:column "a", 1, #check, #held + 1, held)
        end
        assert.are_not.same(data:column "a", held)
        table.sort(held)
        assert.same(data:column "a", held)
        fails(function() data:folds(12)() end, "12", "11")
    end)

    it("appends by name, and refuses columns that do not match", function()
        local first = radial.dataset({ { 1, "u" } }, { names = { "n", "t" } })
        local second = radial.dataset({ { "v", 2 } }, { names = { "t", "n" } })
        assert.same({ { 1, "u" }, { 2, "v" } }, rows(first:append(second)))
        assert.same({ 3, "w" }, first:append(radial.dataset { { 3, "w" } }):row(2))
        fails(function() first:append(radial.dataset { { "w", 3 } }) end, "'n'", "text")
        fails(function() first:append(radial.dataset({ { 1, "u" } }, { names = { "n", "s" } })) end, "'t'")
    end)

    it("names what is wrong with its input", function()
        fails(function() radial.dataset { { 1, 2 }, { 3, math.huge } } end, "row 2", "x2", "infinite")
        fails(function() radial.dataset({ { 1, 2 } }, { names = { "a", "a" } }) end, "'a'")
        fails(function() table_of(3):slice(2, 4) end, "4")
        fails(function() table_of(3):add { c = { 1, 2 } } end, "2", "3")
    end)

    it("summarises columns at any offset, around missing cells", function()
        local values = { 0 / 0 }
        for i = 1, 1001 do
            values[i + 1] = 1e9 + i
        end
        local summary = radial.dataset(values):summary()[1]
        support.close({ 1, 1e9 + 501, math.sqrt(1001 * 1002 / 12), 1e9 + 1, 1e9 + 1001 },
            { summary.missing, summary.mean, summary.sd, summary.min, summary.max }, 1e-9)
    end)
end)

describe("many columns at once", function()
    it("are picked in order, with their roles", function()
        local data = radial.dataset({ { 1, 2, 3, 4 } }, { names = { "a", "b", "y", "w" }, target = "y", weights = "w" })
        local picked = data:columns { "y", 2 }
        assert.same({ { "y", "b" }, { "b" }, { "y" }, { 3, 2 } },
            { picked.names, picked.inputs, picked.targets, picked:row(1) })
        assert.is_nil(picked.weights)
        support.fails(function() data:columns { "a", 1 } end, "both named 'a'")
        support.fails(function() data:columns {} end, "from 1 to")
    end)

    it("are added in memory that grows with their number alone", function()
        local row, names, keyed = {}, {}, {}
        for j = 1, 400 do
            row[j], names[j], keyed["n" .. j] = j, "n" .. j, { j }
        end
        local data, before, growth = radial.dataset { row }, radial.memory(), nil
        keyed.z = function() -- the last to be added
            growth = radial.memory() - before
            return 0
        end
        assert.equal(801, #data:add(keyed).names)
        assert.equal(800, #data:add(radial.dataset({ row }, { names = names })).names)
        assert.is_true(growth < 4e6)
    end)
end)
