# In the order of lantern's constants.
distributed_reductions <- c("sum", "mean", "product", "min", "max")

#' Exchange values between ranks
#'
#' Every rank of the group (see [torch_distributed_init()]) must make the same calls in the same
#' order, with tensors of one shape and dtype. A call that differs is an error on all of them. Each
#' call returns once its result is there, and autograd does not record it.
#'
#' * `torch_distributed_all_reduce()` replaces `tensor`, in place, by its combination over the
#'   ranks. The sum of logical values is whether any is `TRUE`, and their product whether all are.
#' * `torch_distributed_broadcast()` replaces `tensor`, in place, by that of rank `src`.
#' * `torch_distributed_all_gather()` gives every rank's tensor.
#' * `torch_distributed_all_gather_object()` gives every rank's R object, of any size.
#' * `torch_distributed_barrier()` waits until every rank has called it.
#'
#' With Gloo, some ranks may be PyTorch processes, which call `all_reduce()`, `broadcast()`,
#' `all_gather()` and `barrier()` of `torch.distributed`. The calls are then not compared, and
#' tensors that differ in size can end the process.
#'
#' @param tensor A dense tensor, on any device.
#' @param op How to combine the values. The mean needs a floating-point or complex tensor.
#' @param src The rank that sends, from 0.
#' @param object Any value that [serialize()] can write.
#' @return The first two return `tensor`, invisibly. The gathering functions return a list with an
#'   item for each rank, rank 0's first.
#' @examplesIf torch_is_installed() && torch_distributed_is_available()
#' torch_distributed_init(rank = 0, world_size = 1, master_addr = "127.0.0.1", master_port = 0)
#' correct <- torch_tensor(17)
#' torch_distributed_all_reduce(correct)
#' correct
#' torch_distributed_all_gather_object(list(rank = torch_distributed_rank()))
#' torch_distributed_destroy()
#' @export
torch_distributed_all_reduce <- function(tensor, op = c("sum", "mean", "product", "min", "max")) {
  check_tensor(tensor)
  op <- check_choice(op, distributed_reductions)
  require_group()
  .Call(ffi_group_all_reduce, tensor, match(op, distributed_reductions) - 1L)
  invisible(tensor)
}

#' @rdname torch_distributed_all_reduce
#' @export
torch_distributed_broadcast <- function(tensor, src = 0) {
  check_tensor(tensor)
  check_whole_number(src, 0, require_group()$size - 1L)
  .Call(ffi_group_broadcast, tensor, src)
  invisible(tensor)
}

#' @rdname torch_distributed_all_reduce
#' @export
torch_distributed_all_gather <- function(tensor) {
  check_tensor(tensor)
  require_group()
  # Not left as views of one tensor, which autograd would not let change in place.
  lapply(.Call(ffi_group_all_gather, tensor)$unbind(), function(x) x$clone())
}

#' @rdname torch_distributed_all_reduce
#' @export
torch_distributed_all_gather_object <- function(object) {
  require_group()
  bytes <- serialize(object, NULL)
  size <- torch_tensor(length(bytes), dtype = torch_float64(), device = "cpu")
  longest <- torch_distributed_all_reduce(size, "max")$item()
  # unserialize() stops before the padding.
  length(bytes) <- longest
  padded <- torch_tensor_from_buffer(bytes, longest, "uint8")
  rows <- .Call(ffi_group_all_gather, padded)$unbind()
  lapply(rows, function(row) unserialize(buffer_from_torch_tensor(row)))
}

#' @rdname torch_distributed_all_reduce
#' @export
torch_distributed_barrier <- function() {
  require_group()
  .Call(ffi_group_barrier)
  invisible()
}
