#' Matrix multiplication
#'
#' @description
#' `torch_matmul()` multiplies matrices, as `%*%` does in R. It also takes vectors, and batches of
#' matrices. `linalg_matmul()` is another name for it. From R 4.3 on, you can write `x %*% y` for
#' tensors too. `x * y` is different: it multiplies element by element.
#'
#' Three more functions each do one case of it, and refuse other shapes.
#'
#' * `torch_mm()` multiplies two matrices.
#' * `torch_mv()` multiplies a matrix by a vector.
#' * `torch_bmm()` multiplies two equally long batches of matrices, pair by pair.
#'
#' @details
#' | First shape | Second shape | Result | Also done by |
#' |---|---|---|---|
#' | `(m, k)` | `(k, n)` | `(m, n)` | `torch_mm()` |
#' | `(m, k)` | `(k)` | `(m)` | `torch_mv()` |
#' | `(k)` | `(k, n)` | `(n)` | |
#' | `(k)` | `(k)` | no dimensions | [torch_dot()] |
#' | `(b, m, k)` | `(b, k, n)` | `(b, m, n)` | `torch_bmm()` |
#' | `(b, m, k)` | `(k, n)` | `(b, m, n)` | |
#'
#' A tensor with more than two dimensions is a batch. Its last two dimensions are the rows and the
#' columns of each matrix. `torch_matmul()` broadcasts the dimensions before those, so one matrix
#' can multiply a whole batch.
#'
#' @param self The left factor, a tensor.
#' @param other,mat2,vec The right factor. It must have the dtype of `self`: unlike `*`, a matrix
#'   product does not convert between dtypes.
#' @param out_dtype The dtype of the result, such as `torch_float()` for half-precision factors. It
#'   needs a CUDA device and libtorch 2.8 or later. Usually you leave it out.
#' @return A tensor with the shape in the table, and the dtype of the factors.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(1, 2), c(3, 4)))
#' swap <- torch_tensor(rbind(c(0, 1), c(1, 0)))
#' torch_matmul(A, swap) # swaps the columns
#' torch_mm(swap, A) # swaps the rows
#' torch_mv(A, torch_tensor(c(1, 10)))
#'
#' # Five matrices, each times its own partner, and then all times the same one
#' batch <- torch_randn(5, 3, 2)
#' torch_bmm(batch, torch_randn(5, 2, 4))$shape
#' linalg_matmul(batch, A)$shape
#' batch$matmul(A)$shape
#' @seealso [torch_einsum()] for other sums of products, [torch_addmm()] and [linalg_multi_dot()].
#' @concept linear algebra
#' @name torch_matmul
#' @members torch_matmul linalg_matmul torch_mm torch_mv torch_bmm $matmul $mm $mv $bmm
NULL

