---Writes docs/reference.md from the package's declarations and doc comments:
---
---    build/striate scripts/reference.lua
local output = require "striate.storage.output"
local reference = require "striate.help.reference"

local scripts_folder = arg[0]:match "^(.*/)" or "./"
output.write(scripts_folder .. "../docs/reference.md", reference())
