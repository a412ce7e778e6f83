#' Rectified linear unit (ReLU)
#'
#' @description
#' An activation goes between the layers of a network. Without one, a stack of linear layers could
#' learn only linear functions. The ReLU is the usual first choice.
#'
#' * `nnf_relu()` turns each negative element into 0. It computes `pmax(x, 0)`.
#' * `nnf_relu6()` also caps the result at 6. It computes `pmin(pmax(x, 0), 6)`.
#'
#' `nn_relu()` and `nn_relu6()` make modules that do the same, for use in [nn_sequential()]. They
#' have no parameters. `nnf_relu_()` is `nnf_relu()` with `inplace = TRUE`.
#'
#' @details
#' The gradient of the ReLU is 1 above zero, and 0 at zero and below. So a unit whose input is
#' always negative stops learning. [nn_leaky_relu()] avoids that.
#'
#' @param input A tensor of any shape, with floating-point numbers or integers.
#' @param inplace If `TRUE`, the result is written over `input`, which saves memory. That is an
#'   error for a parameter, and `$backward()` fails if it needs the values that were overwritten.
#' @return The `nnf_*()` functions return a tensor with the shape and dtype of `input`. In place,
#'   that is `input` itself. The `nn_*()` functions return a module, which you call with `input`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-2, 0, 3, 8))
#' nnf_relu(x)
#' nnf_relu6(x)
#'
#' # A module is made first, and then called
#' capped <- nn_relu6()
#' capped(x)
#'
#' # Between two layers
#' net <- nn_sequential(nn_linear(4, 8), nn_relu(), nn_linear(8, 1))
#' net(x)
#'
#' # This changes x itself
#' nnf_relu_(x)
#' x
#' @seealso [nn_gelu()] and [nn_elu()] for smooth versions, and [nn_init_kaiming_normal_()] for
#'   starting weights that suit a ReLU.
#' @concept activations
#' @name nn_relu
NULL

#' ReLU with a slope below zero
#'
#' @description
#' These activations keep positive elements and scale negative ones down. They compute
#' `ifelse(x > 0, x, slope * x)`. Unlike [nn_relu()], they give negative elements a gradient.
#'
#' * `nnf_leaky_relu()` uses the fixed slope `negative_slope`.
#' * `nnf_rrelu()` is the randomized version. In training, it draws a slope for each element,
#'   uniformly between `lower` and `upper`. Otherwise the slope is `(lower + upper) / 2`.
#'
#' `nn_leaky_relu()` and `nn_rrelu()` make modules that do the same, and have no parameters.
#' `nn_rrelu()` draws random slopes until you call its `$eval()`.
#'
#' `nnf_leaky_relu_()` and `nnf_rrelu_()` are short for `inplace = TRUE`.
#'
#' @param input A floating-point tensor of any shape.
#' @param negative_slope The number by which negative elements are multiplied.
#' @param lower,upper The smallest and the largest random slope.
#' @param training Whether to draw random slopes. Inside a module, pass `self$training`.
#' @inheritParams nn_relu
#' @inherit nn_relu return
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-10, -10, 0, 3))
#' nnf_leaky_relu(x)
#' nn_leaky_relu(negative_slope = 0.2)(x)
#'
#' # Each negative element gets its own slope
#' layer <- nn_rrelu(lower = 0.1, upper = 0.3)
#' layer(x)
#'
#' # Outside training, the slope is 0.2
#' layer$eval()
#' layer(x)
#' nnf_rrelu(x, lower = 0.1, upper = 0.3)
#'
#' # In place, on copies of x
#' nnf_leaky_relu_(x$clone(), negative_slope = 0.5)
#' nnf_rrelu_(x$clone(), training = TRUE)
#' @seealso [nn_prelu()] to learn the slope.
#' @concept activations
#' @name nn_leaky_relu
NULL

#' ReLU with a learned slope
#'
#' @description
#' The parametric ReLU computes `ifelse(x > 0, x, weight * x)`, and training adjusts `weight`.
#'
#' `nn_prelu()` makes a module with one parameter, `weight`. That is a vector of `num_parameters`
#' slopes, which all start at `init`. `nnf_prelu()` takes the slopes as an argument.
#'
#' @details
#' There is either one slope for everything, or one for each channel. The channels are dimension 2
#' of the input: the columns of a matrix, or the `C` of images of shape (N, C, H, W). A vector
#' counts as one channel.
#'
#' @param input A floating-point tensor of any shape.
#' @param weight The slopes: a tensor with one element, or a vector with one for each channel.
#' @param num_parameters The number of slopes: 1, or the number of channels.
#' @param init The value at which each slope starts.
#' @return `nnf_prelu()` returns a tensor with the shape and dtype of `input`. `nn_prelu()` returns
#'   a module, which you call with `input`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(-4, -4), c(1, 2)))
#' layer <- nn_prelu(num_parameters = 2)
#' layer$weight
#' layer(x)
#'
#' # A slope of 0.1 for the first column, and of 0.5 for the second
#' nnf_prelu(x, weight = torch_tensor(c(0.1, 0.5)))
#' @seealso [nn_leaky_relu()] for a fixed slope.
#' @concept activations
#' @name nn_prelu
NULL

#' Exponential linear units
#'
#' @description
#' These activations are a straight line above zero. Below zero, they curve down to a floor.
#'
#' * `nnf_elu()` computes `ifelse(x > 0, x, alpha * (exp(x) - 1))`.
#' * `nnf_celu()` computes `ifelse(x > 0, x, alpha * (exp(x / alpha) - 1))`. Its slope has no jump
#'   at zero, whatever `alpha` is. With `alpha = 1`, it equals the ELU.
#' * `nnf_selu()` computes about `1.0507 * ifelse(x > 0, x, 1.6733 * (exp(x) - 1))`. With these
#'   constants, standard normal input gives output with mean 0 and variance 1.
#'
#' `nn_elu()`, `nn_celu()` and `nn_selu()` make modules that do the same, and have no parameters.
#' `nnf_elu_()`, `nnf_celu_()` and `nnf_selu_()` are short for `inplace = TRUE`.
#'
#' @param input A floating-point tensor of any shape.
#' @param alpha The depth of the floor: very negative input gives `-alpha`. For the CELU, it cannot
#'   be 0.
#' @inheritParams nn_relu
#' @inherit nn_relu return
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-20, -1, 0, 2))
#' nnf_elu(x)
#' nnf_celu(x, alpha = 2)
#' nnf_selu(x)
#'
#' # As modules
#' nn_elu(alpha = 2)(x)
#' nn_celu()(x)
#' y <- nn_selu()(torch_randn(10000))
#' y$mean()
#' y$var()
#'
#' # In place, on copies of x
#' nnf_elu_(x$clone())
#' nnf_celu_(x$clone())
#' nnf_selu_(x$clone())
#' @seealso [nn_alpha_dropout()], the dropout that goes with the SELU.
#' @concept activations
#' @name nn_elu
NULL
