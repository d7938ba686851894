---How often a row's nearest others are of its own class.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local labelling = require "striate.labels"
local native = require "striate.native"
local option = require "striate.option"
local progress = require "striate.progress"

local OPTIONS = { k = option.count(6, "how many of the nearest rows are retrieved") }

---@class striate.RetrievalScore
---@field precision number the share of retrieved rows that have their query's label
---@field per_class table<striate.Label, number> the same for the queries of each label
---@field classes striate.Label[] the labels, in order
---@field neighbors integer[][] each row's nearest others, nearest first

---@param rows striate.Tensor
---@param labels striate.Label[]
---@param k integer
---@return striate.RetrievalScore
local function score(rows, labels, k)
  local classes = labelling.of_rows(rows, labels)
  local count = Tensor.size(rows, 1)
  local nearest = native.array("int32_t", count * math.min(k, count))
  progress.run({ "retrieval" }, native.call, "st_nearest_rows", rows, k, nearest)

  local neighbors, hits, total = {}, {}, 0
  for row = 0, count - 1 do
    local class, list, same = classes.numbers[row], {}, 0
    for rank = 1, k do
      local other = nearest[row * k + rank - 1]
      list[rank] = other + 1
      same = same + (classes.numbers[other] == class and 1 or 0)
    end
    neighbors[row + 1] = list
    hits[class + 1] = (hits[class + 1] or 0) + same
    total = total + same
  end

  local per_class = {}
  for place, name in ipairs(classes.names) do
    per_class[name] = hits[place] / (classes.sizes[place] * k)
  end
  return {
    precision = total / (count * k),
    per_class = per_class,
    classes = classes.names,
    neighbors = neighbors,
  }
end

---@param rows striate.Tensor N x D
---@param labels striate.Label[] one label for each row
---@param options? { k: integer? }
---@return striate.RetrievalScore
return function(rows, labels, options)
  return errors.about(
    "retrieval",
    score,
    rows,
    labels,
    option.read("retrieval", OPTIONS, options).k
  )
end
