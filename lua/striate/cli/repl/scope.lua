---Local variables that outlive their entry. Each is held as the upvalue of a closure, and joined to
---the later entries that name it, so closures share it just as they would in one script.
local pairs = require "striate.pairs"
local tokens = require "striate.cli.repl.tokens"

---@class striate.Scope
---@field holders table<string, fun(): any>
---@field provided table<string, any>
local Scope = {}
Scope.__index = Scope

Scope.CHUNK_NAME = "=stdin"

-- These start out as locals, so that `pairs = st.dataset.stereo(...)` cannot break the package.
local STANDARD_NAMES = [[assert bit collectgarbage coroutine debug dofile error gcinfo getfenv
  getmetatable io ipairs jit load loadfile loadstring math module newproxy next os package pairs
  pcall print rawequal rawget rawlen rawset require select setfenv setmetatable string table
  tonumber tostring type unpack xpcall]]

---@return striate.Scope
function Scope.new()
  local scope = setmetatable({ holders = {}, provided = {} }, Scope)
  for name in STANDARD_NAMES:gmatch "%a+" do
    scope:provide(name, rawget(_G, name))
  end
  return scope
end

---Declares a local that is not one of the user's own.
---@param name string
---@param value any
function Scope:provide(name, value)
  self.provided[name] = value
  self.holders[name] = function()
    return value
  end
end

---A local, or else a global. No metamethod runs.
---@param name string
---@return any
function Scope:get(name)
  local holder = self.holders[name]
  if holder then
    return holder()
  end
  return rawget(_G, name)
end

---@return table<string, any> variables the locals and the globals
function Scope:variables()
  local variables = {}
  for _, names in ipairs { _G, self.holders } do
    for name in next, names do
      if type(name) == "string" then
        variables[name] = self:get(name)
      end
    end
  end
  return variables
end

---Where one more statement can go: at the end, or ahead of the code's own `return`.
---@param code string
---@param list striate.Token[]
---@return integer
local function end_of_statements(code, list)
  for _, token in ipairs(list) do
    if token.text == "return" and loadstring(code:sub(1, token.first - 1)) then
      return token.first
    end
  end
  return #code + 1
end

---Code that ends by offering a closure for each of its names. Only that of a local has an upvalue.
---@param code string
---@param list striate.Token[]
---@param names table<string, boolean>
---@return string
local function offering_locals(code, list, names)
  local closures = {}
  for name in pairs(names) do
    table.insert(closures, ("%s = function() return %s end"):format(name, name))
  end
  local place = end_of_statements(code, list)
  return ("%s%s do _KEEP { %s } end %s"):format(
    code:sub(1, place - 1),
    place > #code and "\n" or "", -- ends a comment
    table.concat(closures, ", "),
    code:sub(place)
  )
end

---@param code string statements that are known to compile
---@return function? chunk, string? message
function Scope:load(code)
  local list, names, known = tokens.of(code), {}, { "_KEEP" }
  for i, token in ipairs(list) do
    if token.kind == "name" and not tokens.is_member(list, i) and not names[token.text] then
      names[token.text] = true
      known[#known + 1] = self.holders[token.text] and token.text or nil
    end
  end
  local wrapped = ("local %s = ... return function(...) %s\nend"):format(
    table.concat(known, ", "),
    offering_locals(code, list, names)
  )
  local make, message = loadstring(wrapped, Scope.CHUNK_NAME)
  if not make then
    return nil, message
  end
  local chunk = make(function(closures)
    for name, closure in pairs(closures) do
      self.holders[name] = debug.getupvalue(closure, 1) and closure or nil
    end
  end)
  for i = 1, debug.getinfo(chunk, "u").nups do
    local holder = self.holders[debug.getupvalue(chunk, i)]
    if holder then
      debug.upvaluejoin(chunk, i, holder, 1)
    end
  end
  return chunk
end

return Scope
