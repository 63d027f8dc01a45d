-- Scores the defaults on each suite, on one thread. doc/benchmarks.md has the method.
-- Every third set of a suite is set aside, and is scored only with ASIDE=1.
package.path = "tests/quality/?.lua;" .. package.path
radial.threads(1)

local function setting(name)
    local value = os.getenv(name)
    return value ~= "" and value or nil
end

local function summary(suite, results)
    local sum, seconds, worst = 0, 0, nil
    for _, result in ipairs(results) do
        sum, seconds = sum + (suite.geometric and math.log(result.score) or result.score), seconds + result.seconds
        worst = (suite.higher_is_better and math.min or math.max)(worst or result.score, result.score)
    end
    local mean = suite.geometric and math.exp(sum / #results) or sum / #results
    return ("%.4g on %d, worst %.3g, %.1f s%s"):format(mean, #results, worst, seconds,
        suite.remark and "; " .. suite.remark(results) or "")
end

local function run(suite)
    local parts = { development = {}, ["set aside"] = {}, all = {} }
    for place, name in ipairs(suite.sets) do
        local part = place % 3 == 0 and "set aside" or "development"
        if (part == "development" or setting "ASIDE") and name:find(setting "SET" or "") then
            local ran, result = pcall(suite.score, name)
            if not ran then
                result = { score = suite.refused, seconds = 0, detail = "refused: " .. result }
            end
            table.insert(parts[part], result)
            table.insert(parts.all, result)
            if #suite.sets <= 100 or setting "SET" or not ran then
                print(("  %-26s %-9.4g %6.2f s  %s"):format(name, result.score, result.seconds, result.detail or ""))
            end
        end
    end
    for _, part in ipairs(setting "ASIDE" and { "development", "set aside", "all" } or { "development" }) do
        if #parts[part] > 0 then
            print(("%s, %s: %s %s"):format(suite.name, part, suite.measure, summary(suite, parts[part])))
        end
    end
    io.stdout:flush()
end

local suites = require "generated"
if setting "DATA" then
    local public = require "public"(setting "DATA")
    table.move(public, 1, #public, #suites + 1, suites)
end
for _, suite in ipairs(suites) do
    if suite.name:find(((setting "SUITE" or ""):gsub("%-", "%%-"))) then
        run(suite)
    end
end
