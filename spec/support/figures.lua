---Reading what `st.show` and `st.plot` have drawn.
local files = require "spec.support.files"
local st = require "striate"

local figures = {}

---Text that a shell, gnuplot, XML, Pango or a format might take for code. `touch` leaves a trace.
figures.AWKWARD = {
  [["; system "touch trace"; "]],
  [['; system 'touch trace'; ']],
  "`touch trace` $(touch trace) $HOME @macro",
  [[a_b^c {/Symbol d} ~e \n \101 \U+221E \]],
  "100% %s %d %n 1.50",
  "<b>&amp; &#x41; ]]>",
  "=1+1",
  "|touch trace",
  "<touch trace",
  "-e # ; END",
  "Größe 日本語",
}

---@param extension string
---@return string path in a new folder
function figures.path(extension)
  return files.temporary_folder() .. "/figure." .. extension
end

---@param draw function `st.show`, or one of `st.plot`
---@return striate.Tensor picture 3 x rows x columns
function figures.picture(draw, value, options)
  local path = figures.path "png"
  draw(value, path, options)
  return st.image.read(path, { color = true })
end

---@param picture striate.Tensor
---@param color number[]
---@return striate.Tensor mask 1 where the picture has the colour
function figures.where(picture, color)
  return (picture - st.tensor(color):reshape(3, 1, 1)):abs():max(1):lt(0.01)
end

---The middle of all that has a colour.
---@return number row, number column
function figures.middle_of(picture, color)
  local mask = figures.where(picture, color)
  assert(mask:any(), "the colour is not in the picture")
  local rows, columns = st.arange(mask:size(1)), st.arange(mask:size(2))
  return mask:sum(2):dot(rows) / mask:sum(), mask:sum(1):dot(columns) / mask:sum()
end

local ENTITIES = { lt = "<", ["#x3E"] = ">", amp = "&", ["#x26"] = "&", ["#x41"] = "A" }

---Each text of a plot, as a viewer of SVG reads it.
---@return table<string, integer> texts with how often each comes
function figures.texts(draw, value, options)
  local path, counts = figures.path "svg", {}
  draw(value, path, options)
  local svg = files.read_file(path)
  assert(not svg:find("]]>", 1, true), "XML forbids ]]> in text")
  for written in svg:gmatch "<text[^>]*>([^<]*)</text>" do
    local read = written:gsub("&(.-);", ENTITIES)
    counts[read] = (counts[read] or 0) + 1
  end
  return counts
end

return figures
