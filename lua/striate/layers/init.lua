---The constructors of all layers.
local disparity = require "striate.layers.disparity"

return {
  Pyramid = require "striate.layers.pyramid",
  S1 = require "striate.layers.s1",
  Inhibit = require "striate.layers.inhibit",
  D1 = disparity.D1,
  C1 = require "striate.layers.c1",
  S2 = require "striate.layers.s2",
  D2 = disparity.D2,
  Contrast = require "striate.layers.contrast",
  ICA = require "striate.layers.ica",

  C2 = require "striate.layers.c2",
  Population = require "striate.layers.population",
  Flatten = require "striate.layers.flatten",

  Log = require "striate.layers.log",
  Normalize = require "striate.layers.normalize",
  Standardize = require "striate.layers.standardize",
  PCA = require "striate.layers.pca",
  LLE = require "striate.layers.lle",

  Branch = require("striate.layers.branch").new,
  Lambda = require "striate.layers.lambda",
}
