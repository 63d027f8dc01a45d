-- A typo in a held-out row can make nearly all of a regression's error, and hide how good it is.
local columns = require("radial.plot.columns")

local outliers = {}

-- A few rows dominate if they have this share of the squared error, and are one in this many.
local MOST_ROWS, LEAST_SHARE, FEWEST_ROWS_FOR_EACH = 3, 0.9, 15
local UNEVEN = 1.7 -- rmse over mae, below which none does, and the rows need not be looked at

---@param fold radial.Fold
---@return number[] errors squared and weighted, by row; 0 where a target is missing
local function squared_errors(fold)
    local net, data, errors = fold.model, fold.test, {}
    local predicted, weights = net:predict(data), data.weights and data:column(data.weights) or {}
    for place, name in ipairs(net.targets) do
        local answers = predicted:column(place)
        for i, truth in ipairs(data:column(columns.match(data, name, data.targets[place]))) do
            local squared = truth == truth and (weights[i] or 1) * (truth - answers[i]) ^ 2 or 0
            errors[i] = (errors[i] or 0) + squared
        end
    end
    return errors
end

---@param folds radial.Fold[]
---@return { fold: radial.Fold, row: integer, error: number }[] rows the fewest that dominate
local function find(folds)
    local worst, total, count = {}, 0, 0
    for _, fold in ipairs(folds) do
        for row, squared in ipairs(squared_errors(fold)) do
            total, count = total + squared, count + 1
            if not worst[MOST_ROWS] or squared > worst[MOST_ROWS].error then
                table.insert(worst, { fold = fold, row = row, error = squared })
                table.sort(worst, function(a, b)
                    return a.error > b.error
                end)
                worst[MOST_ROWS + 1] = nil
            end
        end
    end
    local sum = 0
    for i = 1, math.min(#worst, count // FEWEST_ROWS_FOR_EACH) do
        sum = sum + worst[i].error
        if sum > LEAST_SHARE * total then
            return table.move(worst, 1, i, 1, {})
        end
    end
    return {}
end

---Takes the rows that dominate out of the folds.
---@param folds radial.Fold[]
---@param results radial.RbfScores[] their scores
---@return string? where they were, such as "line 17"
function outliers.remove(folds, results)
    local places, dropped, unit, is_uneven = {}, {}, nil, false
    for _, scores in ipairs(results) do
        if scores.rows <= MOST_ROWS then
            return nil
        end
        is_uneven = is_uneven or scores.rmse > UNEVEN * scores.mae
    end
    for i, found in ipairs(is_uneven and find(folds) or {}) do
        local line = found.fold.test:line(found.row)
        places[i], unit = line or found.row, line and "line" or "held-out row"
        dropped[found.fold] = dropped[found.fold] or {}
        dropped[found.fold][found.row] = true
    end
    for fold, is_dropped in pairs(dropped) do
        local kept = {}
        for row = 1, #fold.test do
            kept[#kept + 1] = not is_dropped[row] and row or nil
        end
        fold.test = fold.test:rows(kept)
    end
    table.sort(places)
    return unit and ("%s%s %s"):format(unit, places[2] and "s" or "", table.concat(places, ", "))
end

return outliers
