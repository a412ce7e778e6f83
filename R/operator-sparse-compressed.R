#' Make a sparse matrix in a compressed layout
#'
#' @description
#' A compressed layout lists the stored values row by row, or column by column. It records where
#' each row or column begins, which saves memory and speeds up matrix products.
#'
#' * `torch_sparse_csr_tensor()` stores by row (CSR).
#' * `torch_sparse_csc_tensor()` stores by column (CSC), like a `dgCMatrix` of the Matrix package.
#' * `torch_sparse_bsr_tensor()` and `torch_sparse_bsc_tensor()` do the same with dense blocks in
#'   place of single values (BSR and BSC). Their indices count blocks.
#'
#' The indices **count from 0**, like the slots `p` and `i` of a `dgCMatrix`. For a batch of
#' matrices, put the batch dimensions first in both indices and in `values`.
#'
#' The first use of a compressed layout warns that libtorch regards it as a beta feature.
#'
#' @param crow_indices,ccol_indices The number of stored values before each row or column, and then
#'   their total. That is `c(0, cumsum(counts))`, where `counts` has the number in each.
#' @param col_indices,row_indices The column or the row of each stored value, counted from 0. They
#'   must rise within each row or column.
#' @param values A vector or tensor of the stored values. For the block layouts, its shape is
#'   `(blocks, block_rows, block_columns)`.
#' @inheritParams torch_sparse_coo_tensor
#' @return A sparse tensor of shape `size`, in the layout that the function names.
#' @examplesIf torch_is_installed()
#' # One value in the first row, and two in the second
#' starts <- c(0, 1, 3)
#' places <- c(2, 0, 1)
#' x <- suppressWarnings(torch_sparse_csr_tensor(starts, places, c(10, 20, 30)))
#' x$to_dense()
#'
#' # The same numbers, read by column
#' torch_sparse_csc_tensor(starts, places, c(10, 20, 30))$to_dense()
#'
#' # One block of 2 by 2, in the second place of a row or a column of blocks
#' block <- torch_ones(1, 2, 2)
#' torch_sparse_bsr_tensor(c(0, 1), 1, block)$to_dense()
#' torch_sparse_bsc_tensor(c(0, 1), 1, block)$to_dense()
#' @seealso [torch_sparse_coo_tensor()], whose positions count from 1, and [tensor_sparse_parts] to
#'   read the indices back.
#' @concept sparse and quantized tensors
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
