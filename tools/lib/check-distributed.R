# Usage: check-distributed.R PART [ROOT]
# One rank's share of a part of tools/check-distributed.

library(torch)

parts <- list(
  train = function(rank, root) {
    for (helper in c("helper-workers.R", "helper-distributed.R")) {
      source(file.path(root, "tests", "testthat", helper))
    }
    gap <- largest_gap(train_on_shares(rank, size = 2), train_on_shares(0))
    stopifnot(gap < 1e-5)
    sprintf("after 50 steps, the parameters are within %.2g of one process's", gap)
  },
  reduce = function(rank, root) {
    total <- as_array(torch_distributed_all_reduce(torch_tensor(c(1, 2))))
    torch_distributed_barrier()
    stopifnot(identical(total, c(11, 22)))
    paste("the sum is", toString(total))
  },
  # No connection is closed, so only the time-out can tell.
  cut = function(rank, root) {
    model <- nn_distributed_data_parallel(nn_linear(2, 1))
    train <- function() {
      for (step in 1:10) {
        if (step == 5L && rank == 1L) system2("ip", c("link", "set", "wire", "down"))
        model(torch_ones(2))$backward()
      }
      stop("Training went on without a link.")
    }
    tryCatch(train(), torch_distributed_error = conditionMessage)
  }
)

arguments <- commandArgs(trailingOnly = TRUE)
torch_distributed_init(timeout = if (arguments[[1L]] == "cut") 5 else 300, join_timeout = 300)
rank <- torch_distributed_rank()
cat("Rank ", rank, ": ", parts[[arguments[[1L]]]](rank, arguments[2L]), "\n", sep = "")
