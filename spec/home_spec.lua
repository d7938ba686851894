local support = require "spec.support"

local SCRIPT = [[
  st.check_writable "~/a.png"
  st.image.write("~/a.png", st.rand({ 40, 40 }, 1))
  st.save("~/list.csv", { image = { "~/a.png" } })
  st.save("~/rows.npy", st.image.read "~/a.png")
  st.save("~/model.striate", st.model { st.Flatten {} })
  st.save("./~/kept.npy", st.load "~/rows.npy")
  for _, data in ipairs {
    st.dataset.folder "~", st.dataset.files { "~/a.png" }, st.dataset.csv "~/list.csv",
  } do
    print(data:get(1):equal(st.load "./~/kept.npy"))
  end
  st.load("~/model.striate"):encode_shards(st.ones(2, 4, 4), "~/shards")
  assert(#st.shards("~/shards"):rows() == 2)
]]

describe("a path that starts with ~", function()
  local home, folder = support.temporary_folder(), support.temporary_folder()

  local function run(command)
    command.folder, command.environment = folder, { HOME = home }
    return support.run(command)
  end

  it("leads to the home folder, wherever a path is taken", function()
    support.write_file(folder .. "/~/other", "")
    local result = run { "-e", SCRIPT }
    assert.same({ "", "true\ntrue\ntrue\n" }, { result.errors, result.output })
    assert.matches("^\137PNG", support.read_file(home .. "/a.png"))
    result = run { "encode", "--model=~/model.striate", "--output=~/list.csv", "~/list.csv" }
    support.assert_mentions(result.errors, "would destroy")
  end)

  it("is refused if there is no home", function()
    local result = support.run { "-e", "st.load '~/a.npy'", environment = { HOME = "" } }
    support.assert_mentions(result.errors, "'~/a.npy'", "HOME is not set")
  end)
end)
