---Assertions about numbers, errors and warnings.
local st = require "striate"

local assertions = {}

---Activity and vectors may differ from their plain double-precision version by this much.
local ACTIVITY = { absolute = 1e-4, relative = 1e-3 }
---All but a thousandth of the active units have their disparity within this many base pixels.
local DISPARITY = { absolute = 0.05, outliers = 0.001 }

---Tensors become nested lists.
local function as_lists(value)
  return st.is_tensor(value) and value:totable() or value
end

---Calls `visit(actual, expected, indices)` for each pair of numbers.
local function walk(actual, expected, indices, visit)
  actual, expected = as_lists(actual), as_lists(expected)
  if type(actual) == "number" and type(expected) == "number" then
    return visit(actual, expected, indices)
  end
  local place = table.concat(indices, ", ")
  if type(actual) ~= "table" or type(expected) ~= "table" then
    error(("at [%s]: got a %s, expected a %s"):format(place, type(actual), type(expected)), 0)
  elseif #actual ~= #expected then
    error(("at [%s]: got %d items, expected %d"):format(place, #actual, #expected), 0)
  end
  local depth = #indices + 1
  for i = 1, #expected do
    indices[depth] = i
    walk(actual[i], expected[i], indices, visit)
  end
  indices[depth] = nil
end

---Compares numbers, tensors or nested lists of the same shape. NaN is close to nothing.
---@param actual any
---@param expected any
---@param tolerance? number|{ absolute: number?, relative: number?, outliers: number? } a number is absolute; `outliers` is the share of finite values that may miss
function assertions.assert_close(actual, expected, tolerance)
  if type(tolerance) == "number" then
    tolerance = { absolute = tolerance }
  end
  tolerance = tolerance or ACTIVITY
  local absolute, relative = tolerance.absolute or 0, tolerance.relative or 0
  local count, misses, worst, report = 0, 0, 0, nil
  walk(actual, expected, {}, function(got, wanted, indices)
    count = count + 1
    local excess = got == wanted and 0
      or math.abs(got - wanted) - (absolute + relative * math.abs(wanted))
    if excess ~= excess then
      excess = math.huge
    end
    if excess > 0 then
      misses = misses + 1
    end
    if excess > worst then
      worst = excess
      report = ("[%s] is %.9g, not %.9g"):format(table.concat(indices, ", "), got, wanted)
    end
  end)
  if worst == math.huge or misses > (tolerance.outliers or 0) * count then
    error(("%d of %d values are not close; at worst, %s"):format(misses, count, report), 2)
  end
end

assertions.DISPARITY = DISPARITY

---Compares with no tolerance at all.
---@param actual any
---@param expected any
function assertions.assert_identical(actual, expected)
  return assertions.assert_close(actual, expected, 0)
end

---@param text string
---@param ... string plain text, each of which must occur in `text`
function assertions.assert_mentions(text, ...)
  for _, words in ipairs { ... } do
    if not text:find(words, 1, true) then
      error(("expected %q in: %s"):format(words, text), 2)
    end
  end
end

---Asserts that `work` fails with one line that starts at a line of `work` itself.
---@param work function must not make the failing call in a `return`, which leaves no line
---@param ... string plain text, each of which must occur in the message
---@return string message
function assertions.assert_refused(work, ...)
  local succeeded, message = pcall(work)
  if succeeded then
    error("expected an error, but there was none", 2)
  end
  local definition = debug.getinfo(work, "S")
  local source, line = tostring(message):match "^(.-):(%d+): [^\n]+$"
  line = tonumber(line)
  if
    source ~= definition.short_src
    or line < definition.linedefined
    or line > definition.lastlinedefined
  then
    error("expected one line that points at the caller, but got: " .. tostring(message), 2)
  end
  assertions.assert_mentions(message, ...)
  return message
end

---Runs `work`, and gives what Lua wrote to standard error meanwhile.
---@param work function
---@return string
function assertions.warnings(work)
  local original, capture = io.stderr, assert(io.tmpfile())
  rawset(io, "stderr", capture)
  local succeeded, message = pcall(work)
  rawset(io, "stderr", original)
  capture:seek "set"
  local text = capture:read "*a"
  capture:close()
  if not succeeded then
    error(message, 0)
  end
  return text
end

return assertions
