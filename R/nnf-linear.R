#' @rdname nn_linear
#' @export
nnf_linear <- function(input, weight, bias = NULL) aten("linear", input, weight, bias)

#' @rdname nn_bilinear
#' @export
nnf_bilinear <- function(input1, input2, weight, bias = NULL) {
  aten("bilinear", input1, input2, weight, bias)
}
