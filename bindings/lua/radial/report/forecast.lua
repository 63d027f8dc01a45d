-- The page about a forecast: its picture, its backtest and its figures.
local chart = require("radial.report.chart")
local forecast = require("radial.plot.forecast")
local html = require("radial.report.html")
local judge = require("radial.report.judge")

local MOST_CHARTS, MOST_SERIES, MOST_ROWS = 12, 100, 200

---@param report table
---@return radial.report.Markup
local function tiles(report)
    local list, backtest =
        { { "Steps ahead", report.steps, report.step and "step: " .. report.step } },
        report.backtest
    list[2] = report.series[2] and { "Series", #report.series }
    if backtest then
        local naive = "baseline " .. html.number(backtest.naive_mae)
        list[#list + 1] = { "Mean absolute error", backtest.mae, naive }
    end
    return html.tiles(list)
end

---@param report table
---@return radial.report.Markup
local function backtests(report)
    local rows = {}
    for i, series in ipairs(table.move(report.series, 1, MOST_SERIES, 1, {})) do
        local seasons = {}
        for place, length in ipairs(series.seasons) do
            seasons[place] = html.number(length)
        end
        rows[i] = {
            tostring(series.name or report.target),
            series.values,
            html.figure(seasons[1] and table.concat(seasons, ", ")),
            html.figure(series.mae),
            html.figure(series.naive_mae),
        }
    end
    local backtest = report.backtest
    local remark = not backtest and "The series is too short to test on its own past."
        or ("Mean absolute errors when the past is forecast from %s, up to %s ahead. "):format(
                judge.count(backtest.origins, "earlier point"),
                judge.count(backtest.horizon, "step")
            )
            .. "The baseline repeats the last season, or the last value."
    local list = html.table({ "Series", "Values", "Seasons", "Error", "Baseline" }, rows)
    return html.section("Backtest", remark, html.grid({ html.card(nil, nil, list) }))
end

---@param ahead radial.Dataset
---@param report table
---@return radial.report.Markup
local function figures(ahead, report)
    local rows, is_name = {}, { [report.time or true] = true }
    for _, name in ipairs(report.by) do
        is_name[name] = true
    end
    for i = 1, math.min(#ahead, MOST_ROWS) do
        rows[i] = ahead:row(i)
        for j, name in ipairs(ahead.names) do
            local cell = rows[i][j]
            rows[i][j] = is_name[name] and type(cell) == "number" and ("%.15g"):format(cell) or cell
        end
    end
    local remark = #rows < #ahead and ("The first %d of %d rows."):format(#rows, #ahead) or nil
    return html.section(
        "The figures",
        remark,
        html.grid({ html.card(nil, nil, html.table(ahead.names, rows)) })
    )
end

---@param ahead radial.Dataset
---@param report table what radial.forecast gives second
---@return radial.report.Page
return function(ahead, report)
    local cards = {}
    for i, series in ipairs(forecast.separate(report.history, ahead, report.by, MOST_CHARTS)) do
        local figure = forecast.figure({ series }, report.target, report.time)
        figure.height = series.name and 220 or 340
        cards[i] = html.card(
            series.name and table.concat(report.by, ", ") .. ": " .. series.name,
            nil,
            chart(figure)
        )
    end
    local remark = (
        report.level and ("The band is the %g%% interval. "):format(100 * report.level) or ""
    )
        .. (#cards < #report.series and ("These are the first %d series."):format(#cards) or "")
    return {
        title = "Forecast of " .. report.target,
        lead = ("From %s%s."):format(
            judge.count(#report.history, "value"),
            report.by[1] and ", by " .. table.concat(report.by, " and ") or ""
        ),
        body = {
            tiles(report),
            html.section("The forecast", remark, html.grid(cards, cards[2] and 460)),
            backtests(report),
            figures(ahead, report),
        },
        notes = report.notes,
    }
end
