-- pass.lua FILE METHOD K [copy]: the median seconds of one iteration over a .npy file, whose last
-- column is left out. `copy` brings the rows into memory first.
local path, method, k, copy = ...
local data = radial.read(path)
data = data:with { target = #data.names }
if copy then
    data = data:append(data:rows {})
end

local init = {}
for j = 1, tonumber(k) do
    init[j] = { table.unpack(data:row(j * j), 1, #data.inputs) }
end

local times, last = {}, nil
radial.mixture(data, {
    method = method,
    init = init,
    covariance = method == "em" and "full" or nil,
    iterations = math.max(6, math.min(100, 1e7 // #data)),
    tolerance = 0,
    on_step = function(step)
        times[#times + 1] = last and step.seconds - last
        last = step.seconds
    end,
})
table.sort(times)
print("pass", times[(#times + 1) // 2])
