test_on_gpu("random programs are replayed, and give what they give eagerly", {
  skip_on_real_gpu("sums in the same order at each call")
  expect_identical(random_program_failures(101:125, "cuda"), character())
})
