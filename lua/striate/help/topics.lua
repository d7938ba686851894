---Help on a layer, function, module or class, from its declaration and its doc comments.
local catalog = require "striate.help.catalog"
local declared = require "striate.help.declared"
local errors = require "striate.errors"
local layer = require "striate.layer"
local option = require "striate.option"
local source = require "striate.help.source"
local types = require "striate.help.types"

local topics = {}

---@class striate.Section
---@field header string[] the first names the section
---@field rows string[][]

---@class striate.Topic
---@field title string how it is called
---@field text string
---@field sections striate.Section[]

---@param topic striate.Topic
---@param header string[]
---@param rows string[][] nothing is added if there are none
local function add_section(topic, header, rows)
  topic.sections[#topic.sections + 1] = #rows > 0 and { header = header, rows = rows } or nil
end

---@param topic striate.Topic
---@param options table<string, striate.Option>
local function add_options(topic, options)
  local rows = {}
  for i, name in ipairs(option.names(options)) do
    local item = options[name]
    local meaning = item.help
    if meaning == "" then
      meaning = item.expected
    elseif item.choices or item.default == nil then
      meaning = ("%s (%s)"):format(meaning, item.expected)
    end
    rows[i] = { name, item.default == nil and "" or option.format(item.default), meaning }
  end
  add_section(topic, { "Option", "Default", "Meaning" }, rows)
end

---@param topic striate.Topic
---@param heading string
---@param list striate.Annotation[]
---@param is_shown? fun(item: striate.Annotation): any
local function add_annotations(topic, heading, list, is_shown)
  local rows = {}
  for _, item in ipairs(list) do
    if not is_shown or is_shown(item) then
      table.insert(rows, { item.name, types.describe(item.type), item.help })
    end
  end
  add_section(topic, { heading, "Type", "Meaning" }, rows)
end

---@param declaration striate.Declaration
---@param advice string more on how the constructor is called
---@return striate.Topic
local function of_layer(declaration, advice)
  local flow = ("Takes a %s and gives a %s."):format(declaration.input, declaration.output)
  local sentences = { declaration.help, flow }
  if declaration.fit then
    local when = declaration.fits_if and "With some options it learns" or "It learns"
    local arrays = declaration.learns and " `" .. table.concat(declaration.learns, "`, `") .. "`"
    table.insert(sentences, ("%s%s in `model:fit`."):format(when, arrays or ""))
  end
  sentences[#sentences + 1] = advice ~= "" and advice or nil
  local topic = {
    title = (declaration.is_users and "" or "st.") .. declaration.type .. "{options}",
    text = table.concat(sentences, " "),
    sections = {},
  }
  add_options(topic, declaration.options)
  return topic
end

---@param work function
---@param name string
---@param comment striate.Comment
---@param position? integer of the options
---@return string call with the optional parameters in square brackets
local function usage(work, name, comment, position)
  local type_of, shown = {}, {}
  for _, item in ipairs(comment.param) do
    type_of[item.name] = item.type
  end
  for i, parameter in ipairs(source.parameters(work)) do
    local word = i == position and "options" or parameter
    local annotated = type_of[parameter] or ""
    if parameter ~= "self" and annotated ~= "nil" then
      table.insert(shown, annotated:find "%?$" and "[" .. word .. "]" or word)
    end
  end
  if #shown == 1 and position then
    return name .. "{options}"
  end
  return ("%s(%s)"):format(name, table.concat(shown, ", "))
end

---@param work function
---@param name string
---@return striate.Topic
local function of_function(work, name)
  if debug.getinfo(work, "S").what == "C" then
    local text = "A function of Lua, described at https://www.lua.org/manual/5.1/#index"
    return { title = name, text = text, sections = {} }
  end
  local comment = source.comment(work, name:match "[%w_]*$")
  local options, position = declared.options(work)
  local options_name = options and source.parameters(work)[position]
  local topic = { title = usage(work, name, comment, position), text = comment.text, sections = {} }
  add_annotations(topic, "Parameter", comment.param, function(item)
    return item.name ~= options_name and item.type ~= "nil"
  end)
  add_options(topic, options or {})
  local fields = #comment.result == 1 and types.fields(comment.result[1].type) or {}
  if #fields > 0 then
    local is_list = comment.result[1].type:find "%[%]"
    add_annotations(topic, is_list and "Field of each result" or "Field of the result", fields)
  else
    add_annotations(topic, "Result", comment.result)
  end
  return topic
end

---@param entry striate.Entry
---@return string sentence the first of its help
local function summary(entry)
  local kind = catalog.kind(entry)
  if kind == "value" then
    return ("A %s."):format(type(entry.value))
  end
  local text = kind == "layer" and declared.layer(entry.value).help
    or kind == "module" and source.heading(entry.value)
    or source.comment(entry.value, entry.key).text
  return text:match "^(.-%.) [%u`]" or text
end

---@param topic striate.Topic
---@param entries striate.Entry[]
local function add_entries(topic, entries)
  for _, heading in ipairs { "Layer", "Function", "Module", "Value" } do
    local rows = {}
    for _, entry in ipairs(entries) do
      if catalog.kind(entry) == heading:lower() then
        table.insert(rows, { entry.name, summary(entry) })
      end
    end
    add_section(topic, { heading, "Summary" }, rows)
  end
end

---@param class striate.PublicClass
---@return striate.Topic
local function of_class(class)
  local topic, is_public = { title = class.noun, text = class.help, sections = {} }, {}
  for _, name in ipairs(class.fields) do
    is_public[name] = true
  end
  add_annotations(topic, "Field", (source.type(class.type)), function(item)
    return is_public[item.name]
  end)
  local rows = {}
  for i, entry in ipairs(catalog.methods(class)) do
    rows[i] = { entry.name, summary(entry) }
  end
  add_section(topic, { "Method", "Summary" }, rows)
  return topic
end

---@param value any
---@param name string what to call it, unless it has a public name
---@return striate.Topic? topic nil for plain data
function topics.of(value, name)
  local entry, class = catalog.entry_of(value), catalog.class_of(value)
  local declaration = declared.layer(value)
  name = entry and entry.name or name
  if declaration then
    return of_layer(declaration, source.own_comment(value).text)
  elseif layer.is(value) then
    return of_layer(value.declaration, "")
  elseif class then
    return of_class(class)
  elseif type(value) == "function" then
    return of_function(value, name)
  elseif type(value) == "table" and (entry or rawequal(value, package.loaded.striate)) then
    local topic = { title = name, text = source.heading(value), sections = {} }
    add_entries(topic, catalog.contents(value, name .. "."))
    return topic
  end
end

---The public names that have a word in their name or their help.
---@param word string
---@return striate.Topic
function topics.search(word)
  local found, names = {}, {}
  for i, entry in ipairs(catalog.entries()) do
    local topic = catalog.kind(entry) ~= "value" and topics.of(entry.value, entry.name)
    local text = entry.name .. " " .. (topic and topic.text or "")
    found[#found + 1] = text:lower():find(word:lower(), 1, true) and entry or nil
    names[i] = word:find "[.:]" and entry.name or entry.key
  end
  local topic = { title = ("What mentions '%s'"):format(word), text = "", sections = {} }
  add_entries(topic, found)
  if #found == 0 then
    local advice = errors.suggest(word, names):match "^did you mean.*" or "?st lists what there is"
    topic.title = ("There is no help on '%s'; %s"):format(word, advice)
  end
  return topic
end

return topics
