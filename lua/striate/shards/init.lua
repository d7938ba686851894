---Reads the rows in a folder of shards.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local file = require "striate.image.file"
local manifest = require "striate.shards.manifest"
local npy = require "striate.storage.npy"
local option = require "striate.option"

---@class striate.Shards
---@field folder string
---@field size integer how many rows there are
---@field columns integer
---@field names string[]
---@field labels striate.Label[]?
---@field layout striate.ShardLayout
local Shards = { __name = "shards" }
Shards.__index = Shards

---@param folder string
---@param layout striate.ShardLayout
---@param shard integer
---@return striate.Tensor
function Shards.load(folder, layout, shard)
  local path = folder .. "/" .. manifest.file_of(shard, ".npy")
  local rows, _, count = npy.load(path), manifest.rows_of(layout, shard)
  local found, expected = table.concat(rows:shape(), " x "), count .. " x " .. layout.columns
  if found ~= expected then
    local advice = "remove it, and encode again"
    errors.raise("'%s' is %s, but its manifest says %s; %s", path, found, expected, advice)
  end
  return rows
end

---@param folder string
---@param layout striate.ShardLayout
---@param items { names: string[], labels: striate.Label[]? }
---@return striate.Shards
function Shards.new(folder, layout, items)
  return setmetatable({
    folder = folder,
    size = layout.rows,
    columns = layout.columns,
    names = option.copy(items.names),
    labels = option.copy(items.labels),
    layout = { rows = layout.rows, columns = layout.columns, shard_size = layout.shard_size },
  }, Shards)
end

---Opens a folder that `model:encode_shards` or `striate encode` has finished. No rows are read yet.
---@param folder string
---@return striate.Shards
function Shards.open(folder)
  folder = file.path(folder)
  local content = manifest.read(folder)
  local finished, missing = manifest.survey(folder, content)
  if #missing > 0 then
    local format = "'%s' has only %d of its %d shards; encode into it again to finish it"
    errors.raise(format, folder, #finished, #finished + #missing)
  end
  return Shards.new(folder, content, content)
end

---@param value any what a method was called on
local function check_self(value)
  if getmetatable(value) ~= Shards then
    errors.raise "the methods of shards are called with a colon, as in shards:rows()"
  end
end

---Some rows as one tensor, or all of them.
---@param first? integer 1 if left out
---@param count? integer all from `first` on if left out
---@return striate.Tensor
function Shards:rows(first, count)
  check_self(self)
  first = first or 1
  if not option.is_count(first) or first > self.size then
    errors.raise("the shards have no row %s; use 1 to %d", errors.describe(first), self.size)
  end
  local most = self.size - first + 1
  count = count or most
  if not option.is_count(count) or count > most then
    local given = errors.describe(count)
    errors.raise("from row %d on, the count must be 1 to %d, not %s", first, most, given)
  end
  local result, done = Tensor.empty { count, self.columns }, 0
  while done < count do
    local shard = math.ceil((first + done) / self.layout.shard_size)
    local start, length = manifest.rows_of(self.layout, shard)
    local skipped = first + done - start
    local taken = math.min(length - skipped, count - done)
    local rows = Shards.load(self.folder, self.layout, shard)
    result:narrow(1, done + 1, taken):copy(rows:narrow(1, skipped + 1, taken))
    done = done + taken
  end
  return result
end

---Iterates over each shard's first row number and its rows. No shard is kept.
---@return fun(): integer?, striate.Tensor?
function Shards:each()
  check_self(self)
  local shard = 0
  return function()
    shard = shard + 1
    if shard <= manifest.shard_count(self.layout) then
      return manifest.rows_of(self.layout, shard), Shards.load(self.folder, self.layout, shard)
    end
  end
end

---@return string
function Shards:__tostring()
  local count = manifest.shard_count(self.layout)
  local noun = count == 1 and "shard" or "shards"
  return ("%s: %d x %d features in %d %s"):format(self.folder, self.size, self.columns, count, noun)
end

return Shards
