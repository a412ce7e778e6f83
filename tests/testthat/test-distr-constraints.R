test_that("constraints accept what PyTorch's do", {
  inputs <- constraint_inputs()
  expect_matches_pytorch(
    constraint_results(inputs), inputs = inputs, cases = lapply(constraint_cases, names), c(
      "scope = dict(vars(torch.distributions.constraints), b=inputs['b'])",
      "facts = lambda c, x: [c.check(x), c.event_dim, c.is_discrete]",
      "{kind: [facts(eval(c, scope), inputs[kind]) for c in cases[kind]] for kind in cases}"
    )
  )
})

test_that("each matrix of a batch is judged by itself, and pieces of an event together", {
  matrices <- torch_stack(lapply(list(diag(c(1, -1)), cbind(1:0, 2), diag(c(1, NaN)), diag(2)), tt))
  for (constraint in lapply(constraint_cases$symmetric, eval)) {
    expect_tensor(constraint$check(matrices), c(FALSE, FALSE, FALSE, TRUE))
    expect_tensor(constraint$check(matrix(1, 2, 3)), FALSE)
  }
  expect_tensor(distr_constraint_positive_semidefinite()$check(tcrossprod(1:3 / 7)), TRUE)
  parts <- list(distr_constraint_simplex(), distr_constraint_positive())
  both <- distr_constraint_cat(parts, -1, 2:1)
  expect_tensor(both$check(rbind(c(0.5, 0.5, 1), c(0.5, 0.5, 0), 1)), c(TRUE, FALSE, FALSE))
})

test_that("a constraint of one's own is checked, printed, mapped onto and saved", {
  rising <- distr_transform(
    function(x) exp(x)$cumsum(-1), function(y) log(y$diff(prepend = y[.., 1:1] * 0)),
    function(x, y) x$sum(-1), distr_constraint_real_vector()
  )
  ordered <- distr_constraint(
    function(value) (value$diff() > 0)$all(-1),
    event_dim = 1, biject_to = rising, name = "ordered"
  )
  copy <- unserialize(serialize(ordered, NULL))
  expect_tensor(copy$check(rbind(1:3, 3:1)), c(TRUE, FALSE))
  expect_tensor(distr_transform_to(copy)(c(0, 0, 0)), 1:3)
  rows <- distr_constraint_independent(ordered, 1)
  expect_output(print(rows), "independent(ordered(), 1)", fixed = TRUE)
  expect_true(distr_constraint_is_dependent(distr_uniform(0, 1)$arg_constraints$low))
  expect_false(distr_constraint_is_dependent(ordered))
})

test_that("bad constraints and values are named", {
  real <- distr_constraint_real()
  expect_refusals(
    "torch_error",
    distr_constraint_interval(1, 0) ~ "`upper_bound`",
    distr_constraint_less_than(NA) ~ "`upper_bound`",
    distr_constraint_simplex()$check(torch_scalar_tensor(1)) ~ "at least 1 dimension",
    distr_constraint_dependent()$check(1) ~ "cannot be checked", real$check("a") ~ "`value`",
    distr_constraint_cat(list(real, 1)) ~ "cseq", distr_constraint_stack(list(real), 0) ~ "`dim`",
    distr_constraint_cat(list(real), 1, 1:2) ~ "`lengths`",
    distr_constraint_stack(list(real))$check(1:2) ~ "size 1 along `dim`",
    distr_constraint(identity)$check(1) ~ "boolean",
    distr_biject_to(distr_constraint_interval(0, c(1, Inf))) ~ "must be finite",
    distr_biject_to(distr_constraint_less_than(tt(Inf))) ~ "must be finite",
    distr_biject_to(distr_constraint_boolean()) ~ "discrete", distr_transform_to(1) ~ "`constraint`"
  )
})

test_on_gpu("constraints are checked on the GPU", {
  masks <- function(device) {
    lapply(do.call(c, constraint_results(constraint_inputs(device))), `[[`, 1)
  }
  expect_same_as_on_cpu(masks("cuda"), masks("cpu"), "cuda:0")
})
