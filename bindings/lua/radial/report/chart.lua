-- A figure as inline SVG. The marks stretch with the page, while text and strokes keep their size.
local axes = require("radial.plot.axes")
local html = require("radial.report.html")
local palette = require("radial.plot.palette")
local text = require("radial.text")

local SIDE = 1000 -- of the square in which the marks are drawn
local MOST_IN_KEY, SHADES, MOST_CELLS = 16, 32, 120
local DIGIT_WIDTH = 7 -- pixels
local USUAL_WIDTH = 420 -- the least that a chart has, unless it is told

---Dots are lines of no length with round ends.
local STYLES = {
    dots = { dot = 5, opacity = 0.6 },
    crosses = { dot = 4 },
    beyond = { dot = 9, opacity = 0.5 },
    rings = { dot = 3 },
    line = { line = 2 },
    outline = { line = 1.4 },
    dashes = { line = 1, dashes = "4 5" },
    steps = { line = 2, dot = 7 },
}

---@class radial.report.Axis
---@field low number
---@field high number
---@field ticks radial.plot.Tick[]

---@param figure radial.plot.Figure
---@param along integer 1 for x, 2 for y
---@param pixels number along it, at the least
---@return radial.report.Axis
local function axis(figure, along, pixels)
    local low, high = axes.range(figure, along)
    local step = along == 1 and figure.xstep or nil
    local ticks = along == 1 and figure.xticks
        or axes.ticks(low, high, pixels / (DIGIT_WIDTH + 1), html.number, step)
    return { low = low, high = high, ticks = ticks }
end

---@param on radial.report.Axis
---@param value number
---@return number share of the way along
local function share(on, value)
    return (value - on.low) / (on.high - on.low)
end

---@param x radial.report.Axis
---@param y radial.report.Axis
---@return fun(across: number, up: number): string? place "x y" in the square
local function placer(x, y)
    local function unit(part)
        return math.floor(math.max(-99, math.min(99, part)) * SIDE + 0.5)
    end
    return function(across, up)
        local sum = across + up
        return sum - sum == 0 and unit(share(x, across)) .. " " .. unit(1 - share(y, up)) or nil
    end
end

---@param path string[]
---@param colour integer
---@param style string
---@return radial.report.Markup
local function drawn(path, colour, style)
    local template = '<path d="%s" color="%s" style="%s"/>\n'
    return html.raw(template, { markup = table.concat(path) }, ("#%06x"):format(colour), style)
end

