local st = require "striate"
local support = require "spec.support"

local REPORT = [[
  require "striate"
  local ffi = require "ffi"
  ffi.cdef "char *openblas_get_corename(void);"
  local engine = ffi.load(require("striate.build").library)
  io.write(ffi.string(engine.openblas_get_corename()), " ", tostring(os.getenv "OPENBLAS_CORETYPE"))
]]

describe("OpenBLAS's kernels", function()
  if st.hardware "cpu" == "baseline" then
    return
  end

  it("are not those for SSE3 on a processor that has AVX2", function()
    local result =
      support.run { program = "env", "-u", "OPENBLAS_CORETYPE", support.striate, "-e", REPORT }
    assert.matches("^%w+ nil$", result.output)
    assert.not_equal("Prescott nil", result.output)
  end)

  it("are those that the user asks for", function()
    local result = support.run { "-e", REPORT, environment = { OPENBLAS_CORETYPE = "Prescott" } }
    assert.equal("Prescott Prescott", result.output)
  end)
end)
