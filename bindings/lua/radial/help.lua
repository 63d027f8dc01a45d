-- radial.help: the reference, laid out for a terminal.
local help_entry = require("radial.help_entry")
local reference = require("radial.reference")
local text = require("radial.text")

local WIDTH = 80

---@param paragraph string Markdown
---@param lead string what the first line starts with; the others are indented as far
---@return string
local function wrap(paragraph, lead)
    local lines, indent = { lead }, (" "):rep(text.width(lead))
    for word in paragraph:gsub("`", ""):gmatch("%S+") do
        local line = lines[#lines]
        if line == lead or text.width(line) + text.width(word) <= WIDTH then
            lines[#lines] = line .. word .. " "
        else
            lines[#lines + 1] = indent .. word .. " "
        end
    end
    return (table.concat(lines, "\n"):gsub(" +\n", "\n"):gsub(" +$", ""))
end

---@param items { name: string, text: string, type: string?, values: table? }[]
---@param indent string
---@return string
local function list(items, indent)
    local lines, widest = {}, 0
    for _, item in ipairs(items) do
        widest = math.max(widest, #item.name)
    end
    for _, item in ipairs(items) do
        local lead = indent .. item.name .. (" "):rep(widest - #item.name + 2)
        if item.values and item.values[1] then
            local values = list(item.values, (" "):rep(#lead))
            lines[#lines + 1] = item.text == "" and lead .. values:sub(#lead + 1)
                or wrap(item.text, lead) .. "\n" .. values
        else
            local shown = item.type and (item.text == "" or item.type:find('^"'))
            lines[#lines + 1] = wrap((shown and item.type .. " " or "") .. item.text, lead)
        end
    end
    return table.concat(lines, "\n")
end

---@param wanted fun(entry: radial.reference.Entry): any
---@return radial.reference.Entry[]
local function find(wanted)
    local found = {}
    for _, section in ipairs(reference.sections) do
        for _, entry in ipairs(section.entries) do
            found[#found + 1] = wanted(entry) and entry or nil
        end
    end
    return found
end

---@param entries radial.reference.Entry[]
---@return string
local function index(entries)
    local items = {}
    for i, entry in ipairs(entries) do
        items[i] = { name = help_entry.title(entry), text = help_entry.summary(entry) }
    end
    return list(items, "  ")
end

---@param entry radial.reference.Entry
---@return string
local function page(entry)
    local parts = { entry.variable and help_entry.title(entry) or nil }
    parts[1] = parts[1] or table.concat(help_entry.usages(entry), "\n")
    for _, block in ipairs(help_entry.blocks(entry)) do
        if block.code and entry.variable then
            parts[#parts + 1] = "functions:\n"
                .. index(find(function(other)
                    return not other.variable and other.name:match("^%a+") == entry.variable
                end))
        end
        parts[#parts + 1] = block.text and wrap(block.text, "")
            or block.items and block.heading .. ":\n" .. list(block.items, "  ")
            or "example:\n  " .. block.code:gsub("\n", "\n  ")
    end
    return table.concat(parts, "\n\n")
end

---@param entry radial.reference.Entry
---@param word string in lower case
---@return boolean
local function mentions(entry, word)
    return page(entry):gsub("\nfunctions:\n.*", ""):lower():find(word, 1, true) ~= nil
end

---@param word string
---@return string
local function look_up(word)
    local named = find(function(entry)
        return entry.name == word or entry.name:match("[%w_]+$") == word or entry.variable == word
    end)
    if #named == 1 then
        local class = reference.entries[reference.CLASS_OF[word]]
        local more = class and ('\n\nFor its methods: help("%s")'):format(class.variable)
        return page(named[1]) .. (more or "")
    end
    local found = named[1] and named
        or find(function(entry)
            return mentions(entry, word:lower())
        end)
    if #found == 0 then
        return ("Nothing in the reference mentions '%s'. help() lists it all."):format(word)
    end
    return #found == 1 and page(found[1]) or ("For '%s', see:\n%s"):format(word, index(found))
end

---@param thing any
return function(thing)
    local entry = reference.entry_of(thing)
    if thing == nil then
        print(page(reference.entries.radial))
        print('\nNext: help(radial.mixture), help("split"), or help(x) for any dataset or model.')
    elseif entry then
        print(page(entry))
    elseif type(thing) == "string" then
        print(look_up(thing))
    else
        print(("The reference has no entry for this %s. help() lists it all."):format(type(thing)))
    end
end
