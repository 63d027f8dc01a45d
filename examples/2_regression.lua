-- Lesson 2: learn a function from noisy samples, and ask how sure the answer is.
math.randomseed(1)
local rows = {}
for i = 1, 200 do
    local x = 10 * math.random()
    rows[i] = { x, math.sin(x) + 0.3 * (math.random() - 0.5) }
end
local data = radial.dataset(rows, { names = { "x", "y" }, target = "y" })

-- Always judge a model on rows that it has not seen.
local train, test = data:split(0.75)
local net = radial.rbf(train)
print(net)
print(
    ("test error %.3f; the noise alone gives %.3f"):format(net:evaluate(test).rmse, 0.3 / 12 ^ 0.5)
)

-- The samples end at 10. Beyond them the network is less sure, and its interval widens.
local answers = {}
for x = 2, 11, 3 do
    local range = net:interval({ x }, 0.9)
    answers[#answers + 1] = { x, math.sin(x), net:predict({ x }), range.lower, range.upper }
end
print(radial.tabulate(answers, { columns = { "x", "sin x", "predicted", "lower", "upper" } }))
