---Scores of encodings, and the statistics that compare them.
return {
  compare = require "striate.eval.compare",
  disparity_range = require "striate.eval.disparity_range",
  rdm = require "striate.eval.rdm",
  retrieval = require "striate.eval.retrieval",
  splits = require "striate.eval.splits",
  ttest = require "striate.eval.ttest",
}
