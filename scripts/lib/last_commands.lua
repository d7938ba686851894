---Filters a compilation database down to the last command for each file.
local json = require "cjson"

local commands, places = {}, {}
for _, command in ipairs(json.decode(io.read "*a")) do
  places[command.file] = places[command.file] or #commands + 1
  commands[places[command.file]] = command
end
print(json.encode(commands))
