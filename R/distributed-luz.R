#' Fit a luz model in several processes
#'
#' `torch_distributed_callback()` makes the ranks of a group train one model with `luz::fit()`.
#' Start the ranks with [torch_distributed_launch()], and let each call `fit()` with this callback.
#'
#' The gradients are averaged over the ranks, as by [nn_distributed_data_parallel()]. But the model
#' is not wrapped, so the fitted object and its checkpoints are ordinary ones.
#'
#' @details
#' * Each rank trains on its own share of the data. So one step covers `batch_size` items for each
#'   rank.
#' * If luz splits off a validation set, all ranks use the split that rank 0 drew.
#' * Each rank validates on all of the validation data.
#' * After an epoch's training, and after its validation, the numeric metrics and the last loss are
#'   replaced by their means over the ranks. So early stopping and schedulers decide alike on every
#'   rank.
#' * Only rank 0 reports progress. Give any callback that writes files to rank 0 alone.
#'
#' @param shard If `TRUE`, the training data is shared out among the ranks. Every rank must then
#'   pass the same data. Use `FALSE` if each rank has data of its own, with the same number of
#'   batches. A loader that has a [torch_distributed_sampler()] is left as it is.
#' @param seed A whole number that decides the order of shuffled data. With `NULL`, it is drawn from
#'   torch's generator on rank 0.
#' @inheritParams nn_distributed_data_parallel
#' @return A luz callback, for the `callbacks` of `luz::fit()`.
#' @examplesIf torch_is_installed() && torch_distributed_is_available()
#' if (requireNamespace("luz", quietly = TRUE)) {
#'   x <- torch_randn(64, 4)
#'   y <- x$sum(2, keepdim = TRUE)
#'   train <- function() {
#'     luz::setup(nn_linear, nnf_mse_loss, optim_adam) |>
#'       luz::set_hparams(in_features = 4, out_features = 1) |>
#'       luz::fit(list(x, y), epochs = 1, callbacks = list(torch_distributed_callback()))
#'   }
#'
#'   # A group of one. For two ranks, call torch_distributed_launch(train, 2) instead.
#'   torch_distributed_init(
#'     rank = 0, world_size = 1, master_addr = "127.0.0.1", master_port = 0
#'   )
#'   fitted <- train()
#'   torch_distributed_destroy()
#'   luz::get_metrics(fitted)
#' }
#' @seealso `vignette("distributed", package = "torch")`.
#' @concept distributed training
#' @export
torch_distributed_callback <- function(shard = TRUE, seed = NULL, broadcast_buffers = TRUE,
                                       bucket_cap_mb = 25) {
  check_flag(shard)
  if (!is.null(seed)) check_whole_number(seed, 0, 2^52)
  check_flag(broadcast_buffers)
  check_bucket_cap(bucket_cap_mb)
  if (!requireNamespace("luz", quietly = TRUE)) {
    runtime_error("This callback is for the luz package. Install that first.")
  }
  luz::luz_callback(
    "torch_distributed_callback",
    parent_env = environment(),
    on_fit_begin = function() {
      ctx <- self$ctx
      if (require_group()$rank > 0L) ctx$verbose <- FALSE
      replicate_module(ctx$model, bucket_cap_mb)
      if (shard) shard_fit(ctx, seed)
    },
    on_train_begin = function() {
      sampler <- self$ctx$train_data$sampler
      if (inherits(sampler, "utils_sampler_distributed")) sampler$set_epoch(self$ctx$epoch)
    },
    on_train_batch_begin = function() {
      parameters <- keep_replicated(self$ctx$model, bucket_cap_mb)
      if (broadcast_buffers) follow_buffers(self$ctx$model, parameters)
    },
    on_train_end = function() {
      # The last forward pass may have replaced a buffer.
      if (broadcast_buffers) replicate_module(self$ctx$model, bucket_cap_mb)
      share_results(self$ctx, "train")
    },
    on_valid_end = function() share_results(self$ctx, "valid"),
    on_fit_end = function() end_replication(self$ctx$model)
  )()
}

