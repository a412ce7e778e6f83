# Repeatable normal values that take a gradient.
layer_input <- function(..., seed = 1) {
  values <- withr::with_seed(seed, stats::rnorm(prod(...)))
  torch_tensor(values)$reshape(c(...))$detach()$requires_grad_(TRUE)
}

# Backpropagates from every floating tensor in a nested result. The weights differ for each
# element, because a plain sum has no gradient after a normalization.
backward_from_all <- function(result) {
  outputs <- Filter(function(x) x$requires_grad, unlist(list(result)))
  losses <- lapply(outputs, function(x) (x$flatten() * torch_tensor(cos(seq_len(x$numel()))))$sum())
  if (length(losses) > 0L) Reduce(`+`, losses)$backward()
}

python_backward_from_all <- "
def leaves(x):
    return [x] if torch.is_tensor(x) else [leaf for item in x for leaf in leaves(item)]
losses = [(x.flatten() * torch.arange(1, x.numel() + 1).double().cos().float()).sum()
          for x in leaves(result) if x.requires_grad]
if losses: sum(losses).backward()"

# Evaluates the R code `object` and the Python expression `python` from the same seed, with the
# named inputs in `...` bound in both. Compares the results and the inputs' gradients.
expect_function_matches <- function(.object, .python, ..., .env = parent.frame()) {
  expect_same_computation(NULL, "nn.Identity()", substitute(.object), .python, list(...), .env)
}

# The same for a layer, which both sides build from the same seed and call `layer`. Also compares
# the parameters, their gradients and the buffers.
expect_layer_matches <- function(.layer, .python_layer, ..., .call = layer(x),
                                 .python = "layer(x)", .env = parent.frame()) {
  expect_same_computation(
    substitute(.layer), .python_layer, substitute(.call), .python, list(...), .env
  )
}

expect_same_computation <- function(layer, python_layer, call, python, inputs, env) {
  learned <- Filter(function(x) is_torch_tensor(x) && x$requires_grad, inputs)
  for (x in learned) x$grad <- NULL
  local_torch_manual_seed(7)
  layer <- eval(layer, env)
  result <- eval(call, c(inputs, list(layer = layer)), env)
  backward_from_all(result)
  gradients <- function(tensors) unname(lapply(tensors, function(x) x$grad))
  # Unlike `$parameters`, a state dict has PyTorch's order.
  state <- if (!is.null(layer)) layer$state_dict(keepvars = TRUE)
  ours <- list(
    result = result, input_gradients = gradients(learned), state = unname(as.list(state)),
    gradients = gradients(Filter(is_nn_parameter, state))
  )
  code <- c(
    "torch.manual_seed(7)", paste("layer =", python_layer), paste("result =", python),
    python_backward_from_all,
    paste0("learned = [", toString(names(learned)), "]"),
    "dict(result=result, input_gradients=[x.grad for x in learned],",
    "     state=[torch.atleast_1d(x) for x in layer.state_dict().values()],",
    "     gradients=[x.grad for x in layer.parameters()])"
  )
  problems <- differences(ours, do.call(pytorch, c(list(code), inputs)), 1e-4, "ours")
  expect(length(problems) == 0L, c(paste(python_layer, "with", python), problems))
}

# Each argument is `code ~ "pattern"`: the code must raise an error of `class` that matches.
expect_refusals <- function(class, ...) {
  for (case in list(...)) {
    expect_error(
      eval(case[[2L]], environment(case)), case[[3L]],
      class = class, label = deparse1(case[[2L]])
    )
  }
}
