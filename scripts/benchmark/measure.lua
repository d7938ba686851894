---Timing and its report. scripts/peers/harness.py times by the same rule.
local lfs = require "lfs"
local st = require "striate"

local measure = {}

---The folder of the command and the libraries that are being timed, with its last slash.
measure.BUILD = require("striate.build").library:match "^(.*/)"

---@param work function
---@return number seconds
function measure.once(work)
  st.synchronize()
  local start = st.clock()
  work()
  st.synchronize()
  return st.clock() - start
end

---The least time of three runs after a first, which is not counted.
---@param work function
---@return number seconds
function measure.best(work)
  work()
  return math.min(measure.once(work), measure.once(work), measure.once(work))
end

---@param seconds number
---@return string
local function show(seconds)
  if seconds < 1e-4 then
    return ("%.3g us"):format(1e6 * seconds)
  end
  return seconds >= 1 and ("%.2f s"):format(seconds) or ("%.3g ms"):format(1000 * seconds)
end

---@param title string
---@param seconds number
---@param peer? bench.PeerTime
function measure.report(title, seconds, peer)
  local line = ("%-52s %10s"):format(title, show(seconds))
  if peer then
    line = ("%s %7.1f x  %s, %s"):format(
      line,
      peer.seconds / seconds,
      show(peer.seconds),
      peer.method
    )
  end
  print(line)
end

---Times work on `count` items, and reports the time of one.
---@param title string
---@param count integer
---@param work function
function measure.report_each(title, count, work)
  measure.report(title, measure.best(work) / count)
end

---@param text string
---@return string word that a shell reads as `text`
function measure.quote(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

---Calls `work` with a folder that is removed afterwards.
---@generic T
---@param work fun(folder: string): T?
---@return T
function measure.in_folder(work)
  local folder = os.tmpname()
  assert(os.remove(folder) and lfs.mkdir(folder))
  local succeeded, result = pcall(work, folder)
  os.execute("rm -r " .. measure.quote(folder))
  if not succeeded then
    error(result, 0)
  end
  return result
end

---Reports the time and the peak memory of a shell's command.
---@param folder string in which it runs
---@param title string
---@param command string
---@param timer? fun(work: function): number `measure.best` if left out
function measure.report_command(folder, title, command, timer)
  local line = ("cd %s && env time -f %%M -o peak %s > printed 2>&1"):format(
    measure.quote(folder),
    command
  )
  local seconds = (timer or measure.best)(function()
    assert(os.execute(line) == 0, command)
  end)
  local kilobytes = io.lines(folder .. "/peak")()
  measure.report(("%s (%.0f MB)"):format(title, kilobytes / 1000), seconds)
end

return measure
