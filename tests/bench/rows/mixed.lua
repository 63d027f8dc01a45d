-- Anomalies, and clustering tables that hold text.
local bench = require "bench"

local function auc(scores, faults)
    local order, wins, usual = {}, 0, 0
    for i in ipairs(scores) do
        order[i] = i
    end
    table.sort(order, function(a, b) return scores[a] < scores[b] end)
    for _, i in ipairs(order) do
        wins, usual = wins + (i <= faults and usual or 0), usual + (i <= faults and 0 or 1)
    end
    return wins / faults / usual
end

-- The first fiftieth of the rows have one cell moved by four standard deviations.
for _, size in ipairs { { 2000, 8 }, { 200000, 10 }, { 20000, 40, wide = true } } do
    bench.row {
        name = ("anomalies %dx%d, fit and score"):format(table.unpack(size)), goal = 5, wide = size.wide,
        run = function()
            local blobs, faults, rows = bench.blobs(size[1], size[2], 4, 12), size[1] // 50, {}
            for i = 1, #blobs do
                local row, column = blobs:row(i), math.random(size[2])
                row[column] = row[column] + (i <= faults and 4 * (-1) ^ i or 0)
                row[#row] = i <= faults and 1 or 0
                rows[i] = row
            end
            local data = radial.dataset(rows, { names = blobs.names, target = "label" })
            local seconds, scores = bench.time(function() return radial.mixture(data):anomaly(data) end)
            local peer = bench.python("mixed_peers", "isolation_forest", bench.file("data.npy", data))
            return seconds, { ["scikit-learn"] = peer.seconds },
                ("AUC %.3f against %.3f"):format(auc(scores:column(1), faults), peer.auc)
        end,
    }
end

for _, size in ipairs { { 307, 3 }, { 70001, 17 } } do
    bench.row {
        name = ("from C: anomalies %dx%d"):format(table.unpack(size)), wide = true,
        run = function()
            local data = bench.blobs(size[1], size[2], 2, 12)
            local peer = bench.python("mixed_peers", "isolation_forest", bench.file("data.npy", data))
            return bench.from_c("anomalies", bench.file("table.csv", data), "label"),
                { ["scikit-learn"] = peer.seconds }
        end,
    }
end

-- Five classes, each with a typical level of four in every text column.
for _, size in ipairs { { 2000, 12, 0 }, { 100000, 12, 4 } } do
    bench.row {
        name = ("choosing K %d rows, %d texts, %d numbers"):format(table.unpack(size)), goal = 10,
        run = function()
            math.randomseed(size[1])
            local centers, typical, rows = bench.normal_rows(5, size[3], 1), {}, bench.normal_rows(size[1], size[3], 1)
            local names = {}
            for a = 1, size[3] + size[2] do
                names[a], typical[a] = "c" .. a, {}
                for j = 1, 5 do
                    typical[a][j] = math.random(4)
                end
            end
            names[#names + 1] = "label"
            for _, row in ipairs(rows) do
                local label = math.random(5)
                for a = 1, size[3] + size[2] do
                    row[a] = a <= size[3] and row[a] + centers[label][a]
                        or "v" .. (math.random() < 0.65 and typical[a][label] or math.random(4))
                end
                row[#row + 1] = label
            end
            local data = radial.dataset(rows, { names = names, target = "label" })
            local seconds, mix = bench.time(function() return radial.mixture(data) end)
            local peer = bench.python("mixed_peers", "kmeans_on_flags", bench.file("data.csv", data))
            return seconds, { ["scikit-learn"] = peer.seconds },
                ("ARI %.3f against %.3f"):format(mix:evaluate(data).ari, peer.ari)
        end,
    }
end
