-- The shipped scripts, run by name from a folder of their own.
local support = require "support"

local folder = support.path "work"

local function path(name)
    return folder .. "/" .. name
end

-- Returns standard output, standard error and the exit code.
local function run(arguments)
    local command = "cd %s && %s %s 2> errors"
    local output, code = support.run(
        command:format(support.quote(folder), support.quote(support.interpreter), arguments)
    )
    return output, support.contents(path "errors"), code
end

local function succeed(arguments)
    local output, errors, code = run(arguments)
    assert.equal(0, code, errors)
    return output, errors
end

local function table_from(arguments)
    return radial.read(support.file("output.csv", (succeed(arguments))))
end

local function write(name, names, count, make_row)
    local rows = {}
    for i = 1, count do
        rows[i] = make_row(i)
    end
    radial.dataset(rows, { names = names }):write(path(name))
end

describe("the shipped scripts", function()
    lazy_setup(function()
        os.execute("mkdir -p " .. support.quote(path "fit")) -- which must not hide `radial fit`
        math.randomseed(1)
        write("plants.csv", { "kind", "width", "height" }, 120, function(i)
            local kind = i % 3 + 1
            local name, height = ({ "fern", "oak", "rose" })[kind], kind == 2 and 20 or 0
            return { name, 10 * kind + support.normal(), height + support.normal() }
        end)
        write("curve.csv", { "x", "y" }, 100, function(i)
            local x = i / 25 - 2
            return { x, x * x + 0.05 * support.normal() }
        end)
    end)

    it("cluster: gives K and the means, then labels that predict repeats", function()
        local output = succeed "cluster - --labels labels.csv --model mix.json < plants.csv"
        assert.matches(
            "^3 clusters in 120 rows\n\ncluster +share +width +height\n +1 +0.333",
            output
        )
        local labels = radial.read(path "labels.csv")
        assert.same({ "kind", "width", "height", "cluster" }, labels.names)
        assert.same({ 2, 3, 1 }, labels:slice(1, 3):column "cluster")
        local predicted = table_from "predict mix.json labels.csv --keep --anomaly"
        assert.same(labels:column "cluster", predicted:column "cluster_predicted")
        assert.equal("tail_probability", predicted.names[6])
        assert.equal("anomaly", predicted.names[7])
    end)

    it("cluster: takes columns by position, and leaves standard output to --labels -", function()
        local output, report = succeed "cluster plants.csv --target=1 --ignore height --labels -"
        assert.matches("^kind,width,height,cluster\n", output)
        assert.matches("share +width\n.*agreement with kind: 1.000", report)
    end)

    it("cluster: gives the true shares for a method that only places centres", function()
        write("uneven.csv", { "x" }, 10, function(i)
            return { i <= 8 and i or 100 + i }
        end)
        assert.matches(" 0.8000 .* 0.2000 ", (succeed "cluster uneven.csv --method kmeans --k 2"))
    end)

    it("fit: saves its model although only the first line is read", function()
        succeed "fit plants.csv --target kind --model first.json 2>/dev/null | head -1"
        assert.same({ "kind" }, radial.load(path "first.json").targets)
    end)

    it("fit: counts only the rows that have a target", function()
        write("gaps.csv", { "x", "y" }, 40, function(i)
            return { i, i % 4 == 0 and 0 / 0 or i }
        end)
        assert.matches("30 rows, scored on 30", (succeed "fit gaps.csv --target y --test gaps.csv"))
    end)

    it("fit: beats the linear model on a curve, and saves what predict applies", function()
        local output = succeed "fit curve.csv --target y --model curve.json --plot curve.svg"
        assert.matches("80 rows, scored on 20", output)
        assert.is_true(tonumber(output:match "units? +([%d.]+)") < 0.1)
        assert.is_true(tonumber(output:match "linear +([%d.]+)") > 0.7)
        assert.matches("<svg", support.contents(path "curve.svg"))
        write("new.csv", { "x" }, 2, function(i)
            return { i - 1 }
        end)
        local predicted = table_from "predict curve.json - --interval 0.9 < new.csv"
        assert.same({ "y", "lower", "upper" }, predicted.names)
        support.close({ 0, 1 }, predicted:column "y", 0.1)
    end)

    it("fit: classifies a text target", function()
        local output = succeed "fit plants.csv --target Kind --model kind.json --plot kind.svg"
        assert.matches("accuracy.*units? +1%f[%D].*fern +oak +rose", output)
        local predicted = table_from "predict kind.json plants.csv --probabilities"
        assert.same(radial.read(path "plants.csv"):column "kind", predicted:column "kind")
        assert.equal(4, #predicted.names)
    end)

    it("fit and predict: score and give a class from a threshold", function()
        local output = succeed "fit plants.csv --target kind --class oak --threshold 0 --model oak.json"
        assert.matches("units? +0.333 [ %d.]+ 0.333 +1.000\n.*for 'oak'", output)
        local predicted = table_from "predict oak.json plants.csv --class oak --threshold 0"
        assert.equal(1, predicted:summary().kind.levels)
    end)

    it("fit: cross-validates by group, which is then no input", function()
        write("visits.csv", { "person", "x", "y" }, 60, function(i)
            return { i // 3, i % 7, i % 7 + (i // 3 % 2) / 9 }
        end)
        local output = succeed "fit visits.csv --target y --folds 3 --groups person --method tail"
        assert.matches("^y from x\nscored on 60 rows, held out in 3 folds\n.*sd over the folds", output)
    end)

    it("fit: scores folds of one row against the variance of all", function()
        write("line.csv", { "x", "y" }, 20, function(i)
            return { i * 7 % 20, i * 7 % 20 + i % 2 }
        end)
        local output = succeed "fit line.csv --target y --folds 20 --method tail"
        assert.matches("linear [ %d.]+ 0.99%d\nbaseline: the mean +5.8[ %d.]+ 0.000", output)
    end)

    it("fit: gives each of a few rows its turn, and says when the columns tell nothing", function()
        write("few.csv", { "x", "y" }, 12, function(i)
            return { i * 5 % 12, i % 2 + i / 100 }
        end)
        local output, notes = succeed "fit few.csv --target y --method tail --threads 1"
        assert.matches("scored on 12 rows, held out in 5 folds", output)
        assert.matches("worse than the baseline", notes)
    end)

    it("fit: names a column that gives the target away", function()
        write("leak.csv", { "noise", "tax", "price" }, 60, function(i)
            return { support.normal(), i * 7 % 23 / 5, i * 7 % 23 }
        end)
        assert.matches("'tax' alone gives", (select(2, succeed "fit leak.csv --target price --method tail")))
        assert.not_matches("alone gives", (select(2, succeed "fit plants.csv --target kind --method tail")))
    end)

    it("fit: goes on when all the rows of the class are in one fold", function()
        write("lone.csv", { "shop", "x", "y" }, 60, function(i)
            return { i % 3, support.normal(), i % 6 == 0 and "lone" or i % 2 == 0 and "a" or "b" }
        end)
        local words = "fit lone.csv --target y --groups shop --folds 3 --method tail --report lone.html --class "
        assert.matches("scored on 50 rows", (succeed(words .. "lone")))
        assert.matches("unknown class 'loan'", (select(2, run(words .. "loan"))))
    end)

    it("fit: takes a column whose name holds a comma", function()
        write("comma.csv", { "size, cm", "size", "cm", "y" }, 60, function(i)
            return { i * 7 % 23, i % 5, i % 3, i * 7 % 23 }
        end)
        assert.matches("^size, cm from y, cm\n", (succeed "fit comma.csv --target 'size, cm' --inputs 'y, cm'"))
    end)

    it("fit: names a held-out typo, and scores with it and without", function()
        write("typo.csv", { "x", "y" }, 40, function(i)
            local x = i * 7 % 40 / 10 - 2
            return { x, i == 9 and 99999 or x * x }
        end)
        local output, notes = succeed "fit curve.csv --target y --test typo.csv"
        assert.matches("units? +1581%d .*\n  without line 10 +0%.0", output)
        assert.matches("error is in line 10", notes)
    end)

    it("fit: points to --classify, and fits one screen with many columns and classes", function()
        local names = {}
        for a = 1, 41 do
            names[a] = "measurement_number_" .. a
        end
        for _, classes in ipairs { 40, 12, 2 } do
            write("wide.csv", names, 400, function(i)
                local row = support.matrix(1, 40, i)[1]
                row[41] = i % classes
                return row
            end)
            local output, notes = succeed "fit wide.csv --target 41 --method tail --classify --model wide.json"
            assert.is_true(select(2, (output .. notes):gsub("\n", "")) <= 40)
            assert.is_nil(output:find(("[^\n]"):rep(81)))
        end
        assert.matches("with %-%-classify", (select(2, succeed "fit wide.csv --target 41 --inputs 1")))
    end)

    it("cluster and fit: give --json and --report, with no gnuplot", function()
        local function without_path(arguments)
            local command = "cd %s && PATH= %s %s --json --report page.html 2>/dev/null"
            local output, code = support.run(command:format(support.quote(folder), support.interpreter, arguments))
            assert.equal(0, code)
            assert.matches("<svg", support.contents(path "page.html"))
            return load("return " .. output:gsub("%[", "{"):gsub("%]", "}"):gsub('("[%w_]+"):', "[%1]="))()
        end
        local facts = without_path "cluster plants.csv --ignore kind"
        assert.same({ 3, 40, 120 }, { facts.k, facts.clusters[2].rows, facts.overall.rows })
        facts = without_path "fit curve.csv --target y --test curve.csv --method tail"
        local curve = radial.read(path "curve.csv", { target = "y" })
        local scores = radial.rbf(curve, { method = "tail" }):evaluate(curve)
        assert.same({ scores.rmse, scores.baseline.mae }, { facts.scores.rmse, facts.baseline.mae })
        local json = require "cli.json"
        assert.equal([=[["\"\\\u001b\u00e9\ud83d\ude00",null,0.1]]=], json { '"\\\27é😀', 0 / 0, 0.1 })
    end)

    it("cluster and fit: have every option that Lua has", function()
        local options = require("radial.native").options
        for name, fitter in pairs { cluster = "mixture", fit = "rbf" } do
            local help = succeed(name .. " --help")
            for _, option in ipairs(options[fitter]) do
                local flag = "\n  --" .. option:gsub("_", "-") .. " "
                assert.is_true(option == "on_step" or help:find(flag, 1, true) ~= nil, flag)
            end
        end
    end)

    it("fit: goes on when a text or a class is among the held-out rows alone", function()
        write("rare.csv", { "kind", "width", "height" }, 3, function(i)
            return { i == 1 and "moss" or "oak", 20, 20 }
        end)
        local output, notes = succeed "fit plants.csv --test rare.csv --target kind"
        assert.matches("120 rows, scored on 2 ", output)
        assert.matches("1 held%-out row whose 'kind'", notes)
        assert.matches("scored on 3 ", (succeed "fit plants.csv --test rare.csv --target height --model h.json"))
        assert.matches("unknown: 1 cell of 'kind'", (select(2, succeed "predict h.json rare.csv")))
    end)

    it("forecast: continues a wave, whichever way its dates run", function()
        local function day(t)
            return { os.date("!%Y-%m-%d", 86400 * t), math.sin(t / 2) }
        end
        write("up.csv", { "date", "level" }, 80, day)
        write("down.csv", { "date", "level" }, 80, function(i)
            return day(81 - i)
        end)
        for _, arguments in ipairs {
            "up.csv --plot ahead.svg --model wave.json",
            "down.csv --lags 0,1",
            "down.csv --load wave.json",
        } do
            local ahead = table_from("forecast --steps 2 " .. arguments)
            assert.same({ "step", "date", "level" }, ahead.names)
            assert.same({ day(81)[1], day(82)[1] }, ahead:column "date")
            support.close({ day(81)[2], day(82)[2] }, ahead:column "level", 0.01)
        end
        assert.matches("radial forecast", (select(2, run "predict wave.json up.csv")))
    end)

    it("forecast: keeps the seasons of a noisy daily series for a year ahead", function()
        local function season(t)
            return math.sin(2 * math.pi * t / 365.25)
        end
        write("years.csv", { "date", "level" }, 1500, function(t)
            return { os.date("!%Y-%m-%d", 86400 * t), season(t) + support.normal() }
        end)
        local ahead = succeed "forecast years.csv --steps 365 --model years.json"
        for step, level in ipairs(radial.read(support.file("ahead.csv", ahead)):column "level") do
            support.close(season(1500 + step), level, 0.3)
        end
        assert.equal(ahead, (succeed "forecast years.csv --steps 365 --load years.json"))
    end)

    it("convert and predict: pass a table of many chunks through whole", function()
        local long = radial.blobs { centers = { { 0, 0 }, { 9, 9 } }, n = 200000 }
        long:write(path "long.csv")
        assert.is_true(#radial.chunks(path "long.csv")() < #long)
        succeed "convert long.csv long.npy --ignore x1"
        local converted = radial.read(path "long.npy")
        assert.same(
            { #long, table.unpack(long:row(#long), 2) },
            { #converted, table.unpack(converted:row(#long)) }
        )
        radial.mixture({ means = { { 0, 0 }, { 9, 9 } }, covariances = 1 }):save(path "two.json")
        assert.equal(
            "cluster\n" .. ("1\n2\n"):rep(#long // 2),
            (succeed "predict two.json long.csv")
        )
    end)

    it("each have --help, on lines that fit", function()
        for _, name in ipairs { "cluster", "fit", "predict", "forecast", "convert", "samples" } do
            local output = succeed(name .. " --help")
            assert.matches("^usage: radial " .. name, output)
            assert.equal(output, (succeed("help " .. name)))
            assert.is_nil(output:find(("[^\n]"):rep(81)))
        end
    end)

    it("name a mistake on standard error, exit with 2 or 1, and overwrite nothing", function()
        local before = support.contents(path "curve.csv")
        for arguments, expected in pairs {
            ["cluster"] = { "FILE is missing", 2 },
            ["cluster a b"] = { "unexpected 'b'", 2 },
            ["cluster curve.csv --k two"] = { "--k takes a whole number, not 'two'", 2 },
            ["cluster curve.csv --modle m"] = { "did you mean '--model'", 2 },
            ["cluster curve.csv --model ./curve.csv"] = { "would be overwritten", 2 },
            ["cluster curve.csv --model m --labels m"] = { "would be overwritten", 2 },
            ["cluster curve.csv --model absent/m"] = { "there is no folder 'absent/'", 2 },
            ["cluster curve.csv --model fit"] = { "'fit' is a folder", 2 },
            ["cluster curve.csv --plot a.jpg"] = { ".svg, .png or .pdf", 2 },
            ["fit curve.csv --target ''"] = { "--target needs a value", 2 },
            ["fit curve.csv --target y --test plants.csv"] = { "plants.csv: ", 1 },
            ["curve.csv"] = { "radial cluster curve.csv", 1 },
            ["fit curve.csv --target y --interval 0.9"] = { "an option of radial predict", 2 },
            ["fit curve.csv --target y --folds 3 --hold-out 0.5"] = { "not both", 2 },
            ["fit curve.csv"] = { "--target is missing", 2 },
            ["fit curve.csv --target"] = { "--target needs a value", 2 },
            ["fit curve.csv --target z"] = { "radial: there is no column 'z', only x, y\n", 1 },
            ["cluster curve.csv --max-k -1"] = { "radial: --max-k must be", 1 },
            ["predict curve.csv curve.csv"] = { "curve.csv", 1 },
            ["convert absent.csv curve.csv"] = { "absent.csv", 1 },
        } do
            local output, errors, code = run(arguments)
            assert.matches(expected[1], errors, 1, true)
            assert.same({ "", expected[2] }, { output, code })
        end
        assert.equal(before, support.contents(path "curve.csv"))
    end)
end)
