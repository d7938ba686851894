---Models: layers in a row, fitted and run together.
local Dataset = require "striate.dataset.class"
local Pipeline = require "striate.model.pipeline"
local assemble = require "striate.model.assemble"
local depth = require "striate.model.depth"
local encode = require "striate.model.encode"
local errors = require "striate.errors"
local field = require "striate.model.field"
local file = require "striate.image.file"
local fit = require "striate.model.fit"
local forward = require "striate.model.forward"
local native = require "striate.native"
local option = require "striate.option"
local report = require "striate.model.report"
local runtime = require "striate.runtime"
local stream = require "striate.model.stream"

---@class striate.Model
---@field layers striate.Layer[]
---@field device striate.Device
---@field eyes integer? of the images that it was fitted on
---@field pipeline striate.Pipeline
local Model = { __name = "model" }

---@param value any
---@return boolean
function Model.is(value)
  return getmetatable(value) == Model
end

---@param model any what a method was called on
---@return striate.Pipeline
local function pipeline_of(model)
  if not Model.is(model) then
    errors.raise "a model's methods are called with a colon, as in model:fit(data)"
  end
  return model.pipeline
end

---Layers are copied on their way in and out. The engine has its own copy of their tensors, so an
---edit would otherwise change what a model saves but not what it computes.
---@param layers striate.Layer[]
---@return striate.Layer[]
local function clones(layers)
  local copies = {}
  for i, item in ipairs(layers) do
    copies[i] = item:clone()
  end
  return copies
end

---`layers` is copied when it is first read, since most models are never asked for it.
---@param key string
---@return any
function Model:__index(key)
  if key ~= "layers" then
    return Model[key]
  end
  self.layers = clones(self.pipeline.layers)
  return self.layers
end

---@param model striate.Model
---@param pipeline striate.Pipeline
---@return striate.Model
local function adopt(model, pipeline)
  model.pipeline, model.device = pipeline, pipeline.device
  return rawset(model, "layers", nil)
end

---Makes a model on the default device, or says why its layers could never work in this order.
---@param layers striate.Layer[]
---@param ... nil
---@return striate.Model
function Model.new(layers, ...)
  if select("#", ...) > 0 then
    errors.raise "a model takes one list of layers, as in st.model{st.Pyramid{}, st.S1{}}"
  end
  local pipeline = Pipeline.new(clones(assemble.layers(layers)), runtime.device())
  pipeline:check_shapes()
  return adopt(setmetatable({}, Model), pipeline)
end

---A model as it was saved.
---@param layers striate.Layer[]
---@param eyes? integer
---@return striate.Model
function Model.restore(layers, eyes)
  local model = Model.new(layers)
  model.eyes = eyes
  return model
end

local FIT_OPTIONS = {
  seed = option.seed(),
  check = option.flag(true, "refuse pairs whose disparities lie mostly outside the range"),
}

---@param model striate.Model
---@param method "fit"|"fit_encode"
---@param data any
---@param options any
---@return striate.Tensor? rows
local function fit_by(model, method, data, options)
  local input = pipeline_of(model):input(data)
  options = option.read(method, FIT_OPTIONS, options)
  local pipeline, rows = fit.afresh(model.pipeline, input, options, method == "fit_encode")
  adopt(model, pipeline).eyes = Dataset.is(input) and input.eyes or nil
  return rows
end

---Fits each learning layer afresh, on what the layers before it give.
---@param data striate.Dataset|striate.Tensor
---@param options? { seed: integer?, check: boolean? }
---@return striate.Model self
function Model:fit(data, options)
  fit_by(self, "fit", data, options)
  return self
end

---Fits the model and encodes the same data, without doing the work twice.
---@param data striate.Dataset|striate.Tensor
---@param options? { seed: integer?, check: boolean? }
---@return striate.Tensor rows
function Model:fit_encode(data, options)
  return fit_by(self, "fit_encode", data, options) --[[@as striate.Tensor]]
end

local ENCODE_OPTIONS = { stage = option.text(nil, "the layer to stop at; the last if left out") }

---One row for each item, on the model's device. A map is flattened.
---@param data striate.Dataset|striate.Tensor
---@param options? { stage: string? }
---@return striate.Tensor
function Model:encode(data, options)
  local pipeline = pipeline_of(self)
  local stage = option.read("encode", ENCODE_OPTIONS, options).stage
  return encode.rows(stage and pipeline:up_to(stage) or pipeline, pipeline:input(data))
