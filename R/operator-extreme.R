#' @rdname torch_max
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
