---Runs busted inside the `striate` command, from the repository's root:
---
---    build/striate spec/run.lua [BUSTED'S OPTIONS] [FILE...]
local passed, problem = pcall(require "busted.runner", { standalone = false })
if problem then -- busted reports failed specs by an error with no value
  error(problem, 0)
end
os.exit(passed, true)
