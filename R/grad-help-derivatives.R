#' Turn a function into its gradient
#'
#' @description
#' * `torch_grad()` takes a function that returns one number. It gives a new function, which takes
#'   the same arguments and returns the gradient.
#' * `torch_grad_and_value()` gives a function that returns both the gradient and the number.
#'
#' The arguments need not require gradients, and no `$grad` changes. You can differentiate the new
#' function again, or give it to [torch_vmap()] to get a gradient for each sample. To differentiate
#' by the parameters of a module, call it through [nn_functional_call()].
#'
#' @details
#' The result has a history if any tensor that went into it requires a gradient, as a module's
#' parameters do. If you need no history, call the new function inside [with_no_grad()].
#'
#' @section What the function may do:
#' * It cannot change a tensor from outside in place. Batch normalization does that in training, so
#'   call `$eval()` first, or pass its buffers as arguments.
#' * It cannot use `$backward()`, `$requires_grad_()` or TorchScript.
#' * It may read a value into R, as with `$item()`. But that value counts as a constant, and no
#'   gradient passes through it.
#'
#' @param f A function or a module that returns a tensor with one real number. Its arguments may be
#'   nested lists of tensors.
#' @param argnums The arguments to differentiate by. Give their names, or their positions from 1.
#'   Each of these arguments must be a tensor or a list of tensors, and not an R number.
#' @param has_aux Set it to `TRUE` if `f` returns a list of two items. The first is differentiated.
#'   The second, called `aux`, is handed back as it is.
#' @return A function with the arguments of `f`.
#'
#'   That of `torch_grad()` returns the gradient, which has the shape and the dtype of the chosen
#'   argument. If the argument is a list of tensors, so is its gradient. If `argnums` names several
#'   arguments, there is a list with a gradient for each. With `has_aux`, the function returns a
#'   list of `grad` and `aux`.
#'
#'   That of `torch_grad_and_value()` returns a list of `grad` and `value`, and with `has_aux` also
#'   `aux`.
#' @examplesIf torch_is_installed()
#' f <- function(x) sum(x^3)
#' x <- torch_tensor(c(1, 2))
#' torch_grad(f)(x) # 3 * x^2
#' torch_grad_and_value(f)(x)
#'
#' # The second derivative of the sine at pi / 2
#' torch_grad(torch_grad(torch_sin))(torch_tensor(pi / 2))
#'
#' # One gradient for each row of the data
#' loss <- function(weights, row) (sum(weights * row) - 1)^2
#' rows <- torch_tensor(rbind(c(1, 0), c(0, 1), c(1, 1)))
#' torch_vmap(torch_grad(loss), in_dims = list(NULL, 1))(x, rows)
#' @seealso [torch_jacrev()] for a function that returns several numbers, and
#'   `vignette("transforms", package = "torch")`.
#' @concept function transforms
#' @name torch_grad
NULL

#' Turn a function into its Jacobian or Hessian
#'
#' @description
#' Each of these takes a function and gives a new function, which takes the same arguments and
#' returns derivatives.
#'
#' * `torch_jacrev()` gives the Jacobian `J`. `J[i, j]` is the derivative of element `i` of the
#'   result by element `j` of the argument. It runs a batch of backward passes, one for each element
#'   of the result.
#' * `torch_jacfwd()` gives the same Jacobian. It runs a batch of forward passes, one for each
#'   element of the argument. So it is the quicker when the argument is smaller than the result.
#' * `torch_hessian()` gives the second derivatives, which are the Jacobian of the Jacobian.
#'
#' The arguments need not require gradients, and no `$grad` changes. The new function can be
#' differentiated again or given to [torch_vmap()]. [torch_grad()] lists what `f` may do.
#'
#' @inheritParams torch_grad
#' @param f A function or a module. Its arguments and its result are real tensors, or nested lists
#'   of them.
#' @param chunk_size The largest number of backward passes in one batch. A smaller number saves
#'   memory. `NULL` takes as many as keep each gradient below about 16 million elements. With 1,
#'   nothing is batched. Use that if a hook or an [autograd_function()] reads values into R during
#'   the backward pass.
#' @param randomness What a random operator in `f` does. With `"error"` it fails. With `"same"`, all
#'   the forward passes get the same random numbers, which is what dropout needs. With
#'   `"different"`, each gets its own.
#' @return A function with the arguments of `f`. It returns a Jacobian of shape
#'   `c(result$shape, argument$shape)`. A Hessian has the argument's dimensions once more.
#'   So for a vector of `n` numbers, it has the shape `(n, n)` if the result has no dimensions, as
#'   with `sum(x^2) / 2`. If the result has the shape `(1)`, as `0.5 * sum(x^2)` does, the Hessian
#'   has the shape `(1, n, n)`.
#'   Derivatives from `torch_jacrev()` have the dtype of the argument.
#'
#'   If `f` returns a list, there is a list of the same form, with a Jacobian in the place of each
#'   tensor. If the argument is a list, or `argnums` names several, each Jacobian is in turn a list,
#'   with a block for each tensor.
#'
#'   With `has_aux`, the function returns a list of `jacobian` and `aux`, or of `hessian` and `aux`.
#' @examplesIf torch_is_installed()
#' f <- function(x) x * x[1] # x1^2 and x1 * x2
#' x <- torch_tensor(c(1, 2))
#' torch_jacrev(f)(x)
#' torch_jacfwd(f)(x)
#'
#' torch_hessian(function(x) sum(x^3))(x)
#'
#' # By the second argument
#' torch_jacrev(function(x, scale) x * scale, argnums = "scale")(x, torch_tensor(10))
#' @seealso [torch_jvp()] and [torch_vjp()] multiply by a Jacobian without forming it.
#' @concept function transforms
#' @name torch_jacrev
NULL
