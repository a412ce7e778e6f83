test_that("LoRA trains as in PyTorch, leaves the base alone, and is restored from its adapters", {
  path <- test_path("..", "..", "examples", "lora.R")
  skip_if_not(file.exists(path), "The examples are not part of the built package")
  run <- new.env(parent = globalenv())
  expect_output(sys.source(path, run), "Trained 1536 values beside 17768")
  expect_lt(run$scores[["base"]], 0.4)
  expect_gt(run$scores[["restored"]], 0.95)

  state <- run$model$state_dict()
  adapters <- torch_load(run$checkpoint)
  expect_match(names(adapters), "[.]0[.](up|down)$")
  frozen <- state[setdiff(names(state), names(adapters))]
  names(frozen) <- gsub("parametrizations[.]|[.]original$", "", names(frozen))
  base <- run$base$state_dict()
  expect_setequal(names(frozen), names(base))
  expect_true(all(mapply(torch_equal, frozen[names(base)], base)))
  expect_true(torch_equal(run$restored(run$unseen), run$model(run$unseen)))

  # Rounding grows with the steps, so these are the warm-up and ten more.
  expect_matches_pytorch(
    tt(run$losses[1:20]), state = run$start$state_dict(), x = run$x - 1L, tolerance = 1e-3, c(
      "class Lora(nn.Module):",
      "    def __init__(self, rows):",
      "        super().__init__()",
      "        self.up = nn.Parameter(torch.zeros(rows, 4))",
      "        self.down = nn.Parameter(torch.zeros(4, 32))",
      "    def forward(self, weight): return weight + 2 * self.up @ self.down",
      "m = nn.ModuleDict(dict(embedding=nn.Embedding(8, 32), head=nn.Linear(32, 8), encoder=",
      "    nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 2, 64, 0, batch_first=True), 2)))",
      "m.position = nn.Parameter(torch.zeros(5, 32)); m.requires_grad_(False)",
      "adapt = nn.utils.parametrize.register_parametrization",
      "for layer in m.encoder.layers:",
      "    adapt(layer.self_attn, 'in_proj_weight', Lora(96))",
      "    adapt(layer.self_attn.out_proj, 'weight', Lora(32))",
      "m.load_state_dict(state); S = torch.optim.lr_scheduler; losses = []",
      "o = torch.optim.AdamW([p for p in m.parameters() if p.requires_grad], 0.02)",
      "warm_up = S.LinearLR(o, 0.1, total_iters=10)",
      "s = S.SequentialLR(o, [warm_up, S.CosineAnnealingLR(o, 70)], [10])",
      "for step in range(20):",
      "    scores = m.head(m.encoder(m.embedding(x) + m.position))",
      "    losses.append(F.cross_entropy(scores.flatten(0, 1), x.flip(1).flatten()))",
      "    o.zero_grad(); losses[-1].backward(); o.step(); s.step()",
      "torch.stack(losses)"
    )
  )
})
