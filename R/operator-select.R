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
  # A GPU's kernel cannot take an empty tensor.
  x <- if (self$is_cuda && self$numel() == 0L) self$cpu() else self
  # The filling is not a position, so it must come out as it was given.
  positions <- to_1_based(aten("nonzero_static", x, size = size, fill_value = fill_value - 1))
  positions$to(device = self$device)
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
    # R's values take their dtype from the first tensor, which must not be the mask.
    aten("where", self = self, other = other, condition = condition)
  }
}

#' Write values at positions along a dimension
#'
#' The reverse of [torch_gather()]: a copy of `self` in which the elements of `src` are at the
#' positions in `index`. It is also a method, and `$scatter_()` works in place.
#'
#' @param self A tensor.
#' @param dim The dimension along which `index` gives positions, counted from 1.
#' @param index An int64 tensor of positions, counted from 1.
#' @param src A tensor at least as large as `index`, or one number for every position.
#' @return A tensor.
#' @examplesIf torch_is_installed()
#' torch_scatter(torch_zeros(2, 3), 2, torch_tensor(rbind(3L, 1L)), 7)
#' @export
torch_scatter <- function(self, dim, index, src) scatter_into("scatter", self, dim, index, src)

tensor_method("scatter", function(dim, index, src) scatter_into("scatter", self, dim, index, src))

tensor_method("scatter_", function(dim, index, src) scatter_into("scatter_", self, dim, index, src))

# Given by position, `src` can be the tensor of one overload or the number of another.
scatter_into <- function(operator, self, dim, index, src) {
  aten(operator, self, dims_from_1_based(dim, "dim"), from_1_based(index, "index"), src)
}
