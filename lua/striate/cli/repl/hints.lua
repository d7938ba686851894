---Advice for what a user of MATLAB or Python types out of habit.
local Model = require "striate.model"
local catalog = require "striate.help.catalog"
local errors = require "striate.errors"
local keys = require "striate.keys"
local peek = require "striate.cli.repl.peek"
local st = require "striate"
local tokens = require "striate.cli.repl.tokens"

local hints = {}

local COMMENTS = "a comment starts with --"
local BLOCKS =
  "blocks are written `if a then ... elseif b then ... end` and `for i = 1, n do ... end`"
local FUNCTIONS = "a function is written `function f(x) return x + 1 end`"
local SIZES = "use t:shape() for a tensor, data.size for a dataset and #list for a list"

-- The first pattern that an entry matches, with its strings emptied and its tokens set apart.
local SYNTAX = {
  { "^[#%%] ", COMMENTS },
  { "! =", "'not equal' is ~= in Lua" },
  { "& &", "Lua writes `and`, `or` and `not`" },
  { "| |", "Lua writes `and`, `or` and `not`" },
  { "%* %*", "a power is written x ^ 2" },
  { "[-+*/] = ", "Lua has no += and the like; write x = x + 1" },
  { "%. [*/^]", "* / and ^ already work on each value; a:matmul(b) is the matrix product" },
  { " @ ", "the matrix product is a:matmul(b)" },
  { "^import ", 'Striate is loaded as st; a module of your own is `local m = require "name"`' },
  { "^def ", FUNCTIONS },
  { "lambda [^=]*:", FUNCTIONS },
  { "^for .*:", BLOCKS },
  { "^if .*: $", BLOCKS },
  { "^while .*: $", BLOCKS },
  { "elif ", BLOCKS },
  { "^%[", "a list is {1, 2, 3}, and a tensor is st.tensor{1, 2, 3}" },
  { "[=(,] %[", "a list is {1, 2, 3}, and a tensor is st.tensor{1, 2, 3}" },
  { "%[[^]]*[,:]", "use t[i][j] for one value, and t:narrow(dim, first, count) for a range" },
  { "%([^{}()]* = ", "options go in braces, as in st.S1{size = 7} or model:fit(data, {seed = 2})" },
  { '{ "" :', "a table with names is written {size = 7}" },
  { "[%w_] : [%a_][%w_]* $", "a method needs its brackets, as in t:shape()" },
}

local FOREIGN_NAMES = {
  True = "Lua writes true",
  False = "Lua writes false",
  None = "Lua writes nil",
  len = SIZES,
  length = SIZES,
  numel = SIZES,
  size = SIZES,
  disp = "use print, or just type the value",
  fprintf = 'use print(("%.2f"):format(x))',
  str = "use tostring",
  range = "use `for i = 1, n do ... end`, or st.arange(n) for a tensor",
  imread = "use st.image.read",
  imshow = "use st.show",
  imagesc = "use st.show",
  np = "tensors are in st, as in st.zeros(2, 3)",
  torch = "tensors are in st, as in st.zeros(2, 3)",
  clc = "Ctrl-L clears the screen",
  clear = "x = nil frees a variable",
  ls = 'Tab lists files inside a string, and os.execute "ls" runs a command',
  pwd = 'use require("lfs").currentdir()',
  cd = 'use require("lfs").chdir "folder"',
}

---Advice on an entry that does not compile.
---@param text string
---@return string?
function hints.for_syntax(text)
  local words = {}
  for i, token in ipairs(tokens.of(text)) do
    words[i] = (token.kind == "string" or token.kind == "comment") and '""' or token.text
  end
  local spaced = table.concat(words, " ") .. " "
  for _, habit in ipairs(SYNTAX) do
    if spaced:find(habit[1]) then
      return habit[2]
    end
  end
  return FOREIGN_NAMES[words[1]]
end

---@param name string
---@param known table<string, any>
---@return string?
local function nearest(name, known)
  return errors.suggest(name, keys.names(known)):match "^did you mean.*"
end

---Why the expression that ends at token `last` is nil, if there is a likely reason.
---@param scope striate.Scope
---@param list striate.Token[]
---@param last integer
---@return string?
local function explain_nil(scope, list, last)
  local name, before = list[last].text, list[last - 1] and list[last - 1].text
  if name == "]" and st.dataset.is(peek.value(scope, list, last - 3)) then
    return "a dataset's item is data:get(i), and its class is data.labels[i]"
  elseif name == "]" and before == "0" then
    return "Lua counts from 1"
  elseif name == "]" and list[last - 2].text == "-" then
    return "the last item of a list is list[#list]"
  elseif list[last].kind ~= "name" then
    return nil
  elseif tokens.is_member(list, last) then
    return nearest(name, peek.members(peek.value(scope, list, last - 2)))
  elseif st[name] ~= nil then
    local is_indexed = tokens.is_member(list, last + 2)
    local fits = not is_indexed or type(st[name]) == "table" -- `model:fit` is not st.model's
    return fits and ("did you mean st.%s?"):format(name) or nil
  elseif type(rawget(math, name)) == "function" then
    return ("use math.%s(x) for a number; a tensor's functions are methods: ?tensor"):format(name)
  end
  return FOREIGN_NAMES[name] or (#name > 2 and nearest(name, scope:variables()) or nil)
end

---What to write in place of a call of something that is no function.
---@param value any
---@return string?
local function explain_call(value)
  local entry = catalog.entry_of(value)
  if Model.is(value) then
    return "use model:encode(data) for features, or model:forward(image) for every stage"
  elseif entry and catalog.kind(entry) == "module" then
    return ("%s holds the functions %s"):format(entry.name, table.concat(keys.names(value), ", "))
  end
end

---Advice on an entry that failed as it ran.
---@param scope striate.Scope
---@param text string
---@param message string
---@return string?
function hints.for_error(scope, text, message)
  if text:find "^%s*# " then
    return COMMENTS
  elseif message:find "^stdin:%d+: attempt to compare.* userdata" then
    return "tensors are compared by methods, as in t:gt(0); the others are ge, lt, le, eq and ne"
  elseif message:find "table expected, got userdata" then
    return "a tensor is no list; write `for i = 1, #t do`, or take t:totable()"
  end
  local action, name, kind = message:match "^stdin:%d+: attempt to (%a+).- '(.-)' %(a (%a+) value%)"
  local list = tokens.of(text)
  for i, token in ipairs(list) do
    if token.text == name then
      local value = peek.value(scope, list, i)
      if kind == "nil" and value == nil then
        return explain_nil(scope, list, i)
      elseif action == "call" and kind == "table" then
        return explain_call(value)
      end
    end
  end
end

---Advice on an expression whose value may surprise.
---@param scope striate.Scope
---@param text string
---@param value any
---@return string?
function hints.for_value(scope, text, value)
  local list = tokens.of(text)
  if #list == 0 then
    return nil
  elseif value == nil then
    return explain_nil(scope, list, #list)
  end
  local last = peek.value(scope, list, #list)
  if list[1].text == "#" and value == 0 and type(last) == "table" and getmetatable(last) then
    return SIZES
  elseif type(value) == "function" and rawequal(value, last) then
    return ("this is a function, so brackets call it; ?%s describes it"):format(text:match "%S.*")
  end
end

return hints
