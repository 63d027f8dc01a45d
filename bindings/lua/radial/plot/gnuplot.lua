-- From a figure to the bytes of a picture. Nothing else knows gnuplot's language.
local axes = require("radial.plot.axes")
local palette = require("radial.plot.palette")
local text = require("radial.text")

local gnuplot = {}

---@class radial.plot.Layer
---@field style string a key of STYLES
---@field points number[][] each x, y and perhaps more; for "image", a grid from the bottom up
---@field colour integer? from 1; 0 is grey, and none is black
---@field title string?
---@field extent number[]? of an image: the first and last x, then the first and last y

---@class radial.plot.Figure
---@field layers radial.plot.Layer[]
---@field title string?
---@field xlabel string?
---@field ylabel string?
---@field xrange number[]?
---@field yrange number[]?
---@field width integer?
---@field height integer?
---@field log boolean? a logarithmic y axis
---@field square boolean? the axes span about the same, and get the same scale
---@field wide boolean?
---@field floor boolean? the y axis starts at 0
---@field xstep number? the least between ticks
---@field xticks radial.plot.Tick[]?
---@field slants boolean? their labels, if there are many
---@field classes integer? an image holds colours 1 to this, not quantities
---@field shade string? what the colour of an image or of "shaded" points stands for

local GLYPHS = "ox+*#%=~abcdefghijklmnpqrstuvwyz"
local JOINER = "\u{2060}" -- has no width
local COMMA = ", \\\n" -- gnuplot 6.0.5 cuts a line of over 2,048 bytes in two
local MOST_IN_KEY, LONGEST_IN_KEY, MOST_LEVEL_TICKS = 16, 24, 5
local ROOM = 50 -- characters along the x axis

-- How each is drawn in a file and as `text`, if at all. Capitals depend on the layer.
local STYLES = {
    dots = { "points pt 7 ps DOT", text = "points pt GLYPH", opacity = 0.7 },
    shaded = { "points pt 7 ps DOT", text = "points pt GLYPH", by_value = true },
    crosses = { "points pt 1 ps 0.7", text = "points pt '+'" },
    centres = { "points pt 2 ps 1.1 lw 2.2", text = "points pt '@'" },
    rings = { "points pt 6 ps 0.9 lw 1.4" },
    chosen = { "points pt 6 ps 2.2 lw 1.8", text = "points pt '@'" },
    spots = { "points pt 7 ps 1.1", text = "points pt GLYPH" },
    beyond = { "points pt 13 ps 1", text = "points pt '!'" },
    numbers = { "labels boxed font ',14'", text = "labels", third = true },
    band = { "filledcurves fill transparent solid 0.25 noborder", third = true },
    line = { "lines lw 1.6", text = "lines lt COLOUR" },
    dashes = { "lines lw 1.2 dt (5, 4)" },
    outline = { "lines lw 1.3" },
    steps = { "linespoints lw 1.6 pt 7 ps 0.7", text = "linespoints lt 1 pt 'o'" },
    bars = { "boxes fill solid 0.45 noborder", text = "impulses lt -1" },
    image = { "image" },
    borders = { text = "points pt '.'" },
}

-- Sizes are in CSS pixels, of which an inch has 96. A PNG has two dots to each.
---@type table<string, fun(width: integer, height: integer): string>
local TERMINALS = {
    svg = function(width, height)
        return ("svg size %d,%d font 'sans-serif,13' background 'white'"):format(width, height)
    end,
    png = function(width, height)
        return ("pngcairo size %d,%d font 'sans,10' fontscale 2 linewidth 2 pointscale 2")
            :format(2 * width, 2 * height)
    end,
    pdf = function(width, height)
        return ("pdfcairo size %s,%s font 'sans,13' linewidth 1.4 pointscale 0.75")
            :format(width .. "/96.", height .. "/96.")
    end,
}

local FRAME = [[
set border 3 lc rgb '#444444'
set tics nomirror out scale 0.6
set key outside right top Left reverse samplen 1.5
set colorbox noborder
set style textbox opaque noborder margins 0.6, 0.6
]]

---Gnuplot runs backticks and expands macros even within quotes, but before it reads escapes. So
---all punctuation is written in octal. Versions differ on how many digits an escape takes, and so
---each ends its string. Later still it reads "&#x" and "\U+" as codes, which a joiner breaks up.
---@param words string
---@return string
local function quote(words)
    words = text.printable(words):gsub("&#", "&" .. JOINER .. "#"):gsub("U%+", "U" .. JOINER .. "+")
    return '"' .. words:gsub("[!-/:-@[-`{-~]", function(mark)
        return ('\\%03o"."'):format(mark:byte())
    end) .. '"'
