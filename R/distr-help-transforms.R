#' Transforms of random variables
#'
#' @description
#' A transform is a function of a tensor that also knows its inverse, and how much it stretches
#' space. That is what it takes to find the density of a transformed draw.
#' [distr_transformed_distribution()] applies transforms to a distribution, and [distr_biject_to()]
#' finds one for a constraint.
#'
#' `distr_transform()` makes a transform from functions of your own. The built-in ones work on
#' [single numbers][distr_exp_transform], work on [vectors and matrices][distr_softmax_transform],
#' or [combine others][distr_compose_transform].
#'
#' @section Members of every transform:
#' Call a transform like a function, as `y <- transform(x)`. `x` is a tensor or R numbers.
#' * `inv` is the inverse transform, so `transform$inv(y)` gives `x` back.
#' * `log_abs_det_jacobian(x, y = NULL)` tells how much space is stretched at `x`. For a function of
#'   single numbers, it is the log of the absolute slope. For vectors, it is the log of the absolute
#'   determinant of the Jacobian matrix, with one number for each vector. Pass `y` if you already
#'   have it, so that it is not computed again.
#' * `domain` and `codomain` are the [constraints][distr_constraint] on `x` and on `y`.
#' * `event_dim` is the number of last dimensions that the transform works on together. It is 0 for
#'   single numbers, and 1 for vectors.
#' * `bijective` tells whether the transform is one to one. Only then does it have
#'   `log_abs_det_jacobian()`.
#' * `sign` is 1 if the transform only rises, and -1 if it only falls. For others it is an error.
#' * `forward_shape(shape)` gives the shape of the result for an input of that shape.
#'   `inverse_shape(shape)` does the same for the inverse.
#' * `with_cache(cache_size = 1)` gives a copy with that `cache_size`.
#'
#' A built-in transform also has its arguments as fields. A transform cannot be changed.
#'
#' @param forward,inverse Functions of one tensor, each of which undoes the other.
#' @param log_abs_det_jacobian A function of `x` and `y` that computes the member of that name, or
#'   `NULL` if `forward` is not one to one.
#' @param domain,codomain The [constraints][distr_constraint] on the input and on the result. They
#'   also set `event_dim`, so give [distr_constraint_real_vector()] for a transform of vectors.
#' @param sign 1 for a rising function of single numbers, -1 for a falling one, and otherwise
#'   `NULL`. The `cdf()` and `icdf()` of a transformed distribution need it.
#' @param forward_shape,inverse_shape Functions that take the shape of an input to `forward` or
#'   `inverse`, and return the shape of its result. Give them if the transform changes the shape.
#' @param name A string that is shown when the transform is printed.
#' @param cache_size 0 or 1. With 1, the transform remembers its last input and result. If its
#'   inverse is then given that very tensor, it returns the remembered input. That is exact even
#'   where the inverse would lose digits. Gradients then flow through that input, and not through
#'   the result.
#' @return A transform, which is a function with the members below.
#' @examplesIf torch_is_installed()
#' stretch <- distr_transform(
#'   sinh, asinh,
#'   log_abs_det_jacobian = function(x, y) log(cosh(x)), sign = 1, name = "sinh"
#' )
#' y <- stretch(c(-1, 2))
#' y
#' stretch$inv(y)
#'
#' heavy_tailed <- distr_transformed_distribution(distr_normal(0, 1), stretch)
#' heavy_tailed$cdf(3)
#' pnorm(asinh(3))
#'
#' # tanh(20) rounds to 1, so only a cache can bring 20 back
#' squash <- distr_tanh_transform()
#' squash$inv(squash(20))
#' cached <- squash$with_cache()
#' cached$inv(cached(20))
#' @seealso `vignette("distributions", package = "torch")`
#' @concept constraints and bijections
#' @name distr_transform
NULL

#' Transforms of single numbers
#'
#' @description
#' Each of these makes a [transform][distr_transform] that works on every element `x` by itself. Its
#' result has the shape of the input, after broadcasting against any parameters.
#'
#' * `distr_exp_transform()` computes `exp(x)`, which is positive.
#' * `distr_softplus_transform()` computes `log(1 + exp(x))`, which is positive and grows more
#'   slowly.
#' * `distr_sigmoid_transform()` computes `plogis(x)`, and keeps it strictly between 0 and 1.
#' * `distr_tanh_transform()` computes `tanh(x)`, from -1 to 1. Its inverse is finite even at the
#'   two ends.
#' * `distr_affine_transform()` computes `loc + scale * x`.
#' * `distr_power_transform()` computes `x^exponent`, for a positive `x`.
#' * `distr_abs_transform()` computes `abs(x)`. It alone is not one to one, so it has no Jacobian.
#' * `distr_cumulative_distribution_transform()` computes `distribution$cdf(x)`. That makes draws
#'   from `distribution` uniform, as a copula needs.
#'
#' @param loc,scale The number to add and the number to multiply by, as tensors or R numbers.
#'   `scale` may be negative, but not 0.
#' @param exponent The power, as a tensor or R numbers. It must not be 0.
#' @param event_dim How many of the last dimensions belong to one value. `log_abs_det_jacobian()`
#'   sums over them.
#' @param distribution A continuous [distribution][Distribution] of single numbers. It needs
#'   `cdf()`, and `icdf()` for the inverse.
#' @inheritParams distr_transform
#' @return A transform. Call it like a function, with a tensor or R numbers, to get a floating
#'   tensor. Its `$inv` is the inverse, and [distr_transform()] lists its other members.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-1, 0, 2))
#' to_positive <- distr_exp_transform()
#' to_positive(x)
#' to_positive$inv(to_positive(x))
#'
#' # The slope of exp(x) is exp(x), so its log is x
#' to_positive$log_abs_det_jacobian(x)
#'
#' distr_softplus_transform()(x)
#' distr_sigmoid_transform()(x)
#' distr_tanh_transform()(x)
#' distr_abs_transform()(x)
#' distr_power_transform(0.5)(c(4, 9))
#'
#' to_fahrenheit <- distr_affine_transform(loc = 32, scale = 1.8)
#' to_fahrenheit(c(0, 100))
#' to_fahrenheit$inv(212)
#'
#' # The same as pnorm()
#' distr_cumulative_distribution_transform(distr_normal(0, 1))(x)
#' @seealso [distr_transformed_distribution()], [distr_compose_transform()]
#' @concept constraints and bijections
#' @name distr_exp_transform
NULL

