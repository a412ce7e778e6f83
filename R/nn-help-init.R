#' Initialize a tensor with a constant
#'
#' @description
#' Layers choose their own starting values. The `nn_init_*()` functions let you choose others. They
#' overwrite a tensor in place and record no gradient, so they work on a module's parameters.
#'
#' * `nn_init_constant_()` sets every element to `val`.
#' * `nn_init_zeros_()` sets every element to 0, and `nn_init_ones_()` to 1.
#'
#' Constants suit biases. Weights usually need random values, or all the units of a layer would
#' learn the same thing.
#'
#' @param tensor The tensor to overwrite, of any shape.
#' @param val A single number, or a tensor with one element. It is converted to the dtype of
#'   `tensor`.
#' @return `tensor` itself, invisibly. It keeps its shape, dtype and device.
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(3, 2)
#' nn_init_constant_(layer$bias, 0.1)
#' layer$bias
#'
#' nn_init_zeros_(layer$bias)
#' nn_init_ones_(layer$weight)
#'
#' # The layer now adds up its inputs
#' layer(torch_tensor(c(1, 2, 3)))
#' @seealso [nn_init_normal_()], [nn_init_kaiming_normal_()] and [nn_init_xavier_uniform_()] for
#'   random values.
#' @concept weights
#' @name nn_init_constant_
NULL

#' Initialize a tensor with random numbers
#'
#' @description
#' These overwrite a tensor in place with draws from a distribution that you choose. They record no
#' gradient, so they work on a module's parameters.
#'
#' * `nn_init_uniform_()` draws evenly between `a` and `b`, like `runif(n, a, b)`.
#' * `nn_init_normal_()` draws from a normal distribution, like `rnorm(n, mean, std)`.
#' * `nn_init_trunc_normal_()` draws from the part of a normal distribution between `a` and `b`.
#' * `nn_init_sparse_()` fills a matrix with normal draws of mean 0. It then sets a share of each
#'   column to 0, in rows chosen at random.
#'
#' @details
#' The draws follow [torch_manual_seed()], not `set.seed()`. After the same seed, the random
#' `nn_init_*()` functions give the same values as their namesakes in PyTorch.
#'
#' @param tensor The floating-point tensor to overwrite. For `nn_init_sparse_()`, a matrix.
#' @param a,b The lower and the upper bound. They are plain values, not numbers of standard
#'   deviations. So with `std = 0.02`, bounds of -2 and 2 cut off next to nothing.
#'   `nn_init_trunc_normal_()` warns if `mean` lies more than `2 * std` outside them.
#' @param mean,std The mean and the standard deviation of the normal distribution, before anything
#'   is cut off or set to 0.
#' @param sparsity The share of each column to set to 0, from 0 to 1. It is rounded up to whole
#'   rows.
#' @param generator A [torch_generator()] to draw from. `NULL` uses the default one, which
#'   [torch_manual_seed()] seeds.
#' @inherit nn_init_constant_ return
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(3, 4)
#' nn_init_normal_(layer$weight, std = 0.02)
#' layer$weight
#' nn_init_uniform_(layer$bias, a = -0.1, b = 0.1)
#' layer$bias
#'
#' # Nothing further than two standard deviations from the mean
#' x <- torch_empty(1000)
#' nn_init_trunc_normal_(x, std = 0.02, a = -0.04, b = 0.04)
#' x$abs()$max()
#'
#' # Two zeros in each column
#' nn_init_sparse_(layer$weight, sparsity = 0.5, std = 1)
#' layer$weight
#' @seealso [nn_init_kaiming_normal_()] and [nn_init_xavier_uniform_()], which choose the spread
#'   from the size of the layer.
#' @concept weights
#' @name nn_init_normal_
NULL

#' Kaiming initialization, for layers before a ReLU
#'
#' @description
#' If weights start too large or too small, values grow or fade from each layer to the next. Kaiming
#' initialization, also called He initialization, chooses the spread that keeps their size steady.
#' It overwrites a weight in place, with draws of mean 0 and standard deviation
#' `std = gain / sqrt(fan)`.
#'
#' * `nn_init_kaiming_normal_()` draws from a normal distribution.
#' * `nn_init_kaiming_uniform_()` draws evenly between `-sqrt(3) * std` and `sqrt(3) * std`.
#'
#' `gain` is `nn_init_calculate_gain(nonlinearity, a)`. By default that is `sqrt(2)`, which suits a
#' ReLU. `fan` is the fan-in or the fan-out, as `mode` says.
#'
#' @section Fan-in and fan-out:
#' The *fan-in* is the number of inputs that feed one output. The *fan-out* is the number of outputs
#' that one input feeds. Both are read from the shape of the weight:
#'
#' | Weight | Shape | Fan-in | Fan-out |
#' |---|---|---|---|
#' | Linear | (out, in) | `in` | `out` |
#' | Convolution | (out, in, height, width) | `in * height * width` | `out * height * width` |
#'
#' If you use a matrix `w` of your own as `x %*% w`, its shape is (in, out). Pass `w$t()` then.
#'
#' @param tensor The floating-point weight to overwrite, with at least two dimensions.
#' @param a The slope below zero of the leaky ReLU that follows the layer. 0 is a plain ReLU. It is
#'   used only with `nonlinearity = "leaky_relu"`.
#' @param mode `"fan_in"` keeps the size of the values steady on the way forward. `"fan_out"` keeps
#'   that of the gradients steady on the way back.
#' @param nonlinearity The name of the activation that follows the layer, such as `"relu"`. See
#'   [nn_init_calculate_gain()] for the choices.
#' @inheritParams nn_init_normal_
#' @inherit nn_init_constant_ return
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(200, 100)
#' nn_init_kaiming_normal_(layer$weight, nonlinearity = "relu")
#' layer$weight$std()
#' sqrt(2 / 200)
#'
#' # This convolution has a fan-out of 16 * 3 * 3
#' conv <- nn_conv2d(8, 16, kernel_size = 3)
#' nn_init_kaiming_uniform_(conv$weight, mode = "fan_out")
#' conv$weight$std()
#' sqrt(2 / (16 * 3 * 3))
#' @seealso [nn_init_xavier_uniform_()] for layers before a tanh or a sigmoid.
#' @concept weights
#' @name nn_init_kaiming_normal_
NULL

