#' Join tensors
#'
#' @description
#' * `torch_cat()` joins tensors end to end, along a dimension that they already have. For vectors
#'   it is like [base::c()]. For matrices, `dim = 1` is like [base::rbind()] and `dim = 2` is like
#'   [base::cbind()]. `torch_concat()` and `torch_concatenate()` are other names for it.
#' * `torch_stack()` joins tensors along a new dimension. Use it to make a batch out of samples.
#'
#' @param tensors A list of one or more tensors, on one device. For `torch_cat()`, their shapes must
#'   agree in every dimension but `dim`. For `torch_stack()`, their shapes must be the same. Nothing
#'   is recycled or broadcast.
#' @param dim For `torch_cat()`, the dimension that grows. For `torch_stack()`, the place that the
#'   new dimension has in the result.
#' @return A new tensor. From `torch_cat()`, the size of `dim` is the sum of the tensors' sizes.
#'   From `torch_stack()`, it is `length(tensors)`. Mixed dtypes are promoted as in arithmetic, so
#'   integers joined to floats become floats.
#' @examplesIf torch_is_installed()
#' a <- torch_tensor(rbind(1:3, 4:6))
#' b <- a * 10L
#' torch_cat(list(a, b))
#' torch_cat(list(a, b), dim = 2)
#'
#' torch_concat(list(a, b))$shape
#' torch_concatenate(list(a, b), dim = -1)$shape
#'
#' # Stacking adds a dimension
#' torch_stack(list(a, b, a, b))$shape
#' torch_stack(list(a, b, a, b), dim = 3)$shape
#'
#' # Collect results in a list, and join them once
#' powers <- lapply(1:3, function(p) torch_tensor(c(2, 3))^p)
#' torch_stack(powers)
#' @seealso [torch_split()] undoes `torch_cat()`, and [torch_unbind()] undoes `torch_stack()`.
#'   [torch_vstack()] joins vectors to matrices.
#' @concept joining and splitting
#' @name torch_cat
#' @members torch_cat torch_concat torch_concatenate torch_stack
NULL

#' Join tensors as rows, columns, layers or blocks
#'
#' @description
#' These choose the dimension to join along, and give a vector the dimensions that it lacks.
#'
#' * `torch_vstack()` joins along dimension 1, and takes a vector as a row, like [base::rbind()].
#'   `torch_row_stack()` is another name for it.
#' * `torch_column_stack()` joins along dimension 2, and takes a vector as a column, like
#'   [base::cbind()].
#' * `torch_hstack()` also joins along dimension 2, but it joins vectors end to end, like
#'   [base::c()].
#' * `torch_dstack()` joins along dimension 3. It takes a matrix as one layer, and a vector of
#'   length `n` as having the shape `(1, n, 1)`.
#' * `torch_block_diag()` puts matrices along the diagonal of a larger one, with zeros elsewhere. It
#'   takes a vector as a row.
#'
#' @param tensors A list of tensors. Their sizes must agree in every dimension but the one that is
#'   joined, because nothing is recycled. `torch_block_diag()` takes any sizes, in at most two
#'   dimensions.
#' @return A new tensor, in which the size of the joined dimension is the sum of the tensors' sizes.
#'   `torch_block_diag()` sums both the rows and the columns. Mixed dtypes are promoted as in
#'   arithmetic.
#' @examplesIf torch_is_installed()
#' a <- torch_tensor(1:3)
#' b <- torch_tensor(4:6)
#' torch_vstack(list(a, b))
#' torch_column_stack(list(a, b))
#' torch_hstack(list(a, b))
#'
#' # Add a row to a matrix
#' m <- torch_ones(2, 3)
#' torch_row_stack(list(m, a))
#'
#' torch_dstack(list(m, m, m, m))$shape
#' torch_block_diag(list(m, torch_tensor(c(7, 8))))
#' @seealso [torch_cat()] to choose the dimension yourself, and [torch_vsplit()] for the reverse.
#' @concept joining and splitting
#' @name torch_vstack
#' @members torch_vstack torch_row_stack torch_column_stack torch_hstack torch_dstack
#' @members torch_block_diag
NULL