end

---@param value number
---@return string
local function number(value)
    return value - value == 0 and (("%.15g"):format(value):gsub(",", ".")) or "NaN"
end

---@param figure radial.plot.Figure
---@return string
local function shades(figure)
    local stops = {}
    if not figure.classes then
        for i, colour in ipairs(palette.VIRIDIS) do
            stops[i] = ("%d '#%06x'"):format(i, colour)
        end
        return ("set palette defined (%s)\nset cblabel %s")
            :format(table.concat(stops, COMMA), quote(figure.shade or ""))
    end
    for class = 1, figure.classes do
        local pale = palette.pale(class)
        stops[class] = ("%d '#%06x', %d '#%06x'"):format(class - 1, pale, class, pale)
    end
    return ("set palette defined (%s)\nunset colorbox\nset cbrange [0.5:%d.5]")
        :format(table.concat(stops, COMMA), figure.classes)
end

---@param range any
---@param name string
---@return string
local function set_range(range, name)
    if not range then
        return ""
    elseif not (math.type(range[1]) and math.type(range[2]) and range[1] < range[2]) then
        error(("option '%s' must be two numbers, the lower first"):format(name), 0)
    end
    return ("set %s [%s:%s]"):format(name, number(range[1]), number(range[2]))
end

---@param file string
---@return fun(width: integer, height: integer): string
function gnuplot.terminal_for(file)
    return TERMINALS[file:lower():match("%.(%a+)$")]
        or error(("the file '%s' must end in .svg, .png or .pdf"):format(file), 0)
end

---@param figure radial.plot.Figure
---@param file string?
---@return string
local function terminal(figure, file)
    local width = figure.width or not file and 79 or figure.wide and 860 or 600
    local height = figure.height or not file and 24 or figure.wide and 360 or 480
    if math.min(width, height) < 10 or math.max(width, height) > 8000 then
        error("options 'width' and 'height' must be from 10 to 8000", 0)
    elseif not file then
        return ("dumb nofeed size %d,%d"):format(width, height)
    end
    return gnuplot.terminal_for(file)(width, height)
end

