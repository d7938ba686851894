local lfs = require "lfs"
local mpi = require "spec.ranks.support"
local st = require "striate"
local support = require "spec.support"

local assert_ended, assert_succeeded = mpi.assert_ended, mpi.assert_succeeded

local FLAT = "local model = st.model { st.Flatten {} } "

describe("without MPI", function()
  it("there is one rank, and st.once only calls its function", function()
    assert.same({ 0, 1 }, { st.rank, st.ranks })
    assert.same({ 3, print }, { st.once(select, 2, 1, 3, print) })
    support.assert_refused(function()
      st.once(3)
    end, "st.once takes a function")
  end)

  it("several processes are refused, unless they are meant to run apart", function()
    for _, variable in ipairs { "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS" } do
      local result = support.run { "-e", "print 'ran'", environment = { [variable] = "4" } }
      assert_ended(result, "4 processes were started", "add --mpi", "--no-mpi")
    end
    local environment = { SLURM_STEP_NUM_TASKS = "4" }
    local result = support.run { "--no-mpi", "-e", "print 'ran'", environment = environment }
    assert.equal("ran\n", assert_succeeded(result))
    environment.SLURM_PTY_PORT = "1"
    assert_succeeded(support.run { "-e", "", environment = environment })
  end)

  it("--mpi says how to get the plug-in, or why it cannot be loaded", function()
    local folder = support.temporary_folder()
    local code = ("require('striate.build').library = %q"):format(folder .. "/libstriate.so")
    local start = "require 'striate.native' "
      .. code
      .. " require('striate.cli.job').start{mpi=true}"
    assert_ended(support.run { "-e", start }, "MPI plug-in", "libopenmpi-dev", "scripts/setup")
    support.write_file(folder .. "/libstriate-mpi.so", "no library")
    assert_ended(support.run { "-e", start }, "cannot be loaded", folder)
  end)

  it("--mpi refuses to read a script or entries from the input", function()
    for _, last in ipairs { "--mpi", "-i", "-" } do
      assert_ended(support.run { "--mpi", last, input = "print(1)" }, "only one rank could read")
    end
  end)
end)

mpi.describe(describe, pending, "under mpirun", function()
  it("rank 0 alone prints and saves, and st.once gives its results to all", function()
    local folder = support.temporary_folder()
    local script = [[
      print "once" io.write "only\n" if st.rank > 0 then io.stderr:write "unseen" end
      local a, b, c = st.once(function(x)
        return st.rank + x, nil, { t = st.ones(2, 3):transpose(), st.zeros(0), [false] = "no" }
      end, 7)
      assert(a == 7 and b == nil and c.t:equal(st.ones(3, 2)) and c[1]:count() == 0 and c[false])
      for round = 1, 3 do
        st.save("own.npy", st.full({ 1 }, 10 * round + st.rank))
        assert(st.load("own.npy"):item() == 10 * round)
      end
      st.image.write("own.png", st.full({ 2, 2 }, st.rank))
      assert(st.image.read("own.png"):max() == 0)
      if st.rank == 0 then st.save("alone.npy", st.ones(1)) end
      assert(not pcall(st.save, "nowhere/x.npy", st.ones(1)))
      assert(select(2, pcall(st.once, function() return print end)):find "cannot pass between")
      io.open("rank " .. st.rank .. " of " .. st.ranks, "w"):close()
      os.exit(0)]]
    assert.equal("once\nonly\n", assert_succeeded(mpi.script(2, script, folder)))
    for _, name in ipairs { "alone.npy", "rank 0 of 2", "rank 1 of 2" } do
      assert(lfs.attributes(folder .. "/" .. name))
    end
  end)

  it("an error on one rank ends the job with that rank's message", function()
    local result = mpi.script(2, "if st.rank == 1 then error 'mine' end st.once(print)")
    assert_ended(result, "script.lua:1: mine (on rank 1, at ")
  end)
end)

