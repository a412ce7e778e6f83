#' How a tensor's elements lie in memory
#'
#' @description
#' The values of a tensor lie in one flat block of memory. A *stride* says how many elements you
#' must skip in that block to move one position along a dimension. Slicing and transposing need no
#' copy, because they only change the strides and the starting point.
#'
#' * `x$stride()` gives the strides.
#' * `x$storage_offset()` gives the number of elements in the block before the tensor's first. It
#'   therefore **counts from 0**.
#' * `x$is_contiguous()` tells whether the elements lie row by row with no gaps. New tensors
#'   normally do.
#' * `x$contiguous()` gives a tensor whose elements do lie that way. Call it when `x$view()` refuses
#'   a tensor.
#'
#' @param self A dense tensor.
#' @param dim One dimension, counted from 1. A negative one counts from the end. Leave it out to
#'   get all the strides.
#' @param memory_format The [order][torch_layout] to put the elements in. `$is_contiguous()` tests
#'   only for the default one.
#' @return `$stride()` and `$storage_offset()` give R integers, and `$is_contiguous()` gives `TRUE`
#'   or `FALSE`. `$contiguous()` gives a tensor with the shape, dtype and values of `self`. That is
#'   `self` if it is already in order, and otherwise a copy.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#' x$stride() # The next row is 3 elements on, and the next column 1
#' x[2, ]$storage_offset()
#'
#' flipped <- x$t()
#' flipped$stride()
#' flipped$is_contiguous()
#' flipped$contiguous()$view(6)
#' @seealso [torch_reshape()], which copies by itself when it must, and [torch_as_strided()].
#' @concept properties and conversion
#' @name tensor_stride
#' @members $stride $storage_offset $is_contiguous $contiguous
NULL

#' Do two tensors share memory?
#'
#' @description
#' The block of memory that holds a tensor's values is its *storage*. A view, such as a slice, uses
#' the storage of the tensor that it came from.
#'
#' * `x$storage()` gives an object with one method. `x$storage()$data_ptr()` is a string that is the
#'   same for tensors that share a storage.
#' * `x$data_ptr()`, called on the tensor, gives the address of its first element. Two views of one
#'   storage differ in this if they start at different elements.
#' * `x$is_set_to()` tells whether two tensors are the very same view: the same storage, starting
#'   point, shape and strides.
#' * `x$has_storage()` tells whether a tensor has a storage. A sparse one does not.
#'
#' @details
#' An [nn_parameter()] is an exception. Its `$storage()$data_ptr()` identifies the parameter
#' itself, and stays the same when its module moves to another device. Use `$data_ptr()` to compare
#' a parameter's memory with that of another tensor.
#'
#' @param self,tensor Tensors.
#' @return `$storage()` gives an object of class `torch_storage`, and `$data_ptr()` a string of
#'   digits. `$is_set_to()` and `$has_storage()` give `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' x <- torch_zeros(2, 3)
#' row <- x[2, ]
#'
#' # A slice shares the storage, and a clone does not
#' row$storage()$data_ptr() == x$storage()$data_ptr()
#' x$clone()$storage()$data_ptr() == x$storage()$data_ptr()
#'
#' # But the slice starts at another element
#' row$data_ptr() == x$data_ptr()
#' row$is_set_to(x)
#' row$is_set_to(x[2, ])
#'
#' x$has_storage()
#' @seealso [torch_clone()] for a copy, and [tensor_stride].
#' @concept properties and conversion
#' @name tensor_storage
#' @members $storage $data_ptr $is_set_to $has_storage
NULL

#' The size of a tensor in bytes
#'
#' @description
#' * `x$element_size()` and the property `x$itemsize` give the bytes of one element. That is 4 for
#'   float32, and 8 for float64 and int64.
#' * The property `x$nbytes` gives the bytes of all the elements, `x$numel() * x$itemsize`.
#'
#' @details
#' `$nbytes` counts the elements that you see. A slice keeps all the memory of its original alive,
#' so it may hold on to more than that.
#'
#' A sparse tensor has no `$nbytes`. Add up those of its indices and its values.
#'
#' @param self A tensor.
#' @return A single R number.
#' @examplesIf torch_is_installed()
#' x <- torch_zeros(100, 10)
#' x$itemsize
#' x$nbytes
#'
#' x$double()$element_size()
#' x$half()$nbytes
#' @concept properties and conversion
#' @name tensor_nbytes
#' @members $element_size $itemsize $nbytes
NULL

#' Is a tensor dense or sparse?
#'
#' @description
#' The property `x$layout` says how a tensor is stored. An ordinary dense tensor has the layout
#' [torch_strided()].
#'
#' * `x$is_sparse()` tells whether the layout is COO, which lists the coordinates of each stored
#'   value. It is `FALSE` for the other sparse layouts.
#' * `x$is_sparse_csr()` tells whether the layout is CSR, which stores the values row by row.
#' * `x$to_sparse_coo()` converts a tensor to COO. It is the same as `x$to_sparse()` with no
#'   arguments.
#' * `x$to_mkldnn()` converts a dense CPU tensor to the private layout of oneDNN, a library for CPUs
#'   that used to be called MKL-DNN. Few operators accept that layout.
#' * The property `x$is_mkldnn` tells whether a tensor has that layout.
#'
#' `x$to_dense()` converts any of them back.
#'
#' @param self A tensor. `$to_mkldnn()` takes float32, float16, bfloat16, uint8 and int8.
#' @param dtype The [dtype][torch_dtype] of the result, or `NULL` to keep that of `self`.
#' @return `$layout` is a [layout][torch_layout], and the tests give `TRUE` or `FALSE`. The
#'   conversions give a tensor with the shape and the values of `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(0, 2), c(0, 0)))
#' x$layout == torch_strided()
#'
#' sparse <- x$to_sparse_coo()
#' sparse$layout
#' sparse$is_sparse()
#' sparse$is_sparse_csr()
#'
#' x$is_mkldnn
#' if (backends_mkldnn_is_available()) x$to_mkldnn()$is_mkldnn
#' @seealso [torch_sparse_coo_tensor()] and [torch_sparse_csr_tensor()].
#' @concept sparse and quantized tensors
#' @name tensor_layout
#' @members $layout $is_sparse $is_sparse_csr $to_sparse_coo $to_mkldnn $is_mkldnn
NULL
