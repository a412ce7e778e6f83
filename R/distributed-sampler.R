#' Share a dataset among the ranks
#'
#' `torch_distributed_sampler()` is a sampler for a [dataloader()] in distributed training. It deals
#' the items out to the ranks in turn, so that each rank trains on its own share.
#'
#' The shares have the same length, because all ranks must take the same number of steps. If the
#' items do not divide evenly, the first ones are dealt again to fill the shares.
#'
#' @details
#' Each pass over the sampler is a new epoch, and the first epoch is 1. The order depends only on
#' `seed` and the epoch, so the ranks agree on it with no exchange. It is the order of PyTorch's
#' `DistributedSampler`, whose epochs count from 0.
#'
#' `$set_epoch(epoch)` sets the epoch of the next pass. Use it when you resume training, or when the
#' ranks have not all made the same number of passes.
#'
#' @param dataset A [dataset()]. It must be the same on every rank.
#' @param shuffle If `TRUE`, each epoch has a new random order.
#' @param seed A whole number that decides the order. It must be the same on every rank.
#' @param drop_last If `TRUE`, the items that are left over are dropped, and none is dealt twice.
#' @param rank The number of this process, from 0.
#' @param world_size The number of ranks.
#' @return A sampler, to give to a loader as `sampler`. It gives positions from 1. Its length is
#'   `length(dataset) / world_size`, rounded up, or with `drop_last` rounded down.
#' @examplesIf torch_is_installed()
#' ds <- tensor_dataset(x = torch_tensor(1:5))
#'
#' # In a group, leave `rank` and `world_size` out
#' for (rank in 0:1) {
#'   share <- torch_distributed_sampler(ds, shuffle = FALSE, rank = rank, world_size = 2)
#'   loader <- dataloader(ds, batch_size = 3, sampler = share)
#'   coro::loop(for (batch in loader) print(as_array(batch$x)))
#' }
#' @seealso [nn_distributed_data_parallel()].
#' @concept distributed training
#' @export
torch_distributed_sampler <- sampler(
  "utils_sampler_distributed",
  initialize = function(dataset, shuffle = TRUE, seed = 0, drop_last = FALSE,
                        rank = torch_distributed_rank(),
                        world_size = torch_distributed_world_size()) {
    if (!inherits(dataset, "dataset")) wrong_dataset(dataset, "a dataset that is read by position")
    self$data_source <- dataset
    self$shuffle <- check_flag(shuffle)
    self$seed <- check_whole_number(seed, 0, 2^52)
    self$drop_last <- check_flag(drop_last)
    self$world_size <- check_whole_number(world_size, 1, .Machine$integer.max)
    self$rank <- check_whole_number(rank, 0, world_size - 1)
    self$epoch <- 1
  },
  set_epoch = function(epoch) {
    self$epoch <- check_whole_number(epoch, 1, .Machine$integer.max)
    invisible(self)
  },
  .iter = function() {
    size <- checked_length(self$data_source)
    order <- if (self$shuffle) seeded_order(size, self$seed + self$epoch - 1) else seq_len(size)
    self$epoch <- self$epoch + 1
    turns <- self$rank + self$world_size * (seq_len(length(self)) - 1)
    order_iterator(order[turns %% size + 1])
  },
  .length = function() {
    count_batches(checked_length(self$data_source), self$world_size, self$drop_last)
  }
)

seeded_order <- function(size, seed) {
  generator <- torch_generator()
  generator$set_current_seed(seed)
  shuffled_positions(size, generator)
}
