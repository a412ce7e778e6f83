#' Make a sparse tensor from positions and values
#'
#' @description
#' A sparse tensor stores only some of its elements, and the rest are zero.
#' `torch_sparse_coo_tensor()` makes one in the coordinate (COO) layout, which lists each stored
#' value with its position. It is like `Matrix::sparseMatrix(i, j, x = values)`, for any number of
#' dimensions.
#'
#' Values at the same position add up. Call `$coalesce()` to merge them before you read `$indices()`
#' or `$values()`.
#'
#' @param indices A matrix or tensor of whole numbers, with a row for each sparse dimension and a
#'   column for each stored value. For a matrix, that is `rbind(i, j)`. Positions count from 1.
#' @param values A vector or tensor with a value for each column of `indices`. If it has more
#'   dimensions, each value is a whole slice, and those become the last dimensions of the result.
#' @param size The shape of the result. `NULL` is the smallest shape that holds every position.
#' @param dtype,device The dtype and the device of the result. `NULL` keeps those of `values`.
#'   Values from R are converted as by [torch_tensor()].
#' @param requires_grad If `TRUE`, autograd records operations on the result.
#' @return A sparse tensor of shape `size`.
#' @examplesIf torch_is_installed()
#' rows <- c(1, 2, 2)
#' columns <- c(3, 1, 1)
#' x <- torch_sparse_coo_tensor(rbind(rows, columns), c(10, 20, 5), size = c(2, 4))
#' x$to_dense()
#'
#' # The product with a dense matrix is dense
#' torch_mm(x, torch_ones(4, 1))
#' @seealso [tensor_to_sparse] to convert a tensor, [tensor_sparse_parts] to read what is stored,
#'   and [torch_sparse_from_matrix()] for the Matrix package.
#' @concept sparse and quantized tensors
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

#' @rdname torch_quantize_per_tensor
#' @export
torch_dequantize <- function(tensor) aten("dequantize", tensor)
