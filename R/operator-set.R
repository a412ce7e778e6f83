#' @rdname torch_unique
#' @export
torch_unique <- function(self, sorted = TRUE, return_inverse = FALSE, return_counts = FALSE,
                         dim = NULL) {
  wanted <- c(TRUE, check_flag(return_inverse), check_flag(return_counts))
  results <- if (is.null(dim)) {
    aten("_unique2", self, sorted, return_inverse, return_counts)
  } else {
    unique_slices(self, from_1_based(dim, "dim"), sorted, return_inverse, return_counts)
  }
  if (return_inverse) results[[2L]] <- to_1_based(results[[2L]])
  if (sum(wanted) == 1L) results[[1L]] else results[wanted]
}

# A NaN breaks the order by which libtorch brings equal slices together, so it is given ranks.
unique_slices <- function(self, dim, ...) {
  if (!is_torch_tensor(self) || !self$is_floating_point()) {
    return(aten("unique_dim", self, dim, ...))
  }
  ranked <- aten("_unique2", self, TRUE, TRUE, FALSE)
  results <- aten("unique_dim", ranked[[2L]], dim, ...)
  results[[1L]] <- aten("take", ranked[[1L]], results[[1L]])
  results
}

tensor_method("unique", function(sorted = TRUE, return_inverse = FALSE, return_counts = FALSE,
                                 dim = NULL) {
  torch_unique(self, sorted, return_inverse, return_counts, dim)
})

#' Test whether values are in a set
#'
#' @description
#' `torch_isin()` tells, for each of `elements`, whether it occurs anywhere in `test_elements`. It
#' is `%in%` for tensors, except that it keeps the shape and that `NaN` matches nothing.
#'
#' @param elements The values to look for: a tensor or R numbers. They cannot be logical.
#' @param test_elements The values to look among: a tensor of any shape, or R numbers.
#' @param assume_unique `TRUE` promises that neither argument repeats a value, which can save time.
#'   If one does, the result may be wrong.
#' @param invert If `TRUE`, tell which elements are absent instead.
#' @return A bool tensor with the shape of `elements`.
#' @examplesIf torch_is_installed()
#' labels <- torch_tensor(c(7L, 5L, 7L, 9L))
#' torch_isin(labels, c(5, 9))
#'
#' # Drop those labels
#' labels[torch_isin(labels, c(5, 9), invert = TRUE)]
#' @seealso [torch_unique()], and [torch_eq()] to compare element by element.
#' @concept sorting and counting
#' @export
torch_isin <- function(elements, test_elements, assume_unique = FALSE, invert = FALSE) {
  aten(
    "isin.Tensor_Tensor", exact_beside(elements, test_elements),
    exact_beside(test_elements, elements), assume_unique, invert
  )
}

# With no tensor to follow, R's doubles would be float32, and match numbers that are only near.
exact_beside <- function(x, other) {
  if (!is.double(x) || is.object(x) || is_torch_tensor(other)) {
    return(x)
  }
  torch_tensor(x, dtype = "float64")
}
