#' Linear layer
#'
#' @description
#' `nn_linear()` makes a fully connected layer, also called a dense layer. Each of its outputs is a
#' weighted sum of all its inputs, plus a constant. For a matrix `x` with one observation in each
#' row, it computes `x %*% t(weight)`, and adds `bias` to every row.
#'
#' With one output, this is the model that [stats::lm()] fits: `weight` holds the slopes and `bias`
#' is the intercept. In a network, put an activation such as [nn_relu()] between linear layers.
#' Without one, two linear layers can do no more than one.
#'
#' `nnf_linear()` computes the same with a weight and a bias that you pass.
#'
#' @section Shapes:
#' Call the layer as `layer(input)`. It works on the last dimension of `input`, and keeps any
#' dimensions before that.
#'
#' | Input | Output |
#' |---|---|
#' | (`in_features`) | (`out_features`) |
#' | (batch, `in_features`) | (batch, `out_features`) |
#' | (batch, time, `in_features`) | (batch, time, `out_features`) |
#'
#' So `n` observations of a single variable need the shape (`n`, 1), which `x$unsqueeze(2)` gives.
#' The input must have the dtype of the weights, which is float32 by default.
#'
#' @section Parameters:
#' * `$weight` has shape (`out_features`, `in_features`), with one row for each output.
#' * `$bias` has shape (`out_features`). It is `NULL` if the layer has no bias.
#'
#' Both start as uniform random numbers between `-1 / sqrt(in_features)` and
#' `1 / sqrt(in_features)`. `$reset_parameters()` draws them again.
#'
#' @param in_features The number of inputs, which is the size of the input's last dimension.
#' @param out_features The number of outputs.
#' @param bias For `nn_linear()`, whether the layer learns a bias. For `nnf_linear()`, a tensor of
#'   shape (`out_features`), or `NULL` for no bias.
#' @param input A tensor of shape (..., `in_features`).
#' @param weight A tensor of shape (`out_features`, `in_features`).
#' @return `nn_linear()` returns a module. That module and `nnf_linear()` return a tensor of shape
#'   (..., `out_features`), with the dtype of the input.
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(in_features = 3, out_features = 2)
#' layer$weight
#' layer$bias
#'
#' # 4 observations of 3 variables give 4 rows of 2 outputs
#' x <- torch_randn(4, 3)
#' layer(x)
#'
#' # The same by hand
#' torch_matmul(x, layer$weight$t()) + layer$bias
#'
#' # With your own weights: the sum of two inputs plus 100, and their difference
#' weight <- torch_tensor(rbind(c(1, 1), c(1, -1)))
#' nnf_linear(torch_tensor(c(5, 3)), weight, bias = torch_tensor(c(100, 0)))
#'
#' # A small network
#' net <- nn_sequential(nn_linear(3, 16), nn_relu(), nn_linear(16, 1))
#' net(x)$shape
#' @seealso [nn_module()] and [nn_sequential()] to build models, and [nn_init_kaiming_normal_()] for
#'   other starting weights.
#' @concept layers
#' @name nn_linear
#' @order 1
NULL

#' Bilinear layer
#'
#' @description
#' `nn_bilinear()` makes a layer that learns how two inputs interact. It has a weight for the
#' product of each feature of the first with each feature of the second. For vectors `x1` and `x2`,
#' output `k` is `x1 %*% weight[k, , ] %*% x2 + bias[k]`. Call it as `layer(input1, input2)`.
#'
#' Its parameters `$weight` and `$bias` start uniform within `1 / sqrt(in1_features)` of 0.
#' `$reset_parameters()` draws them again.
#'
#' `nnf_bilinear()` computes the same with a weight and a bias that you pass.
#'
#' @param in1_features,in2_features The size of the last dimension of the first and of the second
#'   input.
#' @param out_features The number of outputs.
#' @param bias For `nn_bilinear()`, whether the layer learns a bias. For `nnf_bilinear()`, a tensor
#'   of shape (`out_features`), or `NULL` for no bias.
#' @param input1,input2 Tensors of shape (..., `in1_features`) and (..., `in2_features`). The
#'   dimensions before the last must be the same in both.
#' @param weight A tensor of shape (`out_features`, `in1_features`, `in2_features`).
#' @return `nn_bilinear()` returns a module. That module and `nnf_bilinear()` return a tensor of
#'   shape (..., `out_features`), with the dtype of the inputs.
#' @examplesIf torch_is_installed()
#' # Score 5 pairs of a user with 3 features and a product with 4
#' score <- nn_bilinear(3, 4, out_features = 1)
#' score(torch_randn(5, 3), torch_randn(5, 4))$shape
#'
#' # With the identity matrix as the weight, it is the dot product: 1 * 3 + 2 * 4
#' nnf_bilinear(torch_tensor(c(1, 2)), torch_tensor(c(3, 4)), torch_eye(2)$unsqueeze(1))
#' @seealso [nn_linear()]
#' @concept layers
#' @name nn_bilinear
#' @order 1
NULL

#' Layers that merge or split dimensions
#'
#' @description
#' `nn_flatten()` merges neighbouring dimensions into one, whose size is the product of theirs. By
#' default it keeps the first dimension, the batch, and merges the rest. That turns images into the
#' rows that [nn_linear()] takes.
#'
#' `nn_unflatten()` does the reverse, and splits one dimension into several.
#'
#' In both, the last dimension runs fastest, so a matrix is read row by row. R's `as.vector()` reads
#' it column by column. Neither layer has parameters.
#'
#' @param start_dim,end_dim The first and the last dimension to merge. They count from 1, or from
#'   the end if negative.
#' @param dim The dimension to split, counted in the same way. For a tensor with named dimensions,
#'   it can be a name.
#' @param unflattened_size The sizes that replace `dim`. Their product must be its size, and one of
#'   them may be -1 to have it worked out. If `dim` is a name, they need names too.
#' @return A module, called as `layer(input)`. Its output has the elements and the dtype of `input`,
#'   and shares its memory where the layout allows.
#' @examplesIf torch_is_installed()
#' images <- torch_randn(5, 3, 4, 4)
#' rows <- nn_flatten()(images)
#' rows$shape
#'
#' nn_unflatten(2, c(3, 4, 4))(rows)$shape
#'
#' # The rows are filled first
#' nn_unflatten(1, c(2, -1))(torch_arange(1, 6))
#' @seealso [torch_flatten()] and [torch_reshape()] for the same outside a layer.
#' @concept layers
#' @name nn_flatten
#' @order 1
NULL

#' A layer that does nothing
#'
#' @description
#' `nn_identity()` makes a layer that returns its input. Use it to switch a layer off without
#' changing the code that calls it.
#'
#' @param ... Ignored, so that `nn_identity` accepts the arguments of the layer that it replaces.
#' @return A module without parameters. Calling it as `layer(input)` returns `input` itself, not a
#'   copy.
#' @examplesIf torch_is_installed()
#' net <- nn_sequential(nn_linear(4, 8), nn_relu(), nn_linear(8, 1))
#'
#' # Take the last layer out, to get the 8 hidden features
#' net[[3]] <- nn_identity()
#' net(torch_randn(2, 4))$shape
#' @seealso [nn_prune_head()]
#' @concept layers
#' @name nn_identity
#' @order 1
NULL
