# Usage: crowded.R FOLDER STEPS
# Warms conv_big up and prints the bytes that the allocator then holds. After a line of input, by
# when the device is small, it prints how many of STEPS steps had a full collection.

library(torch)
arguments <- commandArgs(trailingOnly = TRUE)
full_collections <- function() torch:::memory_counters()$full_collections

step <- source(file.path(arguments[[1L]], "workloads.R"))$value$conv_big()
# The first steps load kernels, which take memory outside the allocator.
for (i in 1:3) step()
cuda_empty_cache()
writeLines(format(cuda_memory_stats()$reserved_bytes$all$current, scientific = FALSE))
input <- file("stdin", "r")
invisible(readLines(input, 1L))

had_collection <- replicate(as.integer(arguments[[2L]]), {
  before <- full_collections()
  step()
  full_collections() > before
})
writeLines(format(sum(had_collection)))
