# Rules for arithmetic, comparisons and activations.

local({
  ops <- c(
    abs = "Abs", acos = "Acos", acosh = "Acosh", asin = "Asin", asinh = "Asinh", atan = "Atan",
    atanh = "Atanh", cosh = "Cosh", erf = "Erf", exp = "Exp", log = "Log", neg = "Neg",
    reciprocal = "Reciprocal",
    sin = "Sin", sinh = "Sinh", sqrt = "Sqrt", tanh = "Tanh"
  )
  Map(names(ops), ops, f = function(name, op) {
    onnx_rule(name, function(self, dtype) pointwise(op, list(cast_to(self, dtype))))
  })
})

# `formula` gets the operand in the result's dtype.
unary_rule <- function(names, formula) {
  force(formula)
  onnx_rule(names, function(self, dtype) formula(cast_to(self, dtype)))
}

# Takes back the rounding error of `1 + x`.
log_of_one_plus <- function(x) {
  sum <- x + 1
  chosen(sum == 1 | sum == Inf, x, log(sum) * (x / (sum - 1)))
}

# ONNX's own loses all digits of a small result.
soft_plus <- function(x) greater(x, 0) + log_of_one_plus(exp(-abs(x)))

# ONNX Runtime fuses a Sigmoid with a product, and then finds no kernel for float64.
sigmoid_of <- function(x) {
  if (x$dtype == "float64") 1 / (exp(-x) + 1) else pointwise("Sigmoid", list(x))
}

hard_sigmoid <- function(x) pointwise("HardSigmoid", list(x), alpha = 1 / 6, beta = 0.5)
truncated <- function(x) if (is_float_name(x$dtype)) chosen(x < 0, ceiling(x), floor(x)) else x

unary_rule("ceil", function(x) if (is_float_name(x$dtype)) ceiling(x) else x)
unary_rule("floor", function(x) if (is_float_name(x$dtype)) floor(x) else x)
unary_rule(c("sign", "sgn"), function(x) pointwise("Sign", list(without_nan(x))))
unary_rule("trunc", truncated)
unary_rule("frac", function(x) x - truncated(x))
unary_rule("square", function(x) x * x)
unary_rule("rsqrt", function(x) 1 / sqrt(x))
unary_rule("exp2", function(x) 2^x)
unary_rule("expm1", function(x) tanh(x / 2) * (exp(x) + 1))
unary_rule("log2", function(x) log(x) / log(2))
unary_rule("log10", function(x) log(x) / log(10))
unary_rule("log1p", log_of_one_plus)
unary_rule("erfc", function(x) 1 - pointwise("Erf", list(x)))
# Sigmoid is 0 where the result is merely small, which a logarithm or a quotient would show.
unary_rule("sigmoid", function(x) 1 / (exp(-x) + 1))
unary_rule("relu", function(x) {
  if (is_float_name(x$dtype)) pointwise("Relu", list(x)) else greater(x, 0)
})
unary_rule("cos", function(x) if (x$dtype == "float64") sin(x + pi / 2) else cos(x))
unary_rule("tan", function(x) if (x$dtype == "float64") sin(x) / sin(x + pi / 2) else tan(x))
unary_rule("deg2rad", function(x) x * (pi / 180))
unary_rule("rad2deg", function(x) x * (180 / pi))
unary_rule("silu", function(x) x * sigmoid_of(x))
unary_rule("mish", function(x) x * tanh(soft_plus(x)))
unary_rule("log_sigmoid", function(x) -soft_plus(-x))
unary_rule("hardsigmoid", hard_sigmoid)
unary_rule("hardswish", function(x) x * hard_sigmoid(x))
unary_rule("selu", function(x) exponential_unit(x, 1.6732632423543772, 1.0507009873554805))

onnx_rule("round", function(self, decimals = 0) {
  if (!is_float_name(self$dtype)) {
    self
  } else if (decimals < 0) {
    round(self / 10^-decimals) * 10^-decimals
  } else {
    if (decimals == 0) round(self) else round(self * 10^decimals) / 10^decimals
  }
})

onnx_rule("logit", function(self, eps, dtype) {
  x <- cast_to(self, dtype)
  if (!is.null(eps)) x <- chosen(x < eps, eps, lesser(x, 1 - eps))
  log(x / (1 - x))
})

# ---- Activations with settings ----

scaled_by <- function(x, factor) if (isTRUE(is.numeric(factor) && factor == 1)) x else x * factor

exponential_unit <- function(x, alpha, scale = 1, input_scale = 1) {
  if (input_scale == 1 && x$dtype != "float64") {
    return(scaled_by(pointwise("Elu", list(x), alpha = alpha), scale))
  }
  scaled_by(chosen(x > 0, x, (exp(x * input_scale) - 1) * alpha), scale)
}

