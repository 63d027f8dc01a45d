-- radial samples
local command = require("cli.command")
local terminal = require("cli.terminal")

command.parse({
    name = "samples",
    files = {},
    about = "Writes the tutorial's sample tables, all made up, into the current folder.\n"
        .. "A file that is already there is left as it is.",
    options = {},
}, ...)

math.randomseed(1)

---@param mean number
---@param sd number
---@return number
local function normal(mean, sd)
    local radius = math.sqrt(-2 * math.log(1 - math.random()))
    return mean + sd * radius * math.cos(2 * math.pi * math.random())
end

---@param value number
---@param step number
---@return number
local function round(value, step)
    return step >= 1 and math.floor(value / step + 0.5) * step
        or (value / step + 0.5) // 1 / (1 / step)
end

---One of the words: the favourite with the given chance, or else any.
---@param words any[]
---@param favourite any
---@param chance number?
---@return any
local function pick(words, favourite, chance)
    return favourite and math.random() < chance and favourite or words[math.random(#words)]
end

---@param name string
---@param names string[]
---@param count integer
---@param make_row fun(i: integer): any[]
local function write(name, names, count, make_row)
    local rows = {}
    for i = 1, count do
        rows[i] = make_row(i)
    end
    if terminal.exists(name) then
        command.say("note: %s is already there, and was left as it is", name)
    else
        radial.dataset(rows, { names = names }):write(name)
        print(("%-14s %4d rows of %s"):format(name, count, table.concat(names, ", ")))
    end
end

-- Four kinds of shopper.
local SHOPPERS = {
    { age = 24, visits = 9, basket = 14, channel = "app" },
    { age = 41, visits = 4, basket = 95, channel = "web" },
    { age = 43, visits = 15, basket = 45, channel = "app" },
    { age = 67, visits = 7, basket = 30, channel = "shop" },
}
write("customers.csv", { "id", "age", "visits", "basket", "channel" }, 800, function(i)
    local kind = SHOPPERS[pick({ 1, 1, 2, 2, 2, 3, 4, 4 })]
    return {
        ("C%04d"):format(i),
        round(normal(kind.age, 4), 1),
        round(math.max(0.1, normal(kind.visits, 1.4)), 0.1),
        round(kind.basket * normal(1, 0.16), 0.01),
        pick({ "app", "shop", "web" }, kind.channel, 0.75),
    }
end)

-- Subscribers leave early, on monthly plans, and after trouble. The region plays no part.
write("churn.csv", { "months", "plan", "tickets", "bill", "region", "left" }, 3000, function()
    local months, plan = math.random(60), pick({ "monthly", "yearly", "family" })
    local tickets, bill =
        math.floor(-1.5 * math.log(1 - math.random())), round(normal(55, 15), 0.01)
    local risk = -4.4 + 4 * math.exp(-months / 10) + (plan == "monthly" and 1.8 or 0)
    risk = risk + 0.7 * math.min(tickets, 4) + ((bill - 50) / 25) ^ 2
    local left = math.random() < 1 / (1 + math.exp(-risk)) and "yes" or "no"
    return { months, plan, tickets, bill, pick({ "north", "south", "east", "west" }), left }
end)

---@return any[] row
local function house()
    local area, built = round(math.exp(normal(4.6, 0.33)), 1), math.random(1920, 2020)
    local district, day = pick({ "centre", "harbour", "hills", "suburbs" }), math.random(0, 1460)
    local rate = ({ centre = 4200, harbour = 3500, hills = 3000, suburbs = 2300 })[district]
    local charm, market = 1 + ((built - 1970) / 110) ^ 2, 1 + day / 7000
    local price = round(rate * area * charm * market * normal(1, 0.06), 1000)
    return { area, built, district, os.date("!%Y-%m-%d", (18628 + day) * 86400), price }
end
write("houses.csv", { "area", "built", "district", "date", "price" }, 1200, house)
write("for-sale.csv", { "area", "built", "district", "date" }, 3, function()
    return { table.unpack(house(), 1, 4) }
end)

-- Five years of a growing business with a summer and a Christmas.
write("sales.csv", { "month", "sales" }, 60, function(i)
    local month = (i - 1) % 12 + 1
    local season = 1 - 0.15 * math.cos(2 * math.pi * (month - 1) / 12) + (month == 12 and 0.4 or 0)
    local sales = (400 + 4 * i) * season * normal(1, 0.03)
    return { ("%d-%02d"):format(2020 + (i - 1) // 12, month), round(sales, 1) }
end)

-- A pump at two speeds, with three faults. Two are odd only beside the other readings.
local FAULTS = { [137] = { flow = 0.6 }, [420] = { heat = 1.5 }, [811] = { power = 0.65 } }
write("pump.csv", { "speed", "flow", "power", "heat" }, 1000, function(i)
    local speed, fault = normal(pick({ 900, 1450 }), 40), FAULTS[i] or {}
    return {
        round(speed, 1),
        round(speed / 30 * normal(fault.flow or 1, 0.02), 0.1),
        round((speed / 700) ^ 2 * normal(fault.power or 1, 0.03), 0.01),
        round((30 + speed / 50) * normal(fault.heat or 1, 0.03), 0.1),
    }
end)

-- The depth of the water under a valley, at scattered wells.
write("wells.csv", { "east", "north", "depth" }, 150, function()
    local east, north = 1000 * math.random(), 800 * math.random()
    local valley = math.exp(-((north - 400 - 150 * math.sin(east / 200)) / 180) ^ 2)
    return { round(east, 1), round(north, 1), round(30 + east / 100 - 18 * valley, 0.01) }
end)
