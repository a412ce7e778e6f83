#' Batch normalization across processes
#'
#' @description
#' `nn_sync_batch_norm()` is batch normalization for distributed training. It takes the mean and the
#' variance of each channel from the batches of all the ranks together. Use it when the batch of one
#' rank is too small to give good statistics.
#'
#' `nn_convert_sync_batch_norm()` replaces each batch normalization layer of a model by this one, in
#' place.
#'
#' @section The layer:
#' Call it as `layer(input)`. The input has the shape `(batch, channels, ...)`, and the output has
#' the same shape. The ranks' batches may differ in size, or be empty.
#'
#' Each channel becomes `(x - mean) / sqrt(variance + eps) * weight + bias`. The values, the
#' gradients and the running estimates are those that [nn_batch_norm2d()] and its relatives would
#' give for all the batches joined.
#'
#' The parameters `weight` and `bias` start as 1 and 0. The buffers `running_mean` and `running_var`
#' start as 0 and 1. Each has the shape `(num_features)`. The state dict is that of plain batch
#' normalization, so either layer can load the other's.
#'
#' After `$eval()`, and outside a group, the layer is plain batch normalization and waits for no
#' other rank.
#'
#' @section Converting a model:
#' The new layers hold the same tensors as the old, so an optimizer that you have made keeps
#' working. A layer cannot be converted if it has hooks or children, or if its class is your own.
#' That is an error, and the model stays as it was.
#'
#' @section Keeping the ranks in step:
#' In training, each forward and backward pass through the layer waits for the other ranks. That
#' holds inside [with_no_grad_sync()] too. So all ranks must run the same layers in the same order.
#' Call `$eval()` before one rank runs the model alone.
#'
#' For the same reason, [torch_compile()] does not replay this layer while it trains. [jit_trace()]
#' records it as plain batch normalization, and refuses to record it while it trains in a group.
#'
#' @param num_features The number of channels, which is the size of the input's second dimension.
#' @param eps A small number that is added to the variance, so that there is no division by zero.
#' @param momentum The weight of each new batch in the running estimates, as in
#'   `(1 - momentum) * running + momentum * new`. With `NULL`, all batches weigh the same.
#' @param affine If `TRUE`, the layer has the parameters `weight` and `bias`.
#' @param track_running_stats If `TRUE`, the layer keeps running estimates of the mean and the
#'   variance, and uses them after `$eval()`. If `FALSE`, it always uses those of the batch.
#' @param module A module.
#' @return `nn_sync_batch_norm()` gives a module. `nn_convert_sync_batch_norm()` gives `module`. If
#'   `module` is itself a batch normalization layer, it gives the replacement.
#' @examplesIf torch_is_installed()
#' # Outside a group, each column is normalized over this batch alone
#' layer <- nn_sync_batch_norm(2)
#' layer(torch_tensor(rbind(c(1, 10), c(3, 30))))
#'
#' model <- nn_sequential(nn_conv2d(3, 8, 3), nn_batch_norm2d(8), nn_relu())
#' model <- nn_convert_sync_batch_norm(model)
#' class(model[[2]])[1]
#' @seealso [nn_distributed_data_parallel()], and [torch_distributed_init()] for groups and ranks.
#' @concept distributed training
#' @export
nn_sync_batch_norm <- nn_module(
  "nn_sync_batch_norm",
  inherit = nn_batch_norm_,
  forward = function(input) {
    shape <- shape_with_channels(check_tensor(input))
    # Also outside a group, as a replay would not notice that one has been joined.
    if (self$training && recorder$is_on) refuse_here("trains an `nn_sync_batch_norm()`")
    if (self$training && torch_distributed_world_size() > 1L) {
      sync_batch_norm_forward(self, input, shape)
    } else {
      batch_norm_forward(self, input, shape)
    }
  }
)

#' @rdname nn_sync_batch_norm
#' @export
nn_convert_sync_batch_norm <- function(module) {
  modules <- module_tree(check_module(module))
  layers <- Filter(is_local_batch_norm, modules)
  replacements <- Map(as_sync_batch_norm, layers, names(layers))
  names(replacements) <- vapply(layers, module_address, "")
  replacement <- function(layer) replacements[[module_address(layer)]]
  for (parent in modules) {
    children <- Filter(is_local_batch_norm, module_private(parent)$modules_)
    for (name in names(children)) {
      register_child(module_object(parent), name, replacement(children[[name]]))
    }
  }
  if (is_local_batch_norm(module)) replacement(module) else module
}

is_local_batch_norm <- function(module) {
  inherits(module, "nn_batch_norm_") && !inherits(module, "nn_sync_batch_norm")
}

