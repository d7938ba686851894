local repl = require "spec.support.repl"
local st = require "striate"
local support = require "spec.support"

local mentions = support.assert_mentions

describe("the REPL on a terminal", function()
  local user

  before_each(function()
    user = repl.start()
  end)

  after_each(function()
    assert.are.equal(0, user:leave())
  end)

  local function answers(expected, keys)
    assert.are.equal(expected, user:enter(keys))
  end

  describe("prints", function()
    it("an expression, unless a semicolon ends it", function()
      answers("3\tä", "1 + 2, 'ä'")
      answers("", "6 * 7;")
      answers("43", "ans + 1")
    end)

    it("tensors, maps, layers, datasets, models and results", function()
      answers("tensor of 2 on cpu\n  1  2", "st.arange(2)")
      mentions(user:enter "st.C1{size = 6}", "C1{size=6")
      answers("dataset of 8 images in 4 classes", "st.stimuli.leaves{count = 2}")
      mentions(user:enter "st.model{st.S1{}}", "model on cpu", "S1{orientations=4")
      local stages = user:enter "st.model{st.S1{}, st.C2{}}:forward(st.rand(20, 20))"
      mentions(stages, "C2 = tensor of 4 on cpu", "S1 = map of one eye: 4 x 10 x 10")
      local score = user:enter "st.eval.splits(st.eye(4), {1, 1, 2, 2}, {train = 1})"
      mentions(score, "... 495 more", "classes = {1, 2}", "confusion = tensor of 2 x 2", "mean = ")
    end)

    it("a table's contents from print too", function()
      answers('{1, a = "b"}', "print {1, a = 'b'}")
    end)

    it("the failure of a __tostring, and goes on", function()
      answers("stdin:1: no", "setmetatable({}, {__tostring = function() error 'no' end})")
    end)
  end)

  describe("reads", function()
    it("an entry of several lines", function()
      answers("", "for i = 1, 2 do")
      assert.are.equal("..> ", user.prompt)
      answers("", "if i == 1 then goto skip end print(i) ::skip::")
      answers("2", "end")
      assert.are.equal("st> ", user.prompt)
    end)

    it("a marked paste with tabs, blank lines and leading operators", function()
      local block = "local s\t= 'a\tb'\n\nlocal n = 1\n\t-- more\n\t- 3\n#s\nn\n"
      assert.are.equal("3\n-2", user:paste(block))
    end)

    it("a marked paste only up to its first error", function()
      mentions(user:paste "a = 1\nerror 'stop'\na = 2", "stop", "not run")
      answers("1", "a")
    end)

    it("an unmarked paste without completing at its tabs", function()
      user.terminal:send "t = {size_cue = 1}\rdo\r\tlocal xp\t= 'a\tb'\r\tt.size\t= #xp\rend\rt\r"
      user.terminal:expect "{size = 3, size_cue = 1}"
      user:await_prompt()
    end)

    it("a block of the manual", function()
      local block = support.read_file("docs/tensors.md"):match "```lua\n(.-)```"
      mentions(user:paste(block), "tensor of 3 on cpu")
      answers("{100, 100}", "similarity:shape()")
    end)
  end)

  describe("keeps locals", function()
    it("out of the globals, and shared with closures", function()
      answers("", "local count, unset = 1")
      answers("", "local function bump() count = count + 1 end")
      answers("", "bump() count = 10 * count bump()")
      answers("", "unset = 5")
      answers("21\t5\tnil\tnil\tnil", "count, unset, _G.count, _G.bump, _G.unset")
    end)

    it("apart from earlier ones of the same name", function()
      answers("", "local x = 1")
      answers("", "function old() return x end")
      answers("", "local x = x + 1 -- anew")
      answers("1\t2", "old(), x")
    end)

    it("only from the top level of an entry that succeeds", function()
      answers("", "do local inner = 1 end")
      answers("stdin:1: no", "local failed = 1 error 'no'")
      answers("7", "local kept = 7 return (function() return kept end)()")
      answers("nil\tnil\t7", "inner, failed, kept")
    end)

    it("beyond Lua's limit of 200", function()
      local lines = { "local v0 = 0" }
      for i = 1, 250 do
        lines[i + 1] = ("local v%d = v%d + 1"):format(i, i - 1)
      end
      assert.are.equal("250", user:paste(table.concat(lines, "\n") .. "\nv250"))
    end)

    it("that hide Lua's own functions from the user alone", function()
      answers("", "pairs, type, table = 1, 2, 3")
      answers("6\t11", "pairs + type + table, st.S1{}.size")
    end)
  end)

  describe("answers Ctrl-C", function()
    for work, code in pairs {
      ["a Lua loop"] = "while true do end",
      ["the engine"] = "model:encode(data)",
    } do
      it("by stopping " .. work, function()
        answers(
          "",
          "local model, data = st.model{st.S1{}, st.C2{}}, st.stimuli.solids{count = 5e4}"
        )
        user:submit("print 'begun' " .. code)
        user.terminal:expect "begun\r\n"
        local start = st.clock()
        mentions(user:interrupt(), "interrupted")
        assert.is_true(st.clock() - start < 2)
        answers("100000", "data.size")
      end)
    end

    it("by dropping an unfinished entry", function()
      answers("", "if true then")
      user.terminal:send "half"
      user.terminal:expect "half"
      user:interrupt()
      answers("1", "1")
    end)
  end)

  describe("helps", function()
    it("to begin, with an example that runs", function()
      local orientation = user:enter "?"
      assert.are.equal(orientation, user:enter "help")
      local example = orientation:match "begin:\n\n(.-)\n\n"
      mentions(user:paste((example:gsub("   +or [^\n]*", ""))), "mean = 0.")
    end)

    it("with a layer, however it is asked", function()
      local text = user:enter "?st.S1"
      mentions(text, "Gabors", "orientations", "5.641", "'luminance', 'l2'")
      for _, question in ipairs {
        "st.S1?",
        "?S1",
        "help st.S1",
        "help(st.S1)",
        "doc 'S1'",
        "?st.S1{}",
      } do
        answers(text, question)
      end
    end)

    it("with the user's own layer", function()
      answers("", "local Gain = st.layer.define{name = 'Gain', help = 'Scales.',")
      answers("", "options = {factor = 2.5}, forward = print}")
      mentions(user:enter "?Gain", "Gain{options}", "Scales.", "factor  2.5")
    end)

    it("with a method, whether or not there is an object", function()
      local text = user:enter "?model.fit"
      mentions(text, "model:fit(data, [options])", "afresh", "seed")
      answers("", "local mine = st.model{st.S1{}}")
      answers(text, "?mine:fit")
    end)

    it("to find a name", function()
      mentions(user:enter "?pool", "st.C1")
      mentions(user:enter "?st.evel", "did you mean 'st.eval'?")
      answers("", "local t = st.eye(3)")
      answers("  t  tensor of 3 x 3 on cpu", "who")
    end)

    it("unless the word is the user's variable", function()
      answers("", "help, exit = 1, 2")
      answers("1", "help")
      answers("2", "exit")
    end)

    it("with the habits of other languages", function()
      answers("", "t, list = st.eye(2), {1}")
      answers("", "model, data = st.model{st.S1{}}, st.stimuli.leaves{count = 1}")
      for habit, advice in pairs {
        ["1 != 2"] = "~=",
        ["list[0]"] = "counts from 1",
        ["data[1]"] = "data:get(i)",
        ["model(data)"] = "model:encode(data)",
        ["st.plot(list)"] = "bars, check, confusion, lines",
        ["ipairs(t)"] = "#t",
        ["t[1, 2]"] = "t[i][j]",
        ["t > 0"] = "t:gt(0)",
        ["t:shape"] = "t:shape()",
        ["t:summ()"] = "did you mean 'sum'?",
        ["#data"] = "data.size",
        ["len(list)"] = "#list",
        ["zeros(2)"] = "st.zeros",
        ["x = [1, 2]"] = "{1, 2, 3}",
        ["x += 1"] = "x = x + 1",
        ["for x in list:"] = "do ... end",
        ["st.S1(size = 3)"] = "braces",
        ["% a note"] = "--",
        ["None"] = "nil",
      } do
        mentions(user:enter(habit):match "hint: .*" or habit, advice)
        assert.are.equal("st> ", user.prompt)
      end
      assert.does_not.match("hint", user:enter "x = = '!='")
    end)
  end)
end)

describe("the REPL's end", function()
  for _, word in ipairs { "exit", "quit()" } do
    it("comes with " .. word, function()
      local user = repl.start()
      user:submit(word)
      assert.are.equal(0, user.terminal:finish().status)
    end)
  end
end)
