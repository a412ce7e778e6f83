#' Recompute the statistics of batch normalization
#'
#' @description
#' `nn_utils_update_bn()` measures the running mean and variance of a model's batch normalization
#' layers afresh. Call it after averaging weights with [nn_averaged_model()]. With averaged weights,
#' the layers give other outputs than they did in training, so the old statistics no longer fit.
#'
#' It runs `model` on each batch, in training mode and without gradients. Each layer's statistics
#' become the mean of those of the batches. The model then returns to the mode that it was in. If
#' an error occurs on the way, the statistics stay as they were.
#'
#' @param loader A [dataloader()] of the training data, or a list of batches. If a batch is itself a
#'   list, such as of inputs and targets, the model gets its first element.
#' @param model A module, usually an [nn_averaged_model()].
#' @param device The device to move each input to, or `NULL` to leave it where it is.
#' @return `model`, invisibly. It is changed in place.
#' @examplesIf torch_is_installed()
#' model <- nn_batch_norm1d(2)
#' x <- torch_tensor(cbind(c(1, 2, 3, 4), c(10, 20, 30, 40)))
#' nn_utils_update_bn(dataloader(tensor_dataset(x), batch_size = 2), model)
#'
#' # The means of the two columns
#' model$running_mean
#' @seealso [nn_averaged_model()], [nn_batch_norm1d()]
#' @concept optimizers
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
