# Random tensor programs. All sizes are `n` or 1, so that any two tensors broadcast.

# In these, M stands for any matrix, V for a vector, S for a tensor with no dimension, T for any of
# the three and K for a number. `i` holds positions, and `mask` is a matrix.
program_values <- list(
  M = c(
    "M + T", "T - M", "M * T", "T / M", "M / T", "M + K", "K - M", "M * K", "M / K", "K / M", "-M",
    "M$abs()", "M$relu()", "M^2", "M^1", "M^3", "M$sigmoid()", "M$tanh()", "M$clone()",
    "M$reciprocal()", "M$add(T, alpha = K)", "(M * T + T)$relu() * K", "torch_maximum(M, T)",
    "M$clamp(-1, 1)", "torch_where(M > T, M, T)", "M$masked_fill(mask, K)", "M * (T > 0)",
    "M$div(T, rounding_mode = 'floor')", "M$mm(M)", "M$mm(M$t())", "nnf_linear(M, M, V)",
    "M$unsqueeze(1)$matmul(M)$squeeze(1)", "V$outer(V)", "M$softmax(2)", "M$log_softmax(1)",
    "M$cumsum(2)", "M$cumprod(1)", "M$sort(dim = 2)[[1]]", "nnf_layer_norm(M, n)",
    "M - M$mean(2, keepdim = TRUE)", "M$t()", "M$t()$contiguous()", "M$detach()", "M$flip(1)",
    "V$expand(c(n, n))", "S$expand(c(n, n))", "M$reshape(-1)$view(c(n, n))",
    "torch_cat(list(M, M))[2:(n + 1), ]", "torch_stack(list(M, M), 3)[, , 2]",
    "torch_cat(list(M, M), 2)$chunk(2, 2)[[2]]", "torch_cat(list(M$narrow(1, 1, 0) * T$sum(), M))",
    "M[i, ]", "M[, i]", "M[-i, ]", "M[n:1, ]", "M$gather(2, i$expand(c(n, n)))",
    "nnf_embedding(i, M)", "M$index_add(1, i, M)", "M$select_scatter(V, 1, 2)",
    "M$double()$mul(T)$to(dtype = dtype)", "M$half()$add(K)$to(dtype = dtype) + T",
    "(M$to(dtype = 'bfloat16') * T)$to(dtype = dtype)",
    "M$clamp(-9, 9)$nan_to_num()$to(dtype = 'int64') * T", "torch_complex(M, M)$conj()$imag",
    "(torch_complex(M, M)$conj() * torch_complex(V, V))$real", "torch_zeros_like(M)",
    "torch_ones_like(M) * K", "torch_eye(n, dtype = dtype)",
    "torch_tensor(matrix(seq_len(n^2) / 7, n), dtype = dtype)", "torch_empty_like(M)$copy_(T)",
    "torch_rand_like(M)", "nnf_dropout(M, 0.3)", "M + torch_randn(n)",
    "M[torch_randperm(n) + 1L, ]", "with_no_grad(M * T)"
  ),
  V = c(
    "V + V", "V * S", "S - V", "V / K", "V$relu()", "M$sum(1)", "M$mean(2)", "M$amax(1)", "M[2, ]",
    "M$max(dim = 2)[[1]]", "M$prod(2)", "M$logsumexp(1)", "M$mv(V)", "M[, n]", "M$diagonal()",
    "V[i]", "M$unbind(1)[[1]]", "M[diag(n) == 1]", "torch_arange(1, n, dtype = dtype)",
    "i$to(dtype = dtype)", "M$argmax(2) * V", "nnf_one_hot(i, n)$sum(1) * V"
  ),
  S = c(
    "S + S", "S * K", "K / S", "S / S", "-S", "T$sum()", "T$mean()", "T$max()", "T$min()",
    "V$prod()", "V$median()", "V$dot(V)", "M[1, 2]", "V[n]", "nnf_mse_loss(M, M)",
    "nnf_cross_entropy(M, i)", "torch_scalar_tensor(K, dtype = dtype)",
    "torch_rand(1, dtype = dtype)[1]"
  )
)

