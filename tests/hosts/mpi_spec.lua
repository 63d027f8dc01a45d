-- luacheck: std +busted
local support = require "support"

local MPI = ({
    mpich = { launcher = "mpirun.mpich", rank = "PMI_RANK", killed = "TERMINATION" },
    openmpi = {
        launcher = "mpirun.openmpi --allow-run-as-root --oversubscribe",
        rank = "OMPI_COMM_WORLD_RANK",
        killed = "signal 9",
    },
})[os.getenv "RADIAL_MPI" or "mpich"]

-- Runs a script, which gets the path of an empty folder as `folder` and its rank as `rank`.
local function run(ranks, script)
    local folder = support.path "job"
    os.execute(("rm -rf %s && mkdir %s"):format(support.quote(folder), support.quote(folder)))
    local path = support.file(
        "job.lua",
        ("local folder, rank = ..., tonumber(os.getenv '%s') %s"):format(MPI.rank, script)
    )
    local program = support.quote(support.interpreter)
    local launch = ranks and ("%s -n %d %s --mpi"):format(MPI.launcher, ranks, program) or program
    local output, code = support.run(
        ("timeout 60 %s %s %s </dev/null"):format(
            launch,
            support.quote(path),
            support.quote(folder)
        )
    )
    assert.not_equal(124, code, "the job hung")
    return output, code, (support.run("ls -A " .. support.quote(folder)))
end

local LARGE = "local data = radial.noisy_xor{ n = 150000 } "

