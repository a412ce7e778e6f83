# Trains a convolutional network with luz on Fashion-MNIST (Xiao, Rasul and Vollgraf, Zalando
# Research) for two epochs.
#
# Usage: tools/Rscript examples/fashion-mnist.R [IMAGES]
# IMAGES limits the training set and the test set, for a quick trial.

library(torch)
library(luz)

folder <- Sys.getenv("FASHION_MNIST", "/usr/share/datasets/fashion-mnist")
limit <- suppressWarnings(as.numeric(c(commandArgs(trailingOnly = TRUE), Inf)[[1]]))
if (is.na(limit) || limit < 1) stop("IMAGES must be a positive number.", call. = FALSE)

# An IDX file has a type code, a rank, the sizes and then the bytes, in row-major order.
read_idx <- function(name) {
  path <- file.path(folder, name)
  if (!file.exists(path)) {
    stop(
      path, " is missing. On Debian or Ubuntu, run `apt-get install dataset-fashion-mnist`. ",
      "Elsewhere, set FASHION_MNIST to a folder with the data set's four .gz files.",
      call. = FALSE
    )
  }
  file <- gzfile(path, "rb")
  on.exit(close(file))
  rank <- as.integer(readBin(file, "raw", 4)[[4]])
  shape <- readBin(file, "integer", rank, endian = "big")
  shape[[1]] <- min(shape[[1]], floor(limit))
  torch_tensor_from_buffer(readBin(file, "raw", prod(shape)), shape, "uint8")
}

# The images stay as bytes, a quarter of their size as floats, until a batch needs them.
fashion_mnist <- dataset(
  "fashion_mnist",
  initialize = function(split) {
    self$images <- read_idx(paste0(split, "-images-idx3-ubyte.gz"))$unsqueeze(2)
    self$labels <- read_idx(paste0(split, "-labels-idx1-ubyte.gz"))$to(dtype = torch_long()) + 1L
  },
  .getbatch = function(rows) {
    # 73 and 90 are the mean and the standard deviation of the training set's pixels.
    list((self$images[rows, drop = FALSE]$float() - 73) / 90, self$labels[rows, drop = FALSE])
  },
  .length = function() length(self$labels)
)

cnn <- nn_module(
  "cnn",
  initialize = function() {
    self$layers <- nn_sequential(
      nn_conv2d(1, 32, 3), nn_relu(),
      nn_conv2d(32, 64, 3), nn_relu(),
      nn_max_pool2d(2), nn_flatten(),
      nn_linear(9216, 128), nn_relu(),
      nn_linear(128, 10)
    )
  },
  forward = function(images) self$layers(images)
)

torch_manual_seed(1)
training <- dataloader(fashion_mnist("train"), batch_size = 64, shuffle = TRUE)
test <- fashion_mnist("t10k")

started <- Sys.time()
fitted <- cnn %>%
  setup(nn_cross_entropy_loss(), optim_adam, metrics = list(luz_metric_accuracy())) %>%
  fit(training, epochs = 2, verbose = TRUE)
cat(sprintf("Training time: %.0f s\n", difftime(Sys.time(), started, units = "secs")))

predicted <- predict(fitted, dataloader(test, batch_size = 64))$argmax(dim = 2)
accuracy <- mean(as.integer(predicted) == as.integer(test$labels))
cat(sprintf("Test accuracy: %.2f%% of %d images\n", 100 * accuracy, length(test)))

if (file.exists("/proc/self/status")) {
  peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  cat(sprintf("Peak resident memory: %.0f MB\n", as.numeric(gsub("\\D", "", peak)) * 1024 / 1e6))
}
