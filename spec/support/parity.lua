---Compares the engine's map layers with their plain versions, on every device.
local assertions = require "spec.support.assertions"
local busted = require "busted"
local maps = require "spec.plain.maps"
local pooling = require "spec.plain.pooling"
local st = require "striate"

local parity = {}

---Describes `body` once for each device, which is the default device meanwhile.
---@param subject string
---@param body fun(device: string)
function parity.on_each_device(subject, body)
  for _, device in ipairs(st.devices()) do
    busted.describe(("%s on #%s"):format(subject, device), function()
      local before = st.device()
      busted.setup(function()
        st.device(device)
      end)
      busted.teardown(function()
        st.device(before)
      end)
      body(device)
    end)
  end
end

---The engine's form of a plain map, on the default device.
function parity.to_engine(plain)
  return st.map(maps.each_level(plain, 1, function(level)
    return {
      spacing = level.spacing,
      activity = st.tensor(level.activity):to(st.device()),
      disparity = level.disparity and st.tensor(level.disparity):to(st.device()),
    }
  end))
end

function parity.to_plain(map)
  return maps.each_eye({ left = true, right = map.eyes == 2 or nil }, function(_, eye)
    return maps.list(map.levels, function(level)
      local disparity = map:disparity(level, eye)
      return {
        spacing = map:spacing(level),
        activity = map:activity(level, eye):totable(),
        disparity = disparity and disparity:totable(),
      }
    end)
  end)
end

---One field of every level, by eye and level.
local function gather(plain, field)
  local eyes = maps.each_level(plain, 1, function(level)
    return level[field]
  end)
  return { eyes.left, eyes.right }
end

---Compares a map or a vector with its plain form, within the models' tolerances.
function parity.assert_agrees(result, expected)
  if st.is_tensor(result) then
    return assertions.assert_close(result, expected)
  end
  local actual = parity.to_plain(result)
  assertions.assert_close(gather(actual, "spacing"), gather(expected, "spacing"), 1e-6)
  assertions.assert_close(gather(actual, "activity"), gather(expected, "activity"))
  local disparity = gather(expected, "disparity")
  assertions.assert_close(gather(actual, "disparity"), disparity, assertions.DISPARITY)
end

---Runs a layer on a plain map.
function parity.run(layer, plain)
  return layer(parity.to_engine(plain))
end

---Makes a check that a layer and its plain version agree, which gives the layer's result.
---@param type string
---@param plain_version fun(map: table, options: table): table
---@return fun(options: table, input: table): any
function parity.checker(type, plain_version)
  return function(options, input)
    local result = parity.run(st[type](options), input)
    parity.assert_agrees(result, plain_version(input, options))
    return result
  end
end

---What `encode` plans, fuses and batches must be what `forward` computes one layer at a time.
---@param model table fitted
---@param images table a dataset, whose last item is compared
---@param range number that of the model's disparity layers
function parity.assert_plan_agrees(model, images, range)
  local stages = model:forward(images:get(images.size))
  for _, layer in ipairs(model.layers) do
    local expected = stages[layer.name]
    if not st.is_tensor(expected) then
      local gain = expected:disparity(1) and 10 / range or 1
      expected = pooling.Flatten(parity.to_plain(expected), { gain = gain })
    end
    local rows = model:encode(images, { stage = layer.name })
    local tolerance = { absolute = 1e-4, relative = 1e-3, outliers = 0.001 }
    assertions.assert_close(rows[images.size], expected, tolerance)
  end
end

return parity
