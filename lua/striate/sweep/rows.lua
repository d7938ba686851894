---Takes each image once through the map layers of a sweep's tree.
---
---A *readout* is a node that turns a map into a vector. Only one image's maps exist at a time.
local division = require "striate.ranks.division"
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

---The nodes from the readouts up to the root, each once.
---@param readouts striate.Node[]
---@return striate.Node[]
local function nodes_above(readouts)
  local nodes, is_listed = {}, {}
  for _, node in ipairs(readouts) do
    while node.depth > 0 and not is_listed[node] do
      nodes[#nodes + 1], is_listed[node], node = node, true, node.parent
    end
  end
  return nodes
end

---What a readout gives for a run of items.
---@class striate.ReadoutPart
---@field [integer] striate.Leaf[]
---@field reason? string why it stopped short

---@param part striate.ReadoutPart
---@param readout striate.Node
---@param maps table<striate.Node, striate.Map>
---@param data striate.Dataset
---@param index integer
local function add_item(part, readout, maps, data, index)
  part[#part + 1] = stream.on_item(data, index, leaves_at, readout, maps)
end

---Only plain data comes of it, as under MPI it passes to the other ranks.
---@param root striate.Node
---@param readouts striate.Node[]
---@param data striate.Dataset
---@param first integer
---@param count integer
---@return { [integer]: striate.ReadoutPart, seconds: number[] } parts by readout; times by node
local function take_run(root, readouts, data, first, count)
  local nodes, parts = nodes_above(readouts), { seconds = {} }
  for _, node in ipairs(nodes) do
    node.seconds = 0
  end
  for k in ipairs(readouts) do
    parts[k] = {}
  end
  for index, image in stream.images(data, root.pipeline.device, first, count) do
    local maps = { [root] = image }
    for k, readout in ipairs(readouts) do
      if not parts[k].reason then
        tree.attempt({ parts[k] }, add_item, parts[k], readout, maps, data, index)
      end
    end
    progress.advance()
  end
  for i, node in ipairs(nodes) do
    parts.seconds[i] = node.seconds
  end
  return parts
end

---@param items striate.Leaf[][]
---@param part striate.ReadoutPart that follows them
---@param data striate.Dataset
local function append(items, part, data)
  for _, item in ipairs(part) do
    items[#items + 1] = item
    encode.check_alike(item, items[1], data, #items)
  end
  if part.reason then
    error(part.reason, 0)
  end
end

---@param root striate.Node
---@param readouts striate.Node[]
---@param data striate.Dataset
---@return table<striate.Node, striate.Leaf[][]>
local function collect(root, readouts, data)
  local leaves, seconds = {}, {}
  for _, readout in ipairs(readouts) do
    leaves[readout] = {}
  end
  division.run({ "st.sweep", data = data }, function(first, count)
    return take_run(root, readouts, data, first, count)
  end, function(parts)
    for k, readout in ipairs(readouts) do
      local items = leaves[readout]
      if items and not tree.attempt(readout.trials, append, items, parts[k], data) then
        leaves[readout] = nil
      end
    end
    for i, spent in ipairs(parts.seconds) do
      seconds[i] = (seconds[i] or 0) + spent
    end
  end)
  for i, node in ipairs(nodes_above(readouts)) do
    node.seconds = seconds[i]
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
