# The families that draw one number for each category. They keep the categories' weights in a
# categorical distribution.

CategoriesDistribution <- define_class(
  "torch_Categories",
  inherit = Distribution,
  public = list(
    .categorical = NULL,
    initialize = function(probs = NULL, logits = NULL, validate_args = NULL) {
      super$initialize(validate_args)
      self$.categorical <- CategoricalDistribution$new(probs, logits, validate_args)
    },
    expand = function(batch_shape) {
      copy <- self$clone()
      copy$.categorical <- self$.categorical$expand(batch_shape)
      copy
    }
  ),
  active = list(
    arg_constraints = function() category_constraints(),
    probs = function() self$.categorical$probs,
    logits = function() self$.categorical$logits,
    param_shape = function() self$.categorical$param_shape,
    batch_shape = function() self$.categorical$batch_shape,
    event_shape = function() category_count(self$.categorical)
  )
)

category_weights <- function(distribution) given_parameter(distribution$.categorical)

as_category_values <- function(distribution, value, ...) {
  value <- as_value(distribution, value, category_weights(distribution), ...)
  check_last_sizes(value$shape, distribution$event_shape, "value")
  value
}

# From categories that count from 1. A comparison needs no check of positions on a GPU.
one_hot_of <- function(distribution, categories) {
  like <- category_weights(distribution)
  labels <- aten("arange", 1L, distribution$event_shape + 1L, device = like$device)
  aten("eq", with_last_dims(categories, 1L), labels)$to(dtype = like$dtype)
}

# The sum of `counts` times `logs`, to which an impossible category adds nothing unless it occurs.
log_weight_of <- function(counts, logs) {
  is_impossible <- aten("isneginf", logs)
  terms <- counts * replace_where(logs, is_impossible, 0)
  sum_last(zero_outside(terms, is_impossible & is_above(counts, 0.5)))
}

OneHotCategoricalDistribution <- define_class(
  "torch_OneHotCategorical",
  inherit = CategoriesDistribution,
  public = list(
    has_enumerate_support = TRUE,
    sample = function(sample_shape = NULL) one_hot_of(self, self$.categorical$sample(sample_shape)),
    log_prob = function(value) {
      value <- snapped_to_whole(as_category_values(self, value))
      log_density_on(self, self$support, value, function(x) {
        log_weight_of(x, possible_logits(self$.categorical))
      })
    },
    entropy = function() self$.categorical$entropy(),
    enumerate_support = function(expand = TRUE) {
      values <- one_hot_of(self, self$.categorical$enumerate_support(expand = FALSE))
      if (check_flag(expand)) aten("expand", values, c(-1L, self$param_shape)) else values
    }
  ),
  active = list(
    support = function() distr_constraint_one_hot(),
    mean = function() self$probs,
    mode = function() one_hot_of(self, self$.categorical$mode),
    variance = function() self$probs * one_minus(self$probs)
  )
)

OneHotCategoricalStraightThroughDistribution <- define_class(
  "torch_OneHotCategoricalStraightThrough",
  inherit = OneHotCategoricalDistribution,
  public = list(
    has_rsample = TRUE,
    rsample = function(sample_shape = NULL) {
      probs <- self$probs
      self$sample(sample_shape) + (probs - without_history(probs))
    }
  )
)

counts_by_trials <- function(multinomial, sample_shape) {
  shape <- draws_shape(multinomial, sample_shape)
  trials <- multinomial$.categorical$sample(c(multinomial$total_count, sample_shape))
  trials <- aten("movedim.int", trials - 1L, 0L, -1L)
  aten("scatter_add", aten("new_zeros", trials, shape), -1L, trials, aten("ones_like", trials))
}

# Each category takes a binomial share of the trials that are left, whatever their number.
counts_by_categories <- function(multinomial, sample_shape) {
  shape <- c(sample_shape, multinomial$batch_shape)
  with_no_grad(in_double(function(probs) {
    shares <- aten("unbind.int", probs / above_zero(probs + sums_after(probs)), -1L)
    left <- aten("new_full", probs, shape, multinomial$total_count)
    counts <- lapply(shares, function(share) {
      count <- binomial_draws(left, expand_to(share, shape))
      left <<- left - count
      count
    })
    aten("stack", counts, -1L)
  }, multinomial$probs))
}

# fn(logs, ...) of the logs of the probabilities, by in_double().
of_category_logs <- function(distribution, fn, ...) {
  categorical <- distribution$.categorical
  in_double(function(given, ...) {
    if (!is.null(categorical$.probs)) {
      given <- zero_outside(log(replace_where(given, is_zero(given), 1)), is_zero(given))
    }
    fn(aten("log_softmax", given, -1L), ...)
  }, given_parameter(categorical), ...)
}

