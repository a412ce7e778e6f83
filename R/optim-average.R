#' Average a model's weights
#'
#' @description
#' A model whose weights are averaged over many steps of training often predicts better than the
#' model of the last step. `nn_averaged_model()` makes a copy of `model` that holds such an average.
#' You call it as you call `model`, with the same inputs and outputs.
#'
#' Go on training `model`, and call `averaged$update_parameters(model)` after each step or epoch.
#' The first call copies the weights. Each later one takes them into the average.
#'
#' The other functions choose the kind of average. Here `n` is the number of earlier updates.
#' * `nn_utils_swa_multi_avg_fn()` gives the plain mean,
#'   `averaged + (current - averaged) / (n + 1)`. This is the default, and is called stochastic
#'   weight averaging (SWA).
#' * `nn_utils_ema_multi_avg_fn()` gives an exponential moving average (EMA), in which recent
#'   weights count most: `decay * averaged + (1 - decay) * current`.
#' * `nn_utils_swa_avg_fn()` and `nn_utils_ema_avg_fn()` compute the same for one tensor at a time,
#'   which is slower.
#'
#' @details
#' The copy may have another device or dtype than the model. If the model has a 16-bit dtype, keep
#' the copy in float32. The small changes of an average would otherwise be rounded away.
#'
#' For a [parametrized][nn_utils_register_parametrization] tensor, the underlying parameters are
#' averaged, and the tensor is computed from those. A spectral norm uses the model's estimate of the
#' norm until the copy has run in training mode.
#'
#' @param model The module whose weights are to be averaged.
#' @param device The device on which to keep the copy. With `NULL`, it is on that of `model`.
#' @param avg_fn A `function(averaged, current, n)` that returns the new average of one tensor. `n`
#'   is the number of updates before this one. Give at most one of `avg_fn` and `multi_avg_fn`.
#' @param multi_avg_fn Like `avg_fn`, but `averaged` and `current` are lists of tensors. It must
#'   change those in `averaged` in place.
#' @param use_buffers If `TRUE`, buffers such as running statistics are averaged too. Otherwise each
#'   update copies them from the model. Buffers of integers or logicals are always copied, as are
#'   those that hold infinite values, such as masks.
#' @param decay The share of the average that each update keeps, from 0 to 1.
#' @return `nn_averaged_model()` returns a module. Its `$module` is the copy, and its buffer
#'   `$n_averaged` is an int64 tensor that counts the updates. Its state dict has PyTorch's keys.
#'
#'   The others return a function, to be given as `avg_fn` or `multi_avg_fn` as their names say.
#' @examplesIf torch_is_installed()
#' model <- nn_linear(1, 1, bias = FALSE)
#' plain <- nn_averaged_model(model, multi_avg_fn = nn_utils_swa_multi_avg_fn())
#' moving <- nn_averaged_model(model, multi_avg_fn = nn_utils_ema_multi_avg_fn(0.5))
#'
#' # In place of training, set the weight to 1, 2 and 6
#' for (value in c(1, 2, 6)) {
#'   nn_init_constant_(model$weight, value)
#'   plain$update_parameters(model)
#'   moving$update_parameters(model)
#' }
#' plain$module$weight
#' moving$module$weight
#'
#' # Predict with the average
#' plain(torch_tensor(10))
#'
#' # The last update again, for one tensor
#' nn_utils_swa_avg_fn()(torch_tensor(1.5), torch_tensor(6), n = 2)
#' nn_utils_ema_avg_fn(0.5)(torch_tensor(1.5), torch_tensor(6), n = 2)
#' @seealso [nn_utils_update_bn()] if the model has batch normalization, and [lr_swa()] for the
#'   learning rate.
#' @concept optimizers
#' @export
nn_averaged_model <- nn_module(
  "nn_averaged_model",
  initialize = function(model, device = NULL, avg_fn = NULL, multi_avg_fn = NULL,
                        use_buffers = FALSE) {
    check_module(model)
    if (!is.null(avg_fn) && !is.null(multi_avg_fn)) check_one_given(avg_fn, multi_avg_fn)
    self$avg_fn <- if (!is.null(avg_fn)) check_function(avg_fn)
    self$multi_avg_fn <- if (!is.null(multi_avg_fn)) check_function(multi_avg_fn)
    self$use_buffers <- check_flag(use_buffers)
    self$module <- clone_module(model, deep = TRUE)
    if (!is.null(device)) self$module$to(device = as_device(device, "device"))
    buffers <- as.list(module_tensors(self$module, "buffers_"))
    self$averaged_buffers <- if (use_buffers) names(Filter(can_be_averaged, buffers))
    first <- c(module_tensors(self$module, "parameters_"), buffers, list(NULL))[[1L]]
    self$n_averaged <- nn_buffer(aten("zeros", integer(), dtype = "int64", device = first$device))
  },
  forward = function(...) self$module(...),
  update_parameters = function(model) {
    check_module(model)
    in_each_call(update_average, self, model)
    invisible(as_callable(self))
  }
)

