# Whole models, at other sizes than the example's. tools/check-dependents has other packages'.

test_that("an MLP agrees, and is a plain graph under its weights' names", {
  torch_manual_seed(1)
  model <- nn_sequential(
    nn_linear(4, 8), nn_batch_norm1d(8), nn_relu(), nn_dropout(), nn_linear(8, 2)
  )
  model(torch_randn(16, 4))
  path <- expect_onnx_agrees(model$eval(), function(n, k) torch_randn(n, 4))
  declared <- onnx_declarations(path)
  expect_identical(declared$operators, c("Gemm", "BatchNormalization", "Relu", "Gemm", "Identity"))
  expect_setequal(declared$weights, setdiff(names(model$state_dict()), "1.num_batches_tracked"))
  expect_identical(declared$inputs, list(input = c("batch", "4")))
  expect_identical(declared$outputs, list(output = c("batch", "2")))
})

test_that("the demo's LSTM agrees as a luz fit", {
  script <- test_path("..", "..", "examples", "sunspots", "train.R")
  skip_if_not(file.exists(script), "The examples are not part of the built package")
  skip_if_not_installed("luz")
  eval(Find(function(line) identical(line[[2L]], quote(forecaster)), parse(script)))
  torch_manual_seed(1)
  months <- function(n, k) matrix(datasets::sunspot.month[seq_len(n * 132L)], n)
  fitted <- forecaster %>%
    luz::setup(loss = nn_mse_loss(), optimizer = optim_adam) %>%
    luz::set_hparams(center = 50, spread = 40, hidden_size = 32) %>%
    luz::fit(list(months(8), months(8)[, 1, drop = FALSE]), epochs = 1, verbose = FALSE)
  path <- onnx_file(fitted, months(2))
  expect_identical(onnx_declarations(path)$inputs, list(history = c("batch", "132")))
  predicted <- function(x) predict(fitted, as_array(x))
  expect_null(onnx_differences(path, predicted, lapply(c(1, 7), function(n) list(tt(months(n))))))
})

test_that("a luz fit may take a list, and ask its context whether it is training", {
  skip_if_not_installed("luz")
  network <- nn_module(
    initialize = function() self$layer <- nn_linear(2, 1),
    forward = function(x) self$layer(x$a - x$b) * if (ctx$training) 1 else 2
  )
  inputs <- function(n) list(a = torch_randn(n, 2), b = torch_randn(n, 2))
  batches <- dataset(.getbatch = function(i) list(inputs(4), torch_ones(4, 1)), .length = \() 4)()
  fitted <- network %>%
    luz::setup(loss = nn_mse_loss(), optimizer = optim_adam) %>%
    luz::fit(batches, epochs = 1, verbose = FALSE)
  path <- onnx_file(fitted, inputs(2))
  expect_named(onnx_declarations(path)$inputs, c("x_a", "x_b"))
  doubled <- function(x) fitted$model$layer(x$a - x$b) * 2
  expect_null(onnx_differences(path, doubled, list(list(inputs(5)))))
})

test_that("a transformer's encoder and decoder agree at other lengths", {
  torch_manual_seed(1)
  translator <- nn_module(
    initialize = function() {
      self$embedding <- nn_embedding(11, 8)
      self$positions <- nn_parameter(torch_randn(32, 8))
      self$transformer <- nn_transformer(8, 2, 2, 2, 16, batch_first = TRUE)
      self$head <- nn_linear(8, 11)
    },
    embed = function(tokens) {
      self$embedding(tokens) + self$positions[1:tokens$size(2), , drop = FALSE]
    },
    forward = function(source, target) {
      steps <- target$size(2)
      padding <- source == 11
      self$head(self$transformer(
        self$embed(source), self$embed(target),
        tgt_mask = torch_ones(steps, steps)$triu(1) == 1, src_key_padding_mask = padding,
        memory_key_padding_mask = padding
      ))
    }
  )()
  tokens <- function(n, k) torch_randint(1, 12, c(n, k), dtype = "int64")
  path <- expect_onnx_agrees(
    translator$eval(), function(n, k) list(tokens(n, k), tokens(n, 12 - k)),
    free = list(source = c(length = 2), target = c(steps = 2))
  )
  expect_identical(onnx_declarations(path)$outputs, list(output = c("batch", "steps", "11")))
})

