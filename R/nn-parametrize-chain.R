# The module at `$parametrizations[[name]]`. Its children are the parametrizations, and its own
# tensors the originals, which it reads anew at each call.

parametrization_list <- nn_module(
  "nn_parametrization_list",
  inherit = nn_module_list,
  forward = function() {
    value <- call_with(private$modules_[[1L]], unname(originals_of(private)))
    for (parametrization in private$modules_[-1L]) value <- parametrization(value)
    value
  },
  right_inverse = function(value) {
    set_originals(private, check_tensor(value))
    forget_chain_value(self)
    invisible(as_callable(self))
  }
)

originals_of <- function(private) c(private$parameters_, private$buffers_)

# What `right_inverse()` gave, under the names of the originals.
named_originals <- function(value) {
  if (is_torch_tensor(value)) {
    return(list(original = value))
  }
  if (!is_tensor_list(value)) wrong_type(value, "right_inverse()", "a tensor or a list of tensors")
  stats::setNames(value, paste0("original", seq_along(value) - 1L))
}

set_originals <- function(private, value) {
  inverses <- lapply(private$modules_, module_method, "right_inverse")
  for (lacking in private$modules_[!vapply(inverses, is.function, NA)]) {
    not_implemented_error(
      "The parametrization <", class(lacking)[[1L]], "> has no `right_inverse` method, so its ",
      "tensor cannot be assigned to. Give it one, or change `$original` in place."
    )
  }
  originals <- originals_of(private)
  value <- value$to(dtype = originals[[1L]]$dtype, device = originals[[1L]]$device)
  local_no_grad()
  for (invert in rev(inverses)) value <- invert(value)
  values <- named_originals(value)
  if (length(values) != length(originals) || !all(mapply(is_same_kind, values, originals))) {
    value_error(
      "The value does not fit: `right_inverse()` gives ", toString(vapply(values, kind_text, "")),
      " in place of ", toString(vapply(originals, kind_text, "")), "."
    )
  }
  # One value may be a view of another's original.
  values <- lapply(values, function(x) aten("clone", x))
  suspendInterrupts(Map(function(original, x) original$copy_(x), originals, values))
}

is_same_kind <- function(x, y) identical(x$shape, y$shape) && x$dtype == y$dtype

kind_text <- function(x) paste("a", dtype_name(x$dtype), "tensor of shape", sizes_text(x$shape))

# A tensor with `value` in the role of `old`. Where one tensor takes the place of one, it is `old`
# itself, which optimizers and other modules may hold.
tensor_for <- function(value, old, is_sole) {
  if (is_sole && is_same_object(old, value)) {
    return(old)
  }
  value <- aten("clone", without_history(value))
  if (!is_sole) {
    return(take_role(value, old))
  }
  if (is_same_kind(old, value)) {
    with_no_grad(old$copy_(value))
  } else {
    old$grad <- NULL
    old$set_data(value)
  }
  old
}
