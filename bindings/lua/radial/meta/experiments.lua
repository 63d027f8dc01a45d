---@meta _
-- luacheck: globals radial

---@class radial.ValidationOptions: radial.Decision
---@field folds? integer # Default: 5.
---@field hold_out? number # A share of the rows: makes one fold of that size instead.
---@field groups? radial.Column # Rows that agree in it stay in one fold.
---@field time? radial.Column # Of numbers or dates: as `ordered`, in the order of this column.
---@field seed? integer # Of the shuffle. Default: 1.
---Keep the rows in order and train only on those before each test fold, as a series needs.
---@field ordered? boolean

---Estimates how a way of fitting scores on rows that it has not seen.
---
---`fit` gets the training rows of each fold and returns a model. The results are the mean over the
---folds of each number that the model's `evaluate` gives, and then the scores of each fold.
---The classes of a target are spread evenly over the folds. A network cannot score a row of a class
---that it has not seen: `unscored` counts any such rows.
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
---@return table<string, any> means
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
---| "series" # Its columns against the row, or against the numbers or dates of `x`.
---| "histogram" # One of its columns.
---| "clusters" # A mixture's rows by cluster, each outlined at two standard deviations of its components.
---| "trace" # The paths of the centres in competitive learning.
---| "regions" # A model's decision regions, or a network's output as a shade.
---| "curve" # A network's output along one input.
---| "effect" # Its mean output at each value of one input, as `net:effect` gives it.
---| "roc" # A classifier's recall against its false positive rate.
---| "calibration" # How often a class occurs against its predicted probability.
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
---@field by? string|string[] # With `forecast`: the columns that name each series. Six are drawn.
---@field title? string
---@field xlabel? string
---@field ylabel? string
---@field xrange? number[] # The lower and upper end of the axis.
---@field yrange? number[]
---@field width? integer # In pixels, which a PNG doubles; in the terminal, characters.
---@field height? integer

---Draws a dataset or a model, with gnuplot. Large data is thinned to 4,000 rows.
---
---Rows that are far out are marked at the edge, unless `xrange` or `yrange` is given.
---
---```lua
---local data = radial.noisy_xor()
---radial.plot(radial.mixture(data), { data = data, file = "clusters.svg" })
---```
---@param thing any
---@param options? radial.PlotOptions
function radial.plot(thing, options) end

---@class radial.ReportOptions: radial.Decision
---@field data? radial.Dataset # A mixture's rows, or rows that a network has not seen.
---@field file? string # Without it, the page is returned.
---@field title? string
---@field forecast? table # With the first result of `radial.forecast`: its second.

---Writes one HTML page about a mixture, a network or a forecast, to hand to a colleague.
---
---The page holds its pictures, runs no script and fetches nothing. It does not need gnuplot.
---
---```lua
---local data = radial.noisy_xor()
---radial.report(radial.mixture(data), { data = data, file = "clusters.html" })
---```
---@param model any
---@param options radial.ReportOptions
---@return string? page
function radial.report(model, options) end