#' Add a matrix product to a tensor
#'
#' @description
#' Each of these computes `beta * self + alpha * product` in one step. They differ in the product.
#'
#' * `torch_addmm()` uses `mat1 %*% mat2`.
#' * `torch_addmv()` uses `mat %*% vec`.
#' * `torch_addr()` uses `outer(vec1, vec2)`.
#' * `torch_baddbmm()` multiplies two batches of matrices, pair by pair, and gives a batch.
#' * `torch_addbmm()` does the same, and then sums the products into one matrix.
#'
#' The methods that end in `_`, such as `$addmm_()`, change `self` in place.
#'
#' @param self The tensor to add to. It must broadcast to the shape of the product, or have just
#'   that shape if it is changed in place.
#' @param mat1,mat2 Matrices of shapes `(m, k)` and `(k, n)`.
#' @param mat,vec A matrix of shape `(m, k)`, and a vector of length `k`.
#' @param vec1,vec2 Vectors of lengths `m` and `n`.
#' @param batch1,batch2 Batches of `b` matrices, of shapes `(b, m, k)` and `(b, k, n)`.
#' @param beta A number that multiplies `self`. With 0, the values of `self` are ignored, even
#'   `NaN`. Give `beta` and `alpha` by name.
#' @param alpha A number that multiplies the product.
#' @param out_dtype The dtype of the result, such as `torch_float()` for half-precision factors. It
#'   needs a CUDA device and libtorch 2.8 or later. Usually you leave it out.
#' @return A tensor of shape `(m, n)`. For `torch_addmv()` the shape is `(m)`, and for
#'   `torch_baddbmm()` it is `(b, m, n)`. The tensors must share one dtype, which the result has
#'   too. Only `torch_addr()` takes mixed dtypes, as `+` does.
#' @examplesIf torch_is_installed()
#' # A linear layer by hand: x %*% weight, plus a bias in each row
#' x <- torch_tensor(rbind(c(1, 2), c(3, 4)))
#' weight <- torch_eye(2)
#' bias <- torch_tensor(c(10, 20))
#' torch_addmm(bias, x, weight)
#'
#' ones <- torch_ones(2)
#' torch_addmv(bias, x, ones, alpha = -1)
#' torch_addr(x, ones, bias)
#'
#' batch <- torch_stack(list(x, x, x))
#' torch_baddbmm(bias, batch, batch)$shape
#' torch_addbmm(bias, batch, batch)$shape
#'
#' # Accumulate crossprod(x) in place
#' total <- torch_zeros(2, 2)
#' total$addmm_(x$t(), x)
#' @seealso [torch_matmul()], [torch_outer()] and [nnf_linear()].
#' @concept linear algebra
#' @name torch_addmm
#' @members torch_addmm torch_addmv torch_addr torch_baddbmm torch_addbmm
#' @members $addmm $addmm_ $addmv $addmv_ $addr $addr_ $baddbmm $baddbmm_ $addbmm $addbmm_
NULL

#' Multiply a chain of matrices
#'
#' @description
#' `linalg_multi_dot()` computes `A %*% B %*% C` and so on, for a list of matrices. It picks the
#' grouping that takes the least arithmetic. For example, `A %*% (B %*% C)` is far cheaper than
#' `(A %*% B) %*% C` when `C` has one column.
#'
#' `torch_chain_matmul()` is an older function for the same job. It is deprecated, and warns.
#'
#' @param tensors A list of at least two matrices of one dtype. Each has as many rows as the one
#'   before has columns. The first and the last may be vectors. Batches are not allowed.
#' @param matrices The same, but without vectors.
#' @return A tensor with the rows of the first matrix and the columns of the last, in their dtype.
#'   Where an end of the chain is a vector, that dimension is dropped.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(1, 2), c(3, 4)))
#' linalg_multi_dot(list(A, A, A))
#' suppressWarnings(torch_chain_matmul(list(A, A, A)))
#'
#' # The quadratic form t(v) %*% A %*% v
#' v <- torch_tensor(c(1, 1))
#' linalg_multi_dot(list(v, A, v))
#' @seealso [torch_matmul()], and [linalg_matrix_power()].
#' @concept linear algebra
#' @name linalg_multi_dot
#' @members linalg_multi_dot torch_chain_matmul
NULL

