-- The default network against CatBoost and LightGBM at their defaults, on one thread.
local bench = require "bench"

local function peer_result(peer, task, train, test, extension)
    return bench.python("boosting_peers", "train_and_test", peer, task,
        bench.file("train" .. extension, train), bench.file("test" .. extension, test))
end

-- Geometric means over the tables of a folder, found once for the two rows that show them.
local found = {}
local function contest(folder, task)
    if found[folder] then
        return found[folder]
    end
    radial.threads(1)
    local paths, means = bench.files(folder), {}
    for _, path in ipairs(paths) do
        local train, test = bench.read_split(path)
        local net, peer = radial.rbf(train, { task = task }), peer_result("catboost", task, train, test, ".csv")
        local scores = net:evaluate(test)
        local figures = {
            fit = net.report.seconds, peer_fit = peer.fit, loss = (scores.rmse or scores.log_loss) / peer.loss,
            predict = bench.time(function() return net:predict(test) end), peer_predict = peer.predict,
        }
        print(("  %-20s loss %.3f; fit %.2f s, peer %.2f s; predict %.1f ms, peer %.1f ms"):format(
            path:match "([^/]*)%.csv$", figures.loss, figures.fit, peer.fit, 1e3 * figures.predict, 1e3 * peer.predict))
        for name, figure in pairs(figures) do
            means[name] = (means[name] or 1) * figure ^ (1 / #paths)
        end
    end
    found[folder] = means
    return means
end

for _, suite in ipairs { { "tables-regression", "regress", 5 }, { "tables-classification", "classify", 10 } } do
    local folder, task, goal = table.unpack(suite)
    bench.row {
        name = "default network, " .. folder, goal = goal, needs_data = true,
        run = function()
            local means = contest(folder, task)
            return means.fit, { CatBoost = means.peer_fit }, ("loss %.3f of the peer's"):format(means.loss)
        end,
    }
    bench.row {
        name = "its predictions, " .. folder, goal = 0.33, needs_data = true,
        run = function()
            local means = contest(folder, task)
            return means.predict, { CatBoost = means.peer_predict }
        end,
    }
end

local FUNCTIONS = {
    ["Friedman 1"] = function(x)
        return 10 * math.sin(math.pi * x[1] * x[2]) + 20 * (x[3] - 0.5) ^ 2 + 10 * x[4] + 5 * x[5]
    end,
    tariff = function(x)
        return (x[1] > 0.6 and 3 or 0) * x[2] + (x[3] > 0.3 and x[4] < 0.5 and 2 or 0) + 4 * x[5] * x[6]
            + math.sin(9 * x[7]) * x[8]
    end,
}

local function draw(f, n, d, noise)
    local rows = bench.normal_rows(n, d + 1, noise)
    for _, x in ipairs(rows) do
        for a = 1, d do
            x[a] = math.random()
        end
        x[d + 1] = f(x) + x[d + 1]
    end
    return radial.dataset(rows, { target = d + 1 })
end

for _, case in ipairs {
    { "Friedman 1", 1000000, 12 }, { "tariff", 200000, 12, wide = true },
    { "Friedman 1", 1000, 800, wide = true },
} do
    local name, n, d = table.unpack(case)
    bench.row {
        name = ("default network, %s, %d x %d"):format(name, n, d), goal = 2, wide = case.wide,
        run = function()
            radial.threads(1)
            math.randomseed(n + d)
            local train, test = draw(FUNCTIONS[name], n, d, 1), draw(FUNCTIONS[name], 5000, d, 0)
            local net, peer = radial.rbf(train), peer_result("lightgbm", "regress", train, test, ".npy")
            return net.report.seconds, { LightGBM = peer.fit },
                ("error %.3f, peer %.3f"):format(net:evaluate(test).rmse, peer.loss)
        end,
    }
end