program_writes <- c(
  "M$add_(T)", "M$mul_(T)", "T$mul_(K)", "M$sub_(T, alpha = K)", "T$div_(S)", "M$copy_(T)",
  "M$copy_(M + M)", "M$copy_(M$mm(M))", "V$copy_(V * K)", "T$fill_(K)", "T$zero_()", "T$relu_()",
  "T$neg_()", "T$normal_()", "M$t()$add_(V)", "M[1, ]$mul_(M[2, ])", "M[, 1]$add_(V)",
  "M$diagonal()$zero_()", "M$masked_fill_(mask, K)", "M[1, ] <- V", "M[, 2] <- S", "M[n, 1] <- K",
  "M[i, ] <- V", "M[mask] <- K", "V[i] <- K", "M[1:2, ] <- M[2:3, ]", "with_no_grad(M$mul_(K))"
)

pick_one <- function(items) items[[sample.int(length(items), 1L)]]

# Later variables are likelier, which gives long chains.
fill_template <- function(code, variables) {
  if (is.call(code)) {
    return(as.call(lapply(code, fill_template, variables)))
  }
  if (!is.name(code) || !as.character(code) %in% c("M", "V", "S", "T", "K")) {
    return(code)
  }
  kind <- as.character(code)
  if (kind == "K") {
    return(pick_one(c(0, 1, 2, -1, 0.1, -2.7, 1 / 3)))
  }
  names <- variables[[if (kind == "T") pick_one(c("M", "M", "V", "S")) else kind]]
  as.name(names[[sample.int(length(names), 1L, prob = seq_along(names))]])
}

odd_values <- c(NaN, Inf, -Inf, 0, -0, 1e-42, 3e38)

# The arguments of a program. Slices begin at another place in each round.
program_inputs <- function(kind, round) {
  n <- kind$n
  draw <- function(...) torch_randn(..., dtype = kind$dtype)
  all <- draw(2L * n + 9L, n)
  if (kind$has_odd_values) {
    odd <- torch_tensor(odd_values, dtype = kind$dtype, device = all$device)
    all$put_(torch_randperm(all$numel())[1:7] + 1L, odd)
  }
  rows <- function(from) all$narrow(1L, from + round, n)
  x <- switch(kind$layout,
    whole = rows(1L)$clone(), slice = rows(1L), transposed = rows(1L)$t(),
    strided = draw(n, 2L * n)[, seq(1L, 2L * n, 2L)], expanded = draw(n)$expand(c(n, n))
  )
  y <- switch(kind$aliasing,
    none = draw(n, n), same = x, transposed = x$t(), overlapping = rows(2L), apart = rows(n + 2L)
  )
  list(
    x = x, y = y, v = if (kind$aliasing == "same") x[2L, ] else draw(n), s = draw(1L)[1L],
    i = torch_randperm(n) + 1L, mask = draw(n, n) > 0
  )
}

# The variables that a program finds outside itself.
program_state <- function(kind) {
  leaf <- function(...) torch_randn(..., dtype = kind$dtype)$requires_grad_(kind$backward != "none")
  state <- list2env(parent = globalenv(), list(
    n = kind$n, dtype = kind$dtype, w = leaf(kind$n, kind$n), b = leaf(kind$n),
    kept = torch_randn(kind$n, kind$n, dtype = kind$dtype)
  ))
  state$optimizer <- optim_sgd(list(state$w, state$b), lr = 0.01, momentum = 0.5)
  state
}

# Runs the statements, and gives their frame if they and their backward pass work.
try_statements <- function(statements, kind) {
  state <- program_state(kind)
  frame <- list2env(program_inputs(kind, 1L), parent = state)
  older <- c(as.list(frame), state$kept)
  run <- function() {
    for (statement in statements) eval(statement, frame)
    backward_from(as.list(frame))
  }
  outcome <- evaluate_promise(tryCatch(run(), torch_error = function(error) FALSE))
  # No recording gives an older tensor a history.
  has_history <- any(vapply(older, function(x) x$requires_grad, NA))
  if (!isFALSE(outcome$result) && length(outcome$warnings) == 0L && !has_history) frame
}

random_statements <- function(kind, count) {
  variables <- list(M = c("kept", "y", "x", "w"), V = c("v", "b"), S = "s")
  statements <- list()
  while (length(statements) < count) {
    shape <- pick_one(c("M", "M", "M", "V", "S", "write", "write"))
    template <- pick_one(if (shape == "write") program_writes else program_values[[shape]])
    code <- fill_template(str2lang(template), variables)
    if (shape == "write") {
      # An assignment would make it a local variable.
      is_outside <- grepl("^(kept|w|b)\\[.* <- ", deparse1(code))
      if (is_outside || is.null(try_statements(c(statements, code), kind))) next
    } else {
      name <- paste0("t", length(statements))
      variables[[shape]] <- c(variables[[shape]], name)
      code <- call("<-", as.name(name), code)
    }
    statements <- c(statements, code)
  }
  statements
}

