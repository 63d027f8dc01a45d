-- Labelled rows for the specs of mixtures.
local radial = require "radial"
local support = require "support"

local clusters = {}

-- Row i belongs to cluster 1 + (i - 1) % k, and `row(label, i)` draws its cells.
function clusters.draw(n, k, seed, row)
    math.randomseed(seed)
    local rows = {}
    for i = 1, n do
        local label = 1 + (i - 1) % k
        rows[i] = row(label, i)
        table.insert(rows[i], label)
    end
    return radial.dataset(rows, { target = #rows[1] })
end

-- A normal draw around a centre.
function clusters.near(centre, sd)
    local row = {}
    for a, x in ipairs(centre) do
        row[a] = x + (sd or 1) * support.normal()
    end
    return row
end

-- The default fit finds k clusters, and they agree this well with the labels.
function clusters.found(data, k, least_ari, options)
    local mix = radial.mixture(data, options)
    local ari = mix:evaluate(data).ari
    if mix.k ~= k or ari < least_ari then
        error(("expected %d clusters with ARI %g, got %d with %g"):format(k, least_ari, mix.k, ari), 2)
    end
    return mix
end

function clusters.labels(mix, data)
    return mix:assign(data):column "cluster"
end

function clusters.noted(mix, text)
    return table.concat(mix.report.notes, "\n"):find(text, 1, true) ~= nil
end

return clusters
