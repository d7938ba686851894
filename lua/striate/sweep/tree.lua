---The trials of a sweep as a tree of layers, in which chains that start alike share their nodes.
local disparity = require "striate.layers.disparity"
local layer = require "striate.layer"
local pairs = require "striate.pairs"

local tree = {}

---@class striate.Node
---@field depth integer the layer's place in its chains; 0 at the root
---@field layer striate.Layer
---@field parent striate.Node
---@field children striate.Node[]
---@field trials striate.Trial[] those that pass through it
---@field pipeline striate.Pipeline the layers down to it, once they are fitted
---@field is_kept boolean? whether its map is stored for several nodes below
---@field seconds number of encoding, since the last stored result above it

---Tensors and functions are the same only as themselves.
---@param a any
---@param b any
---@return boolean
local function is_same(a, b)
  if rawequal(a, b) then
    return true
  elseif type(a) ~= "table" or type(b) ~= "table" or getmetatable(a) and not layer.is(a) then
    return false
  end
  for _, keys in ipairs { a, b } do
    for key in pairs(keys) do
      if not is_same(rawget(a, key), rawget(b, key)) then
        return false
      end
    end
  end
  return true
end

---@param parent? striate.Node
---@param item? striate.Layer
---@return striate.Node
function tree.node(parent, item)
  local depth = parent and parent.depth + 1 or 0
  return { depth = depth, layer = item, parent = parent, children = {}, trials = {}, seconds = 0 }
end

---The map of a disparity layer is not worth keeping: alone it matches every unit, but before
---pooling only the few that win.
---@param node striate.Node
local function keep(node)
  while node.depth > 0 and disparity.is_layer(node.layer) do
    node = node.parent
  end
  node.is_kept = true
end

---@param parent striate.Node
---@param item striate.Layer
---@return striate.Node
local function child_for(parent, item)
  for _, child in ipairs(parent.children) do
    if is_same(child.layer, item) then
      return child
    end
  end
  if #parent.children > 0 then
    keep(parent)
  end
  parent.children[#parent.children + 1] = tree.node(parent, item)
  return parent.children[#parent.children]
end

---@param root striate.Node
---@param trial striate.Trial
---@param layers striate.Layer[]
---@return striate.Node last
function tree.add(root, trial, layers)
  local node = root
  for _, item in ipairs(layers) do
    node = child_for(node, item)
    node.trials[#node.trials + 1] = trial
  end
  return node
end

---@param node striate.Node
---@return striate.Node kept the nearest above it whose map is stored, or else the root
function tree.source(node)
  repeat
    node = node.parent
  until node.is_kept or node.depth == 0
  return node
end

---Calls `work`. If that fails, the trials are refused for its reason, and the sweep goes on.
---@param trials striate.Trial[]
---@param work function
---@param ... any
---@return boolean succeeded
function tree.attempt(trials, work, ...)
  local succeeded, message = pcall(work, ...)
  if not succeeded and tostring(message):find "interrupted$" then
    error(message, 0)
  end
  for _, trial in ipairs(succeeded and {} or trials) do
    trial.reason = trial.reason or tostring(message)
  end
  return succeeded
end

return tree