multinomial_entropy <- function(logs, count) {
  logs <- clamp_finite(logs)
  k <- enumerate_values(counting_down(count, logs), logs$shape, expand = FALSE)
  logits <- logs - log1m_exp(aten("clamp_max", logs, -torch_finfo(logs$dtype)$tiny))
  masses <- exp(binomial_log_mass(term_for(count, logs), logits, k))
  orders <- aten("sum.dim_IntList", masses * lgamma(k + 1), c(0L, -1L))
  orders - sum_last(exp(logs) * logs) * count - lgamma(count + 1)
}

MultinomialDistribution <- define_class(
  "torch_Multinomial",
  inherit = CategoriesDistribution,
  public = list(
    total_count = NULL,
    initialize = function(total_count = 1, probs = NULL, logits = NULL, validate_args = NULL) {
      self$total_count <- check_whole_number(total_count, 0, 2^53)
      super$initialize(probs, logits, validate_args)
    },
    sample = function(sample_shape = NULL) {
      sample_shape <- as_distribution_shape(sample_shape, "sample_shape")
      is_few <- self$total_count <= max(1000, 10 * self$event_shape)
      counts <- (if (is_few) counts_by_trials else counts_by_categories)(self, sample_shape)
      counts$to(dtype = category_weights(self)$dtype)
    },
    log_prob = function(value) {
      value <- as_category_values(self, value, min = 0, whole = TRUE)
      if (is_strict(self)) {
        is_excess <- is_above(sum_last(value), self$total_count)
        refuse_where(is_excess, "The counts in `value` must sum to at most `total_count`.")
      }
      log_mass <- function(logs, k) {
        lgamma(sum_last(k) + 1) - sum_last(lgamma(k + 1)) + log_weight_of(k, logs)
      }
      log_density_within(value, is_no_count(value), 0, event_dims = 1L, function(k) {
        of_category_logs(self, log_mass, k)
      })
    },
    entropy = function() {
      of_category_logs(self, function(logs) multinomial_entropy(logs, self$total_count))
    }
  ),
  active = list(
    support = function() distr_constraint_multinomial(self$total_count),
    mean = function() self$probs * self$total_count,
    variance = function() self$mean * one_minus(self$probs)
  )
)

#' One-hot and multinomial distributions
#'
#' @description
#' These draw vectors with one number for each category.
#'
#' * `distr_one_hot_categorical()` picks a category as [distr_categorical()] does. The draw has a 1
#'   in that position, and 0 in the others.
#' * `distr_one_hot_categorical_straight_through()` draws the same vectors, and also has
#'   `rsample()`. In the backward pass, such a draw is treated as if it were the vector of
#'   probabilities. That lets gradients through a discrete choice, though they are biased.
#' * `distr_multinomial()` picks `total_count` times, and counts how often each category came up.
#'   The probability of the counts `x` is `dmultinom(x, prob = probs)`. As there, `log_prob()` takes
#'   the number of trials from the sum of the counts.
#'
#' @param total_count The number of trials. It is one whole R number, which the whole batch shares.
#' @inheritParams distr_categorical
#' @return A [distribution][Distribution] whose `event_shape` is `k`. `$sample(n)` gives a tensor of
#'   shape `(n, ..., k)`, in the floating dtype of the parameter. `$log_prob()` gives one number for
#'   each vector.
#' @examplesIf torch_is_installed()
#' probs <- c(0.2, 0.3, 0.5)
#' distr_one_hot_categorical(probs = probs)$sample(2)
#'
#' votes <- distr_multinomial(10, probs = probs)
#' votes$sample(2)
#' votes$log_prob(c(2, 3, 5))
#' dmultinom(c(2, 3, 5), prob = probs, log = TRUE)
#'
#' # A hard choice, whose gradient favours the category with the largest reward
#' logits <- torch_zeros(3, requires_grad = TRUE)
#' choice <- distr_one_hot_categorical_straight_through(logits = logits)$rsample()
#' sum(choice * torch_tensor(c(0, 0, 9)))$backward()
#' logits$grad
#' @seealso [distr_categorical()], and [distr_relaxed_one_hot_categorical()] for soft choices.
#' @concept distributions
#' @export
distr_one_hot_categorical <- function(probs = NULL, logits = NULL, validate_args = NULL) {
  OneHotCategoricalDistribution$new(probs, logits, validate_args)
}

#' @rdname distr_one_hot_categorical
#' @export
distr_one_hot_categorical_straight_through <- function(probs = NULL, logits = NULL,
                                                       validate_args = NULL) {
  OneHotCategoricalStraightThroughDistribution$new(probs, logits, validate_args)
}

#' @rdname distr_one_hot_categorical
#' @export
distr_multinomial <- function(total_count = 1, probs = NULL, logits = NULL, validate_args = NULL) {
  MultinomialDistribution$new(total_count, probs, logits, validate_args)
}
