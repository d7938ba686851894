---Prints what lua-language-server's JSON report says of the files that the arguments name.
local report = require("cjson").decode(io.read "*a")

for _, path in ipairs(arg) do
  for uri, findings in pairs(report) do
    if uri:sub(-#path - 1) == "/" .. path then
      for _, finding in ipairs(findings) do
        local line = finding.range.start.line + 1
        print(("%s:%d: %s (%s)"):format(path, line, finding.message, finding.code))
      end
    end
  end
end