---Gnuplot's own ticks take no account of how long their labels are.
---@param figure radial.plot.Figure
---@param file string?
---@return string
local function set_ticks(figure, file)
    local low, high, varies = axes.range(figure, 1)
    local items, ticks = {}, figure.xticks
    ticks = ticks or varies and axes.ticks(low, high, ROOM, text.number, figure.xstep) or {}
    for i, tick in ipairs(ticks) do
        local label = text.shorten(tick[2], file and LONGEST_IN_KEY or math.max(4, 66 // #ticks))
        items[i] = quote((label:gsub("%%", "%%%%"))) .. " " .. number(tick[1]) -- it is a format
    end
    local slants = file and figure.slants and #ticks > MOST_LEVEL_TICKS
    local slant = slants and "rotate by 40 right" or ""
    return ticks[1] and ("set xtics %s (%s)"):format(slant, table.concat(items, COMMA)) or ""
end

---@param figure radial.plot.Figure
---@param file string?
---@return string[] lines
local function settings(figure, file)
    return {
        "set encoding utf8",
        ("set terminal %s noenhanced"):format(terminal(figure, file)),
        file and FRAME or "set border 3; set tics nomirror scale 0; set key outside samplen 1",
        "set format xy '%.12g'; set boxwidth 0.92 relative; set autoscale noextend",
        shades(figure),
        "set title " .. quote(file and figure.title or ""),
        "set xlabel " .. quote(figure.xlabel or ""),
        "set ylabel " .. quote(file and figure.ylabel or ""),
        figure.floor and "set yrange [0:*]" or "",
        set_range(figure.xrange, "xrange"),
        set_range(figure.yrange, "yrange"),
        set_ticks(figure, file),
        figure.log and "set logscale y; set format y '%g'" or "",
        figure.log and not figure.yrange and "set autoscale y" or "",
        "set offsets graph 0.02, graph 0.02" .. (figure.log and "" or ", graph 0.04, graph 0.04"),
        figure.xrange and figure.yrange and "unset offsets" or "",
        file and figure.square and "set size ratio -1" or "",
        file and "" or "unset colorbox",
    }
end

---Which columns of a layer's block to draw.
---@param layer radial.plot.Layer
---@return string
local function using(layer)
    local extent = layer.extent
    if not extent then
        return STYLES[layer.style].third and "using 1:2:3" or "using 1:2"
    end
    local dx = (extent[2] - extent[1]) / (#layer.points[1] - 1)
    local dy = (extent[4] - extent[3]) / (#layer.points - 1)
    return ("matrix using (%s+$1*%s):(%s+$2*%s):3")
        :format(number(extent[1]), number(dx), number(extent[3]), number(dy))
end

---@param layer radial.plot.Layer
---@param file string?
---@param dot number the size of a point
---@return string?
local function clause(layer, file, dot)
    local style = STYLES[layer.style]
    if not file then
        local place = ((layer.colour or 1) - 1) % #GLYPHS + 1
        local glyph = quote(layer.colour == 0 and "." or GLYPHS:sub(place, place))
        local words = { GLYPH = glyph, COLOUR = layer.colour or 7 }
        return style.text and using(layer) .. " with " .. style.text:gsub("%u+", words)
    elseif not style[1] then
        return nil
    end
    local with = style[1]:gsub("DOT", number(dot))
    if style.by_value then
        return ("using 1:2:3 with %s lc palette"):format(with)
    elseif layer.extent or layer.style == "numbers" then
        return ("%s with %s"):format(using(layer), with)
    end
    local clear = math.floor(255 * (1 - (style.opacity or 1)))
    local colour = palette.colour(layer.colour)
    return ("%s with %s lc rgb '#%02x%06x'"):format(using(layer), with, clear, colour)
end

---@param figure radial.plot.Figure
---@param file string?
---@return string
local function script(figure, file)
    local lines, clauses, dots, titles = settings(figure, file), {}, 0, 0
    for _, layer in ipairs(figure.layers) do
        dots = dots + ((layer.style == "dots" or layer.style == "shaded") and #layer.points or 0)
        titles = titles + (layer.title and 1 or 0)
    end
    for i, layer in ipairs(figure.layers) do
        local how = #layer.points > 0 and clause(layer, file, dots > 1500 and 0.3 or 0.5)
        if how then
            lines[#lines + 1] = ("$layer%d << END"):format(i)
            for _, point in ipairs(layer.points) do
                local cells = {}
                for a, value in ipairs(point) do
                    cells[a] = math.type(value) == "integer" and value or number(value)
                end
                lines[#lines + 1] = table.concat(cells, " ")
            end
            lines[#lines + 1] = "END"
            local title = titles <= MOST_IN_KEY and layer.title
            title = title and text.shorten(title, LONGEST_IN_KEY)
            clauses[#clauses + 1] =
                ("$layer%d %s %s"):format(i, how, title and "title " .. quote(title) or "notitle")
        end
    end
    if #clauses == 0 then
        error("there is nothing to plot: every row has a missing value", 0)
    end
    return table.concat(lines, "\n") .. "\nplot " .. table.concat(clauses, COMMA) .. "\n"
end

---@return { path: string } file which is removed when closed
local function temporary()
    return setmetatable({ path = os.tmpname() }, {
        __close = function(file)
            os.remove(file.path)
        end,
    })
end

---Only our own temporary names reach the shell. The picture comes back through the pipe, since
---gnuplot would run a file name that starts with "|", and does not notice a full disk.
---@param commands string
---@return string
local function run(commands)
    local input <close> = temporary()
    local errors <close> = temporary()
    local file = assert(io.open(input.path, "wb"))
    assert(file:write(commands))
    assert(file:close())
    local command = ("gnuplot -d '%s' 2>'%s' </dev/null"):format(input.path, errors.path)
    local pipe = assert(io.popen(command))
    local picture = pipe:read("a")
    local succeeded, _, code = pipe:close()
    if code == 127 then
        error("plots need the program gnuplot, which was not found (Debian: gnuplot-nox)", 0)
    elseif not succeeded then
        local log <close> = assert(io.open(errors.path, "rb"))
        local complaint = log:read("a")
        error("gnuplot failed: " .. (complaint:match(".*line %d+: ([^\n]*)") or complaint), 0)
    end
    return picture
end

---@param figure radial.plot.Figure
---@param file string? whose ending gives the format; without one, text
---@return string
function gnuplot.render(figure, file)
    local picture = run(script(figure, file))
    if file and not file:lower():find("%.svg$") then
        return picture
    end
    picture = picture:gsub(JOINER, "")
    if file then
        return (picture:gsub("]]>", "]]&gt;")) -- which XML forbids in text
    end
    -- In text, gnuplot would write the y label over the ticks.
    local title = figure.title and text.printable(figure.title) .. "\n" or ""
    local lines = picture:gsub(" +\n", "\n"):gsub("^\n+", ""):gsub("%s+$", "")
    return ("%s%s\n%s\n"):format(title, text.printable(figure.ylabel or ""), lines)
end

return gnuplot
