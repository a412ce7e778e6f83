#' Name the dimensions of a tensor
#'
#' @description
#' A tensor's dimensions can have names, such as `"batch"` and `"channel"`. Many functions then take
#' a name wherever they take a dimension. These are like `names(dimnames(a))` in R. The rows and
#' columns themselves cannot have names.
#'
#' * `$rename()` sets, changes or drops the names. `$rename_()` does so in place.
#' * `$refine_names()` names the dimensions that have no name. To change a name is an error.
#' * `$align_to()` puts the dimensions in the order of the names that you give. It adds a dimension
#'   of size 1 for each name that the tensor lacks.
#' * `$align_as()` does that with the names of another tensor, so that the two broadcast by name.
#'
#' The property `$names` gives the names, and `$has_names()` tells whether there are any. The
#' `names` argument of [torch_zeros()] sets them on a new tensor.
#'
#' @details
#' Named dimensions are an experiment of libtorch's, and their first use gives a warning. libtorch
#' 2.13 no longer has them. There, these methods give an error of class `not_implemented_error`.
#' Refer to dimensions by number in code that must work on every backend.
#'
#' Some operators, such as `$view()`, refuse a tensor with names. Drop them first with
#' `$rename(NULL)`.
#'
#' @param self A tensor. For `$align_to()` and `$align_as()`, each of its dimensions needs a name.
#' @param ... A name for every dimension, or pairs such as `old = "new"`, or `NULL` alone to drop
#'   all the names. Among other names, `NA` or `NULL` leaves one dimension unnamed.
#' @param names A character vector. `$refine_names()` takes one entry for each dimension, with `NA`
#'   for no name. `$align_to()` takes the new order, which must include every name of `self`. A name
#'   is made of letters, digits and underscores, and does not start with a digit.
#' @param order,ellipsis_idx Use these two instead of `names` to place only some dimensions. `order`
#'   names those. The others keep their order, and come after the first `ellipsis_idx` names. So 0
#'   puts the others first.
#' @param other A tensor with names, which must include every name of `self`.
#' @return A view that shares memory with `self` and has its dtype. `$rename_()` gives `self`.
#'
#'   `$names` is a character vector with `NA` for each unnamed dimension, or `NULL` if all are
#'   unnamed. `$has_names()` gives `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' torch_ones(2, 3)$has_names()
#'
#' # x is NULL if the backend has no named dimensions
#' x <- tryCatch(
#'   suppressWarnings(torch_ones(2, 3)$rename("sample", "feature")),
#'   not_implemented_error = function(e) NULL
#' )
#' if (!is.null(x)) {
#'   print(x$sum(dim = "feature")$shape)
#'   print(x$rename(sample = "row")$names)
#'   print(x$align_to(c("feature", "sample"))$shape)
#'
#'   # One weight for each sample becomes a column
#'   weights <- torch_tensor(c(10, 20))$refine_names("sample")
#'   (x * weights$align_as(x))$rename(NULL)
#' }
#' @seealso [torch_permute()] to reorder dimensions by number.
#' @concept reshaping
#' @name tensor_names
#' @members $rename $rename_ $refine_names $align_to $align_as $names $has_names
NULL
