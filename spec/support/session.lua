---Loaded by busted once, before any spec.
local busted = require "busted"
local files = require "spec.support.files"

busted.subscribe({ "exit" }, function()
  files.remove_temporary_folders()
  return nil, true -- let the other subscribers run
end)
