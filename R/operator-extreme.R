#' Largest and smallest values
#'
#' Of a whole tensor, along one dimension, or of two tensors element by element. Both are also
#' methods.
#'
#' @param self A tensor.
#' @param dim The dimension to reduce, counted from 1, or its name. A tensor in this place stands
#'   for `other`.
#' @param other A tensor or number to compare with.
#' @param keepdim Keep `dim`, with size 1?
#' @return A tensor. With `dim`, a list of the values and their positions, counted from 1.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 9, 4), c(8, 1, 2)))
#' torch_max(x, dim = 2)
#' torch_min(x, other = 4)
#' @export
torch_max <- function(self, dim, other, keepdim = FALSE) extreme("max", self, dim, other, keepdim)

#' @rdname torch_max
#' @export
torch_min <- function(self, dim, other, keepdim = FALSE) extreme("min", self, dim, other, keepdim)

tensor_method("max", function(dim, other, keepdim = FALSE) {
  extreme("max", self, dim, other, keepdim)
})

tensor_method("min", function(dim, other, keepdim = FALSE) {
  extreme("min", self, dim, other, keepdim)
})

extreme <- function(operator, self, dim, other, keepdim) {
  if (missing(dim)) dim <- NULL
  if (missing(other)) other <- NULL
  if (!is.null(dim) && !is.null(other)) value_error("Give either `dim` or `other`, not both.")
  if (is_torch_tensor(dim)) {
    other <- dim
  } else if (!is.null(dim)) {
    results <- aten(operator, self, dim = dims_from_1_based(dim, "dim"), keepdim = keepdim)
    return(list(results[[1L]], to_1_based(results[[2L]])))
  }
  if (check_flag(keepdim)) value_error("`keepdim` needs `dim`, the dimension to keep.")
  if (is.null(other)) aten(operator, self) else aten(operator, self, other = other)
}
