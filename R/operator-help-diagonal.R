#' Make a diagonal matrix
#'
#' @description
#' * `torch_diag()` puts a vector on the diagonal of a matrix of zeros. Given a matrix, it does the
#'   reverse and returns the diagonal. Both are like [base::diag()], but one number gives a 1 by 1
#'   matrix and not an identity matrix.
#' * `torch_diag_embed()` makes a diagonal matrix from each vector of a batch. The vectors lie along
#'   the last dimension.
#' * `torch_diagflat()` makes one diagonal matrix from all the elements, taken row by row.
#'
#' @param self A tensor. `torch_diag()` takes a vector or a matrix.
#' @param diagonal,offset Which diagonal to use. 0 is the main one, 1 is the one above it and -1 is
#'   the one below it.
#' @param dim1,dim2 The dimensions of the result that hold the rows and the columns of each matrix.
#' @return A new tensor with the dtype of `self`. From `n` values, each matrix has `n + abs(offset)`
#'   rows and as many columns. `torch_diag_embed()` keeps the batch dimensions, so a shape of
#'   `(batch, n)` becomes `(batch, n, n)`. `torch_diag()` of a matrix is a vector.
#' @examplesIf torch_is_installed()
#' v <- torch_tensor(c(1, 2))
#' torch_diag(v)
#' torch_diag(v, diagonal = 1)
#'
#' x <- torch_tensor(rbind(1:2, 3:4))
#' x$diag()
#'
#' # One matrix for each row, or one for all the elements
#' torch_diag_embed(x)
#' torch_diagflat(x)
#' @seealso [torch_diagonal()] for the diagonals of a batch, [torch_eye()] for an identity matrix,
#'   and [torch_block_diag()].
#' @concept making tensors
#' @name torch_diag
#' @members torch_diag torch_diag_embed torch_diagflat $diag $diag_embed $diagflat
NULL

#' Read or replace a diagonal
#'
#' @description
#' * `torch_diagonal()` gives a diagonal of a matrix, like `diag(m)`, or of each matrix in a batch.
#' * `torch_diagonal_scatter()` gives a copy of the tensor in which that diagonal is replaced.
#' * `$fill_diagonal_()` sets the main diagonal to one number in place, like `diag(m) <- value`.
#'
#' @details
#' The matrices lie in the first two dimensions by default. A batch usually has them in the last
#' two, so give `dim1 = -2, dim2 = -1` for one.
#'
#' @param self A tensor with at least two dimensions. If it has more than two, `$fill_diagonal_()`
#'   needs all their sizes to be equal, and sets the elements whose indices are all the same.
#' @param offset Which diagonal to use. 0 is the main one, 1 is the one above it and -1 is the one
#'   below it. Give it by name.
#' @param dim1,dim2 The dimensions that hold the rows and the columns.
#' @param outdim A name for the diagonal's dimension. Give it only when `dim1` and `dim2` are
#'   [names of dimensions][tensor_names].
#' @param src The new values, in the shape that `torch_diagonal()` would return.
#' @param fill_value A number.
#' @param wrap For a matrix with more rows than columns. If `TRUE`, the diagonal skips one row after
#'   it reaches the last column, and then starts again in the first.
#' @return `torch_diagonal()` gives a view that shares memory with `self`. It lacks `dim1` and
#'   `dim2`, and has the diagonal as a new last dimension. `torch_diagonal_scatter()` gives a new
#'   tensor of the shape of `self`, and `$fill_diagonal_()` gives `self`. All have the dtype of
#'   `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6), c(7, 8, 9)))
#' torch_diagonal(x)
#' torch_diagonal(x, offset = 1)
#'
#' # The diagonal of each of 5 matrices
#' torch_zeros(5, 3, 3)$diagonal(dim1 = -2, dim2 = -1)$shape
#'
#' torch_diagonal_scatter(x, torch_tensor(c(-1, -2)), offset = 1)
#'
#' x$fill_diagonal_(0)
#' @seealso [torch_diag()] to make a diagonal matrix, and [torch_trace()] for the diagonal's sum.
#' @concept indexing
#' @name torch_diagonal
#' @members torch_diagonal torch_diagonal_scatter $diagonal $diagonal_scatter $fill_diagonal_
NULL

#' Lower and upper triangles
#'
#' @description
#' * `torch_tril()` keeps the lower triangle of a matrix and sets the rest to zero.
#' * `torch_triu()` keeps the upper triangle.
#' * `torch_tril_indices()` and `torch_triu_indices()` list the positions in those triangles.
#'
#' The main diagonal is part of both triangles by default, unlike in [base::lower.tri()] and
#' [base::upper.tri()]. `$tril_()` and `$triu_()` change the tensor in place.
#'
#' @param self A matrix, or a batch of matrices in the last two dimensions. They need not be square.
#' @param diagonal,offset The diagonal at the edge of the triangle. 0 is the main one, 1 is the one
#'   above it and -1 is the one below it. The lower triangle is where `col(m) - row(m) <= diagonal`,
#'   and the upper one is where `col(m) - row(m) >= diagonal`.
#' @param row,col The numbers of rows and of columns in the matrix.
#' @param dtype The dtype of the positions: `torch_long()`, which `NULL` stands for, or
#'   `torch_int()`.
#' @param device The device of the result. `NULL` is the default device.
#' @param layout `NULL` or `torch_strided()`. The result is always dense.
#' @return `torch_tril()` and `torch_triu()` give a new tensor with the shape and the dtype of
#'   `self`.
#'
#'   The other two give a matrix with a column for each element of the triangle. Its first row holds
#'   the row numbers, and its second the column numbers. The elements are listed row by row, whereas
#'   `m[lower.tri(m)]` goes down the columns.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(1:3, 4:6, 7:9))
#' torch_tril(x)
#' torch_triu(x, diagonal = 1)
#'
#' # A mask that lets each step see itself and the steps before it
#' torch_ones(3, 3, dtype = torch_bool())$tril()
#'
#' torch_tril_indices(3, 3, offset = -1)
#'
#' # The elements above the diagonal
#' above <- torch_triu_indices(3, 3, offset = 1)
#' torch_index(x, list(above[1, ], above[2, ]))
#' @seealso [torch_diagonal()] and [torch_masked_fill()].
#' @concept indexing
#' @name torch_tril
#' @members torch_tril torch_triu torch_tril_indices torch_triu_indices $tril $tril_ $triu $triu_
NULL
