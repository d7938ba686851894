---The rows that a pipeline gives for a dataset, or for other rows.
local Map = require "striate.map"
local Tensor = require "striate.tensor"
local create = require "striate.tensor.create"
local division = require "striate.ranks.division"
local errors = require "striate.errors"
local native = require "striate.native"
local progress = require "striate.progress"
local runtime = require "striate.runtime"
local stream = require "striate.model.stream"

local encode = {}

---Rows that further layers will shorten are made this many bytes at a time.
local BLOCK_BYTES = 256 * 2 ^ 20

---Takes rows through the vector layers from `first` on.
---@param pipeline striate.Pipeline
---@param rows striate.Tensor
---@param first integer
---@param seconds? ffi.cdata* by layer
---@return striate.Tensor
function encode.transform(pipeline, rows, first, seconds)
  for i = first, #pipeline.layers do
    local item, start = pipeline.layers[i], runtime.clock()
    if item.branches then
      local parts = {}
      for k, path in ipairs(pipeline:paths(i)) do
        parts[k] = encode.transform(path, rows, i)
      end
      rows = create.cat(parts, 2)
    else
      local apply = item.declaration.apply
      rows = progress.run({ item.name }, errors.about, item.label, apply, item, rows)
    end
    stream.charge(pipeline, seconds, i, start)
  end
  return rows
end

---The vector at the end of one run of map layers. A Branch gives a leaf for each of its chains.
---@class striate.Leaf
---@field vector striate.Tensor
---@field label string of the layer that made it
---@field layout string equal for vectors whose values mean the same

