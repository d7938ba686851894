---The options of `st.show`.
local Dataset = require "striate.dataset.class"
local Tensor = require "striate.tensor"
local labels = require "striate.figure.labels"
local option = require "striate.option"
local palettes = require "striate.image.palettes"

---@param help string
---@return striate.Option
local function numbers(help)
  return option.custom(nil, help, "a whole number from 1, or a list of them", function(value)
    return option.is_count(value) or (option.is_list(value, option.is_count) and #value > 0)
  end)
end

return {
  title = option.text(nil, "a line above the picture"),
  labels = labels.option "a caption for each panel",
  columns = option.count(nil, "panels or items in a row"),
  limit = option.count(nil, "the most images, features, templates or classes to show"),
  zoom = option.custom(nil, "enlarges the panels in a file", "a number above 0", function(value)
    return option.is_finite(value) and value > 0
  end),
  palette = palettes.option(),
  range = palettes.range_option "the values at the ends of the scale",
  label = option.text(nil, "what the scale measures"),
  mask = Tensor.option "for a tensor: from 0, where the picture is black, to 1",
  disparity = option.flag(nil, "true if a tensor holds disparities; false for activity alone"),
  anaglyph = option.flag(false, "show a pair as one picture, in red and cyan"),
  level = numbers "which levels of a map",
  feature = numbers "which features of a map, or which templates or filters",
  eye = option.choice({ "left", "right" }, "which eye of a map"),
  merge = option.flag(false, "show only the strongest feature at each place of a map"),
  oriented = option.flag(nil, "whether a dictionary's features are S1's orientations"),
  weights = option.flag(false, "show ICA's weights, and not its basis"),
  data = option.custom(nil, "the images of a retrieval", "a dataset", Dataset.is),
  query = numbers "which items of a retrieval; the first of each class if left out",
}
