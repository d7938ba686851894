---Matches left images with right ones by their paths.
local errors = require "striate.errors"
local spelling = require "striate.dataset.spelling"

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

-- Exact names come first, as a_L.png and A_L.png may both have a partner.
local SPELLINGS = { tostring, spelling.composed, spelling.caseless }

---@class striate.Pair
---@field left string
---@field right string
---@field common string the left path with the eye taken out

---Pairs those paths that `pair_of` still lacks and that differ only in the eye.
---@param paths string[]
---@param without_eye fun(path: string): string?, string?
---@param respell fun(path: string): string makes paths equal that are to count as such
---@param pair_of table<string, striate.Pair>
local function match(paths, without_eye, respell, pair_of)
  local candidates = {}
  for _, path in ipairs(paths) do
    local eye, common
    if not pair_of[path] then
      eye, common = without_eye(path)
    end
    if eye and common then
      local key = respell(common)
      local pair = candidates[key] or {}
      if pair[eye] then
        errors.raise("'%s' and '%s' are both the %s image of one pair", pair[eye], path, eye)
      end
      candidates[key], pair[eye] = pair, path
      pair.common = eye == "left" and common or pair.common
      if pair.left and pair.right then
        pair_of[pair.left], pair_of[pair.right] = pair, pair
      end
    end
  end
end

---@param root string for messages
---@param paths string[] relative to `root`
---@param faults striate.Faults
---@return striate.Pair[] pairs in the order of their left images
return function(root, paths, faults)
  local pair_of = {}
  for _, respell in ipairs(SPELLINGS) do
    for _, convention in ipairs(CONVENTIONS) do
      match(paths, convention, respell, pair_of)
    end
  end
  local found, others = {}, {}
  for _, path in ipairs(paths) do
    if not pair_of[path] then
      local eye = without_named_eye(path) or without_eye_folder(path)
      if eye then
        local format = "'%s/%s' has no partner: its %s image is missing"
        faults:report(path, format, root, path, OTHER_EYE[eye])
      else
        others[#others + 1] = path
      end
    elseif pair_of[path].left == path then
      found[#found + 1] = pair_of[path]
    end
  end
  if #found == 0 then
    faults:refuse_if_any()
    local advice = "name them x_left.png and x_right.png, or give the option side_by_side, "
      .. "or read single images with st.dataset.folder"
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