shard_fit <- function(ctx, seed) {
  loader <- ctx$train_data
  if (inherits(loader$sampler, "utils_sampler_distributed")) {
    return(invisible())
  }
  is_plain <- inherits(loader$sampler, c("utils_sampler_sequential", "utils_sampler_random")) &&
    !isTRUE(loader$sampler$replacement) && is.null(loader$sampler$num_samples) &&
    (is.null(loader$batch_sampler) || inherits(loader$batch_sampler, "utils_sampler_batch") &&
       identical(loader$batch_sampler$sampler, loader$sampler))
  if (!is_plain) {
    value_error(
      "An iterable dataset or a custom sampler cannot be shared out. Give each rank its own data, ",
      "and use `shard = FALSE`."
    )
  }
  ranks <- torch_distributed_all_gather_object(list(
    size = length(loader$dataset), seed = seed %||% torch_generators$draw(1L),
    train = subset_indices(loader), valid = subset_indices(ctx$valid_data)
  ))
  sizes <- vapply(ranks, `[[`, 0, "size")
  if (any(sizes != sizes[[1L]])) {
    value_error(
      "The ranks' training data differ in size (", toString(sizes), "). Give each all of the ",
      "data, or use `shard = FALSE`."
    )
  }
  first <- ranks[[1L]]
  ctx$valid_data <- with_subset_indices(ctx$valid_data, first$valid)
  loader <- with_subset_indices(loader, first$train)$clone()
  shuffle <- inherits(loader$sampler, "utils_sampler_random")
  loader$sampler <- torch_distributed_sampler(loader$dataset, shuffle, first$seed)
  if (!is.null(loader$batch_sampler)) {
    loader$batch_sampler <- loader$batch_sampler$clone()
    loader$batch_sampler$sampler <- loader$sampler
  }
  ctx$train_data <- ctx$data <- loader
}

subset_indices <- function(loader) {
  if (inherits(loader$dataset, "dataset_subset")) loader$dataset$indices
}

# luz draws its validation set with each rank's own random numbers.
with_subset_indices <- function(loader, indices) {
  own <- subset_indices(loader)
  if (identical(own, indices) || length(own) != length(indices)) {
    return(loader)
  }
  loader <- loader$clone()
  loader$dataset <- loader$dataset$clone()
  loader$dataset$indices <- indices
  loader
}

share_results <- function(ctx, set) {
  records <- ctx$records$metrics[[set]]
  metrics <- if (length(records) >= ctx$epoch) records[[ctx$epoch]]
  rates <- lapply(ctx$optimizers, function(x) lapply(x$param_groups, `[[`, "lr"))
  on_host <- function(x) if (is_torch_tensor(x)) as_array(x$detach()$cpu()) else x
  ranks <- torch_distributed_all_gather_object(rapply(
    list(metrics = metrics, loss = ctx$loss, rates = rates), on_host, how = "replace"
  ))
  field <- function(name) lapply(ranks, `[[`, name)
  if (!all(vapply(field("rates"), identical, NA, ranks[[1L]]$rates))) {
    runtime_error(
      "The ranks' learning rates differ, so their models do too. Give all the same scheduler, and ",
      "step one that follows the loss only at the end of an epoch."
    )
  }
  if (length(metrics) > 0L) {
    means <- mean_over_ranks(metrics, field("metrics"))
    ctx$log("metrics", set, means, index = ctx$epoch, append = FALSE)
  }
  ctx$loss <- mean_over_ranks(ctx$loss, field("loss"))
}

# `own`, with each number or floating-point tensor in it replaced by the mean of the ranks' values.
mean_over_ranks <- function(own, ranks) {
  if (is.list(own) && all(lengths(ranks) == length(own))) {
    for (i in seq_along(own)) own[i] <- list(mean_over_ranks(own[[i]], lapply(ranks, `[[`, i)))
    return(own)
  }
  is_alike <- function(x) is.double(x) && length(x) == length(ranks[[1L]])
  if (!all(vapply(ranks, is_alike, NA))) {
    return(own)
  }
  mean <- Reduce(`+`, ranks) / length(ranks)
  if (!is_torch_tensor(own)) {
    return(mean)
  }
  torch_tensor(mean, dtype = own$dtype, device = own$device)$reshape(own$shape)
}
