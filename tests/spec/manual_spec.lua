-- The manual against the product: its code runs, and its reference is whole and current.
local help_entry = require "radial.help_entry"
local native = require "radial.native"
local reference = require "radial.reference"
local support = require "support"

local function files(pattern)
    local found = {}
    for path in support.run("ls " .. pattern):gmatch "[^\n]+" do
        found[#found + 1] = path
    end
    return found
end

local function run_in_empty_folder(name, code)
    local folder = support.path "folder"
    local script = support.file(name:gsub("/", "-") .. ".lua", code)
    local output, status = support.run(
        ("mkdir %s && cd %s && %s %s"):format(
            support.quote(folder),
            support.quote(folder),
            support.quote(support.interpreter),
            support.quote(script)
        )
    )
    assert.equal(0, status, output:match "radial: .*" or output)
end

-- The Lua blocks of a page, each on its own lines. They share their locals unless `apart`.
local function code_of(page, apart)
    local lines, inside, blocks = {}, false, 0
    for line in io.lines(page) do
        local opens, closes = line:find "^%s*```lua", inside and line:find "^%s*```"
        local fence = apart and (opens and "do" or closes and "end") or ""
        lines[#lines + 1] = inside and not closes and line or fence
        inside, blocks = opens or inside and not closes, blocks + (opens and 1 or 0)
    end
    return blocks > 0 and table.concat(lines, "\n")
end

describe("the manual", function()
    for _, page in ipairs(files "README.md doc/*.md") do
        local code = code_of(page, page == "doc/reference.md")
        if code then
            it("has Lua that runs in " .. page, function()
                run_in_empty_folder(page, code)
            end)
        end

        it("links only to what exists in " .. page, function()
            local folder = page:match "^.*/" or ""
            local prose = support.contents(page):gsub("```.-```", "")
            for target in prose:gmatch "%]%(([%w./_-]+)[#)]" do
                assert(io.open(folder .. target)):close()
            end
        end)
    end

    for _, script in ipairs(files "examples/*.lua scripts/mackey_glass.lua") do
        it("has a script that runs in " .. script, function()
            run_in_empty_folder(script, support.contents(script))
        end)
    end

    it("lists every page in the README, and every option in the man page", function()
        for _, page in ipairs(files "doc/*.md") do
            assert.matches("(" .. page .. ")", support.contents "README.md", 1, true)
        end
        local man = support.contents("doc/radial.1"):gsub("\\%-", "-")
        for option in support.run(support.interpreter .. " --help"):gmatch " (%-[%a-]+)" do
            assert.matches("\n%.B[^\n]*" .. option:gsub("%-", "%%-") .. "%f[%s]", man)
        end
    end)
end)

describe("the reference", function()
    local OBJECTS = {
        dataset = { "data", "radial.Dataset" },
        mixture = { "mix", "radial.Mixture" },
        rbf = { "net", "radial.Rbf" },
    }

    local function set_of(list)
        local set = {}
        for _, item in ipairs(list) do
            set[item.name or item] = true
        end
        return set
    end

    it("is current (run make reference)", function()
        local written = support.run(support.interpreter .. " bindings/lua/write_reference.lua")
        assert.is_true(written == support.contents "doc/reference.md")
    end)

    it("has an example for every function and method, and no others", function()
        local real, documented = {}, {}
        for name, value in pairs(radial) do
            real["radial." .. name] = type(value) == "function" or nil
        end
        for kind, object in pairs(OBJECTS) do
            for name in pairs(native.methods[kind]) do
                real[object[1] .. ":" .. name] = true
            end
        end
        for _, section in ipairs(reference.sections) do
            for _, entry in ipairs(section.entries) do
                local counts = not entry.variable and not entry.name:find "^writer:"
                documented[entry.name] = counts and #help_entry.summary(entry) > 0 or nil
            end
        end
        assert.same(real, documented)
    end)

    it("has every field", function()
        for kind, object in pairs(OBJECTS) do
            assert.same(set_of(native.fields[kind]), set_of(reference.entries[object[2]].fields))
        end
    end)

    it("has every option", function()
        for name, options in pairs(native.options) do
            local entry
            for _, prefix in ipairs { "radial.", "data:", "mix:", "net:" } do
                entry = entry or reference.entries[prefix .. name]
            end
            local parameters = entry.signatures[1].parameters
            local class = reference.entries[parameters[#parameters].type]
            local real = set_of(options)
            real.centers = name ~= "noisy_xor" and real.centers or nil -- it has its own
            assert.same(real, set_of(reference.fields(class)), name)
        end
    end)

    it("lists only values that their options take", function()
        local data, tried = radial.noisy_xor { n = 40 }, 0
        for _, name in ipairs { "mixture", "rbf" } do
            local entry = reference.entries["radial." .. name]
            for _, option in ipairs(reference.options(entry, false)) do
                for _, value in ipairs(reference.values(option)) do
                    local word = value.name:sub(2, -2)
                    local options = { [option.name] = word, iterations = 1 }
                    options.method = option.name == "schedule" and "byy" or options.method
                    local ok, message = pcall(radial[name], data, options)
                    assert(ok, ("%s = %s: %s"):format(option.name, value.name, message))
                    tried = tried + 1
                end
            end
        end
        assert.is_true(tried > 30)
    end)
end)

describe("help", function()
    local function help(argument)
        return (
            support.run(support.interpreter .. " -e " .. support.quote("help(" .. argument .. ")"))
        )
    end

    it("finds a method, an object, a name and a word", function()
        assert.matches(
            "^data:split%(size, options%).*shuffle.*example:",
            help "radial.noisy_xor().split"
        )
        assert.matches("^dataset\n.*data:lagged", help "radial.noisy_xor()")
        assert.matches("mix:save.*net:save", help "'save'")
        assert.matches("^mix:tail_probability", help "'less likely'")
        assert.matches("^Nothing", help "'zebra%'")
    end)
end)
