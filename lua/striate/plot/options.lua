---The options of each kind of plot.
local Tensor = require "striate.tensor"
local labels = require "striate.figure.labels"
local option = require "striate.option"
local palettes = require "striate.image.palettes"

---@param low number
---@param high number
---@return fun(value: any): boolean
local function within(low, high)
  return function(value)
    return option.is_finite(value) and value >= low and value <= high
  end
end

---@param value any
---@return boolean
local function is_collection(value)
  return type(value) == "table" or Tensor.is(value)
end

---@param own table<string, striate.Option>
---@return table<string, striate.Option>
local function with_common(own)
  own.title = option.text(nil, "above the plot")
  own.xlabel = option.text(nil, "what the first axis is called")
  own.ylabel = option.text(nil, "what the second axis is called")
  local inches = "{width, height} in inches, from 1 to 50"
  own.size = option.custom(
    nil,
    "in inches; to suit the content if left out",
    inches,
    function(value)
      return option.is_list(value, within(1, 50), 2)
    end
  )
  own.font_size = option.custom(10, "in points", "a number from 4 to 40", within(4, 40))
  return own
end

---@return striate.Option
local function errors_option()
  local help = "half the length of each error bar; a score's std if left out, and none if false"
  return option.custom(nil, help, "shaped as the values, or false", function(value)
    return value == false or is_collection(value)
  end)
end

---@param own table<string, striate.Option>
---@return table<string, striate.Option>
local function for_matrix(own)
  own.numbers = option.flag(nil, "write its value in each cell; up to 16 x 16 if left out")
  own.palette = palettes.option()
  own.range = palettes.range_option "the values at the ends of the scale"
  own.label = option.text(nil, "what the scale measures")
  return with_common(own)
end

return {
  bars = with_common {
    labels = labels.option "a name for each group",
    series = labels.option "a name for each bar of a group",
    errors = errors_option(),
    significance = option.custom(
      nil,
      "for each group a p, a test, a text or false; true tests two scores against each other",
      "true, or a list such as {0.03, false, st.eval.ttest(a, b)}",
      function(value)
        return type(value) == "boolean" or is_collection(value)
      end
    ),
    reference = option.number(nil, "a value to mark with a dashed line, such as chance"),
    yrange = palettes.range_option "the ends of the values' axis",
    horizontal = option.flag(nil, "lay the bars on their sides; if left out, where names need it"),
  },

  lines = with_common {
    x = option.custom(
      nil,
      "the points' places, for all lines or for each",
      "a list or a tensor",
      is_collection
    ),
    labels = labels.option "a name for each point, in place of numbers",
    series = labels.option "a name for each line",
    errors = errors_option(),
    reference = option.number(nil, "a value to mark with a dashed line, such as chance"),
    xrange = palettes.range_option "the ends of the first axis",
    yrange = palettes.range_option "the ends of the second axis",
    xlog = option.flag(false, "make the first axis logarithmic"),
    ylog = option.flag(false, "make the second axis logarithmic"),
  },

  scatter = with_common {
    labels = labels.option "the class of each point",
    dims = option.custom(nil, "which columns to draw", "a list of 2 or 3 columns", function(value)
      return option.is_list(value, option.is_count) and (#value == 2 or #value == 3)
    end),
    view = option.custom(
      { 35, 25 },
      "azimuth and elevation in degrees, for three dimensions",
      "{azimuth, elevation}, the second from -90 to 90",
      function(value)
        return option.is_list(value, option.is_finite, 2) and math.abs(value[2]) <= 90
      end
    ),
    xrange = palettes.range_option "the ends of the first axis",
    yrange = palettes.range_option "the ends of the second axis",
    zrange = palettes.range_option "the ends of the third axis",
    zlabel = option.text(nil, "what the third axis is called"),
  },

  confusion = for_matrix { labels = labels.option "a name for each class" },

  matrix = for_matrix {
    labels = labels.option "a name or class for each row, and for each column of a square matrix",
    columns = labels.option "a name or class for each column",
    group = option.flag(true, "bring rows with one label together, and columns too"),
  },
}
