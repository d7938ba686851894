---Striate: hierarchical models of vision.
local create = require "striate.tensor.create"
local pairs = require "striate.pairs"
local ranks = require "striate.ranks"
local runtime = require "striate.runtime"
local storage = require "striate.storage"

local st = {
  version = runtime.version,
  clock = runtime.clock,
  device = runtime.device,
  devices = runtime.devices,
  hardware = runtime.hardware,
  memory = runtime.memory,
  synchronize = runtime.synchronize,
  threads = runtime.threads,
  rank = ranks.rank,
  ranks = ranks.count,
  once = ranks.once,

  tensor = create.tensor,
  zeros = create.zeros,
  ones = create.ones,
  full = create.full,
  rand = create.rand,
  randn = create.randn,
  arange = create.arange,
  linspace = create.linspace,
  eye = create.eye,
  cat = create.cat,
  stack = create.stack,
  is_tensor = create.is_tensor,

  save = storage.save,
  load = storage.load,
  check_writable = require("striate.storage.output").check,
  shards = require("striate.shards").open,
  image = require "striate.image",
  dataset = require "striate.dataset",
  stimuli = require "striate.stimuli",

  model = require("striate.model").new,
  map = require("striate.map").new,
  layer = require "striate.layers.custom",
  sweep = require("striate.sweep").run,
  variants = require("striate.sweep").variants,
  presets = require "striate.presets",
  RLS = require "striate.rls",
  eval = require "striate.eval",

  show = require "striate.show",
  plot = require "striate.plot",
}

for name, constructor in pairs(require "striate.layers") do
  st[name] = constructor
end

return st