leaky_unit <- function(x, slope) {
  if (x$dtype == "float64") {
    chosen(x < 0, x * slope, x)
  } else {
    pointwise("LeakyRelu", list(x), alpha = slope)
  }
}

clamped <- function(x, min, max) {
  # For other dtypes, ONNX Runtime fails to merge a Relu with it.
  if (is.numeric(min) && is.numeric(max) && min <= max && x$dtype == "float32") {
    return(pointwise("Clip", list(x, min, max)))
  }
  if (!is.null(min)) x <- greater(x, min)
  if (is.null(max)) x else lesser(x, max)
}

onnx_rule("elu", function(self, alpha, scale, input_scale) {
  exponential_unit(self, alpha, scale, input_scale)
})
onnx_rule("celu", function(self, alpha) exponential_unit(self, alpha, 1, 1 / alpha))
onnx_rule("leaky_relu", function(self, negative_slope) leaky_unit(self, negative_slope))
onnx_rule("hardtanh", function(self, min_val, max_val) clamped(self, min_val, max_val))
unary_rule("relu6", function(x) clamped(x, 0, 6))
onnx_rule("threshold", function(self, threshold, value) chosen(self <= threshold, value, self))
onnx_rule("hardshrink", function(self, lambd) chosen(abs(self) <= lambd, 0, self))
onnx_rule("softshrink", function(self, lambd) self - clamped(self, -lambd, lambd))

onnx_rule("rrelu", function(self, lower, upper, training) {
  if (training) cannot_export("as it draws random numbers")
  leaky_unit(self, (lower + upper) / 2)
})

onnx_rule("prelu", function(self, weight) {
  slope <- if (rank_of(self) < 2L) with_shape(weight, list()) else laid_along(weight, self, 1)
  chosen(self < 0, self * slope, self)
})

onnx_rule("softplus", function(self, beta, threshold) {
  scaled <- scaled_by(self, beta)
  chosen(scaled > threshold, self, scaled_by(soft_plus(scaled), 1 / beta))
})

onnx_rule("gelu", function(self, approximate) {
  curve <- if (approximate == "tanh") {
    tanh((self + self * self * self * 0.044715) * sqrt(2 / pi))
  } else {
    pointwise("Erf", list(self / sqrt(2)))
  }
  self * (curve + 1) * 0.5
})

onnx_rule("glu", function(self, dim) {
  size <- size_along(self, dim)
  insist(size %% 2 == 0, "`glu` needs an even size")
  halves <- pieces(self, dim, rep(list(size %/% 2), 2L))
  halves[[1L]] * sigmoid_of(halves[[2L]])
})

# ---- Several operands ----

# `formula` gets both operands as values of the result's dtype.
binary_rule <- function(names, formula) {
  force(formula)
  onnx_rule(names, free = c("self", "other"), function(self, other, dtype) {
    formula(onnx_operand(self, dtype), onnx_operand(other, dtype))
  })
}

binary_rule("mul", `*`)
binary_rule("floor_divide", `%/%`)
binary_rule("remainder", `%%`)
binary_rule("fmod", function(a, b) truncated_remainder(a, b))
binary_rule("maximum", function(a, b) greater(a, b))
binary_rule("minimum", function(a, b) lesser(a, b))
binary_rule("fmax", function(a, b) chosen(is_nan_in(a) | a < b, b, a))
binary_rule("fmin", function(a, b) chosen(is_nan_in(a) | b < a, b, a))
binary_rule("hypot", function(a, b) sqrt(cast_to(a, "float64")^2 + cast_to(b, "float64")^2))
binary_rule("xlogy", function(a, b) chosen(a == 0 & b == b, 0, a * log(b)))
binary_rule("logaddexp", function(a, b) greater(a, b) + soft_plus(chosen(a == b, 0, -abs(a - b))))

binary_rule("atan2", function(a, b) {
  is_below <- function(x) x < 0 | 1 / x < 0
  angle <- pointwise("Atan", list(chosen(a == 0 & b == 0, a, a / b)))
  chosen(is_below(b), angle + chosen(is_below(a), -pi, pi, a$dtype), angle)
})

onnx_rule("add", free = c("other", "alpha"), function(self, other, alpha, dtype) {
  cast_to(self, dtype) + scaled_by(onnx_operand(other, dtype), alpha)
})

onnx_rule("sub", free = c("other", "alpha"), function(self, other, alpha, dtype) {
  cast_to(self, dtype) - scaled_by(onnx_operand(other, dtype), alpha)
})

