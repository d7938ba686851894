local fastica = require "spec.plain.fastica"
local parity = require "spec.support.parity"
local st = require "striate"
local support = require "spec.support"

local assert_close = support.assert_close

local function sparse(count, sources)
  return st.randn({ count, sources }, 1) * st.randn({ count, sources }, 2):abs()
end

---Patches of 2 x size x size that mix the sources, each on a brightness of its own.
local function mix(sources, size)
  local count = sources:size(1)
  local mixing = st.randn({ sources:size(2), 2 * size * size }, 3)
  local patches = sources:matmul(mixing) + st.rand({ count, 1 }, 4) * 10 + mixing[1]
  return patches:reshape(count, 2, size, size)
end

---Fits on exactly these patches, in place of the ones that a model would sample.
local function fit(options, patches, seed)
  local layer = st.ICA(options)
  local input = {
    sample = function()
      return patches:to(st.device())
    end,
  }
  local learned = layer.declaration.fit(layer, input, { seed = seed or 1, stream = 1 })
  return learned
end

---The correlation of the true source that is matched worst with the one found for it.
local function worst_recovery(truth, found)
  local standard = (truth - truth:mean(1)) / truth:std(1)
  return (standard:transpose():matmul(found) / truth:size(1)):abs():max(2):min()
end

parity.on_each_device("Fitting ICA", function(device)
  local truth = sparse(2500, 6)
  local patches = mix(truth, 3)
  local learned, sources

  setup(function()
    learned = fit({ filters = 6 }, patches)
    sources = fastica.sources(patches, learned.weights)
  end)

  it("recovers sparse sources", function()
    assert.is_true(worst_recovery(truth, sources) > 0.99)
  end)

  it("recovers flat sources among sparse ones", function()
    local mixed = st.cat({ sparse(2500, 2), st.rand({ 2500, 2 }, 5) }, 2)
    local data = mix(mixed, 2)
    local result = fit({ filters = 4 }, data)
    assert.is_true(result.report.converged)
    assert.is_true(worst_recovery(mixed, fastica.sources(data, result.weights)) > 0.99)
  end)

  it("gives filters that ignore brightness and whose sources are white", function()
    assert.same({ 6, 2, 3, 3 }, learned.weights:shape())
    assert.equal(device, learned.weights:device())
    assert_close(learned.weights:reshape(6, -1):sum(2), st.zeros(6), 1e-5)
    assert_close(sources:transpose():matmul(sources) / 2500, fastica.identity(6), 1e-4)
  end)

  it("gives a basis that rebuilds the patches from their sources", function()
    local rebuilt = sources:matmul(learned.basis:to("cpu"):reshape(6, -1))
    assert_close(rebuilt, fastica.centre(patches))
  end)

  it("reports what a plain FastICA step finds", function()
    local report = learned.report
    assert.is_true(report.converged and report.passes < 20)
    assert.is_true(fastica.change(sources) <= 1e-4)
    assert_close(report.change, fastica.change(sources), 2e-6)
    assert_close(report.log_cosh, fastica.log_cosh(sources), 1e-5)
    assert_close(report.variance, 1, 1e-6)
  end)

  it("keeps the directions of most variance", function()
    local result = fit({ filters = 2, iterations = 1 }, patches)
    local kept =
      fastica.sources(patches, result.weights):matmul(result.basis:to("cpu"):reshape(2, -1))
    local share = (kept ^ 2):sum() / (fastica.centre(patches) ^ 2):sum()
    assert_close(result.report.variance, share, 1e-5)
    assert.is_true(share > 0.5 and share < 0.9)
  end)

  ---Two plain steps must be one plain step on from the first.
  local function assert_plain_step(filters, data)
    local first = fit({ filters = filters, iterations = 1 }, data)
    local second = fit({ filters = filters, iterations = 2 }, data)
    local before = fastica.sources(data, first.weights)
    local expected = fastica.step(before):matmul(first.weights:to("cpu"):reshape(filters, -1))
    assert_close(second.weights:reshape(filters, -1), expected, 1e-3 * expected:abs():max())
    assert_close(first.report.log_cosh, fastica.log_cosh(before), 1e-5)
    assert_close(first.report.change, fastica.change(before), 1e-3)
  end

  it("takes exactly `iterations` plain steps, with no warning", function()
    local warnings = support.warnings(function()
      assert_plain_step(6, patches)
      assert_plain_step(19, mix(sparse(1100, 19), 4))
    end)
    assert.equal("", warnings)
  end)

  if device == "cpu" then
    it("takes the same steps when a part of the patches is several blocks", function()
      assert_plain_step(260, mix(sparse(2040, 260), 14))
    end)

    it("gives the same filters on any number of threads", function()
      local threads = st.threads()
      finally(function()
        st.threads(threads)
      end)
      for _, count in ipairs { 1, 3 } do
        st.threads(count)
        assert_close(fit({ filters = 6 }, patches).weights, learned.weights, 1e-5)
      end
    end)

    it("starts elsewhere with another seed", function()
      local other = fit({ filters = 6 }, patches, 2)
      assert.is_true((other.weights - learned.weights):abs():max() > 0.01)
    end)

    it("does not depend on the scale of the patches", function()
      for _, scale in ipairs { 1e-8, 1e8 } do
        assert_close(fit({ filters = 6 }, patches * scale).weights * scale, learned.weights)
      end
    end)

    it("reaches a tighter tolerance", function()
      assert.is_true(fit({ filters = 6, tolerance = 1e-7 }, patches).report.change <= 1e-7)
    end)

    it("gives up, and says so, once rounding hides what is left to gain", function()
      local warnings = support.warnings(function()
        local report = fit({ filters = 6, tolerance = 1e-30, max_passes = 1000 }, patches).report
        assert.is_true(not report.converged and report.passes < 1000)
      end)
      support.assert_mentions(warnings, "did not converge", "raise tolerance")
    end)
  end

  it("warns of a fit that runs out of passes, and still gives white sources", function()
    local result
    local warnings = support.warnings(function()
      result = fit({ filters = 6, max_passes = 1 }, patches)
    end)
    support.assert_mentions(warnings, "did not converge", "raise max_passes")
    assert.same({ false, 1 }, { result.report.converged, result.report.passes })
    local found = fastica.sources(patches, result.weights)
    assert_close(found:transpose():matmul(found) / 2500, fastica.identity(6), 1e-4)
  end)
end)
