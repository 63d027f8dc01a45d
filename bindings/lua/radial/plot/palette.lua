-- The colours of plots and reports, as 0xRRGGBB.
local palette = {}

-- The first six are Okabe and Ito's, which colour-blind readers can tell apart.
local COLOURS = {
    0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0xcc79a7, 0x56b4e9,
    0x6a3d9a, 0x8c564b, 0x9acd32, 0xe7298a, 0x1b3a4b, 0xe6d200,
    [0] = 0x9a9a9a,
}

palette.VIRIDIS = { 0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725 }

---@param index integer? from 1; 0 is grey, and none is black
---@return integer
function palette.colour(index)
    return not index and 0x111111 or COLOURS[index > 0 and (index - 1) % #COLOURS + 1 or 0]
end

---@param index integer
---@return integer colour for the ground behind points of that colour
function palette.pale(index)
    return (palette.colour(index) >> 2 & 0x3f3f3f) + 0xc0c0c0
end

---@param share number from 0 to 1
---@return integer
function palette.viridis(share)
    local stops, colour = palette.VIRIDIS, 0
    local below = math.min(math.floor(share * (#stops - 1)), #stops - 2)
    local part = share * (#stops - 1) - below
    for shift = 0, 16, 8 do
        local from, to = stops[below + 1] >> shift & 255, stops[below + 2] >> shift & 255
        colour = colour | math.floor(from + part * (to - from) + 0.5) << shift
    end
    return colour
end

return palette
