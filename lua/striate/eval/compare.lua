---Whether two dissimilarity matrices put the pairs of their items in the same order.
local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local native = require "striate.native"
local option = require "striate.option"
local progress = require "striate.progress"

local METHODS = { spearman = native.C.ST_SPEARMAN, kendall = native.C.ST_KENDALL }

local OPTIONS = {
  method = option.choice({ "spearman", "kendall" }, "Spearman's rho, or Kendall's tau-a"),
  permutations = option.integer(1000, "shuffles of the items that give p; 0 for no test"),
  seed = option.seed(),
}

---@class striate.Comparison
---@field r number the rank correlation
---@field p number? how likely an `r` at least as high is by chance; nil with no permutations

---@param a striate.Tensor
---@param b striate.Tensor
---@param options table<string, any>
---@return striate.Comparison
local function compare(a, b, options)
  Tensor.check(a, "the first matrix")
  Tensor.check(b, "the second matrix")
  local method, permutations = METHODS[options.method], options.permutations
  local test = ffi.new "st_rank_test" --[[@as table]]
  progress.run(
    { "compare" },
    native.call,
    "st_rdm_compare",
    a,
    b,
    method,
    permutations,
    options.seed,
    test
  )
  return { r = test.r, p = permutations > 0 and test.p or nil }
end

---@param a striate.Tensor N x N, symmetric
---@param b striate.Tensor the same, for the same items in the same order
---@param options? { method: "spearman"|"kendall"?, permutations: integer?, seed: integer? }
---@return striate.Comparison
return function(a, b, options)
  return errors.about("compare", compare, a, b, option.read("compare", OPTIONS, options))
end
