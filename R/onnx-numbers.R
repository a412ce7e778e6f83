# Sizes, and what is computed from them, as formulas in the free sizes.
#
# A *number* is an R scalar if it is the same in every call. Otherwise it is a polynomial with whole
# coefficients, whose variables are *atoms*: a free size, a value that is read from a tensor, or an
# operation that no polynomial can express, such as a rounded quotient. So `6 * batch %/% 2` is
# `3 * batch`, and two sizes that are always equal are mostly seen to be so. Each atom has bounds,
# which decide tests such as `batch > 0`. R's operators work on numbers: see R/onnx-terms.R.

is_free_number <- function(x) inherits(x, "onnx_number")

# A term's name is "1", or its atoms' ids joined by "*".
terms_of <- function(x) if (is_free_number(x)) x$terms else c(`1` = as.double(x))

term_atoms <- function(name) if (name == "1") character() else strsplit(name, "*", TRUE)[[1L]]

term_name <- function(ids) {
  if (length(ids) == 0L) "1" else paste(sort(ids, method = "radix"), collapse = "*")
}

polynomial <- function(terms) {
  names <- sort(unique(names(terms)), method = "radix")
  terms <- vapply(names, function(name) sum(terms[names(terms) == name]), 0)
  terms <- terms[terms != 0]
  if (all(names(terms) == "1")) {
    return(sum(terms))
  }
  # An environment, which c() and unlist() leave whole.
  number <- list2env(list(terms = terms), parent = emptyenv())
  once_in_graph(terms, structure(number, class = c("onnx_number", "onnx_term")))
}

# `type` is "int", "float" or "bool". In `...` are the `low` and `high` bounds, a free size's
# `name`, and the `value` that gives an atom without operands at run time.
new_atom <- function(operation, operands, type, ..., key = operands) {
  once_in_graph(list("atom", operation, key), {
    id <- new_onnx_id()
    onnx_graph$atoms[[id]] <- list(operation = operation, operands = operands, type = type, ...)
    polynomial(stats::setNames(1, id))
  })
}

# NULL unless the number is one atom.
sole_atom <- function(x) {
  if (is_free_number(x) && identical(unname(x$terms), 1)) onnx_graph$atoms[[names(x$terms)]]
}

number_type <- function(x) {
  if (is_free_number(x)) {
    sole_atom(x)$type %||% "int"
  } else if (is.logical(x)) {
    "bool"
  } else if (isTRUE(x == trunc(x) && abs(x) <= 2^63)) {
    "int"
  } else {
    "float"
  }
}

is_same_number <- function(a, b) identical(terms_of(a), terms_of(b))

number_bounds <- function(x) {
  terms <- terms_of(x)
  times <- function(a, b) range(replace(outer(a, b), outer(a == 0, b == 0, "|"), 0))
  total <- c(0, 0)
  for (i in seq_along(terms)) {
    atoms <- mget(term_atoms(names(terms)[[i]]), onnx_graph$atoms)
    ranges <- lapply(atoms, function(atom) c(atom$low %||% -Inf, atom$high %||% Inf))
    total <- total + Reduce(times, ranges, rep(terms[[i]], 2L))
  }
  total
}

# TRUE only if it holds for all sizes. Both are whole.
is_at_most <- function(a, b) {
  operands <- function(x, operation) {
    if (identical(sole_atom(x)$operation, operation)) sole_atom(x)$operands
  }
  number_bounds(b - a)[[1L]] >= 0 ||
    any(vapply(operands(a, "min"), is_at_most, NA, b = b)) ||
    any(vapply(operands(b, "max"), is_at_most, NA, a = a))
}

# The terms of `a` that the one term `b` divides, divided.
exact_quotient <- function(a, b) {
  divisor <- terms_of(b)
  terms <- terms_of(a)
  if (length(divisor) != 1L || divisor == 0) {
    return(0)
  }
  names(terms) <- vapply(names(terms), function(name) {
    ids <- term_atoms(name)
    for (id in term_atoms(names(divisor))) {
      if (!id %in% ids) return("")
      ids <- ids[-match(id, ids)]
    }
    term_name(ids)
  }, "")
  polynomial(terms[nzchar(names(terms)) & terms %% divisor == 0] / unname(divisor))
}

whole_quotient <- function(a, b) {
  exact <- exact_quotient(a, b)
  rest <- a - exact * b
  if (is_same_number(rest, 0) || !is_free_number(rest) && !is_free_number(b)) {
    return(if (is_free_number(b)) exact else exact + rest %/% b)
  }
  above <- number_bounds(rest)
  below <- number_bounds(b)
  if (below[[1L]] < 1) {
    return(exact + new_atom("floordiv", list(rest, b), "int"))
  }
  limits <- range(floor(outer(above, pmin(below, 2^63), "/")))
  exact + new_atom("floordiv", list(rest, b), "int", low = limits[[1L]], high = limits[[2L]])
}

whole_extreme <- function(operation, a, b) {
  ordered <- if (is_at_most(a, b)) list(a, b) else if (is_at_most(b, a)) list(b, a)
  if (!is.null(ordered)) {
    return(ordered[[if (operation == "min") 1L else 2L]])
  }
  limits <- number_operations[[operation]](number_bounds(a), number_bounds(b))
  new_atom(operation, list(a, b), "int", low = limits[[1L]], high = limits[[2L]])
}

