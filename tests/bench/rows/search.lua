-- Choosing the number of components, and whole fits at a fixed number.
local bench = require "bench"

local function label_count(data)
    local seen, count = {}, 0
    for _, label in ipairs(data:column "label") do
        count, seen[label] = count + (seen[label] and 0 or 1), true
    end
    return count
end

-- Sums the figures that `measure` returns for each labelled set.
local function over_sets(folder, measure)
    local sums = { sets = 0 }
    for _, path in ipairs(bench.files(folder)) do
        sums.sets = sums.sets + 1
        for name, figure in pairs(measure(radial.read(path, { target = "label" }))) do
            sums[name] = (sums[name] or 0) + figure
        end
    end
    return sums
end

bench.row {
    name = "choosing K, labelled sets", goal = 50, needs_data = true,
    run = function()
        radial.threads(1) -- on sets this small, the peer is slower with more
        local sums = over_sets("clusters", function(data)
            local seconds, mix = bench.time(function() return radial.mixture(data) end)
            local peer, k = bench.python("search_peers", "sweep", bench.file("data.npy", data)), label_count(data)
            return { seconds = seconds, ari = mix:evaluate(data).ari, right = mix.k == k and 1 or 0,
                peer_seconds = peer.seconds, peer_ari = peer.ari, peer_right = peer.k == k and 1 or 0 }
        end)
        return sums.seconds, { ["scikit-learn"] = sums.peer_seconds },
            ("ARI %.3f against %.3f; true K on %d against %d of %d"):format(sums.ari / sums.sets,
                sums.peer_ari / sums.sets, sums.right, sums.peer_right, sums.sets)
    end,
}

for _, folder in ipairs { "shapes", "anomalies" } do
    bench.row {
        name = "choosing K, " .. folder, goal = 20, needs_data = true,
        run = function()
            radial.threads(1)
            local slowest = 0
            local sums = over_sets(folder, function(data)
                local seconds = bench.time(function() return radial.mixture(data) end)
                slowest = math.max(slowest, seconds)
                local peer = bench.python("search_peers", "sweep", bench.file("data.npy", data))
                return { seconds = seconds, peer_seconds = peer.seconds }
            end)
            return sums.seconds, { ["scikit-learn"] = sums.peer_seconds }, ("slowest set %.2f s"):format(slowest)
        end,
    }
end

bench.row {
    name = "choosing K by BIC, unseen rows", needs_data = true, wide = true,
    run = function()
        radial.threads(1)
        local leads = {}
        local sums = over_sets("clusters", function(data)
            local rows = { {}, {} }
            for i = 1, #data do
                table.insert(rows[i % 5 == 0 and 2 or 1], i)
            end
            local train, test = data:rows(rows[1]), data:rows(rows[2])
            local seconds, mix = bench.time(function() return radial.mixture(train, { criterion = "bic" }) end)
            local peer = bench.python("search_peers", "held_out", bench.file("data.npy", train),
                bench.file("test.npy", test))
            local lead = mix:evaluate(test).log_likelihood - peer.likelihood
            leads[#leads + 1] = lead
            return { seconds = seconds, peer_seconds = peer.seconds, lead = lead, ahead = lead > 0 and 1 or 0 }
        end)
        table.sort(leads)
        return sums.seconds, { ["scikit-learn"] = sums.peer_seconds },
            ("lead in log-likelihood: mean %+.3f, median %+.3f, least %+.3f; ahead on %d of %d")
            :format(sums.lead / sums.sets, leads[(#leads + 1) // 2], leads[1], sums.ahead, sums.sets)
    end,
}

bench.row {
    name = "choosing K 1000000x8 K=20, 5 peer passes", goal = 1,
    run = function()
        local data, centers = bench.blobs(1000000, 8, 20, 12)
        local seconds, mix = bench.time(function() return radial.mixture(data) end)
        local pass = bench.program("armadillo", "full", bench.file("data.npy", data),
            bench.file("start.npy", radial.dataset(centers)), 8, 1)
        return seconds, { Armadillo = 5 * pass.Armadillo }, ("K = %d, ARI %.3f"):format(mix.k, mix:evaluate(data).ari)
    end,
}

for _, size in ipairs { { 100, 1, 2 }, { 1003, 7, 3 }, { 7001, 3, 9 }, { 601, 128, 3 } } do
    bench.row {
        name = ("choosing K %dx%d K=%d"):format(table.unpack(size)), wide = true,
        run = function()
            local data = bench.blobs(size[1], size[2], size[3], 14)
            local seconds, mix = bench.time(function() return radial.mixture(data) end)
            local peer = bench.python("search_peers", "sweep", bench.file("data.npy", data))
            local mclust = size[1] <= 2000 and size[2] <= 16 and bench.mclust("choose", data) or nil
            return seconds, { ["scikit-learn"] = peer.seconds, mclust = mclust },
                ("ARI %.3f against %.3f"):format(mix:evaluate(data).ari, peer.ari)
        end,
    }
end

for _, size in ipairs { { 100, 1, 2 }, { 5003, 13, 10 }, { 70001, 8, 20 }, { 5003, 128, 4 }, { 6007, 5, 150 } } do
    local peer
    for _, method in ipairs { "em", "harmony" } do
        bench.row {
            name = ("%s whole fit %dx%d K=%d"):format(method, table.unpack(size)), wide = true,
            run = function()
                local data, k = bench.blobs(size[1], size[2], size[3], 14), size[3]
                local seconds, mix = bench.time(function() return radial.mixture(data, { method = method, k = k }) end)
                peer = peer or bench.python("search_peers", "fixed_k", bench.file("data.npy", data), k)
                return seconds, { ["scikit-learn"] = peer.seconds },
                    ("log-likelihood %+.3f a row"):format(mix:evaluate(data).log_likelihood - peer.likelihood)
            end,
        }
    end
end

bench.row {
    name = "choosing K on 1000000 rows of rings, peer 50000", goal = 1,
    run = function()
        local rows = bench.normal_rows(1000000, 2, 0.05)
        for i, row in ipairs(rows) do
            local ring, angle = 1 + i % 2, 2 * math.pi * math.random()
            rows[i] = { row[1] + ring * math.cos(angle), row[2] + ring * math.sin(angle), ring }
        end
        local data = radial.dataset(rows, { target = 3 })
        local seconds, mix = bench.time(function() return radial.mixture(data) end)
        local peer = bench.python("search_peers", "hdbscan", bench.file("data.npy", (data:split(50000))))
        return seconds, { HDBSCAN = peer.seconds }, ("ARI %.3f against %.3f"):format(mix:evaluate(data).ari, peer.ari)
    end,
}

bench.row {
    name = "choosing K=1000 in 100000x10, 12 times K=100", goal = 1, no_peer = true, wide = true,
    run = function()
        local seconds, found = {}, {}
        for i, k in ipairs { 100, 1000 } do
            local data = bench.blobs(100000, 10, k, 40)
            seconds[i], found[i] = bench.time(function() return radial.mixture(data).k end)
        end
        return seconds[2], { ["K=100"] = 12 * seconds[1] }, ("found %d and %d"):format(found[1], found[2])
    end,
}
