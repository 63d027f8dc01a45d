-- Lesson 6: compare methods fairly, over several draws of the data.
local methods = { { method = "harmony" }, { method = "rpcl", start_k = 8 }, { method = "sbc" } }
print(radial.compare(methods, function(options)
    local mix = radial.mixture(radial.noisy_xor({ seed = options.seed }), options)
    return { k = mix.k, right = mix.k == 4 }
end, { seeds = 5 }))
print()

-- With one table and no more to draw, cross-validation gives each row a turn as a test row.
local data = radial.noisy_xor({ n = 120, sd = 0.3 })
print(radial.compare({ { units = 2 }, { units = 4 } }, function(options)
    local scores = radial.cross_validate(data, function(train)
        return radial.rbf(train, options)
    end, { folds = 3, seed = options.seed })
    return { rmse = scores.rmse }
end, { seeds = 2 }))
