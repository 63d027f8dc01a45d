-- Training networks: the default against tuned peers, and each method on given units.
local bench = require "bench"

local function peer_result(peer, train, test)
    return bench.python("training_peers", "train_and_test", peer,
        bench.file("train.npy", train), bench.file("test.npy", test))
end

local function coverage(net, test)
    local bounds, y = net:interval(test, 0.9), test:column(test.targets[1])
    local lower, upper, inside = bounds:column "lower", bounds:column "upper", 0
    for i = 1, #y do
        inside = inside + (lower[i] <= y[i] and y[i] <= upper[i] and 1 or 0)
    end
    return inside / #y
end

-- Calls `score(net, test, the peer's error)` for each set, and returns a row's first two results.
local function contest(folder, peer, task, score)
    local ours, theirs = 0, 0
    for _, path in ipairs(bench.files(folder)) do
        local train, test = bench.read_split(path)
        local net = radial.rbf(train, { task = task })
        local result = peer_result(peer, train, test)
        ours, theirs = ours + net.report.seconds, theirs + result.seconds
        print(("  %-20s %5d units %6.2f s, peer %6.2f s  %s"):format(path:match "([^/]*)%.csv$", net.units,
            net.report.seconds, result.seconds, score(net, test, result.error)))
    end
    return ours, { [peer] = theirs }
end

bench.row {
    name = "default network, regression sets", goal = 10, needs_data = true,
    run = function()
        local logs, sets, covered = 0, 0, 0
        local ours, peers = contest("regression", "gaussian_process", "regress", function(net, test, error)
            local rmse, share = net:evaluate(test).rmse, coverage(net, test)
            logs, sets = logs + math.log(rmse / error), sets + 1
            covered = covered + (share >= 0.85 and share <= 0.95 and 1 or 0)
            return ("RMSE %.5g, peer %.5g; 90%% intervals cover %.1f%%"):format(rmse, error, 100 * share)
        end)
        return ours, peers, ("RMSE %.3f of the peer's; intervals cover 85-95%% on %d of %d"):format(
            math.exp(logs / sets), covered, sets)
    end,
}

bench.row {
    name = "default network, classification sets", goal = 1, needs_data = true,
    run = function()
        local wrong, their_wrong, sets = 0, 0, 0
        local ours, peers = contest("classification", "svm_grid", "classify", function(net, test, error)
            local rate = 1 - net:evaluate(test).accuracy
            wrong, their_wrong, sets = wrong + rate, their_wrong + error, sets + 1
            return ("errors %.2f%%, peer %.2f%%"):format(100 * rate, 100 * error)
        end)
        return ours, peers, ("errors %.2f%%, peer %.2f%%"):format(100 * wrong / sets, 100 * their_wrong / sets)
    end,
}

-- A smooth function of up to three of the inputs, with noise of 0.1.
local function surface(n, d, seed)
    math.randomseed(seed)
    local rows = bench.normal_rows(n, d + 1, 1)
    for _, x in ipairs(rows) do
        x[d + 1] = math.sin(2 * x[1]) + x[math.min(2, d)] * x[math.min(3, d)] / 2 + 0.1 * x[d + 1]
    end
    return radial.dataset(rows, { target = d + 1 })
end

local function first_rows(data, units)
    local rows = {}
    for j = 1, units do
        rows[j] = table.move(data:row(j), 1, #data.inputs, 1, {})
    end
    return rows
end

local FEATURES = {
    {
        "default network", { { 100, 1 }, { 401, 5 }, { 8000, 16 }, { 2000, 256 } },
        function(data)
            local test = surface(5000, #data.inputs, 2)
            local ours, net = bench.time(function() return radial.rbf(data) end)
            local peer = peer_result(#data <= 2000 and #data.inputs <= 16 and "gaussian_process" or "mlp", data, test)
            return ours, { ["scikit-learn"] = peer.seconds },
                ("RMSE %.4f, peer %.4f"):format(net:evaluate(test).rmse, peer.error)
        end,
    },
    {
        "linear", { { 100000, 8, 64 }, { 100, 1, 2 }, { 5001, 256, 33 }, { 20000, 4, 1000 }, { 1000000, 3, 17 } },
        function(data, units)
            local options = {
                method = "linear", centers = first_rows(data, units), width = math.sqrt(#data.inputs), ridge = 1e-3,
            }
            return bench.time(function() return radial.rbf(data, options) end),
                bench.python("training_peers", "linear", bench.file("train.npy", data), units)
        end,
    },
    {
        "interval", { { 100000, 8, 64 }, { 100, 1, 2 }, { 5001, 256, 33 }, { 1000000, 3, 17 } },
        function(data, units)
            local net = radial.rbf(data:slice(1, math.min(#data, 2000)), { units = units })
            return bench.time(function() return net:interval(data, 0.9) end),
                bench.python("training_peers", "interval", bench.file("train.npy", data), units)
        end,
    },
}
for _, method in ipairs { "lm", "lbfgs" } do
    local steps = method == "lm" and 30 or 300
    FEATURES[#FEATURES + 1] = {
        method, { { 2000, 4, 16 }, { 100, 1, 4 }, { 8001, 9, 7 } },
        function(data, units)
            local options = { method = method, centers = first_rows(data, units), iterations = steps, tolerance = 0 }
            local ours, net = bench.time(function() return radial.rbf(data, options) end)
            local peer = bench.python("training_peers", "refine", method, bench.file("train.npy", data), units, steps)
            return ours, { scipy = peer.seconds },
                ("training RMSE %.4f, peer %.4f"):format(net:evaluate(data).rmse, peer.error)
        end,
    }
end

for _, feature in ipairs(FEATURES) do
    local name, sizes, run = table.unpack(feature)
    for _, size in ipairs(sizes) do
        local n, d, units = table.unpack(size)
        bench.row {
            name = ("%s, %d x %d%s"):format(name, n, d, units and ", " .. units .. " units" or ""), wide = true,
            run = function() return run(surface(n, d, 1), units) end,
        }
    end
end
