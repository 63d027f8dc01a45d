-- The shell sessions in the manual run, and begin as they are shown to. Digits may differ between
-- processors, so they are not compared. RADIAL_REFRESH=1 writes today's output into the pages.
local support = require "support"

local function outline(output)
    return (output:match("^[^\n]*"):gsub("%d+", "0"):gsub(" +", " "))
end

describe("the manual's shell session", function()
    for _, page in ipairs { "README.md", "doc/tutorial.md" } do
        it("runs as shown in " .. page, function()
            local folder, refresh, count = support.quote(support.path "session"), os.getenv "RADIAL_REFRESH", 0
            local function run(command)
                local start = ("mkdir -p %s && cd %s && PATH=%s:$PATH"):format(folder, folder, support.build)
                local output, status = support.run(start .. " && " .. command)
                assert.equal(0, status, output)
                return output
            end
            run "radial samples"
            local fresh = support.contents(page):gsub("```console\n(.-)```", function(block)
                local parts = {}
                for command, shown in (block:gsub("\n%$ ", "\n\0"):gsub("^%$ ", "\0")):gmatch "%z([^\n]*)\n(%Z*)" do
                    local output = run(command)
                    assert.equal(outline(refresh and output or shown), outline(output), command)
                    parts[#parts + 1], count = "$ " .. command .. "\n" .. output, count + 1
                end
                return "```console\n" .. table.concat(parts) .. "```"
            end)
            assert.is_true(count > 0)
            if refresh then
                local file <close> = assert(io.open(page, "w"))
                file:write(fresh)
            end
        end)
    end
end)
