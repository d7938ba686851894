---The manifest of a folder of shards, which docs/cluster.md describes. It is written once, before
---any shard, so the shards that exist are all the record of progress that there is.
local errors = require "striate.errors"
local lfs = require "lfs"
local option = require "striate.option"
local runtime = require "striate.runtime"

local manifest = { NAME = "manifest.json" }

local FORMAT = "striate shards"
local VERSION = 1 -- raised whenever an earlier release would misread a folder

---@class striate.ShardLayout
---@field rows integer
---@field columns integer
---@field shard_size integer rows in each shard but the last

---@class striate.Manifest: striate.ShardLayout
---@field shards string[] their files
---@field names string[]
---@field labels? striate.Label[]
---@field model string its digest

---@param layout striate.ShardLayout
---@return integer
function manifest.shard_count(layout)
  return math.ceil(layout.rows / layout.shard_size)
end

---@param layout striate.ShardLayout
---@param shard integer from 1
---@return integer first, integer count its rows
function manifest.rows_of(layout, shard)
  local first = (shard - 1) * layout.shard_size + 1
  return first, math.min(layout.shard_size, layout.rows - first + 1)
end

---@param shard integer
---@param extension ".npy"|".digest"
---@return string
function manifest.file_of(shard, extension)
  return ("%06d%s"):format(shard, extension)
end

---@param layout striate.ShardLayout
---@param data striate.Dataset
---@param model string
---@return string
function manifest.text(layout, data, model)
  local content = option.copy(layout) --[[@as table]]
  content.format, content.version = FORMAT, VERSION
  content.written_by = "Striate " .. runtime.version
  content.names, content.labels, content.model = data.names, data.labels, model
  content.shards = {}
  for shard = 1, manifest.shard_count(layout) do
    content.shards[shard] = manifest.file_of(shard, ".npy")
  end
  return require("striate.storage.json").encode(content)
end

---@param value any
---@return boolean
local function is_text(value)
  return type(value) == "string"
end

---@param value any
---@return boolean
local function is_label(value)
  return is_text(value) or type(value) == "number"
end

---@param content any
local function check(content)
  if type(content) ~= "table" or content.format ~= FORMAT then
    errors.raise("%s does not describe Striate's shards", manifest.NAME)
  elseif option.is_count(content.version) and content.version > VERSION then
    errors.raise(
      "it has version %d of the format, and Striate %s reads up to %d; use a newer release",
      content.version,
      runtime.version,
      VERSION
    )
  end
  for _, field in ipairs { "version", "rows", "columns", "shard_size" } do
    if not option.is_count(content[field]) then
      errors.raise("%s has no valid %s", manifest.NAME, field)
    end
  end
  if not option.is_list(content.names, is_text, content.rows) then
    errors.raise("%s lacks a name for each row", manifest.NAME)
  elseif content.labels and not option.is_list(content.labels, is_label, content.rows) then
    errors.raise("%s lacks a label for each row", manifest.NAME)
  end
end

---@param path string
---@return string
function manifest.read_file(path)
  local file, problem = io.open(path, "rb")
  local text
  if file then
    text, problem = file:read "*a"
    file:close()
  end
  return text or errors.raise("%s", problem)
end

---@param folder string
---@return striate.Manifest
function manifest.read(folder)
  return errors.about(("cannot read '%s'"):format(folder), function()
    local path = folder .. "/" .. manifest.NAME
    if not lfs.attributes(path) then
      errors.raise("it is no folder of shards, as it has no %s", manifest.NAME)
    end
    local content = require("striate.storage.json").decode(manifest.NAME, manifest.read_file(path))
    check(content)
    return content
  end)
end

---@param folder string
---@param layout striate.ShardLayout
---@return integer[] finished, integer[] missing the shards' numbers
function manifest.survey(folder, layout)
  local finished, missing = {}, {}
  for shard = 1, manifest.shard_count(layout) do
    local exists = lfs.attributes(folder .. "/" .. manifest.file_of(shard, ".npy"), "mode")
    table.insert(exists and finished or missing, shard)
  end
  return finished, missing
end

return manifest
