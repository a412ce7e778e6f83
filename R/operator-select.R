#' Find or choose elements by a condition
#'
#' `torch_nonzero()`, also a method, finds the elements that are not zero. `torch_where()` takes
#' each element from `self` where `condition` holds and from `other` elsewhere; with `condition`
#' alone it is `torch_nonzero(condition, as_list = TRUE)`.
#'
#' @param self,other Tensors. `torch_where()` also takes numbers.
#' @param condition A bool tensor.
#' @param as_list Return one vector of positions for each dimension, instead of a matrix with one
#'   row for each element?
#' @return A tensor or a list of tensors. Positions count from 1.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(0, 7, 0, 9))
#' torch_nonzero(x)
#' torch_where(x > 0, x, -1)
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
  # The filling is not a position, so it must come out as it was given.
  to_1_based(aten("nonzero_static", self, size = size, fill_value = fill_value - 1))
})

#' @rdname torch_nonzero
#' @export
torch_where <- function(condition, self = NULL, other = NULL) {
  if (is.null(self) != is.null(other)) {
    value_error("Give both `self` and `other` to choose values, or neither to get positions.")
  }
  if (is.null(self)) {
    lapply(aten("where.default", condition), to_1_based)
  } else {
    aten("where", condition, self, other)
  }
}

tensor_method("scatter", function(dim, index, src) scatter_into("scatter", self, dim, index, src))

tensor_method("scatter_", function(dim, index, src) scatter_into("scatter_", self, dim, index, src))

# Given by position, `src` can be the tensor of one overload or the number of another.
scatter_into <- function(operator, self, dim, index, src) {
  aten(operator, self, dims_from_1_based(dim, "dim"), from_1_based(index, "index"), src)
}
