std = "lua54"
max_line_length = 100
read_globals = { "radial" }
exclude_files = { "build" }
files["tests"] = { max_line_length = 120 }
files["tests/spec"] = { std = "+busted" }
files["bindings/lua/radial/meta"] = { unused = false, max_line_length = false }
