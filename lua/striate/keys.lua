---The names in a table, in a fixed order. Lua itself keeps none.
local keys = {}

---@type table<table, table<string, integer>>
local places_in = setmetatable({}, { __mode = "k" })

---Has `names` give these first, and in this order. The table itself stays plain.
---@param holder table
---@param order string[]
function keys.remember_order(holder, order)
  local places = {}
  for place, name in ipairs(order) do
    places[name] = place
  end
  places_in[holder] = places
end

---The keys that are strings: in the order that was remembered, or else by their bytes.
---@param holder table
---@return string[]
function keys.names(holder)
  local names, places = {}, places_in[holder] or {}
  for key in next, holder do
    if type(key) == "string" then
      table.insert(names, key)
    end
  end
  table.sort(names, function(a, b)
    local first, second = places[a] or math.huge, places[b] or math.huge
    return first < second or (first == second and a < b)
  end)
  return names
end

return keys
