local lfs = require "lfs"
local page = require "spec.manual.page"
local support = require "spec.support"

---Runs a page's code in an empty folder, under the page's name.
local function run(script, path)
  local file = support.write_file(support.temporary_folder() .. "/" .. path, script)
  return support.run { file, folder = support.temporary_folder() }
end

---@return string[] targets of the links that lead nowhere
local function broken_links(contents, path)
  local broken = {}
  for _, target in ipairs(contents.links) do
    local file, anchor = target:match "^([^#]*)#?(.*)$"
    local goal = file == "" and path or path:gsub("[^/]*$", "") .. file
    local exists = lfs.attributes(support.root .. "/" .. goal)
    if not exists or anchor ~= "" and not page.read(goal).anchors[anchor] then
      broken[#broken + 1] = target
    end
  end
  return broken
end

describe("the manual", function()
  for _, path in ipairs(page.all()) do
    local contents = page.read(path)

    it("has sound links and fragments in " .. path, function()
      assert.same({}, broken_links(contents, path))
      for _, fragment in ipairs(contents.fragments) do
        assert(loadstring(fragment, "@" .. path))
      end
    end)

    if contents.script ~= "" then
      it("has code that runs with no warning in " .. path .. " #slow", function()
        local result = run(contents.script, path)
        assert.equal("", result.errors)
        assert.equal(0, result.status)
      end)
    end
  end

  it("lists every page in its index", function()
    local listed = { ["README.md"] = true }
    for _, target in ipairs(page.read("docs/README.md").links) do
      listed[target] = true
    end
    for _, path in ipairs(page.all()) do
      assert(listed[path:match "[^/]*$"], path .. " is not in docs/README.md")
    end
  end)
end)

describe("the check of the manual", function()
  it("runs a page's blocks as one script, and reports the page's line", function()
    local text = "```lua\nlocal x = 7\n```\n```lua fragment\nerror 'no'\n```\n```lua\nerror(x)\n```"
    assert.matches("page.md:8: 7\n$", run(page.parse(text).script, "page.md").errors)
  end)

  it("finds links and pictures that lead nowhere", function()
    local text = "[a](stereo.md#d1-and-d2) [b](stereo.md#d3) ![c](none.png) `[d](code)` [e](../lua)"
    assert.same({ "stereo.md#d3", "none.png" }, broken_links(page.parse(text), "docs/page.md"))
  end)
end)
