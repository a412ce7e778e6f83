repository_file <- function(path) test_path("..", "..", path)

# The generator's functions, and the table as `entries`.
load_generator <- function() {
  skip_if_not(file.exists(repository_file("tools/operators.tsv")), "Not in the repository")
  generator <- new.env()
  sys.source(repository_file("tools/operator-table.R"), generator)
  sys.source(repository_file("tools/generate-operators"), generator)
  generator$entries <- generator$read_operator_table(repository_file("tools/operators.tsv"))
  generator
}

problems_in_rows <- function(...) {
  generator <- load_generator()
  path <- withr::local_tempfile(lines = c("operator\tnames\troles\tresults\tformals\trenamed", ...))
  generator$table_problems(generator$read_operator_table(path), operator_schemas)
}

test_that("the table classifies every integer argument, index argument and index result", {
  skip_without_named_tensors()
  generator <- load_generator()
  expect_identical(generator$table_problems(generator$entries, operator_schemas), character())
})

test_that("an incomplete or mistaken row is reported", {
  expect_identical(problems_in_rows("gather\t$gather\tdim=dim index=position"), character())
  expect_match(problems_in_rows("gather\t$gather\tindex=position"), "`dim` has no role")
  expect_match(problems_in_rows("gather\t$gather\tdim=dim"), "`index` has no role")
  expect_match(problems_in_rows("flip\t$flip"), "`dims` has no role")
  expect_match(problems_in_rows("argmax\t$argmax\tdim=dim"), "result 1 has no role")
  expect_match(problems_in_rows("sort\t$sort\tdim=dim"), "result 2 has no role")
  expect_match(problems_in_rows("flip\t$flip\tdims=dim dim=dim"), "no overload has `dim`")
  expect_match(problems_in_rows("flip\t$flip\tdims=axis"), "`axis` is not a role")
  expect_match(problems_in_rows("abs\t$abs $abs"), "listed twice")
  expect_error(problems_in_rows("abs.other\t$abs"), "no operator abs.other")
})

test_that("the generated files are up to date", {
  skip_if_not(startsWith(.Call(ffi_backend_version), "2.6."), "They come from libtorch 2.6")
  generator <- load_generator()
  files <- generator$generate_operators(generator$entries, operator_schemas)
  expect_setequal(basename(names(files)), dir(repository_file("R"), "^operator-generated"))
  for (path in names(files)) {
    expect_identical(readLines(repository_file(path)), files[[path]], label = path)
  }
})

test_that("every name in the table exists and has a case", {
  names <- names(load_generator()$entries)
  existing <- c(getNamespaceExports("torch"), paste0("$", names(tensor_methods)))
  expect_identical(setdiff(names, existing), character())
  # These return no tensor that PyTorch can send, or change state: the other files test them.
  tested_apart <- c(
    "$align_as", "$align_to", "$refine_names", "$rename", "$rename_", "$set_data", "$retain_grad",
    "$qscheme", "torch_promote_types", "torch_result_type", "$to_mkldnn", "$to_sparse_bsc",
    "$to_sparse_bsr", "$to_padded_tensor"
  )
  need_cuda <- c("$pin_memory", "$record_stream")
  with_case <- vapply(read_operator_cases(), `[[`, "", "name")
  excused <- c(tested_apart, need_cuda, dropped_operators())
  expect_identical(setdiff(names, c(with_case, excused)), character())
})

test_that("integer tensors that come from floating input are classified", {
  entries <- load_generator()$entries
  is_integer_tensor <- function(x) is_torch_tensor(x) && grepl("^int", dtype_name(x$dtype))
  checked <- 0L
  for (case in read_operator_cases()) {
    first <- eval(case_arguments(case)[[1L]], fresh_operator_inputs())
    if (is.null(entries[[case$name]]) || !is_torch_tensor(first) || is_integer_tensor(first)) next
    # `as_list` repeats the operator's one result for each dimension.
    if (nzchar(case$from_1) && case$from_1 != "2") next
    integers <- which(vapply(c(run_operator_case(case)), is_integer_tensor, NA))
    if (length(integers) == 0L) next
    expect_identical(
      setdiff(as.character(integers), names(entries[[case$name]]$results)), character(),
      label = case$name
    )
    checked <- checked + 1L
  }
  expect_gt(checked, 50L)
})

test_that("every operator that PyTorch documents as a function is exported", {
  skip_if_not(startsWith(.Call(ffi_backend_version), "2.6."), "Later releases document more")
  documented <- pytorch(c(
    "spaces = {'torch_': torch, 'torch_fft_': torch.fft, 'torch_special_': torch.special,",
    "          'linalg_': torch.linalg}",
    "[prefix + name for prefix, space in spaces.items() for name, f in vars(space).items()",
    " if name[0] != '_' and callable(f) and f.__doc__ and not name.endswith('_copy')",
    " and not (space is torch and hasattr(F, name))]"
  ))
  operators <- sub("^aten::", "", operator_names())
  documented <- documented[sub("^torch_", "", documented) %in% operators]
  expect_gt(length(documented), 450L)
  # A mapped file can crash R when it shrinks, and each compressed layout has its own function.
  left_out <- c("torch_from_file", "torch_sparse_compressed_tensor")
  expect_identical(setdiff(documented, c(getNamespaceExports("torch"), left_out)), character())
})
