local st = require "striate"

---Overlapping clusters away from the origin, in columns of unequal spread. Gives the rows, and
---labels from 1 to #sizes, of which class c has sizes[c].
return function(sizes, columns, seed)
  local labels = {}
  for turn = 1, math.max(unpack(sizes)) do
    for class, size in ipairs(sizes) do
      labels[#labels + 1] = turn <= size and class or nil
    end
  end
  local centres = st.randn({ #sizes, columns }, seed) * (1.5 / math.sqrt(columns))
  local noise = st.randn({ #labels, columns }, seed + 1000)
  return (centres:index(1, labels) + noise) / st.arange(columns):sqrt() + 3, labels
end
