---@meta _
-- luacheck: globals radial

---@alias radial.RbfMethod
---| "auto" # The default: chooses the size, centres, widths, warps and regularisation.
---| "lm" # Levenberg-Marquardt on the centres and widths.
---| "lbfgs" # L-BFGS on the same problem, for many rows or units.
---| "linear" # Least squares for the output weights alone.
---| "ols" # Forward selection of centres by orthogonal least squares.
---| "lms" # Gradient descent on the weights, centres and widths.
---| "tail" # The linear tail alone, as a baseline.

---@alias radial.Kernel
---| "gaussian" # The default.
---| "multiquadric"
---| "inverse_multiquadric"
---| "thin_plate"
---| "cubic"
---| "matern"

---@class radial.RbfOptions: radial.FitOptions
---@field units? integer # The number of hidden units. Default: chosen.
---@field max_units? integer # The most that may be chosen.
---@field method? radial.RbfMethod
---@field kernel? radial.Kernel
---A mixture or an array of rows to start from; or `"all"`, a unit on every row, to interpolate.
---@field centers? radial.Mixture|number[][]|"all"
---@field width? number|number[] # One for all inputs, or one for each. Default: chosen.
---@field ridge? number # The penalty on the output weights. Default: chosen.
---@field tail? "none"|"constant"|"linear" # The polynomial added to the units. Default: chosen.
---@field task? "regress"|"classify" # Default: classify if the target is text.
---@field init? radial.Rbf # A network to continue from, keeping its scaling and encodings.
---@field rate? number # A constant learning rate for `"lms"`. Default: one that adapts.

---@class radial.RbfParameters
---@field centers number[][] # One row for each unit.
---@field widths number|(number|number[])[] # For each unit one number, or one for each input.
---@field weights number[]|number[][] # For each unit one number, or one for each output.
---@field bias? number|number[] # For each output.
---@field slopes? number[]|number[][] # Of the linear tail, for each input.
---@field origin? number[] # Where the linear tail is zero.
---@field kernel? string # As in the options.
---@field tail? "none"|"constant"|"linear" # Default: what `bias` and `slopes` imply.
---@field names? string[] # Of the inputs.
---@field targets? string[] # The names of the outputs.

---Trains a network to predict the target, choosing its size; or makes one from its parameters.
---
---Texts and dates are encoded, an identifier is left out, a missing input is filled in, and a row
---without a target is skipped; `net.report.notes` names each. doc/columns.md, doc/training.md,
---doc/interpolation.md and doc/methods.md have more.
---
---```lua
---local train, test = radial.noisy_xor { n = 200 }:split(0.5)
---local net = radial.rbf(train)
---print(net, net:evaluate(test).rmse)
---print(radial.rbf { centers = { { 0 } }, widths = 1, weights = { 2 } }:predict { 0 })
---```
---@param data radial.Dataset
---@param options? radial.RbfOptions
---@return radial.Rbf
---@overload fun(parameters: radial.RbfParameters): radial.Rbf
function radial.rbf(data, options) end

---@class radial.Warp
---@field first integer # Its first unit. Its units see x + shift(x) in place of x.
---@field last integer # Its last unit; `first - 1` if it has none.
---@field knots number[][] # For each input; empty if it is not shifted.
---@field shifts number[][] # At those knots. A shift is linear between them, and 0 beyond.
---@field slopes number[]|number[][] # For each input: what its shift adds to the outputs.

---A radial basis function network.
---
---Each output is bias + slopes · (x - origin) + the sum over the units of
---weight × kernel(|(x - center) / width|). A default network may also have `warps`. Like a
---mixture, it takes a dataset or one row.
---
---```lua
---local net = radial.rbf(radial.noisy_xor { n = 80 }, { units = 4 })
---print(net.units, radial.inspect(net.centers))
---```
---@class radial.Rbf
---@field units integer # The number of hidden units.
---@field inputs string[] # The columns that it reads.
---@field targets string[] # The columns that it predicts.
---@field classes (string|number)[]? # A classifier's labels.
---@field kernel string
---@field tail "none"|"constant"|"linear"
---@field features string[] # What the inputs become: numbers, flags, effects and cycles.
---@field centers number[][] # One row for each unit, with a place for each feature.
---@field widths number[][] # Likewise. Nil, like `weights`, in a surface of patches.
---@field weights number[]|number[][] # For each unit one number, or one for each output.
---@field bias number|number[]|nil
---@field slopes number[]|number[][]|nil # Of the linear tail, for each feature.
---@field origin number[]?
---@field ranges { low: number, high: number }[]? # For each output: it is kept within these.
---@field warps radial.Warp[]? # In a default network that bends its inputs; see doc/training.md.
---@field report radial.Report
local net = {}

