---`striate encode`: the features of a folder or a list of images, with no Lua to write.
local argparse = require "argparse"
local errors = require "striate.errors"
local file = require "striate.image.file"
local lfs = require "lfs"
local option = require "striate.option"
local ranks = require "striate.ranks"
local shard_folder = require "striate.shards.folder"
local st = require "striate"
local storage = require "striate.storage"
local variables = require "striate.storage.variables"

-- Whether each format of output always has room for names and labels.
local HOLDS_NAMES =
  { [".npz"] = true, [".mat"] = true, [".shards"] = true, [".csv"] = false, [".npy"] = false }
local LISTS = { [".csv"] = true, [".tsv"] = true, [".txt"] = true }

local PRESETS = variables.names(st.presets)

local EXAMPLES = [[
Examples:
  striate encode --preset stereo --save-model stereo.striate pairs -o features.mat
  striate encode --model stereo.striate --stage C1 list.csv -o features.npz
  mpirun -n 8 striate encode --mpi --model stereo.striate pairs -o features.shards]]

---@param setting string such as templates=64 or range=-4,12
---@return { name: string, value: any }? setting, string? problem
local function parse_setting(setting)
  local name, text = setting:match "^([%w_]+)=(.+)$"
  if not name then
    return nil, ("--set takes NAME=VALUE, as in templates=64, not '%s'"):format(setting)
  end
  local values = {}
  for word in text:gmatch "[^,]+" do
    values[#values + 1] = word ~= "false" and (word == "true" or tonumber(word) or word)
  end
  return { name = name, value = #values > 1 and values or values[1] }
end

---@param words string[]
---@return table<string, any>
local function parse(words)
  local purpose = "Writes a row of features for each image or pair."
  local parser = argparse("striate encode", purpose, EXAMPLES):help_max_width(100)
  local function add(name, value, help)
    return parser:option(name, help):argname(value)
  end

  parser:argument("images", "a folder, flat or with a subfolder for each class, or a .csv list")
  add(
    "-o --output",
    "OUT",
    ".npz, .mat or a .shards folder, with names and labels; or .csv or .npy"
  ):count(1)
  parser:mutex(
    add("--model", "FILE", "a fitted model, as a .striate file"),
    add("--preset", "NAME", "a model to fit on the images: " .. table.concat(PRESETS, ", "))
  )
  local set = add("--set", "NAME=VALUE", "an option of the preset, as in templates=64")
  set:count("*"):convert(parse_setting)
  add("--seed", "N", "for fitting the preset (default: 1)"):convert(tonumber)
  add("--save-model", "FILE", "keep the fitted preset, to use with --model")
  add("--stage", "NAME", "the layer to stop at (default: the last)")
  parser:flag("--pairs", "read stereo pairs, as a model that was fitted on pairs does anyway")
  parser:mutex(
    parser:flag("--side-by-side", "read pairs that have both eyes in one image, the left first"),
    parser:flag("--crossed", "the same, with the right eye first")
  )
  add("--gap", "N", "columns between the eyes, or auto for 1 if the width is odd")
  add("--page", "N", "which page of TIFF files that have several"):convert(tonumber)
  local on_error =
    add("--on-error", "ACTION", "stop (the default) or skip, at a file that cannot be read")
  on_error:choices { "stop", "skip" }
  parser:flag("--color", "read red, green and blue instead of grey")
  parser:flag("--with-names", "give a .csv a header, and columns of names and labels")
  add("--shard-size", "N", "rows in each file of a .shards folder"):convert(tonumber)
  -- The command has applied the rest already.
  add("--threads", "N", "how many to use (default: all usable cores)")
  add("--device", "NAME", "cpu or cuda (default: cpu)")
  parser:flag("--mpi", "share the work among the processes that mpirun or srun starts")
  parser:flag("--no-mpi", "let each of those processes run on its own")

  local succeeded, request = parser:pparse(words)
  if not succeeded then
    errors.raise("%s; see striate encode --help", (request:gsub("\n", "; ")))
  end
  request.output = request.output:gsub("(%.shards)/+$", "%1") -- as a shell completes it
  request.is_sharded = storage.extension(request.output) == ".shards"
  return request
end

---@param request table<string, any>
---@return boolean
local function writes_names(request)
  return request.with_names or HOLDS_NAMES[storage.extension(request.output)]
end

---@param request table<string, any>
local function check_request(request)
  local extension = storage.extension(request.output)
  if not (request.model or request.preset) then
    errors.raise("give --model FILE, or --preset with one of %s", table.concat(PRESETS, ", "))
  elseif request.preset and not st.presets[request.preset] then
    errors.raise(
      "there is no preset '%s'; %s",
      request.preset,
      errors.suggest(request.preset, PRESETS)
    )
  elseif request.model and (request.save_model or request.seed or #request.set > 0) then
    errors.raise "--set, --seed and --save-model go with --preset; --model is used as it is"
  elseif HOLDS_NAMES[extension] == nil then
    errors.raise("the output '%s' must end in .npz, .mat, .csv, .npy or .shards", request.output)
  elseif
    request.shard_size and not (request.is_sharded and option.is_count(request.shard_size))
  then
    errors.raise "--shard-size takes a whole number above 0, and an output that ends in .shards"
  elseif request.with_names and extension == ".npy" then
    errors.raise "a .npy has no room for names; use .npz, .mat or .csv"
  elseif request.gap and not (request.side_by_side or request.crossed) then
    errors.raise "--gap goes with --side-by-side or --crossed"
  end
  local model_file = request.model or request.save_model
  if model_file and storage.extension(model_file) ~= ".striate" then
    errors.raise("the model file '%s' must end in .striate", model_file)
  end
end

---@param request table<string, any>
---@param needs_pairs boolean
---@return striate.Dataset
local function read_images(request, needs_pairs)
  local path = file.path(request.images)
  local options = {
    color = request.color,
    page = request.page,
    on_error = request.on_error,
    side_by_side = request.crossed and "crossed" or request.side_by_side,
    gap = tonumber(request.gap) or request.gap,
  }
  if lfs.attributes(path, "mode") ~= "file" then
    return ((needs_pairs or options.side_by_side) and st.dataset.stereo or st.dataset.folder)(
      path,
      options
    )
  elseif not LISTS[storage.extension(path)] then
    errors.raise("'%s' is neither a folder nor a .csv list of images", path)
  end
  local data = st.dataset.csv(path, options)
  if needs_pairs and data.eyes == 1 then
    errors.raise("the model takes pairs, so '%s' needs the columns left and right", path)
  end
  return data
end

---What is the same under every name and link of a file.
---@param path string
---@return string? nil if there is no such file
local function identity(path)
  local facts = lfs.attributes(file.path(path)) --[[@as table?]]
  return facts and ("%.0f:%.0f"):format(facts.dev, facts.ino)
end

---@param output string
---@param inputs string[]
local function check_is_no_input(output, inputs)
  local replaced = identity(output)
  for _, input in ipairs(replaced and inputs or {}) do
    if identity(input) == replaced then
      errors.raise("writing '%s' would destroy the input '%s'; choose another name", output, input)
    end
  end
end

---@param request table<string, any>
---@param data striate.Dataset
---@return striate.Model unfitted
local function make_preset(request, data)
  local options = {}
  for _, setting in ipairs(request.set) do
    options[setting.name] = setting.value
  end
  if request.preset == "stereo" and options.range == nil then
    local succeeded, low, high = pcall(st.eval.disparity_range, data)
    if not succeeded then
      errors.raise("%s; or give it, as in --set range=-4,12", low)
    end
    options.range = { low, high }
    io.stderr:write(("found disparities from %d to %d\n"):format(low, high))
  end
  return st.presets[request.preset](options)
end

---@param request table<string, any>
---@param data striate.Dataset
---@return striate.Model model, striate.Tensor? features if the fit gives them
local function fit_preset(request, data)
  local model, features = make_preset(request, data), nil
  if request.stage then
    model:layer(request.stage) -- an unknown name is refused before the work
  end
  if request.stage or request.is_sharded then
    model:fit(data, { seed = request.seed })
  else
    features = model:fit_encode(data, { seed = request.seed })
  end
  if request.save_model then
    st.save(request.save_model, model)
  end
  return model, features
end

---@param request table<string, any>
local function check_outputs(request)
  for _, output in ipairs { request.output, request.save_model } do
    check_is_no_input(output, { request.images, request.model })
    if output == request.output and request.is_sharded then
      ranks.on_first("striate encode", shard_folder.check, file.path(output))
    else
      st.check_writable(output)
    end
  end
end

---@param request table<string, any>
---@param data striate.Dataset
local function check_images(request, data)
  for _, output in ipairs { request.output, request.save_model } do
    check_is_no_input(output, data.paths)
  end
  for _, name in ipairs(writes_names(request) and data.names or {}) do
    variables.check_text(name, "the name of an image")
  end
end

---@param request table<string, any>
---@param data striate.Dataset
---@param features striate.Tensor
local function save(request, data, features)
  local named = { features = features, names = data.names, labels = data.labels }
  if not writes_names(request) then
    st.save(request.output, features)
  elseif storage.extension(request.output) == ".csv" then
    local columns = data.labels and { "names", "labels", "features" } or { "names", "features" }
    st.save(request.output, named, { columns = columns })
  else
    st.save(request.output, named)
  end
  io.stderr:write(
    ("wrote %d x %d features to %s\n"):format(data.size, features:size(2), request.output)
  )
end

---@param request table<string, any>
---@param data striate.Dataset
---@param model striate.Model
local function write_shards(request, data, model)
  local options = { stage = request.stage, size = request.shard_size }
  local shards, kept = model:encode_shards(data, request.output, options)
  local earlier = kept > 0 and (", of which an earlier run had finished %d"):format(kept) or ""
  io.stderr:write(("wrote %s%s\n"):format(shards, earlier))
end

---@param words string[] those after `encode`
return function(words)
  local request = parse(words)
  check_request(request)

  local model = request.model and st.load(request.model)
  local eyes = (request.pairs or request.preset == "stereo") and 2 or model and model.eyes
  check_outputs(request) -- first, as skipping decodes every image
  local data = read_images(request, eyes == 2)
  check_images(request, data)
  if eyes == 1 and data.eyes == 2 then
    errors.warn "the model was fitted on single images, so only the left ones are read"
    data = data:mono()
  end
  local features
  if not model then
    model, features = fit_preset(request, data)
  end
  if request.is_sharded then
    write_shards(request, data, model)
  else
    save(request, data, features or model:encode(data, { stage = request.stage }))
  end
end
