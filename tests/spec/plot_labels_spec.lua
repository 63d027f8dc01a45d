-- Labels under the gnuplot on the path, and under the one in the folder RADIAL_OTHER_GNUPLOT.
local support = require "support"

local LABELS = {
    "price (1)2, 50% off",
    "a&#xZ; &#x41; &amp; <b>",
    "a]]>b",
    [[\U+221E \n "q" x_1^2 @a]],
    "`ls`0",
}
local ENTITIES = { ["&amp;"] = "&", ["&lt;"] = "<", ["&gt;"] = ">" }

local function draw(folder, label)
    local file = support.path "label.svg"
    local code = "radial.plot(radial.dataset { 1, 2, 4 }, { title = %q, file = %q })"
    local output, status = support.run(("PATH=%s:$PATH %s -e %s"):format(
        support.quote(folder),
        support.interpreter,
        support.quote(code:format(label, file))
    ))
    assert.equal(0, status, output)
    return support.contents(file)
end

describe("a plot's label", function()
    for _, folder in ipairs { "/usr/bin", os.getenv "RADIAL_OTHER_GNUPLOT" } do
        it("stays as it was written, in well-formed XML, with gnuplot from " .. folder, function()
            for _, label in ipairs(LABELS) do
                local svg, texts = draw(folder, label), {}
                assert.not_matches("]]>", svg, 1, true)
                assert.not_matches("&", (svg:gsub("&%l+;", "")), 1, true)
                for text in svg:gmatch ">([^<]+)</t" do
                    texts[text:gsub("&%l+;", ENTITIES)] = true
                end
                assert.is_true(texts[label], label)
            end
        end)
    end
end)
