local catalog = require "striate.help.catalog"
local declared = require "striate.help.declared"
local layout = require "striate.help.layout"
local option = require "striate.option"
local reference = require "striate.help.reference"
local source = require "striate.help.source"
local st = require "striate"
local support = require "spec.support"
local topics = require "striate.help.topics"

local function help(name)
  return (layout.text(topics.of(catalog.find(name), name), 200):gsub(" +", " "))
end

local function names_where(is_wrong)
  local names = {}
  for _, entry in ipairs(catalog.entries()) do
    if catalog.kind(entry) ~= "value" and is_wrong(entry) then
      table.insert(names, entry.name)
    end
  end
  return names
end

describe("help", function()
  it("gives a function's comment, parameters, options and result", function()
    support.assert_mentions(
      help "st.eval.splits",
      "st.eval.splits(rows, labels, [options])\nHow well RLS",
      "rows tensor N x D",
      "repeats 500 how many splits",
      "mean number accuracy"
    )
  end)

  it("describes a method that a factory made", function()
    support.assert_mentions(help "t.sum", "t:sum([dim], [options])\nThe sum", "keep false")
    support.assert_mentions(help "tensor:lt", "t:lt(other)\n1 where", "tensor or number")
  end)

  it("finds options that another function reads", function()
    support.assert_mentions(help "model.fit_encode", "check true")
    support.assert_mentions(help "st.dataset.folder", "color false")
    support.assert_mentions(help "st.plot.lines", "xlog false")
    assert.does_not.match("xlog", help "st.plot.confusion")
    support.assert_mentions(help "st.save", "compress false for .npz and .mat: ", "for .csv: ")
  end)

  it("lists a module's functions, and a class's public methods", function()
    support.assert_mentions(help "st.eval", "st.eval.ttest The unpaired, two-sided t-test.")
    support.assert_mentions(help "map", "levels integer", "map:activity")
    assert.does_not.match("descended_from", help "map")
    assert.does_not.match("wrap", help "map")
  end)

  it("is there for every public name", function()
    assert.are.same(
      {},
      names_where(function(entry)
        return topics.of(entry.value, entry.name).text == ""
      end)
    )
  end)

  it("has the options of every function that takes some", function()
    assert.are.same(
      {},
      names_where(function(entry)
        if catalog.kind(entry) == "function" then
          local options, position = declared.options(entry.value)
          return position and not options
        end
      end)
    )
  end)

  it("has the same options as a function's annotation, where that lists them", function()
    assert.are.same(
      {},
      names_where(function(entry)
        local options = catalog.kind(entry) == "function" and declared.options(entry.value)
        local last = options and table.remove(source.own_comment(entry.value).param)
        for _, name in ipairs(last and last.type:find "^{ %a" and option.names(options) or {}) do
          if not last.type:find(" " .. name .. "%??:") then
            return true
          end
        end
      end)
    )
  end)
end)

describe("docs/reference.md", function()
  it("is what scripts/reference.lua would write", function()
    local is_current = support.read_file "docs/reference.md" == reference()
    assert(is_current, "the page is stale; run build/striate scripts/reference.lua")
  end)

  it("takes in whatever is added to st", function()
    st.added = { eye = function() end }
    finally(function()
      st.added = nil
    end)
    support.assert_mentions(reference(), "## st.added\n", "### `st.added.eye()`")
  end)
end)
