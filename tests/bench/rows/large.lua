-- A pass over a mapped file beside one over memory, and two ranks beside two threads.
local bench = require "bench"

local ROWS = tonumber(bench.setting "LARGE_ROWS") or 2000000
local PASS = "tests/bench/pass.lua"

local function with_file(rows, f)
    local path = bench.file("large.npy", (bench.blobs(rows, 8, 6)))
    local ours, peers = f(path)
    os.remove(path)
    return ours, peers
end

for _, method in ipairs { "em", "kmeans" } do
    local interpreter = bench.build .. "/radial"
    bench.row {
        name = ("large: %s pass, mapped, %d x 8"):format(method, ROWS),
        goal = 0.7,
        wide = true,
        no_peer = true,
        run = function()
            return with_file(ROWS, function(path)
                local copied = bench.command(interpreter, PASS, path, method, 6, "copy")
                return bench.command(interpreter, PASS, path, method, 6).pass,
                    { ["in memory"] = copied.pass }
            end)
        end,
    }
    for _, rows in ipairs { 100000, ROWS } do
        bench.row {
            name = ("large: %s pass, 2 ranks, %d x 8"):format(method, rows),
            goal = 0.85,
            wide = true,
            no_peer = true,
            run = function()
                return with_file(rows, function(path)
                    local job = { PASS, path, method, 6 }
                    local threads = bench.command(interpreter, "--threads=2", table.unpack(job))
                    local ranks = bench.command(
                        "mpirun.mpich",
                        "-n",
                        2,
                        interpreter,
                        "--mpi",
                        "--threads=1",
                        table.unpack(job)
                    )
                    return ranks.pass, { ["2 threads"] = threads.pass }
                end)
            end,
        }
    end
end
