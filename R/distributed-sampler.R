#' Share a dataset among the ranks
#'
#' A sampler for [dataloader()] that gives each rank its own share of the positions. The shares are
#' of one length, so that the ranks take the same number of steps: the first positions are used
#' again to fill them, or with `drop_last` the last ones are left out.
#'
#' The order depends only on `seed` and the epoch, and is that of PyTorch's `DistributedSampler`.
#' Each pass over the sampler is a new epoch, the first being 1. `$set_epoch(epoch)` sets the next
#' one: use it to resume training, or when the ranks have not all made the same number of passes.
#'
#' @param dataset A [dataset()], the same on every rank.
#' @param shuffle Draw a new order for each epoch?
#' @param seed A whole number, the same on every rank.
#' @param drop_last Shorten the shares rather than fill them?
#' @param rank,world_size This process's number, from 0, and the number of ranks.
#' @return A sampler.
#' @examplesIf torch_is_installed()
#' ds <- tensor_dataset(torch_tensor(1:10))
#' second_half <- torch_distributed_sampler(ds, rank = 1, world_size = 2)
#' coro::collect(dataloader(ds, batch_size = 5, sampler = second_half))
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