mpi.describe(describe, pending, "under mpirun #slow", function()
  it("one, two and three ranks give the bits that one process does", function()
    local function outputs(count)
      local folder = support.temporary_folder()
      local command = { support.root .. "/spec/ranks/experiment.lua", folder = folder }
      return {
        assert_succeeded(count and mpi.run(count, command) or support.run(command)),
        support.read_file(folder .. "/results.npz"),
        support.read_file(folder .. "/stereo.striate"),
      }
    end
    local expected = outputs()
    assert.matches("2 refused\n.*true\n$", expected[1])
    for count = 1, 3 do
      local found = outputs(count)
      assert.equal(expected[1], found[1])
      assert(expected[2] == found[2] and expected[3] == found[3], count .. " ranks differ")
    end
  end)

  it("each image is encoded once, a layer fitted once, and a figure drawn once", function()
    local script = [[
      local seen, fits = 0, 0
      local Count = st.layer.define {
        name = "Count",
        fit = function() fits = fits + 1 return {} end,
        forward = function(_, map) seen = seen + 1 return map end,
      }
      st.model({ Count {}, st.PCA { dims = 2 } }):fit_encode(st.rand({ 20, 2, 2 }, 1))
      assert(fits == 1 - st.rank and seen == 10 + st.rank, seen) -- rank 1 also lays out item 1
      st.show(st.ones(2, 2), "shown" .. st.rank .. ".png")
      st.plot.bars({ 1, 2 }, "bars" .. st.rank .. ".svg")]]
    local folder = support.temporary_folder()
    assert_succeeded(mpi.script(2, script, folder, { STRIATE_THREADS = "1" }))
    for _, name in ipairs { "shown%d.png", "bars%d.svg" } do
      assert(lfs.attributes(folder .. "/" .. name:format(0)))
      assert.is_nil((lfs.attributes(folder .. "/" .. name:format(1))))
    end
  end)

  it("a rank gets its share of the cores, and rank 0 all while the others sleep", function()
    local script = [[
      local ffi = require "ffi"
      ffi.cdef "int usleep(unsigned);"
      local start = os.clock()
      local all = st.once(function() ffi.C.usleep(300000) return st.threads() end)
      assert(os.clock() - start < 0.1, "it spun")
      print(st.threads(), all)]]
    local cores =
      tonumber(support.run({ program = "env", "-u", "OMP_NUM_THREADS", "nproc" }).output)
    local command = { "env", "-u", "OMP_NUM_THREADS", support.striate, "--mpi", "-e", script }
    local function threads(...)
      local words = { ... }
      for _, word in ipairs(command) do
        words[#words + 1] = word
      end
      words.environment = { STRIATE_THREADS = "" }
      return assert_succeeded(mpi.launch(words))
    end
    assert.equal(("%d\t%d\n"):format(cores, cores), threads("-n", "1"))
    assert.equal(
      ("%d\t%d\n"):format(math.ceil(cores / 2), cores),
      threads("-n", "2", "--oversubscribe")
    )
    assert.equal("1\t1\n", threads("-n", "1", "--bind-to", "hwthread"))
    assert.equal("1\t1\n", assert_succeeded(mpi.run(2, { "--threads", "1", "-e", script })))
  end)

  it("a rank sees one card, by its number on the node", function()
    local script = [[
      assert(os.getenv "CUDA_VISIBLE_DEVICES" == ({ "4", "GPU-b", "4" })[st.rank + 1])
      print "chosen"]]
    local result = mpi.script(3, script, nil, { CUDA_VISIBLE_DEVICES = "4,GPU-b" })
    assert.equal("chosen\n", assert_succeeded(result))
  end)

  it("ranks with different images or models are refused", function()
    local script = FLAT
      .. [[
      local same = st.rand({ 5, 2, 2 }, 1)
      local function report(work, ...) print(select(2, pcall(work, ...))) end
      report(model.encode, model, same:narrow(1, 1, 3 + st.rank))
      report(model.fit, model, st.dataset.tensors(same):select { 1, 2 + st.rank })
      report(model.encode, model, st.rand({ 5, 2, 2 }, st.rank))
      model = st.model { st.ICA { weights = st.rand({ 1, 1, 1, 1 }, st.rank) } }
      report(model.encode, model, same)]]
    support.assert_mentions(
      assert_succeeded(mpi.script(2, script)),
      "ranks 0 and 1 see different images: 3 and 4 of them",
      "their names, labels or order differ",
      "different images: '1' differs",
      "ranks 0 and 1 have different models"
    )
  end)

  it("a bad file in one rank's share ends the job", function()
    local folder = support.temporary_folder()
    for i = 1, 6 do
      st.image.write(("%s/%d.png"):format(folder, i), st.rand({ 4, 4 }, i))
    end
    support.write_file(folder .. "/5.png", "no image")
    local result = mpi.script(2, FLAT .. "model:encode(st.dataset.folder '.')", folder)
    assert_ended(result, "script.lua:1: ", "5.png", "(on rank 1, at ")
  end)

  it("ranks divide the search for files to skip", function()
    local folder = support.temporary_folder()
    for i = 1, 3 do
      st.image.write(("%s/%d.png"):format(folder, i), st.rand({ 4, 4 }, i))
    end
    local script = [[
      local paths = { "none.png", "1.png", "2.png", "script.lua", "3.png" }
      local data = st.dataset.files(paths, nil, { on_error = "skip" })
      print(table.concat(data.names, " "), #data.skipped, model:encode(data):size(1))]]
    local result = mpi.script(2, FLAT .. script, folder)
    assert.equal("1.png 2.png 3.png\t2\t3\n", result.output)
    assert.equal(mpi.script(nil, FLAT .. script, folder).errors, result.errors)
  end)

  it("an error on every rank is reported once", function()
    assert_ended(mpi.script(3, "st.S1 { orientation = 1 }"), "did you mean 'orientations'?\n")
  end)

  it("a failed rank does not wait for one that never comes", function()
    local result = mpi.script(2, "while st.rank == 1 do end error 'stop'")
    assert_ended(result, "script.lua:1: stop\n")
  end)

  it("ranks that part ways end the job", function()
    local result = mpi.script(2, FLAT .. "if st.rank == 0 then model:encode(st.ones(2, 2, 2)) end")
    assert_ended(result, "model:encode at script.lua:1", "rank 1 to the end", "st.once")
  end)

  it("os.exit on one rank gives the job its status", function()
    local result = mpi.script(2, "if st.rank == 1 then os.exit(7) end st.once(print)")
    assert.equal(7, result.status)
    support.assert_mentions(result.errors, "status 7 (on rank 1")
  end)

  it("processes that MPI does not join are refused", function()
    local result = mpi.launch {
      "-n",
      "1",
      "env",
      "OMPI_COMM_WORLD_SIZE=2",
      support.striate,
      "--mpi",
      "-e",
      "print 'ran'",
    }
    assert_ended(result, "MPI does not join them", "srun --mpi=pmix")
  end)

  it("a tensor passes whole that takes several messages", function()
    local script = [[
      local count = 2 ^ 22 + 3
      local t = st.once(function()
        local made = st.zeros(count)
        made[1], made[2 ^ 22], made[2 ^ 22 + 1], made[count] = 1, 2, 4, 8
        return made
      end)
      assert(t:sum() == 15 and t[2 ^ 22 + 1] == 4 and t[count] == 8)]]
    assert_succeeded(mpi.script(2, script))
  end)

  it("a run of shards that is killed goes on with other ranks, and repeats none", function()
    local folder = support.temporary_folder()
    local script = [[
      local images = st.arange(1, 24):reshape(24, 1, 1)
      local log = io.open("log", "a")
      log:setvbuf "line"
      local note = st.Lambda(function(activity)
        if activity:item() == tonumber(os.getenv "FATAL") then os.execute "kill -KILL $PPID" end
        log:write(activity:item(), "\n")
        return 2 * activity
      end)
      print(select(2, st.model({ note }):encode_shards(images, "out", { size = 2 })))]]
    assert.not_equal(0, mpi.script(3, script, folder, { FATAL = "16" }).status)
    local finished = {}
    for shard = 1, 12 do
      finished[shard] = lfs.attributes(("%s/out/%06d.npy"):format(folder, shard), "ino")
    end
    assert(finished[6] and not finished[8] and not finished[10])
    os.remove(folder .. "/log")

    assert.matches("^[678]\n$", assert_succeeded(mpi.script(2, script, folder)))
    for item in support.read_file(folder .. "/log"):gmatch "%d+" do
      local shard = math.ceil(item / 2)
      assert(shard == 1 or not finished[shard], item .. " was repeated") -- 1 tests the Lambda
    end
    for shard, inode in pairs(finished) do
      assert.equal(inode, lfs.attributes(("%s/out/%06d.npy"):format(folder, shard), "ino"))
    end
    support.assert_identical(st.shards(folder .. "/out"):rows(), 2 * st.arange(1, 24):unsqueeze(2))
  end)

  it("striate encode takes --mpi among its own options", function()
    local folder = support.temporary_folder()
    for i = 1, 3 do
      st.image.write(("%s/%d.png"):format(folder, i), st.rand({ 4, 4 }, i))
    end
    local model = st.model { st.Flatten {} }
    st.save(folder .. "/flat.striate", model)
    local line = "%s encode --mpi --model flat.striate . -o out.npz"
    local command = line:format(support.quote(support.striate))
    local result = mpi.launch { "--oversubscribe", "-n", "2", "sh", "-c", command, folder = folder }
    assert.same({ 0, "wrote 3 x 16 features to out.npz\n" }, { result.status, result.errors })
    local expected = model:encode(st.dataset.folder(folder))
    support.assert_identical(st.load(folder .. "/out.npz").features, expected)
  end)
end)
