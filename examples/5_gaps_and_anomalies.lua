-- Lesson 5: a mixture is a whole probability distribution, and answers more than "which cluster?".
local world = radial.mixture({
    names = { "load", "temperature" },
    means = { { 20, 40 }, { 80, 70 } }, -- a machine that is idle, or busy
    covariances = { { { 25, 8 }, { 8, 4 } }, { { 64, 28 }, { 28, 16 } } },
})
local mix = radial.mixture(world:sample(600))
print(mix)

-- Anomalies: neither 20 nor 70 is unusual, but the two together are.
for _, reading in ipairs({ { 22, 41 }, { 20, 70 } }) do
    local line = "load %d, temperature %d: anomaly %.1f, tail probability %.2g"
    print(line:format(reading[1], reading[2], mix:anomaly(reading), mix:tail_probability(reading)))
end

-- A missing cell (NaN) is filled in from the rest of its row.
print(("at load 90, expect a temperature of %.1f"):format(mix:impute({ 90, 0 / 0 })[2]))

-- What if: fixing one input leaves a mixture over the others.
local loads = mix:given({ temperature = 75 }):sample(1000):summary().load
print(("at temperature 75, the load is %.0f, give or take %.0f"):format(loads.mean, loads.sd))