end

local SHARD_OPTIONS = {
  stage = ENCODE_OPTIONS.stage,
  size = option.count(nil, "rows in a shard; from 32 to 1,000 by the dataset's size if left out"),
}

---Encodes into a folder, a shard at a time, for rows that would not fit in memory. Called again, it
---goes on from the finished shards, unless the model or the images have changed.
---@param data striate.Dataset|striate.Tensor
---@param folder string
---@param options? { stage: string?, size: integer? }
---@return striate.Shards shards, integer kept how many of them an earlier run had finished
function Model:encode_shards(data, folder, options)
  local pipeline = pipeline_of(self)
  local path = file.path(folder):gsub("(.)/+$", "%1")
  options = option.read("encode_shards", SHARD_OPTIONS, options)
  if pipeline.map_layers == 0 then
    errors.raise("shards are made from images, but %s takes rows", pipeline.layers[1].label)
  end
  local head = options.stage and pipeline:up_to(options.stage) or pipeline
  local images = pipeline:input(data) --[[@as striate.Dataset]]
  return require "striate.shards.write"(head, images, path, options.size)
end

local MAPS_OPTIONS = { stage = option.text(nil, "the layer to stop at; the last map if left out") }

---Iterates over each item's number and its map at one stage. No map is kept.
---@param data striate.Dataset|striate.Tensor
---@param options? { stage: string? }
---@return fun(): integer?, striate.Map
function Model:maps(data, options)
  local pipeline = pipeline_of(self)
  local stage = option.read("maps", MAPS_OPTIONS, options).stage
  local count = pipeline.map_layers
  if count > 1 and pipeline.layers[count].declaration.output == "vector" then
    count = count - 1
  end
  local head = stage and pipeline:up_to(stage) or pipeline:head(math.max(count, 1))
  local last = head.layers[#head.layers]
  if last.declaration.output ~= "map" then
    errors.raise("%s gives a vector, not a map; use model:encode", last.label)
  end
  head:check_fitted()
  return stream.maps(head, pipeline:input(data) --[[@as striate.Dataset]])
end

local FIELD_OPTIONS = {
  size = option.custom({ 256, 256 }, "of the image", "{rows, columns}", function(size)
    return option.is_list(size, option.is_count, 2)
  end),
}

---The rectangle of base pixels that a unit sees, in an image of `size`.
---@param stage string
---@param level integer
---@param row integer
---@param column integer
---@param options? { size: integer[]? }
---@return striate.Rectangle
function Model:field(stage, level, row, column, options)
  local unit = { level = level, row = row, column = column }
  return field(
    pipeline_of(self):up_to(stage),
    unit,
    option.read("field", FIELD_OPTIONS, options).size
  )
end

---Every stage of one image or pair, by name: a map or a vector.
---@param left striate.Tensor|striate.Map
---@param right? striate.Tensor
---@return table<string, any>
function Model:forward(left, right)
  return forward(pipeline_of(self), left, right)
end

local DEPTH_OPTIONS = {
  method = option.choice({ "best", "sum" }, "the best template at each place, or all of them"),
}

---The relief that a stereo dictionary sees in one image, and how sure it is, at each base pixel.
---@param image striate.Tensor
---@param options? { method: "best"|"sum"? }
---@return striate.Tensor relief, striate.Tensor confidence
function Model:depth(image, options)
  return depth(pipeline_of(self), image, option.read("depth", DEPTH_OPTIONS, options).method)
end

---A copy of the layer of this name, with its options and what it learned.
---@param name string
---@return striate.Layer
function Model:layer(name)
  local layers = pipeline_of(self):up_to(name).layers
  return layers[#layers]:clone()
end

---Moves the model.
---@param device striate.Device
---@return striate.Model self
function Model:to(device)
  local layers = pipeline_of(self).layers
  native.call("st_device_open", runtime.device_code(device))
  return device == self.device and self or adopt(self, Pipeline.new(layers, device))
end

---Encodes `data`, and tells where the time went. The result prints as a table.
---@param data striate.Dataset|striate.Tensor
---@return striate.Profile
function Model:profile(data)
  local pipeline = pipeline_of(self)
  local input = pipeline:input(data)
  return report.profile(pipeline, input)
end

Model.__tostring = report.tree

return Model