#' Split a tensor into pieces
#'
#' @description
#' * `torch_split()` cuts a tensor into pieces of a given size, or of several given sizes.
#'   `$split_with_sizes()` takes only the second form.
#' * `torch_chunk()` cuts it into at most a given number of pieces.
#' * `torch_unbind()` gives every slice along a dimension, and drops that dimension. For a matrix,
#'   that is a list of its rows or of its columns, like [base::asplit()].
#'
#' `torch_unsafe_split()`, `$unsafe_split_with_sizes()` and `torch_unsafe_chunk()` give the same
#' pieces, but hide from autograd that they share memory. If you then change both the tensor and a
#' piece in place, gradients can be wrong with no error. Prefer the plain functions.
#'
#' @details
#' `torch_chunk()` makes pieces of size `ceiling(n / chunks)`, where `n` is the size of `dim`, until
#' nothing is left. So 6 elements in 4 chunks give only 3 pieces. For an exact number of pieces, use
#' [torch_tensor_split()].
#'
#' @param self A tensor.
#' @param split_size The size of each piece along `dim`. The last piece is smaller if too little is
#'   left. `torch_split()` also takes a vector, like `split_sizes`.
#' @param split_sizes A vector with the size of each piece. It must add up to the size of `dim`.
#' @param chunks The largest number of pieces to make.
#' @param dim The dimension to cut.
#' @return An unnamed list of tensors, in order, with the dtype of `self`. Each is a view that
#'   shares memory with `self`.
#' @examplesIf torch_is_installed()
#' v <- torch_tensor(1:5)
#' torch_split(v, 2)
#' v$split_with_sizes(c(4, 1))
#'
#' # The left half and the right half
#' x <- torch_tensor(rbind(1:4, 5:8))
#' torch_chunk(x, 2, dim = 2)
#'
#' # The rows, as vectors
#' torch_unbind(x)
#'
#' length(torch_unsafe_split(v, 2))
#' length(v$unsafe_split_with_sizes(c(4, 1)))
#' length(torch_unsafe_chunk(v, 2))
#' @seealso [torch_cat()] and [torch_stack()] to join the pieces again.
#' @concept joining and splitting
#' @name torch_split
#' @members torch_split torch_chunk torch_unbind torch_unsafe_split torch_unsafe_chunk
#' @members $split $split_with_sizes $chunk $unbind $unsafe_split $unsafe_split_with_sizes
#' @members $unsafe_chunk
NULL

#' Split a tensor at given points, or into equal parts
#'
#' @description
#' `torch_tensor_split()` cuts a tensor along `dim`, either at the points in `indices` or into a
#' number of `sections`. The others do the same along a fixed dimension.
#'
#' * `torch_vsplit()` cuts dimension 1, between the rows.
#' * `torch_hsplit()` cuts dimension 2, between the columns. It cuts a vector along its only
#'   dimension.
#' * `torch_dsplit()` cuts dimension 3.
#'
#' Give one of `indices` and `sections`, and give it by name. A number with no name is taken as
#' `indices`, so `torch_tensor_split(x, 3)` makes one cut and not three parts.
#'
#' @param self A tensor. `torch_vsplit()` needs at least two dimensions, and `torch_dsplit()` three.
#' @param indices The points to cut at, in rising order. Each is the number of elements before the
#'   cut, so `c(2, 5)` gives positions 1 to 2, 3 to 5, and the rest. A negative one is the number of
#'   elements after the cut.
#' @param sections The number of pieces. If it does not divide the size, `torch_tensor_split()`
#'   makes the first pieces larger by one, and the other functions give an error.
#' @param tensor_indices_or_sections Either of those as an int64 tensor on the CPU. A tensor with
#'   one dimension stands for `indices`, and a tensor with none for `sections`.
#' @param dim The dimension to cut.
#' @return An unnamed list of `sections` tensors, or of `length(indices) + 1`. Each is a view that
#'   shares memory with `self` and has its dtype.
#' @examplesIf torch_is_installed()
#' v <- torch_tensor(1:7)
#' torch_tensor_split(v, indices = c(2, 5))
#' torch_tensor_split(v, sections = 2)
#'
#' x <- torch_tensor(rbind(1:3, 4:6))
#' torch_vsplit(x, sections = 2)
#'
#' # The first column, and the rest
#' torch_hsplit(x, indices = 1)
#'
#' lapply(torch_dsplit(torch_zeros(2, 2, 6), sections = 3), dim)
#' @seealso [torch_split()] to give the sizes of the pieces, and [torch_vstack()] to join them.
#' @concept joining and splitting
#' @name torch_tensor_split
#' @members torch_tensor_split torch_vsplit torch_hsplit torch_dsplit
#' @members $tensor_split $vsplit $hsplit $dsplit
NULL
