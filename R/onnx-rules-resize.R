# Rules for interpolation.
#
# ONNX's Resize rounds positions and sizes otherwise than libtorch, and picks another pixel at some
# sizes. It is used only where the two cannot differ. Elsewhere the pixels are gathered as libtorch
# computes them, one dimension at a time.

# Up to this factor, a float holds no reciprocal that is too small.
largest_exact_factor <- 10

resize_node <- function(x, sizes, mode, grid, ...) {
  shape <- c(x$shape[1:2], sizes)
  emit(
    "Resize", list(x, NULL, NULL, numbers_value(shape)), shape,
    mode = mode, coordinate_transformation_mode = grid, ..., typed = 1L
  )
}

resized_sizes <- function(x, output_size, scale_factors) {
  output_size %||% Map(function(size, factor) floor(size * factor), x$shape[-(1:2)], scale_factors)
}

# Whether each new size is a whole multiple of the old.
are_whole_factors <- function(x, sizes, scale_factors) {
  factors <- if (is.null(scale_factors)) {
    Map(`/`, sizes, x$shape[-(1:2)])
  } else {
    as.list(scale_factors)
  }
  is_whole <- function(by) !is_free_number(by) && by %in% seq_len(largest_exact_factor)
  all(vapply(factors, is_whole, NA))
}

# The distance in the input between two pixels of the output.
pixel_step <- function(size, count, factor, dtype) {
  if (is.null(factor)) onnx_operand(size, dtype) / count else onnx_operand(1 / factor, dtype)
}

nearest_rule <- function(offset) {
  function(output_size, input = self, self = NULL, scale_factors = NULL) {
    sizes <- resized_sizes(input, output_size, scale_factors)
    if (are_whole_factors(input, sizes, scale_factors)) {
      return(resize_node(input, sizes, "nearest", "half_pixel"))
    }
    for (i in seq_along(sizes)) {
      size <- size_along(input, i + 1)
      step <- pixel_step(size, sizes[[i]], scale_factors[i], "float32")
      # Here libtorch's kernel for small images ignores the factor.
      if (offset == 0 && length(sizes) == 2L && !is.null(scale_factors)) {
        is_plain <- sizes[[1L]] + sizes[[2L]] <= 128 & (sizes[[i]] == size | sizes[[i]] == 2 * size)
        step <- chosen(is_plain, pixel_step(size, sizes[[i]], NULL, "float32"), step)
      }
      positions <- cast_to((counting(sizes[[i]], "float32") + offset) * step, "int64")
      input <- gathered(input, i + 1, lesser(positions, size - 1))
    }
    input
  }
}

onnx_rule(paste0("upsample_nearest", 1:3, "d"), nearest_rule(0), free = "output_size")
onnx_rule(paste0("_upsample_nearest_exact", 1:3, "d"), nearest_rule(0.5), free = "output_size")

# The weight of a pixel at that distance, in Keys' cubic with a = -0.75.
cubic_weight <- function(distance) {
  near <- (distance * 1.25 - 2.25) * distance * distance + 1
  chosen(distance <= 1, near, ((distance * -0.75 + 3.75) * distance - 6) * distance + 3)
}

interpolated_along <- function(x, axis, count, factor, mode) {
  size <- size_along(x, axis)
  dtype <- x$dtype
  step <- chosen(mode == "linear" & size == count, 1, pixel_step(size, count, factor, dtype))
  centers <- (counting(count, dtype) + 0.5) * step - 0.5
  below <- floor(centers)
  Reduce(`+`, lapply(if (mode == "linear") 0:1 else -1:2, function(offset) {
    distance <- abs(centers - (below + offset))
    weights <- if (mode == "linear") 1 - distance else cubic_weight(distance)
    positions <- clamped(cast_to(below, "int64") + offset, 0, size - 1)
    gathered(x, axis, positions) * laid_along(weights, x, axis)
  }))
}

smooth_rule <- function(mode, antialias = FALSE) {
  function(output_size, align_corners, input = self, self = NULL, scale_factors = NULL) {
    sizes <- resized_sizes(input, output_size, scale_factors)
    if (!is_float_name(input$dtype)) cannot_export("on whole numbers")
    input <- widened(input)
    follows_factors <- !is.null(scale_factors) && !align_corners
    if (follows_factors && !are_whole_factors(input, sizes, scale_factors)) {
      if (antialias) cannot_export("with a `scale_factor` that is not whole. Give `size`")
      for (i in seq_along(sizes)) {
        input <- interpolated_along(input, i + 1, sizes[[i]], scale_factors[[i]], mode)
      }
      return(input)
    }
    if (antialias && align_corners) cannot_export("with `align_corners`")
    resize_node(
      input, sizes, mode, if (align_corners) "align_corners" else "half_pixel",
      antialias = as.double(antialias), exclude_outside = as.double(antialias),
      cubic_coeff_a = if (antialias) -0.5 else -0.75
    )
  }
}

onnx_rule(
  paste0("upsample_", c("linear1d", "bilinear2d", "trilinear3d")), smooth_rule("linear"),
  free = "output_size"
)
onnx_rule("upsample_bicubic2d", smooth_rule("cubic"), free = "output_size")
onnx_rule("_upsample_bilinear2d_aa", smooth_rule("linear", TRUE), free = "output_size")
onnx_rule("_upsample_bicubic2d_aa", smooth_rule("cubic", TRUE), free = "output_size")

onnx_rule("grid_sampler", function(input, grid, interpolation_mode, padding_mode, align_corners) {
  if (rank_of(input) != 4L) cannot_export("in three dimensions")
  emit(
    "GridSample", list(input, grid), c(input$shape[1:2], grid$shape[2:3]),
    mode = c("bilinear", "nearest", "bicubic")[[interpolation_mode + 1]],
    padding_mode = c("zeros", "border", "reflection")[[padding_mode + 1]],
    align_corners = as.double(align_corners)
  )
})

onnx_rule("affine_grid_generator", free = "size", function(theta, size, align_corners) {
  sizes <- size[-(1:2)]
  ones <- filled(sizes, 1, theta$dtype)
  coordinates <- Map(sizes, seq_along(sizes) - 1, f = function(count, axis) {
    line <- (counting(count, theta$dtype) * 2 - (count - 1)) / greater(count - align_corners, 1)
    expanded(laid_along(line, ones, axis), sizes)
  })
  points <- flattened(stacked(c(rev(coordinates), list(ones)), -1), 0, -2)
  with_shape(multiplied(points, swapped_axes(theta)), c(size[1L], sizes, length(sizes)))
})
