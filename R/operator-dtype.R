#' @rdname torch_result_type
#' @export
torch_result_type <- function(tensor1, tensor2) aten("result_type", tensor1, tensor2)
