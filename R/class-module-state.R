# State dicts: a module's parameters and persistent buffers under dotted names.

own_state <- function(private) {
  buffers <- private$buffers_
  c(private$parameters_, buffers[!names(buffers) %in% private$non_persistent_buffers_])
}

module_state <- function(object, prefix, keepvars) {
  check_string(prefix)
  check_flag(keepvars)
  private <- module_private(object)
  for (hook in private$other_hooks_$before_state) hook(as_callable(object), prefix)
  state <- c(own_state(private), extra_state(object))
  if (length(state) > 0L) names(state) <- paste0(prefix, names(state))
  children <- private$modules_
  prefixes <- paste0(prefix, names(children), ".")
  inner <- vector("list", length(children))
  for (i in seq_along(children)) {
    state_dict <- module_method(children[[i]], "state_dict")
    inner[[i]] <- state_dict(prefix = prefixes[[i]], keepvars = TRUE)
  }
  state <- do.call(c, c(list(state), inner))
  state <- state_from_hooks(private$other_hooks_$after_state, object, state, prefix)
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
load_module_state <- function(object, state_dict, refer, strict) {
  check_state_dict(state_dict)
  places <- state_places(object, "")
  for (place in places) {
    state_dict <- state_from_hooks(place$hooks$before_load, place$module, state_dict, place$prefix)
  }
  by_key <- list2env(state_dict[!duplicated(names(state_dict))], parent = emptyenv())
  load <- list2env(list(refer = refer, allows_missing = isFALSE(strict)), parent = emptyenv())
  restore_on_exit(for (undo in rev(load$undo)) undo())
  steps <- c(
    lapply(places, own_state_step, state_dict, by_key, load),
    lapply(places, extra_state_step, state_dict, load)
  )
  expected <- unlist(lapply(steps, `[[`, "keys"))
  surplus <- setdiff(names(state_dict), c(expected, unlist(lapply(steps, `[[`, "read"))))
  # A class may add entries of its own to its state dict.
  if (length(surplus) > 0L) surplus <- setdiff(surplus, names(.subset2(object, "state_dict")()))
  if (length(surplus) > 0L && !isFALSE(strict)) refuse_surplus_keys(surplus, strict)
  suspendInterrupts({
    for (step in steps) if (!is.null(step$commit)) step$commit()
    load$undo <- NULL
  })
  unmatched <- list(
    missing_keys = as.character(setdiff(expected, names(state_dict))),
    unexpected_keys = as.character(surplus)
  )
  for (place in rev(places)) {
    for (hook in place$hooks$after_load) hook(as_callable(place$module), unmatched)
  }
  if (isFALSE(strict)) report_unmatched_keys(unmatched$missing_keys, unmatched$unexpected_keys)
}

# A parallel module has the state dict of the one that it wraps.
state_holder <- function(module) {
  while (inherits(module, "nn_distributed_data_parallel")) module <- module$module
  module
}

# Each module of the tree, parents first, with the start of its keys and of its children's.
state_places <- function(module, prefix) {
  module <- state_holder(module)
  private <- module_private(module)
  prefixes <- sprintf("%s%s.", prefix, names(private$modules_))
  place <- list(module = module, prefix = prefix, below = prefixes, hooks = private$other_hooks_)
  inner <- .mapply(state_places, list(private$modules_, prefixes), NULL)
  c(list(place), unlist(inner, recursive = FALSE))
}

# The `keys` that a module expects, any others that it may `read`, and what is left to `commit`.
own_state_step <- function(place, state_dict, by_key, load) {
  private <- module_private(place$module)
  prefix <- place$prefix
  method <- module_method(place$module, ".load_from_state_dict")
  step <- list(keys = sprintf("%s%s", prefix, names(own_state(private))))
  if (identical(body(method), body(nn_Module$public_methods$.load_from_state_dict))) {
    values <- checked_own_state(private, by_key, prefix, load)
    step$commit <- function() commit_own_state(private, values, load$refer)
  } else {
    load$undo <- c(load$undo, own_state_restorer(private, load$refer))
    run_custom_load(method, private, state_dict, prefix, load)
    # The user's method may read any key that is not a child's.
    if (!is_entry_stub(method)) step$read <- keys_under(names(state_dict), prefix, place$below)
  }
  step
}

# TRUE, FALSE, or NA where a package's call does not say. `strict` comes through `...`, as the
# method of a saved module keeps the arguments that it was saved with.
strictness <- function(strict, ...) {
  if (...length() > 0L) {
    type_error(
      "`$load_state_dict()` takes only `state_dict`, `strict` and `.refer_to_state_dict`. ",
      "Leave out ", if (is.null(...names())) "the others" else keys_text(...names()), "."
    )
  }
  if (!missing(strict)) {
    return(check_flag(strict))
  }
  homes <- lapply(sys.frames()[calling_frames()], topenv)
  passed_over <- c(package_env, .BaseNamespaceEnv, asNamespace("R6"))
  caller <- Find(function(home) !any(vapply(passed_over, identical, NA, home)), homes)
  if (isNamespace(caller) && getNamespaceName(caller) != "torch") NA else TRUE
}

keys_under <- function(keys, prefix, excluded) {
  keys <- keys[startsWith(as.character(keys), prefix)]
  for (other in excluded) keys <- keys[!startsWith(as.character(keys), other)]
  keys
}

keys_text <- function(keys) {
  more <- if (length(keys) > 5L) paste(" and", length(keys) - 5L, "more")
  paste0(toString(paste0("`", utils::head(keys, 5L), "`")), more)
}

# Packages that were written for mlverse/torch rely on it to pass over such keys.
refuse_surplus_keys <- function(keys, strict) {
  signal <- if (is.na(strict)) raise_warning else value_error
  signal(
    "`state_dict` has entries that this module lacks: ", keys_text(keys), ". ",
    "Build the module as it was saved, or pass `strict = FALSE` to leave them out.",
    class = "torch_surplus_keys"
  )
}

report_unmatched_keys <- function(absent, surplus) {
  lines <- c(
    if (length(absent) > 0L) paste0("Not in `state_dict`, so unchanged: ", keys_text(absent), "."),
    if (length(surplus) > 0L) paste0("Not in the module, so left out: ", keys_text(surplus), ".")
  )
  if (length(lines) > 0L) {
    rlang::inform(
      paste(lines, collapse = "\n"),
      class = "torch_unmatched_keys", missing_keys = absent, unexpected_keys = surplus
    )
  }
}

check_state_dict <- function(state_dict, arg = "state_dict") {
  if (!is.list(state_dict) || (length(state_dict) > 0L && !rlang::is_named(state_dict))) {
    wrong_type(state_dict, arg, "a named list of tensors, as `$state_dict()` returns")
  }
  invisible(state_dict)
}

# Overrides take two arguments, so the settings reach the base method through the module.
run_custom_load <- function(method, private, state_dict, prefix, load) {
  restore_on_exit(rlang::env_unbind(private, "load_"))
  private$load_ <- load
  method(state_dict, prefix)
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
checked_own_state <- function(private, state_dict, prefix, load) {
  targets <- own_state(private)
  keys <- sprintf("%s%s", prefix, names(targets))
  values <- lapply(keys, function(key) state_dict[[key]])
  names(values) <- names(targets)
  is_given <- !vapply(values, is.null, NA)
  if (!all(is_given) && !isTRUE(load$allows_missing)) {
    missing_key_error(keys[!is_given][[1L]], state_dict)
  }
  check <- if (isTRUE(load$refer)) check_adoptable else check_copyable
  for (i in which(is_given)) {
    check_tensor(values[[i]], paste0("state_dict[[\"", keys[[i]], "\"]]"))
    check(values[[i]], targets[[i]], keys[[i]])
  }
  values[is_given]
}

missing_key_error <- function(key, state_dict) {
  value_error(
    "`state_dict` has no entry `", key, "`. Compare its names with those of ",
    "this module's `$state_dict()`, or pass `strict = FALSE` to load the rest.",
    if (any(grepl("weight_ih_l0$", names(state_dict)))) {
      " If they are PyTorch's, convert them with `nn_utils_rnn_names_from_pytorch()`."
    }
  )
}

check_copyable <- function(value, target, key) {
  from <- value$shape
  to <- target$shape
  if (!identical(from, to) && !(all(from == 1L) && all(to == 1L))) {
    value_error(
      "`", key, "` has shape (", toString(from), ") in `state_dict` but (", toString(to),
      ") in the module. Build the module with the sizes that it was saved with, or remove that ",
      "entry and pass `strict = FALSE`."
    )
  }
  if (tensor_kind(value) != tensor_kind(target)) {
    value_error(
      "`", key, "` is ", tensor_kind(value), " in `state_dict` but ", tensor_kind(target),
      " in the module, so it cannot be copied. Use `.refer_to_state_dict = TRUE` to replace it."
    )
  }
}

check_adoptable <- function(value, target, key) {
  if (target$requires_grad && !is_differentiable_dtype(value$dtype)) {
    value_error(
      "`", key, "` needs gradients, so it cannot be replaced by a tensor of dtype ",
      dtype_name(value$dtype), ". Convert that to a floating-point type."
    )
  }
}

commit_own_state <- function(private, values, refer) {
  with_no_grad(for (i in seq_along(values)) {
    registry <- registry_of(private, names(values)[[i]])
    position <- name_position(private[[registry]], names(values)[[i]])
    target <- private[[registry]][[position]]
    value <- values[[i]]
    if (refer) {
      set_item(private, registry, position, take_role(value, target))
    } else {
      target$copy_(if (value$ndim > target$ndim) value$reshape(1L)$squeeze() else value)
    }
  })
  invisible(NULL)
}
