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

local function report(row, ours, peers, remark)
    local fastest, least = "-", math.huge
    for name, seconds in pairs(peers) do
        if seconds < least then
            fastest, least = name, seconds
        end
    end
    local ratio, goal = least / ours, row.goal or 2
    print(("%-46s %9s %9s %-13s %7.1fx %4gx %s%s"):format(row.name, show(ours), show(least), fastest,
        ratio, goal, ratio < goal and "MISSED " or "", remark or ""))
    io.stdout:flush()
end

for _, path in ipairs(arg) do
    dofile(path)
end
local threads = radial.threads()
print(("%-46s %9s %9s %-13s %8s %5s"):format(threads .. " threads", "radial", "peer", "", "ratio", "goal"))
for _, row in ipairs(bench.rows) do
    local wanted = row.name:find(bench.setting "ONLY" or "") and (bench.setting "WIDE" or not row.wide)
    if wanted and row.needs_data and not bench.data then
        print(("%-46s needs DATA=folder"):format(row.name))
    elseif wanted then
        report(row, row.run())
        radial.threads(threads)
    end
end
