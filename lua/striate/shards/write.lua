---Encodes a dataset into a folder of shards, or goes on from those that are there.
local Shards = require "striate.shards"
local digest = require "striate.digest"
local division = require "striate.ranks.division"
local encode = require "striate.model.encode"
local errors = require "striate.errors"
local folder = require "striate.shards.folder"
local lfs = require "lfs"
local manifest = require "striate.shards.manifest"
local npy = require "striate.storage.npy"
local output = require "striate.storage.output"
local progress = require "striate.progress"
local ranks = require "striate.ranks"
local variables = require "striate.storage.variables"

local WHAT = "model:encode_shards"

-- Enough shards for many ranks, none so small that waiting for the disk counts or so large that
-- much is lost with it. They do not depend on the number of ranks.
local WANTED_SHARDS, FEWEST_ROWS, MOST_ROWS, MOST_BYTES = 256, 32, 1000, 256 * 2 ^ 20

local TRIAL_ROWS, TRIAL_TOLERANCE = 4, 1e-4

---@class striate.ShardWork
---@field pipeline striate.Pipeline
---@field data striate.Dataset
---@field path string
---@field shard_size? integer as it was asked for
---@field lock? file*

---@param work striate.ShardWork
---@param format string
---@param ... any
local function refuse(work, format, ...)
  errors.raise("cannot go on with '%s': %s; use a new folder", work.path, format:format(...))
end

---@param work striate.ShardWork
---@return striate.ShardLayout
local function begin(work)
  local data = work.data
  for i, name in ipairs(data.names) do
    variables.check_text(name, "the name of an image")
    variables.check_text(tostring(data.labels and data.labels[i]), "a label")
  end
  local columns = encode.run_of(work.pipeline, data, 1, 1):size(2)
  local wanted = math.max(math.ceil(data.size / WANTED_SHARDS), FEWEST_ROWS)
  local size = work.shard_size or math.min(wanted, MOST_ROWS, math.ceil(MOST_BYTES / (4 * columns)))
  local layout = { rows = data.size, columns = columns, shard_size = size }
  local text = manifest.text(layout, data, digest.model(work.pipeline))
  folder.commit(work.path, manifest.NAME, output.write, text)
  return layout
end

---@param work striate.ShardWork
---@return striate.ShardLayout
local function resume(work)
  local content, data = manifest.read(work.path), work.data
  if content.rows ~= data.size then
    refuse(work, "it was begun with %d images, and there are now %d", content.rows, data.size)
  end
  for i, name in ipairs(content.names) do
    if name ~= data.names[i] then
      refuse(work, "image %d was '%s', and is now '%s'", i, name, data.names[i])
    elseif (content.labels and content.labels[i]) ~= (data.labels and data.labels[i]) then
      refuse(work, "the label of '%s' has changed", name)
    end
  end
  if content.model ~= digest.model(work.pipeline) then
    refuse(work, "it was begun with another model or stage")
  elseif work.shard_size and work.shard_size ~= content.shard_size then
    refuse(work, "its shards have %d rows, not %d", content.shard_size, work.shard_size)
  end
  return { rows = content.rows, columns = content.columns, shard_size = content.shard_size }
end

---@param work striate.ShardWork
---@return striate.ShardLayout layout, integer[] finished, integer[] missing
local function prepare(work)
  work.lock = folder.claim(work.path)
  local layout = lfs.attributes(work.path .. "/" .. manifest.NAME) and resume(work) or begin(work)
  return layout, manifest.survey(work.path, layout)
end

---@param work striate.ShardWork
---@param layout striate.ShardLayout
---@param shard integer
local function check_images(work, layout, shard)
  local first, count = manifest.rows_of(layout, shard)
  local noted = manifest.read_file(work.path .. "/" .. manifest.file_of(shard, ".digest"))
  if noted ~= digest.images(work.data, first, count) .. "\n" then
    local names = work.data.names
    errors.raise(
      "cannot go on with '%s': the images from '%s' to '%s' have changed, or are read in another "
        .. "way; use a new folder, or remove %s to encode them again",
      work.path,
      names[first],
      names[first + count - 1],
      manifest.file_of(shard, ".npy")
    )
  end
  progress.advance(count)
