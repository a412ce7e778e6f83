#' Uniform and standard normal random numbers
#'
#' @description
#' These make a tensor of independent random numbers.
#'
#' * `torch_rand()` draws uniformly between 0 and 1, like [stats::runif()]. It can give 0, but
#'   never 1.
#' * `torch_randn()` draws from the normal distribution with mean 0 and standard deviation 1, like
#'   [stats::rnorm()].
#' * `torch_rand_like()` and `torch_randn_like()` do the same, but take the shape, the dtype and
#'   the device from another tensor.
#'
#' Call [torch_manual_seed()] to get the same numbers again. `set.seed()` has no effect on them.
#'
#' @param dtype A floating or complex [dtype][torch_dtype]. `NULL` is the
#'   [default dtype][torch_set_default_dtype()], which is normally float32. In a `_like` function it
#'   is the dtype of `input`, so give `dtype` if `input` holds integers.
#' @inheritParams torch_zeros
#' @return A new tensor with the given shape, or with that of `input`.
#' @examplesIf torch_is_installed()
#' torch_manual_seed(1)
#' torch_rand(2, 3)
#' torch_randn(4)
#'
#' # Uniform between -5 and 5
#' 10 * torch_rand(3) - 5
#'
#' # Add a little noise to each element
#' x <- torch_tensor(c(10, 20, 30))
#' x + 0.1 * torch_randn_like(x)
#'
#' # Keep each element with probability 0.8
#' x * (torch_rand_like(x) < 0.8)
#' @seealso [torch_normal()] for other means and spreads, [torch_randint()] for whole numbers, and
#'   [tensor_random_fill] for more distributions and for draws from your own generator.
#' @concept random numbers
#' @name torch_rand
NULL

#' Random whole numbers
#'
#' @description
#' `torch_randint()` draws whole numbers from `low` to `high - 1`, each with the same chance. So
#' `high` itself is never drawn. In R this is `sample(low:(high - 1), n, replace = TRUE)`.
#'
#' `torch_randint_like()` does the same, but takes the shape, the dtype and the device from another
#' tensor.
#'
#' @param low The smallest number that can be drawn. It is 0 if you leave it out, and you must then
#'   name the arguments that follow.
#' @param high One more than the largest number that can be drawn.
#' @param generator A [torch_generator()] to draw from, or `NULL` for the one that
#'   [torch_manual_seed()] seeds.
#' @param dtype The [dtype][torch_dtype] of the result. Give `torch_long()` for indices and class
#'   labels. Give it also for numbers above `2^24`, which float32 cannot all hold.
#' @param memory_format Not used.
#' @inheritParams torch_zeros
#' @return A new tensor of shape `size`, or with the shape of `input`. Although the values are
#'   whole, `torch_randint()` gives the [default dtype][torch_set_default_dtype()], normally
#'   float32, unless you give `dtype`. `torch_randint_like()` gives the dtype of `input`.
#' @examplesIf torch_is_installed()
#' # Five throws of a die
#' throws <- torch_randint(1, 7, size = 5, dtype = torch_long())
#' throws
#'
#' # Zeros and ones
#' torch_randint(high = 2, size = c(2, 3))
#'
#' torch_randint_like(throws, 10, 20)
#' @seealso [torch_randperm()] to draw without repeats, and [torch_multinomial()] for unequal
#'   chances.
#' @concept random numbers
#' @name torch_randint
NULL

#' A random permutation
#'
#' `torch_randperm()` gives the numbers from 0 to `n - 1` in random order, like `sample(n) - 1`.
#' **They start at 0**, so add `1L` before you use them as an index.
#'
#' @param n How many numbers to shuffle.
#' @param dtype The [dtype][torch_dtype] of the result.
#' @inheritParams torch_eye
#' @return A tensor with one dimension of size `n`. It is int64 unless you give `dtype`.
#' @examplesIf torch_is_installed()
#' torch_randperm(5)
#'
#' # Shuffle the rows of a matrix. With 1L, not 1, the positions stay integers.
#' x <- torch_tensor(rbind(c(1, 10), c(2, 20), c(3, 30)))
#' x[torch_randperm(3) + 1L, ]
#' @seealso [torch_manual_seed()] to get the same order again.
#' @concept random numbers
#' @name torch_randperm
NULL

