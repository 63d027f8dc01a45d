-- Runs busted in whichever Lua runs this file: its own launcher may pick Lua 5.1.
assert(_VERSION == "Lua 5.4")
require "busted.runner" { standalone = false }
