test_that("initializers draw what PyTorch draws from the same seed", {
  cases <- list(
    list("uniform_", c(3, 7)),
    list("uniform_", 40, a = -2, b = 5),
    list("normal_", c(3, 7)),
    list("normal_", 5, mean = 2, std = 0.1),
    list("trunc_normal_", c(6, 7)),
    list("trunc_normal_", c(6, 7), mean = 1, std = 0.5, a = 0.5, b = 3),
    list("constant_", c(2, 2), val = 0.3),
    list("zeros_", 3),
    list("ones_", 3),
    list("eye_", c(3, 5)),
    list("eye_", c(4, 2)),
    list("dirac_", c(3, 5, 4)),
    list("dirac_", c(6, 2, 3, 5), groups = 2L),
    list("dirac_", c(4, 3, 2, 3, 4), groups = 2L),
    list("xavier_uniform_", c(4, 3, 5), gain = 2),
    list("xavier_normal_", c(4, 6)),
    list("kaiming_uniform_", c(4, 3, 2, 2), a = sqrt(5)),
    list("kaiming_uniform_", c(4, 6), mode = "FAN_OUT", nonlinearity = "tanh"),
    list("kaiming_normal_", c(4, 6)),
    list("kaiming_normal_", c(4, 3, 5), mode = "fan_out", nonlinearity = "relu"),
    list("orthogonal_", c(6, 3)),
    list("orthogonal_", c(4, 4)),
    list("orthogonal_", c(3, 2, 4), gain = 2),
    list("sparse_", c(10, 4), sparsity = 0.25, std = 2),
    list("sparse_", c(3, 2), sparsity = 0)
  )
  for (case in cases) {
    # Later releases draw by rejection.
    if (case[[1]] == "trunc_normal_" && libtorch_release() > "2.10") next
    for (dtype in c("float32", "float64")) {
      tensor <- torch_full(case[[2]], 9, dtype = dtype, requires_grad = TRUE)
      before <- tensor$detach()$clone()
      torch_manual_seed(3)
      result <- do.call(paste0("nn_init_", case[[1]]), c(list(tensor), case[-(1:2)]))
      expect_identical(result, tensor)
      expect_true(tensor$requires_grad && tensor$is_leaf)
      expect_matches_pytorch(
        tensor, c("torch.manual_seed(3)", sprintf("nn.init.%s(x, **dict(options))", case[[1]])),
        x = before, options = case[-(1:2)]
      )
    }
  }
})

test_that("initializers write through views", {
  whole <- torch_full(c(4, 3, 2), 9)
  nn_init_orthogonal_(whole$transpose(1, 3))
  rows <- whole$transpose(1, 3)$reshape(c(2, 12))
  expect_tensor(rows$matmul(rows$t()), diag(2))
  nn_init_eye_(whole[1:2, 1:2, 1])
  expect_tensor(whole[1:2, 1:2, 1], diag(2))
})

test_that("a constant may be a one-element tensor", {
  expect_tensor(nn_init_constant_(torch_empty(2), torch_tensor(4)), c(4, 4))
})

test_that("gains and fans are PyTorch's", {
  for (name in c("linear", "conv2d", "conv_transpose3d", "sigmoid", "tanh", "relu", "selu")) {
    expect_matches_pytorch(nn_init_calculate_gain(name), "nn.init.calculate_gain(n)", n = name)
  }
  expect_equal(nn_init_calculate_gain("leaky_relu"), sqrt(2 / 1.0001))
  expect_equal(nn_init_calculate_gain("leaky_relu", 1), 1)
  expect_equal(nn_init_calculate_fan_in_and_fan_out(torch_empty(2, 3)), c(3, 2))
  expect_equal(nn_init_calculate_fan_in_and_fan_out(torch_empty(2, 3, 4, 5)), c(60, 40))
})

test_that("empty tensors and far bounds are accepted, with PyTorch's warnings", {
  expect_warning(nn_init_kaiming_uniform_(torch_empty(3, 0)), class = "initializer_warning")
  expect_warning(nn_init_trunc_normal_(torch_empty(3), mean = 5), class = "initializer_warning")
  expect_equal(nn_init_orthogonal_(torch_empty(0, 3))$shape, c(0, 3))
  expect_equal(nn_init_xavier_normal_(torch_empty(0, 0))$shape, c(0, 0))
  expect_equal(nn_init_sparse_(torch_empty(3, 0), 0.5)$shape, c(3, 0))
})

test_that("bad input is named and leaves the tensor alone", {
  x <- torch_ones(2, 2)
  expect_error(nn_init_zeros_(NULL), "`tensor`", class = "type_error")
  expect_error(nn_init_constant_(x, 1:2), "`val`", class = "type_error")
  expect_error(nn_init_uniform_(x, 1, 0), "`b`", class = "value_error")
  expect_error(nn_init_normal_(x, std = -1), "`std`", class = "value_error")
  expect_error(nn_init_trunc_normal_(x, std = 0), "`std`", class = "value_error")
  expect_error(nn_init_sparse_(x, 1.5), "`sparsity`", class = "value_error")
  expect_error(nn_init_kaiming_normal_(x, mode = "fan"), "`mode`", class = "value_error")
  expect_error(nn_init_calculate_gain("gelu"), "`nonlinearity`", class = "value_error")
  expect_error(nn_init_calculate_gain("leaky_relu", "a"), "`param`", class = "type_error")
  expect_error(nn_init_dirac_(x), "from 3 to 5, not 2", class = "value_error")
  expect_error(nn_init_dirac_(torch_ones(3, 1, 1), 2), "`groups`", class = "value_error")
  expect_error(nn_init_eye_(torch_ones(3)), "of 2, not 1", class = "value_error")
  expect_error(nn_init_xavier_uniform_(torch_ones(3)), "at least 2", class = "value_error")
  expect_tensor(x, matrix(1, 2, 2))
})

test_that("initializers draw from a generator as PyTorch's do, and leave the default one alone", {
  names <- paste0(c(outer(c("", "xavier_", "kaiming_"), c("uniform", "normal"), paste0)), "_")
  names <- c(names, "orthogonal_")
  generator <- torch_generator()
  generator$set_current_seed(5)
  before <- as_array(torch_get_rng_state())
  fill <- function(name, ...) {
    get(paste0("nn_init_", name))(torch_empty(4, 3), ..., generator = generator)
  }
  expect_matches_pytorch(lapply(names, fill), names = names, c(
    "g = torch.Generator().manual_seed(5)",
    "[getattr(nn.init, name)(torch.empty(4, 3), generator=g) for name in names]"
  ))
  fill("trunc_normal_")
  fill("sparse_", 0.5)
  expect_identical(as_array(torch_get_rng_state()), before)
})
