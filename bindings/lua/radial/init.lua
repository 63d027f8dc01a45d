-- The module: the C core, and the parts written in Lua, each loaded when first called.
local radial = require("radial.core")
local native = require("radial.native")

radial.chunks, radial.writer = native.chunks, native.writer

for _, name in ipairs({ "help", "plot", "inspect", "tabulate", "cross_validate", "compare" }) do
    radial[name] = function(...)
        return require("radial." .. name)(...)
    end
end

return radial
