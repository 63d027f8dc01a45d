-- Lesson 1: find the clusters in a table without saying how many there are.
local centers = { { 0, 0 }, { 4, 0 }, { 2, 3 }, { 6, 4 }, { -1, 5 } }
local data = radial.blobs({ centers = centers, n = 500, sd = 0.6 })

-- The mixture sees only the inputs. The target, `label`, is kept for checking.
local mix = radial.mixture(data)
print(mix)
for _, cluster in ipairs(mix:describe(data)) do
    local line = "cluster %d: %d rows about (%.1f, %.1f); stability %.2f"
    local means = cluster.means
    print(line:format(cluster.cluster, cluster.rows, means.x1, means.x2, cluster.stability))
end
print(("agreement with the true labels: %.3f"):format(mix:evaluate(data).ari))

-- One row in gives plain values out. Between two clusters, both have some probability.
local point = { x1 = 2, x2 = 0 }
local cluster = mix:assign(point)
print(
    ("(2, 0) is in cluster %d, with probability %.2f"):format(
        cluster,
        mix:posterior(point)[cluster]
    )
)

-- A dataset in gives a dataset out, which can join the original.
print(radial.tabulate(data:add(mix:assign(data)):slice(1, 5)))
