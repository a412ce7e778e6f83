# Rules for reading sizes and values, and for the interpreter's arithmetic on them.

onnx_rule("size", function(self, dim = NULL) {
  if (is.null(dim)) self$shape else size_along(self, dim)
})
onnx_rule("dim", function(self) rank_of(self))
onnx_rule("numel", function(self) element_count(self))
onnx_rule("len", function(a = NULL, t = NULL) if (is.null(t)) length(a) else size_along(t, 0))

# A size that Python's tracer has made a tensor is still that size.
onnx_rule("NumToTensor", free = "a", function(a, dtype) {
  replace(onnx_operand(a, dtype), "number", list(a))
})
onnx_rule("Int", function(a) a$number %||% number_in(a, "int"))
onnx_rule("Float", function(a) number_in(a, "float"))
onnx_rule("Bool", function(a) number_in(a, "bool"))

are_equal_sizes <- function(a, b) {
  if (length(a) == length(b)) Reduce(`&`, Map(`==`, a, b), TRUE) else FALSE
}

# For nodes without a tensor. They take their arguments by position.
number_rules <- list(
  add = function(a, b) if (is_plain_list(a)) c(a, b) else a + b,
  sub = `-`, mul = `*`, div = `/`, floordiv = `%/%`, remainder = `%%`, pow = `^`, neg = `-`,
  `__and__` = `&`, `__or__` = `|`, `__not__` = `!`,
  lt = function(a, b) tested_numbers(`<`, a, b),
  le = function(a, b) tested_numbers(`<=`, a, b),
  gt = function(a, b) tested_numbers(`>`, a, b),
  ge = function(a, b) tested_numbers(`>=`, a, b),
  eq = function(a, b) if (is_plain_list(a)) are_equal_sizes(a, b) else tested_numbers(`==`, a, b),
  ne = function(a, b) !number_rules$eq(a, b),
  min = function(a, b) lesser(a, b),
  max = function(a, b) greater(a, b),
  floor = floor, ceil = ceiling, round = function(a) round(a), abs = abs, sqrt = sqrt, exp = exp,
  log = function(a) log(a),
  isnan = function(a) number_result("isnan", a),
  isfinite = function(a) if (number_type(a) == "float") abs(a) < Inf else TRUE,
  Float = identity,
  Int = function(a) floor(greater(a, 0)) + ceiling(lesser(a, 0)),
  len = length
)
