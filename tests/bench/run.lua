-- Runs the rows of the files named as arguments, and prints each ratio to the fastest peer.
package.path = "tests/bench/?.lua;" .. package.path
local bench = require "bench"

local function show(seconds)
    for _, unit in ipairs { { "s", 1 }, { "ms", 1e-3 }, { "us", 1e-6 } } do
        if seconds >= unit[2] then
            return ("%.3g %s"):format(seconds / unit[2], unit[1])
        end
    end
    return ("%.3g ns"):format(seconds * 1e9)
end

-- ROWS is a list such as 7,20-35,200-.
local function is_listed(number)
    for first, dash, last in (bench.setting "ROWS" or "1-"):gmatch "(%d+)(%-?)(%d*)" do
        if number >= tonumber(first) and number <= (tonumber(dash == "" and first or last) or number) then
            return true
        end
    end
    return false
end

local tally = { compared = 0, slower = 0, close = 0, skipped = 0, failed = 0 }
local function count(name, holds)
    tally[name] = tally[name] + (holds and 1 or 0)
end

local function measure(row)
    if row.needs_data and not bench.data then
        bench.needs "DATA=folder"
    end
    local started, fastest, least = radial.clock(), nil, math.huge
    local ours, peers, remark = row.run()
    for name, seconds in pairs(peers) do
        if seconds < least then
            fastest, least = name, seconds
        end
    end
    assert(fastest and least > 0, "no peer gave a time")
    local ratio, goal = least / ours, row.goal or 2
    if not row.no_peer then
        count("compared", true)
        count("slower", ratio < 1)
        count("close", ratio < 2)
    end
    return ("%9s %9s %-13s %7.2fx %4gx %5.1f  %s%s"):format(show(ours), show(least), fastest, ratio, goal,
        radial.clock() - started, ratio < goal and "MISSED " or "", remark or "")
end

for _, path in ipairs(arg) do
    dofile(path)
end
local threads, started = radial.threads(), radial.clock()
io.stdout:setvbuf "line"
print(("    %-48s %9s %9s %-13s %8s %5s %5s"):format(threads .. " threads", "radial", "peer", "", "ratio",
    "goal", "took"))
for number, row in ipairs(bench.rows) do
    if is_listed(number) and row.name:find(bench.setting "ONLY" or "") and (bench.setting "WIDE" or not row.wide) then
        local ok, result = pcall(measure, row)
        if not ok then
            count(result.needs and "skipped" or "failed", true)
            result = result.needs and "needs " .. result.needs or "FAILED: " .. result
        end
        print(("%3d %-48s %s"):format(number, row.name, result))
        radial.threads(threads)
    end
end
print(("Of %d rows with a peer, %d are under 1x and %d under 2x. %d skipped, %d failed; %.0f s."):format(
    tally.compared, tally.slower, tally.close, tally.skipped, tally.failed, radial.clock() - started))
os.exit(tally.failed == 0, true)
