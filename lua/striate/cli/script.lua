---Loads a user's Lua. LuaJIT takes a byte-order mark and CRLF, but its error for UTF-16 is a riddle.
local script = {}

---@param source string its start, at least
---@param name string
local function check_encoding(source, name)
  local start = source:sub(1, 2)
  if start == "\255\254" or start == "\254\255" or start:find "%z" then
    error(("%s: it is saved as UTF-16, which Lua cannot read; save it as UTF-8"):format(name), 0)
  end
end

---@param path string
local function check_file(path)
  local file = io.open(path, "rb")
  if file then
    local start = file:read(2)
    file:close()
    check_encoding(start or "", path)
  end
end

---@param path string "-" for standard input
---@return function? chunk, string? problem
function script.load(path)
  if path == "-" then
    local source = io.stdin:read "*a" or ""
    check_encoding(source, "stdin")
    return loadstring(source, "=stdin")
  end
  local chunk, problem = loadfile(path)
  if not chunk and require("lfs").attributes(path, "mode") == "file" then -- a pipe reads only once
    check_file(path)
  end
  return chunk, problem
end

---Has `require` name the same cause.
function script.check_modules()
  local search = package.loaders[2]
  package.loaders[2] = function(name)
    local succeeded, result = pcall(search, name)
    if not succeeded then
      check_file(package.searchpath(name, package.path) or "")
      error(result, 0)
    end
    return result
  end
end

return script