#' Normal random numbers with a given mean and spread
#'
#' @description
#' `torch_normal()` draws from normal distributions, like [stats::rnorm()]. There are two ways to
#' call it:
#'
#' * Give single numbers as `mean` and `std`, and the shape as `size`. All elements then come from
#'   the same distribution.
#' * Give a tensor as `mean`, as `std` or as both, and leave out `size`. Each element then has a
#'   distribution of its own.
#'
#' @details
#' The gradient of a draw with respect to `mean` and `std` is zero. If you want to learn them,
#' write `mean + std * torch_randn_like(mean)` instead.
#'
#' @param mean The mean: a number or a floating tensor. It is 0 if you leave it out.
#' @param std The standard deviation: a number or a floating tensor. It must not be negative, and
#'   is 1 if you leave it out.
#' @param size The shape of the result. Give it only if `mean` and `std` are both single numbers.
#' @param ... Any of `dtype`, `layout`, `device` and `requires_grad`, as in [torch_randn()]. They
#'   can be given only together with `size`.
#' @inheritParams torch_randint
#' @return With `size`, a tensor of that shape, in the [default dtype][torch_set_default_dtype()]
#'   unless you give another. Otherwise a floating tensor with the shape that `mean` and `std`
#'   [broadcast][torch_operators] to.
#' @examplesIf torch_is_installed()
#' torch_normal(100, 15, size = c(2, 3))
#'
#' # One draw around each mean
#' torch_normal(torch_tensor(c(0, 10, 100)), std = 0.1)
#' @seealso [torch_randn()] for the standard normal, and [distr_normal()] for densities.
#' @concept random numbers
#' @name torch_normal
NULL

#' Random coin flips and counts
#'
#' @description
#' These make one independent draw for each element of a tensor.
#'
#' * `torch_bernoulli()` draws 1 with the probability that the element gives, and otherwise 0. It
#'   is `rbinom(length(self), 1, self)`.
#' * `self$bernoulli_()` overwrites a tensor in place with such draws. It takes the probability from
#'   `p`, never from the tensor.
#' * `torch_poisson()` draws a count from the Poisson distribution whose mean is the element. It is
#'   `rpois(length(self), self)`.
#'
#' @param self A floating tensor. For `torch_bernoulli()` it holds probabilities from 0 to 1, and
#'   for `torch_poisson()` means of 0 or more. Where `p` is used, the values of `self` are ignored,
#'   and it may also be an integer or bool tensor.
#' @param p The probability of a 1: a number, or a tensor that broadcasts to the shape of `self`.
#'   Leave it out of `torch_bernoulli()` to use the values of `self`.
#' @inheritParams torch_randint
#' @return A tensor with the shape and dtype of `self`. `$bernoulli_()` returns `self`.
#' @examplesIf torch_is_installed()
#' torch_bernoulli(torch_tensor(c(0, 0.5, 0.5, 1)))
#'
#' # A mask in which about 80% of the elements are 1
#' torch_empty(2, 5)$bernoulli_(0.8)
#'
#' torch_poisson(torch_tensor(c(0, 3, 100)))
#' @seealso [distr_bernoulli()] and [distr_poisson()] for the probabilities of outcomes.
#' @concept random numbers
#' @name torch_bernoulli
#' @members torch_bernoulli torch_poisson $bernoulli $bernoulli_
NULL

