---@meta _

---Named columns of numbers or text, each in a role: input, target, weights or none.
---
---`#data` is the number of rows. Subsets and changes of role share the cells of the original, so
---they cost almost nothing.
---
---```lua
---local data = radial.noisy_xor()
---print(#data, data.inputs[1], data.targets[1])
---```
---@class radial.Dataset
---@field names string[] # Of all the columns.
---@field inputs string[] # The columns that models see.
---@field targets string[] # The columns to be predicted, or compared with.
---@field weights string? # The column of row weights.
---@operator len: integer
local data = {}

---Gives one row as an array. A missing cell is NaN.
---
---```lua
---print(table.unpack(radial.noisy_xor():row(1)))
---```
---@param i integer
---@return any[]
function data:row(i) end

---Gives the line of its text file on which a row starts, also in a subset; otherwise nil.
---
---```lua
---radial.noisy_xor():write("xor.csv")
---print(radial.read("xor.csv"):slice(10):line(1))
---```
---@param i integer
---@return integer?
function data:line(i) end

---Gives one column as an array. A missing cell is NaN.
---
---```lua
---print(math.max(table.unpack(radial.noisy_xor():column("x1"))))
---```
---@param column radial.Column
---@return any[]
function data:column(column) end

---@class radial.ColumnSummary
---@field name string
---@field type "number"|"text"
---@field role "input"|"target"|"weights"|"unused"
---@field missing integer # The count of missing cells.
---@field levels integer? # The count of different texts.
---@field mean number?
---@field sd number?
---@field min number?
---@field max number?

---Gives statistics for each column, as an array that can also be indexed by name.
---
---```lua
---local summary = radial.noisy_xor():summary()
---print(summary.x1.sd)
---print(radial.tabulate(summary))
---```
---@return table<radial.Column, radial.ColumnSummary> summaries
function data:summary() end

---Gives the same columns in other roles.
---
---A former target becomes an input only if `inputs` names it. `false` clears a role.
---
---```lua
---print(radial.noisy_xor():with { target = "x2", inputs = { "x1", "y" } })
---```
---@param roles radial.Roles
---@return radial.Dataset
function data:with(roles) end

---Adds columns as further inputs, or replaces those of the same name.
---
---Each comes from an array, a dataset, or a function of the row (keyed by name and position) and
---its number. A dataset in place of the table adds all its columns.
---
---```lua
---local data = radial.noisy_xor()
---print(data:add { radius = function(row) return math.sqrt(row.x1 ^ 2 + row.x2 ^ 2) end })
---print(data:add(radial.mixture(data):assign(data)))
---```
---@param columns table<string, function|table|radial.Dataset>|radial.Dataset
---@return radial.Dataset
function data:add(columns) end

---Keeps the rows that pass a test, which gets the row (keyed by name and position) and its number.
---
---```lua
---print(radial.noisy_xor():where(function(row) return row.x1 > 0 end))
---```
---@param test fun(row: table, i: integer): any
---@return radial.Dataset
function data:where(test) end

---Puts the rows of another dataset after these, matching columns by name.
---
---```lua
---print(radial.noisy_xor():append(radial.noisy_xor { seed = 2 }))
---```
---@param other radial.Dataset
---@return radial.Dataset
function data:append(other) end

---Keeps the rows from `first` to `last`, or to the end.
---
---```lua
---print(radial.tabulate(radial.noisy_xor():slice(1, 4)))
---```
---@param first integer
---@param last? integer
---@return radial.Dataset
function data:slice(first, last) end

---Picks rows by number, in any order and as often as they are listed.
---
---```lua
---print(radial.tabulate(radial.noisy_xor():rows { 7, 2, 2 }))
---```
---@param indices integer[]
---@return radial.Dataset
function data:rows(indices) end

---Picks columns by name or position, in the order given and with their roles.
---
---```lua
---print(radial.noisy_xor():columns { "y", 1 })
---```
---@param columns (string|integer)[]
---@return radial.Dataset
function data:columns(columns) end

---@class radial.OrderOptions
---@field shuffle? boolean # Put the rows in random order first. Default: false.
---@field seed? integer # Of the shuffle, which it needs. Default: 1.

---Cuts the rows in two. `size` is the count of rows in the first part, or their fraction.
---
---```lua
---local train, test = radial.noisy_xor():split(0.8, { shuffle = true })
---print(#train, #test)
---```
---@param size number
---@param options? radial.OrderOptions
---@return radial.Dataset train
---@return radial.Dataset test
function data:split(size, options) end

---Gives `k` pairs of training and test rows to a `for` loop. Each row is a test row once.
---
---```lua
---for train, test in radial.noisy_xor():folds(4) do print(#train, #test) end
---```
---@param k integer
---@param options? radial.OrderOptions
---@return fun(): radial.Dataset?, radial.Dataset?
function data:folds(k, options) end

---@class radial.LagOptions
---How many rows back each input lies; or a table of such lists by column, which brings in outside
---inputs, and where `true` leaves a list to be chosen. Default: chosen from the series.
---@field lags? integer[]|table<string, integer[]|true>
---@field horizon? integer # How many rows ahead the target lies. Default: 1.
---@field target? radial.Column # The series. Default: the target, or the only column of numbers.

---Turns a series into rows to learn from: inputs x(t - lag), and the target x(t + horizon).
---
---There is a row for every t that has them all, none missing, with the weight of the target's row.
---A network fitted on these can `net:forecast`.
---
---```lua
---local series = radial.dataset({ 1, 2, 3, 4, 5 }, { names = { "x" } })
---print(radial.tabulate(series:lagged { lags = { 1, 0 } }))
---```
---@param options? radial.LagOptions
---@return radial.Dataset
function data:lagged(options) end

---Writes CSV; with tabs if the path ends in `.tsv`, and in NumPy's format if it ends in `.npy`.
---
---Numbers read back exactly, and a cell that was read from text keeps that text. An old file is
---replaced whole or not at all. `"-"` is standard output.
---
---```lua
---radial.noisy_xor { n = 4 }:write("-")
---```
---@param path string
function data:write(path) end

---Frees the dataset now, as a `<close>` variable does. The collector would do so later.
---
---```lua
---radial.noisy_xor():close()
---```
function data:close() end

---A file that `radial.writer` has opened.
---
---```lua
---local writer <close> = radial.writer("-")
---print(writer)
---```
---@class radial.Writer
local writer = {}

---Writes more rows, which must have the columns of the first.
---
---```lua
---local writer <close> = radial.writer("xor.csv")
---writer:add(radial.noisy_xor())
---writer:finish()
---```
---@param rows radial.Dataset
function writer:add(rows) end

---Puts the file in place. Until then any old file stays as it was.
---
---```lua
---local writer <close> = radial.writer("xor.csv")
---writer:add(radial.noisy_xor())
---writer:finish()
---```
function writer:finish() end

---Gives up a file that is not finished, as a `<close>` variable does.
---
---```lua
---radial.writer("never.csv"):close()
---```
function writer:close() end
