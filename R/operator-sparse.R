#' Sparse and quantized tensors
#'
#' `torch_sparse_coo_tensor()` builds a sparse tensor from the positions and values of its stored
#' elements; values at the same position add up. `torch_dequantize()` turns a quantized tensor, such
#' as [torch_quantize_per_tensor()] makes, into a float one.
#'
#' @param indices An integer tensor or matrix, with a row for each sparse dimension and a column for
#'   each stored element. Positions count from 1.
#' @param values The stored elements.
#' @param size The shape. `NULL` is the smallest one that holds every position.
#' @param dtype,device `NULL` keeps that of `values`.
#' @param requires_grad Record operations on the result?
#' @param tensor A quantized tensor, or a list of them.
#' @return A tensor, or a list of them when `tensor` is a list.
#' @examplesIf torch_is_installed()
#' x <- torch_sparse_coo_tensor(rbind(1:2, c(3L, 1L)), c(10, 20), size = c(2, 3))
#' x$to_dense()
#' @export
torch_sparse_coo_tensor <- function(indices, values, size = NULL, dtype = NULL, device = NULL,
                                    requires_grad = FALSE) {
  check_flag(requires_grad)
  values <- sparse_values(values, dtype, device)
  indices <- from_1_based(sparse_positions(indices), "indices")
  build <- function(...) {
    aten(
      "sparse_coo_tensor", indices$to(device = values$device), values, ...,
      dtype = values$dtype, device = values$device
    )
  }
  result <- if (is.null(size)) build() else build(size)
  # Sparse kernels do not check positions, and write out of bounds when one is wrong.
  check_sparse_positions(indices, result$shape)
  if (requires_grad) result$requires_grad_() else result
}

sparse_values <- function(values, dtype, device) {
  if (is_torch_tensor(values)) {
    values$to(dtype = dtype, device = device)
  } else {
    torch_tensor(values, dtype = dtype, device = device)
  }
}

sparse_positions <- function(indices) {
  if (!is_torch_tensor(indices)) indices <- torch_tensor(indices, dtype = torch_double())
  positions <- indices$to(dtype = torch_long())
  if (indices$is_floating_point() && !torch_equal(positions$type_as(indices), indices)) {
    value_error("`indices` must hold whole numbers.")
  }
  if (positions$ndim != 2L) {
    value_error("`indices` must be a matrix, with a row for each sparse dimension.")
  }
  if (positions$numel() > 0L && positions$min()$item() < 1L) {
    index_error("`indices` must be at least 1, as indexing starts at 1.")
  }
  positions
}

check_sparse_positions <- function(zero_based, shape) {
  if (zero_based$numel() == 0L) {
    return(invisible())
  }
  largest <- as_array(zero_based$amax(2L)) + 1
  dim <- which(largest > shape[seq_along(largest)])[1L]
  if (!is.na(dim)) {
    index_error(
      "`indices` holds position ", largest[[dim]], " for dimension ", dim, ", whose size is ",
      shape[[dim]], ". Give a larger `size`."
    )
  }
}

#' @rdname torch_sparse_coo_tensor
#' @export
torch_dequantize <- function(tensor) aten("dequantize", tensor)
