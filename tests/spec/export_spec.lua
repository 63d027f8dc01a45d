-- Exported C, compiled and run.
local radial = require "radial"
local support = require "support"
local models = require "models"

-- Each reads rows, one cell to a line, and prints a line of numbers for each.
local READ = [[
static int read_row(double *x) {
    char line[99];
    for (int a = 0; a < MODEL_INPUTS; a++) {
        if (scanf(" %98[^\n]", line) != 1) return 0;
        x[a] = line[0] == '=' ? LEVEL(a, line + 1) : strtod(line, NULL);
    }
    return 1;
}
]]
local NETWORK = "#define LEVEL model_level\n"
    .. READ
    .. [[
int main(void) {
    for (double x[MODEL_INPUTS], y[MODEL_OUTPUTS]; read_row(x); puts("")) {
        printf("%d", model_predict(x, y));
        for (int o = 0; o < MODEL_OUTPUTS; o++) printf(" %.17g", y[o]);
    }
}
]]
local MIXTURE = "#define LEVEL(a, text) 0\n"
    .. READ
    .. [[
int main(void) {
    for (double x[MODEL_INPUTS], p[MODEL_COMPONENTS]; read_row(x); puts("")) {
        model_posterior(x, p);
        printf("%d %.17g", model_assign(x), model_log_density(x));
        for (int j = 0; j < MODEL_COMPONENTS; j++) printf(" %.17g", p[j]);
    }
}
]]

local function run_exported(model, main, input)
    local source, program = support.path "model.c", support.path "model"
    model:export(source)
    local includes = "#include <stdio.h>\n#include <stdlib.h>\n"
    local output, code = support.run(
        ("cc -std=c99 -pedantic -Wall -Wextra -Werror %s -lm -o %s && %s < %s"):format(
            support.file("main.c", support.contents(source) .. includes .. main),
            program,
            program,
            support.file("input.txt", input)
        )
    )
    assert.equal(0, code, output)
    return output
end

local function expected_line(model, row)
    if model.k then
        return { model:assign(row), model:log_density(row), table.unpack(model:posterior(row)) }
    elseif not model.classes then
        local y = model:predict(row)
        return { 0, table.unpack(type(y) == "table" and y or { y }) }
    end
    for place, class in ipairs(model.classes) do
        if class == model:predict(row) then
            return { place - 1, table.unpack(model:probabilities(row)) }
        end
    end
end

local function check(model, data)
    local cells, expected, actual = {}, {}, {}
    for i = 1, #data do
        local row = {}
        for _, name in ipairs(model.inputs) do
            row[name] = data:column(name)[i]
            cells[#cells + 1] = (type(row[name]) == "string" and "=%s" or "%a"):format(row[name])
        end
        expected[i] = expected_line(model, row)
    end
    local output = run_exported(model, model.k and MIXTURE or NETWORK, table.concat(cells, "\n"))
    for line in output:gmatch "[^\n]+" do
        actual[#actual + 1] = load("return {" .. line:gsub(" ", ",") .. "}")()
    end
    support.close(expected, actual, 1e-10)
end

describe("exported C", function()
    for _, case in ipairs(models) do
        it("agrees with the engine: " .. case.name, function() check(case.model, case.data) end)
    end

    it(
        "has an empty component, a constant input that moved, and a row that is all missing",
        function()
            local mix = radial.mixture {
                weights = { 1, 0, 2 },
                means = { { 0, 5 }, { 1, 5 }, { 2, 5 } },
                covariances = { { 1, 1e-14 }, { 1, 1e-14 }, { 3, 1e-14 } },
            }
            check(mix, radial.dataset { { 0.5, 6 }, { 1, 0 / 0 }, { 0 / 0, 0 / 0 }, { 900, 5 } })
        end
    )

    it("takes a level that was not seen as unknown, and matches one in other case", function()
        local rows = { { 1, 2, "purple" }, { 1, 2, "RED " }, { 1, 2, "BLÜ\\E" } }
        check(models[4].model, radial.dataset(rows, { names = { "a", "b", "colour" } }))
    end)

    it("reads raw rows with dates, many levels, typos and gaps, and keeps the target's range", function()
        local function table_of(format, n, seed)
            local rows = support.matrix(n, 1, seed)
            for i, row in ipairs(rows) do
                local time, zone = 1600000000 + 3600 * math.random(0, 20000), math.random(30 + seed)
                local days, zone_name = time / 86400, "Z" .. (i % 4 == 0 and 1 or zone)
                local y = math.sin(days / 58.1) + math.cos(2 * math.pi * days) + zone % 3 + row[1]
                y = y + (days // 1 + 3) % 7 // 5 * 3 + (days // 1 % 7 == 0 and 2 or 0)
                local sold, shop = i % 20 == 0 and 0 / 0 or os.date(format, time), math.random(30 + seed)
                rows[i] = { sold, zone_name, row[1], shop, math.max(0, y + 2 * math.sin(shop * shop)) }
                rows[i][3] = i == 5 and 99999 or i % 15 == 0 and 0 / 0 or row[1]
            end
            return radial.dataset(rows, { names = { "sold", "zone", "a", "shop", "y" }, target = "y" })
        end
        local net = radial.rbf(table_of("!%d/%m/%Y %H:%M +01:00", 1000, 1), { max_units = 16 })
        local path = support.path "every-term.json"
        net:save(path)
        for term in ("number missing level effect sine cosine weekday weekend code"):gmatch "%a+" do
            assert.matches('"' .. term .. '"[,%s]', support.contents(path))
        end
        for _, format in ipairs { "!%d/%m/%y %I %p", "!%b %d, %Y %H:%M:%S GMT", "!soon" } do
            check(net, table_of(format, 30, 5))
        end
    end)

    it("takes far numbers and codes for no data as missing", function()
        local rows = support.matrix(300, 3, 1, function(i, a)
            return a == 1 and i % 9 == 0 and -999 or a == 3 and i % 40 or 9 * (i % 2) + support.normal()
        end)
        local names = { "a", "b", "shop_id" }
        local new = radial.dataset({ { -999, 9, 3 }, { 0, -99, 77 }, { 0, -98, 3 }, { 1e6, 1, 1 } }, { names = names })
        local data = radial.dataset(rows, { names = names })
        local classes = {}
        for i = 1, #data do
            classes[i] = "c" .. i % 2
        end
        check(radial.rbf(data:add { y = classes }:with { target = "y" }, { max_units = 4 }), new)
        check(radial.mixture(data), new:slice(1, 1))
    end)

    it("keeps names and labels as text", function()
        local names = { '*/ "; int x = 1 /*', "a\\", "??/\n#error %s\r", "é\1" .. "7" }
        local rows = support.matrix(
            20,
            3,
            1,
            function(i, a) return a == 1 and i or names[1 + i % 2 + (a - 2) * 2] end
        )
        local data = radial.dataset(rows, { names = { table.unpack(names, 1, 3) }, target = 3 })
        local printed = run_exported(
            radial.rbf(data, { method = "linear", units = 2 }),
            [[
            int main(void) {
                printf("%s|%s|%s|%s|%g", model_inputs[0], model_inputs[1], model_outputs[0],
                       model_outputs[1], model_level(1, "a\\"));
            }]],
            ""
        )
        assert.equal(table.concat(names, "|") .. "|1", printed)
    end)
end)
