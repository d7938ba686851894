---Reads a page of the manual: its code, its links and its headings.
local files = require "spec.support.files"
local lfs = require "lfs"

local page = {}

---@return string[] paths from the repository's root
function page.all()
  local paths = { "README.md" }
  for name in lfs.dir(files.root .. "/docs") do
    paths[#paths + 1] = name:match "%.md$" and "docs/" .. name
  end
  table.sort(paths)
  return paths
end

---Parts a page's lines into prose and fenced blocks.
---@return string[] prose
---@return { kind: string, start: integer, lines: string[] }[] blocks `start` is the line of the fence
local function divide(text)
  local prose, blocks, open, number = {}, {}, nil, 0
  for line in text:gmatch "([^\n]*)\n?" do
    number = number + 1
    local kind = line:match "^%s*```(.-)%s*$"
    if kind and open then
      blocks[#blocks + 1], open = open, nil
    elseif kind then
      open = { kind = kind, start = number, lines = {} }
    else
      table.insert(open and open.lines or prose, line)
    end
  end
  assert(not open, "a block of code is never closed")
  return prose, blocks
end

---The code of some blocks, with each line where it is on the page, so that errors point there.
local function in_place(blocks)
  local lines = {}
  for _, block in ipairs(blocks) do
    for number = #lines + 1, block.start + #block.lines do
      lines[number] = block.lines[number - block.start] or ""
    end
  end
  return table.concat(lines, "\n")
end

---The name that GitHub gives a heading in links.
local function anchor_of(heading)
  return (heading:lower():gsub("[^%w _%-]", ""):gsub(" ", "-"))
end

---@param text string Markdown
---@return { script: string, fragments: string[], links: string[], anchors: table<string, true> }
function page.parse(text)
  local prose, blocks = divide(text)
  local whole, fragments, links, anchors = {}, {}, {}, {}
  for _, block in ipairs(blocks) do
    if block.kind == "lua" then
      whole[#whole + 1] = block
    elseif block.kind == "lua fragment" then
      fragments[#fragments + 1] = in_place { block }
    else
      assert(not block.kind:lower():find "lua", "unknown kind of block: " .. block.kind)
    end
  end
  for _, line in ipairs(prose) do
    local heading = line:match "^#+ (.*)$"
    if heading then
      anchors[anchor_of(heading)] = true
    end
    for target in line:gsub("`[^`]*`", ""):gmatch "%]%(([^)%s]*)" do
      links[#links + 1] = not target:find "^%a+:" and target or nil
    end
  end
  return { script = in_place(whole), fragments = fragments, links = links, anchors = anchors }
end

---@param path string from the repository's root
function page.read(path)
  return page.parse(files.read_file(files.root .. "/" .. path))
end

return page
