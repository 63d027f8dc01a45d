local support = require "support"

-- A "model" whose scores tell which rows it was given.
local function spy(train)
    return {
        evaluate = function(_, test)
            return { size = #test, train = train:column(1), test = test:column(1) }
        end,
    }
end

describe("cross_validate", function()
    local data = radial.dataset { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 }

    it("tests each row once, never on a model that saw it, and averages the scores", function()
        local means, folds = radial.cross_validate(data, spy, { folds = 4 })
        assert.same({ size = 2.5 }, means)
        local tested = {}
        for _, fold in ipairs(folds) do
            local all = table.move(fold.test, 1, #fold.test, #fold.train + 1, fold.train)
            table.sort(all)
            assert.same(data:column(1), all)
            table.move(fold.test, 1, #fold.test, #tested + 1, tested)
        end
        assert.not_same(data:column(1), tested)
        table.sort(tested)
        assert.same(data:column(1), tested)
    end)

    it("counts the rows whose class no training row has, and scores the rest", function()
        local rows = {}
        for i = 1, 40 do
            local class = i == 1 and "odd" or i > 20 and "high" or "low"
            rows[i] = { i + i // 21 * 100, i == 2 and "rare" or "t" .. i % 2, class }
        end
        local means = radial.cross_validate(radial.dataset(rows, { target = 3 }), radial.rbf)
        assert.same({ 1, 1 }, { means.unscored, means.accuracy })
    end)

    it("trains only on the past when ordered", function()
        local _, folds = radial.cross_validate(data, spy, { folds = 2, ordered = true })
        assert.same({ size = 3, train = { 1, 2, 3 }, test = { 4, 5, 6 } }, folds[1])
        assert.same({ size = 4, train = { 1, 2, 3, 4, 5, 6 }, test = { 7, 8, 9, 10 } }, folds[2])
    end)

    it("ends the last fold at the last row that has a target", function()
        local rows = {}
        for i = 1, 12 do
            rows[i] = { i, i <= 8 and i or 0 / 0 }
        end
        local unfinished = radial.dataset(rows, { target = 2 })
        local _, folds = radial.cross_validate(unfinished, spy, { hold_out = 0.25, time = 1 })
        assert.same({ 7, 8 }, folds[1].test)
    end)

    it("spreads the rows that lack a number evenly too", function()
        local rows = support.matrix(40, 2, 1, function(i, a) return a == 2 and i > 5 and 0 / 0 or i / 7 end)
        local linear = function(train) return radial.rbf(train, { method = "tail" }) end
        for seed = 1, 3 do
            assert.equal(1, radial.cross_validate(radial.dataset(rows, { target = 2 }), linear, { seed = seed }).rows)
        end
    end)

    it("spreads each class evenly, and keeps each group in one fold", function()
        local rows = {}
        for i = 1, 200 do
            rows[i] = { i, i % 20 == 0 and "rare" or "usual", "g" .. math.floor(math.sqrt(5 * i)) }
        end
        local labelled = radial.dataset(rows, { target = 2 })
        for _, options in ipairs { { seed = 2 }, { groups = "x3" }, { groups = 3, seed = 7 } } do
            local _, folds = radial.cross_validate(labelled, spy, options)
            local fold_of = {}
            for index, fold in ipairs(folds) do
                local rare = 0
                for _, i in ipairs(fold.test) do
                    local group = options.groups and rows[i][3] or i
                    assert.equal(fold_of[group] or index, index)
                    fold_of[group], rare = index, rare + (rows[i][2] == "rare" and 1 or 0)
                end
                assert.equal(2, rare)
                support.close(40, fold.size, options.groups and 0.25 or 0)
                assert.equal(200, fold.size + #fold.train)
            end
        end
        assert.equal(60, radial.cross_validate(labelled, spy, { hold_out = 0.3 }).size)
    end)

    it("follows a column of dates, with no day on both sides", function()
        local rows = {}
        for i, day in ipairs { 13, 2, 2, 2, 30, 1, 13, 25, 25 } do
            rows[i] = { day, ("%d/3/2024"):format(day) }
        end
        local _, folds = radial.cross_validate(radial.dataset(rows), spy, { folds = 2, time = 2 })
        assert.same({ size = 5, train = { 1 }, test = { 2, 2, 2, 13, 13 } }, folds[1])
        assert.same({ 25, 25, 30 }, folds[2].test)
    end)

    it("names a mistake, at the caller's line", function()
        for cause, arguments in pairs {
            ["did you mean 'folds'"] = { data, spy, { fold = 2 } },
            ["integer expected"] = { data, spy, { folds = 2.5 } },
            ["from 2 to 10"] = { data, spy, { folds = 11 } },
            ["not both"] = { data, spy, { groups = 1, ordered = true } },
            ["must return a model"] = { data, function() end },
            ["takes a dataset"] = { spy, data },
        } do
            support.fails(function()
                radial.cross_validate(table.unpack(arguments))
            end, cause, "experiments_spec.lua:")
        end
    end)
end)

describe("compare", function()
    it("gives the mean and deviation over the seeds of each setting", function()
        local settings = { { times = 10, name = "a" }, {} }
        local rows = radial.compare(settings, function(options)
            return { value = options.seed * (options.times or 1), odd = options.seed % 2 == 1 }
        end, { seeds = 3 })
        support.close({ 20, 10, 2 / 3 }, { rows[1].value, rows[1].value_sd, rows[1].odd })
        support.close({ 2, 1 }, { rows[2].value, rows[2].value_sd })
        assert.same({}, settings[2])
        assert.matches(
            "^setting +odd +odd_sd +value +value_sd +seconds\nname=a times=10 .*\ndefaults ",
            tostring(rows)
        )
    end)

    it("takes a list of seeds", function()
        local rows = radial.compare({ {} }, function(options)
            return options
        end, { seeds = { 7 } })
        assert.same({ 7 }, { rows[1].seed, rows[1].seed_sd })
    end)
end)

describe("tabulate", function()
    it("does not round small numbers away beside large ones", function()
        assert.equal("59.6\n6300", radial.tabulate { { 59.6 }, { 6300 } })
    end)

    it("refuses a table whose holes make it seem huge", function()
        local sparse = {}
        for power = 40, 0, -1 do
            sparse[1 << power] = {}
        end
        support.fails(function() radial.tabulate(sparse) end, "row 3 must be a table")
        support.fails(function() radial.tabulate { sparse } end, "at most 65536 columns")
    end)

    it("aligns texts left and points under points, and marks gaps", function()
        local rows = { { who = "Zoë", x = 12.5, n = 1 }, { who = "a\nb\27", x = 0.25 } }
        assert.equal("who   n      x\nZoë   1  12.50\na b   -   0.25", radial.tabulate(rows))
    end)

    it("does not round a small number to nothing beside a large one", function()
        assert.equal("   1234\n1.5e-07", radial.tabulate { { 1234.25 }, { 1.5e-7 } })
    end)

    it("shows the chosen columns of a dataset", function()
        local data = radial.dataset(
            { { 1, "a", 2 }, { 0 / 0, "b", 3 } },
            { names = { "p", "q", "r" } }
        )
        assert.equal("q  p\na  1\nb  -", radial.tabulate(data, { columns = { "q", "p" } }))
    end)
end)

describe("inspect", function()
    it("opens tables in a stable order, and stops at cycles", function()
        local value = { 1.5, "a\n", z = true, ["a b"] = {}, [7] = 1 / 3 }
        value.self = value
        assert.equal(
            '{ 1.5, "a\\n", [7] = 0.333333, ["a b"] = {}, self = {...}, z = true }',
            radial.inspect(value)
        )
    end)

    it("cuts a long array short, on lines that fit", function()
        local shown = radial.inspect(radial.mackey_glass({ n = 1000 }):column "x")
        assert.matches("... 960 more", shown, 1, true)
        assert.is_nil(shown:find(("[^\n]"):rep(81)))
    end)
end)
