test_that("the CTC loss matches PyTorch, counting from 0", {
  torch_manual_seed(1)
  cases <- alist(
    "F.ctc_loss(x, padded, [6, 5], [3, 2], reduction=r)" =
      nn_ctc_loss(reduction = r)(x, padded, c(6, 5), c(3, 2)),
    "F.ctc_loss(x, joined, [6, 5], [3, 2], 4, r)" =
      nn_ctc_loss(4, r)(x, joined, torch_tensor(c(6L, 5L)), c(3, 2)),
    "F.ctc_loss(x, padded, [6, 2], [3, 2], 0, r, True)" =
      nn_ctc_loss(0, r, TRUE)(x, padded, torch_tensor(c(6L, 2L)), torch_tensor(c(3L, 2L))),
    "F.ctc_loss(x[:, 0], joined[:3], [6], [3], reduction=r)" =
      nnf_ctc_loss(x[, 1, ], joined[1:3], 6, 3, reduction = r)
  )
  expect_losses_match(
    cases,
    x = nnf_log_softmax(torch_randn(6, 2, 5), 3)$requires_grad_(),
    padded = torch_tensor(rbind(c(1L, 4L, 3L), c(3L, 3L, -1L))),
    joined = torch_tensor(c(0L, 2L, 3L, 3L, 3L))
  )
})

test_that("labels outside the classes never reach libtorch", {
  x <- torch_zeros(6, 1, 3)
  expect_error(nnf_ctc_loss(x, torch_tensor(c(1L, 3L)), 6, 2), "holds 3", class = "index_error")
  expect_error(nnf_ctc_loss(x, torch_tensor(cbind(1L, -1L)), 6, 2), "-1", class = "index_error")
  expect_error(nnf_ctc_loss(x, torch_ones(2, 2), 6, 2), "`targets`", class = "value_error")
  expect_error(nnf_ctc_loss(x, torch_tensor(1L), 6, -1), "`target_lengths`", class = "value_error")
  expect_error(nnf_ctc_loss(x, torch_tensor(1L), 6, 2), class = "torch_error")
  expect_error(nnf_ctc_loss(x, torch_tensor(1L), 7, 1), class = "torch_error")
  expect_error(nnf_ctc_loss(torch_zeros(3), x, 6, 2), "`log_probs`", class = "value_error")
})

test_that("the CTC loss has the same gradients inside a transform", {
  local_torch_manual_seed(1)
  x <- nnf_log_softmax(torch_randn(6, 2, 5), 3)$requires_grad_()
  padded <- torch_tensor(rbind(c(1L, 4L, 3L), c(3L, 3L, -1L)))
  loss <- function(x, targets = padded) nnf_ctc_loss(x, targets, c(6, 5), c(3, 2))
  loss(x)$backward()
  expect_tensor(torch_grad(loss)(x), as_array(x$grad))
  each <- torch_vmap(torch_grad(loss), list(NULL, 1))
  expect_tensor(each(x, torch_stack(list(padded$abs(), padded)))[2], as_array(x$grad))
  expect_error(each(x, torch_stack(list(padded, padded$flip(1)))), "-1", class = "index_error")
})
