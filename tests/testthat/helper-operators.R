# The cases in operator-cases/ have four columns:
# - operators: stems ("sum" is torch_sum, $sum and $sum_, where they exist) or exact names.
# - r: the arguments, which may use the tensors of operator_inputs.
# - python: PyTorch's arguments if they differ, or "= expression".
# - from_1: the results that we return as PyTorch's plus 1.

# Distinct values between 0 and 1, in no order.
scrambled <- function(shape, seed) {
  count <- prod(shape)
  torch_tensor(array(withr::with_seed(seed, sample(count)) / (count + 1), shape))
}

# No two dimensions of `x` have the same size, so the wrong one gives another shape.
operator_inputs <- alist(
  x = scrambled(2:4, 1), y = scrambled(2:4, 2), z = torch_complex(x, y),
  k = (x * 5)$to(dtype = torch_long()), j = (y * 5)$to(dtype = torch_long()), mask = x > 0.4,
  thin = scrambled(c(1, 1, 3, 1), 3), m = scrambled(3:4, 4), two_rows = scrambled(c(4, 2), 5),
  a = scrambled(c(3, 3), 6), spd = a$mm(a$t()) + torch_eye(3),
  square = scrambled(c(4, 4), 7) + torch_eye(4),
  v = scrambled(3, 8), w = scrambled(3, 9) + 1, two = torch_tensor(c(5, 7)),
  i = torch_tensor(c(3L, 1L)), index = torch_tensor(array(rep(c(2L, 2L, 1L, 1L), 4), c(2, 2, 4))),
  quantized = torch_quantize_per_tensor(torch_tensor(c(0.5, 1.5)), 0.5, 2, torch_quint8()),
  by_row = torch_quantize_per_channel(m, torch_tensor(2^-(1:3)), 1:3, 0, torch_qint8())
)

# New tensors for each case, as some operators work in place. Only those used are made.
fresh_operator_inputs <- function() {
  inputs <- new.env(parent = environment(operator_binding))
  inputs$scrambled <- scrambled
  for (name in names(operator_inputs)) {
    eval(bquote(delayedAssign(.(name), .(operator_inputs[[name]]))), inputs)
  }
  inputs
}

by_name <- function(.name, ...) call_torch_function(name = .name, ..., quiet = TRUE)

names_for_stem <- function(stem) {
  if (grepl("^(torch_|linalg_|\\$)", stem)) {
    return(stem)
  }
  stems <- paste0(stem, c("", "_"))
  found <- c(
    intersect(paste0("torch_", stems), getNamespaceExports("torch")),
    sprintf("$%s", intersect(stems, names(tensor_methods)))
  )
  if (length(found) == 0L) stop("No function or method has the stem ", stem, ".")
  found
}

# One case for each name of each row.
read_operator_cases <- function(paths = dir(test_path("operator-cases"), full.names = TRUE)) {
  rows <- lapply(paths, utils::read.delim, colClasses = "character", quote = "", fill = TRUE)
  rows <- do.call(rbind, rows)
  cases <- lapply(seq_len(nrow(rows)), function(i) {
    names <- unlist(lapply(strsplit(rows$operators[[i]], " ")[[1L]], names_for_stem))
    lapply(names, function(name) c(name = name, as.list(rows[i, ])))
  })
  dropped <- dropped_operators()
  Filter(function(case) !case$name %in% dropped, unlist(cases, recursive = FALSE))
}

# Leaves out the forms that work in place, and a method where its function has the same case.
distinct_operator_cases <- function() {
  cases <- Filter(function(case) !endsWith(case$name, "_"), read_operator_cases())
  keys <- vapply(cases, function(case) paste(sub("^(torch_|\\$)", "", case$name), case$r), "")
  cases[!duplicated(keys)]
}

case_arguments <- function(case) as.list(str2lang(paste0("list(", case$r, ")")))[-1L]

case_call <- function(case) {
  arguments <- case_arguments(case)
  if (!startsWith(case$name, "$")) {
    return(as.call(c(as.name(case$name), arguments)))
  }
  method <- call("$", call("(", arguments[[1L]]), as.name(substring(case$name, 2L)))
  as.call(c(method, arguments[-1L]))
}

run_operator_case <- function(case) {
  inputs <- fresh_operator_inputs()
  torch_manual_seed(1)
  # libtorch warns of operators that it has deprecated or calls experimental.
  suppressWarnings(eval(case_call(case), inputs))
}

case_python <- function(case) {
  arguments <- if (nzchar(case$python)) case$python else chartr("$", ".", case$r)
  callee <- sub("^\\$", "torch.Tensor.", sub("^torch_", "torch.", case$name))
  callee <- sub("(fft|special)_", "\\1.", sub("^linalg_", "torch.linalg.", callee))
  call <- sprintf("%s(%s)", callee, arguments)
  if (startsWith(arguments, "= ")) call <- substring(arguments, 3L)
  c(
    "TRUE, FALSE, NULL = True, False, None",
    "c = list = lambda *items: [*items]",
    "torch.manual_seed(1)",
    paste("result =", call),
    sprintf("from_1 = [%s]", chartr(" ", ",", case$from_1)),
    "if isinstance(result, tuple):",
    "  result = [item + 1 if n in from_1 else item for n, item in enumerate(result, 1)]",
    "elif from_1:",
    "  result = result + 1",
    "result"
  )
}

# The names of the inputs that a case uses, but for the quantized ones, which cannot be sent.
plain_inputs_of <- function(case) {
  words <- unlist(strsplit(paste(case$r, case$python), "[^[:alnum:]_]+"))
  setdiff(intersect(words, names(operator_inputs)), c("quantized", "by_row"))
}

case_differences <- function(case) {
  inputs <- mget(plain_inputs_of(case), fresh_operator_inputs())
  expected <- do.call(pytorch, c(list(case_python(case)), inputs))
  result <- run_operator_case(case)
  if (is_torch_tensor(result) && startsWith(layout_name(result), "sparse")) {
    result <- result$to_dense()
  }
  differences(result, expected, 1e-5, "The result")
}

expect_operator_case <- function(case) {
  problems <- tryCatch(case_differences(case), error = conditionMessage)
  expect(length(problems) == 0L, c(deparse1(case_call(case)), problems))
}