#' Dot products
#'
#' @description
#' * `torch_dot()` gives `sum(x * y)` for two vectors.
#' * `torch_vdot()` gives `sum(Conj(x) * y)`, which is the same unless they are complex.
#' * `linalg_vecdot()` does what `torch_vdot()` does for many pairs of vectors, such as the matching
#'   rows of two matrices.
#' * `torch_inner()` pairs every vector of one tensor with every vector of the other. The vectors
#'   lie along the last dimension, so for matrices it is [base::tcrossprod()].
#'
#' @param self,tensor,other Tensors of one dtype. For `torch_dot()` and `torch_vdot()`, they are
#'   vectors of equal length. For `torch_inner()`, their last dimensions have equal size.
#' @param x,y Tensors of floating or complex numbers, whose shapes broadcast together.
#' @param dim The dimension along which the vectors lie.
#' @return A tensor with the dtype of the input.
#'
#'   * For `torch_dot()` and `torch_vdot()`, it has no dimensions.
#'   * For `linalg_vecdot()`, it has the broadcast shape less the dimension `dim`.
#'   * For `torch_inner()`, it has all but the last dimension of `self`, followed by all but the
#'     last of `other`.
#' @examplesIf torch_is_installed()
#' torch_dot(torch_tensor(c(1, 2, 3)), torch_tensor(c(1, 10, 100)))
#'
#' # The squared length of a complex vector
#' z <- torch_tensor(c(3i, 4))
#' torch_vdot(z, z)
#'
#' x <- torch_tensor(rbind(c(1, 2), c(3, 4)))
#' linalg_vecdot(x, x) # each row with itself
#' torch_inner(x, x) # each row with each row
#' @seealso [torch_matmul()], [torch_outer()] and [torch_cosine_similarity()].
#' @concept linear algebra
#' @name torch_dot
#' @members torch_dot torch_vdot linalg_vecdot torch_inner $dot $vdot $inner
NULL

#' Outer and Kronecker products
#'
#' @description
#' Both products multiply every element of one tensor by every element of another.
#'
#' * `torch_outer()` takes two vectors and gives a matrix, like [base::outer()]. Its element
#'   `[i, j]` is `self[i] * vec2[j]`. `torch_ger()` is another name for it.
#' * `torch_kron()` replaces each element of `self` by that element times the whole of `other`, like
#'   [base::kronecker()].
#'
#' @param self A vector. For `torch_kron()`, a tensor of any shape.
#' @param vec2 A vector of any length.
#' @param other A tensor. If it and `self` differ in their number of dimensions, the one with fewer
#'   gets dimensions of size 1 in front. So a vector counts as a row.
#' @return For vectors of lengths `m` and `n`, `torch_outer()` gives shape `(m, n)`. The shape from
#'   `torch_kron()` is `self$shape * other$shape`. The dtype is the one that `*` would give.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 3))
#' torch_outer(x, torch_tensor(c(1, 10)))
#' torch_ger(x, x)
#'
#' # A block-diagonal matrix
#' block <- torch_tensor(rbind(c(1, 2), c(3, 4)))
#' torch_kron(torch_eye(2), block)
#' @seealso [torch_dot()], [torch_addr()] and [torch_tensordot()].
#' @concept linear algebra
#' @name torch_outer
#' @members torch_outer torch_ger torch_kron $outer $ger $kron
NULL

#' Cross product of vectors in three dimensions
#'
#' @description
#' `linalg_cross()` gives the vector that is perpendicular to two vectors of length 3. For `a` and
#' `b` it is `a[c(2, 3, 1)] * b[c(3, 1, 2)] - a[c(3, 1, 2)] * b[c(2, 3, 1)]`. It has nothing to do
#' with [base::crossprod()], which is a matrix product.
#'
#' `torch_cross()` differs only in the default of `dim`.
#'
#' @param self,other Tensors with one dtype and the same number of dimensions. The dimension `dim`
#'   has size 3 in both, and the others broadcast.
#' @param dim The dimension along which the vectors lie. `linalg_cross()` uses the last by default.
#'   `torch_cross()` uses the first that has size 3, which goes wrong for a matrix of exactly three
#'   vectors in rows. So always give it `dim`.
#' @return A tensor with the broadcast shape and the dtype of the input.
#' @examplesIf torch_is_installed()
#' east <- torch_tensor(c(1, 0, 0))
#' north <- torch_tensor(c(0, 1, 0))
#' linalg_cross(east, north) # points up
#' torch_cross(north, east, dim = 1) # points down
#' @seealso [torch_dot()].
#' @concept linear algebra
#' @name linalg_cross
#' @members linalg_cross torch_cross $cross
NULL
