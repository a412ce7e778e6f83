withr::local_options(cli.unicode = FALSE, cli.width = 20, cli.num_colors = 1)

tree_lines <- function(module) grep("^ *[*] .*<", capture.output(print(module)), value = TRUE)

test_that("printing shows the whole tree, with repeats folded and shared modules named", {
  block <- function(p = 0.5) nn_sequential(nn_linear(2, 2, bias = FALSE), nn_dropout(p))
  net <- nn_sequential(block(), block(), block(), block(0.1), nn_batch_norm1d(2, momentum = 0.2))
  net[[4]]$requires_grad_(FALSE)
  net[[6]] <- net[[4]]
  expect_identical(tree_lines(net), c(
    "* 0-2: 3 x <nn_sequential> #4 parameters",
    "  * 0: <nn_linear> in_features = 2, out_features = 2, bias = FALSE #4 parameters",
    "  * 1: <nn_dropout> p = 0.5",
    "* 3: <nn_sequential> #4 parameters, all frozen",
    "  * 0: <nn_linear> in_features = 2, out_features = 2, bias = FALSE #4 parameters, all frozen",
    "  * 1: <nn_dropout> p = 0.1",
    "* 4: <nn_batch_norm1d> num_features = 2, momentum = 0.2 #4 parameters",
    "* 5: <nn_sequential> the same module as `3`"
  ))
  expect_output(
    print(nn_conv2d(1, 2, c(3, 5), padding = "same")),
    "<nn_conv2d> in_channels = 1, out_channels = 2, kernel_size = c(3, 5), padding = \"same\"\n",
    fixed = TRUE
  )
})

test_that("a summary has every setting", {
  net <- nn_sequential(nn_linear(2, 2), nn_linear(2, 2), nn_dropout())
  expect_identical(capture.output(summary(net)), c(
    "Layer                   Parameters  Settings",
    "<nn_sequential>",
    "  0-1: 2 x <nn_linear>           6  in_features = 2, out_features = 2, bias = TRUE",
    "  2: <nn_dropout>                   p = 0.5, inplace = FALSE",
    "12 parameters, of which 12 are trainable."
  ))
  expect_identical(summary(net, torch_ones(3, 2))$output_shape, rep("(3, 2)", 4))
  expect_error(summary(nn_linear), "generator", class = "type_error")
})

test_that("a user's module shows the arguments that it keeps, or what it says", {
  kept <- nn_module("kept", initialize = function(width, data, rate = stop("no"), parent = NULL) {
    self$width <- width
    self$data <- data
    self$rate <- rate
    self$parent <- self
  })
  says <- function(value) nn_module("says", extra_repr = function() value)()
  net <- nn_sequential(kept(1e6, 1:100, 0.5), says("rank 4"), says(list(rank = 4, side = "left")))
  expect_identical(tree_lines(net), c(
    "* 0: <kept> width = 1000000, rate = 0.5", "* 1: <says> rank 4",
    "* 2: <says> rank = 4, side = \"left\""
  ))
  expect_error(summary(says(1)), "extra_repr", class = "type_error")
})

test_that("every built-in layer shows the numbers and strings that it was made with", {
  for (case in read_device_cases()) {
    generator <- getExportedValue("torch", case$name)
    if (!inherits(generator, "nn_module_generator")) next
    inputs <- device_case_inputs(case, "cpu", function(x, seed) x)
    inputs$f <- function(...) {
      given <- as.list(match.call(generator, as.call(c(quote(f), list(...)))))[-1L]
      layer <- generator(...)
      shown <- paste(summary(layer)$settings, collapse = ", ")
      plain <- Filter(function(x) is.atomic(x) && length(x) > 0L, given)
      wanted <- intersect(names(plain), names(formals(generator)))
      # These reach the layer's children under other names.
      wanted <- grep("^dropout|feedforward|coder_layers", wanted, value = TRUE, invert = TRUE)
      is_shown <- vapply(sprintf("\\b%s = ", wanted), grepl, NA, shown)
      expect(all(is_shown), paste(case$name, "does not show", toString(wanted[!is_shown])))
      rlang::signal("", "layer_made")
    }
    tryCatch(eval(str2lang(case$call), inputs), layer_made = identity)
  }
})

test_that("a tree of shared modules takes a line for each place", {
  net <- nn_relu()
  for (level in 1:12) net <- nn_sequential(net, net)
  expect_length(tree_lines(net), 24L)
})

test_that("a number that is switched off with NULL does not pass for the default", {
  expect_output(print(nn_batch_norm1d(3, momentum = NULL)), "num_features = 3, momentum = NULL")
})
