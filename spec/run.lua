---Runs busted inside the `striate` command, from the repository's root:
---
---    build/striate spec/run.lua [BUSTED'S OPTIONS] [FILE...]
require "busted.runner" { standalone = false }
