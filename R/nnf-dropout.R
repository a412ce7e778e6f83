#' @rdname nn_dropout
#' @export
nnf_dropout <- function(input, p = 0.5, training = TRUE, inplace = FALSE) {
  apply_dropout("dropout", input, p, training, inplace)
}

#' @rdname nn_dropout1d
#' @export
nnf_dropout1d <- function(input, p = 0.5, training = TRUE, inplace = FALSE) {
  input <- as_operand(input)
  spatial_shape(input, 1L)
  drop_channels(input, 1L, p, training, inplace)
}

#' @rdname nn_dropout1d
#' @export
nnf_dropout2d <- function(input, p = 0.5, training = TRUE, inplace = FALSE) {
  apply_dropout("feature_dropout", input, p, training, inplace)
}

#' @rdname nn_dropout1d
#' @export
nnf_dropout3d <- function(input, p = 0.5, training = TRUE, inplace = FALSE) {
  input <- as_operand(input)
  drop_channels(input, 3L, p, training, inplace)
}

#' @rdname nn_alpha_dropout
#' @export
nnf_alpha_dropout <- function(input, p = 0.5, training = FALSE, inplace = FALSE) {
  apply_dropout("alpha_dropout", input, p, training, inplace)
}

#' @rdname nn_alpha_dropout
#' @export
nnf_feature_alpha_dropout <- function(input, p = 0.5, training = FALSE, inplace = FALSE) {
  apply_dropout("feature_alpha_dropout", input, p, training, inplace)
}

# `input` has `dims` spatial dimensions, and may lack that of the batch.
drop_channels <- function(input, dims, p, training, inplace) {
  if (input$ndim != dims + 1L) {
    return(apply_dropout("feature_dropout", input, p, training, inplace))
  }
  batch <- apply_dropout("feature_dropout", input$unsqueeze(1L), p, training, inplace)
  if (inplace) input else batch$squeeze(1L)
}

apply_dropout <- function(operator, input, p, training, inplace) {
  if (check_flag(inplace)) operator <- paste0(operator, "_")
  aten(operator, input, check_number(p, 0, 1), check_flag(training))
}
