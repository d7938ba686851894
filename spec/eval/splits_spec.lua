local clusters = require "spec.support.clusters"
local ridge = require "spec.plain.ridge"
local st = require "striate"
local support = require "spec.support"

local SIZES = { 22, 14, 9 }

local function principal_scores(fitted_on, rows, dims)
  return st.model { st.PCA { dims = dims } }:fit(fitted_on):encode(rows)
end

---One split, done the long way: the share of each class that was taken for each class.
local function plain_confusion(rows, labels, training, options)
  if options.pca then
    local fitted_on = options.pca_on == "all" and rows or rows:index(1, training)
    rows = principal_scores(fitted_on, rows, options.pca)
  end
  local training_labels, is_training = {}, {}
  for i, row in ipairs(training) do
    training_labels[i], is_training[row] = labels[row], true
  end
  local scores_of = ridge.fit(rows:index(1, training):totable(), training_labels, #SIZES)
  local confusion = st.zeros(#SIZES, #SIZES)
  for i, row in ipairs(rows:totable()) do
    if not is_training[i] then
      local truth, guess = labels[i], st.tensor(scores_of(row)):argmax()
      local share = 1 / (SIZES[truth] - options.train)
      confusion:set(truth, guess, confusion:get(truth, guess) + share)
    end
  end
  return confusion
end

local function check_against_plain(columns, options, device)
  local rows, labels = clusters(SIZES, columns, 5)
  local score = st.eval.splits(rows:to(device), labels, options)
  local accuracies, total = {}, st.zeros(#SIZES, #SIZES)
  for split = 1, options.repeats do
    local confusion = plain_confusion(rows, labels, score.training(split), options)
    accuracies[split] = (confusion:get(1, 1) + confusion:get(2, 2) + confusion:get(3, 3)) / 3
    total = total + confusion
  end
  support.assert_close(score.accuracies, accuracies, 1e-6)
  support.assert_close(score.mean, st.tensor(accuracies):mean(), 1e-6)
  support.assert_close(score.std, st.tensor(accuracies):std(), 1e-6)
  support.assert_close(score.confusion, total / options.repeats, 1e-6)
end

describe("eval.splits", function()
  for _, device in ipairs(st.devices()) do
    for _, columns in ipairs { 7, 60 } do -- fewer and more than there are training rows
      local where = (" of %d columns on %s"):format(columns, device)

      it("agrees with plain RLS on each split" .. where, function()
        check_against_plain(columns, { train = 4, repeats = 4 }, device)
      end)

      it("fits PCA to the training rows" .. where, function()
        check_against_plain(columns, { train = 4, repeats = 4, pca = 3 }, device)
      end)

      it("fits PCA to all rows" .. where, function()
        check_against_plain(columns, { train = 2, repeats = 4, pca = 6, pca_on = "all" }, device)
      end)
    end

    it("is at chance on rows that are all the same on " .. device, function()
      local rows, labels = st.ones(6, 4):to(device), { 1, 2, 1, 2, 1, 2 }
      for _, pca_on in ipairs { "train", "all" } do
        local options = { train = 2, repeats = 3, pca = 2, pca_on = pca_on }
        assert.equal(0.5, st.eval.splits(rows, labels, options).mean)
      end
    end)
  end

  it("trains on `train` rows of each class, each as often as the next", function()
    local rows, labels = clusters(SIZES, 2, 1)
    local score = st.eval.splits(rows, labels, { train = 3, repeats = 1000 })
    local shares, expected = {}, {}
    for row, label in ipairs(labels) do
      shares[row], expected[row] = 0, 3 / SIZES[label]
    end
    for split = 1, 1000 do
      local counts = { 0, 0, 0 }
      for _, row in ipairs(score.training(split)) do
        counts[labels[row]], shares[row] = counts[labels[row]] + 1, shares[row] + 1 / 1000
      end
      assert.equal("3 3 3", table.concat(counts, " "))
    end
    support.assert_close(shares, expected, 0.06) -- four standard errors
  end)

  it("follows its seed, whatever the number of threads", function()
    local rows, labels = clusters(SIZES, 30, 1)
    local threads = st.threads()
    finally(function()
      st.threads(threads)
    end)
    local function run(seed, count)
      st.threads(count)
      return st.eval.splits(rows, labels, { repeats = 40, seed = seed })
    end
    assert.same(run(1, 1).accuracies, run(1, 3).accuracies)
    support.assert_identical(run(1, 1).confusion, run(1, 3).confusion)
    assert.not_same(run(1, 1).accuracies, run(2, 1).accuracies)
  end)

  it("needs no Gram matrix of very many short rows", function()
    local rows, labels = clusters({ 50000, 50000 }, 3, 1)
    assert.is_true(st.eval.splits(rows, labels, { train = 200, repeats = 2 }).mean > 0.6)
  end)

  it("refuses a class too small for its split, and rows that are not finite", function()
    local rows, labels = st.randn({ 7, 3 }, 1), { "a", "a", "a", "a", "b", "b", "b" }
    local function refuses(given_rows, given_labels, options, ...)
      support.assert_refused(function()
        st.eval.splits(given_rows, given_labels, options)
      end, "splits", ...)
    end
    refuses(rows, labels, { train = 3 }, "class 'b' has 3 rows", "train <= 2")
    refuses(rows, { 1, 1, 1, 2, 2, 2, 3 }, { train = 1 }, "class 3 has only 1 row")
    refuses(rows, { 1, 1, 1, 1, 1, 1, 1 }, { train = 1 }, "2 classes or more")
    refuses(rows:clone():set(7, 1, math.huge), labels, { train = 1 }, "row 7, column 1 is infinite")
    refuses(rows, { "a", "b" }, { train = 1 }, "7 rows but 2 labels")
    refuses(rows, nil, { train = 1 }, "no labels", "subfolder")
    refuses(rows, labels, { train = 0.5 }, "train must be a whole number")
    refuses(rows, labels, { pca_on = "test" }, "'train' or 'all'")
    refuses(st.zeros(0, 3), {}, nil, "empty")
  end)
end)
