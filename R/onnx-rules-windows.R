# Rules for convolution, pooling and patches.

window_span <- function(kernel, dilation) (kernel - 1) * dilation + 1

# How many windows fit along each spatial dimension of `x`.
window_counts <- function(x, kernel, stride, before, after, dilation) {
  least <- window_span(kernel, dilation) - before - after
  Map(x$shape[-(1:2)], least, stride, f = function(size, least, step) {
    insist(size >= least, "The input is smaller than a window")
    (size - least) %/% step + 1
  })
}

kernel_of <- function(weight) fixed_argument(weight$shape[-(1:2)], "The size of a kernel")

convolved <- function(input, weight, bias, stride, padding, dilation, groups) {
  kernel <- kernel_of(weight)
  dims <- length(kernel)
  stride <- rep_len(stride, dims)
  dilation <- rep_len(dilation, dims)
  total <- if (is.numeric(padding)) {
    2 * rep_len(padding, dims)
  } else {
    (window_span(kernel, dilation) - 1) * (padding == "same")
  }
  before <- total %/% 2
  with_batch(input, dims, function(x) {
    counts <- window_counts(x, kernel, stride, before, total - before, dilation)
    emit(
      "Conv", list(x, weight, bias), c(x$shape[1L], weight$shape[1L], counts),
      kernel_shape = kernel, strides = stride, pads = c(before, total - before),
      dilations = dilation, group = groups
    )
  })
}

deconvolved <- function(input, weight, bias, stride, padding, output_padding, groups, dilation) {
  kernel <- kernel_of(weight)
  dims <- length(kernel)
  stride <- rep_len(stride, dims)
  dilation <- rep_len(dilation, dims)
  padding <- rep_len(padding, dims)
  extra <- rep_len(output_padding, dims)
  with_batch(input, dims, function(x) {
    if (any(extra >= stride)) cannot_export("with an `output_padding` as large as its `stride`")
    added <- window_span(kernel, dilation) - 2 * padding + extra
    sizes <- Map(function(size, by, more) (size - 1) * by + more, x$shape[-(1:2)], stride, added)
    emit(
      "ConvTranspose", list(x, weight, bias),
      c(x$shape[1L], list(size_along(weight, 1) * groups), sizes),
      kernel_shape = kernel, strides = stride, pads = c(padding, padding), dilations = dilation,
      output_padding = extra, group = groups
    )
  })
}

onnx_rule(paste0("conv", 1:3, "d"), convolved)
onnx_rule(paste0("conv_transpose", 1:3, "d"), deconvolved)

# A trace has these two, and scripted code those above.
onnx_rule("_convolution", function(input, weight, bias, stride, padding, dilation, transposed,
                                   output_padding, groups, benchmark, deterministic,
                                   allow_tf32 = NULL) {
  if (transposed) {
    deconvolved(input, weight, bias, stride, padding, output_padding, groups, dilation)
  } else {
    convolved(input, weight, bias, stride, padding, dilation, groups)
  }
})

onnx_rule("_convolution_mode", convolved)

# ---- Pooling ----

# Runtimes disagree about the last window of `ceil_mode`. This much more padding at the end gives
# libtorch's windows for any size.
ceiling_padding <- function(span, stride, padding) pmin(stride - 1, span - padding - 1)

pool_settings <- function(dims, kernel_size, stride, padding, dilation, ceil_mode) {
  if (length(stride) == 0L) stride <- kernel_size
  added <- ceil_mode * ceiling_padding(window_span(kernel_size, dilation), stride, padding)
  pool <- list(
    kernel = kernel_size, stride = stride, before = padding, after = padding + added,
    dilation = dilation
  )
  lapply(pool, rep_len, dims)
}

pooled_shape <- function(x, pool) {
  c(
    x$shape[1:2], window_counts(x, pool$kernel, pool$stride, pool$before, pool$after, pool$dilation)
  )
}

max_pooled <- function(x, pool, with_positions) {
  shape <- pooled_shape(x, pool)
  # ONNX Runtime takes no padding as wide as the kernel, which dilation can call for.
  beyond <- pmax(pool$after - pool$kernel + 1, 0)
  if (with_positions && any(beyond > 0)) cannot_export("with `ceil_mode` and this dilation")
  maxima <- function(x, with_positions) {
    emit_several(
      "MaxPool", list(padded_with(x, 0 * beyond, beyond, -Inf)),
      rep(list(shape), 1L + with_positions),
      kernel_shape = pool$kernel, strides = pool$stride, pads = c(pool$before, pool$after - beyond),
      dilations = pool$dilation, gives = c(NA, if (with_positions) "int64")
    )
  }
  if (!is_float_name(x$dtype)) cannot_export("on whole numbers")
  is_nan <- is_nan_in(x)
  results <- maxima(if (with_positions) chosen(is_nan, Inf, x) else x, with_positions)
  # ONNX Runtime passes over NaN and -Inf, and so would make a prediction from a missing value.
  marks <- maxima(chosen(is_nan, 2, x > -Inf, "float32"), FALSE)[[1L]]
  results[[1L]] <- chosen(marks == 1, results[[1L]], chosen(marks == 2, NaN, -Inf, x$dtype))
  # ONNX counts through all the planes, and libtorch through each.
  if (with_positions) {
    list(results[[1L]], results[[2L]] %% number_product(x$shape[-(1:2)]))
  } else {
    results[[1L]]
  }
}

