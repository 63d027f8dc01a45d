-- What the process may be short of, or be given in place of what it was built with.
local support = require "support"

local FIT = support.quote [[
    local centers = {}
    for j = 1, 3 do
        centers[j] = {}
        for a = 1, 150 do centers[j][a] = math.sin(a * j) end
    end
    local data = radial.blobs { centers = centers, n = 2000 }
    local mix = radial.mixture(data, { method = "em", k = 3, covariance = "full", iterations = 2 })
    print(("%a"):format(mix:evaluate(data).log_likelihood))]]

local function fit(setting)
    return support.run(("%s timeout 60 %s -e %s"):format(setting, support.quote(support.interpreter), FIT))
end

local libraries = support.run("ldd " .. support.quote(support.interpreter))
-- The sanitizers map terabytes, and must be loaded first.
local it = libraries:find "lib.san" and function() end or it

describe("a fit", function()
    it("ends with its result or an error under any limit on address space", function()
        local expected, worked = fit "", 0
        for _, megabytes in ipairs { 150, 250, 400, 550 } do
            for threads = 1, 2 do
                local output, code = fit(("ulimit -v %d000; OMP_NUM_THREADS=%d"):format(megabytes, threads))
                assert.is_true(output == expected or code == 1 and output:find "out of memory" ~= nil, output)
                worked = worked + (code == 0 and 1 or 0)
            end
        end
        assert.is_true(worked >= 4)
    end)

    it("goes on alone when no thread can be started", function()
        assert.equal(fit "", (fit "ulimit -s 1000000000000; OMP_NUM_THREADS=2"))
    end)

    for _, flavour in ipairs { "pthread", "serial" } do
        it(("has the same bits on any threads with OpenBLAS's %s flavour"):format(flavour), function()
            local folder = libraries:match "(%S*)/openblas%-openmp/" .. "/openblas-" .. flavour
            local function on(threads)
                return fit(("ls %s >/dev/null && LD_LIBRARY_PATH=%s OMP_NUM_THREADS=%d OPENBLAS_NUM_THREADS=%d")
                    :format(folder, folder, threads, threads))
            end
            local alone, code = on(1)
            assert.equal(0, code, alone)
            assert.equal(alone, (on(2)))
        end)
    end
end)
