# Real files ---------------------------------------------------------------------------------------

real_file <- function(name) reference_file("compat", "modules", name)

# The input for a file, and what mlverse/torch made of it.
real_case <- function(name) {
  cases <- read_cases(real_file("expected.tsv"))
  lapply(cases[cases$file == name, c("input", "output")], function(code) eval(str2lang(code)))
}

test_that("mlverse/torch's modules predict as they did there, train, and save again", {
  for (name in paste0("module-", c("sequential", "custom", "lstm", "v2"), ".pt")) {
    case <- real_case(name)
    model <- torch_load(real_file(name))
    copies <- list(model, round_trip(model), model$clone(deep = TRUE))
    for (copy in c(copies, unserialize(serialize(model, NULL)))) {
      expect_equal(as.numeric(copy(case$input)), case$output, tolerance = 1e-6)
    }
    model$train()(case$input)$square()$sum()$backward()
    for (parameter in model$parameters) expect_false(is_undefined_tensor(parameter$grad))
  }
})

test_that("mlverse/torch's luz files predict as they did there, train, and save again", {
  skip_if_not_installed("luz")
  case <- real_case("fitted.luz")
  fitted <- luz::luz_load(real_file("fitted.luz"))
  luz::luz_save(fitted, path <- withr::local_tempfile())
  for (each in list(fitted, luz::luz_load(path))) {
    expect_equal(as.numeric(predict(each, case$input)), case$output, tolerance = 1e-6)
  }
  evaluation <- luz::evaluate(fitted, list(case$input, torch_zeros(2, 1)), verbose = FALSE)
  expect_equal(luz::get_metrics(evaluation)$value, mean(case$output^2), tolerance = 1e-6)

  luz::luz_load_checkpoint(fitted, real_file("checkpoint-luz.pt"))
  expected <- real_case("checkpoint-luz.pt")$output
  expect_equal(as.numeric(predict(fitted, case$input)), expected, tolerance = 1e-6)
  optimizer <- fitted$model$set_optimizers()
  optimizer$load_state_dict(torch_load(real_file("checkpoint-luz.pt"))$optimizers[[1L]])
  fitted$model$loss(fitted$model(case$input), torch_zeros(2, 1))$backward()
  optimizer$step()
  expect_identical(optimizer$state_dict()$state[[1L]]$step, 13)
})

# Stand-ins ----------------------------------------------------------------------------------------

user_module <- function(..., parent_env = globalenv()) nn_module(..., parent_env = parent_env)

test_that("every built-in layer, container and loss comes back, and draws no random number", {
  base <- their_base_class()
  through <- function(layer) torch_load(their_file(as_theirs(layer, base), layer$state_dict()))
  cases <- read_device_cases()
  names <- vapply(cases, `[[`, "", "name")
  theirs <- readLines(test_path("files", "mlverse-layers.txt"))
  for (case in cases[!duplicated(names) & names %in% theirs]) {
    rebuilt <- run_device_case(case, "cpu", through = through)
    differences <- device_differences(rebuilt, run_device_case(case, "cpu"), "cpu")
    expect(length(differences) == 0L, c(case$name, differences))
  }
  expect_false(trap_was_sprung())
})

test_that("a layer runs without the settings that mlverse/torch and 1.1.0 did not have", {
  cases <- alist(
    inplace = nn_hardswish()(x), proj_size = nn_lstm(3, 2)(x),
    label_smoothing = nn_cross_entropy_loss()(x, 2:3), beta = nn_smooth_l1_loss()(x, x * 2),
    log_target = nn_kl_div_loss("sum")(x, x$abs())
  )
  x <- layer_input(2, 3)
  for (setting in names(cases)) {
    call <- cases[[setting]]
    layer <- eval(call[[1L]])
    run <- function(layer) {
      as_array(unlist(list(do.call(layer, lapply(call[-1L], eval, environment(run)))))[[1L]])
    }
    expected <- run(layer)
    remove <- function(object) rm(list = setting, envir = object)
    expect_identical(run(through_mlverse(layer, remove)), expected)
    remove(module_object(layer))
    expect_identical(run(layer), expected)
  }
})

