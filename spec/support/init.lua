---What all specs share.
local support = {}

for _, part in ipairs { "assertions", "files", "process" } do
  for name, value in pairs(require("spec.support." .. part)) do
    support[name] = value
  end
end

return support
