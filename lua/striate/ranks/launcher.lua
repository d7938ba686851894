---What mpirun or srun has told this process through its environment.
local ffi = require "ffi"

ffi.cdef "int setenv(const char *name, const char *value, int replaces);"

local launcher = {}

-- Of Open MPI, MPICH and Slurm. Slurm's come last, as an mpirun within a job passes them on.
local COUNT = { "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS" }
local LOCAL_RANK = { "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID" }

---@param variables string[]
---@return integer?
local function first_number(variables)
  for _, name in ipairs(variables) do
    local number = tonumber(os.getenv(name))
    if number then
      return number
    end
  end
end

---How many processes were started together.
---@return integer
function launcher.count()
  -- Of the tasks of `srun --pty`, one is a shell for a person, and the others do nothing.
  local is_shell = os.getenv "SLURM_PTY_PORT" ~= nil
  return first_number { unpack(COUNT, 1, is_shell and #COUNT - 1 or #COUNT) } or 1
end

---The cards as CUDA_VISIBLE_DEVICES names them. Asking CUDA would fix its choice for good.
---@return string[]
local function visible_cards()
  local cards, listed = {}, os.getenv "CUDA_VISIBLE_DEVICES"
  if listed then
    for card in listed:gmatch "[^,]+" do
      cards[#cards + 1] = card
    end
    return cards
  end
  for name in require("lfs").dir "/dev" do
    cards[#cards + 1] = name:find "^nvidia%d+$" and tostring(#cards) or nil
  end
  return cards
end

---Leaves this process one card, by its number on its node. That holds for all its threads, but has
---to come before CUDA starts, which some MPIs make it do.
function launcher.choose_card()
  local cards = visible_cards()
  if #cards > 1 then
    ffi.C.setenv("CUDA_VISIBLE_DEVICES", cards[(first_number(LOCAL_RANK) or 0) % #cards + 1], 1)
  end
end

return launcher
