---Timing and its report. scripts/peers/harness.py times by the same rule.
local st = require "striate"

local measure = {}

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

return measure
