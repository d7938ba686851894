---Ranks talk only at meetings, to which each brings a note. A rank that fails or ends comes to one
---too, so none is ever waited for in vain.
local link = require "striate.ranks.link"

local meeting = {}

---@class striate.Note
---@field point string the call that the rank is in, and its line
---@field may_go_alone? boolean whether rank 0 makes this call even if no other rank does
---@field results? any[] of the rank's work, with their number as `n`
---@field problem? string the error that the work raised instead
---@field failure? string why the rank is ending the job
---@field status? integer the exit status for that

-- For a failed rank to wait, so that one message stands for all. Rank 0 gives up first.
local PATIENCE_SECONDS, FIRST_PATIENCE_SECONDS = 2, 1

local exit, standard_error = os.exit, io.stderr

---@type striate.RankPlace
local place

---@return striate.RankPlace
function meeting.start()
  place = link.start()
  return place
end

---Says where a message comes from. The package knows an interrupt by the end of its message.
---@param message string
---@return string
function meeting.signed(message)
  if place.rank == 0 or message:find "interrupted$" then
    return message
  end
  return ("%s (on rank %d, at %s)"):format(message, place.rank, place.host)
end

---@param message string
local function report(message)
  if message ~= "" then
    standard_error:write("striate: " .. message .. "\n")
  end
end

---Ends the job from this rank alone.
---@param message string
---@param status integer
local function abort(message, status)
  report(message)
  io.stdout:flush()
  link.abort(status)
end

---Ends the job, as all ranks do now.
---@param message string
---@param status integer
local function end_together(message, status)
  if place.rank == 0 then
    report(message)
  end
  link.finish()
  exit(status, true)
end

---@param parcel striate.Parcel
---@return striate.Note[] notes by rank, from 1
local function exchange(parcel)
  -- A rank that drops out halfway can be brought back in step by no one.
  local succeeded, notes = pcall(link.exchange, parcel)
  if not succeeded then
    abort(meeting.signed(tostring(notes)), 1)
  end
  for _, note in ipairs(notes) do
    if note.failure then
      end_together(note.failure, note.status)
    end
  end
  return notes
end

---@param notes striate.Note[]
---@return integer? stray the first rank that is not where rank 0 is
---@return integer companions how many are
local function compare_points(notes)
  local stray, companions = nil, 0
  for rank = 1, #notes - 1 do
    if notes[rank + 1].point == notes[1].point then
      companions = companions + 1
    else
      stray = stray or rank
    end
  end
  return stray, companions
end

---@param parcel striate.Parcel of this rank's note
---@return striate.Note[]? notes by rank, from 1; nil if this is rank 0, and it has to go alone
function meeting.hold(parcel)
  link.wait(math.huge)
  local notes = exchange(parcel)
  local stray, companions = compare_points(notes)
  if not stray then
    return notes
  elseif notes[1].may_go_alone and companions == 0 then
    if place.rank == 0 then
      return nil
    end
    return meeting.hold(parcel)
  end
  local advice = "all ranks must make the same calls, so put what is for rank 0 alone in st.once"
  local format = "rank 0 has come to %s, but rank %d to %s; %s"
  end_together(format:format(notes[1].point, stray, notes[stray + 1].point, advice), 1)
end

---Waits for all ranks to reach the script's end.
function meeting.finish()
  meeting.hold(link.pack { point = "the end of the script" })
  link.finish()
end

---Ends the job, and does not return.
---@param message string empty if all has been said
---@param status integer
function meeting.fail(message, status)
  local failure = message ~= "" and meeting.signed(message) or ""
  if not link.wait(place.rank == 0 and FIRST_PATIENCE_SECONDS or PATIENCE_SECONDS) then
    abort(failure, status)
  end
  exchange(link.pack { failure = failure, status = status })
end

return meeting
