---Depth from one eye: templates that match by shape lay down the relief that they were taken with.
local Map = require "striate.map"
local create = require "striate.tensor.create"
local errors = require "striate.errors"
local stream = require "striate.model.stream"

---Keeps 0 / 0 at 0 where nothing responds.
local LEAST_WEIGHT = 1e-30

---@param pipeline striate.Pipeline
---@return striate.Pipeline head which ends at the first S2
local function find_dictionary(pipeline)
  local head
  pipeline:each_layer(function(path, index)
    head = head or path.layers[index].type == "S2" and path:head(index)
  end)
  if not head then
    errors.raise "depth needs a model with an S2 layer, such as st.presets.stereo{}"
  end
  head:check_fitted()
  local s2 = head.layers[#head.layers]
  if not s2.disparity then
    errors.raise("%s has no disparity to lay down; fit it on pairs, after a D1", s2.label)
  end
  return head
end

---What each template lays down at each of its cells, summed over the features: its relief weighted
---by its activity, and that weight.
---@param s2 striate.Layer
---@return striate.Tensor stamps templates x (2 * size * size)
local function make_stamps(s2)
  local activity, disparity, count = s2.activity * (s2.mask or 1), s2.disparity, s2.templates
  local total = activity:reshape(count, -1):sum(2)
  local mean = (activity * disparity):reshape(count, -1):sum(2) / total
  local relief = activity * (disparity - mean:reshape(count, 1, 1, 1))
  return create.stack({ relief:sum(2), activity:sum(2) }, 2):reshape(count, -1)
end

---@param responses striate.Tensor templates x places
---@param stamps striate.Tensor
---@param method "best"|"sum"
---@return striate.Tensor laid places x (2 * size * size)
local function weigh_stamps(responses, stamps, method)
  if method == "sum" then
    return responses:transpose():matmul(stamps)
  end
  local strongest = responses:max(1) --[[@as striate.Tensor]]
  return stamps:index(1, responses:argmax(1)) * strongest:unsqueeze(2)
end

---Linear interpolation along one side, from each cell of a template at each of its places.
---@param pixels integer
---@param places integer
---@param size integer
---@param spacing number
---@return striate.Tensor weights pixels x (places * size)
local function spreading(pixels, places, size, spacing)
  local function centred(count)
    return create.arange(1, count) - (count + 1) / 2
  end
  local cells = (centred(places):unsqueeze(2) + centred(size)):flatten()
  return (1 - ((centred(pixels) / spacing):unsqueeze(2) - cells):abs()):maximum(0)
end

---@param pipeline striate.Pipeline
---@param image striate.Tensor
---@param method "best"|"sum"
---@return striate.Tensor relief, striate.Tensor confidence
return function(pipeline, image, method)
  local head = find_dictionary(pipeline)
  local s2, device = head.layers[#head.layers], pipeline.device
  local map = stream.advance(head, Map.from(image), 1, #head.layers)
  local stamps, size = make_stamps(s2), s2.size

  local sums = { 0, 0 } ---@type any[] of the weighted relief, and of the weight
  for level = 1, map.levels do
    local responses, spacing = map:activity(level), map:spacing(level)
    local rows, columns = responses:size(2), responses:size(3)
    local laid = weigh_stamps(responses:reshape(s2.templates, -1), stamps, method)
    laid = laid:reshape(rows, columns, 2, size, size):permute(3, 1, 4, 2, 5)
    local down = spreading(map.shape.base_rows, rows, size, spacing):to(device)
    local across = spreading(map.shape.base_columns, columns, size, spacing):to(device)
    for part = 1, 2 do
      local cells = laid[part]:reshape(rows * size, columns * size)
      sums[part] = sums[part] + down:matmul(cells):matmul(across:transpose())
    end
  end
  return sums[1] / sums[2]:maximum(LEAST_WEIGHT), sums[2]
end
