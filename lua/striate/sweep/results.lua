---What a sweep found, best first.
local errors = require "striate.errors"

---@class striate.SweepEntry
---@field name string the choices that set it apart
---@field layers striate.Layer[] as they were given
---@field score? number
---@field seconds? number to encode the data, with all that it shares counted in
---@field model? striate.Model fitted
---@field reason? string why it was refused

---@class striate.SweepResults
---@field [integer] striate.SweepEntry
---@field refused striate.SweepEntry[]
---@field items integer
local Results = { __name = "sweep" }

---@param trials striate.Trial[]
---@param items integer
---@return striate.SweepResults
function Results.new(trials, items)
  local results = { refused = {}, items = items }
  table.sort(trials, function(a, b)
    if a.score ~= b.score then
      return (a.score or -math.huge) > (b.score or -math.huge)
    end
    return a.number < b.number
  end)
  for _, trial in ipairs(trials) do
    table.insert(trial.score and results or results.refused, {
      name = trial.name,
      layers = trial.layers,
      score = trial.score,
      seconds = trial.seconds,
      model = trial.model,
      reason = trial.reason and trial.reason:gsub("^[^\n]-:%d+: ", "", 1),
    })
  end
  if #results == 0 then
    errors.raise("sweep: no combination could be run. The first: %s", results.refused[1].reason)
  end
  return setmetatable(results, Results)
end

---@return string
function Results:__tostring()
  local lines = { ("%8s %10s  %s"):format("score", "ms an item", "choices") }
  for _, entry in ipairs(self) do
    local each = 1000 * entry.seconds / self.items
    lines[#lines + 1] = ("%8.4f %10.3f  %s"):format(entry.score, each, entry.name)
  end
  for _, entry in ipairs(self.refused) do
    lines[#lines + 1] = ("%8s %10s  %s: %s"):format("refused", "", entry.name, entry.reason)
  end
  return table.concat(lines, "\n")
end

return Results
