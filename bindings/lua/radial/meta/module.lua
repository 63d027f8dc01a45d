---@meta radial
-- luacheck: globals radial
-- The files of this folder are never run. Editors read them, and so do `help`, Tab completion and
-- `make reference`, which writes doc/reference.md.

---`require "radial"` in any Lua 5.4; already the global `radial` in the `radial` interpreter.
---
---There are three kinds of object: dataset, mixture and rbf. None ever changes: each operation
---returns a new one. A call takes its data first, then one optional table of options. Every
---failure raises an error that names the cause and the place. Indices start at 1, results are in
---the data's own units, and the same data, options and seed give the same bits on any number of
---threads.
---
---```lua
---local data = radial.noisy_xor()
---print(radial.mixture(data))
---```
---@class radial
---@field version string # Such as `"0.2.0"`.
radial = {}

---A column's name, or its position.
---@alias radial.Column string|integer

---A dataset; or one row, as an array, a table keyed by column name, or the value of a lone input.
---@alias radial.Rows any

---@class radial.Roles
---@field target? radial.Column|radial.Column[]|false # What is to be predicted, or compared with.
---@field inputs? radial.Column|radial.Column[] # What models see. Default: the other columns.
---A column of row weights, or an array of them. Only their ratios matter.
---@field weights? radial.Column|number[]|false
---@field ignore? radial.Column|radial.Column[] # Columns that stay in the table, but in no role.
---@field dates? "day-first"|"month-first"|"year-first" # How to read a date such as 01/02/03.

---@class radial.ReadOptions: radial.Roles
---@field separator? string # Between cells; `" "` for aligned columns. Default: found from the file.
---@field decimal? "."|"," # The decimal mark. Default: found from the file.
---@field header? boolean # Whether the first row holds names. Default: found from the file.
---@field skip? integer # Lines to pass over at the top, where titles are not recognised.
---@field encoding? string # Any that iconv knows, such as `"cp1252"`. Default: UTF-8.
---`"text"` or `"number"` for every column, or a table of these keyed by column.
---@field types? "text"|"number"|table<radial.Column, string>
---@field missing? (string|number)[] # Further marks of a missing cell, such as -999.
---The columns in which a stray word or the like is an error; any other is then read as text.
---Default: those that are given a role, or left in one.
---@field used? radial.Column[]
---@field unused? radial.Column[] # The opposite list. Neither changes a role.
---The model that the rows are for. Only its inputs count as used, and get the types that it knows.
---@field model? radial.Mixture|radial.Rbf

---Reads a text table or a NumPy `.npy` file.
---
---The separator, decimal mark, header, title lines and missing cells are worked out; where a file
---is ambiguous, the error names the option that settles it. The path `"-"` is standard input.
---doc/tables.md has the details.
---
---```lua
---radial.noisy_xor():write("xor.csv")
---print(radial.read("xor.csv", { target = "y" }))
---```
---@param path string
---@param options? radial.ReadOptions
---@return radial.Dataset
function radial.read(path, options) end

---Reads a file of any size a chunk of rows at a time, for a `for` loop.
---
---It takes the options of `radial.read`.
---
---```lua
---radial.noisy_xor():write("xor.csv")
---for chunk in radial.chunks("xor.csv") do print(#chunk) end
---```
---@param path string
---@param options? radial.ReadOptions
---@return fun(): radial.Dataset?
function radial.chunks(path, options) end

---Opens a file to be written a chunk of rows at a time, in the formats of `data:write`.
---
---```lua
---local writer <close> = radial.writer("xor.npy")
---for seed = 1, 3 do writer:add(radial.noisy_xor { seed = seed }) end
---writer:finish()
---```
---@param path string
---@return radial.Writer
function radial.writer(path) end

---@class radial.DatasetOptions: radial.Roles
---@field names? string[] # Of the columns. Default: `x1`, `x2`, ...

