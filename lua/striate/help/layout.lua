---Help and lists as plain text of a given width.
local layout = {}

local GAP = 2
local LEAST_LAST_COLUMN = 24

---@param text string
---@return integer characters
local function length(text)
  return #text:gsub("[\128-\191]", "")
end

---@param text string
---@param width integer
---@return string
local function pad(text, width)
  return text .. (" "):rep(width - length(text))
end

---@param text string
---@param width integer
---@return string[] lines
function layout.wrap(text, width)
  local lines = {}
  for word in text:gmatch "%S+" do
    if #lines > 0 and length(lines[#lines]) + 1 + length(word) <= width then
      lines[#lines] = lines[#lines] .. " " .. word
    else
      table.insert(lines, word)
    end
  end
  return lines
end

---Words in columns, read downwards.
---@param words string[]
---@param width integer
---@return string
function layout.columns(words, width)
  local widest, lines = 0, {}
  for _, word in ipairs(words) do
    widest = math.max(widest, length(word) + GAP)
  end
  local height = math.ceil(#words / math.max(math.floor(width / widest), 1))
  for i, word in ipairs(words) do
    local row = (i - 1) % height + 1
    lines[row] = (lines[row] or "") .. (words[i + height] and pad(word, widest) or word)
  end
  return table.concat(lines, "\n")
end

---An indented table whose last column is wrapped. Empty columns take no room.
---@param rows string[][]
---@param width integer
---@return string
function layout.rows(rows, width)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for i = 1, #row - 1 do
      widths[i] = math.max(widths[i] or 0, row[i] == "" and 0 or length(row[i]) + GAP)
    end
  end
  for i, row in ipairs(rows) do
    local start = (" "):rep(GAP)
    for column, column_width in ipairs(widths) do
      start = start .. pad(row[column], column_width)
    end
    local wrapped = layout.wrap(row[#row], math.max(width - length(start), LEAST_LAST_COLUMN))
    lines[i] = (start .. table.concat(wrapped, "\n" .. pad("", length(start)))):gsub(" +$", "")
  end
  return table.concat(lines, "\n")
end

---@param topic striate.Topic
---@param width integer
---@return string
function layout.text(topic, width)
  local parts = { table.concat({ topic.title, unpack(layout.wrap(topic.text, width)) }, "\n") }
  for _, section in ipairs(topic.sections) do
    local heading = section.header[1]:gsub("^%a+", #section.rows > 1 and "%0s" or "%0")
    table.insert(parts, heading .. ":\n" .. layout.rows(section.rows, width))
  end
  return table.concat(parts, "\n\n")
end

return layout
