# Rules for reductions, sorting and products of matrices.

# `formula` gets the operand in the result's dtype, then `dim` and `keepdim`.
reduction_onnx_rule <- function(names, formula) {
  force(formula)
  onnx_rule(names, function(self, dtype, dim = NULL, keepdim = FALSE) {
    formula(cast_to(self, dtype), dim, keepdim)
  })
}

without_nan <- function(x) chosen(is_nan_in(x), 0, x)

# `op` is "Max" or "Min". ONNX Runtime passes over a NaN, which R's result is, and compares only the
# lower halves of int64.
extreme_of <- function(op, x, dim, keepdim) {
  if (x$dtype == "int64" && rank_of(x) > 0L) {
    axes <- if (length(dim) == 0L) axes_of(x) else dim
    for (axis in axes) x <- gathered_elements(x, axis, position_of_extreme(op, x, axis, TRUE))
    return(if (keepdim) x else without_axes(x, axes))
  }
  result <- reduced(paste0("Reduce", op), x, dim, keepdim)
  if (is_float_name(x$dtype)) chosen(any_of(is_nan_in(x), dim, keepdim), NaN, result) else result
}

count_of <- function(x, dim, keepdim) summed(cast_to(cast_to(x, "bool"), "int64"), dim, keepdim)
any_of <- function(x, dim, keepdim) count_of(x, dim, keepdim) > 0

reduction_onnx_rule("sum", function(...) summed(...))
reduction_onnx_rule("mean", function(...) averaged(...))
reduction_onnx_rule("prod", function(...) reduced("ReduceProd", ...))
reduction_onnx_rule("amax", function(...) extreme_of("Max", ...))
reduction_onnx_rule("amin", function(...) extreme_of("Min", ...))
reduction_onnx_rule("any", any_of)
reduction_onnx_rule("all", function(x, ...) count_of(!x, ...) == 0)
reduction_onnx_rule("nansum", function(x, ...) summed(without_nan(x), ...))
reduction_onnx_rule("nanmean", function(x, ...) {
  summed(without_nan(x), ...) / count_of(!is_nan_in(x), ...)
})
onnx_rule("count_nonzero", function(self, dim) count_of(self, dim, FALSE))

reduction_onnx_rule("logsumexp", function(x, dim, keepdim) {
  shift <- reduced("ReduceMax", x, dim, TRUE)
  shift <- chosen(abs(shift) < Inf, shift, 0)
  total <- summed(exp(x - shift), dim, keepdim)
  log(total) + with_shape(shift, total$shape)
})

position_of_extreme <- function(op, x, dim, keepdim) {
  if (is.null(dim)) {
    position <- position_of_extreme(op, flattened(x), 0, FALSE)
    return(if (keepdim) with_shape(position, rep(list(1), rank_of(x))) else position)
  }
  axis <- axis_of(x, dim)
  shape <- if (keepdim) with_size(x$shape, axis, 1) else x$shape[-(axis + 1)]
  position <- function(op, x) {
    emit(
      paste0("Arg", op), list(x), shape, axis = axis, keepdims = as.double(keepdim), gives = "int64"
    )
  }
  if (!is_float_name(x$dtype)) {
    return(position(op, x))
  }
  # In R the first NaN wins.
  chosen(any_of(is_nan_in(x), axis, keepdim), position("Max", is_nan_in(x)), position(op, x))
}

Map(c("max", "min"), c("Max", "Min"), f = function(name, op) {
  onnx_rule(paste0("arg", name), function(self, dim, keepdim) {
    position_of_extreme(op, self, dim, keepdim)
  })
  onnx_rule(name, function(self, dtype, dim = NULL, keepdim = FALSE, other = NULL) {
    if (!is.null(other)) {
      return(term_result(name, cast_to(self, dtype), cast_to(other, dtype)))
    }
    # That of a packed sequence's batch sizes is the batch, which later checks need to know.
    if (name == "max" && is.null(dim) && !is.null(self$largest)) {
      return(replace(onnx_operand(self$largest), "number", list(self$largest)))
    }
    values <- extreme_of(op, self, dim, keepdim)
    if (is.null(dim)) values else list(values, position_of_extreme(op, self, dim, keepdim))
  })
})

onnx_rule("aminmax", function(self, dim, keepdim) {
  lapply(c("Min", "Max"), extreme_of, self, dim, keepdim)
})

