---Random patches of the maps that a pipeline gives.
local Tensor = require "striate.tensor"
local ffi = require "ffi"
local native = require "striate.native"
local progress = require "striate.progress"
local runtime = require "striate.runtime"
local stream = require "striate.model.stream"

---Where a patch was taken, with indices from 1.
---@class striate.PatchSource
---@field image integer
---@field eye "left"|"right"
---@field level integer
---@field row integer of its top left cell
---@field column integer
---@field y number of its centre, as a share of the base from the top
---@field x number

---@param sources any
---@param count integer
---@return striate.PatchSource[]
local function list_sources(sources, count)
  local list = {}
  for i = 1, count do
    local source = sources[i - 1]
    list[i] = {
      image = tonumber(source.image) + 1,
      eye = source.eye == 0 and "left" or "right",
      level = source.level + 1,
      row = source.row + 1,
      column = source.column + 1,
      y = source.y,
      x = source.x,
    }
  end
  return list
end

---@param sampler ffi.cdata*
---@param count integer how many images the round needs
---@param pipeline striate.Pipeline
---@param data striate.Dataset
local function show_one_by_one(sampler, count, pipeline, data)
  local items = {}
  for i = 1, count do
    items[i] = tonumber(native.C.st_sampler_image(sampler, i - 1)) + 1
  end
  for i, map in stream.maps(pipeline, data:select(items)) do
    local values = map.values
    native.call("st_sampler_show", sampler, i - 1, map.shape, values.activity, values.disparity)
    progress.advance()
  end
end

---@param pipeline striate.Pipeline
---@param data striate.Dataset
---@param wanted striate.Sampling
---@param context striate.FitContext
---@return striate.Tensor activity, striate.Tensor? disparity, striate.PatchSource[]? sources
return function(pipeline, data, wanted, context)
  local sampling = ffi.new("st_sampling", {
    count = wanted.count,
    size = wanted.size,
    seed = context.seed,
    stream = context.stream,
    active_only = wanted.threshold ~= nil,
    threshold = wanted.threshold,
  })
  local device = runtime.device_code(pipeline.device)
  local sampler = native.create("st_sampler", "st_sampler_new", sampling, data.size, device)
  local last = #pipeline.layers
  repeat
    local count = native.number("int64_t", "st_sampler_next_round", sampler)
    local task = progress.over("sampling", data, count)
    if count > 0 and pipeline:end_of_chain(1) == last then
      progress.run(task, native.call, "st_sampler_run", sampler, pipeline:chain(1, last), data)
    elseif count > 0 then
      progress.run(task, show_one_by_one, sampler, count, pipeline, data)
    end
  until count == 0

  local sources = wanted.sources and ffi.new("st_patch_source[?]", wanted.count) or nil
  local activity, disparity =
    native.create_several("st_tensor", 2, "st_sampler_take", sampler, sources)
  return Tensor.wrap(activity),
    disparity and Tensor.wrap(disparity),
    sources and list_sources(sources, wanted.count)
end
