---All the help as one page of Markdown.
local catalog = require "striate.help.catalog"
local layout = require "striate.help.layout"
local st = require "striate"
local topics = require "striate.help.topics"

local WIDTH = 100

local INTRODUCTION = [[
# Reference

Every layer, function and method. The REPL shows the same text: `?st.S1`, `?model.fit`. A parameter
in square brackets may be left out, and options go in braces: `st.S1{ size = 7 }`.

`build/striate scripts/reference.lua` writes this page from the declarations and doc comments in
`lua/striate`, so change those instead of it.]]

---Prose in which only code spans are markup.
---@param text string
---@return string
local function escape(text)
  return (
    text:gsub("([^`]*)(`?[^`]*`?)", function(prose, code)
      return prose:gsub("[<*]", "\\%0") .. code
    end)
  )
end

---@param cells string[]
---@return string
local function table_row(cells)
  local escaped = {}
  for i, cell in ipairs(cells) do
    escaped[i] = escape(cell):gsub("|", "\\|")
  end
  return "| " .. table.concat(escaped, " | ") .. " |"
end

---@param section striate.Section
---@return string
local function markdown_table(section)
  local lines = { table_row(section.header), ("|---"):rep(#section.header) .. "|" }
  for _, row in ipairs(section.rows) do
    local name = row[1] == "" and "" or "`" .. row[1] .. "`"
    table.insert(lines, table_row { name, unpack(row, 2) })
  end
  return table.concat(lines, "\n")
end

---@param section striate.Section of parameters or results
---@return string
local function markdown_list(section)
  local items = {}
  for i, row in ipairs(section.rows) do
    local name, kind, meaning = unpack(row)
    local text = section.header[1]
      .. (name == "" and "" or (" `%s`"):format(name))
      .. (": %s"):format(kind)
      .. (meaning == "" and "" or "; " .. meaning)
    items[i] = "- " .. table.concat(layout.wrap(escape(text), WIDTH), "\n  ")
  end
  return table.concat(items, "\n")
end

---@param blocks string[]
---@param heading string
---@param topic striate.Topic
local function add_topic(blocks, heading, topic)
  table.insert(blocks, heading)
  local prose = table.concat(layout.wrap(escape(topic.text), WIDTH), "\n")
  blocks[#blocks + 1] = prose ~= "" and prose or nil
  for _, section in ipairs(topic.sections) do
    if section.header[1] == "Parameter" or section.header[1] == "Result" then
      local list = markdown_list(section)
      local follows_list = blocks[#blocks]:find "^%- "
      table.insert(blocks, follows_list and table.remove(blocks) .. "\n" .. list or list)
    elseif section.header[2] ~= "Summary" then -- each of these gets its own heading
      table.insert(blocks, markdown_table(section))
    end
  end
end

---@param blocks string[]
---@param entries striate.Entry[]
---@param kind string
local function add_entries(blocks, entries, kind)
  for _, entry in ipairs(entries) do
    if catalog.kind(entry) == kind then
      local topic = assert(topics.of(entry.value, entry.name))
      add_topic(blocks, ("### `%s`"):format(topic.title), topic)
    end
  end
end

---@return string
return function()
  local blocks, top = { "## Layers" }, catalog.contents(st, "st.")
  add_entries(blocks, top, "layer")
  table.insert(blocks, "## Functions")
  add_entries(blocks, top, "function")
  for _, entry in ipairs(catalog.entries()) do
    if catalog.kind(entry) == "module" then
      add_topic(blocks, "## " .. entry.name, assert(topics.of(entry.value, entry.name)))
      add_entries(blocks, catalog.contents(entry.value, entry.name .. "."), "function")
    end
  end
  for _, class in ipairs(catalog.CLASSES) do
    add_topic(blocks, "## A " .. class.noun, assert(topics.of(class.methods, class.noun)))
    add_entries(blocks, catalog.methods(class), "function")
  end

  local links = {}
  for _, block in ipairs(blocks) do
    local name = block:match "^## (.*)"
    if name then
      table.insert(links, ("- [%s](#%s)"):format(name, name:lower():gsub("%.", ""):gsub(" ", "-")))
    end
  end
  return ("%s\n\n%s\n\n%s\n"):format(
    INTRODUCTION,
    table.concat(links, "\n"),
    table.concat(blocks, "\n\n")
  )
end
