#' Copy a tensor
#'
#' @description
#' Unlike an R array, a tensor is not copied by `y <- x`. Both variables then hold the same tensor,
#' and changing it in place changes it for both.
#'
#' * `torch_clone()` makes a real copy, with memory of its own.
#' * `x$alias()` makes a second tensor that uses the same memory. It is a view of the whole tensor.
#'
#' Gradients flow back through both to the original. For a copy that autograd does not connect to
#' the original, use `x$detach()$clone()`.
#'
#' @param self A tensor.
#' @param memory_format The [order of the copy's elements in memory][torch_layout]. `NULL` keeps
#'   that of `self`.
#' @param ... `memory_format`, by name.
#' @return A tensor with the shape, dtype, device and values of `self`. The method `$clone()` also
#'   keeps R attributes, such as the class of an [nn_parameter()].
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 3))
#' copy <- torch_clone(x)
#' view <- x$alias()
#'
#' x[1] <- 100
#' copy
#' view
#'
#' # Change a copy, and leave x as it is
#' x$clone()$zero_()
#' x
#' @seealso [tensor_detach], and [tensor_fill] to copy into a tensor that exists.
#' @concept making tensors
#' @name torch_clone
#' @members torch_clone $clone $alias
NULL

#' Cut a tensor off from its history
#'
#' @description
#' Autograd records how a tensor was computed, so that gradients can flow back. These methods give
#' the values without that history. Use them to treat a result as a constant, or to keep it without
#' keeping the whole computation in memory.
#'
#' * `x$detach()` gives a new tensor with no history. The original keeps its own.
#' * `x$detach_()` removes the history from the tensor itself, in place. It refuses a view, such as
#'   a slice.
#' * `x$data()` is like `x$detach()`, but less safe. See Details.
#'
#' @details
#' The result shares memory with the original, so changing one in place changes both. Call
#' `$clone()` on it for a separate copy.
#'
#' Such a change may overwrite values that a later `$backward()` needs. If you made it through
#' `$detach()`, autograd notices and gives an error. If you made it through `$data()`, autograd
#' does not notice, and the gradient is wrong. So prefer `$detach()`.
#'
#' @param self A tensor.
#' @param ... Must be empty.
#' @return A tensor with the shape, dtype and memory of `self`, which requires no gradient.
#'   `$detach()` keeps R attributes. `$detach_()` returns `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(3, requires_grad = TRUE)
#'
#' # The second factor counts as a constant, so the gradient is 3 and not 6
#' y <- x * x$detach()
#' y$backward()
#' x$grad
#'
#' y$data()$requires_grad
#'
#' y$detach_()
#' y$requires_grad
#' @seealso [with_no_grad()] to record nothing in the first place, and
#'   `vignette("autograd", package = "torch")`.
#' @concept autograd
#' @name tensor_detach
#' @members $detach $detach_ $data
NULL

#' Overwrite a tensor's values
#'
#' @description
#' These methods replace every element of a tensor in place. Its shape, dtype and device stay the
#' same. The change shows in every variable that holds the tensor, and in every view of it.
#'
#' * `self$zero_()` sets each element to 0.
#' * `self$fill_()` sets each element to `value`, like `x[] <- value` in R.
#' * `self$copy_()` takes the elements from `src`.
#'
#' The new values are converted to the dtype of `self`, so an integer tensor drops fractions. To
#' overwrite a parameter of a model, call the method inside [with_no_grad()].
#'
#' @param self The tensor to change.
#' @param value A single number, or a tensor with no dimensions.
#' @param src A tensor on any device, or R values. It must [broadcast][torch_operators] to the
#'   shape of `self`.
#' @param non_blocking If `TRUE`, R does not wait for a copy from
#'   [pinned memory][tensor_pin_memory] to a CUDA device to finish. It always waits for other
#'   copies.
#' @return `self`, changed.
#' @examplesIf torch_is_installed()
#' x <- torch_empty(2, 3)
#' x$fill_(7)
#' x$copy_(torch_tensor(1:3)) # Into each row
#'
#' # A slice is a view, so this changes x
#' x[1, ]$zero_()
#' x
#'
#' # Set a layer's weights
#' layer <- nn_linear(2, 1)
#' with_no_grad(layer$weight$copy_(rbind(c(0.5, -0.5))))
#' @seealso [tensor_indexing] to overwrite some of the elements, and [tensor_random_fill].
#' @concept making tensors
#' @name tensor_fill
#' @members $zero_ $fill_ $copy_
NULL

