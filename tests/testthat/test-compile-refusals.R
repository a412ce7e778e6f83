# What cannot be replayed runs eagerly, and one message says where and why.

# Each statement, and how the message goes on after "because it".
refused_statements <- matrix(ncol = 2L, byrow = TRUE, c(
  "if (x$sum()$item() > 0) x <- -x", "uses a tensor's values in R.\nSee `x$sum()$item()`",
  "x <- torch_relu(x[x > 0])", "makes a tensor whose shape depends on values.\nSee `x[x > 0]`",
  "x <- x * runif(1)", "draws R's random numbers.\nSee `runif(1)`",
  "set.seed(1)", "names `set.seed()`.\nSee `set.seed(1)`",
  "cat(\"here\\n\")", "prints.\nSee `cat(\"here\\n\")`",
  "message(\"here\")", "gives a message.\nSee `message(\"here\")`",
  "warning(\"here\")", "gives a warning.\nSee `warning(\"here\")`",
  "rlang::signal(\"\", \"own\")", "gives a message.\nSee `rlang::signal(\"\", \"own\")`",
  "count <<- count + 1", "changes `count` outside itself.\nSee `count <<- count + 1`",
  "log$n <- c(log$n, 1)", "changes `n` outside itself.\nSee `log$n <- c(log$n, 1)`",
  "count <<- count + x$sum()$item()", "uses a tensor's values in R.\nSee `x$sum()$item()`",
  "x <- x * get(\"count\")", "names `get()`.\nSee `get(\"count\")`",
  "start <- Sys.time()", "names `Sys.time()`.\nSee `Sys.time()`",
  "plot <- FALSE; if (plot) plot(1)", "names `plot()`.\nSee `plot(1)`",
  "if (FALSE) lapply(1, keep)", "names `saveRDS()`.\nSee `keep`",
  "if (FALSE) torch::torch_save(x, 1)", "names `torch_save()`.\nSee `torch::torch_save(x, 1)`",
  "if (FALSE) cat(1, file = 1)", "writes to a file.\nSee `cat(1, file = 1)`"
))

test_that("the message gives the reason and the line, or else the function", {
  path <- file.path(withr::local_tempdir(), "script.R")
  for (i in seq_len(nrow(refused_statements))) {
    writeLines(con = path, c(
      "{count <- 0; log <- new.env(); keep <- saveRDS",
      "helper <- function(x) {",
      "  with_no_grad({",
      refused_statements[i, 1L],
      "  })",
      "  x + 1",
      "}",
      "f <- compile(function(x) helper(x * 2))}"
    ))
    for (keeps_source in c(TRUE, FALSE)) {
      where <- if (keeps_source) " on line 4 of script.R." else " in `helper()`."
      rlang::inject(expect_eager(
        !!parse(path, keep.source = keeps_source)[[1L]], list(f(x), count, log$n),
        paste0("\\Qruns eagerly, because it ", refused_statements[i, 2L], where)
      ))
    }
  }
})

test_that("the line is that of the argument, and not of the function that computed it", {
  code <- parse(keep.source = TRUE, text = c(
    "{twice <- function(y) {",
    "  y * 2",
    "}",
    "f <- compile(function(x) {",
    "  x <- x + 1",
    "  lapply(1:2, function(i) {",
    "    twice(x[x > 1])",
    "  })",
    "})}"
  ))
  rlang::inject(expect_eager(!!code[[1L]], f(x), "`x\\[x > 1\\]` on line 7\\."))
})

test_that("the message names a module, and the user's line that leads into a package", {
  code <- function(text) parse(text = text, keep.source = FALSE)[[1L]]
  rlang::inject(expect_eager(
    net <- compile(nn_module("picky", forward = !!code("function(x) x[x > 0]"))()), net(x),
    "compiled module runs eagerly.*`x\\[x > 0\\]` in `forward\\(\\)` of <picky>"
  ))
  expect_eager(
    f <- compile(function(x) x * jsonlite::fromJSON("2")), f(x),
    "may call `.*See `jsonlite::fromJSON\\(\"2\"\\)`"
  )
  expect_eager(
    list(parts <- list(script = jit_trace(torch_sin, torch_ones(1))), f <- compile(function(x) {
      parts$script(x)
    })),
    f(x), "uses TorchScript.\nSee `parts\\$script`"
  )
  expect_eager(
    f <- compile(function(x) distr_normal(x, 1)), f(x)$mean, "returns an object.*`distr_normal"
  )
})

