positions_of <- function(sampler) unlist(coro::collect(sampler))

test_that("each rank's share in each epoch is PyTorch's", {
  cases <- expand.grid(size = c(2L, 10L), shuffle = c(TRUE, FALSE), drop_last = c(TRUE, FALSE))
  for (i in seq_len(nrow(cases))) {
    case <- cases[i, ]
    ours <- lapply(0:4, function(rank) {
      ds <- tensor_dataset(torch_zeros(case$size))
      shares <- torch_distributed_sampler(ds, case$shuffle, 7, case$drop_last, rank, 5 + i %% 2)
      c(length(shares), positions_of(shares), positions_of(shares))
    })
    theirs <- pytorch(
      "
found = []
for rank in range(5):
    shares = torch.utils.data.DistributedSampler(range(size), world, rank, shuffle, 7, drop_last)
    found.append(len(shares))
    for epoch in range(2):
        shares.set_epoch(epoch)
        found.extend(position + 1 for position in shares)
found
",
      size = case$size, world = 5L + i %% 2L, shuffle = case$shuffle, drop_last = case$drop_last
    )
    expect_equal(unlist(ours), unlist(theirs), label = paste("case", i))
  }
})

test_that("a pass of a loader is one epoch, which can be set, and draws no random numbers", {
  ds <- tensor_dataset(torch_tensor(1:20))
  shares <- torch_distributed_sampler(ds, rank = 1, world_size = 2)
  loader <- dataloader(ds, batch_size = 4, sampler = shares)
  state <- torch_get_rng_state()
  pass <- function() as.integer(torch_cat(unlist(coro::collect(loader))))
  first <- pass()
  for (batch in enumerate(loader)) batch[[1L]]
  third <- pass()
  expect_length(loader, 3)
  expect_false(identical(first, third))
  expect_identical(positions_of(shares$set_epoch(3)), third)
  expect_true(torch_equal(torch_get_rng_state(), state))
})

test_that("bad arguments are named", {
  ds <- tensor_dataset(torch_zeros(4))
  expect_error(torch_distributed_sampler(1:4), "`dataset`", class = "type_error")
  expect_error(torch_distributed_sampler(ds, rank = 2, world_size = 2), "`rank`")
  expect_error(torch_distributed_sampler(ds)$set_epoch(0), "`epoch`", class = "value_error")
})
