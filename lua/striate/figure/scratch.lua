---Files that last for one call.
local errors = require "striate.errors"

local scratch = {}

---Calls `work` with a function that makes empty files, and removes them however it ends. Their
---paths hold only letters, digits, `_` and `/`, so a shell or gnuplot can be given them as they are.
---@generic T
---@param work fun(new_file: fun(): string): T
---@return T
function scratch.with_files(work)
  local paths = {}
  local succeeded, result = pcall(work, function()
    local is_made, path = pcall(os.tmpname)
    if not is_made then
      errors.raise "cannot make a temporary file in /tmp"
    end
    paths[#paths + 1] = path
    return path
  end)
  for _, path in ipairs(paths) do
    os.remove(path)
  end
  if not succeeded then
    error(result, 0)
  end
  return result
end

---@param path string
---@return string bytes
function scratch.read(path)
  local file = assert(io.open(path, "rb"))
  local bytes = file:read "*a"
  file:close()
  return bytes
end

return scratch
