#' Compressed sparse tensors
#'
#' Build a sparse matrix, or a batch of them, that is stored by rows (CSR), by columns (CSC), or by
#' rows or columns of blocks (BSR, BSC). The indices count from 0, like those that
#' `$crow_indices()` and its siblings return and the slots `p` and `i` of the Matrix package.
#'
#' @param crow_indices,ccol_indices The number of stored elements before each row or column, and
#'   then their total.
#' @param col_indices,row_indices The column or row of each stored element. They must ascend within
#'   a row or column.
#' @param values The stored elements, or blocks.
#' @inheritParams torch_sparse_coo_tensor
#' @return A tensor.
#' @examplesIf torch_is_installed()
#' torch_sparse_csr_tensor(c(0, 1, 3), c(2, 0, 1), c(10, 20, 30))$to_dense()
#' @export
torch_sparse_csr_tensor <- function(crow_indices, col_indices, values, size = NULL, dtype = NULL,
                                    device = NULL, requires_grad = FALSE) {
  indices <- list(crow_indices = crow_indices, col_indices = col_indices)
  compressed_tensor("sparse_csr", indices, values, size, dtype, device, requires_grad)
}

#' @rdname torch_sparse_csr_tensor
#' @export
torch_sparse_csc_tensor <- function(ccol_indices, row_indices, values, size = NULL, dtype = NULL,
                                    device = NULL, requires_grad = FALSE) {
  indices <- list(ccol_indices = ccol_indices, row_indices = row_indices)
  compressed_tensor("sparse_csc", indices, values, size, dtype, device, requires_grad)
}

#' @rdname torch_sparse_csr_tensor
#' @export
torch_sparse_bsr_tensor <- function(crow_indices, col_indices, values, size = NULL, dtype = NULL,
                                    device = NULL, requires_grad = FALSE) {
  indices <- list(crow_indices = crow_indices, col_indices = col_indices)
  compressed_tensor("sparse_bsr", indices, values, size, dtype, device, requires_grad)
}

#' @rdname torch_sparse_csr_tensor
#' @export
torch_sparse_bsc_tensor <- function(ccol_indices, row_indices, values, size = NULL, dtype = NULL,
                                    device = NULL, requires_grad = FALSE) {
  indices <- list(ccol_indices = ccol_indices, row_indices = row_indices)
  compressed_tensor("sparse_bsc", indices, values, size, dtype, device, requires_grad)
}

compressed_tensor <- function(layout, indices, values, size, dtype, device, requires_grad) {
  check_flag(requires_grad)
  values <- sparse_values(values, dtype, device)
  # Copies, so that a later change to the caller's tensors cannot undo the check.
  indices <- Map(function(x, arg) {
    as_integer_tensor(x, arg)$to(device = values$device, copy = TRUE)$contiguous()
  }, indices, names(indices))
  check_stored_count(indices, values, has_blocks = startsWith(layout, "sparse_b"))
  build <- function(...) {
    aten(
      paste0(layout, "_tensor"), indices[[1L]], indices[[2L]], values, ...,
      dtype = values$dtype, device = values$device
    )
  }
  result <- if (is.null(size)) build() else build(size)
  validator <- paste0("_validate_", layout, "_tensor_args")
  # On a GPU the validator is a kernel that asserts.
  on_host <- function(x) if (x$is_cuda) x$detach()$cpu() else x
  aten(validator, on_host(indices[[1L]]), on_host(indices[[2L]]), on_host(values), result$shape)
  if (requires_grad) result$requires_grad_() else result
}

# What libtorch's own validation divides by, or skips when there are no rows.
check_stored_count <- function(indices, values, has_blocks) {
  if (has_blocks && any(utils::tail(values$shape, 2L) == 0L)) {
    wrong_shape(values$shape, "values", "(..., blocks, rows, columns), with no empty block")
  }
  count <- utils::tail(indices[[2L]]$shape, 1L)
  ends <- indices[[1L]]
  if (ends$ndim == 0L || !has_values(ends) || length(count) == 0L ||
        aten("select", ends, -1L, -1L)$ne(count)$any()$item()) {
    value_error(
      "`", names(indices)[[1L]], "` must end with the number of `", names(indices)[[2L]], "`."
    )
  }
}