---Adds the leaves that the map layers from `first` on make of a map.
---@param pipeline striate.Pipeline
---@param map striate.Map
---@param first integer
---@param leaves striate.Leaf[]
---@param seconds? ffi.cdata*
---@return striate.Leaf[] leaves
function encode.add_leaves(pipeline, map, first, leaves, seconds)
  local last = pipeline.map_layers
  local item, layout = pipeline.layers[last], nil
  if item.branches or item.type == "Flatten" then
    map, first = stream.advance(pipeline, map, first, last - 1, seconds), last
    layout = Map.describe_shape(map.shape)
  end
  if item.branches then
    local start = runtime.clock()
    for _, path in ipairs(pipeline:paths(last)) do
      encode.add_leaves(path, map, last, leaves)
    end
    stream.charge(pipeline, seconds, last, start)
  else
    local vector = stream.advance(pipeline, map, first, last, seconds)
    layout = layout or vector:count() .. " values"
    leaves[#leaves + 1] = { vector = vector, label = item.label, layout = layout }
  end
  return leaves
end

---Refuses leaves that could not be rows of one table with those of the dataset's first item.
---@param leaves striate.Leaf[]
---@param model_leaves striate.Leaf[]
---@param data striate.Dataset
---@param index integer
function encode.check_alike(leaves, model_leaves, data, index)
  for k, leaf in ipairs(leaves) do
    if leaf.layout ~= model_leaves[k].layout then
      errors.raise(
        "%s: its vector depends on the image: '%s' gives %s, but '%s' gives %s; "
          .. "start with Pyramid{size = {rows, columns}} to give all one size",
        leaf.label,
        data.names[1],
        model_leaves[k].layout,
        data.names[index],
        leaf.layout
      )
    end
  end
end

---The rows of the last map layer. Vector layers within branches thus work on many rows at once.
---@param pipeline striate.Pipeline
---@param leaf_rows striate.Tensor[] in the order of the leaves; the list is used up
---@return striate.Tensor
local function join(pipeline, leaf_rows)
  local parts = {}
  for k, path in ipairs(pipeline:paths(pipeline.map_layers)) do
    parts[k] = encode.transform(path, join(path, leaf_rows), path.map_layers + 1)
  end
  return #parts > 0 and create.cat(parts, 2) or table.remove(leaf_rows, 1)
end

---The same from the leaves of some items.
---@param pipeline striate.Pipeline
---@param items striate.Leaf[][]
---@return striate.Tensor
function encode.join_leaves(pipeline, items)
  local leaf_rows = {}
  for k in ipairs(items[1]) do
    local vectors = {}
    for i, leaves in ipairs(items) do
      vectors[i] = leaves[k].vector
    end
    leaf_rows[k] = create.stack(vectors)
  end
  return join(pipeline, leaf_rows)
end

---@param leaves striate.Leaf[]
---@return number
function encode.bytes_of(leaves)
  local bytes = 0
  for _, leaf in ipairs(leaves) do
    bytes = bytes + 4 * leaf.vector:count()
  end
  return bytes
end

---Iterates over blocks of the last map layer's rows, which are made image by image.
---@param pipeline striate.Pipeline
---@param data striate.Dataset
---@param first integer
---@param count integer
---@param seconds? ffi.cdata*
---@return fun(): striate.Tensor?
local function blocks_by_item(pipeline, data, first, count, seconds)
  local next_image, first_leaves = stream.images(data, pipeline.device, first, count), nil
  local function leaves_of(image)
    pipeline:check_shapes(image.shape) -- only the whole can advise on size
    return encode.add_leaves(pipeline, image, 1, {}, seconds)
  end
  if first > 1 then -- the dataset's first item sets the layout for every run of its items
    local _, image = stream.images(data, pipeline.device, 1, 1)()
    first_leaves = stream.on_item(data, 1, leaves_of, image)
  end
  return function()
    local items, start = {}, runtime.clock()
    for index, image in next_image do
      stream.charge(pipeline, seconds, 0, start)
      items[#items + 1] = stream.on_item(data, index, leaves_of, image)
      first_leaves = first_leaves or items[1]
      encode.check_alike(items[#items], first_leaves, data, index)
      progress.advance()
      start = runtime.clock()
      if #items * encode.bytes_of(first_leaves) >= BLOCK_BYTES / 2 then
        break
      end
    end
    local rows = #items > 0 and encode.join_leaves(pipeline, items) or nil
    stream.charge(pipeline, seconds, pipeline.map_layers, start)
    return rows
  end
end

---The same for map layers that are all the engine's, which runs them in batches.
---@param pipeline striate.Pipeline
---@param data striate.Dataset
---@param first integer
---@param count integer
---@param seconds? ffi.cdata*
---@return fun(): striate.Tensor?
local function blocks_in_engine(pipeline, data, first, count, seconds)
  local chain, block, done = assert(pipeline:whole_chain()), count, 0
  if count > 1 then
    local row_bytes = 4 * chain:length(data)
    if chain.branches or #pipeline.layers > pipeline.map_layers then
      block = math.min(block, math.max(math.floor(BLOCK_BYTES / row_bytes), runtime.threads()))
    end
    native.make_room(block * row_bytes)
  end
  return function()
    local from, length = first + done, math.min(block, count - done)
    done = done + length
    if length == 0 then
      return nil
    end
    local leaf_rows, start = chain:encode(data, from, length, seconds), runtime.clock()
    local rows = join(pipeline, leaf_rows)
    stream.charge(pipeline, seconds, pipeline.map_layers, start)
    return rows
  end
end

---Adds rows to a tensor of `total` rows, which is made once their length is known.
---@param whole striate.Tensor?
---@param total integer
---@param first integer
---@param rows striate.Tensor
---@return striate.Tensor whole
local function place_rows(whole, total, first, rows)
  if rows:size(1) == total then
    return rows
  end
  whole = whole or Tensor.empty({ total, rows:size(2) }, rows:device())
  whole:narrow(1, first, rows:size(1)):copy(rows)
  return whole
end

---The rows of `count` items from `first` on, made by this process alone.
---@param pipeline striate.Pipeline
---@param data striate.Dataset
---@param first integer
---@param count integer
---@param seconds? ffi.cdata*
---@return striate.Tensor
function encode.run_of(pipeline, data, first, count, seconds)
  local flat, result, done = pipeline:flattened(), nil, 0
  local blocks = flat:whole_chain() and blocks_in_engine or blocks_by_item
  for block in blocks(flat, data, first, count, seconds) do
    local rows = encode.transform(flat, block, flat.map_layers + 1, seconds)
    result, done = place_rows(result, count, done + 1, rows), done + rows:size(1)
  end
  return result --[[@as striate.Tensor]]
end

---@param pipeline striate.Pipeline
---@param data striate.Dataset
---@return striate.Tensor
local function rows_of_all_ranks(pipeline, data)
  local result
  division.run({ "model:encode", data = data, pipeline = pipeline }, function(first, count)
    return encode.run_of(pipeline, data, first, count)
  end, function(rows, first)
    result = place_rows(result, data.size, first, rows)
  end)
  return result
end

---One row for each item. A map at the pipeline's end is flattened.
---@param pipeline striate.Pipeline
---@param input any a dataset; or rows, if there are no map layers
---@param seconds? ffi.cdata* doubles, to which the time of reading and of each layer is added
---@return striate.Tensor
function encode.rows(pipeline, input, seconds)
  pipeline:check_fitted()
  if pipeline.map_layers == 0 then
    return encode.transform(pipeline, input, 1, seconds)
  end
  local task = progress.over("encoding", input)
  if seconds then -- a profile is of one process
    return progress.run(task, encode.run_of, pipeline, input, 1, input.size, seconds)
  end
  return progress.run(task, rows_of_all_ranks, pipeline, input)
end

return encode