as_sync_batch_norm <- function(layer, path) {
  private <- module_private(layer)
  # Sealed, it has no forward hook and no `forward` of the user's.
  is_plain <- class(layer)[[1L]] %in% paste0("nn_batch_norm", 1:3, "d") && is_sealed(layer)
  if (!is_plain || length(private$modules_) > 0L || any(lengths(private$other_hooks_) > 0L)) {
    value_error(
      "`", paste(c("module", path[nzchar(path)]), collapse = "."), "` has hooks, children or a ",
      "class of its own, which converting it would lose. Add those afterwards, or let its class ",
      "inherit from `nn_sync_batch_norm`."
    )
  }
  synced <- nn_sync_batch_norm(layer$num_features, layer$eps, layer$momentum, FALSE, FALSE)
  for (name in c("affine", "track_running_stats", "training")) synced[[name]] <- layer[[name]]
  state <- mget(c("parameters_", "buffers_", "non_persistent_buffers_"), private)
  list2env(state, module_private(synced))
  synced
}

# The sum of the ranks' tensors. Each rank's loss depends on it, so its gradient is such a sum too.
sum_over_ranks <- autograd_function(
  forward = function(ctx, x) torch_distributed_all_reduce(x$clone()),
  backward = function(ctx, grad) list(x = sum_over_ranks(grad))
)

# Autograd derives the backward pass, for which it keeps one tensor of the input's size.
sync_batch_norm_forward <- function(self, input, shape) {
  check_sync_input(self, input, shape)
  others <- seq_along(shape)[-2L]
  count <- prod(shape[others])
  by_channel <- function(x) x$reshape(replace(shape, others, 1L))
  # Sums are taken around this rank's mean, as squares of the raw values would drown the variance.
  dtype <- aten("promote_types", input$dtype, "float32")
  origin <- input$detach()$sum(others, dtype = dtype) / max(count, 1)
  centred <- input - by_channel(origin)
  moments <- joint_moments(count, origin, centred$sum(others), centred$square()$sum(others))
  if (moments$count < 2) {
    return(nnf_batch_norm(input, NULL, NULL, self$weight, self$bias, TRUE, 0, self$eps))
  }
  update_running_stats(self, moments)
  scale <- (moments$variance + self$eps)$rsqrt()
  factors <- torch_stack(list(scale, moments$offset * -scale))$to(dtype)$to(device = input$device)
  if (!is.null(self$weight)) factors <- factors * self$weight
  shift <- if (is.null(self$bias)) factors[2L] else factors[2L] + self$bias
  aten("addcmul", by_channel(shift), centred, by_channel(factors[1L]))$to(input$dtype)
}

check_sync_input <- function(self, input, shape) {
  if (tracer$is_on) {
    runtime_error(
      "A trace cannot hold the exchange that `nn_sync_batch_norm()` makes in training. Trace the ",
      "model outside the group, or after `$eval()` with `respect_mode = FALSE`."
    )
  }
  if (shape[[2L]] != self$num_features) {
    wrong_shape(shape, "input", paste0("(batch, ", self$num_features, ", ...), by `num_features`"))
  }
  if (!input$is_floating_point()) {
    type_error("`input` must have a floating dtype, not ", dtype_name(input$dtype), ".")
  }
}

# The count, mean and variance of all ranks' values, from each rank's sum and sum of squares around
# its `origin`. `offset` is the mean less this rank's origin. They are doubles on the host, which an
# exchange waits for anyway.
joint_moments <- function(count, origin, sums, squares) {
  own <- torch_stack(list(origin, sums, squares))$cpu()$to("float64")
  own <- torch_cat(list(own, torch_full_like(own[1:1, ], count)))
  rank <- torch_distributed_rank()
  others <- c(rank, torch_distributed_world_size() - rank - 1L)
  # With zeros in the other ranks' places, the sum gathers.
  all <- sum_over_ranks(nnf_pad(own$unsqueeze(1L), c(0, 0, 0, 0, others)))$unbind(2L)
  names(all) <- c("origins", "sums", "squares", "counts")
  total <- if (own$numel() > 0L) all$counts[, 1L]$sum()$item() else 0
  mean <- (all$origins * all$counts + all$sums)$sum(1L) / total
  gaps <- all$origins - mean
  squares <- all$squares + gaps * (all$sums * 2 + gaps * all$counts)
  list(count = total, mean = mean, offset = mean - own[1L], variance = squares$sum(1L) / total)
}

update_running_stats <- function(self, moments) {
  count <- if (self$track_running_stats) self$num_batches_tracked
  if (is.null(count)) {
    return()
  }
  local_no_grad()
  momentum <- self$momentum %||% equal_weight_momentum(count)
  move <- function(running, value) {
    running$lerp_(value$to(running$dtype)$to(device = running$device), momentum)
  }
  move(self$running_mean, moments$mean)
  move(self$running_var, moments$variance * (moments$count / (moments$count - 1)))
  aten("add_.Scalar", count, 1L)
}
