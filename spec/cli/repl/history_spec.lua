local lfs = require "lfs"
local repl = require "spec.support.repl"
local support = require "spec.support"

local UP, CONTROL_UP, CONTROL_E, CONTROL_R = "\27[A", "\27[1;5A", "\5", "\18"
local NEXT_WORD = "\27f"

describe("the REPL's history", function()
  local state, path

  before_each(function()
    state = support.temporary_folder() .. "/state"
    path = state .. "/striate/history"
  end)

  local function start()
    return repl.start { environment = { XDG_STATE_HOME = state } }
  end

  it("is private, and brings back an entry of several lines whole", function()
    local user = start()
    user:enter "for i = 1, 2 do"
    user:enter [[print(i .. "\\n ä")]]
    user:enter "end"
    user.terminal:hang_up()
    assert.are.equal("rw-------", lfs.attributes(path, "permissions"))
    assert.are.equal("rwx------", lfs.attributes(state .. "/striate", "permissions"))

    user = start()
    assert.are.equal("1\\n ä\n2\\n ä", user:enter(UP))
    assert.are.equal("1\\n ä", user:enter(UP .. CONTROL_UP:rep(2) .. NEXT_WORD:rep(4) .. "\b1"))
    assert.are.equal(0, user:leave())
  end)

  it("loses nothing of two REPLs at once, and can be searched", function()
    local first, second = start(), start()
    first:enter "'one'"
    second:enter "'two'"
    first:enter "'three'"
    first:enter "'three'"
    first:leave()
    second:leave()
    assert.are.equal("'one'\n'two'\n'three'\n", support.read_file(path))
    local third = start()
    assert.are.equal("two", third:enter(CONTROL_R .. "tw" .. CONTROL_E))
    third:leave()
  end)

  it("is trimmed to its latest entries", function()
    support.write_file(path, ("'old'\n"):rep(10000) .. "'last'\n")
    local user = start()
    assert.are.equal(("'old'\n"):rep(4999) .. "'last'\n", support.read_file(path))
    assert.are.equal("last", user:enter(UP))
    user:leave()
  end)

  it("is under the home folder by default", function()
    local user = repl.start { environment = { XDG_STATE_HOME = "", HOME = state } }
    user:enter "1"
    user:leave()
    assert.are.equal("1\n", support.read_file(state .. "/.local/state/striate/history"))
  end)

  it("warns once if it cannot be written, and still recalls", function()
    support.write_file(state, "a file, where a folder should be")
    local user, greeting = start()
    support.assert_mentions(greeting, "warning: the history", state)
    assert.are.equal("5", user:enter "2 + 3")
    assert.are.equal("5", user:enter(UP))
    assert.are.equal(0, user:leave())
  end)

  it("leaves out what is piped in", function()
    support.run { "-i", input = "1\n", environment = { XDG_STATE_HOME = state } }
    assert.is_nil(lfs.attributes(state))
  end)
end)
