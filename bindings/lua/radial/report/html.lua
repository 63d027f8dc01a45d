-- The parts of a page. A plain string is always text: only html.raw makes markup.
local radial = require("radial.core")
local style = require("radial.report.style")
local text = require("radial.text")

local html = {}

local ENTITIES =
    { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

---@class radial.report.Markup
---@field markup string

---@param value any a number, text, markup, or a list of them
---@return string markup
local function render(value)
    if type(value) == "number" then
        return html.number(value)
    elseif type(value) ~= "table" then
        return (text.printable(value or ""):gsub("[&<>\"']", ENTITIES))
    end
    local parts = { value.markup }
    for _, part in ipairs(value) do
        parts[#parts + 1] = render(part)
    end
    return table.concat(parts)
end

---Fills each %s of the template with a value, made safe.
---@param template string
---@return radial.report.Markup
function html.raw(template, ...)
    local values = table.pack(...)
    for i = 1, values.n do
        values[i] = render(values[i])
    end
    return { markup = template:format(table.unpack(values, 1, values.n)) }
end

---@param value number
---@param digits integer? significant ones; 4 unless given
---@return string
function html.number(value, digits)
    local written = value == value and text.number(value, digits or 4) or "–"
    if
        not digits
        and math.type(value) == "float"
        and value ~= 0
        and written:find("^%-?%d?%d?%d%f[%D][.%d]*$")
    then
        written = ("%#.4g"):format(value) -- with its zeros, so that a column lines up
    end
    local sign, whole = written:match("^(%-?)(%d%d%d%d%d+)$")
    return whole and sign .. whole:reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
        or written
end

---@param share number
---@return string
function html.percent(share)
    return ((share > 0 and share < 0.001 and "%.2g%%" or "%.1f%%"):format(100 * share))
end

---For markup, in which the locale must not choose the decimal mark.
---@param share number
---@return string
function html.length(share)
    local tenths = math.floor(math.max(0, math.min(1, share == share and share or 0)) * 1000 + 0.5)
    return ("%d.%d%%"):format(tenths // 10, tenths % 10)
end

---@param colour integer
---@return radial.report.Markup
function html.dot(colour)
    return html.raw('<i class="dot" style="background:%s"></i>', ("#%06x"):format(colour))
end

---A cell of a table that holds a bar, and perhaps a whisker. All are shares of the cell's width.
---@param from number
---@param to number
---@param whisker number?
---@return table cell
function html.bar(from, to, whisker)
    local function span(tag, low, high)
        low, high = math.max(0, low), math.min(1, high)
        return html.raw(
            '<%s style="left:%s;width:%s"></%s>',
            tag,
            html.length(low),
            html.length(high - low),
            tag
        )
    end
    local bar = span("i", math.min(from, to), math.max(from, to))
    return {
        cell = html.raw(
            '<td class="bar">%s</td>',
            { bar, whisker and span("u", to - whisker, to + whisker) }
        ),
    }
end

---A cell of numbers, tinted blue for a positive strength (up to 1) and orange for a negative one.
---@param value any
---@param strength number?
---@return table cell
function html.figure(value, strength)
    local tint = strength
        and ("background:rgb(%s/%s)"):format(
            strength > 0 and "0 114 178" or "230 120 0",
            html.length(0.45 * math.min(1, math.abs(strength)))
        )
    local attribute = tint and html.raw(' style="%s"', tint) or ""
    return {
        cell = html.raw('<td class="n"%s>%s</td>', attribute, value or "–"),
        is_number = true,
    }
end

---@param headings string[]
---@param rows any[][] of values, or of cells; a row may be marked `strong`
---@return radial.report.Markup
function html.table(headings, rows)
    local head, body, is_number = {}, {}, {}
    for i, row in ipairs(rows) do
        local cells = {}
        for j = 1, #headings do
            local value = type(row[j]) == "number" and html.figure(row[j]) or row[j]
            local ready = type(value) == "table" and value or {}
            cells[j], is_number[j] =
                ready.cell or html.raw("<td>%s</td>", value), is_number[j] or ready.is_number
        end
        body[i] = html.raw(
            row --[[@as table]].strong and '<tr class="strong">%s</tr>\n' or "<tr>%s</tr>\n",
            cells
        )
    end
    for j, heading in ipairs(headings) do
        head[j] = html.raw(is_number[j] and '<th class="n">%s</th>' or "<th>%s</th>", heading)
    end
    return html.raw(
        '<div class="scroll"><table><thead><tr>%s</tr></thead><tbody>\n%s</tbody></table></div>',
        head,
        body
    )
end

---@param title any
---@param remark string?
---@param content any
---@return radial.report.Markup
function html.card(title, remark, content)
    local heading = title and html.raw("<h3>%s</h3>", title)
    return html.raw(
        '<div class="card">%s%s%s</div>\n',
        heading,
        remark and html.raw("<p>%s</p>", remark),
        content
    )
end

---@param cards radial.report.Markup[]
---@param least integer? pixels of a card's width; without it, each has a line to itself
---@return radial.report.Markup
function html.grid(cards, least)
    return html.raw(
        '<div class="grid" style="--least:%s">\n%s</div>\n',
        least and least .. "px" or "100%",
        cards
    )
end

---@param tiles { [1]: string, [2]: any, [3]: string? }[] each a name, a value and a remark
---@return radial.report.Markup
function html.tiles(tiles)
    local cards = {}
    for i, tile in ipairs(tiles) do
        cards[i] =
            html.raw('<div class="card">%s<b>%s</b><p>%s</p></div>\n', tile[1], tile[2], tile[3])
    end
    return html.raw('<div class="grid tiles">\n%s</div>\n', cards)
end

---@param title string
---@param remark string?
---@param content any
---@return radial.report.Markup
function html.section(title, remark, content)
    return html.raw("<section><h2>%s</h2><p>%s</p>\n%s</section>\n", title, remark, content)
end

---@class radial.report.Page
---@field title string
---@field lead string
---@field body any[]
---@field notes string[]

---The policy lets the page run no script and fetch nothing, whatever it holds.
---@param page radial.report.Page
---@return string
function html.page(page)
    local notes = {}
    for i, note in ipairs(page.notes) do
        notes[i] = html.raw("<li>%s</li>\n", note)
    end
    return html.raw(
        [[
<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%s</title>
<style>
%s</style></head>
<body><main><h1>%s</h1><p>%s</p>
%s%s<footer>Made by radial %s.</footer></main></body></html>
]],
        page.title,
        { markup = style },
        page.title,
        page.lead,
        page.body,
        notes[1] and html.section("Notes", nil, html.raw("<ul>%s</ul>", notes)),
        radial.version
    ).markup
end

return html
