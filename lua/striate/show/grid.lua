---How many panels a sheet has, and how they are arranged.
local errors = require "striate.errors"

local grid = {}

---The options of `st.show`, and what its target has room for.
---@class striate.ShowOptions
---@field is_small boolean whether it goes to the terminal
---@field [string] any

---The numbers of the items to show: those that an option names, or else the first few.
---@param total integer
---@param most integer in a file
---@param options striate.ShowOptions
---@param name? string of the option, which is a number or a list of them
---@return integer[]
function grid.chosen(total, most, options, name)
  local given = name and options[name]
  local numbers = type(given) == "number" and { given } or given or {}
  for _, number in ipairs(numbers) do
    if number > total then
      errors.raise("there is no %s %d; use 1 to %d", name, number, total)
    end
  end
  if not given then
    local limit = options.limit or (options.is_small and math.min(most, 12) or most)
    for i = 1, math.min(total, limit) do
      numbers[i] = i
    end
  end
  return numbers
end

---One row for a few panels, and else an oblong.
---@param count integer
---@param options striate.ShowOptions
---@return integer
function grid.columns(count, options)
  if options.columns or count <= 4 then
    return options.columns or count
  elseif options.is_small then
    return 4
  end
  local least = math.ceil(math.sqrt(count))
  for columns = math.min(count, math.floor(1.5 * least)), least, -1 do
    if count % columns == 0 then
      return columns
    end
  end
  return math.ceil(math.sqrt(1.5 * count))
end

---Says that there is more than a sheet shows, if there is.
---@param shown integer
---@param total integer
---@param things string
---@return string?
function grid.note(shown, total, things)
  return shown < total and ("%d of %d %s"):format(shown, total, things) or nil
end

---The size at which a picture just fits a square.
---@param picture striate.Tensor
---@param side number
---@return number[]
function grid.within(picture, side)
  local rows, columns = picture:size(-2), picture:size(-1)
  local factor = side / math.max(rows, columns)
  return { rows * factor, columns * factor }
end

return grid
