test_that("an error has its kind, the user's call and no C++ frames", {
  x <- torch_zeros(2, 3)
  error <- expect_error(torch_mm(x, x), class = "runtime_error")
  expect_identical(conditionCall(error), quote(torch_mm(x, x)))
  expect_no_match(conditionMessage(error), "frame #|Exception raised|\\.cpp")
  expect_identical(conditionCall(expect_error(x[5, ], class = "index_error")), quote(x[5, ]))
  expect_identical(conditionCall(expect_error(floor(tt(1i)))), quote(floor(tt(1i))))
  error <- expect_error(x$to_sparse()$cumsum(1), class = "not_implemented_error")
  expect_lt(nchar(conditionMessage(error)), 200)
})

test_that("wrong arguments are named", {
  x <- torch_zeros(2, 3)
  expect_error(torch_relu("a"), "`self` must be a tensor, not the character", class = "type_error")
  expect_error(x$sum(1, keepdim = "y"), "`keepdim` must be TRUE or FALSE", class = "type_error")
  expect_error(x$sum(1, keepdim = NA), "`keepdim`", class = "type_error")
  expect_error(x$sum(dim = 1.5), "`dim` must be a whole number", class = "value_error")
  expect_error(x$sum(dim = NA_integer_), "`dim` .*NA", class = "value_error")
  expect_error(x$sum(dim = 0), "starts at 1.*`dim`", class = "index_error")
  expect_error(nnf_relu(NULL), "`input` must be a tensor", class = "type_error")
  image <- torch_ones(1, 1, 3, 3)
  expect_error(torch_conv2d(image, image, stride = 2^32), "`stride`", class = "value_error")
  expect_error(x$unsqueeze(), "`dim` is missing", class = "type_error")
  expect_error(torch_cat(list(x, "a")), "`tensors`", class = "type_error")
  expect_error(torch_cat(list(x, NULL)), "`tensors` holds NULL", class = "type_error")
  expect_error(torch_relu(x$grad), "undefined", class = "value_error")
  expect_error(x$add(x, alpha = tt(1, requires_grad = TRUE)), "no gradient", class = "type_error")
  expect_error(x$no_such_method(), "or method `no_such_method`", class = "value_error")
  expect_error(x[[1]], "Use `\\[`", class = "type_error")
})

test_that("an absent device and an impossible allocation are errors", {
  expect_error(tt(1, device = "cuda:99"), "cuda", class = "torch_device_error")
  expect_error(torch_ones(1)$to(device = "cuda:99"), "cuda", class = "torch_device_error")
  expect_error(torch_ones(1, device = "gpu"), "`device`.*\"gpu\"", class = "value_error")
  expect_error(torch_ones(1) + torch_ones(1, device = "meta"), "device", class = "torch_error")
  expect_error(torch_empty(1e7, 1e7), "memory", class = "torch_memory_error")
  expect_error(as_array(torch_ones(1)$expand(c(1e7, 1e7))), "memory", class = "torch_memory_error")
  expect_error(torch_empty(2^40, 2^40), "overflow", class = "torch_error")
})

test_that("libtorch's warnings are R warnings, and may be turned into errors", {
  expect_warning(torch_ones(1)$std(), "degrees of freedom", class = "torch_warning")
  withr::local_options(warn = 2)
  expect_identical(tryCatch(torch_ones(1)$std(), warning = function(w) "left"), "left")
  expect_silent(torch_ones(1))
})

test_that("the warnings of a call that fails come with it, and not with the next call", {
  x <- torch_ones(3, 3)
  messages <- messages_of(x$expand(c(2, 3, 3))$index_put_(list(tt(1L)), torch_ones(5)))
  expect_length(messages, 2L)
  expect_match(messages[[1]], "expanded tensors")
  expect_silent(torch_ones(1))
})

test_that("Ctrl-C stops a training loop and leaves the session usable", {
  skip_on_os("windows")
  session <- callr::r_session$new()
  withr::defer(session$close())
  session$run(function() {
    library(torch)
    model <<- nn_linear(2, 1)
    adam <<- optim_adam(model$parameters)
    train_step <<- function() {
      adam$zero_grad()
      loss <- model(torch_ones(4, 2))$pow(2)$mean()
      loss$backward()
      adam$step()
      with_no_grad(model(torch_ones(4, 2)))
    }
    NULL
  })
  interrupt <- function(code) {
    started <- withr::local_tempfile()
    session$call(code, list(started))
    while (!file.exists(started) && session$poll_process(10) != "ready") next
    session$interrupt()
    expect_identical(session$poll_process(60000), "ready")
    session$read()$result
  }
  in_loop <- interrupt(function(started) {
    tryCatch(interrupt = function(condition) "stopped", {
      file.create(started)
      repeat train_step()
    })
  })
  in_backward <- interrupt(function(started) {
    hook <- model$weight$register_hook(function(grad) {
      file.create(started)
      repeat torch_ones(1)
    })
    on.exit(hook$remove())
    tryCatch(train_step(), interrupt = function(condition) "stopped")
  })
  expect_identical(c(in_loop, in_backward), c("stopped", "stopped"))
  expect_true(session$run(function() {
    before <- model$bias$item()
    train_step()
    model(torch_ones(1, 2))$requires_grad && model$bias$item() != before
  }))
})

test_that("common mistakes get a remedy after libtorch's own words", {
  x <- torch_ones(2, requires_grad = TRUE)
  expect_refusals(
    "torch_error",
    (x * 2)$backward() ~ "scalar outputs.*sum.*`gradient`",
    x$sub_(1) ~ "in-place operation.*with_no_grad",
    tt(1L)$requires_grad_() ~ "require gradients.*\\$float",
    nn_linear(2, 1)(x$double()) ~ "same dtype.*match its parameters",
    nnf_elu(tt(1L)) ~ "not implemented for 'Long'.*\\$float",
    torch_rand(2, dtype = "long") ~ "floating `dtype`",
    torch_gcd(x, x) ~ "not implemented for 'Float'.*\\$long",
    tt(1L)$add_(0.5) ~ "can't be cast.*in place",
    tt(TRUE) - tt(TRUE) ~ "^Subtraction[^^]*\\$long[^^]*$", -tt(TRUE) ~ "^Negation[^~]*`!`",
    torch_bincount(tt(0:1)) ~ "starts at 1[^-]*add `1L`"
  )
})
