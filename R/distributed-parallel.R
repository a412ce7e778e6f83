#' Train one model in several processes
#'
#' @description
#' `nn_distributed_data_parallel()` wraps a module so that the ranks of a group train it together.
#' The ranks are the processes that have called [torch_distributed_init()].
#'
#' Each rank wraps its own copy of the module, and that copy takes the parameters and buffers of
#' rank 0. Each rank then computes a loss on its own part of the data. The backward pass averages
#' the gradients over the ranks. So every optimizer takes the same step, and the copies stay equal.
#'
#' `with_no_grad_sync()` runs `code` without that averaging. The gradients add up on each rank, and
#' the next backward pass outside it averages those sums. Use it to take one step for several
#' batches.
#'
#' @section The backward pass:
#' * Every backward pass that reaches the module's parameters waits for the other ranks. That holds
#'   even if you called the module without its wrapper. So all ranks must make the same number of
#'   passes.
#' * If a rank did not use a parameter, its gradient counts as zero there. If no rank used it, it
#'   gets no gradient.
#' * Sparse gradients become dense.
#' * The next pass reuses the memory of each gradient, even after `$zero_grad(set_to_none = TRUE)`.
#'   To keep a gradient, `$clone()` it.
#'
#' @section The wrapper:
#' * Calling the wrapper calls the module with the same arguments, and gives its result. The wrapper
#'   adds no parameters, and `$module` is the module itself.
#' * If you move, convert, replace or unfreeze parameters, the next call first takes those of rank 0
#'   again.
#' * You can make the wrapper only in a group. After you have left the group, a call does nothing
#'   but call the module.
#' * `$state_dict()` and `$load_state_dict()` use the module's own names. So saved weights load with
#'   or without the wrapper.
#' * `$unwrap()` ends the averaging and returns the module.
#'
#' @param module A module. It must have the same layers and shapes on every rank, but its values may
#'   differ.
#' @param broadcast_buffers If `TRUE`, each averaging pass ends by copying the buffers of rank 0 to
#'   the other ranks. The running estimates of batch normalization are such buffers.
#' @param bucket_cap_mb Gradients are sent in groups, called buckets, while the backward pass goes
#'   on. A bucket is sent once it holds this many MiB.
#' @param code Code that runs backward passes.
#' @return `nn_distributed_data_parallel()` gives a module. `with_no_grad_sync()` gives the value of
#'   `code`.
#' @examplesIf torch_is_installed() && torch_distributed_is_available()
#' train <- function() {
#'   model <- nn_distributed_data_parallel(nn_linear(2, 1))
#'   optimizer <- optim_sgd(model$parameters, lr = 0.1)
#'   batch_loss <- function() model(torch_randn(8, 2))$square()$mean()
#'
#'   # One step for two batches, with one exchange of gradients
#'   with_no_grad_sync(batch_loss()$backward())
#'   batch_loss()$backward()
#'   optimizer$step()
#'   as_array(model$unwrap()$weight)
#' }
#'
#' # In a group of one
#' torch_distributed_init(
#'   rank = 0, world_size = 1, master_addr = "127.0.0.1", master_port = 0
#' )
#' train()
#' torch_distributed_destroy()
#'
#' # Two ranks see different data, and end with the same weights
#' torch_distributed_launch(train, world_size = 2)
#' @seealso [torch_distributed_sampler()] to share out the data, [torch_distributed_callback()] for
#'   luz, and `vignette("distributed", package = "torch")`.
#' @concept distributed training
#' @export
nn_distributed_data_parallel <- nn_module(
  "nn_distributed_data_parallel",
  initialize = function(module, broadcast_buffers = TRUE, bucket_cap_mb = 25) {
    self$module <- as_callable(check_module(module))
    self$broadcast_buffers <- check_flag(broadcast_buffers)
    self$bucket_cap_mb <- check_bucket_cap(bucket_cap_mb)
    self$training <- module$training
    replicate_module(module, bucket_cap_mb)
  },
  forward = function(...) {
    module <- self$module
    if (is.null(current_group()) || !.Call(ffi_setting_get, "grad_mode")) {
      return(module(...))
    }
    parameters <- keep_replicated(module, self$bucket_cap_mb)
    output <- module(...)
    if (self$broadcast_buffers) follow_buffers(module, parameters)
    output
  },
  state_dict = function(prefix = "", keepvars = FALSE) {
    module_method(self$module, "state_dict")(prefix = prefix, keepvars = keepvars)
  },
  unwrap = function() {
    end_replication(self$module)
    self$module
  }
)

#' @rdname nn_distributed_data_parallel
#' @export
with_no_grad_sync <- function(code) {
  if (!is.null(current_group())) {
    suspendInterrupts({
      before <- .Call(ffi_averaging_swap, FALSE)
      restore_on_exit(.Call(ffi_averaging_swap, before))
    })
  }
  code
}

check_bucket_cap <- function(bucket_cap_mb) check_number(bucket_cap_mb, 0, 2^20)

all_registered <- function(module, registry) as.list(registered_tensors(module, registry))

replicate_module <- function(module, bucket_cap_mb) {
  require_group()
  .Call(
    ffi_replicate, all_registered(module, "parameters_"), all_registered(module, "buffers_"),
    bucket_cap_mb * 2^20
  )
}

# Gives the module's parameters.
keep_replicated <- function(module, bucket_cap_mb) {
  parameters <- all_registered(module, "parameters_")
  if (!.Call(ffi_is_replicated, parameters)) replicate_module(module, bucket_cap_mb)
  parameters
}

# A forward pass may have replaced them.
follow_buffers <- function(module, parameters) {
  .Call(ffi_replicated_buffers_set, parameters, all_registered(module, "buffers_"))
}

end_replication <- function(module) {
  if (!is.null(current_group())) .Call(ffi_replication_end, all_registered(module, "parameters_"))
}
