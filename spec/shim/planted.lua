---Runs a case of planted.cu on the numbers 1..128, and prints what it gives, a number a line:
---
---    striate spec/shim/planted.lua CASE sound|planted [COUNT]
local ffi = require "ffi"
local native = require "striate.native"

ffi.cdef "st_status run_planted(const char *, bool, const float *, float *, int);"
local library = require("striate.build").library:gsub("%.so$", "-planted.so")

local THREADS = 128
local name, planted, count = arg[1], arg[2] == "planted", tonumber(arg[3]) or THREADS
local input, output = ffi.new("float[?]", THREADS), ffi.new("float[?]", count)
for i = 1, THREADS do
  input[i - 1] = i
end

if ffi.load(library).run_planted(name, planted, input, output, count) ~= native.C.ST_OK then
  error(ffi.string(native.C.st_error()), 0)
end
for i = 0, count - 1 do
  print(output[i])
end
