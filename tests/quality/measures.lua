-- The measures of accuracy, worked out here so that the engine is not its own judge.
local measures = {}

-- The result of a call, and the processor seconds that it took.
function measures.timed(f, ...)
    local started = os.clock()
    local result = f(...)
    return result, os.clock() - started
end

function measures.rmse(truth, found)
    local sum = 0
    for i, y in ipairs(truth) do
        sum = sum + (y - found[i]) ^ 2
    end
    return math.sqrt(sum / #truth)
end

-- Probabilities count as at least 1e-6, as they do for the peers.
function measures.log_loss(net, test)
    local probabilities, of_class, sum = net:probabilities(test), {}, 0
    for j, class in ipairs(net.classes) do
        of_class[class] = probabilities:column(j)
    end
    for i, class in ipairs(test:column(test.targets[1])) do
        sum = sum - math.log(math.max(of_class[class] and of_class[class][i] or 0, 1e-6))
    end
    return sum / #test
end

-- The share of the truth that lies within a dataset's `lower` and `upper`.
function measures.coverage(truth, bounds)
    local lower, upper, inside = bounds:column "lower", bounds:column "upper", 0
    for i, y in ipairs(truth) do
        inside = inside + (lower[i] <= y and y <= upper[i] and 1 or 0)
    end
    return inside / #truth
end

-- The adjusted Rand index, over the rows whose true label is not `noise`.
function measures.adjusted_rand(truth, found, noise)
    local together, n = {}, 0
    local function pairs_with(key) -- the earlier rows that have this key
        together[key] = (together[key] or -1) + 1
        return together[key]
    end
    local both, in_truth, in_found = 0, 0, 0
    for i, label in ipairs(truth) do
        if label ~= noise then
            n, both = n + 1, both + pairs_with(label .. "\0" .. found[i])
            in_truth, in_found = in_truth + pairs_with(label .. "\0"), in_found + pairs_with("\0" .. found[i])
        end
    end
    local expected, most = in_truth * in_found / (n * (n - 1) / 2), (in_truth + in_found) / 2
    return most == expected and 1 or (both - expected) / (most - expected)
end

-- The chance that a row labelled 1 scores above one labelled 0; ties count half.
function measures.auc(truth, scores)
    local counts, values = {}, {}
    for i, score in ipairs(scores) do
        if not counts[score] then
            counts[score], values[#values + 1] = { [0] = 0, 0 }, score
        end
        counts[score][truth[i]] = counts[score][truth[i]] + 1
    end
    table.sort(values)
    local wins, below = 0, 0
    for _, score in ipairs(values) do
        wins, below = wins + counts[score][1] * (below + counts[score][0] / 2), below + counts[score][0]
    end
    return wins / (below * (#scores - below))
end

-- The mean absolute error of `ahead`, over that of the seasonal naive forecast within `past`.
function measures.mase(past, truth, ahead, season)
    local scale, sum = 0, 0
    for t = season + 1, #past do
        scale = scale + math.abs(past[t] - past[t - season]) / (#past - season)
    end
    for t, y in ipairs(truth) do
        sum = sum + math.abs(y - ahead[t]) / #truth
    end
    return sum / scale
end

-- The default mixture's agreement with the column `label`.
function measures.clustering(data, noise)
    local mix, seconds = measures.timed(radial.mixture, data)
    local score = measures.adjusted_rand(data:column "label", mix:assign(data):column(1), noise)
    return { score = score, seconds = seconds, detail = "K = " .. mix.k }
end

function measures.anomalies(data)
    local mix, seconds = measures.timed(radial.mixture, data)
    return { score = measures.auc(data:column "label", mix:anomaly(data):column(1)), seconds = seconds }
end

-- Forecasts the last `steps` values from the others, by radial.forecast or by a network on lags.
function measures.forecasting(values, steps, season, lagged)
    local past, truth = table.move(values, 1, #values - steps, 1, {}), { table.unpack(values, #values - steps + 1) }
    local series = radial.dataset(past, { names = { "value" } })
    local ahead, seconds = measures.timed(function()
        return lagged and radial.rbf(series:lagged()):forecast(series, steps)
            or radial.forecast(series, { steps = steps, season = season, level = 0.9 })
    end)
    return { score = measures.mase(past, truth, ahead:column "value", season), seconds = seconds,
        coverage = not lagged and measures.coverage(truth, ahead) or nil }
end

-- A suite of one: six steps ahead from four past values, on the 500 rows after the 500 trained on.
function measures.mackey_glass(name, series)
    local function score()
        local train, test = series():slice(101, 1124):lagged { lags = { 18, 12, 6, 0 }, horizon = 6 }:split(500)
        local net, seconds = measures.timed(radial.rbf, train)
        return { score = net:evaluate(test).mse, seconds = seconds, detail = net.units .. " units" }
    end
    return { name = name, measure = "test MSE", refused = 1, sets = { "six steps ahead" }, score = score }
end

-- The mean of a member of the results that have it.
function measures.mean(results, member)
    local sum, count = 0, 0
    for _, result in ipairs(results) do
        sum, count = sum + (result[member] or 0), count + (result[member] and 1 or 0)
    end
    return sum / math.max(count, 1)
end

return measures
