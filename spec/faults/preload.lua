---The variables with which a program runs under libfaults.so.
local build = require "striate.build"

---@param more? table<string, string>
return function(more)
  local variables = more or {}
  variables.LD_PRELOAD = build.library:gsub("libstriate%.so$", "libfaults.so")
  -- LeakSanitizer would no longer know the loader's allocations. The library counts leaks itself.
  variables.ASAN_OPTIONS = "verify_asan_link_order=0:allocator_may_return_null=1:detect_leaks=0"
  return variables
end
