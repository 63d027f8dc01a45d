---@meta _
-- luacheck: globals radial

---@class radial.ValidationOptions
---@field folds? integer # Default: 5.
---@field seed? integer # Of the shuffle. Default: 1.
---Keep the rows in order and train only on those before each test fold, as a series needs.
---@field ordered? boolean

---Estimates how a way of fitting scores on rows that it has not seen.
---
---`fit` gets the training rows of each fold and returns a model. The results are the mean over the
---folds of each number that the model's `evaluate` gives, and then the scores of each fold.
---A network cannot score a row whose text or class it has not seen: `unscored` counts any such rows.
---
---```lua
---local scores = radial.cross_validate(radial.noisy_xor { n = 100 }, function(train)
---    return radial.rbf(train, { units = 4 })
---end)
---print(scores.rmse)
---```
---@param data radial.Dataset
---@param fit fun(train: radial.Dataset): radial.Mixture|radial.Rbf
---@param options? radial.ValidationOptions
---@return table<string, number> means
---@return table[] folds
function radial.cross_validate(data, fit, options) end

---@class radial.CompareOptions
---@field seeds? integer|integer[] # How many, counting from 1, or which. Default: 5.

---Runs each of several settings with each of several seeds, and sums up the results.
---
---`run` gets a copy of a setting with `seed` filled in, and returns a table of numbers; `true` and
---`false` count as 1 and 0. The result prints as a table. It has a row for each setting, holding
---its description as `setting`, the mean of each number, its standard deviation as `NAME_sd`, and
---the mean `seconds` of a run.
---
---```lua
---local data = radial.noisy_xor { sd = 0.3 }
---print(radial.compare({ { k = 2 }, { k = 4, covariance = "spherical" } }, function(options)
---    return { bic = radial.mixture(data, options):evaluate(data).bic }
---end, { seeds = 3 }))
---```
---@param settings table[]
---@param run fun(options: table): table<string, any>
---@param options? radial.CompareOptions
---@return table[]
function radial.compare(settings, run, options) end

---@class radial.TableOptions
---The headings of arrays, or the keys to show of records. Default: all keys, those of texts first.
---@field columns? string[]
---@field digits? integer # Significant digits. Default: 4.

---Lays out a dataset, or an array of rows, as text in aligned columns.
---
---A row is an array or a record.
---
---```lua
---print(radial.tabulate { { method = "em", score = 0.91234 }, { method = "byy", score = 0.9 } })
---print(radial.tabulate({ { 1, 2 }, { 3, 4 } }, { columns = { "a", "b" } }))
---```
---@param rows table[]|radial.Dataset
---@param options? radial.TableOptions
---@return string
function radial.tabulate(rows, options) end

---Gives any value as text for a person, with tables opened up and long ones cut short.
---
---```lua
---print(radial.inspect(radial.mixture(radial.noisy_xor(), { k = 1 }).report))
---```
---@param value any
---@return string
function radial.inspect(value) end

---@alias radial.PlotKind
---| "scatter" # A dataset's rows, coloured by the target.
---| "series" # Its columns against the row.
---| "histogram" # One of its columns.
---| "clusters" # A mixture's rows by cluster, with ellipses at two standard deviations.
---| "trace" # The paths of the centres in competitive learning.
---| "regions" # A model's decision regions, or a network's output as a shade.
---| "curve" # A network's output along one input.
---| "prediction" # Observed and predicted values against the row.
---| "parity" # Predicted against observed values.
---| "scores" # The candidates' scores against their size; `y` names another of their fields.
---| "learning" # The score at each iteration.

---@class radial.PlotOptions
---@field data? radial.Dataset # The rows to show with a model.
---@field kind? radial.PlotKind # Default: what suits the thing.
---@field file? string # Ending in `.svg`, `.png` or `.pdf`. Default: the terminal.
---@field x? radial.Column # Of many inputs, the two that best part the groups are the default.
---@field y? radial.Column
---@field forecast? radial.Dataset # Rows to draw after the end of a series.
---@field title? string
---@field xlabel? string
---@field ylabel? string
---@field xrange? number[] # The lower and upper end of the axis.
---@field yrange? number[]
---@field width? integer # In pixels, which a PNG doubles; in the terminal, characters.
---@field height? integer

---Draws a dataset or a model, with gnuplot. Large data is thinned to 4,000 rows.
---
---```lua
---local data = radial.noisy_xor()
---radial.plot(radial.mixture(data), { data = data, file = "clusters.svg" })
---```
---@param thing any
---@param options? radial.PlotOptions
function radial.plot(thing, options) end