---Runs of cells of one shade, as a path for each shade.
---@param layer radial.plot.Layer
---@param classes integer?
---@param place fun(across: number, up: number): string?
---@return radial.report.Markup[] paths, number low, number high
local function image(layer, classes, place)
    local grid, extent, paths, shapes = layer.points, assert(layer.extent), {}, {}
    local low, high, stride = math.huge, -math.huge, math.ceil(#grid / MOST_CELLS)
    for _, row in ipairs(grid) do
        low, high = math.min(low, table.unpack(row)), math.max(high, table.unpack(row))
    end
    local function shade(value)
        local level = math.floor((value - low) / (high - low + 1e-300) * (SHADES - 1) + 0.5)
        return classes and palette.pale(value) or palette.viridis(level / (SHADES - 1))
    end
    local dx, dy = (extent[2] - extent[1]) / #grid[1], (extent[4] - extent[3]) / #grid
    for j = 1, #grid, stride do
        local row, first, bottom = grid[j], 1, extent[3] + (j - 1) * dy
        for i = 2, #row + 1 do
            local colour = shade(row[first])
            if i > #row or shade(row[i]) ~= colour then
                local left, right, top =
                    extent[1] + (first - 1) * dx, extent[1] + (i - 1) * dx, bottom + stride * dy
                shapes[#shapes + 1] = not paths[colour] and colour or nil
                paths[colour], first = paths[colour] or {}, i
                local corners = {
                    place(left, bottom),
                    place(right, bottom),
                    place(right, top),
                    place(left, top),
                }
                table.insert(paths[colour], "M" .. table.concat(corners, " ") .. "z")
            end
        end
    end
    for i, colour in ipairs(shapes) do
        shapes[i] = drawn(paths[colour], colour, "fill:currentColor;shape-rendering:crispEdges")
    end
    return shapes, low, high
end

---@param layer radial.plot.Layer a band or bars
---@param place fun(across: number, up: number): string?
---@return radial.report.Markup
local function area(layer, place)
    local points, path = layer.points, {}
    local half = points[2] and 0.46 * (points[2][1] - points[1][1]) or 0.46
    for i, point in ipairs(points) do
        if layer.style == "band" then
            path[#path + 1] = (place(point[1], point[2]) or "") .. " "
            table.insert(path, 1, (place(point[1], point[3]) or "") .. " ")
        else
            local left, right = point[1] - half, point[1] + half
            local corners =
                { place(left, 0), place(left, point[2]), place(right, point[2]), place(right, 0) }
            path[i] = (i > 1 and "M" or "") .. table.concat(corners, " ")
        end
    end
    table.insert(path, 1, "M")
    local opacity = layer.style == "band" and ".25" or ".5"
    return drawn(path, palette.colour(layer.colour), "fill:currentColor;opacity:" .. opacity)
end

---@param layer radial.plot.Layer
---@param place fun(across: number, up: number): string?
---@param crowded boolean
---@return radial.report.Markup[]
local function strokes(layer, place, crowded)
    local style, line, dots, joined, parts = STYLES[layer.style], {}, {}, false, {}
    for _, point in ipairs(layer.points) do
        local at = place(point[1], point[2])
        line[#line + 1], dots[#dots + 1] =
            at and (joined and "L" or "M") .. at, at and "M" .. at .. "h0"
        joined = at ~= nil
    end
    local look = "stroke:currentColor;stroke-width:%s;stroke-dasharray:%s;opacity:%s"
    local dot = crowded and layer.style == "dots" and 3 or style.dot
    for _, mark in ipairs({ { line, style.line }, { dots, dot } }) do
        local width = mark[2] and tostring(mark[2]):gsub(",", ".")
        local css = width
            and look:format(width, style.dashes or "none", html.length(style.opacity or 1))
        parts[#parts + 1] = css and mark[1][1] and drawn(mark[1], palette.colour(layer.colour), css)
            or nil
    end
    return parts
end

---@param x radial.report.Axis
---@param y radial.report.Axis
---@return radial.report.Markup[] lines, integer margin in pixels for the labels at the left
local function grid_lines(x, y)
    local parts, margin = {}, 0
    for i, tick in ipairs(x.ticks) do
        local at, label = html.length(share(x, tick[1])), text.shorten(tick[2], 20)
        parts[#parts + 1] = html.raw(
            '<line x1="%s" x2="%s" y2="100%%" stroke="#edf0f4"/>'
                .. '<text x="%s" y="100%%" dy="16" text-anchor="middle" class="%s">%s</text>\n',
            at,
            at,
            at,
            #label > 6 and i % 2 == 0 and "minor" or "",
            label
        )
    end
    for _, tick in ipairs(y.ticks) do
        local at = html.length(1 - share(y, tick[1]))
        margin = math.max(margin, DIGIT_WIDTH * #tick[2] + 8)
        parts[#parts + 1] = html.raw(
            '<line y1="%s" y2="%s" x2="100%%" stroke="#edf0f4"/>'
                .. '<text x="-6" y="%s" dy="4" text-anchor="end">%s</text>\n',
            at,
            at,
            at,
            tick[2]
        )
    end
    return parts, margin
end

---@param figure radial.plot.Figure
---@param width integer? the least in pixels
---@return radial.report.Markup
return function(figure, width)
    local x, y = axis(figure, 1, width or USUAL_WIDTH), axis(figure, 2, math.huge)
    local marks, labels, key, count = {}, {}, {}, 0
    local place = placer(x, y)
    for _, layer in ipairs(figure.layers) do
        count = count + (layer.style == "dots" and #layer.points or 0)
    end
    for _, layer in ipairs(figure.layers) do
        local is_stroked = STYLES[layer.style] and layer.points[1]
        if is_stroked then
            marks[#marks + 1] = strokes(layer, place, count > 1500)
        elseif (layer.style == "band" or layer.style == "bars") and layer.points[1] then
            marks[#marks + 1] = area(layer, place)
        elseif layer.style == "image" then
            local shapes, low, high = image(layer, figure.classes, place)
            marks[#marks + 1] = shapes
            for step = 0, figure.classes and -1 or 4 do
                local label = (step == 0 and figure.shade .. " " or "")
                    .. html.number(low + (high - low) * step / 4, 3)
                key[#key + 1] =
                    html.raw("<span>%s%s</span>", html.dot(palette.viridis(step / 4)), label)
            end
        end
        for _, point in ipairs(layer.style == "numbers" and layer.points or {}) do
            labels[#labels + 1] = html.raw(
                '<text class="label" x="%s" y="%s" dy="5" text-anchor="middle">%s</text>\n',
                html.length(share(x, point[1])),
                html.length(1 - share(y, point[2])),
                point[3]
            )
        end
        if layer.title and (is_stroked or layer.style == "band") then
            local colour = (layer.style == "band" and palette.pale or palette.colour)(layer.colour)
            key[#key + 1] = html.raw("<span>%s%s</span>", html.dot(colour), layer.title)
        end
    end
    local lines, margin = grid_lines(x, y)
    local is_square = figure.square and not figure.height
    local ratio = is_square and math.floor(100 * (x.high - x.low) / (y.high - y.low))
    local size = ratio and ("aspect-ratio:%d/100"):format(ratio)
        or ("height:%dpx"):format(figure.height or 240)
    return html.raw(
        '<figure class="%s"><div>%s</div><div class="frame" style="margin-left:%spx;%s">'
            .. '<svg role="img" aria-label="%s against %s">\n%s'
            .. '<svg viewBox="0 0 %s %s" preserveAspectRatio="none">\n%s</svg>%s</svg></div>'
            .. '<div class="x">%s</div><div class="key">%s</div>%s</figure>',
        is_square and "square" or "",
        figure.ylabel,
        tostring(margin),
        size,
        figure.ylabel,
        figure.xlabel,
        lines,
        SIDE,
        SIDE,
        marks,
        labels,
        figure.xlabel,
        #key <= MOST_IN_KEY and key or "",
        figure.title
    )
end