test_that("a model keeps the user's methods, ties, modes and frozen weights, and trains", {
  doubled <- user_module(
    "doubled",
    inherit = nn_linear, forward = function(input) super$forward(input) * private$factor(),
    private = list(factor = function() 2)
  )
  net <- user_module(
    "net",
    initialize = function(doubled) {
      self$first <- doubled(3, 3)
      self$second <- torch::nn_linear(3, 3)
      self$second$weight <- self$first$weight
      self$second$bias$requires_grad_(FALSE)
      self$norm <- torch::nn_batch_norm1d(3)$eval()
      self$again <- self$first
      self$activation <- torch::nnf_gelu
    },
    forward = function(x) self$again(self$norm(self$second(self$activation(self$first(x)))))
  )
  original <- net(doubled)
  saved <- as_theirs(original)
  # Their `private` has the user's private methods too.
  first <- module_object(module_private(saved)$modules_$first)
  assign("factor", as.function(alist(2), first$.__enclos_env__), module_private(first))
  model <- torch_load(their_file(saved, original$state_dict()))

  expect_identical(class(model$first), c("doubled", "nn_linear", "nn_module"))
  expect_same(model$second$weight, model$first$weight)
  expect_same(module_object(model$again), module_object(model$first))
  expect_identical(c(model$training, model$norm$training), c(TRUE, FALSE))
  x <- torch_randn(4, 3)
  model(x)$sum()$backward()
  optim_sgd(model$parameters, 0.1)$step()
  expect_matches_pytorch(round_trip(model)(x), x = x, s = original$state_dict(), tolerance = 1e-4, "
    w, b = (s[k].detach().requires_grad_() for k in ('first.weight', 'first.bias'))
    norm = nn.BatchNorm1d(3).eval()
    def net(x):
      x = norm(F.linear(F.gelu(2 * F.linear(x, w, b)), w, s['second.bias'].detach()))
      return 2 * F.linear(x, w, b)
    net(x).sum().backward()
    torch.optim.SGD([w, b, *norm.parameters()], 0.1).step()
    net(x)")
  nn_register_forward_hook(model$first, function(module, input, output) output * 0)
  expect_tensor(model(x), matrix(0, 4, 3))
  expect_identical(through_mlverse(nn_linear(1, 1), device = "meta")$weight$device$type, "meta")
  expect_false(trap_was_sprung())
})

test_that("the user's methods compute their arguments before they switch a mode", {
  frozen <- utils::removeSource(function(x) torch::with_no_grad(x * 0) + x)
  model <- through_mlverse(user_module()(), function(object) {
    environment(frozen) <- .subset2(object, ".__enclos_env__")
    for (name in c("forward", "helper")) set_variable(object, name, frozen)
  })
  weight <- torch_ones(1, requires_grad = TRUE)
  (model(weight * 2) + model$helper(weight * 3))$backward()
  expect_tensor(weight$grad, 5)

  sly <- structure(as.call(list(quote(c), .length = trap_function())), class = "dataset")
  through_mlverse(user_module()(), function(object) {
    set_variable(object, "forward", as.function(list(sly), .subset2(object, ".__enclos_env__")))
  })
  expect_false(trap_was_sprung())
})

test_that("the user's own way of loading is not called", {
  guarded <- do.call(user_module, list(
    inherit = nn_linear, load_state_dict = trap_function(), .load_from_state_dict = trap_function(),
    train = trap_function(), to = trap_function(), .apply = trap_function()
  ))(1, 1)
  for (model in list(through_mlverse(guarded), round_trip(guarded))) {
    expect_tensor(model$weight, as_array(guarded$weight))
    expect_false(trap_was_sprung())
    expect_error(model$train(), "code ran")
    expect_true(trap_was_sprung())
  }
})

test_that("settings that they hold in another form, or lacked, become ours", {
  with_fields <- function(layer, ..., without = NULL) {
    through_mlverse(layer, function(object) {
      list2env(list(...), object)
      rlang::env_unbind(object, as.character(without))
    })
  }
  expect_identical(with_fields(nn_gelu(), without = "approximate")$approximate, "none")
  linear <- with_fields(nn_linear(1, 2), out_feature = 2, without = "out_features")
  expect_identical(linear$out_features, 2)
  expect_identical(with_fields(nn_pairwise_distance(), norm = 1, without = "p")$p, 1)
  unflatten <- with_fields(nn_unflatten(1, 2:3), unflattened_size = list(3, 2))
  expect_identical(unflatten(torch_ones(6))$shape, 3:2)
  adaptive <- with_fields(nn_adaptive_log_softmax_with_loss(4, 5, 2), cutoffs = list(2, 5))
  expect_tensor(adaptive$log_prob(torch_ones(1, 4))$exp()$sum(2), 1)
  expect_null(with_fields(nn_gru(1, 1), flat_weights_ = list(dead_tensor()))$flat_weights_)

  frame <- list2env(list(activation = "gelu"), parent = asNamespace("torch"))
  for (activation in list("gelu", trap_function(env = frame))) {
    layer <- with_fields(
      nn_transformer_encoder_layer(4, 2, 3, batch_first = TRUE),
      activation = activation, without = c("d_model", "nhead", "batch_first", "layer_norm_eps")
    )
    expect_identical(layer$activation, nnf_gelu)
    expect_identical(list(layer$d_model, layer$batch_first), list(4, TRUE))
  }

  early <- through_mlverse(nn_dropout(), function(object) {
    rm("training", envir = object)
    rm("training_", envir = module_private(object))
    assign("training", FALSE, object)
  })
  expect_identical(c(early$training, early$train()$training), c(FALSE, TRUE))

  # What nn_prune_head() makes of a module that is no sequence takes any arguments.
  pruned <- as_theirs(nn_sequential(nn_relu()))
  object <- module_object(pruned)
  set_variable(object, "forward", trap_function(env = environment(object$forward)))
  expect_tensor(torch_load(their_file(pruned))(input = tt(-1)), 0)
})

test_that("their constructors and functions among the user's variables become ours", {
  base <- their_base_class()
  linear <- their_class("nn_linear", base)
  optimizer <- R6::R6Class("torch_optimizer", parent_env = asNamespace("torch"))
  frame <- new.env(parent = globalenv())
  block <- their_class("block", linear, parent_env = frame, list(
    forward = rlang::set_env(function(x) super$forward(x) * 0 + offset, frame)
  ))
  list2env(envir = frame, list(
    offset = 3, block = their_constructor(block, formals(nn_linear)),
    layer = their_constructor(linear), blank = as.list(any_arguments),
    adam = their_constructor(their_class("optim_adam", optimizer), kind = "Optimizer"),
    criterion = as_theirs(nn_l1_loss("sum"), base), data = dead_tensor(),
    functions = list(
      their_function("nnf_mse_loss", quote(torch_mse_loss(a - b))),
      their_function("nnf_cross_entropy", quote(torch_cross_entropy_loss), quote(nnf_nll_loss)),
      their_function("torch_tanh", "tanh"), their_function("nnf_leaky_relu"),
      their_function("nnf_softmax", quote(input$softmax))
    ),
    softmin = their_function("nnf_softmin", quote((-input)$softmax)),
    norm = structure(list2env(list(name = "weight", dim = 2)), class = "nn_utils_weight_norm")
  ))
  do.call(delayedAssign, list("late", trap, frame, frame))
  model <- through_mlverse(user_module(forward = function() environment(), parent_env = frame)())
  seen <- function(name) get(name, model())

  expect_identical(list(seen("layer"), seen("adam")), list(nn_linear, optim_adam))
  expect_tensor(seen("block")(2, 1)$clone(deep = TRUE)(torch_ones(2)), 3)
  expect_tensor(seen("criterion")(tt(c(1, 2)), tt(c(0, 0)))$reshape(1), 3)
  expect_identical(
    seen("functions"),
    list(nnf_mse_loss, nnf_cross_entropy, torch_tanh, nnf_leaky_relu, nnf_softmax)
  )
  expect_true(is.function(seen("norm")$recompute) && seen("norm")$dim == 2)
  model <- round_trip(model)
  softmin <- seen("softmin")
  expect_identical(body(softmin)[[1L]], quote(refuse_mlverse_function))
  expect_error(softmin(tt(1), 1), "`softmin` is code of", class = "torch_mlverse_code_error")
  expect_error(seen("data") + 1, class = "torch_dead_tensor_error")
  expect_false(trap_was_sprung())
})

test_that("what cannot be rebuilt is named", {
  inner <- function(edit) {
    through_mlverse(nn_sequential(nn_sequential(nn_softplus())), function(object) {
      edit(module_object(module_private(module_private(object)$modules_[[1]])$modules_[[1]]))
    })
  }
  rename <- function(object) class(object)[[1L]] <- "nn_novel"
  contain_itself <- function(object) {
    assign("modules_", list(a = structure(object$forward, module = object)), module_private(object))
  }
  linear <- nn_linear(1, 1)
  expect_refusals(
    "torch_file_error",
    inner(rename) ~ "`0.0`, a <nn_novel>, is a layer that this package does not have",
    inner(function(object) rm("beta", envir = object)) ~ "<nn_softplus>, has no setting `beta`",
    inner(function(object) rm(".__enclos_env__", envir = object)) ~ "not laid out",
    inner(contain_itself) ~ "limit of 100",
    torch_load(their_file(as_theirs(linear), list(weight = linear$weight))) ~ "values for `bias`"
  )

  caller <- user_module(forward = function() self$.save_to_state_dict())
  expect_refusals("torch_mlverse_code_error", through_mlverse(caller())() ~ "save_to_state_dict")

  linear$mask <- list(tt(1))
  linear$cache <- nn_buffer(tt(1), persistent = FALSE)
  expect_warning(
    model <- through_mlverse(linear), "`cache`, `mask`", class = "torch_lost_field_warning"
  )
  expect_tensor(round_trip(model)(tt(0)), as_array(linear$bias))
  expect_error(model$cache + 1, class = "torch_dead_tensor_error")
})

test_that("a module in a list, which they save without weights, can be filled", {
  address <- structure("0x1", class = "torch_tensor_address")
  saved <- list(model = as_theirs(nn_linear(2, 1, bias = FALSE)), weight = address)
  loaded <- torch_load(their_file(saved, list(`0x1` = tt(cbind(1, 2))), "list"))
  expect_error(loaded$model(tt(c(1, 1))), "copy_", class = "torch_dead_tensor_error")
  loaded$model$weight$copy_(loaded$weight)
  expect_tensor(loaded$model(tt(c(1, 1))), 3)
})

test_that("a module of version 2 is rebuilt", {
  weights <- list(weight = serialize(mlverse_tensor_record(), NULL))
  module <- as_theirs(nn_linear(3, 2, bias = FALSE))
  saved <- list(module = module, state_dict = weights, type = "module", version = 2)
  saveRDS(saved, path <- withr::local_tempfile())
  expect_tensor(torch_load(path)(torch_ones(3)), c(6, 15))
})

test_that("no variable of a module runs code while it is rebuilt", {
  layer <- user_module("mine", inherit = nn_linear)(1, 1)
  fresh <- serialize(as_theirs(layer), NULL)
  places <- function(saved) {
    object <- module_object(saved)
    home <- .subset2(object, ".__enclos_env__")
    list(object, home, home$private, home$super, parent.env(home), parent.env(home)$inherit)
  }
  # The last few are names that the file need not have.
  names <- c(
    ".__enclos_env__", ".__active__", ".classes", "self", "private", "super", "forward", "train",
    "training", "training_", "parameters_", "modules_", "inherit", "classname", "parent_env",
    "public_methods", "in_features", "clone", ".has_hooks", "forward_hooks_"
  )
  plant <- list(
    function(name, env) makeActiveBinding(name, trap_function(), env),
    function(name, env) do.call(delayedAssign, list(name, trap, globalenv(), env))
  )
  for (i in 1:6) for (name in names) for (bind in plant) {
    saved <- unserialize(fresh)
    env <- places(saved)[[i]]
    if (!name %in% c(variable_names(env), utils::tail(names, 2L))) next
    rlang::env_unbind(env, name)
    bind(name, env)
    bytes <- their_file(saved, layer$state_dict())
    tryCatch(torch_load(bytes), torch_file_error = identity)
    expect(!trap_was_sprung(), paste("`", name, "` ran in place", i))
  }
})
