# Usage: workers.R FOLDER ROUNDS
# Times epochs over a CPU-bound dataset with no workers and with two, in turns.

library(torch)

target <- 1.6
rounds <- as.integer(commandArgs(trailingOnly = TRUE)[[2L]])

# Each item is a 64 x 64 image that takes about 2 ms of R on one thread to make.
noisy_images <- dataset(
  .getitem = function(i) {
    pixels <- sort(rnorm(16384L))[seq(1L, 16384L, by = 4L)]
    list(x = torch_tensor(matrix(pixels, 64L)), y = i)
  },
  .length = function() 2048L
)

epoch_seconds <- function(loader) system.time(coro::loop(for (batch in loader) NULL))[["elapsed"]]

loaders <- lapply(c(0L, 2L), function(count) {
  dataloader(noisy_images(), batch_size = 32L, shuffle = TRUE, num_workers = count)
})
first <- vapply(loaders, epoch_seconds, 0)
seconds <- replicate(rounds, vapply(loaders, epoch_seconds, 0))
medians <- apply(seconds, 1L, median)
speedup <- medians[[1L]] / medians[[2L]]

cat(sprintf(
  "\nworkers: an epoch takes %.2f s with none and %.2f s with two (%.2f s with their start).\n",
  medians[[1L]], medians[[2L]], first[[2L]]
))
cat(sprintf(
  "That is %.2fx as fast (rounds %s). Target: %sx %s.\n",
  speedup, paste(sprintf("%.2f", range(seconds[1L, ] / seconds[2L, ])), collapse = "-"),
  target, if (speedup >= target) "met" else "MISSED"
))