average_pooled <- function(x, pool, count_include_pad, divisor) {
  shape <- pooled_shape(x, pool)
  average <- function(x, include) {
    emit(
      "AveragePool", list(x), shape,
      kernel_shape = pool$kernel, strides = pool$stride, pads = c(pool$before, pool$after),
      count_include_pad = include
    )
  }
  if (!is.null(divisor)) {
    average(x, 1) * (prod(pool$kernel) / divisor)
  } else if (!count_include_pad || identical(pool$before, pool$after)) {
    average(x, as.double(count_include_pad))
  } else {
    # The padding counts, and what `ceil_mode` has added to it does not.
    shares <- Map(x$shape[-(1:2)], seq_along(pool$kernel), f = function(size, i) {
      left <- (size + 2 * pool$before[[i]]) - counting(shape[[i + 2L]]) * pool$stride[[i]]
      laid_along(cast_to(lesser(left, pool$kernel[[i]]), x$dtype) / pool$kernel[[i]], x, i + 1)
    })
    Reduce(`/`, shares, average(x, 1))
  }
}

# The first position of each of `count` windows along `size`, and the one after its last.
adaptive_windows <- function(size, count) {
  list(
    start = counting(count) * size / count,
    end = ((counting(count) + 1) * size + (count - 1)) / count
  )
}

# One dimension at a time, as the windows are boxes.
adaptively_pooled <- function(x, output_size, op) {
  axes <- -rev(seq_along(output_size))
  are_whole <- vapply(output_size, is_same_number, NA, 1)
  whole <- function(x, axes, keepdim) {
    if (op == "Max") extreme_of(op, x, axes, keepdim) else averaged(x, axes, keepdim)
  }
  if (any(are_whole)) x <- whole(x, axes[are_whole], TRUE)
  for (i in which(!are_whole)) {
    axis <- axis_of(x, axes[[i]])
    size <- size_along(x, axis)
    count <- output_size[[i]]
    if (is_same_number(size, count)) next
    windows <- lapply(adaptive_windows(size, count), with_axis, 1)
    positions <- windows$start + counting((size + count - 1) %/% count + 1)
    taken <- gathered(x, axis, lesser(positions, windows$end - 1))
    x <- if (op == "Max") {
      whole(taken, axis + 1, FALSE)
    } else {
      later <- rep(list(1), rank_of(x) - axis - 1)
      is_inside <- with_shape(positions < windows$end, c(positions$shape, later))
      widths <- laid_along(windows$end - windows$start, x, axis)
      summed(chosen(is_inside, taken, 0), axis + 1) / widths
    }
  }
  x
}

lapply(1:3, function(dims) {
  named <- function(pattern) sprintf(pattern, dims)
  max_pools <- named(c("max_pool%dd", "max_pool%dd_with_indices"))
  Map(max_pools, c(FALSE, TRUE), f = function(name, with_positions) {
    onnx_rule(name, function(self, kernel_size, stride, padding, dilation, ceil_mode) {
      pool <- pool_settings(dims, kernel_size, stride, padding, dilation, ceil_mode)
      with_batch(self, dims, function(x) max_pooled(x, pool, with_positions))
    })
  })
  onnx_rule(named("avg_pool%dd"), function(self, kernel_size, stride, padding, ceil_mode,
                                           count_include_pad, divisor_override = NULL) {
    pool <- pool_settings(dims, kernel_size, stride, padding, 1, ceil_mode)
    with_batch(self, dims, function(x) average_pooled(x, pool, count_include_pad, divisor_override))
  })
  onnx_rule(named("adaptive_avg_pool%dd"), free = "output_size", function(self, output_size) {
    adaptively_pooled(self, output_size, "Mean")
  })
  onnx_rule(named("adaptive_max_pool%dd"), free = "output_size", function(self, output_size) {
    list(adaptively_pooled(self, output_size, "Max"))
  })
})

onnx_rule(paste0("max_unpool", 2:3, "d"), free = "output_size", function(self, indices, output_size,
                                                                         stride = NULL,
                                                                         padding = NULL) {
  first <- -length(output_size)
  outer <- utils::head(self$shape, first)
  planes <- filled(c(outer, list(number_product(output_size))), 0, self$dtype)
  planes <- scattered(
    planes, -1, refusing_negatives(flattened(indices, first)), flattened(self, first)
  )
  with_shape(planes, c(outer, output_size))
})

# ---- Patches ----

onnx_rule("im2col", function(self, kernel_size, dilation, padding, stride) {
  with_batch(self, 2L, function(x) {
    counts <- window_counts(x, kernel_size, stride, padding, padding, dilation)
    x <- padded_with(x, padding, padding)
    for (i in 2:1) {
      offsets <- with_axis(counting(kernel_size[[i]]) * dilation[[i]], 1)
      x <- gathered(x, i + 1, offsets + counting(counts[[i]]) * stride[[i]])
    }
    flattened(flattened(permuted(x, c(0, 1, 2, 4, 3, 5)), 4), 1, 3)
  })
})

onnx_rule("col2im", free = "output_size", function(self, output_size, kernel_size, dilation,
                                                   padding, stride) {
  with_batch(self, 1L, function(x) {
    emit(
      "Col2Im", list(x, numbers_value(output_size), numbers_value(kernel_size)),
      c(x$shape[1L], list(size_along(x, 1) %/% prod(kernel_size)), output_size),
      dilations = dilation, pads = c(padding, padding), strides = stride, typed = 1L
    )
  })
})
