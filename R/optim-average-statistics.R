#' Estimate batch normalization's statistics anew
#'
#' Averaged weights give other activations than any model that went into the average. This runs
#' `model` on each batch, in training mode and without gradients, and sets the running statistics of
#' its batch normalization layers to their means over the batches. If it fails, they stay as they
#' were.
#'
#' @param loader A [dataloader()] or a list of batches. Of a batch that is a list, the model gets
#'   the first element.
#' @param model A module, usually an [nn_averaged_model()].
#' @param device Where to move each input, or `NULL`.
#' @return `model`, invisibly.
#' @examplesIf torch_is_installed()
#' model <- nn_batch_norm1d(2)
#' nn_utils_update_bn(dataloader(tensor_dataset(torch_randn(40, 2) + 5), 10), model)
#' model$running_mean
#' @export
nn_utils_update_bn <- function(loader, model, device = NULL) {
  if (!inherits(loader, "dataloader") && (!is.list(loader) || is.data.frame(loader))) {
    wrong_type(loader, "loader", "a `dataloader()` or a list of batches")
  }
  modules <- module_tree(check_module(model))
  if (!is.null(device)) device <- as_device(device, "device")
  layers <- Filter(function(x) inherits(x, "nn_batch_norm_") && x$track_running_stats, modules)
  if (length(layers) > 0L) {
    modes <- lapply(modules, function(module) module$training)
    momenta <- lapply(layers, function(layer) layer$momentum)
    earlier <- lapply(layers, function(layer) snapshot_state(layer$state_dict()))
    restore_on_exit({
      for (i in seq_along(modules)) modules[[i]]$training <- modes[[i]]
      for (i in seq_along(layers)) layers[[i]]$momentum <- momenta[[i]]
      for (i in seq_along(earlier)) layers[[i]]$load_state_dict(earlier[[i]])
    })
    model$train()
    # A `train()` method may keep a layer frozen.
    for (layer in Filter(function(layer) layer$training, layers)) {
      layer$reset_running_stats()
      layer$momentum <- NULL
    }
    run_on_batches(model, coro::as_iterator(loader), device)
    earlier <- NULL
  }
  invisible(model)
}

run_on_batches <- function(model, next_batch, device) {
  batch <- next_batch()
  if (coro::is_exhausted(batch)) value_error("`loader` has no batches. Give it the training data.")
  while (!coro::is_exhausted(batch)) {
    input <- if (is.list(batch) && length(batch) > 0L) batch[[1L]] else batch
    if (!is.null(device)) input <- map_tensors(input, function(x) x$to(device = device))
    with_no_grad(model(input))
    batch <- next_batch()
  }
}