#' Make a tensor use another's memory
#'
#' @description
#' These methods change which memory a tensor uses, in place. Nothing is copied, so afterwards the
#' two tensors share their values. They are low-level tools. To give a tensor new values,
#' [`self$copy_()`][tensor_fill] is usually what you want.
#'
#' * `self$set_()` makes `self` a view of `source`. It can be the whole of `source`, or a part
#'   that you describe by `storage_offset`, `size` and `stride`.
#' * `self$set_data()` gives `self` the memory, the shape and the dtype of `new_data`. Autograd does
#'   not record this, and a parameter stays the same parameter. So an optimizer that holds it goes
#'   on updating it.
#'
#' @param self The tensor to change.
#' @param source A tensor with the dtype and device of `self`. Leave it out to make `self` empty.
#' @param storage_offset How many elements of `source` to skip, so it **counts from 0**. Give it
#'   together with `size`, or leave out both to use the whole of `source`.
#' @param size The new shape. Reaching past the end of the memory of `source` is an error.
#' @param stride The new [strides][tensor_stride]. By default the elements are taken row by row.
#' @param new_data A tensor. If `self` requires a gradient, it must be floating or complex.
#' @return `$set_()` returns `self`. `$set_data()` gives `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' values <- torch_tensor(c(1, 2, 3, 4, 5, 6))
#'
#' # Skip one element, and see the next four as a matrix
#' window <- torch_empty(0)
#' window$set_(values, storage_offset = 1, size = c(2, 2))
#' values[2] <- 0
#' window
#'
#' weight <- nn_parameter(torch_zeros(2))
#' weight$set_data(torch_ones(3, dtype = torch_double()))
#' weight
#' @seealso [torch_as_strided()] to make such a view as a new tensor.
#' @concept making tensors
#' @name tensor_set
#' @members $set_ $set_data
NULL

#' Apply an R function to each element
#'
#' @description
#' These methods call an R function once for each element, and overwrite the element with the
#' result, in place.
#'
#' * `self$apply_()` calls `callable(self[i])`, like `x[] <- sapply(x, callable)` in R.
#' * `self$map_()` calls `callable(self[i], other[i])`, like [base::mapply()].
#' * `self$map2_()` calls `callable(self[i], x[i], y[i])`.
#'
#' They are slow, so use operators on whole tensors where you can. No gradient can flow through
#' `callable`. If one of the tensors requires a gradient, call the method inside [with_no_grad()].
#'
#' @param self The tensor to change.
#' @param other,x,y Tensors that [broadcast][torch_operators] to the shape of `self`.
#' @param callable A function that takes plain R values and returns one number. The number is
#'   converted to the dtype of `self`, so an integer tensor drops its fraction.
#' @return `self`, with new values and the same shape and dtype.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(4, 5, 6))
#' x$apply_(function(n) choose(n, 2))
#'
#' x$map_(torch_tensor(c(8, 8, 8)), max)
#'
#' lower <- torch_tensor(9)
#' upper <- torch_tensor(c(20, 20, 12))
#' x$map2_(lower, upper, function(value, low, high) median(c(low, value, high)))
#' @seealso [torch_vmap()] to apply a function of tensors to each row, quickly and with gradients.
#' @concept arithmetic
#' @name tensor_apply
#' @members $apply_ $map_ $map2_
NULL
