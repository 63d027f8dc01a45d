-- Prints doc/reference.md. `make reference` runs it in the interpreter.
local help_entry = require("radial.help_entry")
local reference = require("radial.reference")

---@param cell string
---@return string
local function escape(cell)
    return (cell:gsub("|", "\\|"))
end

---@param block radial.help_entry.Block
---@return string
local function as_table(block)
    local lines = { ("| %s | type | |\n|---|---|---|"):format(block.heading) }
    for _, item in ipairs(block.items) do
        local meanings = { item.text ~= "" and item.text or nil }
        for _, value in ipairs(item.values) do
            local meaning = value.text ~= "" and ": " .. value.text or ""
            meanings[#meanings + 1] = "`" .. value.name .. "`" .. meaning
        end
        local meaning = escape(table.concat(meanings, "<br>"))
        lines[#lines + 1] = ("| `%s` | `%s` | %s |"):format(item.name, escape(item.type), meaning)
    end
    return table.concat(lines, "\n")
end

local parts = {
    "# Lua reference",
    "`help` shows these entries in the terminal, and editors show them through the annotations in\n"
        .. "`bindings/lua/radial/meta`. `make reference` writes this page from there.",
}
for _, section in ipairs(reference.sections) do
    local links = {}
    for i, entry in ipairs(section.entries) do
        local title = help_entry.title(entry)
        links[i] = ("[%s](#%s)"):format(title, (title:gsub("[.:]", "")))
    end
    parts[#parts + 1] = ("**%s:**\n%s"):format(section.title, table.concat(links, ",\n"))
end
for _, section in ipairs(reference.sections) do
    parts[#parts + 1] = "## " .. section.title
    for _, entry in ipairs(section.entries) do
        parts[#parts + 1] = "### " .. help_entry.title(entry)
        if not entry.variable then
            parts[#parts + 1] = "`" .. table.concat(help_entry.usages(entry), "`<br>\n`") .. "`"
        end
        for _, block in ipairs(help_entry.blocks(entry)) do
            parts[#parts + 1] = block.text and block.text:gsub("doc/([%w-]+%.md)", "[%1](%1)")
                or block.items and as_table(block)
                or "```lua\n" .. block.code .. "\n```"
        end
    end
end
print(table.concat(parts, "\n\n"))
