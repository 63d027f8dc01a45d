-- Scores and explanations. Both sides use a linear model, so that the time is the measure's own,
-- and both include its predictions.
local bench = require "bench"

local SCORES = { "accuracy", "log_loss", "auc", "average_precision", "precision", "recall" }

-- Weighted blobs, every fourth of which is rounded so that probabilities tie.
local function problem(n, d, classes)
    local data = bench.blobs(n, d, classes, 2)
    for _, name in ipairs(data.inputs) do
        local values = data:column(name)
        for i = 1, n, 4 do
            values[i] = values[i] // 2
        end
        data = data:add { [name] = values }
    end
    data = data:add({ weight = function() return math.random() end }):with { weights = "weight" }
    local net = radial.rbf(data:slice(1, math.min(n, 5000)), { method = "tail", task = "classify" })
    return data, net, bench.file("data.npy", data)
end

local function add_scores(n, classes, wide)
    bench.row {
        name = ("six scores, %d rows of %d classes"):format(n, classes),
        wide = wide,
        run = function()
            local data, net, path = problem(n, 4, classes)
            local seconds, scores = bench.time(function()
                return net:evaluate(data)
            end)
            local probabilities, most = bench.file("p.npy", net:probabilities(data)), 0
            local theirs = bench.python("evaluation_peers", "scores_of", path, probabilities)
            for _, name in ipairs(SCORES) do
                most = math.max(most, math.abs(scores[name] - theirs[name]))
            end
            return seconds, bench.python("evaluation_peers", "scores", path), ("differ by %.1g"):format(most)
        end,
    }
end

local function add_explanations(n, d, wide)
    for _, case in ipairs {
        { "importance", function(net, data) net:importance(data, { rows = n }) end },
        { "effect", function(net, data) net:effect(data, "x1", { rows = n }) end },
    } do
        local name, explain = table.unpack(case)
        bench.row {
            name = ("%s, %d rows of %d inputs"):format(name, n, d),
            wide = wide,
            run = function()
                local data, net, path = problem(n, d, 2)
                return bench.time(function()
                    explain(net, data)
                end), bench.python("evaluation_peers", name, path)
            end,
        }
    end
end

add_scores(1000000, 2)
add_scores(100000, 10, true)
add_scores(1000, 2, true)
add_explanations(20000, 16)
add_explanations(2000, 8, true)
