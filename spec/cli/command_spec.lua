local st = require "striate"
local support = require "spec.support"

local run = support.run

local function script(text)
  return support.write_file(support.temporary_folder() .. "/my script.lua", text)
end

local function assert_prints(expected, command)
  assert.are.same({ status = 0, output = expected, errors = "" }, run(command))
end

local function assert_fails(command, ...)
  local result = run(command)
  assert.are.equal(1, result.status)
  assert.are.equal("", result.output)
  assert.matches("^striate: [^\n]+\n$", result.errors)
  support.assert_mentions(result.errors, ...)
end

describe("the striate command", function()
  it("gives a script all the words after its name, as Lua does", function()
    local path = script "print(arg[-2], arg[-1], arg[0], #arg, ...)"
    local expected = table.concat({ "--threads", 1, path, 3, "-i", "two words", "%s\n" }, "\t")
    assert_prints(expected, { "--threads", "1", path, "-i", "two words", "%s" })
  end)

  it("runs each -e in turn before the script, with st loaded", function()
    assert_prints(
      "12\n",
      { "-e", "x = st.zeros(3):shape()[1]", "-e", "x = 4 * x", script "print(x)" }
    )
  end)

  it("leaves a script to require the package", function()
    assert_prints("nil\t" .. st.version .. "\n", { script "print(st, require('striate').version)" })
  end)

  it("reads a script from standard input", function()
    assert_prints("a\n", { "-", "a", input = "print(...)" })
    assert_prints("2\n", { input = "print(1 + 1)" })
  end)

  it("lets a script require the modules beside it", function()
    local path = script "print((require 'neighbor'))"
    support.write_file(path:gsub("[^/]*$", "neighbor.lua", 1), "return 'found'")
    assert_prints("found\n", { path })
  end)

  it("works through a link, from any folder", function()
    local folder = support.temporary_folder()
    assert(require("lfs").link(support.striate, folder .. "/link", true))
    assert_prints("cpu\n", { "-e", "print(st.devices()[1])", program = "./link", folder = folder })
  end)

  it("prints its version and its help", function()
    assert_prints("Striate " .. st.version .. "\n", { "--version" })
    support.assert_mentions(run({ "--help" }).output, "Usage:", "--threads", "--device")
  end)

  it("reports an error in one line, with status 1", function()
    assert_fails({ script "\nerror '100% wrong'" }, "my script.lua:2: 100% wrong")
    assert_fails({ script "x = = 1" }, "my script.lua:1:")
    assert_fails({ "absent.lua" }, "absent.lua", "No such file")
    assert_fails({ "--thread", "2" }, "'--thread'", "--help")
    assert_fails({ "-e" }, "-e needs a value")
  end)

  it("shows the calls behind an error on request", function()
    local path = script "local function inner() error 'no' end\ninner()"
    support.assert_mentions(run({ "--traceback", path }).errors, "'inner'", "my script.lua:2")
  end)

  it("passes on a script's exit status", function()
    assert.are.equal(7, run({ "-e", "os.exit(7)" }).status)
  end)

  it("takes threads and device from its options before the environment", function()
    local show = "print(st.threads(), st.device())"
    local environment = { STRIATE_THREADS = "3", STRIATE_DEVICE = "cpu" }
    assert_prints("3\tcpu\n", { "-e", show, environment = environment })
    environment = { STRIATE_THREADS = "many", STRIATE_DEVICE = "tpu" }
    assert_prints(
      "5\tcpu\n",
      { "--threads=5", "--device", "cpu", "-e", show, environment = environment }
    )
  end)

  it("names the setting that it cannot use", function()
    assert_fails({ "--threads", "0", "-e", "" }, "--threads", "not 0")
    assert_fails({ "--threads", "two", "-e", "" }, "--threads", "'two'")
    assert_fails({ "--device", "gpu", "-e", "" }, "--device", "'cuda'", "'gpu'")
    assert_fails({ "-e", "", environment = { STRIATE_THREADS = "1.5" } }, "STRIATE_THREADS")
    assert_fails({ "-e", "st.zeros(1)", environment = { STRIATE_SIMD = "mmx" } }, "STRIATE_SIMD")
  end)
end)

describe("the REPL", function()
  it("prints expressions, and joins the lines of an unfinished entry", function()
    local input = "x = 2\nx + 1, 'a'\nfor i = 1, 2 do\nprint(i)\nend\nx *\n5\nst.version\n"
    assert_prints("3\ta\n1\n2\n10\n" .. st.version .. "\n", { "-i", input = input })
  end)

  it("goes on after an error", function()
    local result = run { "-i", input = "error 'first'\nx = = 1\n'still here'\n" }
    assert.are.same({ 0, "still here\n" }, { result.status, result.output })
    support.assert_mentions(result.errors, "first", "unexpected symbol")
  end)

  it("goes on after Ctrl-C", function()
    local endless = "keyboard = io.popen 'sleep 0.1; kill -INT $PPID' while true do end"
    local result = run { "-i", input = "x = 5\n" .. endless .. "\nx\n" }
    assert.are.same({ status = 0, output = "5\n", errors = "stdin:1: interrupted\n" }, result)
  end)
end)

describe("Ctrl-C", function()
  local KILLED_BY_SIGINT = 130

  for loop, work in pairs {
    ["an interpreted loop"] = "jit.off() while true do end",
    ["a compiled loop"] = "local n = 0 while true do n = n + 1 end",
    ["a loop over the engine"] = "while true do st.zeros(100, 100) end",
  } do
    it("ends " .. loop .. " within a second", function()
      local result, seconds = support.interrupt("", work)
      assert.are.equal(KILLED_BY_SIGINT, result.status)
      support.assert_mentions(result.errors, "interrupted")
      assert.is_true(seconds < 1, seconds .. " s")
    end)
  end

  it("is an error that a script can catch and go on from", function()
    local work =
      "print(pcall(function() while true do st.zeros(9) end end)) print(st.ones(1):get(1))"
    local result = support.interrupt("", work)
    assert.are.equal(0, result.status)
    assert.matches("false\t[^\n]*:1: interrupted\n1\n$", result.output)
  end)
end)
