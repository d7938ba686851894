---Work among the ranks of an MPI job. Each runs the whole script, and all hold the same values.
---Without MPI there is one rank, and each function here only calls the work that it is given.
local errors = require "striate.errors"
local native = require "striate.native"
local runtime = require "striate.runtime"

local ranks = { rank = 0, count = 1 }

-- Required only under MPI.
local link, meeting

---@type integer
local usable_cores

---Whether this rank is at work on its own, so that it must not meet the others.
local is_apart = false

---Joins the job, and takes this rank's share of the cores.
function ranks.start()
  link, meeting = require "striate.ranks.link", require "striate.ranks.meeting"
  local place = meeting.start()
  ranks.rank, ranks.count, usable_cores = place.rank, place.count, place.usable_cores
  if not runtime.has_chosen_threads then
    native.call("st_set_threads", place.own_cores)
  end
end

---Whether other ranks are making the same call as this one.
---@return boolean
function ranks.are_together()
  return ranks.count > 1 and not is_apart
end

---@param ... any
---@return { [integer]: any, n: integer }
local function listed(...)
  return { n = select("#", ...), ... }
end

---@param what string
---@return string
local function point_of(what)
  local position = errors.position():gsub(": $", "")
  return position == "" and what or ("%s at %s"):format(what, position)
end

---@param point string
---@param work function
---@param ... any
---@return striate.Parcel
local function parcel_of(point, work, ...)
  return link.pack { point = point, results = listed(work(...)) }
end

---@param what string
---@param work function
---@param ... any
---@return { [integer]: any, n: integer }[] results by rank, from 1
local function work_and_meet(what, work, ...)
  local point = point_of(what)
  is_apart = true
  local succeeded, parcel = pcall(parcel_of, point, work, ...)
  is_apart = false
  if not succeeded then
    parcel = link.pack { point = point, problem = meeting.signed(tostring(parcel)) }
  end
  local results = {}
  for i, note in
    ipairs(meeting.hold(parcel) --[[@as striate.Note[] ]])
  do
    results[i] = note.problem and error(note.problem, 0) or note.results
  end
  return results
end

---Calls `work` on each rank, and gives all the ranks' results to each. If it fails on one, all
---raise that error.
---@param what string the call, for messages
---@param work fun(rank: integer, count: integer): any
---@return any[] results by rank, from 1
function ranks.gather(what, work)
  if not ranks.are_together() then
    return { work(0, 1) }
  end
  local results = work_and_meet(what, work, ranks.rank, ranks.count)
  for i, own in ipairs(results) do
    results[i] = own[1]
  end
  return results
end

---Calls `work` with all the cores that this rank may use, as the others sleep meanwhile.
---@param work function
---@param ... any
---@return any ...
local function with_idle_cores(work, ...)
  local own, was_apart = runtime.threads(), is_apart
  if not runtime.has_chosen_threads then
    native.C.st_set_threads(usable_cores)
  end
  is_apart = true
  local outcome = listed(pcall(work, ...))
  is_apart = was_apart
  native.C.st_set_threads(own)
  if not outcome[1] then
    error(outcome[2], 0)
  end
  return unpack(outcome, 2, outcome.n)
end

local function nothing() end

---Calls `work` on rank 0 once all ranks have come, and gives each its results or its error.
---@param what string the call, for messages
---@param work function
---@param ... any
---@return any ...
function ranks.on_first(what, work, ...)
  if not ranks.are_together() then
    return work(...)
  end
  -- No rank may still be reading a file that the work replaces.
  if not meeting.hold(link.pack { point = point_of(what), may_go_alone = true }) then
    return with_idle_cores(work, ...)
  end
  local results = work_and_meet(what, ranks.rank == 0 and with_idle_cores or nothing, work, ...)[1]
  return unpack(results, 1, results.n)
end

---A function that writes something, as only rank 0 should.
---@param what string
---@param write function
---@return function
function ranks.first_only(what, write)
  return function(...)
    if ranks.are_together() or ranks.rank == 0 then
      ranks.on_first(what, write, ...)
    end
  end
end

---Calls a function once for the whole job: under `--mpi`, on rank 0 while the others wait. Each
---rank gets its results, which may be tensors, numbers, strings, booleans and tables of them.
---@param work function
---@param ... any its arguments
---@return any ...
function ranks.once(work, ...)
  if type(work) ~= "function" then
    local example = "st.once(function() ... end)"
    errors.raise("st.once takes a function, as in %s, not %s", example, errors.describe(work))
  end
  return ranks.on_first("st.once", work, ...)
end

return ranks
