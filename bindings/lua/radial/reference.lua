-- The annotations in meta/, read as a reference: for `help`, Tab completion and doc/reference.md.
local native = require("radial.native")
local radial = require("radial.core")

local reference = {}

---@class radial.reference.Field
---@field name string
---@field type string
---@field text string

---@class radial.reference.Entry a function, a class or an alias
---@field name string
---@field text string paragraphs
---@field example string?
---@field fields radial.reference.Field[] a class's own fields, or an alias's values
---@field parent string?
---@field variable string? what the methods of a class are written after
---@field signatures { parameters: radial.reference.Field[], results: string[] }[]

---The functions, and the classes that have them, under each heading.
---@type { title: string, part: string, entries: radial.reference.Entry[] }[]
reference.sections = {
    { title = "The module", part = "module", entries = {} },
    { title = "Datasets", part = "dataset", entries = {} },
    { title = "Mixtures", part = "mixture", entries = {} },
    { title = "Networks", part = "rbf", entries = {} },
    { title = "Judging and explaining", part = "evaluation", entries = {} },
    { title = "Series", part = "series", entries = {} },
    { title = "Experiments and plots", part = "experiments", entries = {} },
}

---@type table<string, radial.reference.Entry>
reference.entries = {}

reference.CLASS_OF = { dataset = "radial.Dataset", mixture = "radial.Mixture", rbf = "radial.Rbf" }
local TYPE_OF = { data = "dataset", mix = "mixture", net = "rbf" }

---@param text string such as `name? type # comment`
---@param above string[] the comment lines before it
---@return radial.reference.Field
local function read_field(text, above)
    local declared, comment = text:match("^(.-) # (.*)")
    local name, type = (declared or text):match("^([^%s?:]+)%S*%s*(.*)")
    return { name = name, type = type, text = comment or table.concat(above, " ") }
end

---@type table<string, fun(entry: radial.reference.Entry, text: string, above: string[])>
local TAGS = {}

function TAGS.class(entry, text)
    entry.name, entry.parent = text:match("^[%w_.]+"), text:match(": (%S+)")
end

TAGS.alias = TAGS.class

function TAGS.field(entry, text, above)
    entry.fields[#entry.fields + 1] = text:find("^[^%[]") and read_field(text, above) or nil
end

function TAGS.param(entry, text)
    table.insert(entry.signatures[1].parameters, read_field(text, {}))
end

TAGS["return"] = function(entry, text)
    table.insert(entry.signatures[1].results, text)
end

function TAGS.overload(entry, text)
    local list, result = text:match("^fun%((.-)%): (.*)")
    local signature = { parameters = {}, results = { result } }
    for parameter in list:gmatch("[^, ][^,]*") do
        table.insert(signature.parameters, read_field(parameter, {}))
    end
    table.insert(entry.signatures, signature)
end

---@param block string lines with no empty one among them
---@return radial.reference.Entry
local function read_entry(block)
    local entry = { fields = {}, signatures = { { parameters = {}, results = {} } } }
    local above = {}
    for line in block:gmatch("[^\n]+") do
        local tag, text = line:gsub("^%-%-%-|", "---@field"):match("^%-%-%-@(%a+) ?(.*)")
        local comment = not tag and line:match("^%-%-%-(.*)")
        if comment then
            above[#above + 1] = comment
        else
            entry.text = entry.text or table.concat(above, "\n")
            if TAGS[tag] then
                TAGS[tag](entry, text, above)
            end
            entry.name = entry.name or line:match("^function ([%w_.:]+)")
            entry.variable = entry.variable or line:match("(%w+) = {}$")
            above = {}
        end
    end
    local prose, example = entry.text:match("^(.-)%s*```lua\n(.*)\n```")
    entry.text, entry.example = prose or entry.text, example
    return entry
end

for _, section in ipairs(reference.sections) do
    for block in (native.source("radial.meta." .. section.part) .. "\n"):gmatch("(.-)\n\n") do
        local entry = read_entry(block)
        if entry.name then
            reference.entries[entry.name] = entry
            section.entries[#section.entries + 1] = entry.example and entry
        end
    end
end

---@param class radial.reference.Entry
---@return radial.reference.Field[] fields its own, then those that it inherits
function reference.fields(class)
    local inherited = class.parent and reference.fields(reference.entries[class.parent]) or {}
    local fields = { table.unpack(class.fields) }
    return table.move(inherited, 1, #inherited, #fields + 1, fields)
end

---@param entry radial.reference.Entry
---@param first boolean whether the table is the first argument
---@return radial.reference.Field[] options the keys of the table that the function takes there
function reference.options(entry, first)
    for _, signature in ipairs(entry.signatures) do
        for i, parameter in ipairs(signature.parameters) do
            local class = reference.entries[parameter.type]
            if class and class.fields[1] and not class.variable and (i == 1) == first then
                return reference.fields(class)
            end
        end
    end
    return {}
end

---@param field radial.reference.Field
---@return radial.reference.Field[] values of an alias that lists them, named with their quotes
function reference.values(field)
    local alias = reference.entries[field.type]
    return alias and alias.fields[1] and alias.fields[1].name:find('^"') and alias.fields or {}
end

---@param value any
---@return radial.reference.Entry? entry for a function, an object or the module
function reference.entry_of(value)
    if value == radial or radial.type(value) then
        return reference.entries[reference.CLASS_OF[radial.type(value)] or "radial"]
    end
    for _, section in ipairs(reference.sections) do
        for _, entry in ipairs(section.entries) do
            local owner, member = entry.name:match("^(%a+)[.:]([%w_]+)$")
            local holder = owner == "radial" and radial or native.methods[TYPE_OF[owner]]
            if value ~= nil and holder and holder[member] == value then
                return entry
            end
        end
    end
end

return reference
