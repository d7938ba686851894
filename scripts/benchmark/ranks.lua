---Two MPI ranks of one thread against one, and what their talking costs.
local lfs = require "lfs"
local measure = require "measure"
local st = require "striate"
local write_pairs = require("stereo").write_pairs

local HERE = debug.getinfo(1, "S").source:match "^@(.*/)"
local BUILD = measure.BUILD
local PAIRS = 160

---@param count integer
---@param words string quoted for a shell
---@return table<string, number> what the job printed, by name
local function launch(count, words)
  local line = "set -a; . %s; mpirun -n %d --oversubscribe %s --mpi --threads 1 --device cpu %s"
  local settings, command = HERE .. "../lib/local_mpi.env", BUILD .. "striate"
  local job =
    assert(io.popen(line:format(measure.quote(settings), count, measure.quote(command), words)))
  local seconds = {}
  for name, value in job:read("*a"):gmatch "(%S+)\t(%S+)\n" do
    seconds[name] = tonumber(value)
  end
  job:close()
  assert(next(seconds), "the MPI job failed")
  return seconds
end

---@param folder string
local function time_ranks(folder)
  write_pairs(folder .. "/pairs", st.stimuli.solids { count = PAIRS / 2, seed = 2 })
  local words = measure.quote(HERE .. "ranks_job.lua") .. " " .. measure.quote(folder)
  local one, two = launch(1, words), launch(2, words)
  for _, case in ipairs { { "encode", "to rows" }, { "shards", "to shards" } } do
    local name, title = case[1], "A pair of PNG files " .. case[2]
    measure.report(title .. ", 1 rank", one[name])
    measure.report(title .. ", 2 ranks", two[name], { seconds = one[name], method = "1 rank" })
  end
  measure.report("A meeting of 2 ranks", two.meeting)
  measure.report("A megabyte between 2 ranks", two.megabyte)
  measure.report_each("Starting and ending a job of 2 ranks", 1, function()
    launch(2, [[-e 'print("ranks", st.ranks)']])
  end)
end

return function()
  if lfs.attributes(BUILD .. "libstriate-mpi.so") then
    measure.in_folder(time_ranks)
  else
    print "This build has no MPI plug-in, so ranks are not timed; scripts/test builds it."
  end
end
