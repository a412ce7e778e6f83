# Usage: dependents-compiled.R PACKAGE
# Trains small models of a package that depends on torch, compiled beside eager. Fails if a result
# differs, or if a model is not replayed and has no `eager` reason here.

library(torch)

# `make` and `inputs` are code. `eager` matches the message of a model that cannot be replayed.
model <- function(make, inputs, eager = NULL) {
  list(make = substitute(make), inputs = substitute(inputs), eager = eager)
}

images <- function() list(torch_randn(2, 3, 32, 32))
rows <- function() list(torch_randn(16, 5))
tokens <- function() list(torch_randn(16, 5, 8))
labels <- function() torch_randint(1, 4, c(16, 2), dtype = torch_long())
table_with_gaps <- function() list(torch_cat(list(labels(), torch_randn(16, 3)), 2), torch_rand(16, 5) > 0.9)

trained_network <- function(learner) {
  loadNamespace("mlr3torch")
  learner$param_set$set_values(epochs = 0L, batch_size = 16L, device = "cpu")
  learner$train(mlr3::tsk("iris"))$network
}

models <- list(
  torchvision = list(
    resnet18 = model(torchvision::model_resnet18(num_classes = 4), images()),
    mobilenet_v2 = model(torchvision::model_mobilenet_v2(num_classes = 4, width_mult = 0.25), images()),
    mobilenet_v3 = model(torchvision::model_mobilenet_v3_small(num_classes = 4), images()),
    efficientnet = model(torchvision::model_efficientnet_b0(num_classes = 4), images()),
    convnext = model(torchvision:::ConvNeXt(depths = rep(1, 4), dims = rep(8, 4), num_classes = 4), images()),
    vit = model(torchvision:::vit_model(32, 8, num_classes = 4, embed_dim = 16, depth = 2, num_heads = 2, dropout = 0.1), images())
  ),
  tabnet = list(
    sparsemax = model(tabnet::tabnet_nn(5, 2, cat_idxs = 1:2, cat_dims = c(3, 3), virtual_batch_size = 8), table_with_gaps()),
    entmax = model(tabnet::tabnet_nn(5, 2, cat_idxs = 1:2, cat_dims = c(3, 3), mask_type = "entmax"), table_with_gaps()),
    pretrainer = model(tabnet:::tabnet_pretrainer(5, 0.2, cat_idxs = 1:2, cat_dims = c(3, 3), n_independent_decoder = 1, n_shared_decoder = 1), table_with_gaps())
  ),
  brulee = list(
    mlp = model(brulee:::mlp_module(5, c(8, 8), c("relu", "elu"), 0.1, 3), rows()),
    multinomial = model(brulee:::multinomial_module(5, 3), rows()),
    resnet = model(brulee:::resnet_module(5, c(4, 4), c(8, 8), 2, c("relu", "relu"), 0.1, 3), rows()),
    auto_int = model(brulee:::auto_int_module(c(3, 3), 5, 4, 4, 2, 2, 0.1, 0.1, "relu", 8, "relu", 0.1, 3), c(labels(), rows())),
    saint = model(brulee:::saint_module(c(3, 3), 5, 4, "both", 2, 1, 0.1, 0.1, 0.1, 8, "relu", 3, TRUE), c(labels(), rows()))
  ),
  mlr3torch = list(
    mlp = model(trained_network(mlr3::lrn("classif.mlp", neurons = c(8, 8))), list(torch_randn(16, 4))),
    tab_resnet = model(trained_network(mlr3::lrn("classif.tab_resnet", n_blocks = 1, d_block = 8, d_hidden = 8, dropout1 = 0.1, dropout2 = 0.1)), list(torch_randn(16, 4))),
    resnet_block = model(mlr3torch:::nn_tab_resnet_block(5, 8, NULL, 0.1, 0.1), rows()),
    transformer_block = model(mlr3torch::nn_ft_transformer_block(8, 2, 0.1, "kaiming", 8, NULL, 0.1, mlr3torch::nn_reglu, 0.1, TRUE, FALSE, nn_layer_norm, nn_layer_norm, NULL, TRUE, TRUE, TRUE), tokens()),
    tokenizer = model(mlr3torch::nn_tokenizer_categ(c(3L, 3L), 8, TRUE, "uniform"), list(labels()))
  )
)

# Gives all values after some steps and some predictions, and whether the last step was replayed.
# `way` says what is compiled: "nothing", the "module" or the whole "step".
train <- function(model, way) {
  set.seed(1L)
  torch_manual_seed(1L)
  network <- eval(model$make, globalenv())
  if (way == "module") torch_compile(network)
  optimizer <- optim_adam(network$parameters)
  step <- function(inputs) {
    optimizer$zero_grad()
    loss <- Reduce(`+`, lapply(unlist(list(do.call(network, inputs))), function(x) x$square()$mean()))
    loss$backward()
    optimizer$step()
    loss$item()
  }
  if (way == "step") step <- torch_compile(step)
  losses <- replicate(4L, step(eval(model$inputs, globalenv())))
  home <- if (way == "module") torch:::module_private(network) else environment(step)
  is_replayed <- rlang::is_weakref(home$replays_) && rlang::wref_value(home$replays_)$count > 0
  network$eval()
  outputs <- lapply(1:2, function(i) with_no_grad(do.call(network, eval(model$inputs, globalenv()))))
  list(values = c(list(losses), lapply(unlist(c(outputs, network$state_dict())), as_array)), is_replayed = is_replayed)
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
  isTRUE(difference) && if (is.null(model$eager)) outcome$is_replayed else any(grepl(model$eager, said))
}

own <- models[[commandArgs(trailingOnly = TRUE)]]
are_fine <- unlist(Map(names(own), own, f = function(name, model) {
  expected <- train(model, "nothing")
  vapply(c("module", "step"), check_model, NA, name = name, model = model, expected = expected)
}))
quit(status = as.integer(!all(are_fine)))
