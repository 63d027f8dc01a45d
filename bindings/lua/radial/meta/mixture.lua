---@meta _
-- luacheck: globals radial

---@class radial.Step
---@field method string
---@field iteration integer
---@field size integer # Components or units.
---@field score number # What the method optimises.
---@field seconds number

---@class radial.FitOptions
---@field seed? integer # Default: 1.
---@field iterations? integer # The most that may run. Default: the method's own.
---@field tolerance? number # The gain below which the fit ends; 0 runs all iterations.
---@field time_limit? number # Seconds, after which the best model so far is returned.
---`false` measures distance in the data's own units. That is the default for methods that only
---place centres, and for networks with `"lms"`, a fixed `width` or `centers = "all"`.
---@field scale? boolean
---Hears each step: its `method`, `iteration`, `size`, `score` and `seconds`. Returning `false`
---ends the fit with the best model so far.
---@field on_step? fun(step: radial.Step): boolean?

---How a model came about. Methods add fields of their own.
---@class radial.Report
---@field method string
---@field iterations integer
---@field converged boolean
---@field seconds number
---@field history number[] # The score at each step.
---@field candidates table[] # The sizes tried, with their scores.
---@field notes string[] # Columns left out, rows skipped, floors reached.
---@field note_codes { code: string, column: string? }[] # What each note is about, for programs.
---@field trace number[][][]? # In competitive learning, each unit's path. It is not saved.
---@field trace_steps number[]? # The step at each point of those paths.
---@field expelled integer[]? # The units among them that were dropped, or own no row.
---@field [string] any

---@alias radial.MixtureMethod
---| "harmony" # The default: searches over the number of components and their shape.
---| "em" # Expectation-maximisation.
---| "byy" # The adaptive gradient rule of BYY harmony learning, which prunes from `start_k`.
---| "kmeans" # Lloyd's k-means.
---| "cl" # Competitive learning.
---| "fscl" # Frequency-sensitive competitive learning.
---| "rpcl" # Rival penalised competitive learning, which prunes from `start_k`.
---| "sbc" # Scatter-based clustering: K at the knee of the sphericity curve.
---| "lbfc" # Least biased fuzzy clustering.

---@alias radial.Covariance
---| "auto" # The default: chosen along with K.
---| "full" # Any, for each component.
---| "tied" # One, shared by all.
---| "diagonal" # Along the axes.
---| "spherical" # One variance for each component.

---@alias radial.Criterion
---| "harmony" # The default, for clusters.
---| "bic" # For densities.
---| "aic" # Akaike's criterion.
---| "icl" # Integrated completed likelihood.

---@alias radial.Schedule
---| "constant"
---| "linear" # To 0 at the last step.
---| "epoch" # As 1 / the epoch's number.
---| "sample" # As 1 / the step's number.

---@class radial.MixtureOptions: radial.FitOptions
---@field k? integer # The number of clusters. Default: chosen.
---@field max_k? integer # The most that may be chosen. Default: no limit.
---@field method? radial.MixtureMethod
---@field covariance? radial.Covariance
---@field criterion? radial.Criterion
---@field init? number[][]|radial.Mixture # Starting means, or a mixture. No other start is tried.
---@field starts? integer # How many starts to try.
---@field ridge? number # Added to every variance, in the data's units, in place of the chosen floor.
---@field start_k? integer # The surplus size from which `"byy"` and `"rpcl"` prune.
---@field prune? number # The share below which they, and `"lbfc"`, drop a component.
---@field rate? number # The online rules' first learning rate.
---@field schedule? radial.Schedule # How that rate falls.
---@field rival_rate? number # How hard `"rpcl"` pushes the rival away.
---@field clip? number # The longest step of a component in `"byy"`; 0 for no limit.
---@field safeguards? boolean # `false` runs `"byy"` as it was published.

---@class radial.MixtureParameters
---@field means number[][] # One row for each component.
---For each component a matrix, an array of variances, or one variance.
---@field covariances number|(number|number[]|number[][])[]
---@field weights? number[] # Default: equal.
---@field names? string[] # Of the inputs.
---Each component's cluster: from 1, in order; a last 0 is the background. Default: one each.
---@field clusters? integer[]

---Fits a Gaussian mixture, choosing the number of components; or makes one from its parameters.
---
---A mixture models the inputs and never sees the target. Missing cells are allowed. Giving
---`method`, `covariance` or `criterion` gives one Gaussian for each cluster and leaves text columns
---out. Methods that only place centres give equal weights and one shared variance, so that
---`mix:assign` picks the nearest centre. See doc/choosing-k.md, text-columns.md and methods.md.
---
---```lua
---local data = radial.noisy_xor()
---print(radial.mixture(data))
---print(radial.mixture(data, { method = "kmeans", k = 2 }))
---print(radial.mixture { means = { { 0 }, { 5 } }, covariances = { 1, 4 } })
---```
---@param data radial.Dataset
---@param options? radial.MixtureOptions
---@return radial.Mixture
---@overload fun(parameters: radial.MixtureParameters): radial.Mixture
function radial.mixture(data, options) end

---@class radial.Component
---@field cluster integer? # None for the background.
---@field background boolean # Whether it is the broad component that takes stray rows.
---@field weight number # They sum to 1.
---@field mean number[]
---@field covariance number[][]
---@field categories table<string, table<string, number>> # By text column, each level's share.

