# R's arithmetic on values and numbers, so that a rule reads as its formula. Between values it works
# element by element, in the dtype of the first value.

term_operations <- c(
  "+" = "add", "-" = "sub", "*" = "mul", "/" = "div", "%/%" = "floordiv", "^" = "pow", "<" = "lt",
  "<=" = "le", "==" = "eq", "&" = "and", "|" = "or"
)

#' @export
Ops.onnx_term <- function(e1, e2) {
  if (missing(e2)) {
    return(if (.Generic == "!") term_result("not", e1) else e1 * -1)
  }
  switch(.Generic,
    ">" = e2 < e1,
    ">=" = e2 <= e1,
    "!=" = !(e1 == e2),
    "%%" = if (is_onnx_value(e1)) value_remainder(e1, e2) else e1 - e1 %/% e2 * e2,
    term_result(term_operations[[.Generic]], e1, e2)
  )
}

#' @export
Math.onnx_term <- function(x, ...) term_result(sub("ceiling", "ceil", .Generic), x)

lesser <- function(a, b) term_result("min", a, b)

greater <- function(a, b) term_result("max", a, b)

term_result <- function(operation, ...) {
  if (!any(vapply(list(...), is_onnx_value, NA))) {
    return(number_result(operation, ...))
  }
  switch(operation,
    floordiv = value_quotient(...),
    common = chosen(..1 == 1, ..2, ..1),
    min = ,
    max = value_extreme(operation, ...),
    lt = pointwise("Less", list(...), gives = "bool"),
    le = pointwise("LessOrEqual", list(...), gives = "bool"),
    eq = pointwise("Equal", list(...), gives = "bool"),
    isnan = pointwise("IsNaN", list(...), gives = "bool"),
    and = ,
    or = ,
    not = pointwise(capitalized(operation), lapply(list(...), onnx_operand, "bool")),
    pointwise(capitalized(operation), list(...))
  )
}

capitalized <- function(text) paste0(toupper(substr(text, 1L, 1L)), substring(text, 2L))

first_dtype <- function(operands) Find(is_onnx_value, operands)$dtype

pointwise <- function(op, operands, ...) {
  operands <- lapply(operands, onnx_operand, first_dtype(operands))
  emit(op, operands, broadcast_sizes(operands), ...)
}

chosen <- function(condition, yes, no, dtype = first_dtype(list(yes, no))) {
  if (isFALSE(condition)) {
    return(onnx_operand(no, dtype))
  }
  operands <- list(
    onnx_operand(condition, "bool"), onnx_operand(yes, dtype), onnx_operand(no, dtype)
  )
  emit("Where", operands, broadcast_sizes(operands), typed = 2:3)
}

# ONNX Runtime compares only the lower halves of int64 in Min and Max.
value_extreme <- function(operation, a, b) {
  if (first_dtype(list(a, b)) != "int64") {
    return(pointwise(capitalized(operation), list(a, b)))
  }
  if (operation == "min") chosen(b < a, b, a) else chosen(a < b, b, a)
}

truncated_remainder <- function(a, b) {
  if (is_float_name(a$dtype)) pointwise("Mod", list(a, b), fmod = 1) else a - a / b * b
}

# Where rounding a quotient down differs from rounding it towards 0.
is_rounded_up <- function(rest, b) rest != 0 & (rest < 0) != (onnx_operand(b, rest$dtype) < 0)

# With the divisor's sign, as in R.
value_remainder <- function(a, b) {
  if (!is_float_name(a$dtype)) {
    return(pointwise("Mod", list(a, b)))
  }
  rest <- truncated_remainder(a, b)
  chosen(is_rounded_up(rest, b), rest + b, rest)
}

value_quotient <- function(a, b) {
  a <- onnx_operand(a, first_dtype(list(a, b)))
  rest <- truncated_remainder(a, b)
  quotient <- (a - rest) / b - is_rounded_up(rest, b)
  if (is_float_name(a$dtype)) chosen(b == 0, a / b, round(quotient)) else quotient
}

broadcast_sizes <- function(values) Reduce(common_sizes, lapply(values, `[[`, "shape"))

common_sizes <- function(a, b) {
  padded <- function(shape) c(rep(list(1), max(length(a), length(b)) - length(shape)), shape)
  Map(function(x, y) number_result("common", x, y), padded(a), padded(b))
}

# ---- Between numbers and values ----

number_dtypes <- c(int = "int64", float = "float64", bool = "bool")

onnx_operand <- function(x, dtype = number_dtypes[[number_type(x)]]) {
  if (is_onnx_value(x)) {
    cast_to(x, dtype)
  } else if (is_free_number(x)) {
    cast_to(once_in_graph(list("number", x), number_value(x)), dtype)
  } else {
    literal_value(x, dtype, NULL)
  }
}

number_value <- function(x) {
  atom <- sole_atom(x)
  if (!is.null(atom)) {
    return(atom_value(atom))
  }
  Reduce(`+`, Map(names(x$terms), x$terms, f = function(name, coefficient) {
    atoms <- lapply(term_atoms(name), function(id) polynomial(stats::setNames(1, id)))
    factors <- c(if (coefficient != 1 || name == "1") list(coefficient), atoms)
    Reduce(`*`, lapply(factors, onnx_operand, "int64"))
  }))
}

atom_value <- function(atom) {
  if (length(atom$operands) == 0L) {
    return(atom$value)
  }
  is_float <- "float" %in% c(atom$type, vapply(atom$operands, number_type, ""))
  dtype <- if (is_float) "float64" else if (atom$operation %in% c("and", "or", "not")) "bool"
  operands <- lapply(atom$operands, onnx_operand, dtype %||% "int64")
  cast_to(do.call(term_result, c(atom$operation, operands)), number_dtypes[[atom$type]])
}

# The one element of `x`.
number_in <- function(x, type, low = NULL) {
  value <- cast_to(with_shape(x, list()), number_dtypes[[type]])
  if (type == "bool") {
    return(new_atom("read", list(), type, value = value, low = 0, high = 1, key = value$id))
  }
  new_atom("read", list(), type, value = value, low = low, key = value$id)
}

shape_value <- function(x) emit("Shape", list(x), rank_of(x), gives = "int64")

size_value <- function(x, axis) {
  emit("Gather", list(shape_value(x), onnx_operand(axis)), list(), typed = 1L)
}

# For a result whose size along `axis` depends on a tensor's values.
with_read_size <- function(x, axis) {
  x$shape[[axis + 1L]] <- number_in(size_value(x, axis), "int", low = 0)
  x
}

# A vector of int64, from numbers.
numbers_value <- function(numbers) {
  numbers <- as.list(numbers)
  if (!any(vapply(numbers, is_free_number, NA))) {
    return(literal_value(as.double(unlist(numbers)), "int64"))
  }
  joined(lapply(numbers, function(x) {
    if (is_free_number(x)) with_axis(onnx_operand(x, "int64"), 0) else numbers_value(x)
  }), 0)
}
