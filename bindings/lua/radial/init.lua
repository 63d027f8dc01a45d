-- The module: the C core, and the parts written in Lua, each loaded when first called.
local radial = require("radial.core")
local native = require("radial.native")

radial.chunks, radial.writer = native.chunks, native.writer

local IN_LUA = { "help", "plot", "report", "inspect", "tabulate", "cross_validate", "compare" }

for _, name in ipairs(IN_LUA) do
    radial[name] = function(...)
        return require("radial." .. name)(...)
    end
end

return radial
