drawn <- function(sampler) attr(coro::as_iterator(sampler), "torch_order")

positions_of <- function(loader) lapply(coro::collect(loader), function(x) as.integer(x[[1]]))

numbered <- function(count) tensor_dataset(torch_tensor(seq_len(count)))

test_that("a seed gives PyTorch's weighted and subset draws, whatever the default device", {
  weights <- c(0, 1:30 / 7, 0)
  samplers <- list(
    torch_weighted_random_sampler(weights, 200), torch_subset_random_sampler(11:20),
    torch_weighted_random_sampler(torch_tensor(weights, "float64"), 30, replacement = FALSE)
  )
  draws <- with_torch_manual_seed(with_device(lapply(samplers, drawn), device = "meta"), seed = 3)
  expect_equal(draws, lapply(pytorch("
from torch.utils.data import *
torch.manual_seed(3)
samplers = [WeightedRandomSampler(weights, 200), SubsetRandomSampler(range(10, 20)),
            WeightedRandomSampler(weights, 30, False)]
[[i + 1 for i in sampler] for sampler in samplers]", weights = weights), unlist))
  expect_identical(lengths(draws), vapply(samplers, length, 0L))
})

test_that("there may be more weights than multinomial() takes, and of any size", {
  weights <- numeric(2^24 + 3)
  weights[2^24 + 1:2] <- c(1e308, 1e308)
  torch_manual_seed(1)
  expect_setequal(drawn(torch_weighted_random_sampler(weights, 40)), 2^24 + 1:2)
})

test_that("passes differ, and resume from the generator's state, with workers too", {
  sampler <- torch_weighted_random_sampler(1 / table(1:20))
  loader <- dataloader(numbered(20), 8, sampler = sampler)
  first <- positions_of(loader)
  saved <- torch_serialize(list(sampler, torch_get_rng_state()))
  second <- positions_of(loader)
  expect_false(identical(first, second))
  saved <- torch_load(saved)
  torch_set_rng_state(saved[[2]])
  loader <- dataloader(numbered(20), 8, sampler = saved[[1]], num_workers = 1)
  expect_identical(positions_of(loader), second)
})

test_that("a sampler's own generator is used alone, and is saved with it", {
  generator <- torch_generator()
  before <- as_array(torch_get_rng_state())
  for (sampler in list(
    torch_weighted_random_sampler(1:9, generator = generator),
    torch_weighted_random_sampler(1:9, 5, FALSE, generator),
    torch_subset_random_sampler(1:9, generator),
    torch_random_sampler(numbered(9), TRUE, 9, generator),
    torch_random_sampler(numbered(9), generator = generator)
  )) {
    copy <- torch_load(torch_serialize(sampler))
    expect_identical(drawn(copy), drawn(sampler))
  }
  expect_identical(as_array(torch_get_rng_state()), before)
})

test_that("random, sequential and batch samplers give what they are asked for", {
  torch_manual_seed(1)
  order <- drawn(torch_random_sampler(numbered(4), num_samples = 10))
  expect_identical(list(sort(order[1:4]), sort(order[5:8]), length(order)), list(1:4, 1:4, 10L))
  counts <- tabulate(drawn(torch_random_sampler(numbered(4), TRUE, 4000)))
  expect_length(counts, 4L)
  expect_gt(stats::chisq.test(counts)$p.value, 0.001)
  batches <- torch_batch_sampler(torch_sequential_sampler(numbered(5)), 2, drop_last = TRUE)
  expect_identical(positions_of(dataloader(numbered(5), batch_sampler = batches)), list(1:2, 3:4))
})

test_that("bad weights and positions are named", {
  weighted <- torch_weighted_random_sampler
  for (bad in c(NA, -1, Inf)) expect_error(weighted(c(1, bad)), "element 2", class = "value_error")
  expect_error(weighted(c(0, 0)), "above 0", class = "value_error")
  expect_error(weighted(factor(1:2)), "`weights`", class = "type_error")
  expect_error(weighted(diag(2)), "`weights`", class = "type_error")
  expect_error(weighted(c(1, 0), 2, FALSE), "only 1", class = "value_error")
  expect_error(weighted(1, generator = 1), "`generator`", class = "type_error")
  expect_error(dataloader(numbered(9), sampler = weighted(1:2)), "for each", class = "value_error")
  expect_error(torch_subset_random_sampler(0:1), "`indices`", class = "index_error")
  expect_error(torch_random_sampler(5), "`data_source`", class = "type_error")
})
