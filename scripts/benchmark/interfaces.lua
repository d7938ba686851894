---One job through each interface, as a whole process: start, read pairs from PNG files, fit the stereo
---model, encode them, and write the rows as text. It is timed at one size and at ten times that.
local measure = require "measure"
local st = require "striate"
local write_pairs = require("stereo").write_pairs

local quote = measure.quote

local ROOT = debug.getinfo(1, "S").source:match "^@(.-)interfaces%.lua$" .. "../../"
local BUILD = measure.BUILD

local SCRIPT = [[local data = st.dataset.stereo "pairs"
st.save("rows.csv", st.presets.stereo({}):fit_encode(data))]]

---@param folder string
local function time_interfaces(folder)
  local striate = quote(BUILD .. "striate")
  local compile = ("cc -O2 %s -I%s -L%s -lstriate -Wl,-rpath,%s -o %s"):format(
    quote(ROOT .. "examples/c/encode.c"),
    quote(ROOT .. "engine/include"),
    quote(BUILD),
    quote(BUILD),
    quote(folder .. "/encode")
  )
  assert(os.execute(compile) == 0, compile)
  measure.report_command(folder, "Starting the command", striate .. " -e 'print(1)'")
  for _, count in ipairs { 100, 1000 } do
    write_pairs(folder .. "/pairs", st.stimuli.solids { count = count / 2 })
    measure.report_command(
      folder,
      count .. " pairs by a script",
      striate .. " -e " .. quote(SCRIPT)
    )
    measure.report_command(
      folder,
      count .. " pairs by striate encode",
      striate .. " encode --preset stereo pairs -o rows.csv"
    )
    measure.report_command(folder, count .. " pairs by a C program", "./encode pairs/*")
  end
end

return function()
  measure.in_folder(time_interfaces)
end
