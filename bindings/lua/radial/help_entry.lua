-- What is said about one reference entry, in blocks that `help` and doc/reference.md each lay out.
local reference = require("radial.reference")

local help_entry = {}

---@class radial.help_entry.Block
---@field text string? a paragraph of Markdown
---@field code string?
---@field heading string? of the items
---@field items { name: string, type: string, text: string, values: radial.reference.Field[] }[]?

local PLAIN_NAMES = { Column = "column", Report = "table", Step = "table" }

---@param type string as annotated
---@return string
local function plain(type)
    return (
        type:gsub("radial%.(%u%a*)", function(name)
            local entry = reference.entries["radial." .. name]
            return PLAIN_NAMES[name]
                or entry.variable and name:lower()
                or #reference.values({ name = name, type = entry.name, text = "" }) > 0 and "string"
                or "table"
        end)
    )
end

---@param entry radial.reference.Entry
---@return string title the name under which a user looks for it
function help_entry.title(entry)
    return entry.variable and entry.name ~= "radial" and plain(entry.name) or entry.name
end

---@param entry radial.reference.Entry
---@return string
function help_entry.summary(entry)
    local paragraph = entry.text:gsub("\n\n.*", ""):gsub("\n", " ")
    return paragraph:match("^(.-%.) %u") or paragraph
end

---@param entry radial.reference.Entry
---@return string[] usages how the function is called, and what it returns
function help_entry.usages(entry)
    local usages = {}
    for i, signature in ipairs(entry.variable and {} or entry.signatures) do
        local names = {}
        for j, parameter in ipairs(signature.parameters) do
            names[j] = parameter.name
        end
        local results = {}
        for j, result in ipairs(signature.results) do
            results[j] = result:match(" ([%l_]+)$") or plain(result):gsub("^fun%(.*", "iterator")
        end
        usages[i] = ("%s(%s)"):format(entry.name, table.concat(names, ", "))
            .. (results[1] and " -> " .. table.concat(results, ", ") or "")
    end
    return usages
end

---@param blocks radial.help_entry.Block[]
---@param heading string
---@param class radial.reference.Entry
local function add_fields(blocks, heading, class)
    local items = {}
    for i, field in ipairs(reference.fields(class)) do
        local type = plain(field.type):gsub("^fun%(.*", "function")
        items[i] = { name = field.name, type = type, text = field.text }
        items[i].values = reference.values(field)
    end
    blocks[#blocks + 1] = #items > 0 and { heading = heading, items = items } or nil
end

---@param blocks radial.help_entry.Block[]
---@param entry radial.reference.Entry
local function add_tables(blocks, entry)
    local function add(heading, type)
        local class = reference.entries[type:match(".*(radial%.%a+)")]
        if class and not class.variable then
            add_fields(blocks, heading, class)
        end
    end
    for _, signature in ipairs(entry.signatures) do
        for _, parameter in ipairs(signature.parameters) do
            add(parameter.name, parameter.type)
        end
        for _, result in ipairs(signature.results) do
            add("result", result)
        end
    end
    add_fields(blocks, "fields", entry)
    for _, field in ipairs(entry.fields) do
        add(field.name, field.type)
    end
end

---@param entry radial.reference.Entry
---@return radial.help_entry.Block[]
function help_entry.blocks(entry)
    local blocks = {}
    for paragraph in (entry.text .. "\n\n"):gmatch("(.-)\n\n") do
        blocks[#blocks + 1] = { text = paragraph }
    end
    add_tables(blocks, entry)
    blocks[#blocks + 1] = { code = entry.example }
    return blocks
end

return help_entry
