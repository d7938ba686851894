-- Makes seeded random calls of all that `st` offers, and prints each that went wrong. It writes
-- files, so run it in an empty folder:  striate random.lua SEED COUNT [NAME_PATTERN]
-- The last line of the file `calls.log` there is the call that a crash or a hang came in.
local catalog = require "striate.help.catalog"
local declared = require "striate.help.declared"
local ffi = require "ffi"
local option = require "striate.option"
local source = require "striate.help.source"
local st = require "striate"
local values = require "values"

ffi.cdef [[
  unsigned alarm(unsigned seconds);
  void *signal(int number, void *handler);
  int setrlimit(int resource, const uint64_t limits[2]);
]]

local SIGALRM = 14
local SECONDS_A_CALL = 60
local SPARE_BYTES = 2 ^ 31
local UNSUITABLE_SHARE = 0.3
local TRIES_AN_OPTION = 8

local function pick(list)
  return list[math.random(#list)]
end

local function argument(name)
  return math.random() < UNSUITABLE_SHARE and values.unsuitable() or values.suitable(name)
end

---Mostly a value that passes the option's own check, so that the later ones are reached.
local function setting(name, declaration)
  local choices = {}
  for choice in pairs(declaration.choices or {}) do
    table.insert(choices, ("%q"):format(choice))
  end
  table.sort(choices)
  local code
  for _ = 1, math.random() < UNSUITABLE_SHARE and 1 or TRIES_AN_OPTION do
    code = #choices > 0 and math.random() > UNSUITABLE_SHARE and pick(choices) or argument(name)
    local succeeded, is_accepted = pcall(function()
      return declaration.accepts(values.compile("return " .. code)())
    end)
    if succeeded and is_accepted then
      break
    end
  end
  return ("[%q] = %s"):format(name, code)
end

local function some_options(options)
  local names, settings = option.names(options), {}
  for i = 1, #names > 0 and math.random(0, 3) or 0 do
    local name = pick(names)
    settings[i] = setting(name, options[name])
  end
  return table.concat(settings, ", ")
end

---What some tables of options cannot do without, or would take long without.
local STARTS = {
  ["st.Branch"] = "layers(), {any_layer()}, ",
  ["st.ICA"] = "filters = 2, size = 3, patches = 200, ",
  ["st.Lambda"] = "function(...) return ... end, ",
  ["st.layer.define"] = "name = 'Mine', forward = function(_, map) return map end, ",
  ["st.map"] = "left = {{activity = image()}}, ",
  ["st.sweep"] = "st.S1{}, {any_layer(), st.C2{}}, data = stereo(), ",
}

---@return function[] makers each gives the code of a suitable value for one argument
local function argument_makers(entry, class)
  local options, position = declared.options(entry.value)
  local names = declared.layer(entry.value) and { "options" } or source.parameters(entry.value)
  local makers = {}
  for i, name in ipairs(names) do
    makers[i] = function()
      if i == position and options then
        return "{" .. (STARTS[entry.name] or "") .. some_options(options) .. "}"
      end
      return name == "self" and values.of_kind(class.noun) or values.suitable(name)
    end
  end
  if names[#names] == "..." then
    makers[#names + 1], makers[#names + 2] = makers[#names], makers[#names]
  end
  return makers
end

local function some_suitable(makers)
  local given = {}
  for i = 1, #makers > 0 and math.max(math.random(#makers), math.random(#makers)) or 0 do
    given[i] = makers[i]()
  end
  return given
end

local function with_one_change(working, makers)
  local given, place, draw = { unpack(working) }, math.random(#working + 1), math.random()
  if draw < 0.05 then
    table.remove(given, 1) -- as with a dot in place of a colon
  elseif draw < 0.1 then
    table.insert(given, 1, "st") -- and the reverse
  else
    given[place] = draw < 0.5 and makers[place] and makers[place]() or values.unsuitable()
  end
  return given
end

---Most random calls fail the first check. So once one has worked, the next ones differ from it in a
---single argument.
---@return fun(): string, function? maker gives a call, and what to do if that works
local function maker_of_calls(entry, class)
  local makers, working = argument_makers(entry, class), nil
  return function()
    local is_fresh = not working or math.random() < 0.2
    local given = is_fresh and some_suitable(makers) or with_one_change(working, makers)
    local callee = class and ("(%s).%s"):format(values.of_kind(class.noun), entry.key) or entry.name
    return ("%s(%s)"):format(callee, table.concat(given, ", ")),
      function()
        working = is_fresh and given or working
      end
  end
end

---What is done with objects besides calling their methods.
local OPERATIONS = {
  "(TENSOR)[ANY]",
  "(TENSOR) + (ANY)",
  "(TENSOR) ^ (ANY)",
  "(function(t) t[ANY] = ANY end)(TENSOR)",
  "(LAYER)(ANY)",
  "(LAYER)(image(), ANY)",
  "(LAYER)[ANY]",
}

local function operation()
  local makers = { TENSOR = "tensor", LAYER = "layer" }
  return (
    pick(OPERATIONS):gsub("%u%u+", function(word)
      return makers[word] and values.of_kind(makers[word]) or argument "value"
    end)
  )
end

local function all_makers(pattern)
  local makers, classes = {}, {}
  for _, class in ipairs(catalog.CLASSES) do
    classes[class.variable] = class
  end
  for _, entry in ipairs(catalog.entries()) do
    local class = classes[entry.name:match "^(%w+):"]
    if type(entry.value) == "function" and entry.name:find(pattern) then
      table.insert(makers, maker_of_calls(entry, class))
    end
  end
  for _ = 1, ("operation"):find(pattern) and #OPERATIONS or 0 do
    table.insert(makers, operation)
  end
  return makers
end

---A result has to work too, once all that it was made from has been collected.
local USE = [[
  local result = ...
  local text = tostring(result)
  local class = require("striate.help.catalog").class_of(result)
  if class and class.noun == "layer" then
    local takes_rows = result.declaration.input == "vector"
    local before = takes_rows and st.Normalize {} or st.D1 { range = 1 }
    st.model({ before, result }):fit_encode(takes_rows and rows() or stereo(), { check = false })
  elseif class and class.noun == "dataset" then
    result:get(1)
  elseif class and class.noun == "tensor" then
    result:sum()
  end]]

local LUAS_OWN_WORDS = { "attempt to ", "bad argument", "stack overflow", "cannot convert" }

---Whether an error is one line at the user's call, in the package's own words.
local function is_refusal(message)
  if type(message) ~= "string" then
    return type(message) == "table" and message[1] == values.OWN_ERROR
  end
  for _, words in ipairs(LUAS_OWN_WORDS) do
    if message:find(words, 1, true) then
      return false
    end
  end
  return message:find "^call:%d+: [^\n]+$" ~= nil and not message:find "%.lua:%d+:"
end

---Counts from what is mapped already, which under AddressSanitizer is terabytes.
local function cap_memory()
  local RLIMIT_AS, status = 9, assert(io.open "/proc/self/status")
  local limit = 1024 * status:read("*a"):match "VmSize:%s*(%d+)" + SPARE_BYTES
  status:close()
  assert(ffi.C.setrlimit(RLIMIT_AS, ffi.new("uint64_t[2]", limit, limit)) == 0)
end

local makers, threads, worked = all_makers(arg[3] or ""), st.threads(), 0
local log = assert(io.open("calls.log", "w"))
log:setvbuf "line"
io.stdout:setvbuf "line"
collectgarbage("setpause", 100) -- the collector never rests
values.write_files()
cap_memory()
ffi.C.signal(SIGALRM, nil) -- the command has a use of its own for it; by default it kills
math.randomseed(tonumber(arg[1]))
for number = 1, tonumber(arg[2]) do
  local call, on_success = makers[number % #makers + 1]()
  log:write(call, "\n")
  ffi.C.alarm(SECONDS_A_CALL)
  local succeeded, result = pcall(values.compile("local result = " .. call .. " return result"))
  if succeeded then
    worked = worked + 1
    if on_success then
      on_success()
    end
    collectgarbage()
    succeeded, result = pcall(values.compile(USE), result)
  end
  if not succeeded and not is_refusal(result) then
    print(("FAULT %s\n  %s"):format(call, tostring(result):sub(1, 300)))
  end
  st.threads(threads)
end
ffi.C.alarm(0)
log:close()
print(worked .. " calls worked")
