local lfs = require "lfs"
local preload = require "spec.faults.preload"
local support = require "spec.support"

local function exhaust(work, most_tried)
  local environment = preload {
    FAULTS_MOST_TRIED = most_tried,
    STRIATE_THREADS = "1", -- so that allocations come in one order
    STRIATE_DEVICE = "cpu",
    TZ = "UTC", -- or the C library keeps a new copy of the zone's name for each zip
  }
  -- Thousands of saves would wait for a disk.
  local in_memory = lfs.attributes("/dev/shm", "mode") == "directory"
  local script = [[f=$(mktemp -d -p "$0") && cd "$f" && "$@"; s=$?; rm -r "$f"; exit $s]]
  local result = support.run {
    program = "sh",
    "-c",
    script,
    in_memory and "/dev/shm" or support.temporary_folder(),
    support.striate,
    support.root .. "/spec/faults/exhaust.lua",
    work,
    environment = environment,
  }
  assert.equal(0, result.status, result.errors)
  assert.matches("^[%w .]+: %d+ allocations, [1-9]%d* refusals\n$", result.output)
end

describe("a failed allocation gives an error, and leaks and changes nothing,", function()
  local works = { "fit stereo", "encode stereo", "fit manifold", "encode manifold" }
  for _, format in ipairs { "npy", "csv", "csv matrix", "compressed npz", "striate" } do
    table.insert(works, "save " .. format)
    table.insert(works, "load " .. format)
  end
  table.insert(works, "load compressed mat")
  for _, work in ipairs(works) do
    it("at each place in " .. work .. " #slow", function()
      exhaust(work)
    end)
  end

  -- Each starts a process, in which HDF5 allocates thousands of times.
  for _, work in ipairs { "save compressed mat", "save mat 7.3", "load mat 7.3" } do
    it("at some places in " .. work .. " #slow", function()
      exhaust(work, "12")
    end)
  end
end)
