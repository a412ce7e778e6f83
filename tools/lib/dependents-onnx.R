# Usage: dependents-onnx.R PACKAGE
# Exports models of a package that depends on torch, and fails unless ONNX's checker passes each and
# ONNX Runtime agrees with R at other batch sizes.

library(torch)
library(testthat)

helpers <- new.env(parent = asNamespace("torch"))
helpers$test_path <- function(...) file.path("tests", "testthat", ...)
for (name in c("pytorch", "expect", "onnx")) {
  sys.source(helpers$test_path(paste0("helper-", name, ".R")), helpers)
}

# `make` is code. `inputs(n)` gives the arguments for a batch of `n`.
model <- function(inputs, make) list(inputs = inputs, make = substitute(make))

images <- function(n) list(torch_randn(n, 3, 224, 224))

# With the statistics of a new network, the signal would fade to nothing on its way.
with_statistics <- function(network) {
  for (layer in network$modules) if (inherits(layer, "nn_batch_norm2d")) layer$momentum <- 1
  with_no_grad(network(images(4)[[1L]]))
  network
}

flowers <- function(n, dtype = torch_float()) {
  torch_tensor(as.matrix(iris[sample(150L, n, TRUE), 1:4]), dtype = dtype)
}

brulee_network <- function(fit, ...) {
  fitted <- fit(Species ~ ., data = iris, epochs = 3, ...)
  network <- brulee:::revive_model(fitted$model_obj)
  network$load_state_dict(lapply(fitted$estimates[[fitted$best_epoch + 1L]], torch_tensor))
  network
}

tabnet_network <- function(...) {
  tabnet::tabnet_fit(Sepal.Length ~ ., data = iris, epochs = 2, ...)$fit$network
}

table_with_gaps <- function(n) {
  list(torch_cat(list(flowers(n)[, 2:4], torch_randint(1, 4, c(n, 1))), 2), torch_rand(n, 4) > 0.9)
}

models <- list(
  torchvision = list(
    resnet18 = model(images, with_statistics(torchvision::model_resnet18())),
    mobilenet_v2 = model(images, with_statistics(torchvision::model_mobilenet_v2())),
    mobilenet_v3 = model(images, with_statistics(torchvision::model_mobilenet_v3_small())),
    vit = model(images, torchvision::model_vit_b_16())
  ),
  brulee = list(
    mlp = model(function(n) list(flowers(n)), brulee_network(
      brulee::brulee_mlp,
      hidden_units = c(8, 8), activation = c("relu", "elu"), dropout = 0.1
    )),
    resnet = model(function(n) list(flowers(n)), brulee_network(brulee::brulee_resnet))
  ),
  tabnet = list(
    sparsemax = model(table_with_gaps, tabnet_network()),
    entmax = model(table_with_gaps, tabnet_network(mask_type = "entmax"))
  )
)

check_model <- function(name, model) {
  set.seed(1L)
  torch_manual_seed(1L)
  network <- eval(model$make, globalenv())
  path <- helpers$onnx_file(network, model$inputs(2L))
  network$eval()
  calls <- lapply(c(1L, 5L), model$inputs)
  gaps <- Map(calls, helpers$run_onnx(path, calls), f = function(inputs, results) {
    expected <- unlist(list(with_no_grad(do.call(network, inputs))))
    Map(expected, results, f = function(x, result) {
      stopifnot(identical(x$shape, result$shape), any(result$values != 0))
      max(abs(as_array(x) - result$values))
    })
  })
  largest <- max(unlist(gaps))
  cat(name, " in ONNX Runtime: differs by at most ", format(largest, digits = 2L), "\n", sep = "")
  isTRUE(largest <= 1e-4)
}

own <- models[[commandArgs(trailingOnly = TRUE)]]
quit(status = as.integer(!all(unlist(Map(check_model, names(own), own)))))