end

---No digest sees into a user's functions, so they are judged by what they give for a few items.
---@param work striate.ShardWork
---@param layout striate.ShardLayout
---@param shard integer a finished one
local function check_users_layers(work, layout, shard)
  local has_code = false
  work.pipeline:each_layer(function(path, index)
    local item = path.layers[index]
    has_code = has_code or item.type == "Lambda" or item.declaration.is_users == true
  end)
  if has_code then
    local first, count = manifest.rows_of(layout, shard)
    local now = encode.run_of(work.pipeline, work.data, first, math.min(count, TRIAL_ROWS)):to "cpu"
    local before = Shards.load(work.path, layout, shard):narrow(1, 1, now:size(1))
    if not now:equal(before, TRIAL_TOLERANCE * before:abs():max()) then
      refuse(work, "the model's layers in Lua no longer give what they gave")
    end
  end
end

---The digest is there before its shard, and is taken before the images are encoded: one that
---changes in between is then found by the next run.
---@param work striate.ShardWork
---@param layout striate.ShardLayout
---@param shard integer
local function write_shard(work, layout, shard)
  local first, count = manifest.rows_of(layout, shard)
  local images = digest.images(work.data, first, count)
  local rows = encode.run_of(work.pipeline, work.data, first, count)
  folder.commit(work.path, manifest.file_of(shard, ".digest"), output.write, images .. "\n")
  folder.commit(work.path, manifest.file_of(shard, ".npy"), npy.save, rows)
end

---Deals shards to the ranks. They meet after one each, so that all soon hear of an error.
---@param label string
---@param shards integer[]
---@param visit fun(work: striate.ShardWork, layout: striate.ShardLayout, shard: integer)
---@param work striate.ShardWork
---@param layout striate.ShardLayout
local function deal(label, shards, visit, work, layout)
  local total = 0
  for _, shard in ipairs(shards) do
    total = total + select(2, manifest.rows_of(layout, shard))
  end
  progress.run(progress.over(label, work.data, total), function()
    local done = 0
    while done < #shards do
      done = done
        + #ranks.gather(WHAT, function(rank)
          if shards[done + rank + 1] then
            visit(work, layout, shards[done + rank + 1])
          end
          return true
        end)
    end
  end)
end

---A folder that each node has for itself would end with its shards scattered.
---@param work striate.ShardWork
local function check_is_shared(work)
  ranks.gather(WHAT, function()
    local file = io.open(work.path .. "/" .. manifest.NAME)
    if not file then
      errors.raise("not every rank sees '%s'; use a file system that all nodes share", work.path)
    end
    return assert(file):close()
  end)
end

---@param work striate.ShardWork
---@return striate.ShardLayout layout, integer kept
local function fill(work)
  local layout, finished, missing = ranks.on_first(WHAT, prepare, work)
  check_is_shared(work)
  deal("checking", finished, check_images, work, layout)
  if #finished > 0 then
    ranks.on_first(WHAT, check_users_layers, work, layout, finished[1])
  end
  deal("encoding", missing, write_shard, work, layout)
  return layout, #finished
end

---@param pipeline striate.Pipeline
---@param data striate.Dataset
---@param path string
---@param shard_size? integer
---@return striate.Shards shards, integer kept how many were finished already
return function(pipeline, data, path, shard_size)
  pipeline:check_fitted()
  division.agree { WHAT, data = data, pipeline = pipeline }
  local work = { pipeline = pipeline, data = data, path = path, shard_size = shard_size }
  local succeeded, layout, kept = pcall(fill, work)
  if work.lock then
    work.lock:close()
  end
  if not succeeded then
    error(layout, 0)
  end
  return Shards.new(path, layout, data), kept
end