# Its `kind` says what it is given and where its backward pass is, and its `body` what it does.
random_program <- function(seed) {
  withr::local_seed(seed)
  kind <- list(
    # The larger sizes span several tiles of a fused loop, and several threads.
    n = sample(c(3L, 4L, 23L, 190L), 1L, prob = c(10, 10, 10, 1)),
    dtype = pick_one(c("float32", "float32", "float64")), has_odd_values = stats::runif(1L) < 0.2,
    layout = pick_one(c("whole", "whole", "slice", "slice", "transposed", "strided", "expanded")),
    aliasing = pick_one(c("none", "none", "none", "same", "transposed", "overlapping", "apart")),
    backward = pick_one(c("none", "inside", "inside", "outside", "some", "twice", "late"))
  )
  repeat {
    statements <- random_statements(kind, sample(3:16, 1L))
    frame <- try_statements(statements, kind)
    if (!is.null(frame)) break
  }
  address <- function(x) x$storage()$data_ptr()
  older <- mget(c("x", "y", "v", "s", "w", "b", "kept"), frame, inherits = TRUE)
  # A view of an older tensor cannot be returned with a history.
  is_own <- function(name) {
    !frame[[name]]$requires_grad || !address(frame[[name]]) %in% vapply(older, address, "")
  }
  names <- Filter(is_own, c("x", sort(grep("^t", names(frame), value = TRUE))))
  results <- lapply(unique(c(utils::tail(names, 1L), sample(names, 3L, replace = TRUE))), as.name)
  ending <- as.call(c(quote(list), results))
  if (kind$backward == "inside") ending <- training_statements(results)
  list(kind = kind, body = as.call(c(quote(`{`), statements, ending)))
}

training_statements <- function(results) {
  terms <- lapply(c(results, quote(w), quote(b)), function(x) bquote(.(x)$sin()$mean()))
  c(
    pick_one(alist(NULL, optimizer$zero_grad(), optimizer$zero_grad(set_to_none = TRUE))),
    bquote(loss <- .(Reduce(function(a, b) call("+", a, b), terms))),
    if (stats::runif(1L) < 0.3) quote(loss$backward(retain_graph = TRUE)),
    quote(loss$backward()),
    pick_one(list(
      NULL, quote(optimizer$step()), quote(with_no_grad(w$sub_(w$grad * 0.01))),
      quote(nn_utils_clip_grad_norm_(list(w, b), 1))
    )),
    bquote(list(loss$detach(), .(results[[1L]])$detach()))
  )
}

program_scenario <- function(program) {
  kind <- program$kind
  function(compile) {
    state <- program_state(kind)
    arguments <- alist(x = , y = , v = , s = , i = , mask = ) # nolint: spaces_inside_linter.
    fn <- compile(rlang::new_function(arguments, program$body, state))
    function(round) {
      inputs <- program_inputs(kind, round)
      results <- do.call(fn, inputs)
      later <- if (kind$backward == "late") do.call(fn, program_inputs(kind, round + 1L))
      failure <- tryCatch(torch_error = class, switch(kind$backward,
        outside = backward_from(results),
        some = backward_from(results[seq_along(results) %% 2L == round %% 2L]),
        twice = c(backward_from(results, retain_graph = TRUE), backward_from(results)),
        late = c(backward_from(results), backward_from(later))
      ))
      leaves <- list(state$w, state$b)
      list(results, later, failure, inputs, state$kept, leaves, lapply(leaves, gradient_copy))
    }
  }
}

# The text of each program that differs or is not replayed, and how.
random_program_failures <- function(seeds, device = "cpu") {
  local_device(device)
  as.character(unlist(lapply(seeds, function(seed) {
    program <- random_program(seed)
    # A pass from some of the results may add its terms in another order.
    tolerance <- if (program$kind$backward == "some") 1e-5 else 0
    # The first round meets no gradients yet, so the second is recorded too.
    problems <- replay_problems(program_scenario(program), 4L, tolerance)
    if (length(problems) > 0L) {
      c(paste("Program", seed, deparse1(program$kind)), deparse(program$body, 200L), problems)
    }
  })))
}
