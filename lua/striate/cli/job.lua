---The command as one rank of an MPI job.
local errors = require "striate.errors"
local ffi = require "ffi"
local launcher = require "striate.ranks.launcher"
local pairs = require "striate.pairs"

ffi.cdef [[
  void *freopen(const char *path, const char *mode, void *stream);
  int unsetenv(const char *name);
]]

local job = {}

---@type table? once MPI has started
local meeting

---@param request striate.Request
local function check_request(request)
  if request.mpi and request.no_mpi then
    errors.raise "--mpi and --no-mpi exclude each other"
  elseif not (request.mpi or request.no_mpi) and launcher.count() > 1 then
    errors.raise(
      "%d processes were started, and each would do all the work and write the same files; "
        .. "add --mpi to share the work, or --no-mpi if they are meant to run apart",
      launcher.count()
    )
  elseif request.mpi and request.reads_input then
    errors.raise "--mpi takes a script's file, -e or encode, as only one rank could read the input"
  end
end

---Standard error itself stays open, for a crash or for MPI to write to.
local function fall_silent()
  ffi.C.freopen("/dev/null", "w", io.stdout)
  rawset(io, "stderr", assert(io.open("/dev/null", "w")))
end

---@param ranks table
local function leave_output_to_first(ranks)
  local st = require "striate"
  local function restrict(holder, prefix, name)
    holder[name] = ranks.first_only(prefix .. name, holder[name])
  end
  restrict(st, "st.", "save")
  restrict(st, "st.", "check_writable")
  restrict(st, "st.", "show")
  restrict(st.image, "st.image.", "write")
  for name in pairs(st.plot) do
    restrict(st.plot, "st.plot.", name)
  end
  if ranks.rank > 0 then
    fall_silent()
  end
end

---MPI takes a process that ends without a word for one that crashed.
---@param rank integer
local function watch_exit(rank)
  local exit = os.exit
  rawset(os, "exit", function(code, closes)
    local status = code == false and 1 or tonumber(code) or 0
    if status ~= 0 then
      local message = ("the script ended with status %d"):format(status)
      assert(meeting).fail(rank == 0 and "" or message, status)
    end
    job.finish()
    exit(status, closes)
  end)
end

---Joins the job if there is one. This comes before the package is loaded, which may open a card.
---@param request striate.Request
function job.start(request)
  check_request(request)
  if not request.mpi then
    return
  end
  launcher.choose_card()
  -- A rank that cannot open its card must be in the job by then, to tell the others.
  local device = os.getenv "STRIATE_DEVICE"
  request.device = request.device or device ~= "" and device or nil
  ffi.C.unsetenv "STRIATE_DEVICE"
  local ranks = require "striate.ranks"
  ranks.start()
  meeting = require "striate.ranks.meeting"
  if ranks.count == 1 and launcher.count() > 1 then
    errors.raise(
      "%d processes were started, but MPI does not join them; use srun --mpi=pmix, or the mpirun "
        .. "of the MPI that Striate was built with",
      launcher.count()
    )
  end
  leave_output_to_first(ranks)
  watch_exit(ranks.rank)
end

---Leaves the job, if there is one. With a problem, it ends all ranks and does not return.
---@param problem? string
function job.finish(problem)
  if meeting and problem then
    meeting.fail(problem, 1)
  elseif meeting then
    meeting.finish()
  end
end

return job
