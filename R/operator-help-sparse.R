#' Convert between dense and sparse tensors
#'
#' @description
#' A dense tensor stores every element. A sparse one stores some elements and their positions, and
#' the rest are zero.
#'
#' * `$to_sparse()` stores the elements that are not zero. By default it uses the coordinate (COO)
#'   layout of [torch_sparse_coo_tensor()].
#' * `$to_sparse_csr()` and `$to_sparse_csc()` store them by row or by column, in the compressed
#'   layouts of [torch_sparse_csr_tensor()].
#' * `$to_sparse_bsr()` and `$to_sparse_bsc()` store each block that is not all zero.
#' * `$to_dense()` goes back to a dense tensor. Call it before [as_array()].
#' * `$sparse_mask()` keeps the elements of a dense tensor at the positions that a sparse one
#'   stores.
#'
#' The first use of a compressed layout warns that libtorch regards it as a beta feature.
#'
#' @param self A tensor, dense or sparse. The compressed layouts need at least two dimensions.
#' @param sparse_dim How many of the first dimensions are sparse, in the COO layout. With 1, a
#'   matrix stores each row that is not all zero. Leave it out to make them all sparse. It cannot be
#'   combined with the other arguments.
#' @param layout The layout to convert to, such as the `$layout` of another tensor. `NULL` is COO.
#' @param blocksize The rows and the columns of a block, for the two block layouts. They must divide
#'   the sizes of the matrix.
#' @param dense_dim How many of the last dimensions stay dense. Each stored value is then a slice
#'   over those. `NULL` is none.
#' @param dtype Leave it `NULL` for a sparse tensor, and convert the result with `$to()`. A tensor
#'   that is already dense is converted to this dtype.
#' @param masked_grad If `TRUE` or `NULL`, a gradient flows back only to the stored positions. If
#'   `FALSE`, it flows to every position.
#' @param mask A sparse tensor of the shape of `self`. Only its positions are used.
#' @return A tensor with the shape and the dtype of `self`, in the new layout. `$sparse_mask()`
#'   gives the layout of `mask`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(0, 2, 0, 0), c(3, 0, 0, 4)))
#' sparse <- x$to_sparse()
#' sparse$values()
#' sparse$to_dense()
#'
#' torch_ones(2, 4)$sparse_mask(sparse)$to_dense()
#'
#' # The values by row, and by column
#' by_row <- suppressWarnings(x$to_sparse_csr())
#' by_row$values()
#' x$to_sparse_csc()$values()
#'
#' # Three blocks of 1 by 2, and three of 2 by 1
#' x$to_sparse_bsr(c(1, 2))$values()$shape
#' x$to_sparse_bsc(c(2, 1))$values()$shape
#' @seealso [tensor_sparse_parts] to read what is stored, and [torch_sparse_from_matrix()] for the
#'   Matrix package.
#' @concept sparse and quantized tensors
#' @name tensor_to_sparse
#' @members $to_sparse $to_sparse_csr $to_sparse_csc $to_sparse_bsr $to_sparse_bsc $to_dense
#' @members $sparse_mask
NULL

#' What a sparse tensor stores
#'
#' @description
#' `$values()` gives the stored values, in any sparse layout. `$sparse_dim()` and `$dense_dim()`
#' give the numbers of sparse and of dense dimensions. A dimension is dense if each stored value
#' spans the whole of it.
#'
#' For the coordinate (COO) layout:
#'
#' * `$indices()` gives the positions of the values, counted from 1.
#' * `$coalesce()` sorts the positions row by row, and adds up the values that share a position.
#'   `$indices()` and `$values()` need that to have been done.
#' * `$is_coalesced()` says whether it is known to have been done.
#'
#' For the compressed layouts, whose indices **count from 0**:
#'
#' * `$crow_indices()` gives the number of values before each row, and then their total.
#'   `$col_indices()` gives the column of each value. They are for CSR and BSR.
#' * `$ccol_indices()` gives the number of values before each column, and then their total.
#'   `$row_indices()` gives the row of each value. They are for CSC and BSC.
#'
#' @param self A sparse tensor.
#' @return `$values()` gives a dense tensor with the dtype of `self`, with which it shares memory.
#'   It has an entry for each stored value or block. `$indices()` gives an int64 matrix with a row
#'   for each sparse dimension and a column for each value. The compressed indices of a matrix are
#'   integer vectors.
#'
#'   `$coalesce()` gives a sparse tensor, and `$is_coalesced()` gives `TRUE` or `FALSE`.
#'   `$sparse_dim()` and `$dense_dim()` give an R integer.
#' @examplesIf torch_is_installed()
#' # The position [2, 1] is given twice
#' x <- torch_sparse_coo_tensor(rbind(c(2, 1, 2), c(1, 3, 1)), c(10, 20, 5))
#' x$is_coalesced()
#' x <- x$coalesce()
#' x$indices()
#' x$values()
#' c(x$sparse_dim(), x$dense_dim())
#'
#' # The first use of a compressed layout warns that it is a beta feature
#' by_row <- suppressWarnings(x$to_sparse_csr())
#' by_row$crow_indices()
#' by_row$col_indices()
#'
#' by_column <- x$to_sparse_csc()
#' by_column$ccol_indices()
#' by_column$row_indices()
#' @seealso [torch_sparse_coo_tensor()] and [torch_sparse_csr_tensor()] build a tensor from these
#'   parts.
#' @concept sparse and quantized tensors
#' @name tensor_sparse_parts
#' @members $values $indices $coalesce $is_coalesced $sparse_dim $dense_dim
#' @members $crow_indices $col_indices $ccol_indices $row_indices
NULL

