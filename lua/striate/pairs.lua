---`pairs` for the whole package. Debian 12's LuaJIT now and then ends a compiled loop over the built-in
---iterator early, which loses data without a sign. It has no such fault with an iterator in Lua.
local builtin = _G.pairs

---@param container table
---@param key any
---@return any key, any value
local function step(container, key)
  return next(container, key)
end

---@generic K, V
---@param container table<K, V>|V[]
---@return fun(container: table<K, V>, key?: K): K, V
---@return table<K, V>
return function(container)
  return step, (select(2, builtin(container)))
end
