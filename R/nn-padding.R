#' @rdname nn_zero_pad2d
#' @export
nn_zero_pad1d <- nn_module(
  "nn_zero_pad1d",
  initialize = function(padding) set_padding(self, 1L, padding),
  forward = function(input) nnf_pad(input, self$padding)
)

#' @rdname nn_zero_pad2d
#' @export
nn_zero_pad2d <- nn_module(
  "nn_zero_pad2d",
  initialize = function(padding) set_padding(self, 2L, padding),
  forward = function(input) nnf_pad(input, self$padding)
)

#' @rdname nn_zero_pad2d
#' @export
nn_zero_pad3d <- nn_module(
  "nn_zero_pad3d",
  initialize = function(padding) set_padding(self, 3L, padding),
  forward = function(input) nnf_pad(input, self$padding)
)

#' @rdname nn_zero_pad2d
#' @export
nn_constant_pad1d <- nn_module(
  "nn_constant_pad1d",
  initialize = function(padding, value) {
    set_padding(self, 1L, padding)
    self$value <- check_number(value)
  },
  forward = function(input) nnf_pad(input, self$padding, value = self$value)
)

#' @rdname nn_zero_pad2d
#' @export
nn_constant_pad2d <- nn_module(
  "nn_constant_pad2d",
  initialize = function(padding, value) {
    set_padding(self, 2L, padding)
    self$value <- check_number(value)
  },
  forward = function(input) nnf_pad(input, self$padding, value = self$value)
)

#' @rdname nn_zero_pad2d
#' @export
nn_constant_pad3d <- nn_module(
  "nn_constant_pad3d",
  initialize = function(padding, value) {
    set_padding(self, 3L, padding)
    self$value <- check_number(value)
  },
  forward = function(input) nnf_pad(input, self$padding, value = self$value)
)

#' @rdname nn_reflection_pad2d
#' @export
nn_reflection_pad1d <- nn_module(
  "nn_reflection_pad1d",
  initialize = function(padding) set_padding(self, 1L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "reflect")
)

#' @rdname nn_reflection_pad2d
#' @export
nn_reflection_pad2d <- nn_module(
  "nn_reflection_pad2d",
  initialize = function(padding) set_padding(self, 2L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "reflect")
)

#' @rdname nn_reflection_pad2d
#' @export
nn_reflection_pad3d <- nn_module(
  "nn_reflection_pad3d",
  initialize = function(padding) set_padding(self, 3L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "reflect")
)

#' @rdname nn_reflection_pad2d
#' @export
nn_replication_pad1d <- nn_module(
  "nn_replication_pad1d",
  initialize = function(padding) set_padding(self, 1L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "replicate")
)

#' @rdname nn_reflection_pad2d
#' @export
nn_replication_pad2d <- nn_module(
  "nn_replication_pad2d",
  initialize = function(padding) set_padding(self, 2L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "replicate")
)

#' @rdname nn_reflection_pad2d
#' @export
nn_replication_pad3d <- nn_module(
  "nn_replication_pad3d",
  initialize = function(padding) set_padding(self, 3L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "replicate")
)

#' @rdname nn_reflection_pad2d
#' @export
nn_circular_pad1d <- nn_module(
  "nn_circular_pad1d",
  initialize = function(padding) set_padding(self, 1L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "circular")
)

#' @rdname nn_reflection_pad2d
#' @export
nn_circular_pad2d <- nn_module(
  "nn_circular_pad2d",
  initialize = function(padding) set_padding(self, 2L, padding),
  forward = function(input) pad_from_edges(input, self$padding, "circular")
)

#' @rdname nn_reflection_pad2d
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