---Predicts each target, as a column of its name. A classifier gives the likeliest label.
---
---With `class` and `threshold`, it gives that class wherever its probability reaches the threshold.
---
---```lua
---local net = radial.rbf(radial.noisy_xor { n = 80 }, { units = 4 })
---print(net:predict { x1 = 1, x2 = 0 })
---print(radial.tabulate(net:predict(radial.noisy_xor { n = 4 })))
---```
---@param x radial.Rows
---@param options? radial.Decision
---@return any prediction
function net:predict(x, options) end

---Gives a classifier's probabilities, as a column for each class.
---
---For one row they are an array that can also be indexed by the class's name.
---
---```lua
---local net = radial.rbf(radial.noisy_xor { n = 80 }, { units = 4, task = "classify" })
---print(radial.inspect(net:probabilities { 0.6, 0.4 }))
---```
---@param x radial.Rows
---@return any probabilities
function net:probabilities(x) end

---Gives the columns `lower` and `upper`, between which the target lies with probability `level`.
---
---The level is 0.95 unless given. Intervals widen away from the training rows.
---
---```lua
---local net = radial.rbf(radial.noisy_xor { n = 80 }, { units = 4 })
---local range = net:interval({ 1, 0 }, 0.9)
---print(range.lower, range.upper)
---```
---@param x radial.Rows
---@param level? number
---@return any bounds
function net:interval(x, level) end

---Gives the slope of the output along each input, as a column for each input.
---
---For one row they are an array that can also be indexed by name, or one such for each output.
---A classifier's outputs are its probabilities. A date's slope is by the day; a text has none (NaN).
---
---```lua
---local net = radial.rbf(radial.noisy_xor { n = 80 }, { units = 4 })
---print(net:gradient { 0.5, 0.5 }.x1)
---```
---@param x radial.Rows
---@return any slopes
function net:gradient(x) end

---Counts, by column, the cells that hold a level not seen in training, or an unreadable date.
---
---Predictions take those cells as unknown, and their intervals are wider.
---
---```lua
---local rows = { { "a", 1 }, { "b", 5 }, { "a", 2 }, { "b", 6 } }
---local net = radial.rbf(radial.dataset(rows, { names = { "plan", "y" }, target = "y" }))
---print(net:unseen { plan = "c" }.plan)
---```
---@param x radial.Rows
---@return table<string, integer> counts
function net:unseen(x) end

---Counts, by column, the numbers and dates that lie far outside the training rows, as a typo would.
---
---```lua
---local net = radial.rbf(radial.noisy_xor { n = 80 }, { units = 4 })
---print(net:outlying { 0.5, 500 }.x2)
---```
---@param x radial.Rows
---@return table<string, integer> counts
function net:outlying(x) end

---@class radial.ForecastOptions
---@field future? radial.Dataset # The outside inputs for the rows ahead, from the first on.

---Gives the next `steps` rows of a series. The network must have been fitted on `data:lagged` rows.
---
---The one column has the name of the series. doc/forecasting.md has more.
---
---```lua
---local series = radial.mackey_glass { n = 200 }
---local net = radial.rbf(series:lagged { lags = { 17, 0 } }, { units = 5 })
---print(radial.tabulate(net:forecast(series, 3)))
---```
---@param series radial.Dataset
---@param steps integer
---@param options? radial.ForecastOptions
---@return radial.Dataset
function net:forecast(series, steps, options) end

---Writes a model file, which `radial.load` opens. doc/model-files.md gives the format.
---
---```lua
---radial.rbf(radial.noisy_xor { n = 80 }, { units = 4 }):save("xor.json")
---```
---@param path string
function net:save(path) end

---Writes one C99 file that predicts, and needs only libm. See doc/model-files.md.
---
---```lua
---radial.rbf(radial.noisy_xor { n = 80 }, { units = 4 }):export("xor.c")
---```
---@param path string
function net:export(path) end

---Frees the network now, as a `<close>` variable does. The collector would do so later.
---
---```lua
---radial.rbf { centers = { { 0 } }, widths = 1, weights = { 2 } }:close()
---```
function net:close() end
