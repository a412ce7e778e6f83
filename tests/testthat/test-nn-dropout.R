test_that("dropout layers drop what PyTorch drops, and nothing in evaluation", {
  cases <- list(
    list(nn_dropout, "Dropout", c(4, 5)),
    list(nn_dropout1d, "Dropout1d", c(3, 4, 2)),
    list(nn_dropout1d, "Dropout1d", c(6, 2)),
    list(nn_dropout2d, "Dropout2d", c(3, 4, 2, 2)),
    list(nn_dropout2d, "Dropout2d", c(3, 4, 2)),
    list(nn_dropout3d, "Dropout3d", c(3, 4, 2, 2, 2)),
    list(nn_dropout3d, "Dropout3d", c(6, 2, 2, 2))
  )
  for (case in cases) {
    for (inplace in c(FALSE, TRUE)) {
      expect_layer_matches(
        case[[1L]](0.4, inplace), paste0("nn.", case[[2L]], "(0.4, inplace)"),
        x = layer_input(case[[3L]]), inplace = inplace,
        .call = list(layer(y <- x$clone()), y, layer$eval()(x$clone())),
        .python = "layer(y := x.clone()), y, layer.eval()(x.clone())"
      )
    }
  }
})

test_that("alpha dropout layers drop what PyTorch drops, and nothing in evaluation", {
  layers <- list(AlphaDropout = nn_alpha_dropout, FeatureAlphaDropout = nn_feature_alpha_dropout)
  for (name in names(layers)) {
    expect_layer_matches(
      layers[[name]](0.4), paste0("nn.", name, "(0.4)"),
      x = layer_input(3, 4, 2), .call = list(layer(x), layer$eval()(x)),
      .python = "layer(x), layer.eval()(x)"
    )
  }
})

test_that("the dropout functions follow `training`", {
  x <- layer_input(3, 4, 2, 2, 2)
  for (name in c("dropout", "dropout2d", "dropout3d", "alpha_dropout", "feature_alpha_dropout")) {
    drop <- get(paste0("nnf_", name))
    expect_function_matches(
      list(drop(x), drop(x, 0.3, TRUE), drop(x, 0.3, FALSE), drop(x$clone(), 0.3, TRUE, TRUE)),
      gsub("drop", paste0("F.", name), paste(
        "drop(x), drop(x, 0.3, True), drop(x, 0.3, False), drop(x.clone(), 0.3, True, True)"
      )),
      x = x
    )
  }
  expect_tensor(nnf_dropout(torch_ones(3), 1), c(0, 0, 0))
  expect_tensor(nnf_feature_alpha_dropout(torch_ones(1, 2), 1, TRUE), matrix(0, 1, 2))
})

test_that("a probability must be from 0 to 1", {
  expect_refusals(
    "value_error",
    nn_dropout(1.5) ~ "`p` must be a number from 0 to 1",
    nnf_dropout(torch_ones(2), -0.1) ~ "`p`",
    nnf_alpha_dropout(torch_ones(2), NaN) ~ "`p`"
  )
  expect_error(nnf_dropout1d(torch_ones(2)), "`input` must have shape", class = "value_error")
  expect_error(nnf_dropout(torch_ones(2), training = NULL), "`training`", class = "type_error")
})