---Makes a dataset from an array of rows, or from an array of values as one column.
---
---A column holds numbers or text. Write `0/0` for a missing cell.
---
---```lua
---local rows = { { 1.5, "small" }, { 0/0, "small" }, { 9, "large" } }
---print(radial.dataset(rows, { names = { "size", "kind" }, target = "kind" }))
---```
---@param rows table
---@param options? radial.DatasetOptions
---@return radial.Dataset
function radial.dataset(rows, options) end

---@class radial.MackeyGlassOptions
---@field n? integer # Rows. Default: 1200.
---@field tau? integer # The delay. Default: 17.
---@field a? number # Default: 0.2.
---@field b? number # Default: 0.1.
---@field x0? number # The first value. Default: 1.2.
---@field history? number # Every value before the first. Default: 0.
---@field continuous? boolean # Integrate the delay equation instead of iterating the map.

---Generates the chaotic Mackey-Glass series, as one column `x`.
---
---Row i holds x(i - 1), where x(t + 1) = (1 - b) x(t) + a x(t - tau) / (1 + x(t - tau)^10).
---
---```lua
---print(radial.mackey_glass { n = 500 }:row(500)[1])
---```
---@param options? radial.MackeyGlassOptions
---@return radial.Dataset
function radial.mackey_glass(options) end

---@class radial.NoiseOptions
---@field n? integer # Rows; the centres take turns. Default: 400.
---@field sd? number # Of the Gaussian noise. Default: 0.2.
---@field seed? integer # Default: 1.

---Generates noisy XOR: inputs `x1` and `x2`, and the target `y`.
---
---`y` is 1 around (1, 0) and (-1, 0), and 0 around (0, 1) and (0, -1).
---
---```lua
---print(radial.noisy_xor { n = 200, sd = 0.3 })
---```
---@param options? radial.NoiseOptions
---@return radial.Dataset
function radial.noisy_xor(options) end

---@class radial.BlobOptions: radial.NoiseOptions
---@field centers number[][] # One row for each cluster.

---Generates round clusters: inputs `x1`, `x2`, ... and the target `label`.
---
---```lua
---print(radial.blobs { centers = { { 0, 0 }, { 3, 1 } }, n = 100, sd = 0.5 })
---```
---@param options radial.BlobOptions
---@return radial.Dataset
function radial.blobs(options) end

---Opens what `mix:save` or `net:save` wrote. Loading runs no code.
---
---```lua
---radial.mixture(radial.noisy_xor()):save("xor.json")
---print(radial.load("xor.json"))
---```
---@param path string
---@return radial.Mixture|radial.Rbf
function radial.load(path) end

---Gives the number of threads in use, after setting it to `count` if that is given.
---
---It starts as the number of cores, or `OMP_NUM_THREADS`. Results do not depend on it.
---
---```lua
---print(radial.threads())
---```
---@param count? integer
---@return integer
function radial.threads(count) end

---Gives monotonic wall time in seconds.
---
---```lua
---local started = radial.clock()
---radial.mackey_glass { n = 10000 }
---print(radial.clock() - started)
---```
---@return number
function radial.clock() end

---Gives the number of bytes that the engine holds for this Lua state.
---
---```lua
---print(radial.memory())
---```
---@return integer
function radial.memory() end

---Names the vector instructions in use: the widest available, or `RADIAL_ISA` if that is narrower.
---
---```lua
---print(radial.instruction_set())
---```
---@return "baseline"|"avx2"|"avx512"
function radial.instruction_set() end

---Names the kind of a radial object, and gives nil for any other value.
---
---```lua
---print(radial.type(radial.noisy_xor()), radial.type(42))
---```
---@param value any
---@return "dataset"|"mixture"|"rbf"|nil
function radial.type(value) end

---Prints the reference entry for a function, an object or a name.
---
---Any other word is looked for in all the entries. In the interpreter this is also plain `help`.
---
---```lua
---radial.help(radial.blobs)
---radial.help("split")
---```
---@param thing? any
function radial.help(thing) end

return radial
