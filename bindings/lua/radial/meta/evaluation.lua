---@meta _

---@class (partial) radial.Rbf
local net = {}

---@class (partial) radial.Mixture
local mix = {}

---@class radial.ClassOptions
---The class of interest. Of two, the default is the second, or the first if it has under 40% of the rows.
---@field class? string|number

---@class radial.Decision: radial.ClassOptions
---That class wins from this probability on, and below it the likeliest other one.
---@field threshold? number

---@class radial.RbfScores
---@field mse number? # Mean squared error; this and the next three are means over the targets.
---@field rmse number? # Its root.
---@field mae number? # Mean absolute error.
---@field r2 number? # The share of the variance explained.
---@field accuracy number? # For a classifier: the share of rows labelled rightly.
---@field log_loss number? # The mean of -log(probability of the true class).
---@field class string|number|nil # What the next four are about; without it, they are means over the classes.
---@field auc number? # The chance that a row of the class outranks one that is not.
---@field average_precision number? # The area under the curve of precision against recall.
---@field precision number? # The share of the rows given the class that have it.
---@field recall number? # The share of the rows that have the class that are given it.
---@field confusion integer[][]? # Counts of rows, by true class and then predicted class.
---@field classes (string|number)[]? # The order of those classes.
---@field rows integer # How many were scored.
---@field baseline table<string, number> # The scores of always giving the mean, or the classes' shares.

---Scores the network on a dataset that has its targets. doc/evaluation.md defines the scores.
---
---```lua
---local train, test = radial.noisy_xor { n = 160 }:split(0.5)
---print(radial.inspect(radial.rbf(train, { units = 4 }):evaluate(test)))
---```
---@param data radial.Dataset
---@param options? radial.Decision
---@return radial.RbfScores
function net:evaluate(data, options) end

---Gives what each threshold on a class's probability would do, the highest first.
---
---The columns are `threshold`, `precision`, `recall`, `false_positive_rate` and `selected`, the
---share of the rows that reach it. They hold the ROC curve. Of over a million rows, a sample
---gives the thresholds.
---
---```lua
---local data = radial.noisy_xor { n = 80, sd = 0.4 }
---local net = radial.rbf(data, { units = 4, task = "classify" })
---print(radial.tabulate(net:thresholds(data, { class = 1 }):slice(38, 42)))
---```
---@param data radial.Dataset
---@param options? radial.ClassOptions
---@return radial.Dataset
function net:thresholds(data, options) end

---@class radial.ExplainOptions
---@field rows? integer # The most to use, drawn at random. Default: one to eight thousand.
---@field seed? integer # Default: 1.

---@class radial.Importance
---@field name string
---@field importance number # The rise in mean squared error, or in log loss, when the column is shuffled.
---@field sd number # Its standard error.

---Tells which columns matter, the most important first. Give rows that the network has not seen.
---
---```lua
---local train, test = radial.noisy_xor { n = 160 }:add { noise = function() return math.random() end }:split(0.5)
---print(radial.tabulate(radial.rbf(train, { units = 4 }):importance(test)))
---```
---@param data radial.Dataset
---@param options? radial.ExplainOptions
---@return radial.Importance[]
function net:importance(data, options) end

---Gives a column's average effect: its values, and the mean prediction with every row set to each.
---
---Numbers and dates give up to 32 values in order, and texts their 100 commonest levels.
---A classifier gives each class's probability.
---
---```lua
---local data = radial.noisy_xor { n = 80 }
---print(radial.tabulate(radial.rbf(data, { units = 4 }):effect(data, "x1"):slice(1, 3)))
---```
---@param data radial.Dataset
---@param column radial.Column
---@param options? radial.ExplainOptions
---@return radial.Dataset effect
---@return "numbers"|"dates"|"levels" kind
function net:effect(data, column, options) end

---@class radial.DescribeOptions
---@field resamples? integer # Refits that measure stability; 0 for none. Default: 3.
---@field fit? radial.MixtureOptions # For those refits. Default: the method in the mixture's report.
---@field seed? integer # Default: 1.

---@class radial.Trait
---@field column string
---@field level string? # Of a text column.
---@field is_date boolean? # Then the next two are days from 1970.
---@field value number # The cluster's mean, or the level's share in it.
---@field overall number # The same over all rows.
---@field score number # The difference from the other rows, in standard deviations.

---@class radial.ClusterSummary
---@field cluster integer
---@field rows integer
---@field share number # Of the rows' weight.
---@field means table<string, number> # Of the rows that are assigned to it, by column.
---@field traits radial.Trait[] # What sets it apart, the strongest first.
---@field stability number? # Near 1 if it comes back when half the rows are fitted; under 0.6 it does not.

---@alias radial.Description radial.ClusterSummary[]|{ overall: radial.ClusterSummary }

---Describes each cluster by its rows. The result's field `overall` has the rows and means of all.
---
---Each cluster has `rows`, `share`, `means` by column, `stability`, and `traits`: records of `column`,
---`level`, `value`, `overall` and `score`. doc/evaluation.md defines them.
---
---```lua
---local data = radial.noisy_xor()
---local first = radial.mixture(data):describe(data)[1]
---print(first.rows, first.stability, radial.tabulate(first.traits))
---```
---@param data radial.Dataset
---@param options? radial.DescribeOptions
---@return radial.Description
function mix:describe(data, options) end
