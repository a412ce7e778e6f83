#' Padding layers
#'
#' @description
#' These extend the last one, two or three dimensions of their input, as [nnf_pad()] does.
#'
#' | Name | `1 2 3`, padded by 2 |
#' |---|---|
#' | `zero` | `0 0 1 2 3 0 0` |
#' | `constant`, with `value = 9` | `9 9 1 2 3 9 9` |
#' | `reflection` | `3 2 1 2 3 2 1` |
#' | `replication` | `1 1 1 2 3 3 3` |
#' | `circular` | `2 3 1 2 3 1 2` |
#'
#' The last three take an input of shape (batch, channels, spatial dimensions), with or without
#' the batch. A reflection must be shorter than the dimension, and a circular padding no longer.
#'
#' @param padding One number for every side, or a pair for each dimension, from the *last*: left and
#'   right, then top and bottom, then front and back. Negative numbers crop.
#' @param value The value to pad with.
#' @return A module.
#' @examplesIf torch_is_installed()
#' nn_reflection_pad1d(2)(torch_tensor(rbind(c(1, 2, 3))))
#' nn_zero_pad2d(c(1, 0, 0, 2))(torch_ones(2, 2))
#' @name nn_padding
NULL

#' @rdname nn_padding
#' @export
nn_zero_pad1d <- nn_module(
  "nn_zero_pad1d",
  initialize = function(padding) set_padding(self, 1L, padding),
  forward = function(input) nnf_pad(input, self$padding)
)

#' @rdname nn_padding
#' @export
nn_zero_pad2d <- nn_module(
  "nn_zero_pad2d",
  initialize = function(padding) set_padding(self, 2L, padding),
  forward = function(input) nnf_pad(input, self$padding)
)

#' @rdname nn_padding
#' @export
nn_zero_pad3d <- nn_module(
  "nn_zero_pad3d",
  initialize = function(padding) set_padding(self, 3L, padding),
  forward = function(input) nnf_pad(input, self$padding)
)

#' @rdname nn_padding
#' @export
nn_constant_pad1d <- nn_module(
  "nn_constant_pad1d",
  initialize = function(padding, value) {
    set_padding(self, 1L, padding)
    self$value <- check_number(value)
  },
  forward = function(input) nnf_pad(input, self$padding, value = self$value)
)

#' @rdname nn_padding
#' @export
nn_constant_pad2d <- nn_module(
  "nn_constant_pad2d",
  initialize = function(padding, value) {
    set_padding(self, 2L, padding)
    self$value <- check_number(value)
  },
  forward = function(input) nnf_pad(input, self$padding, value = self$value)
)

#' @rdname nn_padding
#' @export
nn_constant_pad3d <- nn_module(
  "nn_constant_pad3d",
  initialize = function(padding, value) {
    set_padding(self, 3L, padding)
    self$value <- check_number(value)
  },
  forward = function(input) nnf_pad(input, self$padding, value = self$value)
)

#' @rdname nn_padding
#' @export
nn_reflection_pad1d <- nn_module(
  "nn_reflection_pad1d",
  initialize = function(padding) set_padding(self, 1L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "reflect")
)

#' @rdname nn_padding
#' @export
nn_reflection_pad2d <- nn_module(
  "nn_reflection_pad2d",
  initialize = function(padding) set_padding(self, 2L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "reflect")
)

#' @rdname nn_padding
#' @export
nn_reflection_pad3d <- nn_module(
  "nn_reflection_pad3d",
  initialize = function(padding) set_padding(self, 3L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "reflect")
)

#' @rdname nn_padding
#' @export
nn_replication_pad1d <- nn_module(
  "nn_replication_pad1d",
  initialize = function(padding) set_padding(self, 1L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "replicate")
)

#' @rdname nn_padding
#' @export
nn_replication_pad2d <- nn_module(
  "nn_replication_pad2d",
  initialize = function(padding) set_padding(self, 2L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "replicate")
)

#' @rdname nn_padding
#' @export
nn_replication_pad3d <- nn_module(
  "nn_replication_pad3d",
  initialize = function(padding) set_padding(self, 3L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "replicate")
)

#' @rdname nn_padding
#' @export
nn_circular_pad1d <- nn_module(
  "nn_circular_pad1d",
  initialize = function(padding) set_padding(self, 1L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "circular")
)

#' @rdname nn_padding
#' @export
nn_circular_pad2d <- nn_module(
  "nn_circular_pad2d",
  initialize = function(padding) set_padding(self, 2L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "circular")
)

#' @rdname nn_padding
#' @export
nn_circular_pad3d <- nn_module(
  "nn_circular_pad3d",
  initialize = function(padding) set_padding(self, 3L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "circular")
)

set_padding <- function(self, dims, padding) {
  padding <- check_integers(padding, min = -Inf)
  if (length(padding) != 1L && length(padding) != 2L * dims) {
    value_error(
      "`padding` must have one value, or one for each of the ", 2L * dims, " sides, but it has ",
      length(padding), "."
    )
  }
  self$padding <- rep_len(padding, 2L * dims)
}

pad_from_edges <- function(input, padding, mode) {
  input <- as_operand(input)
  spatial_shape(input, length(padding) %/% 2L)
  nnf_pad(input, padding, mode)
}
