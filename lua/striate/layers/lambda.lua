---Lambda: a user's function of each eye and level.
local checked = require "striate.layers.checked"
local errors = require "striate.errors"
local layer = require "striate.layer"
local option = require "striate.option"

local construct = layer.declare {
  type = "Lambda",
  help = "Calls a function with the activity and the disparity of each eye and level.",
  input = "map",
  output = "map",
  options = {},
  keeps_levels = true,

  forward = function(self, map)
    return checked.map(
      self.work,
      errors.call_users_code(map.transform, map:clone(), self.work),
      map
    )
  end,
}

---The function comes first: `st.Lambda{function(a, d) return a:sqrt(), d end}`.
---@param given { [1]: function, name: string? }|function
---@return striate.Layer
return function(given)
  local list, options = option.split("Lambda", type(given) == "function" and { given } or given)
  if #list ~= 1 or type(list[1]) ~= "function" then
    errors.raise "Lambda takes one function, as in st.Lambda{function(a, d) return a:sqrt(), d end}"
  end
  return construct(options):with { work = list[1] }
end
