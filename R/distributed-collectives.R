# In the order of lantern's constants.
distributed_reductions <- c("sum", "mean", "product", "min", "max")

#' Exchange values between ranks
#'
#' @description
#' These functions pass values between the ranks of a group, which are the processes that have
#' called [torch_distributed_init()].
#'
#' * `torch_distributed_all_reduce()` combines the ranks' tensors element by element, by default as
#'   a sum. It writes the result into `tensor` on every rank.
#' * `torch_distributed_broadcast()` copies the tensor of rank `src` into `tensor` on every rank.
#' * `torch_distributed_all_gather()` gives every rank a list of all the ranks' tensors.
#' * `torch_distributed_all_gather_object()` does that for any R object. The objects may differ in
#'   size.
#' * `torch_distributed_barrier()` waits until every rank has called it.
#'
#' @details
#' Every rank must make the same calls in the same order, with tensors of the same shape and dtype.
#' If one call differs, all the ranks get an error. Each call returns when its result is ready.
#' Autograd does not record these calls.
#'
#' With the Gloo backend, some ranks may be PyTorch processes. They call `all_reduce()`,
#' `broadcast()`, `all_gather()` and `barrier()` of `torch.distributed`. The calls are then not
#' compared, and tensors that differ in size can end the process.
#'
#' @param tensor A dense tensor, on any device.
#' @param op How to combine the values. `"mean"` needs a floating or complex tensor. For a bool
#'   tensor, `"sum"` tells whether any rank has `TRUE`, and `"product"` whether all have.
#' @param src The rank that sends, from 0.
#' @param object Any value that [base::serialize()] can write.
#' @return `torch_distributed_all_reduce()` and `torch_distributed_broadcast()` give `tensor`,
#'   invisibly. It is changed in place, and keeps its shape and dtype.
#'
#'   The two gathering functions give an unnamed list with an item for each rank. That of rank 0
#'   comes first, so `result[[r + 1]]` is from rank `r`. Gathered tensors have the shape and the
#'   dtype of `tensor`.
#'
#'   `torch_distributed_barrier()` gives `NULL`, invisibly.
#' @examplesIf torch_is_installed() && torch_distributed_is_available()
#' exchange <- function() {
#'   own <- torch_tensor(10 * (torch_distributed_rank() + 1))
#'   total <- torch_distributed_all_reduce(own$clone())
#'   first <- torch_distributed_broadcast(own$clone(), src = 0)
#'   each <- torch_cat(torch_distributed_all_gather(own))
#'   processes <- torch_distributed_all_gather_object(Sys.getpid())
#'   torch_distributed_barrier()
#'   list(
#'     total = total$item(), first = first$item(), each = as_array(each),
#'     processes = unlist(processes)
#'   )
#' }
#'
#' # In a group of one
#' torch_distributed_init(
#'   rank = 0, world_size = 1, master_addr = "127.0.0.1", master_port = 0
#' )
#' str(exchange())
#' torch_distributed_destroy()
#'
#' # On two ranks, which hold 10 and 20
#' str(torch_distributed_launch(exchange, world_size = 2))
#' @concept distributed training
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
