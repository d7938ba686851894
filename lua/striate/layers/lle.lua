local Tensor = require "striate.tensor"
local errors = require "striate.errors"
local ffi = require "ffi"
local layer = require "striate.layer"
local native = require "striate.native"
local option = require "striate.option"

local C = native.C

local SOLVERS = {
  auto = C.ST_SOLVER_AUTO,
  cholesky = C.ST_SOLVER_CHOLESKY,
  matrix_free = C.ST_SOLVER_MATRIX_FREE,
}

---@param self striate.Layer
---@return ffi.cdata*
local function engine_options(self)
  local solver = SOLVERS[self.solver]
  return ffi.new(
    "st_lle_options",
    self.dims,
    self.neighbors,
    self.regularizer,
    solver,
    self.iterations
  )
end

---@param self striate.Layer
---@param outcome table an `st_lle_report`
local function warn_of_faults(self, outcome)
  if not outcome.converged then
    errors.warn(
      "the coordinates did not converge in %d iterations; raise iterations or regularizer",
      outcome.iterations
    )
  end
  if outcome.closed_groups > 1 then
    errors.warn(
      "%d groups of rows have no neighbour outside their own, so each collapses to a point in "
        .. "the first %d of the coordinates; use neighbors above %d",
      outcome.closed_groups,
      math.min(outcome.closed_groups - 1, self.dims),
      self.neighbors
    )
  end
end

return layer.declare {
  type = "LLE",
  help = "Gives coordinates in which each row keeps its place among its neighbours.",
  input = "vector",
  output = "vector",
  options = {
    dims = option.count(20, "how many coordinates"),
    neighbors = option.count(48, "rows from which each row is rebuilt"),
    regularizer = option.number(1e-3, "times its trace is added to each local Gram diagonal"),
    solver = option.choice({ "auto", "cholesky", "matrix_free" }, "changes only time and memory"),
    iterations = option.count(200, "the most steps of the eigensolver"),
  },

  learns = { "points", "coordinates" },

  check = function(self)
    native.call("st_lle_check", engine_options(self))
  end,

  fit = function(self, rows)
    local outcome = ffi.new "st_lle_report" --[[@as table]]
    local points, coordinates, eigenvalues, embedded =
      native.create_several("st_tensor", 4, "st_lle_fit", rows, engine_options(self), outcome)
    warn_of_faults(self, outcome)
    local learned = {
      points = Tensor.wrap(points),
      coordinates = Tensor.wrap(coordinates),
      eigenvalues = Tensor.wrap(eigenvalues),
      report = {
        converged = outcome.converged,
        iterations = outcome.iterations,
        solver = outcome.solver == SOLVERS.cholesky and "cholesky" or "matrix_free",
      },
    }
    return learned, Tensor.wrap(embedded)
  end,

  apply = function(self, rows)
    return Tensor.result("st_lle_apply", rows, engine_options(self), self.points, self.coordinates)
  end,
}