test_that("an encoder and a decoder agree by themselves, with the sequence first", {
  torch_manual_seed(1)
  encoder <- nn_transformer_encoder(nn_transformer_encoder_layer(8, 2, 16, activation = "gelu"), 2)
  decoder <- nn_transformer_decoder(nn_transformer_decoder_layer(8, 2, 16, norm_first = TRUE), 2)
  expect_onnx_agrees(
    encoder$eval(), function(n, k) list(torch_randn(k, n, 8), is_causal = TRUE),
    batch_dim = 2, free = c(length = 1)
  )
  expect_onnx_agrees(
    decoder$eval(), function(n, k) list(torch_randn(k, n, 8), torch_randn(k + 2, n, 8)),
    batch_dim = 2, free = list(tgt = c(steps = 1), memory = c(length = 1))
  )
})

test_that("a U-Net agrees on images of other sizes, odd ones too", {
  torch_manual_seed(1)
  block <- function(from, to) {
    nn_sequential(nn_conv2d(from, to, 3, padding = 1), nn_batch_norm2d(to), nn_relu(inplace = TRUE))
  }
  unet <- nn_module(
    initialize = function() {
      self$down <- nn_module_list(list(block(1, 4), block(4, 8), block(8, 16)))
      self$grow <- nn_conv_transpose2d(16, 8, 2, stride = 2)
      self$up <- nn_module_list(list(block(16, 4), block(8, 4)))
      self$head <- nn_conv2d(4, 3, 1)
    },
    forward = function(x) {
      top <- self$down[[1]](x)
      middle <- self$down[[2]](nnf_max_pool2d(top, 2))
      x <- self$grow(self$down[[3]](nnf_max_pool2d(middle, 2)))
      short <- middle$shape[4:3] - x$shape[4:3]
      x <- self$up[[1]](torch_cat(list(middle, nnf_pad(x, c(0, short[[1]], 0, short[[2]]))), 2))
      x <- nnf_interpolate(x, top$shape[3:4], mode = "bilinear")
      self$head(self$up[[2]](torch_cat(list(top, x), 2)))
    }
  )()
  path <- expect_onnx_agrees(
    unet$eval(), function(n, k) torch_randn(n, 1, 2 * k + 4, 3 * k),
    free = c(height = 3, width = 4)
  )
  expect_identical(onnx_declarations(path)$outputs$output, c("batch", "3", "height", "width"))
})

test_that("a recurrent layer on packed sequences agrees for other lengths", {
  torch_manual_seed(1)
  tagger <- nn_module(
    initialize = function() self$rnn <- nn_lstm(3, 2, 2, bidirectional = TRUE),
    forward = function(x, lengths) {
      packed <- nn_utils_rnn_pack_padded_sequence(x, lengths, TRUE, enforce_sorted = FALSE)
      result <- self$rnn(packed)
      list(nn_utils_rnn_pad_packed_sequence(result[[1]], TRUE), result[[2]])
    }
  )()
  inputs <- function(n, k) list(torch_randn(n, k, 3), torch_randint(1, k, n, dtype = "int64"))
  path <- expect_onnx_agrees(tagger, inputs, free = list(x = c(length = 2)))
  for (length in c(0L, 5L)) {
    expect_error(
      run_onnx(path, list(list(torch_randn(1, 4, 3), tt(length)))), class = "pytorch_error"
    )
  }
})

test_that("traced and scripted modules agree", {
  model <- jit_network()$eval()
  images <- function(n, k) torch_randn(n, 2, k, 5)
  expect_onnx_agrees(jit_trace(model, images(2, 4)), images, free = c(height = 3), predict = model)
  scripted <- from_python(c(
    "model = nn.Sequential(nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3), nn.Flatten())",
    "torch.jit.script(model.eval())"
  ))
  expect_onnx_agrees(scripted, images, free = c(height = 3))
  looping <- jit_compile("def f(x):\n  for i in range(3):\n    x = x * 2 + i\n  return x")
  expect_onnx_agrees(looping$f, images, free = c(height = 3))
})
