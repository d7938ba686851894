---The learning steps at their usual size and at ten times that, each in a process of its own, whose
---peak memory is then its own too. The time is that of one whole run.
local measure = require "measure"

local BUILD = measure.BUILD

-- `n` rows that lie along 8 dimensions, in 10 classes.
local SETTING = [[
local n = %d
local rows, labels = st.rand({ n, 8 }, 1):matmul(st.randn({ 8, 384 }, 2)):sin(), {}
for i = 1, n do labels[i] = i %% 10 end
%s]]

local WORKS = {
  { "PCA of %d rows", 4000, "st.model({ st.PCA {} }):fit_encode(rows)" },
  { "500 splits of %d rows", 4000, "st.eval.splits(rows, labels)" },
  { "Retrieval among %d rows", 4000, "st.eval.retrieval(rows, labels)" },
  { "LLE of %d rows", 4000, "st.model({ st.LLE {} }):fit_encode(rows)" },
  {
    "10 steps of ICA on %d patches",
    15000,
    "st.model({ st.ICA { patches = n, iterations = 10 } }):fit(st.stimuli.leaves {})",
  },
}

return function()
  measure.in_folder(function(folder)
    for _, work in ipairs(WORKS) do
      local title, usual, code = unpack(work)
      for _, size in ipairs { usual, 10 * usual } do
        local words = " -e " .. measure.quote(SETTING:format(size, code))
        local command = measure.quote(BUILD .. "striate") .. words
        measure.report_command(folder, title:format(size), command, measure.once)
      end
    end
  end)
end