#' Draw positions with given weights
#'
#' `torch_multinomial()` draws positions in a vector of weights. The chance of each position is its
#' weight divided by the sum of the weights. In R this is
#' `sample(length(self), num_samples, replacement, prob = self)`. It gives the positions drawn, not
#' the counts that [stats::rmultinom()] gives.
#'
#' @param self A floating vector of weights, or a matrix with one set of weights in each row. They
#'   must be finite and not negative, and each set needs one above 0. They need not add up to 1.
#' @param num_samples How many positions to draw from each set.
#' @param replacement If `TRUE`, a position can be drawn more than once. If `FALSE`, `num_samples`
#'   must be at most the number of weights above 0 in each set.
#' @inheritParams torch_randint
#' @return An int64 tensor of positions, counted from 1. Its shape is `(num_samples)` for a vector,
#'   and `(nrow(self), num_samples)` for a matrix.
#' @examplesIf torch_is_installed()
#' # Position 3 is nine times as likely as position 1
#' weights <- torch_tensor(c(1, 0, 9))
#' torch_multinomial(weights, 8, replacement = TRUE)
#'
#' # Pick one class for each row of scores
#' scores <- torch_tensor(rbind(c(5, 0, 0), c(0, 0, 5)))
#' scores$softmax(dim = 2)$multinomial(1)
#' @seealso [torch_randint()] for equal chances, and [distr_categorical()].
#' @concept random numbers
#' @name torch_multinomial
#' @members torch_multinomial $multinomial
NULL

#' Fill a tensor with random numbers
#'
#' @description
#' These methods overwrite every element of a tensor, in place, with an independent draw.
#'
#' | Method | Draws | Like R's |
#' |---|---|---|
#' | `x$uniform_()` | Uniform numbers | `runif(n, from, to)` |
#' | `x$normal_()` | Normal numbers | `rnorm(n, mean, std)` |
#' | `x$log_normal_()` | Numbers whose logarithm is normal | `rlnorm(n, mean, std)` |
#' | `x$exponential_()` | Waiting times with mean `1 / lambd` | `rexp(n, lambd)` |
#' | `x$cauchy_()` | Cauchy numbers | `rcauchy(n, median, sigma)` |
#' | `x$geometric_()` | Trials up to the first success | `rgeom(n, p) + 1` |
#' | `x$random_()` | Whole numbers | `floor(runif(n, from, to))` |
#'
#' @details
#' `$random_()` takes both `from` and `to`, or `to` alone by name, or neither. A `from` that is left
#' out is 0. If `to` is left out or `NULL`, the draws reach the largest value of an integer dtype.
#' In a floating dtype they go as far as it holds every whole number, which is `2^24` for float32.
#'
#' To fill a tensor that requires a gradient, call the method inside [with_no_grad()].
#'
#' @param self A floating tensor. `$geometric_()` and `$random_()` also fill an integer tensor.
#' @param from,to The range. It includes `from`, but not `to`.
#' @param mean,std The mean and the standard deviation. In `$log_normal_()` they are those of the
#'   logarithm, and their defaults differ from those of `rlnorm()`.
#' @param lambd The rate, above 0.
#' @param median The centre of the distribution.
#' @param sigma The scale, above 0. Half of the draws lie within `sigma` of `median`.
#' @param p The probability that a trial succeeds, between 0 and 1.
#' @inheritParams torch_randint
#' @return `self`, with new values and the same shape and dtype.
#' @examplesIf torch_is_installed()
#' x <- torch_empty(4)
#' x$uniform_(-1, 1)
#' x$normal_(mean = 100, std = 15)
#' x$log_normal_(mean = 0, std = 1)
#' x$exponential_(lambd = 2)
#' x$cauchy_()
#'
#' whole <- torch_empty(4, dtype = torch_long())
#' whole$random_(1, 7) # Throws of a die
#' whole$geometric_(1 / 6) # How many throws it takes to get a six
#' @seealso [torch_rand()] to make a new tensor, and [nn_init_uniform_()] for a layer's weights.
#' @concept random numbers
#' @name tensor_random_fill
#' @members $uniform_ $normal_ $log_normal_ $exponential_ $cauchy_ $geometric_ $random_
NULL
