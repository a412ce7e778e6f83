#' Tensors filled with one value
#'
#' @description
#' These make a tensor whose elements are all the same, as `array(value, dim)` does in R.
#'
#' * `torch_zeros()` fills it with 0, and `torch_ones()` with 1.
#' * `torch_full()` fills it with `fill_value`.
#' * `torch_zeros_like()`, `torch_ones_like()` and `torch_full_like()` do the same, but take the
#'   shape, the dtype and the device from another tensor.
#'
#' @param ... The shape. `2, 3` and `c(2, 3)` and `size = c(2, 3)` all mean two rows and three
#'   columns. With no number, the result is a single value with no dimensions.
#' @param size The shape, as a vector of whole numbers.
#' @param input The tensor to imitate. Its values are not used.
#' @param fill_value A single number or logical. It loses its fraction in an integer dtype.
#' @param names A name for each dimension, or `NULL` for none. Named dimensions are experimental,
#'   and libtorch 2.13 and later do not have them.
#' @param dtype The [dtype][torch_dtype] of the result, or `NULL` for the one described under Value.
#' @param layout The [layout][torch_layout] of the result. `NULL` gives an ordinary dense tensor.
#'   In a `_like` function, it gives the layout of `input`.
#' @param device The [device][torch_device()] of the result. `NULL` is the CPU, unless
#'   [with_device()] has set another. In a `_like` function, it is the device of `input`.
#' @param requires_grad If `TRUE`, operations on the result are recorded, so that you can take
#'   gradients with respect to it. The dtype must then be floating or complex.
#' @param memory_format The [order of the elements in memory][torch_layout]. By default it is that
#'   of `input`.
#' @return A new tensor of the given shape. Unless you give `dtype`:
#'   * `torch_zeros()` and `torch_ones()` use the [default dtype][torch_set_default_dtype()], which
#'     is normally float32.
#'   * `torch_full()` follows `fill_value`. So `7` gives the default dtype, `7L` gives int64 and
#'     `TRUE` gives bool.
#'   * The `_like` functions use the dtype of `input`.
#' @examplesIf torch_is_installed()
#' torch_zeros(2, 3)
#' torch_ones(c(2, 2), dtype = torch_long())
#' torch_full(c(2, 2), 7.5)
#'
#' # The same shape and dtype as another tensor
#' counts <- torch_tensor(c(4L, 0L, 9L))
#' torch_zeros_like(counts)
#' torch_ones_like(counts, dtype = torch_float())
#' torch_full_like(counts, -1)
#' @seealso [torch_tensor()] for values from R, [torch_rand()] for random ones, and [tensor_new] for
#'   a new shape with the dtype and device of another tensor.
#' @concept making tensors
#' @name torch_zeros
NULL

#' The identity matrix
#'
#' `torch_eye()` makes a matrix with ones on its diagonal and zeros elsewhere. `torch_eye(n)` is
#' R's `diag(n)`.
#'
#' @param n The number of rows.
#' @param m The number of columns.
#' @param dtype The [dtype][torch_dtype] of the result. `NULL` is the
#'   [default dtype][torch_set_default_dtype()], which is normally float32.
#' @param layout The [layout][torch_layout] of the result. `NULL` gives an ordinary dense tensor.
#' @param device The [device][torch_device()] of the result. `NULL` is the CPU, unless
#'   [with_device()] has set another.
#' @inheritParams torch_zeros
#' @return A tensor of shape `(n, m)`.
#' @examplesIf torch_is_installed()
#' torch_eye(3)
#' torch_eye(2, 4, dtype = torch_long())
#' @seealso [torch_diag()] for other values on the diagonal.
#' @concept making tensors
#' @name torch_eye
NULL

#' Tensors whose values are not yet set
#'
#' @description
#' These reserve memory for a tensor and write nothing to it. The elements are whatever that memory
#' held before, which may be huge numbers or `NaN`. Use them only if you then overwrite every
#' element. Otherwise use [torch_zeros()].
#'
#' * `torch_empty()` takes the shape.
#' * `torch_empty_like()` takes the shape, the dtype and the device from another tensor.
#' * `torch_empty_strided()` also lets you set the [strides][tensor_stride], which say where each
#'   element lies in memory.
#' * `torch_empty_permuted()` works the strides out from an order of the dimensions.
#'
#' @param stride For each dimension, the distance in memory from one position to the next, as a
#'   number of elements.
#' @param physical_layout Each dimension once, from the one that changes slowest in memory to the
#'   one that changes fastest. For a matrix, `c(1, 2)` stores it row by row and `c(2, 1)` column by
#'   column.
#' @param pin_memory If `TRUE`, the tensor is put in [pinned memory][tensor_pin_memory]. This needs
#'   CUDA.
#' @inheritParams torch_zeros
#' @return A new tensor of the given shape. Unless you give `dtype`, it has the
#'   [default dtype][torch_set_default_dtype()], or in `torch_empty_like()` that of `input`.
#' @examplesIf torch_is_installed()
#' # Reserve a matrix, then fill in every row
#' powers <- torch_empty(3, 2)
#' for (i in 1:3) powers[i, ] <- c(i, i^2)
#' powers
#'
#' torch_empty_like(powers)$uniform_(-1, 1)
#'
#' # Two ways to store a matrix column by column, as R does
#' torch_empty_strided(c(2, 3), stride = c(1, 2))$stride()
#' torch_empty_permuted(c(2, 3), physical_layout = c(2, 1))$stride()
#' @seealso [tensor_fill] and [tensor_random_fill] for methods that set the values.
#' @concept making tensors
#' @name torch_empty
#' @members torch_empty_permuted
NULL

