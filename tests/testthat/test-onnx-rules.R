cases <- read_onnx_cases()

test_that("every rule has a case", {
  expect_setequal(cases$rule, names(onnx_rules))
})

for (rule in unique(cases$rule)) {
  test_that(paste0("ONNX Runtime agrees with R on `", rule, "`, at other sizes"), {
    skip_without_onnx()
    for (row in which(cases$rule == rule)) expect_onnx_case(cases[row, ])
  })
}
