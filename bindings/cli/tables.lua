-- Reading tables and naming their columns, as the shipped scripts' options say.
local cause = require("radial.validation").cause

local tables = {}

local MOST_NAMES_SHOWN = 40

-- The options that name columns which a command reads.
local COLUMN_OPTIONS = { "inputs", "target", "weights", "groups", "time", "by" }

---@param given table
---@param options string[]
---@return string[] names that those options may mean
local function named_columns(given, options)
    local names = {}
    for _, option in ipairs(options) do
        local words = type(given[option]) == "string" and { given[option] } or given[option] or {}
        table.move(words, 1, #words, #names + 1, names)
        table.move(words.whole or {}, 1, #(words.whole or {}), #names + 1, names)
    end
    return names
end

---@param given table
---@param model? radial.Mixture|radial.Rbf that the rows are for
---@return radial.ReadOptions
function tables.read_options(given, model)
    local types
    for _, item in ipairs(given.types or {}) do
        local column, type = item:match("^(.*)=(.*)$")
        if not column then
            error(("--types takes COLUMN=text or COLUMN=number, not '%s'"):format(item))
        end
        types = types or {}
        types[math.tointeger(tonumber(column)) or column] = type
    end
    local used = (given.inputs or model) and named_columns(given, COLUMN_OPTIONS) or nil
    return {
        separator = given.separator == "\\t" and "\t" or given.separator,
        decimal = given.decimal,
        header = given.header,
        skip = given.skip,
        encoding = given.encoding,
        missing = given.missing,
        types = types,
        dates = given.dates,
        used = given.used or used,
        unused = given.ignore and named_columns(given, { "ignore" }),
        model = model,
    }
end

---@param data radial.Dataset
---@param word string a column's name, that in another letter case, or else its position
---@return string name
function tables.column(data, word)
    local names, alike = data.names, {}
    for _, name in ipairs(names) do
        if name == word then
            return name
        end
        alike[#alike + 1] = name:lower():match("^%s*(.-)%s*$") == word:lower() and name or nil
    end
    if #alike == 1 then
        return alike[1]
    end
    local shown = table.concat(names, ", ", 1, math.min(#names, MOST_NAMES_SHOWN))
        .. (#names > MOST_NAMES_SHOWN and ", ..." or "")
    return names[tonumber(word)] or error(("there is no column '%s', only %s"):format(word, shown))
end

---@param data radial.Dataset
---@param words any what an option gave: one column, or a list
---@return string[]? names
function tables.columns(data, words)
    local names, is_name = {}, {}
    for _, name in ipairs(data.names) do
        is_name[name] = true
    end
    for _, word in ipairs(type(words) == "string" and { words } or words and words.whole or {}) do
        local is_one = is_name[word] or word == words
        for item in word:gmatch(is_one and ".+" or "%s*([^,]*[^,%s])") do
            names[#names + 1] = is_name[item] and item or tables.column(data, item)
        end
    end
    return words and names
end

---Applies --target, --weights, --inputs and --ignore.
---@param data radial.Dataset
---@param given table
---@return radial.Dataset
function tables.with_roles(data, given)
    data = data:with({
        target = tables.columns(data, given.target),
        weights = tables.columns(data, given.weights),
        inputs = tables.columns(data, given.inputs),
    })
    return data:with({ ignore = tables.columns(data, given.ignore) })
        :with({ target = data.targets, weights = data.weights })
end

---@param path string
---@param given table
---@param model? radial.Mixture|radial.Rbf that the rows are for
---@return radial.Dataset
function tables.read(path, given, model)
    local data = radial.read(path, tables.read_options(given, model))
    local fits, result = pcall(tables.with_roles, data, given)
    return fits and result or error(model and path .. ": " .. cause(result) or result, 0)
end

---@param message any an error about a chunk
---@param rows_before integer
---@return string
local function in_whole_table(message, rows_before)
    return (
        message:gsub("%f[%a]row (%d+)", function(row)
            return "row " .. tonumber(row) + rows_before
        end, 1)
    )
end

---Passes a table from one file to another, holding a chunk of its rows at a time.
---@param from string
---@param given table
---@param to string
---@param transform fun(chunk: radial.Dataset): radial.Dataset
---@param model? radial.Mixture|radial.Rbf that the rows are for
function tables.stream(from, given, to, transform, model)
    local writer <close> = radial.writer(to)
    local done = 0
    for chunk in radial.chunks(from, tables.read_options(given, model)) do
        local ok, result = pcall(transform, chunk)
        if not ok then
            error(in_whole_table(result, done), 0)
        end
        writer:add(result)
        done = done + #chunk
        result:close()
        chunk:close()
    end
    writer:finish()
end

---Adds the columns of `more`, and replaces none.
---@param data radial.Dataset
---@param more radial.Dataset
---@param suffix string for the names that are taken
---@return radial.Dataset
function tables.join(data, more, suffix)
    local taken, clashes = {}, false
    for _, name in ipairs(data.names) do
        taken[name] = true
    end
    for _, name in ipairs(more.names) do
        clashes = clashes or taken[name]
    end
    if not clashes then
        return data:add(more)
    end
    for _, name in ipairs(more.names) do
        local free = name
        while taken[free] do
            free = free .. suffix
        end
        taken[free] = true
        data = data:add({ [free] = more:columns({ name }) })
    end
    return data
end

return tables
