local support = require "spec.support"

describe("a script saved on Windows", function()
  local folder = support.temporary_folder()

  local function run(script, module, path)
    support.write_file(folder .. "/main.lua", script)
    support.write_file(folder .. "/part.lua", module)
    return support.run { folder = folder, input = script, path }
  end

  it("runs with a byte-order mark and CRLF, as do its modules, at the right lines", function()
    local script = "\239\187\191#!/usr/bin/env striate\r\nprint(require 'part')\r\nerror 'here'\r\n"
    for _, path in ipairs { "main.lua", "-" } do
      local result = run(script, "\239\187\191return [[a\r\nb]]\r\n", path)
      assert.equal("a\nb\n", result.output)
      support.assert_mentions(result.errors, ":3: here")
    end
  end)

  it("is told to be UTF-16 if it is", function()
    local little, big = ("print(1)"):gsub(".", "%0\0"), ("print(1)"):gsub(".", "\0%0")
    for name, result in pairs {
      ["main.lua"] = run("\255\254" .. little, "", "main.lua"),
      ["stdin"] = run(big, "", "-"),
      ["part.lua"] = run("require 'part'", "\254\255" .. big, "main.lua"),
    } do
      assert.equal(1, result.status)
      support.assert_mentions(result.errors, name .. ": it is saved as UTF-16")
    end
  end)
end)
