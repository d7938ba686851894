---The representational dissimilarity matrix: how unlike each two rows are.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local native = require "striate.native"
local option = require "striate.option"

local METRICS = { correlation = native.C.ST_CORRELATION, euclidean = native.C.ST_EUCLIDEAN }

local OPTIONS = {
  metric = option.choice({ "correlation", "euclidean" }, "1 - Pearson's r, or the distance"),
}

---@param rows striate.Tensor N x D
---@param options? { metric: "correlation"|"euclidean"? }
---@return striate.Tensor dissimilarities N x N, on the rows' device
return function(rows, options)
  local metric = METRICS[option.read("rdm", OPTIONS, options).metric]
  return errors.about("rdm", function()
    return Tensor.result("st_rdm", Tensor.check(rows, "the rows"), metric)
  end)
end