#' Xavier initialization, and the gain of an activation
#'
#' @description
#' Xavier initialization, also called Glorot initialization, aims to keep both values and gradients
#' at a steady size from layer to layer. It overwrites a weight in place, with draws of mean 0 and
#' standard deviation `std = gain * sqrt(2 / (fan_in + fan_out))`.
#'
#' * `nn_init_xavier_normal_()` draws from a normal distribution.
#' * `nn_init_xavier_uniform_()` draws evenly between `-sqrt(3) * std` and `sqrt(3) * std`.
#'
#' An activation changes the size of what passes through it. `nn_init_calculate_gain()` gives the
#' customary factor to make up for that:
#'
#' | `nonlinearity` | Gain |
#' |---|---|
#' | `"relu"` | `sqrt(2)` |
#' | `"leaky_relu"` | `sqrt(2 / (1 + param^2))` |
#' | `"tanh"` | `5 / 3` |
#' | `"selu"` | `3 / 4` |
#' | `"sigmoid"`, `"linear"` | 1 |
#' | `"conv1d"` to `"conv3d"`, `"conv_transpose1d"` to `"conv_transpose3d"` | 1 |
#'
#' @inheritSection nn_init_kaiming_normal_ Fan-in and fan-out
#' @param gain A factor for the standard deviation, of at least 0.
#' @param nonlinearity The name of the activation that follows the layer, from the table above.
#' @param param The slope below zero of `"leaky_relu"`. `NULL` means 0.01. The others do not use it.
#' @inheritParams nn_init_kaiming_normal_
#' @return The initializers return `tensor` itself, invisibly. `nn_init_calculate_gain()` returns an
#'   R number.
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(150, 50)
#' nn_init_xavier_normal_(layer$weight)
#' layer$weight$std()
#' sqrt(2 / (150 + 50))
#'
#' # Wider, for a layer that a tanh follows
#' gain <- nn_init_calculate_gain("tanh")
#' gain
#' nn_init_xavier_uniform_(layer$weight, gain = gain)
#' layer$weight$std()
#' @seealso [nn_init_kaiming_normal_()] for layers before a ReLU.
#' @concept weights
#' @name nn_init_xavier_uniform_
NULL

#' Initialize a weight as an orthogonal matrix or the identity
#'
#' @description
#' These overwrite a weight in place, so that its layer starts by only rotating or copying its
#' input. They record no gradient, so they work on a module's parameters.
#'
#' * `nn_init_orthogonal_()` draws a random matrix whose rows have length 1 and are at right angles
#'   to each other. If there are more rows than columns, that holds for the columns instead. It is a
#'   common start for recurrent layers.
#' * `nn_init_eye_()` puts 1 on the diagonal and 0 elsewhere, like `diag(1, nrow, ncol)`.
#' * `nn_init_dirac_()` does the same for a convolution. Output channel `i` copies input channel
#'   `i`, through a single 1 at the centre of the kernel. Any further output channels are 0.
#'
#' @param tensor The weight to overwrite. `nn_init_eye_()` needs a matrix. `nn_init_dirac_()` needs
#'   3, 4 or 5 dimensions. `nn_init_orthogonal_()` needs floating-point numbers and at least 2
#'   dimensions, and treats all after the first as one.
#' @param gain A number by which the orthogonal matrix is multiplied.
#' @param groups The convolution's number of groups. Each group then copies its own input channels.
#' @inheritParams nn_init_normal_
#' @inherit nn_init_constant_ return
#' @examplesIf torch_is_installed()
#' w <- torch_empty(2, 3)
#' nn_init_orthogonal_(w)
#' round(as_array(w$matmul(w$t())), 5)
#'
#' nn_init_eye_(w)
#' w
#'
#' # A convolution that returns its input
#' conv <- nn_conv1d(1, 1, kernel_size = 3, padding = 1, bias = FALSE)
#' nn_init_dirac_(conv$weight)
#' conv$weight
#' conv(torch_tensor(rbind(c(5, 6, 7, 8))))
#' @seealso [nn_utils_orthogonal()] to keep a weight orthogonal during training.
#' @concept weights
#' @name nn_init_orthogonal_
NULL
