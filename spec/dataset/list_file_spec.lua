local st = require "striate"
local support = require "spec.support"

local folder = support.temporary_folder()
local NAMES = { "a.png", "b, c.png", "sub/ä.png", "d.png" }

local function read(text, options)
  return st.dataset.csv(support.write_file(folder .. "/list.csv", text), options)
end

---Which of NAMES each item has, for one eye.
local function images_of(data, eye)
  local found = {}
  for i = 1, data.size do
    found[i] = math.floor(select(eye, data:get(i)):mean() * 5 + 0.5)
  end
  return found
end

local function assert_unreadable(text, ...)
  support.assert_refused(function()
    st.dataset.csv(support.write_file(folder .. "/list.csv", text))
  end, "list.csv", ...)
end

describe("st.dataset.csv", function()
  setup(function()
    for i, name in ipairs(NAMES) do
      st.image.write(support.write_file(folder .. "/" .. name, ""), st.full({ 2, 2 }, i / 5))
    end
  end)

  for form, text in pairs {
    ["a header"] = 'image,label\nsub/ä.png,cat\n"b, c.png",dog\n',
    ["no header"] = 'sub/ä.png,cat\n"b, c.png",dog\n',
    ["other columns"] = ',Class,note,file\n0,cat,x,sub/ä.png\n1,dog,y,"b, c.png"\n',
    ["a German spreadsheet"] = "Bild;Art;\r\nsub\\\228.png;cat;\r\n;;\r\nb, c.png;dog;\r\n;;\r\n",
    ["absolute paths"] = ("%s/sub/ä.png\tcat\n%s/b, c.png\tdog\n"):format(folder, folder),
  } do
    it("reads images and labels from a list with " .. form, function()
      local data = read(text)
      assert.are.same(
        { 1, { 3, 2 }, { "cat", "dog" } },
        { data.eyes, images_of(data, 1), data.labels }
      )
    end)
  end

  it("reads pairs, by their headers or else in order", function()
    for _, text in ipairs { "right_image,Left image\nd.png,a.png\n", "a.png,d.png\n" } do
      local data = read(text)
      assert.are.same(
        { { 1 }, { 4 }, { "a.png" } },
        { images_of(data, 1), images_of(data, 2), data.names }
      )
      assert.is_nil(data.labels)
    end
  end)

  it("does not quietly make a class of a missing label", function()
    assert_unreadable("a.png,cat\nd.png,#DIV/0!\n", "line 2", "#DIV/0!")
    local warning = support.warnings(function()
      assert.are.same({ "1", "NA" }, read("a.png,1\nd.png,NA\n").labels)
    end)
    support.assert_mentions(warning, "line 2 has the label 'NA'")
  end)

  it("gives labels as numbers only where nothing is lost", function()
    assert.are.same({ 20240101, 2.5 }, read("a.png,20240101\nd.png,2.5\n").labels)
    assert.are.same({ "01", "2" }, read("a.png,01\nd.png,2\n").labels)
    assert.are.same({ "1.1", "1.10" }, read("a.png,1.1\nd.png,1.10\n").labels)
  end)

  it("takes the columns that it is told to, and the options of images", function()
    local text = "photo,mask,age,sex\na.png,d.png,3,f\n"
    local data = read(text, { image = "mask", label = 3, color = true })
    assert.are.same(
      { { 4 }, { 3 }, { 3, 2, 2 } },
      { images_of(data, 1), data.labels, data:get(1):shape() }
    )
    assert.is_nil(read(text, { left = 1, right = 2, label = false }).labels)
    support.assert_refused(function()
      st.dataset.csv(folder .. "/list.csv", { image = "phoo" })
    end, "did you mean 'photo'?")
  end)

  it("refuses a list that is wrong or unclear, with its line", function()
    assert_unreadable("image\na.png\nabsent.png\n", "line 3: there is no file 'absent.png'")
    assert_unreadable("absent.png\na.png\n", "line 1: there is no file")
    assert_unreadable("left,right\na.png,\na.png,d.png\n", "line 2: there is no file ''")
    assert_unreadable("a.png,cat\nd.png,\n", "line 2 has no label")
    assert_unreadable("photo,mask\na.png,d.png\n", "2 columns name images")
    assert_unreadable("image,age,sex\na.png,3,f\n", "could hold the labels")
    assert_unreadable("x,y\n1,2\n", "no column names image files")
    assert_unreadable("image,label\n", "lists no images")
  end)
end)