onnx_rule("rsub", free = c("other", "alpha"), function(self, other, alpha, dtype) {
  onnx_operand(other, dtype) - scaled_by(cast_to(self, dtype), alpha)
})

onnx_rule("div", free = "other", function(self, other, dtype, rounding_mode = NULL) {
  self <- cast_to(self, dtype)
  switch(rounding_mode %||% "none",
    none = self / other,
    floor = self %/% other,
    trunc = truncated(self / other)
  )
})

onnx_rule("pow", free = c("self", "exponent"), function(self, exponent, dtype) {
  x <- onnx_operand(self, dtype)
  # Pow rounds large integers, and lets ONNX Runtime put in a less exact layer normalization.
  is_product <- is.numeric(exponent) && exponent %in% 2:(if (is_float_name(dtype)) 3 else 63)
  if (is_product) Reduce(`*`, rep(list(x), exponent)) else x^exponent
})

onnx_rule(
  c("clamp", "clamp_min", "clamp_max"),
  function(self, dtype, min = NULL, max = NULL) clamped(cast_to(self, dtype), min, max),
  free = c("min", "max")
)

onnx_rule("lerp", free = "weight", function(self, end, weight) self + (end - self) * weight)

onnx_rule("addcmul", function(self, tensor1, tensor2, value, dtype) {
  cast_to(self, dtype) + scaled_by(cast_to(tensor1, dtype), value) * tensor2
})

onnx_rule("addcdiv", function(self, tensor1, tensor2, value, dtype) {
  cast_to(self, dtype) + scaled_by(cast_to(tensor1, dtype), value) / tensor2
})

# ---- Tests ----

# By libtorch's rules, for values or numbers.
promoted_dtype <- function(a, b) {
  like <- function(x) {
    if (is_onnx_value(x)) {
      aten("empty", rep(1, min(rank_of(x), 1L)), dtype = x$dtype, device = "cpu")
    } else {
      list(int = 1L, float = 0.5, bool = TRUE)[[number_type(x)]]
    }
  }
  dtype_name(torch_result_type(like(a), like(b)))
}

local({
  tests <- list(eq = `==`, ne = `!=`, lt = `<`, le = `<=`, gt = `>`, ge = `>=`)
  Map(names(tests), tests, f = function(name, test) {
    onnx_rule(name, free = "other", function(self, other) {
      dtype <- promoted_dtype(self, other)
      # A small dtype may not hold the number.
      test(cast_to(self, if (is_float_name(dtype)) dtype else "int64"), other)
    })
  })
  Map(c("and", "or", "xor"), c("And", "Or", "Xor"), f = function(name, op) {
    onnx_rule(paste0("logical_", name), function(self, other) {
      pointwise(op, list(cast_to(self, "bool"), other))
    })
    binary_rule(paste0("bitwise_", name), function(a, b) {
      pointwise(if (a$dtype == "bool") op else paste0("Bitwise", op), list(a, b))
    })
  })
})

onnx_rule("logical_not", function(self) !self)
unary_rule("bitwise_not", function(x) {
  if (x$dtype == "bool") !x else pointwise("BitwiseNot", list(x))
})

as_floats <- function(x) if (is_float_name(x$dtype)) x else cast_to(x, "float32")
is_nan_in <- function(x) term_result("isnan", as_floats(x))

onnx_rule("isnan", function(self) is_nan_in(self))
onnx_rule("isinf", function(self) abs(as_floats(self)) == Inf)
onnx_rule("isposinf", function(self) as_floats(self) == Inf)
onnx_rule("isneginf", function(self) as_floats(self) == -Inf)
onnx_rule("isfinite", function(self) abs(as_floats(self)) < Inf)

onnx_rule("isclose", function(self, other, rtol, atol, equal_nan) {
  x <- as_floats(widened(self))
  gap <- abs(x - other)
  is_close <- x == other | gap < Inf & gap <= abs(cast_to(other, x$dtype)) * rtol + atol
  if (equal_nan) is_close | is_nan_in(x) & is_nan_in(other) else is_close
})

onnx_rule("nan_to_num", function(self, nan, posinf, neginf) {
  if (!is_float_name(self$dtype)) {
    return(self)
  }
  largest <- torch_finfo(self$dtype)$max
  x <- chosen(self == Inf, posinf %||% largest, chosen(self == -Inf, neginf %||% -largest, self))
  chosen(is_nan_in(self), nan %||% 0, x)
})

onnx_rule("where", free = c("self", "other"), function(condition, dtype, self = NULL,
                                                       other = NULL) {
  if (is.null(self)) nonzero_vectors(condition) else chosen(condition, self, other, dtype)
})

onnx_rule("masked_fill", free = "value", function(self, mask, value) {
  chosen(mask, value, self, self$dtype)
})
