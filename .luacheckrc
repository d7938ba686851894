std = "luajit"
max_line_length = 100
max_comment_line_length = false -- an annotation cannot be broken
exclude_files = { "build*/" }

files["spec"] = { std = "+busted" }
files["lua"] = { not_globals = { "pairs" } } -- see lua/striate/pairs.lua