#' Transforms of vectors and matrices
#'
#' @description
#' Each of these makes a [transform][distr_transform] that works on the last dimensions of a tensor
#' together. Any dimensions in front form a batch.
#'
#' * `distr_softmax_transform()` turns `n` numbers into `n` shares that sum to 1. It computes
#'   `exp(x) / sum(exp(x))`.
#' * `distr_stick_breaking_transform()` turns `n - 1` numbers into `n` shares that sum to 1. Each
#'   number decides how much of what is left goes to the next share, and the last share takes the
#'   rest. Zeros give equal shares.
#' * `distr_corr_cholesky_transform()` turns `n * (n - 1) / 2` numbers into an `n` by `n` lower
#'   triangular matrix `L`, for which `L %*% t(L)` is a correlation matrix. The numbers belong to
#'   the places below the diagonal, row by row.
#' * `distr_lower_cholesky_transform()` takes a square matrix. It keeps the part below the diagonal,
#'   applies `exp()` to the diagonal, and sets the rest to 0.
#' * `distr_positive_definite_transform()` makes that same triangle `L`, and returns `L %*% t(L)`.
#' * `distr_reshape_transform()` changes the last dimensions from `in_shape` to `out_shape`. It
#'   fills them row by row, as [torch_reshape()] does.
#'
#' @details
#' The softmax, lower Cholesky and positive definite transforms are not one to one, so they have no
#' `log_abs_det_jacobian()`. [distr_biject_to()] gives transforms onto the same sets that do.
#'
#' @param in_shape,out_shape The shape of one value before and after, as vectors of whole numbers.
#'   Their products must be equal.
#' @inheritParams distr_transform
#' @inherit distr_exp_transform return
#' @examplesIf torch_is_installed()
#' distr_softmax_transform()(c(0, 0, log(2)))
#' distr_stick_breaking_transform()(c(0, 0))
#'
#' # Three numbers give a 3 by 3 correlation matrix
#' factor <- distr_corr_cholesky_transform()(c(0.5, -1, 0))
#' factor$mm(factor$t())
#'
#' # The 9 above the diagonal is ignored
#' free <- rbind(c(0, 9), c(2, 0))
#' distr_lower_cholesky_transform()(free)
#' distr_positive_definite_transform()(free)
#'
#' distr_reshape_transform(6, c(2, 3))(1:6)
#' @seealso [distr_transform_to()] to choose the transform for a constraint.
#' @concept constraints and bijections
#' @name distr_softmax_transform
NULL

#' Combine transforms
#'
#' @description
#' These build a [transform][distr_transform] out of others.
#'
#' * `distr_compose_transform()` applies `parts` one after another, starting with the first.
#' * `distr_identity_transform()` returns its input unchanged. It is useful for a piece that should
#'   be left alone.
#' * `distr_independent_transform()` computes the same as `base_transform`, but takes more of the
#'   last dimensions as one value. Its `log_abs_det_jacobian()` sums over them.
#' * `distr_cat_transform()` cuts a tensor into pieces along `dim`. It transforms each piece in its
#'   own way, and joins the results.
#' * `distr_stack_transform()` does that for each slice along `dim`, such as each row of a matrix.
#'
#' @param parts A list of transforms, in the order in which they are applied.
#' @param tseq A list of transforms, one for each piece or slice. It is kept in the field
#'   `transforms`.
#' @param base_transform A transform.
#' @param reinterpreted_batch_ndims How many more dimensions belong to one value. With 1, a
#'   transform of numbers becomes a transform of vectors.
#' @inheritParams distr_constraint_independent
#' @inheritParams distr_transform
#' @inherit distr_exp_transform return
#' @examplesIf torch_is_installed()
#' # 5 + exp(x)
#' to_positive <- distr_exp_transform()
#' above_five <- distr_compose_transform(list(to_positive, distr_affine_transform(5, 1)))
#' above_five(c(-10, 0))
#'
#' # Leave two columns alone, and transform the third
#' x <- torch_tensor(rbind(c(0, 1, 0), c(1, 2, 3)))
#' unchanged <- distr_identity_transform()
#' distr_cat_transform(list(unchanged, above_five), dim = 2, lengths = c(2, 1))(x)
#'
#' # One transform for each row
#' distr_stack_transform(list(to_positive, unchanged), dim = 1)(x)
#'
#' # One number for each row, and not for each element
#' distr_independent_transform(to_positive, 1)$log_abs_det_jacobian(x)
#' @seealso [distr_exp_transform()] and [distr_softmax_transform()] for the parts.
#' @concept constraints and bijections
#' @name distr_compose_transform
NULL
