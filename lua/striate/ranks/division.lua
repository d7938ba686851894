---Divides the items of a dataset among the ranks.
local digest = require "striate.digest"
local errors = require "striate.errors"
local ranks = require "striate.ranks"
local runtime = require "striate.runtime"

local division = {}

---Ranks meet after so many, which bounds the time until all hear of an error.
local ITEMS_A_THREAD = 128

---@class striate.SharedWork
---@field [1] string the call, for messages
---@field data striate.Dataset
---@field pipeline? striate.Pipeline that all ranks must have
---@field expects_faults? boolean whether some images may be unreadable

---What a rank is about to work on. Reading every image on every rank would undo the gain.
---@param shared striate.SharedWork
---@return table
local function summary_of(shared)
  local data, samples = shared.data, {}
  local sampled = shared.expects_faults and {} or { 1, math.ceil(data.size / 2), data.size }
  for i, index in ipairs(sampled) do
    samples[i] = { name = data.names[index], digest = digest.images(data, index, 1) }
  end
  return {
    size = data.size,
    list = digest.of { data.eyes, data.names, data.labels },
    samples = samples,
    model = shared.pipeline and digest.model(shared.pipeline),
    threads = runtime.threads(),
  }
end

---@param first table rank 0's summary
---@param other table
---@param rank integer
local function check_same(first, other, rank)
  local images = ("ranks 0 and %d see different images: "):format(rank)
  local advice = "; every node needs the same files, and the script the same seeds"
  if other.size ~= first.size then
    errors.raise("%s%d and %d of them%s", images, first.size, other.size, advice)
  elseif other.list ~= first.list then
    errors.raise("%stheir names, labels or order differ%s", images, advice)
  elseif other.model ~= first.model then
    errors.raise("ranks 0 and %d have different models%s", rank, advice)
  end
  for i, sample in ipairs(first.samples) do
    if other.samples[i].digest ~= sample.digest then
      errors.raise("%s'%s' differs%s", images, sample.name, advice)
    end
  end
end

---Refuses to go on unless all ranks have the same images, and the same model if one is given.
---@param shared striate.SharedWork
---@return integer[] threads of each rank, from 1
function division.agree(shared)
  if not ranks.are_together() then
    return { runtime.threads() }
  end
  local summaries = ranks.gather(shared[1], function()
    return summary_of(shared)
  end)
  local threads = {}
  for i, summary in ipairs(summaries) do
    check_same(summaries[1], summary, i - 1)
    threads[i] = summary.threads
  end
  return threads
end

---Calls `work` on each rank for runs of items, as many as its share of the threads. Every rank's
---`take` is given all the results, in the dataset's order.
---@param shared striate.SharedWork
---@param work fun(first: integer, count: integer): any
---@param take fun(result: any, first: integer)
function division.run(shared, work, take)
  local data = shared.data
  if not ranks.are_together() then
    take(work(1, data.size), 1)
    return
  end
  local threads_before = { 0 } -- each rank, and then in all
  for i, threads in ipairs(division.agree(shared)) do
    threads_before[i + 1] = threads_before[i] + threads
  end
  local all_threads = threads_before[ranks.count + 1]
  for start = 1, data.size, ITEMS_A_THREAD * all_threads do
    local round = math.min(ITEMS_A_THREAD * all_threads, data.size - start + 1)
    local function first_of(rank)
      return start + math.ceil(round * threads_before[rank + 1] / all_threads)
    end
    local results = ranks.gather(shared[1], function(rank)
      local count = first_of(rank + 1) - first_of(rank)
      return count > 0 and work(first_of(rank), count)
    end)
    for i, result in ipairs(results) do
      if result then
        take(result, first_of(i - 1))
      end
    end
  end
end

return division
