#' Distinct values and membership
#'
#' `torch_unique()` finds the distinct values of a tensor, or its distinct slices along one
#' dimension. `torch_isin()` is `%in%` for tensors.
#'
#' @param self A tensor.
#' @param sorted Must the values be in ascending order?
#' @param return_inverse Also give, for each element or slice of `self`, its position among the
#'   distinct ones, counted from 1?
#' @param return_counts Also give the number of times that each occurs?
#' @param dim The dimension whose slices are compared, counted from 1. `NULL` compares elements.
#' @param elements,test_elements Tensors or numbers: what to look for, and where.
#' @param assume_unique Is each of the two free of repeats? That saves time.
#' @param invert Test for absence instead?
#' @return `torch_unique()` gives a tensor or, if more was asked for, a list that starts with it.
#'   `torch_isin()` gives a bool tensor with the shape of `elements`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(7, 5, 7, 9))
#' torch_unique(x, return_inverse = TRUE)
#' torch_isin(x, c(5, 9))
#' @export
torch_unique <- function(self, sorted = TRUE, return_inverse = FALSE, return_counts = FALSE,
                         dim = NULL) {
  wanted <- c(TRUE, check_flag(return_inverse), check_flag(return_counts))
  results <- if (is.null(dim)) {
    aten("_unique2", self, sorted, return_inverse, return_counts)
  } else {
    aten("unique_dim", self, from_1_based(dim, "dim"), sorted, return_inverse, return_counts)
  }
  if (return_inverse) results[[2L]] <- to_1_based(results[[2L]])
  if (sum(wanted) == 1L) results[[1L]] else results[wanted]
}

tensor_method("unique", function(sorted = TRUE, return_inverse = FALSE, return_counts = FALSE,
                                 dim = NULL) {
  torch_unique(self, sorted, return_inverse, return_counts, dim)
})

#' @rdname torch_unique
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
