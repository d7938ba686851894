---The constructors of all layers.
return setmetatable({
  Pyramid = require "striate.layers.pyramid",
  S1 = require "striate.layers.s1",
  D1 = require("striate.layers.disparity").D1,
  C1 = require "striate.layers.c1",
  S2 = require "striate.layers.s2",
  D2 = require("striate.layers.disparity").D2,
  C2 = require "striate.layers.c2",
  Flatten = require "striate.layers.flatten",
}, {
  __index = function(_, name)
    return require("striate.layers." .. name:lower())
  end,
})
