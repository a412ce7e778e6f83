#' Record a function or a module as TorchScript
#'
#' @description
#' Tracing runs your R code on example tensors, and records the operators that it calls. The record
#' is a TorchScript program, which runs without your R code. [jit_save()] writes it to a file for
#' Python or C++.
#'
#' * `jit_trace()` records a function, or the `forward` method of a module.
#' * `jit_trace_module()` records any of a module's methods.
#'
#' @details
#' A traced module shares its parameters and buffers with the original, so training one changes
#' both. Tracing itself changes neither the buffers nor the examples.
#'
#' Positions that a tensor holds, such as the input of an embedding, still count from 1.
#'
#' @section Inputs of other sizes:
#' A trace records one run, so it cannot know what your code would do on every input. It never
#' guesses. On another input, it gives either the right result or an error that names the call to
#' blame. That also holds for a saved trace, in R and in Python.
#'
#' What matters is how your code uses a number that it reads from a tensor, as with `$size()`,
#' `$shape`, `dim()` or `$item()`.
#'
#' * If the number goes to an operator or into an index, it may differ in later calls. It may pass
#'   through `c()` and arithmetic on the way. So `x$view(c(x$size(1), -1))` works for a batch of any
#'   size. You may also show the number with `cat()`, `message()` or `print()`.
#' * If the number is tested, as in `if (x$size(1) > 3)` or `stopifnot()`, the test must come out as
#'   it did for the example.
#' * If it is used in any other way, such as to count the turns of a loop, it must be the same as
#'   for the example.
#'
#' Write branches and loops that depend on the data with [jit_compile()]. Its functions keep them
#' when traced code calls them.
#'
#' @section What is not recorded:
#' * R's variables become constants. So do tensors that are not parameters or buffers, and any dtype
#'   or device that the code reads.
#' * Drawing R's random numbers is an error. Use [torch_rand()] and its relatives, which draw anew
#'   at each call.
#' * A gradient that you define in R, with a hook or an [autograd_function()], is left out. There is
#'   a warning of class `torch_trace_warning`.
#'
#' @param func A function or a module. A function may use a tensor that requires a gradient only if
#'   that tensor is an argument. For code that has parameters, trace a module.
#' @param mod A module.
#' @param ... For `jit_trace()`, an example of each argument: a tensor, `NULL`, or a list of those.
#'   For `jit_trace_module()`, a list of such examples for each method, named after the method, as
#'   in `forward = list(x)`.
#' @param strict If `TRUE`, the result must consist of tensors. If `FALSE`, it may also hold
#'   numbers, logicals and strings, which become constants.
#' @param respect_mode If `TRUE`, each method of a module is recorded twice, in training mode and in
#'   evaluation mode. `$train()` and `$eval()` then work on the traced module. The two records of
#'   `forward` are named `trainforward` and `evalforward`. If `FALSE`, the trace always acts as in
#'   the module's present mode.
#' @return For a function, a script function. For a module, a script module. [script_module]
#'   describes both.
#' @examplesIf torch_is_installed()
#' swish <- jit_trace(function(x) x * torch_sigmoid(x), torch_randn(3))
#' swish(torch_tensor(c(-1, 1)))
#' swish$code
#'
#' # A module with two methods
#' autoencoder <- nn_module(
#'   initialize = function() {
#'     self$encoder <- nn_linear(3, 1)
#'     self$decoder <- nn_linear(1, 3)
#'   },
#'   encode = function(x) self$encoder(x),
#'   forward = function(x) self$decoder(self$encode(x))
#' )
#' x <- torch_randn(2, 3)
#' traced <- jit_trace_module(autoencoder(), forward = list(x), encode = list(x))
#' traced$encode(torch_ones(5, 3))$shape
#'
#' # This loop ran twice for the example, so a longer input is refused
#' add_up <- function(x) {
#'   total <- 0
#'   for (i in seq_len(x$size(1))) total <- total + x[i]
#'   total
#' }
#' for_two <- jit_trace(add_up, torch_ones(2))
#' try(for_two(torch_ones(3)))
#' @seealso [torch_compile()] to make code faster within R, and
#'   `vignette("torchscript", package = "torch")`.
#' @concept compiling and exporting
#' @name jit_trace
NULL
