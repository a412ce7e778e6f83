#' @rdname torch_nonzero
#' @export
torch_nonzero <- function(self, as_list = FALSE) {
  if (check_flag(as_list)) {
    lapply(aten("nonzero_numpy", self), to_1_based)
  } else {
    to_1_based(aten("nonzero", self))
  }
}

tensor_method("nonzero", function(as_list = FALSE) torch_nonzero(self, as_list))

tensor_method("nonzero_static", function(size, fill_value = -1L) {
  check_whole_number(fill_value)
  # A GPU's kernel cannot take an empty tensor.
  x <- if (self$is_cuda && self$numel() == 0L) self$cpu() else self
  # The filling is not a position, so it must come out as it was given.
  positions <- to_1_based(aten("nonzero_static", x, size = size, fill_value = fill_value - 1))
  positions$to(device = self$device)
})

#' @rdname torch_where
#' @export
torch_where <- function(condition, self = NULL, other = NULL) {
  if (is.null(self) != is.null(other)) {
    value_error("Give both `self` and `other` to choose values, or neither to get positions.")
  }
  if (is.null(self)) {
    lapply(aten("where.default", condition), to_1_based)
  } else {
    # R's values take their dtype from the first tensor, which must not be the mask.
    aten("where", self = self, other = other, condition = condition)
  }
}

#' @rdname torch_scatter
#' @export
torch_scatter <- function(self, dim, index, src) scatter_into("scatter", self, dim, index, src)

tensor_method("scatter", function(dim, index, src) scatter_into("scatter", self, dim, index, src))

tensor_method("scatter_", function(dim, index, src) scatter_into("scatter_", self, dim, index, src))

# Given by position, `src` can be the tensor of one overload or the number of another.
scatter_into <- function(operator, self, dim, index, src) {
  aten(operator, self, dims_from_1_based(dim, "dim"), from_1_based(index, "index"), src)
}
