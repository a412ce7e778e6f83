# Usage: dependents-compiled.R PACKAGE
# Trains small models of a package that depends on torch, compiled beside eager. Fails if a result
# differs, or if a model is not replayed and has no `eager` reason here.

library(torch)

# `make` and `inputs` are code. `eager` matches the message of a model that cannot be replayed.
model <- function(inputs, make, eager = NULL) {
  list(make = substitute(make), inputs = substitute(inputs), eager = eager)
}

images <- function() list(torch_randn(2, 3, 32, 32))
rows <- function(width = 5) list(torch_randn(16, width))
labels <- function() list(torch_randint(1, 4, c(16, 2), dtype = torch_long()))
table_with_gaps <- function() list(torch_cat(c(labels(), rows(3)), 2), torch_rand(16, 5) > 0.9)

network_of <- function(learner, ...) {
  loadNamespace("mlr3torch")
  learner <- mlr3::lrn(learner, epochs = 0L, batch_size = 16L, device = "cpu", ...)
  learner$train(mlr3::tsk("iris"))$network
}

models <- list(
  torchvision = list(
    resnet18 = model(images(), torchvision::model_resnet18(num_classes = 4)),
    mobilenet_v2 = model(images(), torchvision::model_mobilenet_v2(width_mult = 0.25)),
    mobilenet_v3 = model(images(), torchvision::model_mobilenet_v3_small(num_classes = 4)),
    efficientnet = model(images(), torchvision::model_efficientnet_b0(num_classes = 4)),
    convnext = model(images(), torchvision:::ConvNeXt(depths = rep(1, 4), dims = rep(8, 4))),
    vit = model(images(), torchvision:::vit_model(
      img_size = 32, patch_size = 8, embed_dim = 16, depth = 2, num_heads = 2, dropout = 0.1
    ))
  ),
  tabnet = list(
    sparsemax = model(table_with_gaps(), tabnet::tabnet_nn(
      5, 2, cat_idxs = 1:2, cat_dims = c(3, 3), virtual_batch_size = 8
    )),
    entmax = model(table_with_gaps(), tabnet::tabnet_nn(
      5, 2, cat_idxs = 1:2, cat_dims = c(3, 3), mask_type = "entmax"
    )),
    pretrainer = model(table_with_gaps(), tabnet:::tabnet_pretrainer(
      5, 0.2, cat_idxs = 1:2, cat_dims = c(3, 3), n_independent_decoder = 1, n_shared_decoder = 1
    ))
  ),
  brulee = list(
    mlp = model(rows(), brulee:::mlp_module(5, c(8, 8), c("relu", "elu"), 0.1, 3)),
    multinomial = model(rows(), brulee:::multinomial_module(5, 3)),
    resnet = model(rows(), brulee:::resnet_module(5, c(4, 4), c(8, 8), 2, rep("relu", 2), 0.1, 3)),
    auto_int = model(c(labels(), rows()), brulee:::auto_int_module(
      c(3, 3), 5, 4, 4, 2, 2, 0.1, 0.1, "relu", 8, "relu", 0.1, 3
    )),
    saint = model(c(labels(), rows()), brulee:::saint_module(
      c(3, 3), 5, 4, "both", 2, 1, 0.1, 0.1, 0.1, 8, "relu", 3, TRUE
    ))
  ),
  mlr3torch = list(
    mlp = model(rows(4), network_of("classif.mlp", neurons = c(8, 8))),
    # Its `forward` trains a graph of mlr3pipelines.
    graph = model(rows(4), eager = "uses a data.table", network_of(
      "classif.tab_resnet", n_blocks = 1, d_block = 8, d_hidden = 8, dropout1 = 0.1, dropout2 = 0.1
    )),
    resnet_block = model(rows(), mlr3torch:::nn_tab_resnet_block(5, 8, NULL, 0.1, 0.1)),
    transformer_block = model(list(torch_randn(16, 5, 8)), mlr3torch::nn_ft_transformer_block(
      8, 2, 0.1, "kaiming", 8, NULL, 0.1, mlr3torch::nn_reglu, 0.1, TRUE, FALSE, nn_layer_norm,
      nn_layer_norm, NULL, TRUE, TRUE, TRUE
    )),
    tokenizer = model(labels(), mlr3torch::nn_tokenizer_categ(c(3L, 3L), 8, TRUE, "uniform"))
  )
)

# Gives all values after some steps and some predictions, and whether a step was replayed. `way`
# says what is compiled: "nothing", the "module" or the whole "step".
train <- function(model, way) {
  set.seed(1L)
  torch_manual_seed(1L)
  network <- eval(model$make, globalenv())
  batch <- function() eval(model$inputs, globalenv())
  optimizer <- optim_adam(network$parameters)
  step <- function(inputs) {
    optimizer$zero_grad()
    outputs <- unlist(list(do.call(network, inputs)))
    loss <- Reduce(`+`, lapply(outputs, function(x) x$square()$mean()))
    loss$backward()
    optimizer$step()
    loss$item()
  }
  if (way == "module") torch_compile(network)
  if (way == "step") step <- torch_compile(step)
  losses <- replicate(4L, step(batch()))
  replays <- (if (way == "module") torch:::module_private(network) else environment(step))$replays_
  is_replayed <- rlang::is_weakref(replays) && rlang::wref_value(replays)$count > 0
  network$eval()
  predictions <- lapply(1:2, function(i) with_no_grad(do.call(network, batch())))
  tensors <- unlist(c(predictions, network$state_dict()))
  list(values = c(list(losses), lapply(tensors, as_array)), is_replayed = is_replayed)
}

# Gives whether the outcome is the expected one.
check_model <- function(name, model, way, expected) {
  said <- NULL
  outcome <- withCallingHandlers(train(model, way), torch_compile_message = function(message) {
    said <<- c(said, gsub("\n", " ", conditionMessage(message)))
    invokeRestart("muffleMessage")
  })
  difference <- all.equal(outcome$values, expected$values, tolerance = 0)
  cat(name, " as a ", way, ": ", if (outcome$is_replayed) "replayed", said, "\n", sep = "")
  if (!isTRUE(difference)) cat("  It differs from eager:", utils::head(difference, 3L), fill = TRUE)
  is_expected <- if (is.null(model$eager)) outcome$is_replayed else any(grepl(model$eager, said))
  is_expected && isTRUE(difference)
}

own <- models[[commandArgs(trailingOnly = TRUE)]]
are_fine <- unlist(Map(names(own), own, f = function(name, model) {
  expected <- train(model, "nothing")
  stopifnot(all(is.finite(expected$values[[1L]])))
  vapply(c("module", "step"), check_model, NA, name = name, model = model, expected = expected)
}))
quit(status = as.integer(!all(are_fine)))