variance_of <- function(x, dim, keepdim, correction) {
  deviations <- x - averaged(x, dim, TRUE)
  summed(deviations * deviations, dim, keepdim) / greater(reduced_count(x, dim) - correction, 0)
}

Map(c("var", "std"), list(identity, sqrt), f = function(name, finish) {
  Map(paste0(name, c("", "_mean")), c(FALSE, TRUE), f = function(name, with_mean) {
    onnx_rule(name, function(self, dim = NULL, keepdim = FALSE, unbiased = TRUE,
                             correction = NULL) {
      spread <- finish(variance_of(widened(self), dim, keepdim, correction %||% unbiased))
      if (with_mean) list(spread, averaged(self, dim, keepdim)) else spread
    })
  })
})

norm_of <- function(x, p, dim, keepdim) {
  switch(as.character(p),
    "2" = sqrt(summed(x * x, dim, keepdim)),
    "0" = cast_to(count_of(x, dim, keepdim), x$dtype),
    "Inf" = extreme_of("Max", abs(x), dim, keepdim),
    "-Inf" = extreme_of("Min", abs(x), dim, keepdim),
    summed(abs(x)^p, dim, keepdim)^(1 / p)
  )
}

onnx_rule(c("norm", "linalg_vector_norm"), function(self, dtype, p = ord, ord = NULL, dim = NULL,
                                                    keepdim = FALSE) {
  norm_of(cast_to(self, dtype), p %||% 2, dim, keepdim)
})

onnx_rule("linalg_norm", function(self, ord, dim, keepdim, dtype) {
  is_matrix <- (if (is.null(dim)) rank_of(self) else length(dim)) == 2L
  if (is_matrix && !identical(ord %||% "fro", "fro")) cannot_export("as this norm of a matrix")
  norm_of(cast_to(self, dtype), if (is.numeric(ord)) ord else 2, dim, keepdim)
})

onnx_rule("cosine_similarity", function(x1, x2, dim, eps, dtype) {
  shape <- broadcast_sizes(list(x1, x2))
  unit <- function(x) x / greater(norm_of(x, 2, dim, TRUE), eps)
  summed(unit(expanded(cast_to(x1, dtype), shape)) * unit(expanded(cast_to(x2, dtype), shape)), dim)
})

onnx_rule("pairwise_distance", function(x1, x2, p, eps, keepdim) {
  norm_of(x1 - x2 + eps, p, -1, keepdim)
})

onnx_rule("cdist", function(x1, x2, p, compute_mode) {
  norm_of(with_axis(x1, -2) - with_axis(x2, -3), p, -1, FALSE)
})

along_axis <- function(op, x, dim) emit(op, list(x), x$shape, axis = axis_of(x, dim))

onnx_rule(c("softmax", "_softmax"), function(self, dim, dtype) {
  along_axis("Softmax", cast_to(self, dtype), dim)
})
onnx_rule("log_softmax", function(self, dim, dtype) {
  along_axis("LogSoftmax", cast_to(self, dtype), dim)
})
onnx_rule("cumsum", function(self, dim, dtype) running_sum(cast_to(self, dtype), dim))

onnx_rule("diff", function(self, n, dim, prepend, append, dtype) {
  x <- joined(lapply(Filter(Negate(is.null), list(prepend, self, append)), cast_to, dtype), dim)
  for (i in seq_len(n)) x <- sliced(x, dim, 1) - sliced(x, dim, 0, -1)
  x
})

# In R a NaN comes after Inf.
sorting_keys <- function(x) {
  if (!is_float_name(x$dtype)) {
    return(x)
  }
  chosen(is_nan_in(x), Inf, lesser(cast_to(x, "float64"), .Machine$double.xmax))
}

# Equal values keep their order.
top_of <- function(x, count, dim, largest) {
  shape <- with_size(x$shape, dim, count)
  keys <- never_empty(sorting_keys(x), setdiff(axes_of(x), axis_of(x, dim)))
  shapes <- rep(list(with_size(keys$shape, dim, count)), 2L)
  positions <- emit_several(
    "TopK", list(keys, numbers_value(list(count))), shapes,
    axis = axis_of(x, dim), largest = as.double(largest), typed = 1L, gives = c(NA, "int64")
  )[[2L]]
  positions <- cut_to(positions, shape)
  list(gathered_elements(x, dim, positions), positions)
}

onnx_rule("topk", free = "k", function(self, k, dim, largest, sorted) top_of(self, k, dim, largest))

