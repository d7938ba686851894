---Takes each image once through the map layers of a sweep's tree.
---
---A *readout* is a node that turns a map into a vector. Only one image's maps exist at a time.
local encode = require "striate.model.encode"
local progress = require "striate.progress"
local runtime = require "striate.runtime"
local stream = require "striate.model.stream"
local tree = require "striate.sweep.tree"

local rows = {}

---Readouts go through the data together until their rows take this much.
local GROUP_BYTES = 2 ^ 30

---@param node striate.Node
---@param work function
---@param ... any
---@return any
local function timed(node, work, ...)
  local start = runtime.clock()
  local result = work(node.pipeline, ...)
  runtime.synchronize(node.pipeline.device)
  node.seconds = node.seconds + runtime.clock() - start
  return result
end

---@param node striate.Node
---@param maps table<striate.Node, striate.Map> those of this image so far
---@return striate.Map
local function map_at(node, maps)
  if not maps[node] then
    local source = tree.source(node)
    maps[node] = timed(node, stream.advance, map_at(source, maps), source.depth + 1, node.depth)
  end
  return maps[node]
end

---@param readout striate.Node
---@param maps table<striate.Node, striate.Map>
---@return striate.Leaf[]
local function leaves_at(readout, maps)
  local source = tree.source(readout)
  return timed(readout, encode.add_leaves, map_at(source, maps), source.depth + 1, {})
end

---@param readout striate.Node
---@param items striate.Leaf[][]
---@param maps table<striate.Node, striate.Map>
---@param data striate.Dataset
local function add_item(readout, items, maps, data)
  local index = #items + 1
  items[index] = stream.on_item(data, index, leaves_at, readout, maps)
  encode.check_alike(items[index], items[1], data, index)
end

---@param root striate.Node
---@param readouts striate.Node[]
---@param data striate.Dataset
---@return table<striate.Node, striate.Leaf[][]>
local function collect(root, readouts, data)
  local leaves = {}
  for _, readout in ipairs(readouts) do
    leaves[readout] = {}
    local node = readout
    repeat
      node.seconds, node = 0, node.parent
    until node == root
  end
  for _, image in stream.images(data, root.pipeline.device) do
    local maps = { [root] = image }
    for _, readout in ipairs(readouts) do
      local items = leaves[readout]
      if items and not tree.attempt(readout.trials, add_item, readout, items, maps, data) then
        leaves[readout] = nil
      end
    end
    progress.advance()
  end
  return leaves
end

---@param root striate.Node
---@param readouts striate.Node[]
---@param data striate.Dataset
---@return table<striate.Node, striate.Leaf[][]> leaves by item; none for a readout that failed
function rows.collect(root, readouts, data)
  return progress.run(progress.over("encoding", data), collect, root, readouts, data)
end

---Parts the readouts into groups whose rows fit in memory together.
---@param root striate.Node
---@param readouts striate.Node[]
---@param data striate.Dataset
---@param count integer how many rows each will have
---@return striate.Node[][]
function rows.groups(root, readouts, data, count)
  local first, groups, room = rows.collect(root, readouts, data:select { 1 }), {}, 0
  for _, readout in ipairs(readouts) do
    if first[readout] then
      local bytes = count * encode.bytes_of(first[readout][1])
      if bytes > room then
        groups[#groups + 1], room = {}, GROUP_BYTES
      end
      table.insert(groups[#groups], readout)
      room = room - bytes
    end
  end
  return groups
end

return rows
