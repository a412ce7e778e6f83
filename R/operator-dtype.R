#' The dtype of an arithmetic result
#'
#' @param tensor1,tensor2 Tensors or numbers. A number can change the kind of the result, from
#'   integer to floating for one, but not its precision.
#' @return The dtype that `tensor1 + tensor2` has.
#' @examplesIf torch_is_installed()
#' torch_result_type(torch_tensor(1L), 2.5)
#' @export
torch_result_type <- function(tensor1, tensor2) aten("result_type", tensor1, tensor2)
