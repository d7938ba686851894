local support = require "spec.support"
local terminal = require "spec.support.terminal"

---`slowly(act)` is a layer that takes 0.1 s for each image, and then calls `act` with its number.
local PRELUDE = [[
  local ffi = require "ffi"
  ffi.cdef "int usleep(unsigned microseconds);"
  function slowly(act, name)
    local count = 0
    return st.Lambda { name = name, function(activity)
      ffi.C.usleep(100000)
      count = count + 1
      if act then act(count) end
      return activity
    end }
  end
  images = st.rand({ 10, 8, 8 }, 1)
]]

---The lines that are left on a terminal, where text after a carriage return overwrites.
local function screen(written)
  local lines = {}
  for line in (written .. "\n"):gmatch "(.-)\n" do
    local shown = ""
    for text in line:gmatch "[^\r]+" do
      shown = text .. shown:sub(#text + 1)
    end
    lines[#lines + 1] = shown:gsub(" +$", "")
  end
  return table.concat(lines, "\n")
end

local function run(code, columns)
  return terminal.run { "-e", PRELUDE, "-e", code, columns = columns }
end

local function assert_matches(pattern, text)
  assert(text:find(pattern), ("%q is not in %q"):format(pattern, text))
end

describe("progress", function()
  it("gives the count, the rate and the time left, and leaves only the result", function()
    local code = "print(st.model { slowly() }:encode(images):sum())"
    local shown, piped = run(code), support.run { "-e", PRELUDE, "-e", code }
    assert_matches("\rencoding: [1-9]/10 images, [%d.]+/s, %d s left", shown.output)
    assert.equal("", piped.errors)
    assert.equal(piped.output, screen(shown.output))
  end)

  it("writes nothing for brief work, and leaves Lua's output as it was", function()
    local result = run [[
      local before = { print, io.write, io.stderr.write }
      st.model { st.Flatten {} }:encode(images)
      print(before[1] == print, before[2] == io.write, before[3] == io.stderr.write)
    ]]
    assert.equal("true\ttrue\ttrue\r\n", result.output)
  end)

  it("changes nothing for a script that replaces, keeps or misuses Lua's output", function()
    local code = [[
      local plain, kept = io.write, nil
      function io.write(...) return plain("<", ...) end
      st.model { st.Lambda { function(activity)
        kept = print
        function print(text) kept("own " .. text) end
        kept(io.write("a", 1), io.stdout:write())
        kept(pcall(function() io.stdout:write {} end))
        return activity
      end } }:encode(st.rand({ 1, 8, 8 }, 1))
      print "b"
    ]]
    local piped = support.run { "-e", code }
    assert_matches(
      "^<a1true\ttrue\nfalse\t.*:7: bad argument #1 to 'write'.*\nown b\n$",
      piped.output
    )
    assert.equal(piped.output, screen(terminal.run({ "-e", code }).output))
  end)

  -- The line comes only after half a second, so each further look at it takes about a second.
  it("fits a narrow terminal #slow", function()
    local output = run("st.model { slowly() }:encode(images)", 34).output
    assert_matches("s left", output)
    for text in output:gmatch "[^\r]+" do
      assert(#text < 34, text)
    end
  end)

  it("makes way for warnings and for what a layer prints #slow", function()
    local output = run([[
      st.model { slowly(function(count)
        if count == 8 then print "printed" end
        if count == 12 then require("striate.errors").warn "careful" end
        if count == 16 then io.write "half " io.flush() end
        if count == 20 then io.write "a line\n" end
      end) }:encode(st.rand({ 20, 8, 8 }, 1))
    ]]).output
    assert_matches("left.*printed.*left.*careful.*left.*half", output)
    assert_matches("^printed\nwarning: [^\n]*careful\nhalf a line\n$", screen(output))
  end)

  it("is erased by an error #slow", function()
    local result = run "st.model { slowly(function(n) assert(n < 9, 'no') end) }:encode(images)"
    assert_matches("s left", result.output)
    assert_matches("^striate: [^\n]*no %(at item '9'%)\n$", screen(result.output))
  end)

  it("is erased when a script exits in the middle #slow", function()
    local code = "st.model { slowly(function(n) return n == 9 and os.exit() end) }:encode(images)"
    local environment = { ASAN_OPTIONS = "detect_leaks=0" } -- os.exit frees nothing
    local output = terminal.run({ "-e", PRELUDE, "-e", code, environment = environment }).output
    assert_matches("s left", output)
    assert.equal("", screen(output))
  end)

  it("keeps the line for a sweep while its score function encodes #slow", function()
    local output = run([[
      st.sweep { { st.Log {}, st.Normalize {} }, data = images[1], score = function()
        return st.model { slowly() }:encode(images:narrow(1, 1, 7)):sum()
      end }
    ]]).output
    assert_matches("\rsweep: scoring: 1/2 chains, [^\r]* left", output)
    assert.is_nil(output:find "encoding")
    assert.equal("", screen(output))
  end)

  it("keeps a layer's name from steering the terminal #slow", function()
    local output = run([[
      local Slow = st.layer.define { name = "Slow", forward = function(_, map) return map end,
        fit = function() st.model { slowly() }:encode(images) return {} end }
      st.model { Slow { name = "a\27[2Jb" } }:fit(images)
    ]]).output
    assert_matches("\rfitting a%?%[2Jb: encoding: ", output)
  end)

  -- Each of these would take long on any machine, and is stopped once it has shown its time left.
  for pattern, work in pairs {
    ["encoding: %d+/200000 pairs"] = "st.model { st.Population {} }:encode(solids)",
    ["caching: %d+/200000 pairs"] = "solids:cache()",
    ["fitting ICA: sampling: %d+/%d+ pairs"] = [[
      st.model { st.ICA { size = 3, filters = 4 } }:fit(solids)]],
    ["fitting ICA: solving: %d+/1000001 passes"] = [[
      st.model { st.ICA { size = 3, filters = 4, iterations = 1e6 } }:fit(images)]],
    ["fitting LLE: neighbours: %d+/60000 rows"] = [[
      st.model { st.LLE {} }:fit(st.randn({ 60000, 64 }))]],
    ["splits: testing: %d+/5000000 splits"] = [[
      st.eval.splits(images:reshape(10, -1), { 1, 2, 1, 2, 1, 2, 1, 2, 1, 2 },
        { train = 3, repeats = 5e6 })]],
  } do
    it("shows '" .. pattern .. "' until Ctrl-C erases it #slow", function()
      local data = "solids = st.stimuli.solids { count = 1e5 }"
      local session = terminal.start { "-e", PRELUDE, "-e", data, "-e", work, columns = 120 }
      local before = session:expect " left"
      session:send "\3"
      local after = session:finish().output
      assert_matches("\r" .. pattern .. ", ", before)
      assert_matches("^striate: [^\n]*interrupted\n$", screen(before .. after))
    end)
  end
end)
