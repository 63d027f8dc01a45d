-- Lesson 3: from a file to a saved classifier.
local table_path, model_path = os.tmpname(), os.tmpname()

-- Stands in for a file of your own: two measurements and a text label.
local function outcome(row)
    return row.y == 1 and "pass" or "fail"
end
radial.noisy_xor({ n = 300, sd = 0.35 }):add({ y = outcome }):write(table_path)

-- A text target makes the network a classifier.
local data = radial.read(table_path, { target = "y" })
local train, test = data:split(0.7, { shuffle = true })
local net = radial.rbf(train)
local scores = net:evaluate(test)
print(net)
print(("accuracy %.2f, where a guess gets %.2f"):format(scores.accuracy, scores.baseline.accuracy))
print("true classes down, predicted classes across:")
print(radial.tabulate(scores.confusion, { columns = scores.classes }))

-- Shuffling a column shows what it is worth. A lower threshold misses fewer failures.
print(radial.tabulate(net:importance(test)))
local wary = net:evaluate(test, { class = "fail", threshold = 0.2 })
print(("from 0.2 on: recall %.2f, precision %.2f"):format(wary.recall, wary.precision))

-- The model file holds all that prediction needs, and gives the same answers.
net:save(model_path)
local loaded = radial.load(model_path)
local part = { x1 = 0.6, x2 = 0.4 }
print(loaded:predict(part), radial.inspect(loaded:probabilities(part).pass))

os.remove(table_path)
os.remove(model_path)