describe("under MPI", function()
    it("1, 2 and 4 ranks give the bits of one process", function()
        local script = LARGE
            .. [[
            local function show(value)
                if type(value) ~= "table" then return io.write(("%a "):format(value)) end
                for _, item in ipairs(value) do show(item) end
            end
            local kmeans = { method = "kmeans", k = 30, iterations = 5 }
            for _, options in ipairs{ { method = "em", k = 4 }, kmeans, {} } do
                local mix = radial.mixture(data, options)
                show{ mix.weights, mix.means, mix.covariances, mix:evaluate(data).log_likelihood }
            end
            for _, method in ipairs{ "byy", "cl", "fscl", "rpcl", "sbc", "lbfc" } do
                local size = (method == "byy" or method == "rpcl") and "start_k" or "k"
                local options = { method = method, [size] = 4, iterations = 3 }
                show(radial.mixture(data:slice(1, 300), options).means)
            end
            local net = radial.rbf(data:slice(1, 20000))
            show{ net.centers, net.widths, net.weights, net:evaluate(data).mse }
            show(net:predict(data):row(#data))
            local zones, days = {}, {}
            for i, y in ipairs(data:column(data.targets[1])) do
                zones[i], days[i] = "Z" .. i % 99 + 50 * y // 1, os.date("!%d/%m/%Y", 9000 * i)
            end
            data = data:add{ zone = zones, day = days }
            net = radial.rbf(data, { method = "tail" })
            show{ net.slopes, net:interval(data):row(#data) }
        ]]
        local expected, code = run(nil, script)
        assert.equal(0, code, expected)
        for _, ranks in ipairs { 1, 2, 4 } do
            assert.equal(expected, (run(ranks, script)))
        end
    end)

    it("rank 0 alone prints and writes, and all can read what it wrote", function()
        local output, code, files = run(
            3,
            [[
            io.stderr:write("once\n")
            local log <close> = io.open(folder .. "/log", "a")
            log:write("a"):flush()
            os.execute("printf b >> " .. folder .. "/log")
            radial.noisy_xor{ n = 10 + rank }:write(folder .. "/data.npy")
            radial.mixture{ means = { rank }, covariances = 1 }:save(folder .. "/model.json")
            assert(io.open(folder .. "/log"):read "a" == "ab")
            assert(io.popen("echo $PMI_RANK$OMPI_COMM_WORLD_RANK"):read "n" == 0)
            assert(#radial.read(folder .. "/data.npy") == 10)
            assert(radial.load(folder .. "/model.json").means[1][1] == 0)
            assert(not pcall(function() radial.noisy_xor{}:write(folder .. "/no/such.csv") end))
            assert(not io.open(folder .. "/no/such.txt", "w"))
            io.stderr:write("done\n")
        ]]
        )
        assert.same({ "once\ndone\n", 0, "data.npy\nlog\nmodel.json\n" }, { output, code, files })
    end)

    it("the ready-made scripts run unchanged", function()
        local table_path, model = support.path "xor.csv", support.path "xor.json"
        require("radial").noisy_xor({ n = 200 }):write(table_path)
        require("radial").mixture({ means = { { 0, 1 }, { 1, 0 } }, covariances = 1 }):save(model)
        local jobs = { "cluster " .. table_path, "predict " .. model .. " " .. table_path }
        for _, words in ipairs(jobs) do
            local command = "%s "
                .. support.interpreter
                .. " %s "
                .. words
                .. " 2>/dev/null </dev/null"
            local expected, code = support.run(command:format("", ""))
            assert.equal(0, code)
            assert.same(
                { expected, 0 },
                { support.run(command:format(MPI.launcher .. " -n 2", "--mpi")) }
            )
        end
    end)

    it("rank 0 decides stops, chance, the clock and the order of keys", function()
        local output, code = run(3, LARGE .. [[
            local function same_everywhere(value)
                local first = io.popen("echo " .. value):read "l"
                assert(first == tostring(value), first .. " against " .. value)
            end
            local options = { method = "em", k = 3, iterations = 1e6, tolerance = 0 }
            options.on_step = function(step) return step.iteration < (rank == 0 and 4 or 2) end
            assert(radial.mixture(data, options).report.iterations == 4)
            options.on_step, options.time_limit = nil, 0.05 * (1 + rank)
            local report = radial.mixture(data, options).report
            same_everywhere(report.iterations .. "/" .. report.seconds)
            same_everywhere(math.random(1e9))
            math.randomseed(rank)
            same_everywhere(math.random(1e9) + radial.clock() + os.clock())
            local order = ""
            for key in pairs{ a = 1, b = 1, c = 1, d = 1, e = 1, f = 1 } do order = order .. key end
            same_everywhere(order)
        ]])
        assert.same({ "", 0 }, { output, code })
    end)

    local FIT = " radial.mixture(data, { k = 4 }):save(folder .. '/model.json')"
    local FAILURES = {
        {
            "an error on rank 1",
            "assert(rank ~= 1, 'bad' .. ' luck')" .. FIT,
            "rank 1: .*bad luck",
        },
        { "an error on rank 0", "assert(rank ~= 0, 'bad' .. ' luck')" .. FIT, "bad luck" },
        {
            "an error while the others are busy",
            "assert(rank ~= 1, 'bad' .. ' luck') while true do end",
            "bad luck",
        },
        { "a rank that leaves early", "if rank == 1 then return end" .. FIT, "parted ways" },
        {
            "a rank that fits something else",
            "radial.mixture(data, { k = 3 + rank })" .. FIT,
            "parted ways",
        },
        {
            "a rank killed as it writes",
            [[local file = require("radial.native").writer(folder .. "/out.csv")
            file:add(data)
            os.execute "kill -9 $PPID"
            file:finish()]],
            MPI.killed,
        },
    }
    for _, failure in ipairs(FAILURES) do
        it(failure[1] .. " ends the job with a message and no file", function()
            local output, code, files = run(2, LARGE .. failure[2])
            assert.not_equal(0, code)
            assert.matches(failure[3], output)
            assert.equal("", files)
        end)
    end

    local radial_mpi = support.quote(support.interpreter) .. " --mpi -e "
    local fit = radial_mpi .. support.quote "radial.mixture(radial.noisy_xor()) print 'fitted'"
    local x86 = support.run "uname -m":find "x86_64"
    for cause, setting in pairs(x86 and {
        ["instruction sets"] = "RADIAL_ISA=baseline",
        ["BLAS kernels"] = "OPENBLAS_CORETYPE=Nehalem",
        ["exp and log"] = "GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2",
    } or {}) do
        it("ranks with different " .. cause .. " refuse to fit", function()
            local output, code = support.run(
                ("timeout 60 %s -n 1 %s : -n 1 env %s %s </dev/null"):format(MPI.launcher, fit, setting, fit))
            assert.not_equal(0, code)
            assert.matches("different " .. cause, output)
        end)
    end

    it("a launcher that the library does not hear is an error", function()
        local output, code = support.run("SLURM_STEP_NUM_TASKS=2 " .. fit .. " </dev/null")
        assert.not_equal(0, code)
        assert.matches("launcher started 2 processes", output)
    end)

    it("an error on every rank is told once", function()
        local output, code = run(3, "error('bad' .. ' luck', 0)")
        assert.equal(1, code)
        assert.equal(1, select(2, output:gsub("bad luck", "")), output)
    end)
end)
