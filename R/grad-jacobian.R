#' Jacobians and Hessians at a point
#'
#' @description
#' These compute the derivatives of a function at one point. The inputs need not require gradients,
#' and no `$grad` changes.
#'
#' * `autograd_jacobian()` gives the Jacobian `J`. `J[i, j]` is the derivative of element `i` of the
#'   output by element `j` of the input.
#' * `autograd_hessian()` gives the matrix of second derivatives, for a function that returns one
#'   number.
#' * `autograd_vjp()` gives the vector-Jacobian product `v %*% J`. It is the gradient of
#'   `sum(v * output)`.
#' * `autograd_jvp()` gives the Jacobian-vector product `J %*% v`. It is the rate at which the
#'   output changes as the input moves along `v`.
#'
#' @details
#' A Jacobian takes one backward pass for each element of the output. Where they can, these passes
#' run together, as under [torch_vmap()].
#'
#' The two products never form the Jacobian, so they suit large tensors. `autograd_vjp()` takes one
#' backward pass. `autograd_jvp()` differentiates a backward pass, so each operator in `func` must
#' have a second derivative.
#'
#' @param func A function or a module. It returns a tensor or a list of tensors.
#' @param inputs The point: a tensor, or a list of tensors that are passed to `func` as by
#'   [base::do.call()]. They must be floating or complex.
#' @param v A tensor, or a list of tensors. For `autograd_vjp()` it has the shape of the output, and
#'   for `autograd_jvp()` that of `inputs`. If that shape has one element, `NULL` stands for 1.
#' @param create_graph If `TRUE`, the results can be differentiated again.
#' @param strict What to do if an output does not depend on an input. With `FALSE` the derivative is
#'   zero, and with `TRUE` it is an error.
#' @return
#' * `autograd_jacobian()` gives a tensor of shape `c(output$shape, input$shape)`. If either the
#'   output or `inputs` is a list, it gives a list of such tensors. If both are, `result[[i]][[j]]`
#'   is the derivative of output `i` by input `j`.
#' * `autograd_hessian()` gives a tensor of shape `c(input$shape, input$shape)`. If `inputs` is a
#'   list, `result[[i]][[j]]` holds the second derivatives by inputs `i` and `j`.
#' * `autograd_vjp()` gives a list of `output`, the value of `func`, and `vjp`, shaped like
#'   `inputs`.
#' * `autograd_jvp()` gives a list of `output` and `jvp`, which is shaped like the output.
#'
#' Derivatives have the dtype of the input, and `jvp` has that of the output.
#' @examplesIf torch_is_installed()
#' f <- function(x) x * x[1] # x1^2 and x1 * x2
#' x <- torch_tensor(c(1, 2))
#' autograd_jacobian(f, x)
#'
#' # The second row of that Jacobian, and its second column
#' v <- torch_tensor(c(0, 1))
#' autograd_vjp(f, x, v)$vjp
#' autograd_jvp(f, x, v)$jvp
#'
#' autograd_hessian(function(x) sum(x^3), x)
#' @seealso [torch_jacrev()] and [torch_jvp()] give the same derivatives in a form that can be
#'   batched and nested.
#' @concept autograd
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
