compiled <- function(...) jit_compile(c(...))$f

test_that("compiled functions branch, loop, call each other and have defaults", {
  code <- jit_compile("
    def halve(x):
      return x / 2

    def shrink(x, limit: float = 1.0):
      steps = 0
      while bool(x.max() > limit):
        x = halve(x)
        steps += 1
      return x, steps
  ")
  expect_named(code, c("halve", "shrink"))
  expect_identical(code$shrink(tt(40))[[2]], 6L)
  expect_tensor(code$shrink(limit = 10L, tt(40))[[1]], 10)
  expect_output(print(code), "shrink(Tensor x, float limit=1.)", fixed = TRUE)
  expect_error(code$grow, "halve, shrink", class = "value_error")

  path <- withr::local_tempfile()
  jit_save(code$shrink, path)
  expect_matches_pytorch(code$shrink(tt(3)), "torch.jit.load(path)(x)", path = path, x = tt(3))
  expect_identical(unserialize(serialize(code, NULL))$shrink(tt(40))[[2]], 6L)
})

test_that("each type passes in and out", {
  cases <- list(
    list("int", 2, 2L), list("int", 2^40, 2^40), list("float", 2L, 2), list("bool", TRUE),
    list("str", "\u00e9"), list("complex", 1i), list("Optional[int]", NULL),
    list("Optional[int]", jit_scalar(1L), 1L), list("List[int]", c(1, 2), 1:2),
    list("List[int]", 3L), list("List[float]", c(0.5, 2)), list("List[bool]", c(TRUE, FALSE)),
    list("List[str]", c("a", "b")), list("List[int]", integer(), list()),
    list("List[List[int]]", list(1:2, 3L)), list("Tuple[int, str]", list(1L, "a")),
    list("Tuple[int, int]", jit_tuple(list(1, 2)), list(1L, 2L)),
    list("Dict[str, float]", list(b = 1, a = 2)), list("Dict[int, str]", list(`7` = "a")),
    list("Dict[str, int]", list()), list("Union[int, float]", 2), list("Any", list(1L, "a")),
    list("Device", torch_device("cpu"))
  )
  for (case in cases) {
    same <- compiled(sprintf("def f(x: %s):", case[[1]]), "  return x")
    expect_equal(same(case[[2]]), case[[length(case)]], label = case[[1]])
    expect_type(same(case[[2]]), typeof(case[[length(case)]]))
  }
  cast <- compiled("def f(x, dtype: int):", "  return x.to(dtype)")
  expect_tensor(cast(tt(1), torch_double()), 1, "float64")
})

test_that("wrong source, wrong arguments and raised exceptions are classed errors", {
  expect_error(jit_compile("def f(x):\n  return y"), "undefined value y", class = "value_error")
  expect_error(jit_compile("def f(:"), "not valid TorchScript", class = "value_error")
  expect_error(jit_compile(1), "`source`", class = "type_error")
  count <- compiled("def f(n: int):", "  assert n > 0, 'too few'", "  return n")
  expect_error(count(0), "too few", class = "runtime_error")
  for (wrong in list(1.5, "a", 1:2, NULL, tt(1), list(), mean, matrix(1), raw(1), globalenv())) {
    expect_error(count(wrong), class = "type_error")
  }
  expect_error(count(NA_integer_), "NA", class = "value_error")
  expect_error(count(1, 2), "too many", class = "type_error")
  expect_error(count(m = 1), "no argument `m`", class = "type_error")
  expect_error(count(n = 1, n = 2), "twice", class = "type_error")
  expect_error(count(Reduce(function(x, i) list(x), 1:1000, 1)), "nested", class = "value_error")
  expect_error(jit_tuple(1), class = "type_error")
  expect_error(jit_scalar(1:2), class = "type_error")
})

test_that("jit_ops calls the interpreter's operators, counting from 0", {
  x <- torch_randn(2, 3)
  aten <- jit_ops$aten
  expect_matches_pytorch(
    list(
      aten$matmul(x, x$t()), aten$sum(x, 0), aten$sum(x, dtype = torch_double()), aten$max(x, 1L),
      aten$add(x, 2, alpha = 3), aten$cat(list(x, x), 1), aten$size(x), aten$add(1L, 2L),
      aten$len(c("a", "b")), aten$avg_pool2d(x$unsqueeze(1), 2)
    ),
    c(
      "[x @ x.t(), x.sum(0), x.sum(dtype=torch.float64), list(x.max(1)), x + 6,",
      " torch.cat([x, x], 1), [2, 3], 3, 2, F.avg_pool2d(x[None], 2)]"
    ),
    x = x
  )
  expect_true(all(c("aten", "prim") %in% names(jit_ops)))
  expect_true("relu" %in% names(aten))
  expect_output(print(aten$relu), "aten::relu(Tensor self) -> Tensor", fixed = TRUE)
  expect_error(aten$levitate, "no operator", class = "value_error")
  expect_error(aten$relu("x"), "`self` must have", class = "type_error")
  expect_error(aten$ones(2, dtype = 1000L), "no dtype", class = "value_error")
  expect_general_trace(function(x) aten$relu(x), list(x), list(torch_randn(4)))
})
