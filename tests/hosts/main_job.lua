-- What an installed copy must be able to do.
local radial = require "radial"

assert(radial.mixture(radial.noisy_xor { n = 200 }).k == 4)
local series = radial.mackey_glass { n = 500 }
local train, test = series:slice(101):lagged({ lags = { 18, 12, 6, 0 }, horizon = 6 }):split(0.5)
assert(radial.rbf(train, { units = 8 }):evaluate(test).r2 > 0.95)
print "main job done"
