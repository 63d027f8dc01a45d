-- The suites of public data: a folder of CSV files each, beside the peers' recorded results.
local measures = require "measures"

-- From lines of set, peer and figure: the sets in order, and each one's figures by peer.
local function recorded(folder, suite)
    local names, figures = {}, {}
    for line in io.lines(("%s/peers-%s.tsv"):format(folder, suite)) do
        local name, peer, figure = line:match "^(%S+)\t(%S+)\t(%S+)"
        if tonumber(figure) then
            names[#names + 1] = not figures[name] and name or nil
            figures[name] = figures[name] or {}
            figures[name][peer] = tonumber(figure)
        end
    end
    table.sort(names)
    return names, figures
end

local function least(figures)
    local best = math.huge
    for _, figure in pairs(figures) do
        best = math.min(best, figure)
    end
    return best
end

-- Every fifth row, from row `fold` on, is a test row.
local function split(data, fold)
    local train, test = {}, {}
    for i = 1, #data do
        table.insert(i % 5 == fold and test or train, i)
    end
    data = data:with { target = #data.names }
    return data:rows(train), data:rows(test)
end

-- RMSE or log loss, over the first `folds` folds.
local function network_loss(data, folds)
    local result, sum, classifies = { seconds = 0 }, 0, nil
    for fold = 0, folds - 1 do
        local train, test = split(data, fold)
        local net, seconds = measures.timed(radial.rbf, train)
        local truth = test:column(test.targets[1])
        classifies, result.seconds = net.classes, result.seconds + seconds / folds
        result.detail = net.units .. " units"
        if classifies then
            sum = sum + measures.log_loss(net, test) / folds
        else
            sum = sum + measures.rmse(truth, net:predict(test):column(1)) ^ 2 / folds
            result.coverage = (result.coverage or 0) + measures.coverage(truth, net:interval(test, 0.9)) / folds
        end
    end
    if result.coverage then
        result.detail = ("%s; 90%% intervals cover %.1f%%"):format(result.detail, 100 * result.coverage)
    end
    return classifies and sum or math.sqrt(sum), result
end

local function against_catboost(data, peers)
    local loss, result = network_loss(data, #data < 1000 and 5 or #data < 3000 and 2 or 1)
    result.score = loss / peers.catboost
    return result
end

local function against_the_best(data, peers)
    local loss, result = network_loss(data, 1)
    result.score = loss / least(peers)
    return result
end

local function error_rate(data)
    local train, test = split(data, 0)
    local net, seconds = measures.timed(radial.rbf, train, { task = "classify" })
    local truth, wrong = test:column(test.targets[1]), 0
    for i, class in ipairs(net:predict(test):column(1)) do
        wrong = wrong + (class == truth[i] and 0 or 100)
    end
    return { score = wrong / #test, seconds = seconds, detail = net.units .. " units" }
end

local function labelled(measure, noise)
    return function(data) return measure(data:with { target = "label" }, noise) end
end

local TABLES = {
    { "tables-regression", "RMSE over CatBoost's", against_catboost, geometric = true, refused = 2 },
    { "tables-classification", "log loss over CatBoost's", against_catboost, geometric = true, refused = 2 },
    { "regression", "RMSE over the best peer's", against_the_best, geometric = true, refused = 2 },
    { "classification", "errors in percent", error_rate, refused = 100 },
    { "clusters", "ARI", labelled(measures.clustering), higher_is_better = true, refused = 0 },
    { "shapes", "ARI", labelled(measures.clustering, 0), higher_is_better = true, refused = 0 },
    { "mixed-clusters", "ARI", labelled(measures.clustering), higher_is_better = true, refused = 0 },
    { "anomalies", "AUC", labelled(measures.anomalies), higher_is_better = true, refused = 0 },
}

local function table_suite(folder, suite)
    local name, measure, score = table.unpack(suite)
    local sets, peers = recorded(folder, name)
    suite.name, suite.measure, suite.sets = name, measure, sets
    function suite.score(set) return score(radial.read(("%s/%s/%s.csv"):format(folder, name, set)), peers[set]) end
    return suite
end

local function series_remark(results)
    local means, blown = {}, 0
    for _, result in ipairs(results) do
        for peer, mase in pairs(result.peers or {}) do
            means[peer] = (means[peer] or 0) + mase / #results
        end
        local bound = result.peers and 2 * math.max(result.peers.naive, result.peers.ets) or 0
        blown = blown + (result.score > bound and 1 or 0)
    end
    local coverage = measures.mean(results, "coverage")
    return ("%.3f of the best peer's; %d over twice both naive and ETS%s"):format(
        measures.mean(results, "score") / least(means), blown,
        coverage > 0 and ("; 90%% intervals cover %.1f%%"):format(100 * coverage) or "")
end

local function series_suite(folder, name, lagged)
    local _, peers = recorded(folder, name)
    local long = radial.read(("%s/many-series/%s.csv"):format(folder, name))
    local index = radial.read(("%s/many-series/%s-index.csv"):format(folder, name))
    local series, ids = {}, long:column "id"
    for i = 1, #index do
        local id, season, steps = table.unpack(index:row(i))
        series[id] = { season = season, steps = steps }
    end
    for i, value in ipairs(long:column "value") do
        table.insert(series[ids[i]], value)
    end
    return {
        name = name .. (lagged and "-lagged" or ""), measure = "MASE", sets = index:column "id", refused = 10,
        remark = series_remark,
        score = function(id)
            local result = measures.forecasting(series[id], series[id].steps, series[id].season, lagged)
            result.peers = peers[id]
            return result
        end,
    }
end

-- One step ahead on the last fifth, beside a linear autoregression on the same lags.
local function long_series_suite(folder)
    return {
        name = "long-series", measure = "RMSE over the autoregression's", geometric = true, refused = 2,
        sets = { "airline_passengers", "mackey_glass", "melbourne_min_temp", "santafe_laser", "sunspots_monthly" },
        score = function(name)
            local train, test = radial.read(("%s/series/%s.csv"):format(folder, name)):lagged():split(0.8)
            local net, seconds = measures.timed(radial.rbf, train)
            local linear = radial.rbf(train, { method = "tail" })
            return { score = net:evaluate(test).rmse / linear:evaluate(test).rmse, seconds = seconds }
        end,
    }
end

return function(folder)
    local suites = {}
    for i, suite in ipairs(TABLES) do
        suites[i] = table_suite(folder, suite)
    end
    for _, series in ipairs { { "m3" }, { "m3", "lagged" }, { "hourly" }, { "hourly", "lagged" } } do
        suites[#suites + 1] = series_suite(folder, table.unpack(series))
    end
    suites[#suites + 1] = long_series_suite(folder)
    suites[#suites + 1] = measures.mackey_glass("continuous-mackey-glass", function()
        return radial.read(folder .. "/series/mackey_glass.csv")
    end)
    return suites
end
