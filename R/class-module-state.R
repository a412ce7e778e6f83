# State dicts: a module's parameters and persistent buffers under dotted names.

own_state <- function(private) {
  buffers <- private$buffers_
  c(private$parameters_, buffers[!names(buffers) %in% private$non_persistent_buffers_])
}

module_state <- function(private, prefix, keepvars) {
  check_string(prefix)
  check_flag(keepvars)
  state <- own_state(private)
  if (length(state) > 0L) names(state) <- paste0(prefix, names(state))
  children <- private$modules_
  prefixes <- paste0(prefix, names(children), ".")
  inner <- vector("list", length(children))
  for (i in seq_along(children)) {
    state_dict <- module_method(children[[i]], "state_dict")
    inner[[i]] <- state_dict(prefix = prefixes[[i]], keepvars = TRUE)
  }
  state <- do.call(c, c(list(state), inner))
  if (length(state) == 0L) {
    return(list())
  }
  if (keepvars) {
    return(state)
  }
  detach <- once_per_tensor(function(x) x$detach()$requires_grad_(x$requires_grad))
  lapply(state, function(x) if (is_torch_tensor(x)) detach(x) else x)
}

# Checks every module before it changes any. A module with its own `.load_from_state_dict()` may
# read what it has just loaded, so it loads at once and is put back if a later check fails.
load_module_state <- function(object, state_dict, refer) {
  check_state_dict(state_dict)
  by_key <- list2env(state_dict[!duplicated(names(state_dict))], parent = emptyenv())
  progress <- new.env(parent = emptyenv())
  on.exit(for (undo in rev(progress$undo)) undo())
  visit <- function(module, prefix) {
    while (inherits(module, "nn_distributed_data_parallel")) module <- module$module
    private <- module_private(module)
    load <- module_method(module, ".load_from_state_dict")
    commits <- list()
    if (identical(body(load), body(nn_Module$public_methods$.load_from_state_dict))) {
      values <- checked_own_state(private, by_key, prefix, refer)
      commits <- list(function() commit_own_state(private, values, refer))
    } else {
      progress$undo <- c(progress$undo, own_state_restorer(private, refer))
      run_custom_load(load, private, state_dict, prefix, refer)
    }
    children <- private$modules_
    inner <- .mapply(visit, list(children, sprintf("%s%s.", prefix, names(children))), NULL)
    c(commits, unlist(inner))
  }
  for (commit in visit(object, "")) commit()
  progress$undo <- NULL
}

check_state_dict <- function(state_dict) {
  if (!is.list(state_dict) || (length(state_dict) > 0L && !rlang::is_named(state_dict))) {
    wrong_type(state_dict, "state_dict", "a named list of tensors, as `$state_dict()` returns")
  }
}

# Overrides take two arguments, so `refer` reaches the base method through the module.
run_custom_load <- function(load, private, state_dict, prefix, refer) {
  private$refer_to_state_dict_ <- refer
  on.exit(rm("refer_to_state_dict_", envir = private))
  load(state_dict, prefix)
}

own_state_restorer <- function(private, refer) {
  registered <- mget(c("parameters_", "buffers_"), envir = private)
  tensors <- own_state(private)
  copies <- if (!refer) lapply(tensors, function(x) x$detach()$clone())
  function() {
    list2env(registered, envir = private)
    with_no_grad(for (name in names(copies)) tensors[[name]]$copy_(copies[[name]]))
  }
}

# The values in `state_dict` (a list or an environment) for the module's own tensors.
checked_own_state <- function(private, state_dict, prefix, refer) {
  values <- own_state(private)
  for (key in sprintf("%s%s", prefix, names(values))) {
    if (is.null(state_dict[[key]])) {
      value_error(
        "`state_dict` has no entry `", key, "`. ",
        "Compare its names with those of this module's `$state_dict()`.",
        if (any(grepl("weight_ih_l0$", names(state_dict)))) {
          " If they are PyTorch's, convert them with `nn_utils_rnn_names_from_pytorch()`."
        }
      )
    }
  }
  for (name in names(values)) {
    key <- paste0(prefix, name)
    value <- state_dict[[key]]
    check_tensor(value, paste0("state_dict[[\"", key, "\"]]"))
    check <- if (refer) check_adoptable else check_copyable
    check(value, values[[name]], key)
    values[[name]] <- value
  }
  values
}

check_copyable <- function(value, target, key) {
  from <- value$shape
  to <- target$shape
  if (!identical(from, to) && !(all(from == 1L) && all(to == 1L))) {
    value_error(
      "`", key, "` has shape (", toString(from), ") in `state_dict` but (", toString(to),
      ") in the module. Build the module with the sizes that it was saved with."
    )
  }
  if (tensor_kind(value) != tensor_kind(target)) {
    value_error(
      "`", key, "` is ", tensor_kind(value), " in `state_dict` but ", tensor_kind(target),
      " in the module, so it cannot be copied. Use `.refer_to_state_dict = TRUE` to replace it."
    )
  }
}

tensor_kind <- function(x) {
  if (is_undefined_tensor(x)) {
    "an undefined tensor"
  } else if (is_meta_tensor(x)) {
    "a meta tensor (without values)"
  } else if (layout_name(x) != "strided") {
    paste("a", layout_name(x), "tensor")
  } else if (x$is_quantized()) {
    "a quantized tensor"
  } else {
    "a dense tensor"
  }
}

is_dense_tensor <- function(x) tensor_kind(x) == "a dense tensor"

check_adoptable <- function(value, target, key) {
  dtype <- dtype_name(value$dtype)
  if (target$requires_grad && !grepl("float|complex", dtype)) {
    value_error(
      "`", key, "` needs gradients, so it cannot be replaced by a tensor of dtype ", dtype,
      ". Convert that to a floating-point type."
    )
  }
}

commit_own_state <- function(private, values, refer) {
  with_no_grad(for (name in names(values)) {
    registry <- registry_of(private, name)
    target <- private[[registry]][[name]]
    value <- values[[name]]
    if (refer) {
      private[[registry]][[name]] <- take_role(value, target)
    } else {
      target$copy_(if (value$ndim > target$ndim) value$reshape(1L)$squeeze() else value)
    }
  })
  invisible(NULL)
}