# An average of whole numbers would be cut off, and one of infinities is NaN.
can_be_averaged <- function(x) {
  (x$is_floating_point() || x$is_complex()) && is_dense_tensor(x) &&
    (is_meta_tensor(x) || as.logical(aten("all", aten("isfinite", x))))
}

update_average <- function(average, model) {
  held <- parameters_and_buffers(average$module)
  current <- counterparts(model, held)
  count <- updates_so_far(average$n_averaged)
  copied <- setdiff(names(module_tensors(average$module, "buffers_")), average$averaged_buffers)
  is_copied <- count == 0 | names(held) %in% copied
  kinds <- kernel_kinds(held)
  with_no_grad({
    for (i in which(kernel_kinds(current) != kinds)) {
      current[[i]] <- aten("to.other", current[[i]], held[[i]])
    }
    for (kind in unique(kinds[is_copied])) {
      members <- is_copied & kinds == kind
      aten("_foreach_copy_", held[members], current[members])
    }
    for (kind in unique(kinds[!is_copied])) {
      members <- !is_copied & kinds == kind
      take_into_average(average, held[members], current[members], count)
    }
    aten("fill_.Scalar", average$n_averaged, count + 1)
  })
  NULL
}

parameters_and_buffers <- function(module) {
  as.list(c(module_tensors(module, "parameters_"), module_tensors(module, "buffers_")))
}

# The tensors of `model` in the order of `held`. A wrapper may have put a prefix before their names.
counterparts <- function(model, held) {
  current <- parameters_and_buffers(model)
  remedy <- " Give the model that the average was made from."
  if (length(current) != length(held)) {
    value_error(
      "`model` has ", length(current), " parameters and buffers, but the average has ",
      length(held), ".", remedy
    )
  }
  if (setequal(names(current), names(held))) {
    current <- current[names(held)]
  } else {
    are_alike <- endsWith(names(current), names(held)) | endsWith(names(held), names(current))
    if (!all(are_alike)) {
      value_error(
        "`model` has `", names(current)[!are_alike][[1L]], "` where the average has `",
        names(held)[!are_alike][[1L]], "`.", remedy
      )
    }
  }
  for (i in seq_along(held)) {
    shape <- .Call(ffi_tensor_fact, held[[i]], "shape")
    if (!identical(.Call(ffi_tensor_fact, current[[i]], "shape"), shape)) {
      value_error(
        "`", names(current)[[i]], "` of `model` has shape (", toString(current[[i]]$shape),
        "), but the average has (", toString(shape), ").", remedy
      )
    }
  }
  current
}

# The host knows what it has filled a GPU's tensor with, and need not wait to read it.
updates_so_far <- function(count) {
  bounds <- value_bounds(count)
  if (!is.null(bounds) && bounds[[1L]] == bounds[[2L]]) bounds[[1L]] else as.numeric(count)
}

take_into_average <- function(average, averaged, current, count) {
  avg_fn <- average$avg_fn
  if (is.null(avg_fn)) {
    return((average$multi_avg_fn %||% nn_utils_swa_multi_avg_fn())(averaged, current, count))
  }
  for (i in seq_along(averaged)) {
    value <- avg_fn(averaged[[i]], current[[i]], count)
    if (!is_torch_tensor(value) || !identical(value$shape, averaged[[i]]$shape)) {
      type_error("`avg_fn` must return a tensor like its arguments, not ", describe(value), ".")
    }
    aten("copy_", averaged[[i]], value)
  }
}

# Modules keep these functions, so they are stubs. `.decay` is NULL where all updates count equally.
averaging_function <- function(stub, decay) {
  environment(stub) <- list2env(list(.decay = decay), parent = package_env)
  stub
}

utils::globalVariables(".decay")

share_of_update <- function(decay, n) {
  if (is.null(decay)) 1 / (import_step_count(n, "n") + 1) else 1 - decay
}

average_one <- entry_point("nn_averaged_model$avg_fn", function(averaged, current, n) {
  with_no_grad(aten("lerp.Scalar", averaged, current, share_of_update(.decay, n)))
})

average_many <- entry_point("nn_averaged_model$multi_avg_fn", function(averaged, current, n) {
  with_no_grad(aten("_foreach_lerp_.Scalar", averaged, current, share_of_update(.decay, n)))
  invisible()
})

#' @rdname nn_averaged_model
#' @export
nn_utils_ema_multi_avg_fn <- function(decay = 0.999) {
  averaging_function(average_many, check_number(decay, min = 0, max = 1))
}

#' @rdname nn_averaged_model
#' @export
nn_utils_ema_avg_fn <- function(decay = 0.999) {
  averaging_function(average_one, check_number(decay, min = 0, max = 1))
}

#' @rdname nn_averaged_model
#' @export
nn_utils_swa_multi_avg_fn <- function() averaging_function(average_many, NULL)

#' @rdname nn_averaged_model
#' @export
nn_utils_swa_avg_fn <- function() averaging_function(average_one, NULL)
