#' Make a function or a module faster
#'
#' `torch_compile()` makes tensor code faster and keeps its results. The first call runs as usual,
#' and torch records the operators that it calls. Later calls replay that record in one step, with
#' no R code between the operators. On a GPU, the replay is a CUDA graph.
#'
#' The gain is greatest when the tensors are small, because R then takes longer than the arithmetic.
#' You can compile a whole training step. It may include `$zero_grad()`, `$backward()`, gradient
#' clipping, and the `$step()` of an optimizer, a scheduler or a gradient scaler.
#'
#' @section When a call is recorded again:
#' Before each replay, torch compares the call with the one that it recorded. It makes a new record
#' if any of these differs:
#'
#' * the shape, strides, dtype, device or `requires_grad` of a tensor;
#' * an argument that is not a tensor;
#' * a variable, a function, an option or an object's field that the code names;
#' * a mode, such as `$eval()`, [with_no_grad()] or [with_autocast()].
#'
#' New values in the tensors need no new record. Nor does another tensor of the same kind, such as a
#' parameter that you have replaced. Nor does a new learning rate in one of torch's optimizers.
#'
#' A replay draws new random numbers from torch. A position that is out of range is still an error.
#' A later call does not overwrite the results of an earlier one.
#'
#' The last 16 records are kept. If the calls keep differing, they run as plain R code until that
#' stops, and a message names what differs. So if a number changes at each call, pass it as a
#' tensor.
#'
#' @section Code that cannot be replayed:
#' Such code runs as if you had not compiled it, which is called running eagerly. One message of
#' class `torch_compile_message` says where and why. That happens if the code:
#'
#' * uses a tensor's values in R, as in `if (loss$item() > 1)`. [optim_lbfgs()] does that, and so
#'   does drawing from a few distributions, such as [distr_beta()];
#' * makes a tensor whose shape depends on values, as `x[x > 0]` does;
#' * draws R's random numbers, sets a seed, or uses [autograd_checkpoint()];
#' * prints, warns or gives a message;
#' * assigns to something outside itself. It may, though, replace one tensor by another, or set a
#'   flag as `$train()` does;
#' * names a function that reaches files, graphics, the clock or compiled code, such as `saveRDS()`,
#'   `plot()`, `Sys.time()` or `.Call()`;
#' * names a function that finds variables by a computed name, such as `get()` or `eval()`;
#' * returns an object that it has made, such as a distribution. It may return tensors, vectors,
#'   `x$item()`, `as.numeric(x)` and `as_array(x)`, and lists of these;
#' * uses sparse tensors, named tensors, TorchScript, or a device other than the CPU and CUDA.
#'
#' To debug, turn all replays off with `options(torch.compile = FALSE)`. They are also off inside
#' [with_detect_anomaly()] and [jit_trace()].
#'
#' @section What it assumes:
#' * The code depends only on the variables that it names, and on those that its functions and
#'   methods name in turn.
#' * If the code builds the name of a function, each word of that name stands in a string, as with
#'   `do.call(paste0("loss_", kind), ...)`. Otherwise torch does not find that function.
#' * The functions of R's own packages give the same result for the same arguments, apart from the
#'   kinds listed above. So do those of R6, rlang, magrittr, purrr, withr, zeallot, glue, vctrs,
#'   tibble, bit64, cli and checkmate.
#' * No compiled code of another package changes an R vector in place.
#' * Only the values of the arguments matter. All that you give are computed before the call, and
#'   `substitute()` does not see their code.
#'
#' @section Results and gradients:
#' On the CPU, a replay gives exactly the same numbers as a plain call. There is one exception. A
#' backward pass that starts outside the compiled code may add its terms in another order, so its
#' last digits may differ.
#'
#' To autograd, the compiled code is a single operation. So you cannot differentiate one of its
#' results by another.
#'
#' A backward pass with `create_graph = TRUE` runs the compiled code again, eagerly. That is an
#' error if the code uses an [autograd_function()]. To make a gradient penalty fast, compile the
#' whole training step.
#'
#' @param f A function, a module, or a generator from [nn_module()].
#' @return
#' * For a function, a new function with the same arguments.
#' * For a module, that same module, which is changed in place. Calls such as `model(x)` are then
#'   replayed, and so are their backward passes. `model$forward(x)` is not. You can save, clone and
#'   train the module as before.
#' * For a generator, a new generator whose modules are compiled. This is the form to give to luz.
#' @examplesIf torch_is_installed()
#' model <- nn_sequential(nn_linear(4, 16), nn_relu(), nn_linear(16, 1))
#' optimizer <- optim_adam(model$parameters, lr = 0.01)
#' step <- torch_compile(function(x, y) {
#'   optimizer$zero_grad()
#'   loss <- nnf_mse_loss(model(x), y)
#'   loss$backward()
#'   optimizer$step()
#'   loss$item()
#' })
#' x <- torch_randn(32, 4)
#' y <- x$sum(2, keepdim = TRUE)
#' losses <- replicate(100, step(x, y))
#' losses[c(1, 100)]
#'
#' # A log density and its gradient, as R values
#' log_density <- torch_compile(function(theta) {
#'   value <- -((x - theta)^2)$sum() / 2
#'   list(value = value$item(), gradient = as.numeric(autograd_grad(value, theta)[[1]]))
#' })
#' log_density(torch_zeros(4, requires_grad = TRUE))
#' @seealso [jit_trace()] for a model that runs outside R, and
#'   `vignette("compiling", package = "torch")`.
#' @concept compiling and exporting
#' @name torch_compile
NULL
