# The meta device computes shapes alone. lantern supplies the kernels that libtorch lacks.

shapes_and_dtypes <- function(results) {
  lapply(unname(results), function(x) list(as.integer(x$shape), dtype_name(x$dtype)))
}

on_meta <- function(..., dtype = NULL) torch_empty(c(...), dtype = dtype, device = "meta")

test_that("layers, losses and functions give the CPU's shapes and dtypes, with their gradients", {
  # Their shapes depend on values: lengths, the order of sorting, or which classes occur.
  needs_values <- paste(
    sep = "|", "one_hot", "pad_packed|unpack_sequence", "on\\(c\\(\\dL, 5L",
    "adaptive_log_softmax.*(classes|predict)", "prune_.*structured",
    # It reads its count of updates.
    "averaged_model",
    # libtorch has no kernel for it there.
    "householder"
  )
  for (case in read_device_cases()) {
    label <- paste(case$name, "in", case$call)
    if (grepl(needs_values, label)) next
    run <- function(device) shapes_and_dtypes(run_device_case(case, device))
    expect_identical(tryCatch(run("meta"), error = conditionMessage), run("cpu"), info = label)
  }
})

test_that("shapes and dtypes are those of PyTorch's meta device", {
  cases <- list(
    "F.conv2d(x, w, stride=(2, 3), padding=1, dilation=2)" =
      quote(nnf_conv2d(x, w, stride = 2:3, padding = 1, dilation = 2)),
    "F.conv_transpose2d(x[0], w.transpose(0, 1), stride=2, output_padding=1)" =
      quote(nnf_conv_transpose2d(x[1], w$transpose(1, 2), stride = 2, output_padding = 1)),
    "F.max_pool3d(x, 2, ceil_mode=True, return_indices=True)" =
      quote(nnf_max_pool3d(x, 2, ceil_mode = TRUE, return_indices = TRUE)),
    "F.adaptive_avg_pool2d(x[0], (5, 2))" = quote(nnf_adaptive_avg_pool2d(x[1], c(5, 2))),
    "F.unfold(x, 3, stride=2)" = quote(nnf_unfold(x, 3, stride = 2)),
    "F.pad(x, (1, 2, 3, 4), 'reflect')" = quote(nnf_pad(x, 1:4, "reflect")),
    "F.embedding(k, x[0, 0])" = quote(nnf_embedding(k, x[1, 1])),
    "F.one_hot(k, 5)" = quote(nnf_one_hot(k, 5)),
    "F.cross_entropy(x, k, reduction='none')" = quote(nnf_cross_entropy(x, k, reduction = "none")),
    "torch.where(k > 0, x[0, 0, 0], 1)" = quote(torch_where(k > 0, x[1, 1, 1], 1)),
    "x.std((0, 2), keepdim=True)" = quote(x$std(c(1, 3), keepdim = TRUE)),
    "tuple(x.median(1))" = quote(x$median(2)),
    "tuple(x.kthvalue(5, 3))" = quote(x$kthvalue(5, 4)),
    "torch.cdist(x, x[0, :, :4])" = quote(torch_cdist(x, x[1, , 1:4])),
    "k.int().prod()" = quote(k$to(dtype = "int32")$prod()),
    "torch.complex(x, x).abs()" = quote(torch_complex(x, x)$abs())
  )
  shapes <- list(x = c(2L, 3L, 9L, 11L), w = c(4L, 3L, 3L, 2L), k = c(2L, 9L, 11L))
  inputs <- Map(on_meta, shapes, dtype = c("float32", "float32", "int64"))
  for (code in names(cases)) {
    expected <- pytorch(shapes = shapes, c(
      "x, w, k = (torch.empty(shapes[name], device='meta') for name in 'xwk')",
      "k = k.long()",
      paste("y =", code),
      "[str((*t.shape, t.dtype)) for t in (y if isinstance(y, tuple) else [y])]"
    ))
    actual <- lapply(shapes_and_dtypes(c(eval(cases[[code]], inputs))), function(facts) {
      toString(c(facts[[1L]], paste0("torch.", facts[[2L]])))
    })
    expect_identical(unlist(actual), gsub("^\\(|,?\\)$", "", unlist(expected)), info = code)
  }
})

test_that("operators give the CPU's shapes and dtypes, or an error of ours", {
  for (case in read_operator_cases()) {
    call <- case_call(case)
    used <- mget(intersect(all.names(call), names(operator_inputs)), fresh_operator_inputs())
    if (any(c("quantized", "by_row") %in% names(used))) next
    run <- function(device) {
      inputs <- lapply(used, function(x) x$to(device = device, copy = TRUE))
      shapes_and_dtypes(Filter(is_torch_tensor, c(suppressWarnings(eval(call, inputs)))))
    }
    actual <- tryCatch(run("meta"), torch_error = function(error) NULL)
    if (!is.null(actual)) expect_identical(actual, run("cpu"), info = deparse1(call))
  }
})

test_that("a batch far beyond any memory passes through, and draws no random numbers", {
  model <- with_device(device = "meta", nn_sequential(
    nn_conv2d(3, 8, 3, stride = 2), nn_batch_norm2d(8), nn_relu(), nn_dropout(),
    nn_adaptive_avg_pool2d(2), nn_flatten(), nn_layer_norm(32)
  ))
  before <- as_array(torch_get_rng_state())
  output <- model(on_meta(1e6, 3, 4000, 4000))
  output$sum()$backward()
  expect_equal(output$shape, c(1e6, 32))
  expect_equal(model[[1L]]$weight$grad$shape, c(8, 3, 3, 3))
  expect_identical(as_array(torch_get_rng_state()), before)
})

test_that("shapes that do not fit are errors, as are mixed devices and a need for values", {
  x <- on_meta(2, 3, 5, 5)
  expect_error(nnf_conv2d(x, on_meta(4, 2, 3, 3)), "channels", class = "torch_error")
  expect_error(nnf_conv2d(x, on_meta(4, 3, 7, 7)), "Kernel size", class = "torch_error")
  expect_error(nnf_grid_sample(x, on_meta(3, 4, 4, 2)), "batch", class = "torch_error")
  expect_error(torch_logical_and(on_meta(3), on_meta(4)), "size", class = "torch_error")
  expect_error(on_meta(3)$logical_and_(on_meta(2, 3)), "shape", class = "torch_error")
  expect_error(nnf_conv2d(x, torch_ones(4, 3, 3, 3)), "`weight` is on cpu", class = "value_error")
  expect_error(torch_masked_select(x, x > 0), "cannot run on the meta", class = "torch_error")
})
