#' Compute gradients with a backward pass
#'
#' @description
#' torch records each operation on a tensor that has `requires_grad = TRUE`. This record is called
#' the graph. A backward pass goes through the graph from a result back to the inputs, and finds the
#' derivative of the result by each input.
#'
#' * `$backward()` runs a backward pass from one tensor, which is usually a loss. It adds the
#'   derivatives to the `$grad` of each leaf. A leaf is a tensor that you made rather than computed,
#'   such as a parameter.
#' * `autograd_backward()` does the same from several tensors at once. The gradients are those of
#'   their sum.
#'
#' @details
#' Gradients add up from one pass to the next. So a training loop clears them before each pass, with
#' its optimizer's `$zero_grad()`.
#'
#' A pass frees the values that the graph has saved. A second pass that needs them is an error,
#' unless the first had `retain_graph = TRUE`.
#'
#' A result with several elements needs a weight for each of them. `y$backward(w)` gives the same
#' gradients as `sum(y * w)$backward()`, where `w` counts as a constant.
#'
#' @param self The tensor to differentiate.
#' @param tensors A tensor to differentiate, or a list of them.
#' @param gradient The weights of the elements of `self`: a tensor, or R numbers, with the shape of
#'   `self`. Leave it out if `self` has one element.
#' @param grad_tensors The weights of the elements of `tensors`: a tensor of the same shape, or a
#'   list with one for each. `NULL` will do for tensors that have one element.
#' @param retain_graph If `TRUE`, the graph is kept for another pass.
#' @param create_graph If `TRUE`, the pass is itself recorded, so that the gradients can be
#'   differentiated again.
#' @param inputs A tensor or a list of tensors. Only these get a gradient. With `NULL`, every leaf
#'   that requires a gradient gets one.
#' @param ... Only `keep_graph`, which is an older name for `retain_graph`.
#' @return `NULL`, invisibly. Each `$grad` has the shape and the dtype of its tensor.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 3), requires_grad = TRUE)
#' loss <- sum(x^2)
#' loss$backward()
#' x$grad # 2 * x
#'
#' # A second pass adds to the first
#' sum(10 * x)$backward()
#' x$grad
#'
#' # A result with several elements needs their weights
#' x$grad <- NULL
#' (x^2)$backward(c(1, 0, 0))
#' x$grad
#'
#' # Two losses in one pass: 1 + 2 * x
#' x$grad <- NULL
#' autograd_backward(list(sum(x), sum(x^2)))
#' x$grad
#' @seealso [autograd_grad()] returns the gradients instead of storing them. [tensor_gradients]
#'   describes `$grad`, and `vignette("autograd", package = "torch")` is the guide.
#' @concept autograd
#' @members $backward
#' @name autograd_backward
NULL

#' Get gradients as a list
#'
#' `autograd_grad()` runs a backward pass and returns the derivatives of `outputs` by `inputs`.
#' Unlike [autograd_backward()], it changes no `$grad`. Use it when a gradient is part of your
#' computation, as in a gradient penalty or a second derivative.
#'
#' @param outputs The tensor to differentiate. For a list of tensors, their sum is differentiated.
#' @param inputs A tensor, or a list of tensors, to differentiate by. Each must require a gradient.
#'   It may be a computed tensor.
#' @param grad_outputs The weights of the elements of `outputs`: a tensor of the same shape, or a
#'   list with one for each output. The result is then the gradient of
#'   `sum(outputs * grad_outputs)`. `NULL` will do for outputs that have one element.
#' @param retain_graph If `TRUE`, the record of how `outputs` were computed is kept for another
#'   pass.
#' @param create_graph If `TRUE`, the gradients can be differentiated again.
#' @param allow_unused What to do if `outputs` do not depend on one of `inputs`. With `FALSE` that
#'   is an error. With `TRUE` its gradient is an undefined tensor, which [is_undefined_tensor()]
#'   detects.
#' @return An unnamed list with a tensor for each of `inputs`, in order. Each has the shape and the
#'   dtype of its input. The result is a list even for one input.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(3, requires_grad = TRUE)
#' y <- torch_tensor(5, requires_grad = TRUE)
#' autograd_grad(x * y, list(x, y))
#'
#' # The first and second derivatives of x^3 are 3 * x^2 and 6 * x
#' slope <- autograd_grad(x^3, x, create_graph = TRUE)[[1]]
#' slope
#' autograd_grad(slope, x)[[1]]
#' @seealso [torch_grad()] turns a function into its gradient, and [autograd_jacobian()] gives the
#'   derivatives of each element of a result.
#' @concept autograd
#' @name autograd_grad
NULL

