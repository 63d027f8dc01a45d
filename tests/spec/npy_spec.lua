local radial = require "radial"
local support = require "support"

-- A file as NumPy's description of the format has it.
local function npy(descr, order, shape, cells, version)
    local header = ("{'descr': %s, 'fortran_order': %s, 'shape': %s, }"):format(descr, order, shape)
    local length = version and "<s4" or "<s2"
    header = header .. (" "):rep(127 - 8 - #length:pack(header)) .. "\n"
    return "\x93NUMPY" .. string.char(version or 1, 0) .. length:pack(header) .. cells
end

local function read(bytes, options)
    return radial.read(support.file("array.npy", bytes), options)
end

describe("a .npy file", function()
    local types = {
        ["<f8"] = "d",
        ["<f4"] = "f",
        ["|i1"] = "i1",
        ["<i2"] = "i2",
        ["<i4"] = "i4",
        ["<i8"] = "i8",
        ["|u1"] = "I1",
        ["<u2"] = "I2",
        ["<u4"] = "I4",
        ["<u8"] = "I8",
    }
    for descr, format in pairs(types) do
        it("of " .. descr .. " is read in either order and written in its type", function()
            local odd = descr:find "u" and 200 or descr:find "i" and -100 or -0.5
            local six, quoted = "<" .. format:rep(6), "'" .. descr .. "'"
            local by_rows = npy(quoted, "False", "(2, 3)", six:pack(1, 2, 3, 4, 5, odd))
            local by_columns = npy(quoted, "True", "(2, 3)", six:pack(1, 4, 2, 5, 3, odd))
            for _, bytes in ipairs { by_rows, by_columns } do
                local data, path = read(bytes), support.path "copy.npy"
                assert.same({ { 1, 2, 3 }, { 4, 5, odd } }, support.rows(data))
                data:write(path)
                assert.equal(by_rows, support.contents(path))
            end
        end)
    end

    it("may have one dimension, booleans, a later version and any name", function()
        local path = support.file("array.dat", npy("'|b1'", "False", "(3,)", "\1\0\1", 2))
        assert.same({ 1, 0, 1 }, radial.read(path):column "x1")
    end)

    it("may be replaced while it is mapped, even by its own rows", function()
        local path = support.path "mapped.npy"
        local made = radial.noisy_xor { n = 400000 }
        made:write(path)
        local mapped = radial.read(path)
        mapped:slice(7, 7):write(path)
        assert.same(made:row(400000), mapped:row(400000))
        assert.same({ made:row(7) }, support.rows(radial.read(path)))

        mapped:write(path)
        local rows = 0
        for chunk in radial.chunks(path) do
            assert.same(made:row(rows + 1), chunk:row(1))
            assert.is_true(#chunk < 400000)
            rows = rows + #chunk
        end
        assert.equal(400000, rows)
    end)

    local cells = ("\0"):rep(16)
    local refusals = {
        ["truncated"] = npy("'<f8'", "False", "(18446744073709551615, 2)", cells),
        ["too long"] = npy("'<f8'", "False", "(1,)", cells),
        ["3 dimensions"] = npy("'<f8'", "False", "(1, 1, 2)", cells),
        ["70000 columns"] = npy("'<f8'", "False", "(0, 70000)", ""),
        ["big-endian"] = npy("'>f8'", "False", "(2,)", cells),
        ["'|O'"] = npy("'|O'", "False", "(2,)", cells),
        ["record"] = npy("[('a', '<f8')]", "False", "(2,)", cells),
        ["its shape"] = npy("'<f8'", "False", "(-2,)", cells),
        ["its length"] = npy("'<f8'", "False", "(2,)", cells):sub(1, 40),
        ["version is 9"] = npy("'<f8'", "False", "(2,)", cells, 9),
        ["not a .npy file"] = "a,b\n1,2\n3,4\n5,6\n",
    }
    for message, bytes in pairs(refusals) do
        it("is refused with " .. message, function()
            support.fails(function()
                read(bytes)
            end, "array.npy: ", message)
        end)
    end

    it("takes no text", function()
        support.fails(function()
            radial.dataset({ { 1, "a" } }):write(support.path "text.npy")
        end, "column 'x2' holds text")
    end)
end)
