spread <- function() torch_linspace(-8, 8, 24)$reshape(c(2, 3, 4))$requires_grad_()

test_that("activation modules match PyTorch", {
  expect_all_same_derivatives(x = spread(), alist(
    "nn.ReLU()(x)" = nn_relu()(x),
    "nn.ReLU6()(x)" = nn_relu6()(x),
    "nn.LeakyReLU()(x)" = nn_leaky_relu()(x),
    "nn.LeakyReLU(0.3)(x)" = nn_leaky_relu(0.3)(x),
    "nn.PReLU()(x)" = nn_prelu()(x),
    "nn.PReLU(3, 0.1)(x)" = nn_prelu(3, 0.1)(x),
    "nn.RReLU()(x)" = nn_rrelu()(x),
    "nn.RReLU(0.2, 0.6).eval()(x)" = nn_rrelu(0.2, 0.6)$eval()(x),
    "nn.ELU(2.)(x)" = nn_elu(2)(x),
    "nn.CELU(2.)(x)" = nn_celu(2)(x),
    "nn.SELU()(x)" = nn_selu()(x),
    "nn.GELU()(x)" = nn_gelu()(x),
    "nn.GELU('tanh')(x)" = nn_gelu("tanh")(x),
    "nn.SiLU()(x)" = nn_silu()(x),
    "nn.Mish()(x)" = nn_mish()(x),
    "F.mish(x.clone(), True)" = nnf_mish(x$clone(), TRUE),
    "F.leaky_relu_(x.clone(), 0.3)" = nnf_leaky_relu_(x$clone(), 0.3),
    "nn.Hardswish(True)(y := x.clone()) + y" = nn_hardswish(TRUE)(y <- x$clone()) + y,
    "nn.GLU()(x)" = nn_glu()(x),
    "nn.GLU(0)(x)" = nn_glu(1)(x),
    "nn.Sigmoid()(x)" = nn_sigmoid()(x),
    "nn.LogSigmoid()(x)" = nn_log_sigmoid()(x),
    "nn.Tanh()(x)" = nn_tanh()(x),
    "nn.Hardsigmoid()(x)" = nn_hardsigmoid()(x),
    "nn.Hardswish()(x)" = nn_hardswish()(x),
    "nn.Hardtanh(-2., 3.)(x)" = nn_hardtanh(-2, 3)(x),
    "nn.Softplus()(x)" = nn_softplus()(x),
    "nn.Softplus(0.5, 1.)(x)" = nn_softplus(0.5, 1)(x),
    "nn.Softsign()(x)" = nn_softsign()(x),
    "nn.Hardshrink(2.)(x)" = nn_hardshrink(2)(x),
    "nn.Softshrink(2.)(x)" = nn_softshrink(2)(x),
    "nn.Tanhshrink()(x)" = nn_tanhshrink()(x),
    "nn.Threshold(2., -7.)(x)" = nn_threshold(2, -7)(x)
  ))
})

test_that("activation functions match PyTorch with their defaults", {
  names <- c(
    "nnf_relu", "nnf_relu6", "nnf_leaky_relu", "nnf_rrelu", "nnf_elu", "nnf_celu", "nnf_selu",
    "nnf_gelu", "nnf_silu", "nnf_glu", "nnf_sigmoid", "nnf_logsigmoid", "nnf_hardsigmoid",
    "nnf_hardswish", "nnf_hardtanh", "nnf_softplus", "nnf_softsign", "nnf_hardshrink",
    "nnf_softshrink", "nnf_tanhshrink"
  )
  for (name in names) {
    python <- paste0(sub("nnf_", "F.", name), "(x)")
    expect_same_derivatives(call(name, quote(x)), python, x = spread())
  }
  slopes <- torch_tensor(c(0.1, -1, 2), requires_grad = TRUE)
  expect_same_derivatives(quote(nnf_prelu(x, w)), "F.prelu(x, w)", x = spread(), w = slopes)
})

test_that("in-place forms overwrite their input, and only they do", {
  with_flag <- c(
    "relu", "relu6", "leaky_relu", "rrelu", "elu", "celu", "selu", "silu", "hardtanh", "threshold"
  )
  with_suffix <- c("relu", "rrelu", "elu", "celu", "selu", "hardtanh", "threshold")
  for (name in c(with_flag, "hardsigmoid", "hardswish")) {
    extra <- if (name == "threshold") list(2, -7)
    activation <- function(x, suffix = "", ...) {
      do.call(paste0("nnf_", name, suffix), c(list(x), extra, ...))
    }
    forms <- list(function(x) activation(x, inplace = TRUE))
    if (name %in% with_suffix) forms <- c(forms, function(x) activation(x, "_"))
    if (name %in% with_flag) {
      forms <- c(forms, do.call(paste0("nn_", name), c(extra, list(inplace = TRUE)))$eval())
    }
    for (form in forms) {
      x <- spread()$detach()
      activation(x)
      expect_tensor(x, as_array(spread()))
      expect_identical(form(x), x)
      expect_matches_pytorch(x, sprintf("F.%s(x, *(e or []))", name), x = spread(), e = extra)
    }
  }
})

test_that("nn_prelu() learns its slopes and can reset them", {
  layer <- nn_prelu(2, init = 0.5)
  layer(torch_tensor(rbind(c(-1, -3), c(2, -1))))$sum()$backward()
  expect_tensor(layer$parameters$weight$grad, c(-1, -4))
  nn_init_zeros_(layer$weight)
  layer$reset_parameters()
  expect_tensor(layer$weight, c(0.5, 0.5))
})

test_that("bad input to activations is named", {
  x <- torch_ones(2)
  expect_error(nnf_relu("a"), class = "type_error")
  expect_error(nnf_relu(x, inplace = NA), "`inplace`", class = "type_error")
  expect_error(nn_relu(10), "`inplace`", class = "type_error")
  expect_error(nnf_hardtanh(x, 1, 0), "`max_val`", class = "value_error")
  expect_error(nn_hardtanh(1, 1), "`max_val`", class = "value_error")
  expect_error(nn_rrelu(0.5, 0.1), "`upper`", class = "value_error")
  expect_error(nn_gelu("fast"), "`approximate`", class = "value_error")
  expect_error(nn_glu(0), "`dim`", class = "value_error")
  expect_error(nn_prelu(0), "`num_parameters`", class = "value_error")
})
