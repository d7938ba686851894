---Matches left images with right ones by their paths.
local errors = require "striate.errors"

local EYES = { left = "left", l = "left", right = "right", r = "right" }
local OTHER_EYE = { left = "right", right = "left" }

---Takes the eye out of a file's name, as in x_left.png, x-R.png, left.png or left_01.png.
---@param path string
---@return string? eye, string? rest
local function without_named_eye(path)
  local folder, name = path:match "^(.-)([^/]*)$"
  local stem, ending = name:match "^(.*)(%.[^.]*)$"
  stem, ending = stem or name, (ending or ""):lower()
  local start, last_word = stem:match "^(.-)(%a*)$"
  if EYES[last_word:lower()] and not start:find "[\128-\255]$" then
    return EYES[last_word:lower()], folder .. start .. ending
  end
  local first_word, rest = stem:match "^(%a*)(.*)$"
  if OTHER_EYE[first_word:lower()] then
    return first_word:lower(), folder .. rest .. ending
  end
end

---Takes the innermost folder that is named after an eye out of a path.
---@param path string
---@return string? eye, string? rest
local function without_eye_folder(path)
  local eye, rest
  for first, folder, after in path:gmatch "()([^/]+)/()" do
    if EYES[folder:lower()] then
      eye, rest = EYES[folder:lower()], path:sub(1, first - 1) .. path:sub(after)
    end
  end
  return eye, rest and (rest:gsub("%.[^./]*$", string.lower))
end

---For left/x_L.png.
---@param path string
---@return string? eye, string? rest
local function without_both(path)
  local eye, rest = without_eye_folder(path)
  if rest and without_named_eye(rest) == eye then
    return without_named_eye(rest)
  end
end

-- The name comes first, as the classes themselves may be called "left" and "right".
local CONVENTIONS = { without_named_eye, without_eye_folder, without_both }

---@class striate.Pair
---@field left string
---@field right string
---@field common string the path with the eye taken out

---Pairs those paths that `pair_of` still lacks and that differ only in the eye.
---@param paths string[]
---@param without_eye fun(path: string): string?, string?
---@param pair_of table<string, striate.Pair>
local function match(paths, without_eye, pair_of)
  local candidates = {}
  for _, path in ipairs(paths) do
    local eye, common = without_eye(path)
    if eye and common and not pair_of[path] then
      local pair = candidates[common] or { common = common }
      if pair[eye] then
        errors.raise("'%s' and '%s' are both the %s image of one pair", pair[eye], path, eye)
      end
      candidates[common], pair[eye] = pair, path
      if pair.left and pair.right then
        pair_of[pair.left], pair_of[pair.right] = pair, pair
      end
    end
  end
end

---@param root string for messages
---@param paths string[] relative to `root`
---@return striate.Pair[] pairs in the order of their left images
return function(root, paths)
  local pair_of = {}
  for _, convention in ipairs(CONVENTIONS) do
    match(paths, convention, pair_of)
  end
  local found, others = {}, {}
  for _, path in ipairs(paths) do
    if not pair_of[path] then
      local eye = without_named_eye(path) or without_eye_folder(path)
      if eye then
        errors.raise("'%s/%s' has no partner: its %s image is missing", root, path, OTHER_EYE[eye])
      end
      others[#others + 1] = path
    elseif pair_of[path].left == path then
      found[#found + 1] = pair_of[path]
    end
  end
  if #found == 0 then
    local advice =
      "name them x_left.png and x_right.png, or read single images with st.dataset.folder"
    errors.raise("there are no pairs in '%s'; %s", root, advice)
  elseif #others > 0 then
    errors.warn(
      "left out %d of the images for naming no eye, such as '%s/%s'",
      #others,
      root,
      others[1]
    )
  end
  return found
end
