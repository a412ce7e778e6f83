#' Codes for the reduction of a loss
#'
#' The numbers by which libtorch's loss operators know how to combine the losses of the elements.
#'
#' @return An integer.
#' @examples
#' torch_reduction_mean()
#' @name torch_reduction
NULL

#' @rdname torch_reduction
#' @export
torch_reduction_none <- function() 0L

#' @rdname torch_reduction
#' @export
torch_reduction_mean <- function() 1L

#' @rdname torch_reduction
#' @export
torch_reduction_sum <- function() 2L
