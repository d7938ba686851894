local preload = require "spec.faults.preload"
local st = require "striate"
local support = require "spec.support"

local function listing(folder)
  return support.run({ program = "ls", "-A", folder }).output
end

local SIGNALS = { HUP = 1, INT = 2, KILL = 9, TERM = 15 }

---Sends a signal once the command has a file open in its folder, or else 0.1 s into the work.
local function stop(signal, prepare, work, folder, environment)
  local wait = "until ls -l /proc/$PPID/fd | grep -qF $PWD/; do kill -0 $PPID || exit; done"
  local sender = ("%s; kill -%s $PPID"):format(work:find "^st.save" and wait or "sleep 0.1", signal)
  local send = ("sender = io.popen %q"):format(sender)
  local result = support.run {
    "-e",
    prepare,
    "-e",
    send,
    "-e",
    work,
    folder = folder,
    environment = environment,
  }
  assert.equal(128 + SIGNALS[signal], result.status, result.errors)
  return result
end

describe("a stored file stays whole, with nothing beside it,", function()
  local LARGE = "large = { x = st.rand(6e6) }"

  local function check(name, signal, prepare, work, environment)
    local folder = support.temporary_folder()
    local old = support.write_file(folder .. "/" .. name, "old")
    local result = stop(signal, prepare, work, folder, environment)
    assert.same({ "old", name .. "\n" }, { support.read_file(old), listing(folder) })
    return result
  end

  for name, options in pairs {
    ["a.csv"] = "{}",
    ["a.npz"] = "{ compress = true }",
    ["a.mat"] = "{ compress = true }",
  } do
    local save = ("st.save(%q, large, %s)"):format(name, options)
    it("if the saving of " .. name .. " is interrupted", function()
      support.assert_mentions(check(name, "INT", LARGE, save).errors, ":1: interrupted")
    end)

    it("if the saving of " .. name .. " is killed", function()
      check(name, "KILL", LARGE, save)
    end)
  end

  for _, signal in ipairs { "TERM", "HUP" } do
    it("after SIG" .. signal .. ", where a temporary file must have a name", function()
      check("a.csv", signal, LARGE, "st.save('a.csv', large)", preload { FAULTS_NO_TMPFILE = "1" })
    end)
  end

  for _, signal in ipairs { "INT", "TERM", "KILL" } do
    it("after SIG" .. signal .. " in a fit or an encode #slow", function()
      local prepare = "st.check_writable 'a.npy' data = st.stimuli.leaves { count = 5000 }"
      for _, work in ipairs {
        "m = st.presets.manifold {}:fit(data) st.save('a.npy', m:encode(data))",
        "m = st.model { st.S1 {}, st.C2 {} } st.save('a.npy', m:encode(data))",
      } do
        check("a.npy", signal, prepare, work)
      end
    end)
  end

  it("if it would pass the limit on a file's size", function()
    local code = [[
      local x = st.rand { 300, 300 }
      local model = st.model { st.ICA { weights = x:reshape(900, 1, 10, 10) } }
      for name, value in pairs { ["a.npy"] = x, ["a.csv"] = x, ["a.striate"] = model } do
        print(select(2, pcall(st.save, name, value)))
      end
      print(select(2, pcall(st.image.write, "a.png", x)))]]
    local folder = support.temporary_folder()
    local old = support.write_file(folder .. "/a.npy", "old")
    local limited = 'ulimit -f 32; exec "$0" -e "$1"'
    local result =
      support.run { program = "sh", "-c", limited, support.striate, code, folder = folder }
    assert.equal(4, select(2, result.output:gsub("cannot write 'a.%a+': File too large\n", "")))
    assert.same({ "old", "a.npy\n" }, { support.read_file(old), listing(folder) })
  end)
end)

describe("a save", function()
  local values = { x = st.rand({ 200, 300 }, 1) }

  it("works where a temporary file must have a name", function()
    local folder = support.temporary_folder()
    local code = [[
      st.check_writable "a.mat"
      st.save("a.mat", { x = 1 })
      st.save("a.mat", { x = 2 }, { version = "7.3" })]]
    support.run { "-e", code, folder = folder, environment = preload { FAULTS_NO_TMPFILE = "1" } }
    assert.same({ { x = 2 }, "a.mat\n" }, { st.load(folder .. "/a.mat"), listing(folder) })
  end)

  for name, value in pairs {
    ["a.npy"] = values.x,
    ["a.npz"] = values,
    ["a.mat"] = values,
    ["a.striate"] = st.model { st.ICA { weights = values.x:reshape(600, 1, 10, 10) } },
  } do
    it("of " .. name .. " gives a pipe the bytes that it gives a file", function()
      local folder = support.temporary_folder()
      local pipe, copy, file = folder .. "/" .. name, folder .. "/copy", folder .. "/file." .. name
      support.run { program = "mkfifo", pipe }
      local reader = io.popen(("cat %s >%s"):format(support.quote(pipe), support.quote(copy)))
      st.save(pipe, value)
      reader:close()
      st.save(file, value)
      assert.is_true(support.read_file(file) == support.read_file(copy))
    end)

    it("of " .. name .. " tells of a full disk", function()
      local path = support.temporary_folder() .. "/" .. name
      assert(require("lfs").link("/dev/full", path, true))
      support.assert_refused(function()
        st.save(path, value)
      end, path, "No space left on device")
    end)
  end
end)
