#' Jacobians, Hessians and their products
#'
#' Derivatives of a function at a point. The inputs need not require gradients, and no `$grad` is
#' changed.
#'
#' * `autograd_jacobian()`: the derivative of each element of the output by each element of the
#'   input. Its backward passes, one for each element of the output, run together under
#'   [torch_vmap()].
#' * `autograd_hessian()`: the second derivatives of a function that gives a single number.
#' * `autograd_vjp()`: `v` times the Jacobian, in one backward pass.
#' * `autograd_jvp()`: the Jacobian times `v`, which is the derivative in the direction `v`. It
#'   differentiates a backward pass, so every operator in `func` needs a second derivative.
#'
#' @param func A function or module that gives a tensor or a list of tensors.
#' @param inputs A tensor, or a list of tensors that are passed to `func` as by [do.call()].
#' @param v Tensors shaped like the outputs for `autograd_vjp()`, and like `inputs` for
#'   `autograd_jvp()`. `NULL` stands for 1, where that is a single number.
#' @param create_graph Whether the results can themselves be differentiated.
#' @param strict Whether an output that does not depend on an input is an error, not zeros.
#' @return A Jacobian has the output's dimensions and then the input's. If `func` gives a list, so
#'   does `autograd_jacobian()`, and if `inputs` is a list, each Jacobian is one:
#'   `result[[i]][[j]]` is the derivative of output `i` by input `j`. A Hessian is the Jacobian of
#'   the gradient. The other two give `list(output, vjp)` and `list(output, jvp)`.
#' @seealso [torch_jacrev()] and its relatives, which compose, and [autograd_gradcheck()].
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2))
#' autograd_jacobian(function(x) x * x$sum(), x)
#' autograd_hessian(function(x) (x^3)$sum(), x)
#' autograd_jvp(torch_exp, x, v = torch_tensor(c(1, 0)))$jvp
#' @export
autograd_jacobian <- function(func, inputs, create_graph = FALSE, strict = FALSE) {
  run <- traced_call(func, inputs, create_graph, strict)
  local_enable_grad()
  blocks <- lapply(run$outputs, plain_jacobian_blocks, run$inputs, create_graph, strict)
  nested_like(lapply(blocks, nested_like, inputs), run$result)
}

#' @rdname autograd_jacobian
#' @export
autograd_hessian <- function(func, inputs, create_graph = FALSE, strict = FALSE) {
  run <- traced_call(func, inputs, create_graph, strict)
  local_enable_grad()
  if (!is_torch_tensor(run$result) || run$result$numel() != 1L) {
    value_error("`func` must give a tensor with one element. Sum or average its result.")
  }
  seed <- list(aten("ones_like", run$result))
  gradients <- pull_back(run$outputs, run$inputs, seed, create_graph = TRUE, strict)
  blocks <- lapply(gradients, plain_jacobian_blocks, run$inputs, create_graph, strict)
  nested_like(lapply(blocks, nested_like, inputs), inputs)
}

#' @rdname autograd_jacobian
#' @export
autograd_vjp <- function(func, inputs, v = NULL, create_graph = FALSE, strict = FALSE) {
  force(v)
  run <- traced_call(func, inputs, create_graph, strict)
  local_enable_grad()
  v <- product_vectors(v, run$outputs, "the output of `func`")
  products <- pull_back(run$outputs, run$inputs, v, create_graph, strict)
  list(output = traced_output(run, create_graph), vjp = nested_like(products, inputs))
}

#' @rdname autograd_jacobian
#' @export
autograd_jvp <- function(func, inputs, v = NULL, create_graph = FALSE, strict = FALSE) {
  force(v)
  run <- traced_call(func, inputs, create_graph, strict)
  local_enable_grad()
  v <- product_vectors(v, run$inputs, "`inputs`")
  # u'J is linear in u, so its derivative by u along v is Jv, at any u.
  u <- lapply(run$outputs, function(x) aten("zeros_like", x)$requires_grad_(is_inexact(x)))
  pulled <- pull_back(run$outputs, run$inputs, u, create_graph = TRUE, strict)
  products <- pull_back(pulled, u, v, create_graph, strict)
  list(output = traced_output(run, create_graph), jvp = nested_like(products, run$result))
}

as_tensor_list <- function(x, arg) {
  if (is_torch_tensor(x)) x <- list(x)
  if (!is_tensor_list(x)) wrong_type(x, arg, "a tensor or a list of tensors")
  x
}

nested_like <- function(tensors, like) if (is_torch_tensor(like)) tensors[[1L]] else tensors

# Calls `func` on stand-ins for the inputs, so that a tensor given twice counts as two variables.
traced_call <- function(func, inputs, create_graph, strict) {
  check_function(func)
  check_flag(create_graph)
  check_flag(strict)
  if (is_transforming()) {
    not_implemented_error(
      "Inside a function transform, use `torch_jacrev()`, `torch_hessian()`, `torch_vjp()` or ",
      "`torch_jvp()` in place of the `autograd_` function."
    )
  }
  inputs <- as_tensor_list(inputs, "inputs")
  local_enable_grad()
  inputs <- lapply(inputs, function(x) {
    if (!is_inexact(x)) {
      type_error(
        "`inputs` must be floating or complex, not ", dtype_name(x$dtype),
        ". Let `func` find other tensors in its environment."
      )
    }
    if (create_graph && x$requires_grad) aten("clone", x) else aten("detach", x)$requires_grad_()
  })
  result <- call_with(func, inputs)
  list(inputs = inputs, result = result, outputs = as_tensor_list(result, "func(inputs)"))
}

traced_output <- function(run, create_graph) {
  if (create_graph) run$result else nested_like(lapply(run$outputs, without_history), run$result)
}

product_vectors <- function(v, like, what) {
  if (is.null(v)) {
    if (length(like) != 1L || like[[1L]]$numel() != 1L) {
      value_error("`v` is needed, as ", what, " has more than one element.")
    }
    return(list(aten("ones_like", like[[1L]])))
  }
  v <- as_tensor_list(v, "v")
  if (length(v) != length(like)) {
    value_error("`v` must hold ", length(like), " tensors like ", what, ", not ", length(v), ".")
  }
  if (rlang::is_named(v) && rlang::is_named(like) && !identical(names(v), names(like))) {
    value_error("`v` must have the names of ", what, " in order: ", toString(names(like)), ".")
  }
  Map(function(x, y) check_exact_shape(x, y$shape, "v", paste("like", what)), v, like)
}

# The Jacobian of `output` by each of `inputs`. Its rows are batched where that changes nothing:
# hooks and functions in R expect plain gradients, and a compiled function can record only those.
plain_jacobian_blocks <- function(output, inputs, create_graph, strict) {
  blocks <- function(rows) jacobian_blocks(output, inputs, rows, create_graph, strict)
  summary <- .Call(ffi_graph_summary, output)
  if (summary$is_watched || recorder$is_on) {
    return(blocks(1))
  }
  # Some derivatives have no batched form, such as the sparse ones.
  tryCatch(blocks(rows_at_once(output, summary)), torch_error = function(error) blocks(1))
}
