---A dictionary by Lloyd's k-means: each template is the mean of the patches nearest to it in shape.
local create = require "striate.tensor.create"

local MOST_ITERATIONS = 25
local SETTLED_SHARE = 0.005 -- of the patches, that may still change their template
local BLOCK_VALUES = 2 ^ 24 -- in one block of the patches x templates tables
local LEAST_WEIGHT = 1e-12

---Iterates over the first row and the size of each block.
---@param rows integer
---@param width integer
---@return fun(): integer?, integer
local function blocks(rows, width)
  local size = math.ceil(BLOCK_VALUES / width)
  local first = 1 - size
  return function()
    first = first + size
    return first <= rows and first or nil, math.min(size, rows - first + 1)
  end
end

---@param rows striate.Tensor N x D
---@param points striate.Tensor M x D
---@return striate.Tensor nearest each row's nearest point
local function nearest_of(rows, points)
  local centre = points:mean(1) -- products of floats lose what the rows have in common
  points = points - centre
  local halved_squares, parts = (points * points):sum(2) / 2, {}
  for first, count in blocks(rows:size(1), points:size(1)) do
    local products = (rows:narrow(1, first, count) - centre):matmul(points:transpose())
    parts[#parts + 1] = (products - halved_squares):argmax(2)
  end
  return create.cat(parts, 1)
end

---@param rows striate.Tensor N x D
---@param clusters striate.Tensor each row's number
---@param count integer
---@return striate.Tensor sums count x D
local function sum_by(rows, clusters, count)
  local numbers = create.arange(count):to(rows:device()):unsqueeze(2)
  local sums = 0 ---@type any
  for first, size in blocks(rows:size(1), count) do
    sums = sums + numbers:eq(clusters:narrow(1, first, size)):matmul(rows:narrow(1, first, size))
  end
  return sums
end

---The patches lie at any distance, so their reliefs and their distances are averaged apart.
---@param activity striate.Tensor N x D
---@param disparity striate.Tensor N x D
---@param sum fun(rows: striate.Tensor): striate.Tensor over each cluster
---@return striate.Tensor
local function mean_disparity(activity, disparity, sum)
  local weights = activity:abs()
  local totals = weights:sum(2, { keep = true })
  local distances = (weights * disparity):sum(2, { keep = true }) / totals:maximum(LEAST_WEIGHT)
  local relief = sum(weights * (disparity - distances)) / sum(weights):maximum(LEAST_WEIGHT)
  return relief + sum(totals * distances) / sum(totals):maximum(LEAST_WEIGHT)
end

---The first `count` patches are the start. A template that loses all its patches stays as it was.
---@param patches striate.Tensor N x features x size x size
---@param disparities? striate.Tensor
---@param count integer
---@return striate.Tensor activity, striate.Tensor? disparity, integer[] typical each one's nearest patch
return function(patches, disparities, count)
  local rows = patches:reshape(patches:size(1), -1)
  local ones = create.ones(rows:size(1), 1):to(rows:device())
  local means, clusters = rows:narrow(1, 1, count), ones:flatten() * 0
  local function sum(values)
    return sum_by(values, clusters, count)
  end
  for _ = 1, MOST_ITERATIONS do
    local before = clusters
    clusters = nearest_of(rows, means)
    local members = sum(ones)
    means = members:gt(0):where(sum(rows) / members, means)
    if clusters:ne(before):mean() <= SETTLED_SHARE then
      break
    end
  end

  local shape = patches:shape()
  shape[1] = count
  local disparity = disparities and mean_disparity(rows, disparities:reshape(rows:shape()), sum)
  return means:reshape(shape),
    disparity and disparity:reshape(shape),
    nearest_of(means, rows):totable()
end