#' A tensor's gradient and history
#'
#' @description
#' These properties and methods say whether a tensor takes part in autograd, and hold its gradient.
#'
#' * `$requires_grad` is `TRUE` if operations on the tensor are recorded for a backward pass.
#'   `$requires_grad_()` sets it in place, and so does assigning to it. Set it to `FALSE` to freeze
#'   a parameter.
#' * `$grad` is the sum of the gradients that backward passes have left. Until there is one, it is
#'   an undefined tensor, which [is_undefined_tensor()] detects. `$set_grad_()` replaces it, and so
#'   does assigning to it.
#' * `$is_leaf` is `TRUE` if the tensor has no recorded history. That holds for a tensor that you
#'   made, and for one that requires no gradient.
#' * `$retain_grad()` asks for the gradient of a computed tensor to be stored too. Without that,
#'   only leaves get a `$grad`. `$retains_grad()` tells whether you have asked.
#' * `$grad_fn` is the last step of the tensor's history, or `NULL` for a leaf.
#' * `$output_nr()` tells which result of that step the tensor is. It counts from 0.
#'
#' @param self A tensor.
#' @param requires_grad `TRUE` or `FALSE`. Only a floating or complex tensor can require a gradient.
#'   Only a leaf can stop requiring one: for a computed tensor, use `$detach()`.
#' @param new_grad A tensor with the shape, the dtype and the device of `self`. `NULL` removes the
#'   gradient.
#' @return
#' * `$requires_grad`, `$is_leaf` and `$retains_grad()` give `TRUE` or `FALSE`.
#' * `$grad` gives a tensor with the shape and the dtype of `self`. It is not a copy, so later
#'   passes may change it. Use `$clone()` to keep its values.
#' * `$grad_fn` gives a node of the graph. Its `$name` is a string, and its `$next_functions` is a
#'   list of the nodes that come before it.
#' * `$output_nr()` gives an integer.
#' * `$requires_grad_()` gives `self`. `$set_grad_()` and `$retain_grad()` give `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2))
#' x$requires_grad_()
#' y <- 3 * x
#' y$requires_grad
#' c(x$is_leaf, y$is_leaf)
#' y$grad_fn
#'
#' # Store the gradient of y as well as that of x
#' y$retain_grad()
#' y$retains_grad()
#' sum(y^2)$backward()
#' y$grad
#' x$grad
#'
#' x$set_grad_(NULL)
#' is_undefined_tensor(x$grad)
#'
#' # The second result of a step has the number 1
#' x$unbind()[[2]]$output_nr()
#' @seealso [autograd_backward()] computes the gradients, and [with_no_grad()] stops the recording.
#' @concept autograd
#' @members $requires_grad $requires_grad_ $grad $set_grad_ $is_leaf
#' @members $retain_grad $retains_grad $grad_fn $output_nr
#' @name tensor_gradients
NULL

#' Watch or change a gradient with a hook
#'
#' @description
#' `$register_hook()` attaches a function to a tensor. Each backward pass calls that function with
#' the tensor's gradient, before the gradient is stored or passed on.
#'
#' If the function returns a tensor, that tensor replaces the gradient. If it returns `NULL`, the
#' gradient stays as it is. Several hooks run in the order in which they were attached.
#'
#' @details
#' A hook that only watches may end with an assignment, as in `seen$size <- grad$norm()`. The
#' gradient then stays as it is.
#'
#' One case is ambiguous, and is an error. It is an assignment of a tensor that has the gradient's
#' shape but other values, as in `seen$doubled <- 2 * grad`. torch cannot tell whether you meant to
#' replace the gradient. So end such a hook with the new gradient, or with `NULL`. The same goes for
#' such a tensor that is returned invisibly, or by an update such as `total$add_(grad)`.
#'
#' @param self A tensor that requires a gradient.
#' @param hook A function of one argument, the gradient. It returns `NULL`, or a tensor with the
#'   gradient's shape and dtype.
#' @return A handle, invisibly. Call its `$remove()` to take the hook off.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2), requires_grad = TRUE)
#'
#' # The gradient would be 2 and 4. The hook limits it to 3.
#' handle <- x$register_hook(function(grad) grad$clamp(max = 3))
#' sum(x^2)$backward()
#' x$grad
#' handle$remove()
#'
#' # A hook that only watches
#' x$register_hook(function(grad) {
#'   cat("The largest gradient is", max(grad)$item(), "\n")
#'   NULL
#' })
#' sum(x^2)$backward()
#' @seealso [autograd_function()] to define the whole derivative of a function.
#' @concept autograd
#' @members $register_hook
#' @name tensor_hooks
NULL
