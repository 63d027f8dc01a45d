-- Asking a model about points along one or two of its inputs, with likely values for the others.
local columns = require("radial.plot.columns")
local radial = require("radial.core")

local MOST_FOLLOWING, EARLIEST_DATE = 64, 10000101

---@class radial.plot.Slice
---@field names string[] the model's inputs
---@field free string[] those that hold numbers
---@field values table<string, any[]> by input: the cells of the rows drawn, or else the centres
---@field data radial.Dataset? the rows drawn
local Slice = {}
Slice.__index = Slice

---Whether a network's centres can stand in for data: it has some, and no input is a text.
---@param net radial.Rbf
---@return boolean
function Slice.spans_inputs(net)
    return net.units > 0 and #net.centers[1] == #net.inputs
end

---Whether an input may take any value: not if it has none here, or holds dates such as 20200331.
---@param model any
---@param data radial.Dataset
---@param name string
---@param values number[]
---@return boolean
local function can_move(model, data, name, values)
    local low, high = columns.range(values)
    local may_be_dates = low >= EARLIEST_DATE and radial.type(model) == "rbf"
    return low <= high
        and not (may_be_dates and select(2, model:effect(data, name, { rows = 2 })) == "dates")
end

---@param subject radial.plot.Subject
---@return radial.plot.Slice
function Slice.of(subject)
    local names, data = subject.inputs, subject.data and columns.thin(subject.data)
    local slice = setmetatable({ names = names, free = {}, values = {}, data = data }, Slice)
    local model = subject.model
    local is_network = radial.type(model) == "rbf"
    if is_network and not data and not Slice.spans_inputs(model) then
        error("a network with text inputs or no units needs the option 'data' to be drawn", 0)
    end
    local centres = data and {} or is_network and model.centers or model.means
    local widths = not data and is_network and model.widths
    local covariances = not data and not is_network and model.covariances
    local numeric = {}
    for _, name in ipairs(data and columns.numeric(data, data.names) or {}) do
        numeric[name] = true
    end
    for a, name in ipairs(names) do
        local own = data and columns.match(data, name, data.inputs[a])
        local values = data and data:column(own) or {}
        for j, centre in ipairs(centres) do
            local reach = covariances and 2.5 * math.sqrt(covariances[j][a][a])
                or widths and widths[j][a]
                or 0
            values[2 * j - 1], values[2 * j] = centre[a] - reach, centre[a] + reach
        end
        slice.values[name] = values
        if not data or numeric[own] and can_move(model, data, name, values) then
            slice.free[#slice.free + 1] = name
        end
    end
    return slice
end

---@param name string
---@return boolean
function Slice:is_free(name)
    for _, free in ipairs(self.free) do
        if free == name then
            return true
        end
    end
    return false
end

---@param name string
---@param count integer
---@return number[] places evenly spaced over an input's range and a little more
function Slice:places(name, count)
    local low, high = (self.data and columns.bulk_range or columns.range)(self.values[name])
    local margin = high > low and 0.05 * (high - low) or math.max(1, math.abs(low)) / 2
    local places = {}
    for i = 1, count do
        places[i] = low - margin + (high - low + 2 * margin) * (i - 1) / (count - 1)
    end
    return places
end

---@param values any[]
---@return any median
local function typical(values)
    local present = {}
    for _, value in pairs(values) do
        present[#present + 1] = value == value and value or nil
    end
    table.sort(present)
    return present[(#present + 1) // 2] or 0
end

---@return radial.Mixture gaussian one component, over the inputs that hold numbers
function Slice:trend()
    local first, numeric = self.free[1], {}
    for _, name in ipairs(self.free) do
        numeric[name] = self.values[name]
    end
    local data = radial.dataset(self.values[first], { names = { first } }):add(numeric)
    return radial.mixture(data, { k = 1, covariance = "full" })
end

---Held still, an input that goes with a moving one would show the model far from any real row. So
---given data, the other numbers follow their linear regression on those that move.
---@param moving table<string, number[]> the values of some inputs, row by row
---@return radial.Dataset
function Slice:rows(moving)
    local held, rows, follows = {}, {}, {}
    for _, name in ipairs(self.data and #self.free <= MOST_FOLLOWING and self.free or {}) do
        follows[name] = not moving[name] or nil
    end
    for a, name in ipairs(self.names) do
        held[a] = follows[name] and 0 / 0 or typical(self.values[name])
    end
    for i = 1, #select(2, next(moving)) do
        rows[i] = held
    end
    local data = radial.dataset(rows, { names = self.names }):add(moving)
    return next(follows) and self:trend():impute(data) or data
end

---@param shown integer how many inputs move
---@return string? remark
function Slice:remark(shown)
    return #self.names > shown and "other inputs at likely values" or nil
end

---@param net radial.Rbf
---@return string? name of the first target among the rows drawn
function Slice:target(net)
    local data = self.data
    local found, name = pcall(columns.match, data, net.targets[1], data and data.targets[1])
    return found and name or nil
end

return Slice