#' Resize a sparse tensor in place
#'
#' @description
#' * `$sparse_resize_()` enlarges a sparse tensor. The stored values keep their positions, and the
#'   positions added to a sparse dimension are zero.
#' * `$resize_as_sparse_()` does that with the shape of another sparse tensor.
#' * `$sparse_resize_and_clear_()` removes all the stored values, and so can give any shape.
#'
#' A tensor that stores values cannot shrink, and cannot change its numbers of sparse and dense
#' dimensions.
#'
#' @param self A sparse tensor in the coordinate (COO) layout.
#' @param size The new shape, as one vector.
#' @param sparse_dim,dense_dim The numbers of sparse and of dense dimensions, which add up to
#'   `length(size)`. For an ordinary sparse matrix, they are 2 and 0.
#' @param the_template A sparse tensor, whose shape and numbers of dimensions are used.
#' @return `self`, with the new shape and the same dtype.
#' @examplesIf torch_is_installed()
#' x <- torch_eye(2)$to_sparse()
#' x$sparse_resize_(c(2, 3), sparse_dim = 2, dense_dim = 0)$to_dense()
#' x$resize_as_sparse_(torch_zeros(3, 3)$to_sparse())$to_dense()
#' x$sparse_resize_and_clear_(c(1, 2), sparse_dim = 2, dense_dim = 0)$to_dense()
#' @seealso [tensor_sparse_parts], and [tensor_resize] for dense tensors.
#' @concept sparse and quantized tensors
#' @name tensor_sparse_resize
#' @members $sparse_resize_ $resize_as_sparse_ $sparse_resize_and_clear_
NULL

#' Matrix products with a sparse result
#'
#' @description
#' [torch_mm()] multiplies a sparse matrix by a dense one, and gives a dense result. These give a
#' sparse result instead.
#'
#' * `torch_smm()` is `self %*% mat2`.
#' * `torch_hspmm()` is `mat1 %*% mat2`, stored as whole rows. It leaves out the rows in which
#'   `mat1` stores nothing.
#' * `torch_sspaddmm()` is `beta * self + alpha * mat1 %*% mat2`.
#' * `torch_sparse_sampled_addmm()` has the same formula, but computes only the positions that
#'   `self` stores. The others stay zero. Use it when you need a few elements of a large product.
#'
#' @param self A sparse matrix. It has the CSR layout for `torch_sparse_sampled_addmm()`, and
#'   otherwise the coordinate (COO) layout. Its shape is `(n, k)` for `torch_smm()`, and otherwise
#'   `(n, m)`.
#' @param mat1 A matrix of shape `(n, k)`. It is dense for `torch_sparse_sampled_addmm()`, and
#'   otherwise sparse, in the COO layout.
#' @param mat2 A dense matrix of shape `(k, m)`. All the matrices have one dtype.
#' @param beta,alpha The numbers that multiply `self` and the product.
#' @return A sparse matrix of shape `(n, m)`, with the dtype of the inputs. It has the CSR layout
#'   from `torch_sparse_sampled_addmm()`, and otherwise the COO layout.
#' @examplesIf torch_is_installed()
#' sparse <- torch_tensor(rbind(c(0, 2), c(0, 0)))$to_sparse()
#' dense <- torch_tensor(rbind(c(1, 2), c(3, 4)))
#' torch_smm(sparse, dense)$to_dense()
#'
#' # Only the first row is stored
#' torch_hspmm(sparse, dense)$coalesce()$values()
#'
#' torch_sspaddmm(torch_eye(2)$to_sparse(), sparse, dense, beta = 100)$to_dense()
#'
#' # Only the diagonal of a product. The first use of CSR warns that it is a beta feature.
#' wanted <- suppressWarnings(torch_eye(2)$to_sparse_csr())
#' torch_sparse_sampled_addmm(wanted, dense, dense, beta = 0)$to_dense()
#' @seealso [torch_addmm()] and [tensor_to_sparse].
#' @concept sparse and quantized tensors
#' @name torch_smm
#' @members torch_smm torch_hspmm torch_sspaddmm torch_sparse_sampled_addmm $smm $sspaddmm
NULL

#' Pad a nested tensor
#'
#' @description
#' A nested tensor holds several tensors of different sizes. `$to_padded_tensor()` turns it into an
#' ordinary tensor, by padding each of them at its end.
#'
#' This package has no function of its own that makes nested tensors. You may get one from
#' [call_torch_function()]. To pad a list of ordinary tensors, use [nn_utils_rnn_pad_sequence()].
#'
#' @param self A nested tensor. Any other tensor gives an error.
#' @param padding The number to pad with.
#' @param output_size The shape of the result, which must be large enough for every tensor. `NULL`
#'   is the smallest such shape.
#' @return A new dense tensor with the dtype of `self`. Its first dimension runs over the tensors.
#' @examplesIf torch_is_installed()
#' rows <- list(torch_tensor(c(1, 2, 3)), torch_tensor(4))
#'
#' # libtorch warns that nested tensors are a prototype
#' nested <- suppressWarnings(
#'   call_torch_function("torch__nested_tensor_from_tensor_list", rows, quiet = TRUE)
#' )
#' nested$to_padded_tensor(0)
#' @seealso [nnf_pad()] to pad one tensor.
#' @concept reshaping
#' @name tensor_to_padded
#' @members $to_padded_tensor
NULL