# The size to which `a` and `b` broadcast.
common_size <- function(a, b) {
  if (!is_free_number(b)) {
    if (b == 1) a else b
  } else if (!is_free_number(a) || is_same_number(a, b)) {
    if (isTRUE(a == 1)) b else a
  } else if (is_at_most(1, a) && is_at_most(1, b)) {
    greater(a, b)
  } else {
    new_atom("common", list(a, b), "int", low = 0)
  }
}

# What is known of an operation on whole numbers, or NULL.
whole_result <- function(operation, a, b) {
  switch(operation,
    add = polynomial(c(terms_of(a), terms_of(b))),
    sub = polynomial(c(terms_of(a), -terms_of(b))),
    mul = {
      product_name <- Vectorize(function(x, y) term_name(c(term_atoms(x), term_atoms(y))))
      names <- outer(names(terms_of(a)), names(terms_of(b)), product_name)
      polynomial(stats::setNames(c(outer(terms_of(a), terms_of(b))), names))
    },
    div = if (is_same_number(exact_quotient(a, b) * b, a)) exact_quotient(a, b),
    floordiv = whole_quotient(a, b),
    common = common_size(a, b),
    min = ,
    max = whole_extreme(operation, a, b),
    lt = if (is_at_most(a + 1, b)) TRUE else if (is_at_most(b, a)) FALSE,
    le = if (is_at_most(a, b)) TRUE else if (is_at_most(b + 1, a)) FALSE,
    eq = if (is_same_number(a, b)) TRUE else if (isTRUE(a < b) || isTRUE(b < a)) FALSE,
    floor = ,
    ceil = ,
    round = a,
    abs = if (is_at_most(0, a)) a,
    isnan = FALSE
  )
}

logical_result <- function(operation, a, b) {
  if (operation == "not") {
    return(if (identical(sole_atom(a)$operation, "not")) sole_atom(a)$operands[[1L]])
  }
  if (!is_free_number(a)) {
    return(logical_result(operation, b, a))
  }
  if (!is_free_number(b)) if (as.logical(b) == (operation == "and")) a else as.logical(b)
}

# A quotient of whole numbers is rounded without a float in between.
rounded_quotient <- function(operation, a) {
  parts <- if (identical(sole_atom(a)$operation, "div")) sole_atom(a)$operands
  if (is.null(parts) || "float" %in% vapply(parts, number_type, "")) {
    return(NULL)
  }
  if (operation == "floor") {
    parts[[1L]] %/% parts[[2L]]
  } else if (is_at_most(1, parts[[2L]])) {
    (parts[[1L]] + parts[[2L]] - 1) %/% parts[[2L]]
  }
}

number_operations <- list(
  add = `+`, sub = `-`, mul = `*`, div = `/`, floordiv = `%/%`, pow = `^`, min = pmin, max = pmax,
  floor = floor, ceil = ceiling, round = round, abs = abs, sqrt = sqrt, exp = exp, log = log,
  lt = `<`, le = `<=`, eq = `==`, isnan = is.nan, and = `&`, or = `|`, not = `!`,
  common = function(a, b) a + (a == 1) * (b - a)
)

number_result <- function(operation, ...) {
  operands <- list(...)
  if (!any(vapply(operands, is_free_number, NA))) {
    return(number_operations[[operation]](...))
  }
  # Each layer asks the same of the same sizes.
  once_in_graph(list(operation, operands), free_result(operation, ...))
}

free_result <- function(operation, ...) {
  operands <- list(...)
  are_whole <- !"float" %in% vapply(operands, number_type, "")
  known <- if (operation %in% c("and", "or", "not")) {
    logical_result(operation, ...)
  } else if (are_whole) {
    whole_result(operation, ...)
  } else if (operation %in% c("floor", "ceil")) {
    rounded_quotient(operation, ...)
  }
  if (!is.null(known)) {
    known
  } else if (operation %in% c("lt", "le", "eq", "isnan", "and", "or", "not")) {
    new_atom(operation, operands, "bool", low = 0, high = 1)
  } else {
    is_whole <- operation %in% c("floor", "ceil", "round") || are_whole && operation == "abs"
    new_atom(operation, operands, if (is_whole) "int" else "float")
  }
}

number_product <- function(numbers) Reduce(`*`, numbers, 1)

# The atoms without operands that a number comes from, by id.
number_sources <- function(x, found = new.env()) {
  for (id in unlist(lapply(names(terms_of(x)), term_atoms))) {
    if (is.null(found[[id]])) {
      found[[id]] <- onnx_graph$atoms[[id]]
      for (operand in found[[id]]$operands) number_sources(operand, found)
    }
  }
  Filter(function(atom) length(atom$operands) == 0L, as.list(found, sorted = TRUE))
}

# `sizes` has a vector for each free size. The result is NA where a tensor's values matter.
number_at <- function(x, sizes, known = new.env()) {
  atom_at <- function(id) {
    atom <- onnx_graph$atoms[[id]]
    known[[id]] <- known[[id]] %||% switch(atom$operation,
      free = sizes[[atom$name]],
      read = NA_real_,
      do.call(number_operations[[atom$operation]], lapply(atom$operands, number_at, sizes, known))
    )
  }
  terms <- terms_of(x)
  products <- lapply(names(terms), function(name) number_product(lapply(term_atoms(name), atom_at)))
  Reduce(`+`, Map(`*`, unname(terms), products))
}
