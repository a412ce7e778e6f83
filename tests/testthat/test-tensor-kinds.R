# Sparse, quantized, complex and named tensors against PyTorch. Python's expressions are the names.

expect_all_like_pytorch <- function(cases, setup, inputs, ...) {
  for (code in names(cases)) {
    result <- suppressWarnings(eval(cases[[code]], c(inputs, list(...))))
    expect_matches_pytorch(result, c(setup, code), ...)
  }
}

test_that("sparse tensors compute as PyTorch's do, in every layout", {
  m <- scrambled(c(4, 4), 1)$tril(-1)
  cases <- alist(
    "(s + s).to_dense()" = (s + s)$to_dense(), "(s * 2.5).to_dense()" = (s * 2.5)$to_dense(),
    "s @ w" = s$matmul(w), "s.sin().to_dense()" = s$sin()$to_dense(),
    "s.t().to_dense()" = s$t()$to_dense(), "s.sum()" = s$sum(), "s.values()" = s$values(),
    "s.double().to_dense()" = s$double()$to_dense(), "list(s.shape)" = s$shape
  )
  w <- scrambled(c(4, 2), 2)
  for (layout in c("to_sparse", "to_sparse_csr")) {
    s <- suppressWarnings(m[[layout]]())
    expect_all_like_pytorch(cases, sprintf("s = m.%s()", layout), list(s = s), m = m, w = w)
  }
  for (layout in c("to_sparse_bsr", "to_sparse_bsc")) {
    blocks <- m[[layout]](c(2, 2))$values()
    expect_matches_pytorch(blocks, sprintf("m.%s((2, 2)).values()", layout), m = m)
  }
  expect_all_same_derivatives(m = m$requires_grad_(), w = w$requires_grad_(), alist(
    "m.to_sparse().mm(w)" = m$to_sparse()$mm(w),
    "m.to_sparse().t().to_dense() @ w" = m$to_sparse()$t()$to_dense()$mm(w)
  ))
})

test_that("quantized tensors round and compute as PyTorch's do", {
  x <- scrambled(3:4, 1) * 40 - 20
  cases <- alist(
    "q" = q, "q.int_repr()" = q$int_repr(), "q.relu()" = q$relu(), "q[1, 1:3]" = q[2, 2:3],
    "q.t().int_repr()" = q$t()$int_repr(), "q.max()" = q$max(), "q.q_scale()" = q$q_scale(),
    "torch.cat([q, q], 1)" = torch_cat(list(q, q), 2), "q.topk(2)[1] + 1" = q$topk(2)[[2]]
  )
  for (dtype in c("quint8", "qint8", "qint32")) {
    setup <- sprintf("q = torch.quantize_per_tensor(x, 0.125, 3, torch.%s)", dtype)
    q <- torch_quantize_per_tensor(x, 0.125, 3, dtype)
    expect_all_like_pytorch(cases, setup, list(q = q), x = x)
  }
})

test_that("complex tensors compute and differentiate as PyTorch's do", {
  z <- torch_complex(scrambled(c(3, 3), 1), scrambled(c(3, 3), 2))
  expect_all_like_pytorch(setup = NULL, inputs = NULL, z = z, alist(
    "z * (1 + 2j)" = z * (1 + 2i), "(1 + 2j) / z" = (1 + 2i) / z, "z ** 2" = z^2,
    "z.conj() @ z" = z$conj()$matmul(z), "z.mH" = z$mH(), "z.abs()" = abs(z), "z.exp()" = exp(z),
    "z.sum(0)" = z$sum(1), "z[1, 1:]" = z[2, 2:3], "z.imag" = z$imag,
    "torch.linalg.inv(z)" = linalg_inv(z), "z.to(torch.cdouble)" = z$to(torch_cdouble()),
    "z[0, 0].item()" = z[1, 1]$item(), "z == z.conj()" = z == z$conj()
  ))
  expect_all_same_derivatives(z = z$requires_grad_(), alist(
    "(z * z * 2j).abs()" = (z * z * 2i)$abs(), "torch.fft.fft2(z).real" = torch_fft_fft2(z)$real
  ))
})

test_that("dimension names choose dimensions and carry over as in PyTorch", {
  skip_without_named_tensors()
  x <- scrambled(2:4, 1)
  named <- suppressWarnings(x$refine_names(c("a", "b", "c")))
  cases <- alist(
    "n.sum('b')" = n$sum("b"), "n.mean(['a', 'c'])" = n$mean(c("a", "c")),
    "n.transpose('a', 'c')" = n$transpose("a", "c"), "n.softmax('b')" = n$softmax("b"),
    "n.select('b', 1)" = n$select("b", 2), "n.max('b')[1] + 1" = n$max("b")[[2]],
    "n.align_to('c', 'a', 'b')" = n$align_to(c("c", "a", "b")), "n * n" = n * n,
    "n.sum('b').align_as(n)" = n$sum("b")$align_as(n), "n.rename(a = 'd')" = n$rename(a = "d"),
    "n.flatten(['b', 'c'], 'd')" = n$flatten(c("b", "c"), out_dim = "d"),
    "torch.cat([n, n], 'b')" = torch_cat(list(n, n), "b"), "n[0]" = n[1]
  )
  for (code in names(cases)) {
    result <- eval(cases[[code]], list(n = named))
    python <- sprintf("n = x.refine_names(*'abc'); r = %s; [r.names, r.rename(None)]", code)
    expect_matches_pytorch(list(result$names, result), python, x = x)
  }
})