test_that("a number that keeps changing is named, and replays begin again when it stops", {
  expect_eager(
    list(k <- 0, f <- compile(function(x) x * k)), list(k <- k + 1, f(x)), "`k` keeps changing",
    rounds = 45L
  )
  f <- torch_compile(function(x, rate) x * rate)
  expect_message(
    for (i in 1:25) f(tt(1), i), "the argument `rate` keeps changing",
    class = "torch_compile_message"
  )
  for (i in 1:20) expect_tensor(f(tt(i), 0.5), i / 2)
  expect_gt(replay_count(f), 0)
  g <- torch_compile(torch_sin)
  expect_message(for (i in 1:25) g(torch_ones(i)), "shape of a tensor keeps changing")
})

test_that("replays begin when the cause of a refusal has gone", {
  script <- new.env(parent = globalenv())
  evalq(envir = script, {
    count <- 0
    helper <- function() count <<- count + 1
    f <- torch_compile(function(x) list(helper(), x + 1))
    suppressMessages(for (i in 1:3) f(torch_ones(1)))
    helper <- function() NULL
    for (i in 1:20) f(torch_ones(1))
  })
  expect_identical(script$count, 3)
  expect_gt(replay_count(script$f), 0)
})

test_that("an error in a recording or a replay is the eager one, and leaves nothing behind", {
  expect_follows(
    {
      table <- nn_embedding(5, 2)
      f <- compile(function(x, i) {
        stopifnot(nrow(x) == 4)
        with_no_grad(table(i) * x[, 1:2])
      })
    },
    {
      i <- torch_full(4, if (round %in% c(25, 27)) 6 else 5, dtype = "long")
      outcome <- tryCatch(f(if (round < 25) x[1:2, ] else x, i), error = conditionMessage)
      list(outcome, sink.number(), length(getAllConnections()), (table$weight * 2)$requires_grad)
    },
    rounds = 28L
  )
})

test_that("an interrupt in a recording or a replay leaves nothing behind", {
  skip_on_os("windows")
  outcome <- in_new_process(function() {
    w <- torch_ones(1, requires_grad = TRUE)
    opt <- optim_sgd(w, lr = 1)
    interrupts <- FALSE
    scheduler <- lr_lambda(opt, function(i) {
      if (interrupts) rlang::interrupt()
      1
    })
    step <- torch_compile(function() {
      opt$zero_grad()
      w$sum()$backward()
      opt$step()
      with_no_grad(scheduler$step())
    })
    for (interrupts in c(TRUE, FALSE, FALSE, TRUE, FALSE)) tryCatch(step(), interrupt = identity)
    count <- torch:::replays_of(environment(step), environment(step)$.function)$count
    c(w$item(), scheduler$last_epoch, sink.number(), (w * 2)$requires_grad, count)
  })
  expect_identical(outcome, c(-4, 3, 0, 1, 2))
})

test_that("printing is noticed and shown under knitr, which is no obstacle to replays", {
  skip_if_not_installed("knitr")
  script <- new.env(parent = globalenv())
  text <- knitr::knit(quiet = TRUE, envir = script, text = c(
    "```{r, echo = FALSE}",
    "quiet <- torch_compile(function(x) x + 1)",
    "loud <- torch_compile(function(x) cat('loud\\n'))",
    "for (i in 1:3) loud(quiet(torch_ones(1)))",
    "```"
  ))
  expect_identical(lengths(gregexpr("## loud", text)), 3L)
  expect_match(text, "because it prints")
  expect_identical(replay_count(script$quiet), 2)
})

test_that("an option turns replays off", {
  f <- torch_compile(function(x) x + 1)
  for (i in 1:2) f(tt(1))
  expect_tensor(withr::with_options(list(torch.compile = FALSE), f(tt(2))), 3)
  expect_tensor(with_detect_anomaly(f(tt(3))), 4)
  expect_identical(replay_count(f), 1)
})
