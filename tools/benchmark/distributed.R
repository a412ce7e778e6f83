# Usage: distributed.R FOLDER ROUNDS
# Times the cnn's step on one thread: in one process, on two ranks, and on two ranks of PyTorch's
# DistributedDataParallel, in turns. Each process has a batch of 32. distributed.py is its twin.

library(torch)

target <- 1.6
arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[[1L]]
rounds <- as.integer(arguments[[2L]])

# The ranks must take the same number of steps, so a stretch is a count and not a time.
step_seconds <- function(folder) {
  source(file.path(folder, "workloads.R"), local = TRUE)
  task <- tasks$cnn()
  if (torch_distributed_world_size() > 1L) task$model <- nn_distributed_data_parallel(task$model)
  work <- on_one_batch(task)
  stretch <- function(steps = 20L) {
    start <- Sys.time()
    for (i in seq_len(steps)) work()
    as.double(Sys.time() - start, units = "secs") / steps
  }
  stretch()
  median(replicate(5L, stretch()))
}

in_r <- function(ranks) {
  max(unlist(torch_distributed_launch(step_seconds, ranks, list(folder), threads = 1)))
}

in_pytorch <- function() {
  as.double(processx::run(
    Sys.getenv("TORCH_TEST_PYTHON"), c("-B", file.path(folder, "distributed.py")),
    env = c(
      "current",
      OMP_NUM_THREADS = "1", MKL_NUM_THREADS = "1", GLOO_SOCKET_IFNAME = "lo",
      LD_PRELOAD = Sys.getenv("TORCH_BENCH_MALLOC")
    )
  )$stdout)
}

seconds <- replicate(rounds, c(one = in_r(1L), two = in_r(2L), pytorch = in_pytorch()))
medians <- apply(seconds, 1L, median)

report <- function(text, ratio, target, is_met) {
  figure <- ratio(as.list(medians))
  spread <- paste(sprintf("%.2f", range(ratio(as.data.frame(t(seconds))))), collapse = "-")
  cat(sprintf(
    "%s (rounds %s). Target: %sx %s.\n",
    sprintf(text, figure), spread, target, if (is_met(figure, target)) "met" else "MISSED"
  ))
}

cat(sprintf(
  "\ndistributed: a step takes %.1f ms alone, %.1f ms on two ranks, %.1f ms on two of PyTorch.\n",
  1e3 * medians[["one"]], 1e3 * medians[["two"]], 1e3 * medians[["pytorch"]]
))
report("Two ranks do %.2fx the samples a second", function(x) 2 * x$one / x$two, target, `>=`)
report("They take %.2fx PyTorch's time", function(x) x$two / x$pytorch, 1, `<=`)