onnx_rule("sort", function(self, dim, descending, stable = NULL) {
  top_of(self, size_along(self, dim), dim, descending)
})

onnx_rule("argsort", function(self, dim, descending, stable = NULL) {
  top_of(self, size_along(self, dim), dim, descending)[[2L]]
})

# The lower of two in the middle, or NaN if there is one.
onnx_rule("median", function(self, dim = NULL, keepdim = FALSE) {
  x <- if (is.null(dim)) flattened(self) else self
  axis <- dim %||% 0
  size <- size_along(x, axis)
  place <- chosen(any_of(is_nan_in(x), axis, TRUE), size - 1, (size - 1) %/% 2, "int64")
  results <- lapply(top_of(x, size, axis, FALSE), gathered_elements, axis, place)
  if (!keepdim) results <- lapply(results, without_axes, axis)
  if (is.null(dim)) results[[1L]] else results
})

# ---- Products ----

onnx_rule(c("matmul", "mm", "bmm", "mv", "dot"), function(self, other = NULL, mat2 = NULL,
                                                          vec = NULL, tensor = NULL) {
  multiplied(self, other %||% mat2 %||% vec %||% tensor)
})

onnx_rule(c("addmm", "baddbmm"), function(self, beta, alpha, mat1 = batch1, mat2 = batch2,
                                          batch1 = NULL, batch2 = NULL) {
  product <- scaled_by(multiplied(mat1, mat2), alpha)
  if (beta == 0) product else product + scaled_by(self, beta)
})

onnx_rule("tensordot", function(self, other, dims_self, dims_other) {
  summed_size <- number_product(self$shape[axis_of(self, dims_self) + 1])
  insist(
    summed_size == number_product(other$shape[axis_of(other, dims_other) + 1]),
    "`tensordot` needs equal sizes"
  )
  kept <- function(x, dims) setdiff(axes_of(x), axis_of(x, dims))
  sizes <- function(x, dims) x$shape[kept(x, dims) + 1]
  rows <- function(x, dims) {
    shape <- list(number_product(sizes(x, dims)), summed_size)
    with_shape(permuted(x, c(kept(x, dims), dims)), shape)
  }
  product <- multiplied(rows(self, dims_self), swapped_axes(rows(other, dims_other)))
  with_shape(product, c(sizes(self, dims_self), sizes(other, dims_other)))
})

onnx_rule("outer", function(self, vec2, dtype) with_axis(cast_to(self, dtype), 1) * vec2)

# Gives each of the operands' dimensions a letter, and writes out the result's.
einsum_letters <- function(equation, ranks) {
  parts <- trimws(strsplit(paste0(gsub(" ", "", equation), " "), ",|->")[[1L]])
  parts <- strsplit(gsub("...", ".", parts, fixed = TRUE), "")
  inputs <- parts[seq_along(ranks)]
  hidden <- ranks - vapply(inputs, function(x) sum(x != "."), 0L)
  spare <- utils::head(setdiff(c(letters, LETTERS), unlist(parts)), max(hidden))
  named <- unlist(inputs)
  once <- sort(setdiff(named, c(".", named[duplicated(named)])), method = "radix")
  output <- if (length(parts) > length(ranks)) parts[[length(parts)]] else c(".", once)
  Map(c(inputs, list(output)), c(hidden, max(hidden)), f = function(part, count) {
    as.character(unlist(lapply(part, function(x) if (x == ".") utils::tail(spare, count) else x)))
  })
}

onnx_rule("einsum", function(equation, tensors, path) {
  parts <- einsum_letters(equation, vapply(tensors, rank_of, 0L))
  output <- parts[[length(parts)]]
  inputs <- parts[seq_along(tensors)]
  used <- unique(unlist(inputs))
  all_sizes <- unlist(lapply(tensors, `[[`, "shape"), recursive = FALSE)
  sizes <- lapply(stats::setNames(nm = used), function(letter) {
    Reduce(common_sizes, lapply(all_sizes[unlist(inputs) == letter], list))[[1L]]
  })
  # ONNX broadcasts no dimension that has a letter, and some runtimes know only small ones.
  tensors <- Map(function(x, part) expanded(x, unname(sizes[part])), tensors, inputs)
  text <- function(part) paste(letters[match(part, used)], collapse = "")
  equation <- paste0(paste(vapply(inputs, text, ""), collapse = ","), "->", text(output))
  emit("Einsum", tensors, unname(sizes[output]), equation = equation)
})