---A weighted sum of Gaussians, of which one or several make each cluster.
---
---A model finds its inputs in new data by column name, or by position where there are no names.
---A dataset in gives a dataset out. One row in (an array, or a table keyed by column name) gives
---plain Lua values out. doc/inference.md shows what a mixture can answer.
---
---```lua
---local mix = radial.mixture(radial.noisy_xor())
---print(mix.k, radial.inspect(mix.means))
---```
---@class radial.Mixture
---@field k integer # The number of clusters.
---@field inputs string[] # The numeric columns that it models.
---@field weights number[] # Of the clusters. They sum to 1.
---@field means number[][] # In ascending order, or that of `init`.
---@field covariances number[][][] # A full matrix for each cluster.
---By text column and cluster, each level's share: `mix.categories.plan[2].basic`.
---@field categories table<string, table<string, number>[]>
---@field components radial.Component[] # The Gaussians, cluster by cluster.
---@field report radial.Report
local mix = {}

---Gives the likeliest cluster of each row, as the column `cluster`.
---
---```lua
---local mix = radial.mixture(radial.noisy_xor())
---print(mix:assign { x1 = 0.9, x2 = 0.1 })
---```
---@param x radial.Rows
---@return any cluster
function mix:assign(x) end

---Gives the probability of each cluster for each row, as a column for each cluster.
---
---```lua
---local mix = radial.mixture(radial.noisy_xor())
---print(radial.inspect(mix:posterior { 0.5, 0.5 }))
---```
---@param x radial.Rows
---@return any probabilities
function mix:posterior(x) end

---Gives the natural logarithm of the density at each row, as the column `log_density`.
---
---```lua
---local normal = radial.mixture { means = { { 0 } }, covariances = 1 }
---print(math.exp(normal:log_density { 0 }))
---```
---@param x radial.Rows
---@return any log_density
function mix:log_density(x) end

---Gives the share of the model's own rows that are less likely than each row.
---
---The column is `tail_probability`. The background does not count, so a stray row is near 0.
---
---```lua
---local mix = radial.mixture(radial.noisy_xor())
---print(mix:tail_probability { 1, 0.1 }, mix:tail_probability { 1, 1 })
---```
---@param x radial.Rows
---@return any share
function mix:tail_probability(x) end

---Gives how odd each row is, as the column `anomaly`: near 0 for a usual row, and higher for an odder.
---
---It also ranks the rows that were fitted, and finds a small group of like faults.
---
---```lua
---local mix = radial.mixture(radial.noisy_xor())
---print(mix:anomaly { 1, 0.1 }, mix:anomaly { 1, 1 })
---```
---@param x radial.Rows
---@return any anomaly
function mix:anomaly(x) end

---Names the column without which each row would be least odd, as the column `blame`.
---
---It scores the rows again for each column, so give it only the odd rows of a large table.
---
---```lua
---print(radial.mixture(radial.noisy_xor()):blame { 1, 9 })
---```
---@param x radial.Rows
---@return any name
function mix:blame(x) end

---Fills each missing cell with its expected value or likeliest level, given the rest of its row.
---
---```lua
---local mix = radial.mixture(radial.noisy_xor())
---print(radial.inspect(mix:impute { 1, 0/0 }))
---```
---@param x radial.Rows
---@return any filled
function mix:impute(x) end

---@class radial.MixtureScores
---@field log_likelihood number # The mean per row.
---@field harmony number # The mean per row.
---@field bic number # Lower is better.
---@field aic number # Lower is better.
---@field icl number # Lower is better.
---@field within number # The trace of the scatter within clusters.
---@field between number # The trace of the scatter between them.
---@field sphericity number # within × between / (within + between).
---@field ari number? # The adjusted Rand index, if the target holds labels: 1 for the same groups.

---Scores the mixture on a dataset.
---
---```lua
---local data = radial.blobs { centers = { { 0, 0 }, { 2, 2 } } }
---print(radial.mixture(data):evaluate(data).ari)
---```
---@param data radial.Dataset
---@return radial.MixtureScores
function mix:evaluate(data) end

---@class radial.Scatter
---@field total number[][] # The sum of the other two.
---@field within number[][]
---@field between number[][]

---Gives the scatter matrices of the clusters on a dataset.
---
---```lua
---local data = radial.noisy_xor()
---print(radial.inspect(radial.mixture(data):scatter(data)))
---```
---@param data radial.Dataset
---@return radial.Scatter
function mix:scatter(data) end

---@class radial.SampleOptions
---@field seed? integer # Default: 1.

---Draws `n` random rows: the inputs, then the text columns.
---
---```lua
---print(radial.tabulate(radial.mixture(radial.noisy_xor()):sample(3, { seed = 7 })))
---```
---@param n integer
---@param options? radial.SampleOptions
---@return radial.Dataset
function mix:sample(n, options) end

---Gives the mixture over the other inputs, once some are known.
---
---```lua
---local mix = radial.mixture(radial.noisy_xor())
---print(radial.inspect(mix:given { x1 = 0 }.weights))
---```
---@param values table<string, number|string>
---@return radial.Mixture
function mix:given(values) end

---Gives the mixture over some of the inputs.
---
---```lua
---print(radial.mixture(radial.noisy_xor()):marginal { "x2" })
---```
---@param names string[]
---@return radial.Mixture
function mix:marginal(names) end

---Writes a model file, which `radial.load` opens. doc/model-files.md gives the format.
---
---```lua
---radial.mixture(radial.noisy_xor()):save("clusters.json")
---```
---@param path string
function mix:save(path) end

---Writes one C99 file that assigns and scores rows, and needs only libm. See doc/model-files.md.
---
---```lua
---radial.mixture(radial.noisy_xor()):export("clusters.c")
---```
---@param path string
function mix:export(path) end

---Frees the mixture now, as a `<close>` variable does. The collector would do so later.
---
---```lua
---radial.mixture(radial.noisy_xor()):close()
---```
function mix:close() end
