#' Define a neural network module
#'
#' @description
#' A module is a function that owns the tensors it learns. Every layer is a module, and so is a
#' whole model. `nn_module()` defines a new kind of module, in three steps:
#'
#' 1. You give `nn_module()` two functions. `initialize` makes the layers and stores them in `self`.
#'    `forward` computes the output from the input.
#' 2. `nn_module()` returns a *generator*, which is a function like [nn_linear()]. Each call of the
#'    generator runs `initialize` and gives a new module, with weights of its own.
#' 3. You call the module like any function, and that runs `forward`.
#'
#' `is_nn_module()` tests whether an object is a module.
#'
#' Every module also has fields and methods such as `$parameters`, `$eval()` and `$to()`.
#' [nn_module_methods] describes them.
#'
#' @section What a module keeps:
#' When you assign one of these to `self$name`, the module *registers* it. A registered member moves
#' with the module to another device, and is in the module's `$state_dict()`.
#'
#' * Another module, such as a layer. It is called a *child*.
#' * An [nn_parameter()], which is a tensor to learn. An optimizer gets these from `$parameters`,
#'   which includes the parameters of the children.
#' * An [nn_buffer()], which is a tensor to keep but not to learn, such as a running mean.
#'
#' Any other value is a plain field, which suits settings. A plain tensor is such a field too, so it
#' is neither trained nor moved. **Layers in a plain `list()` are not registered**, so they would
#' not be trained. Put them in an [nn_module_list()].
#'
#' Read a member as `module$name`, and the `i`-th child as `module[[i]]`, counting from 1. Assign to
#' it in order to replace it, and assign `NULL` to remove it. A plain tensor may replace a buffer,
#' but only an `nn_parameter()` may replace a parameter.
#'
#' @section Modules change in place:
#' Unlike most R objects, a module is not copied by assignment. After `b <- a`, both names refer to
#' one module, and training `b` trains `a`. Use [clone_module()] for a copy.
#'
#' @section Inheritance and other methods:
#' Any further function that you give to `nn_module()` becomes a method, called as `module$name()`.
#' Inside a method, `self` is the module and `private` holds its private members. With `inherit`,
#' the new kind of module starts with all the methods of another. `super$name()` then calls the
#' parent's version of a method that you have replaced.
#'
#' @section When arguments are evaluated:
#' R usually evaluates an argument when it is first used. `forward` evaluates all the arguments that
#' it is given before it starts. So in `outer(inner(x))`, `inner(x)` records its gradients even if
#' `outer` first uses it inside [with_no_grad()]. The same holds for autocast and the default
#' device. Any other method that switches such a mode also evaluates its arguments first, except for
#' one named `code` or `expr`.
#'
#' @param classname A name for this kind of module, or `NULL`. It becomes the first S3 class of the
#'   modules, and shows when they are printed.
#' @param inherit The generator of the module to inherit from, such as `nn_linear`, without
#'   parentheses. The default is the base of all modules.
#' @param ... The methods and fields, by name. Most modules need just `initialize` and `forward`,
#'   and both may have any arguments.
#' @param private A named list of methods and fields that only the module's own methods use, as
#'   `private$name`.
#' @param active A named list of functions that look like fields: reading `module$name` calls the
#'   function. See [R6::R6Class()].
#' @param parent_env The environment in which the methods look for other variables.
#' @param x Any object.
#' @return `nn_module()` returns a generator: a function that has the arguments of `initialize` and
#'   returns a module.
#'
#' `is_nn_module()` returns `TRUE` for a module. It returns `FALSE` for anything else, and that
#' includes a generator.
#' @examplesIf torch_is_installed()
#' # Define a network with one hidden layer
#' two_layers <- nn_module(
#'   "two_layers",
#'   initialize = function(inputs, hidden) {
#'     self$hidden <- nn_linear(inputs, hidden)
#'     self$output <- nn_linear(hidden, 1)
#'   },
#'   forward = function(x) {
#'     x <- nnf_relu(self$hidden(x))
#'     self$output(x)
#'   }
#' )
#'
#' # Make one
#' model <- two_layers(inputs = 3, hidden = 8)
#' model
#' names(model$parameters)
#' is_nn_module(model)
#' is_nn_module(two_layers)
#'
#' # Call it on 5 observations of 3 variables
#' x <- torch_randn(5, 3)
#' model(x)
#'
#' # Train it to add the variables up
#' y <- x$sum(dim = 2, keepdim = TRUE)
#' optimizer <- optim_sgd(model$parameters, lr = 0.1)
#' for (step in 1:20) {
#'   optimizer$zero_grad()
#'   loss <- nnf_mse_loss(model(x), y)
#'   loss$backward()
#'   optimizer$step()
#' }
#' loss$item()
#'
#' # A module with a parameter and a buffer of its own
#' rescale <- nn_module(
#'   initialize = function(centre) {
#'     self$centre <- nn_buffer(torch_tensor(centre))
#'     self$gain <- nn_parameter(torch_ones(length(centre)))
#'   },
#'   forward = function(x) (x - self$centre) * self$gain
#' )
#' layer <- rescale(c(10, 20))
#' layer(torch_tensor(c(11, 25)))
#' names(layer$parameters)
#'
#' # Inherit from a layer, and change only its forward method
#' positive_linear <- nn_module(
#'   inherit = nn_linear,
#'   forward = function(input) torch_exp(super$forward(input))
#' )
#' positive_linear(3, 2)(x)
#' @seealso [nn_sequential()] for layers that just run one after another, [nn_summary()] to list a
#'   model's layers, and `vignette("modules", package = "torch")`.
#' @concept modules
#' @name nn_module
#' @order 1
NULL