#' Sequences with a given step
#'
#' @description
#' `torch_arange()` counts from `start` to `end` in steps of `step`, like
#' `seq(start, end, by = step)`. It includes `end` if a step lands on it. In this it differs from
#' PyTorch, which stops before `end`.
#'
#' With one argument it counts from 1, so `torch_arange(3)` holds 1, 2 and 3.
#'
#' `torch_range()` is an older name for it. The only difference is that its default `step` is a
#' double, so it gives floating numbers unless you ask otherwise.
#'
#' @details
#' If `end` is at most one step behind `start`, the result is empty. So `torch_arange(0)` has no
#' elements, like `seq_len(0)`. If it is further behind, that is an error.
#'
#' @param start The first value.
#' @param end The value that the sequence does not go beyond.
#' @param step The gap between neighbours. Make it negative to count down. It cannot be 0.
#' @param dtype The [dtype][torch_dtype] of the result, or `NULL` for the one described under Value.
#'   An integer dtype needs a whole `start` and `step`.
#' @inheritParams torch_eye
#' @return A tensor with one dimension. Unless you give `dtype`, it is int64 if `start`, `end` and
#'   `step` are all R integers. Otherwise it has the [default dtype][torch_set_default_dtype()].
#' @examplesIf torch_is_installed()
#' torch_arange(0, 1, step = 0.25)
#' torch_arange(10, 1, step = -4)
#'
#' # R integers give int64, which can serve as an index
#' torch_arange(3L)
#'
#' torch_range(2, 4)
#' @seealso [torch_linspace()] to give the number of values instead of the step.
#' @concept making tensors
#' @name torch_arange
NULL

#' Sequences with a given length
#'
#' @description
#' * `torch_linspace()` gives `steps` evenly spaced values from `start` to `end`, both included. It
#'   is `seq(start, end, length.out = steps)`.
#' * `torch_logspace()` raises `base` to each of those values. It is
#'   `base^seq(start, end, length.out = steps)`.
#'
#' @param start,end The first and the last value. In `torch_logspace()` they are exponents, so the
#'   result runs from `base^start` to `base^end`.
#' @param steps The number of values.
#' @param base The number that is raised to each power.
#' @inheritParams torch_eye
#' @return A tensor with one dimension of size `steps`. Unless you give `dtype`, it has the
#'   [default dtype][torch_set_default_dtype()], even if `start` and `end` are integers.
#' @examplesIf torch_is_installed()
#' torch_linspace(0, 1, steps = 5)
#'
#' # Three learning rates to try: 0.001, 0.01 and 0.1
#' torch_logspace(-3, -1, steps = 3)
#' torch_logspace(0, 4, steps = 5, base = 2)
#' @seealso [torch_arange()] to give the step instead.
#' @concept making tensors
#' @name torch_linspace
NULL

#' New tensors with the dtype and device of another
#'
#' @description
#' These methods make a tensor of any shape, with the dtype and the device of `self`. Use them in a
#' function that should work wherever its input lives, and at whatever precision.
#'
#' * `self$new_zeros()`, `self$new_ones()` and `self$new_full()` fill it with 0, 1 or `fill_value`.
#' * `self$new_empty()` and `self$new_empty_strided()` leave its values unset, as [torch_empty()]
#'   and [torch_empty_strided()] do.
#' * `self$new_tensor()` copies values from R, as [torch_tensor()] does.
#'
#' @param self The tensor whose dtype and device are used. It is not changed.
#' @param data An R vector, matrix or array, or anything else that [torch_tensor()] takes.
#' @param options A named list with any of `dtype`, `layout`, `device` and `requires_grad`. What it
#'   names is used in place of the default.
#' @param dtype,device A [dtype][torch_dtype] and a [device][torch_device()]. `NULL` means that of
#'   `self`. In the methods that have `options`, give them there instead.
#' @inheritParams torch_empty
#' @inheritParams torch_zeros
#' @return A new tensor of shape `size`, or with the shape of `data`. It needs no gradient unless
#'   you ask for one, even if `self` does.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2), c(3, 4)), dtype = torch_double())
#'
#' # Add a column of ones that is sure to match x
#' torch_cat(list(x$new_ones(c(2, 1)), x), dim = 2)
#'
#' x$new_full(3, 0.5)
#' x$new_tensor(1:3)
#' x$new_zeros(2, options = list(dtype = torch_long()))
#'
#' x$new_empty(c(4, 5))$shape
#' x$new_empty_strided(c(2, 3), stride = c(1, 2))$stride()
#' @seealso [torch_zeros_like()] to take the shape as well.
#' @concept making tensors
#' @name tensor_new
#' @members $new_zeros $new_ones $new_full $new_empty $new_empty_strided $new_tensor
NULL
