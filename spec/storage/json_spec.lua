local json = require "striate.storage.json"

describe("json.encode", function()
  it("loses nothing while LuaJIT compiles its loops", function()
    local function nested(depth)
      local value = 1
      for _ = 1, depth do
        value = { value }
      end
      return value
    end
    local deep, others = nested(150), { nested(3), { a = 1, b = { 1, 2, 3 } }, { 1, 2, 3 } }
    local expected = ("["):rep(150) .. "1" .. ("]"):rep(150)
    for turn = 1, 300 do
      if turn % 2 == 0 then
        jit.flush()
      end
      for i = 1, turn % 41 do
        json.encode(others[i % #others + 1])
      end
      assert.equal(expected, (json.encode(deep):gsub("%s", "")))
    end
  end)
end)
