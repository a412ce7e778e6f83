test_that("every dtype arrives bit for bit, through both readers", {
  setup <- "
names = '''uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128
  float8_e4m3fn float8_e5m2 uint16 uint32 uint64'''.split()
state = {n: torch.arange(48, dtype=torch.uint8).view(getattr(torch, n)) for n in names}"
  path <- pytorch_file("state", setup)
  for (state in list(load_state_dict(path), torch_load(path))) {
    expect_length(state, 16L)
    for (name in names(state)) {
      expect_identical(dtype_name(state[[name]]$dtype), name)
      expect_identical(buffer_from_torch_tensor(state[[name]]), as.raw(0:47))
    }
  }
  path <- pytorch_file("torch.ones(1).to(torch.float8_e5m2fnuz)")
  expect_error(load_state_dict(path), "e5m2fnuz", class = "torch_file_unsupported")
})

test_that("unsigned tensors keep every value, in each format and in both directions", {
  setup <- "
import safetensors.torch
values = dict(uint16=[0, 2**16 - 1], uint32=[1, 2**32 - 1], uint64=[2**63 - 1, 2**64 - 1])
state = {k: torch.tensor(v, dtype=getattr(torch, k)) for k, v in values.items()}"
  safe <- withr::local_tempfile()
  pytorch(c(setup, "safetensors.torch.save_file(state, path)"), path = safe)
  for (path in c(safe, pytorch_file("state", setup), legacy_file("state", setup))) {
    x <- torch_load(path)
    expect_identical(as_array(x$uint16), c(0L, 65535L))
    expect_identical(as_array(x$uint32), c(1, 2^32 - 1))
    expect_identical(as.character(x$uint64[1]$item()), "9223372036854775807")
    expect_warning(expect_identical(as_array(x$uint64), c(2^63, 2^64)), "rounded")
  }
  expect_output(print(x$uint16), "65535.*UInt16Type")
  expect_identical(as_array(unserialize(serialize(x$uint32, NULL))), c(1, 2^32 - 1))
  back <- withr::local_tempfile()
  torch_save(x, safe)
  torch_save_pytorch(torch_load(safe), back)
  expect_true(pytorch(safe = safe, back = back, c(setup, "
all(x[k].dtype == state[k].dtype and x[k].tolist() == values[k]
  for x in (safetensors.torch.load_file(safe), torch.load(back)) for k in values)")))
  for (case in list(list(-1, "uint64"), list(2^64, "uint64"), list(2^16, "uint16"))) {
    expect_error(torch_tensor(case[[1]], dtype = case[[2]]), "cannot hold", class = "value_error")
  }
})

test_that("views, scalars and empty tensors have PyTorch's values, under each pickle protocol", {
  setup <- "
x = torch.arange(24.).reshape(2, 3, 4)
z = torch.tensor([1 + 2j, 3 - 4j])
state = dict(
  x=x, moved=x.permute(2, 0, 1)[1:, :, ::2], wide=x[1, 1, 1].expand(2, 2), one=torch.tensor(3),
  none=torch.zeros(0, 2), end=x.flatten()[24:], flag=x > 5, conj=z.conj(), neg=(z + 0).conj().imag)"
  expected <- c(setup, "{k: v.resolve_conj().resolve_neg() for k, v in state.items()}")
  for (protocol in 2:5) {
    path <- pytorch_file("state", setup, paste0("pickle_protocol=", protocol))
    expect_matches_pytorch(load_state_dict(path), expected)
  }
  state <- load_state_dict(path)
  expect_identical(names(state)[1:3], c("x", "moved", "wide"))
  state$x$zero_()
  expect_tensor(state$wide, matrix(0, 2, 2))
})

test_that("Python's values become R's", {
  setup <- "
import collections
p = nn.Parameter(torch.ones(2))
noted = torch.ones(1); noted.note = 'a'
value = dict(
  p=p, again=p, frozen=nn.Parameter(torch.ones(1), False), noted=noted, dtype=torch.half,
  plain=dict(
    none=None, flag=True, small=-3, large=2**40, negative=-2**40, real=0.1, text='\\u00e9\\u4e2d',
    bytes=b'\\x00\\xff', pair=(0.9, 0), mixed=[1, 'a', None], rows=[[1], [2]], empty={}, z=1j,
    keys={0: 'a', 10**10: 'b', (1, 2): 'c'}, set={4}, size=torch.Size([2, 3]),
    device=torch.device('cuda:1'), counts=collections.Counter([5, 5]),
    lists=collections.defaultdict(list, a=[1, 2]), metric=np.float32(0.5), step=np.int64(-7)),
  huge=-2**62 - 1)"
  for (protocol in c(2, 5)) {
    x <- load_state_dict(pytorch_file("value", setup, paste0("pickle_protocol=", protocol)))
    expect_identical(x$plain, list(
      none = NULL, flag = TRUE, small = -3L, large = 2^40, negative = -2^40, real = 0.1,
      text = "\u00e9\u4e2d", bytes = as.raw(c(0, 255)), pair = c(0.9, 0),
      mixed = list(1L, "a", NULL), rows = list(1L, 2L), empty = list(), z = 1i,
      keys = list(`0` = "a", `10000000000` = "b", `1, 2` = "c"), set = 4L, size = 2:3,
      device = "cuda:1", counts = list(`5` = 2L), lists = list(a = 1:2), metric = 0.5, step = -7L
    ))
    expect_identical(as.character(x$huge), "-4611686018427387905")
    expect_true(is_nn_parameter(x$p) && x$p$requires_grad && x$p$is_leaf)
    expect_false(x$frozen$requires_grad)
    expect_same(x$again, x$p)
    expect_tensor(x$noted, 1)
    expect_true(x$dtype == torch_float16())
  }
})

test_that("sparse, quantized and meta tensors keep their kind", {
  setup <- "
x = torch.tensor([[0, 1.5, 0], [2, 0, 0]])
state = dict(
  coo=x.to_sparse(), csr=x.to_sparse_csr(), meta=x.to('meta'),
  whole=torch.quantize_per_tensor(x, 0.5, 3, torch.qint8),
  rows=torch.quantize_per_channel(x, torch.tensor([.5, 1]), torch.tensor([0, 1]), 0, torch.quint8))"
  x <- suppressWarnings(load_state_dict(pytorch_file("state", setup)))
  for (name in c("coo", "csr", "whole", "rows")) {
    expect_tensor(x[[name]], rbind(c(0, 1.5, 0), c(2, 0, 0)))
  }
  expect_true(x$coo$is_sparse() && x$csr$is_sparse_csr() && x$rows$is_quantized())
  expect_identical(list(x$meta$device$type, x$meta$shape), list("meta", 2:3))

  outside <- "torch.sparse_coo_tensor([[5]], [1.], (2,), check_invariants=False)"
  expect_error(load_state_dict(pytorch_file(outside)), class = "torch_file_unreadable")
})

test_that("tensors that were on a GPU open on the CPU", {
  # The tag is all that tells such a file from another.
  path <- withr::local_tempfile()
  pytorch(path = path, "
    from unittest import mock
    with mock.patch('torch.serialization.location_tag', lambda storage: 'cuda:1'):
      torch.save(dict(a=torch.ones(2)), path)")
  expect_length(grepRaw("cuda:1", file_bytes(path)), 1L)
  expect_tensor(load_state_dict(path)$a, c(1, 1))
  expect_identical(torch_load(path, "meta")$a$device$type, "meta")
  if (!cuda_is_available()) expect_error(torch_load(path, NULL), class = "torch_device_error")
})

test_that("training that PyTorch began goes on here as it does there", {
  options <- c(
    SGD = "momentum=0.9", Adam = "amsgrad=True", AdamW = "", RMSprop = "momentum=0.5",
    Adagrad = "", Adadelta = "maximize=True", Adamax = "", NAdam = "", RAdam = "", Adafactor = "",
    ASGD = "lambd=0.5", Rprop = ""
  )
  for (name in names(options)) {
    path <- withr::local_tempfile()
    expected <- pytorch(path = path, sprintf("
      torch.manual_seed(1)
      model = nn.Linear(2, 3)
      optimizer = torch.optim.%s(model.parameters(), lr=0.05, %s)
      for step in range(4):
        if step == 2: torch.save(dict(model=model.state_dict(), state=optimizer.state_dict()), path)
        optimizer.zero_grad()
        model(torch.ones(2)).pow(2).sum().backward()
        optimizer.step()
      model.weight", name, options[[name]]))
    checkpoint <- load_state_dict(path)
    model <- nn_linear(2, 3)$load_state_dict(checkpoint$model)
    optimizer <- get(paste0("optim_", tolower(name)))(model$parameters, lr = 1)
    optimizer$load_state_dict(checkpoint$state)
    for (step in 1:2) {
      optimizer$zero_grad()
      model(torch_ones(2))$pow(2)$sum()$backward()
      optimizer$step()
    }
    expect_tensor(model$weight, expected$values)
  }
})

test_that("unknown classes are named and never run", {
  folder <- file.path(withr::local_tempdir(), "made")
  setup <- c(
    "import fractions, os",
    "class Maker:",
    sprintf("  def __reduce__(self): return os.mkdir, ('%s',)", folder)
  )
  path <- pytorch_file("dict(w=torch.ones(1), a=fractions.Fraction(1), m=[Maker()])", setup)
  expect_warning(
    x <- torch_load(path), "fractions.Fraction.*[.]mkdir",
    class = "torch_unknown_class_warning"
  )
  expect_identical(x[-1], list(a = NULL, m = list(NULL)))
  expect_tensor(x$w, 1)
  expect_false(file.exists(folder))
  expect_error(
    load_state_dict(pytorch_file("Maker()", setup)), "mkdir.*state_dict",
    class = "torch_file_unsupported"
  )
})

test_that("a namespace or a dict of any class becomes a named list, and a path a string", {
  setup <- "
import argparse, pathlib, types
import __main__
__main__.Settings = type('Settings', (dict,), dict(__module__='__main__'))
inner = types.SimpleNamespace(settings=__main__.Settings(w=torch.ones(1)))
args = argparse.Namespace(
  lr=0.1, sizes=[2, 3], resume=None, inner=inner, empty=argparse.Namespace(),
  data=pathlib.Path('/data/a b'), out=pathlib.Path('runs/1'))"
  for (protocol in c(2, 5)) {
    path <- pytorch_file("args", setup, paste0("pickle_protocol=", protocol))
    args <- expect_silent(load_state_dict(path))
    expect_tensor(args$inner$settings$w, 1)
    expect_identical(args[-4], list(
      lr = 0.1, sizes = 2:3, resume = NULL, empty = list(), data = "/data/a b", out = "runs/1"
    ))
  }
})

test_that("a view is checked against its storage", {
  read <- function(...) load_state_dict(checkpoint_bytes(c(view_pickle(...), opcodes("STOP"))))
  expect_tensor(read(1, c(2, 2), c(3, 1)), matrix(0, 2, 2))
  views <- list(
    list(2, c(2, 2), c(3, 1)), list(6, NULL, NULL), list(-1, 1, 1), list(5, 2, -1), list(0, -1, 1),
    list(0, 7, 1), list(0, 2, 2^62), list(0, c(2^40, 2^40), c(2^24, 1)), list(0, c(1, 1), 1),
    list(0.5, 1, 1), list(0, rep(1, 65), rep(1, 65))
  )
  for (view in views) expect_error(do.call(read, view), class = "torch_file_damaged")
  expect_error(read(0, c(2^40, 2^40), c(0, 0)), class = "torch_file_error")
})

test_that("a pickle that is invalid, endless or too deep is refused", {
  read <- function(...) load_state_dict(checkpoint_bytes(c(..., opcodes("STOP"))))
  nest <- function(depth) c(opcodes("NONE"), rep(opcodes("TUPLE1"), depth))
  expect_identical(read(nest(100)), Reduce(function(x, i) list(x), 1:100, NULL))
  put <- c(opcodes("BINPUT"), raw(1))
  get <- c(opcodes("BINGET"), raw(1))
  # Each list is shallow where it is first met, and holds the one before.
  chain <- c(opcodes("MARK", "NONE"), put, rep(c(get, opcodes("TUPLE1"), put), 200))
  for (deep in list(nest(5000), c(opcodes("EMPTY_LIST"), put, get, opcodes("APPEND")))) {
    expect_error(read(deep), "limit of 100", class = "torch_file_damaged")
  }
  expect_error(read(chain, opcodes("TUPLE")), "limit of 100", class = "torch_file_damaged")
  expect_length(read(opcodes("NONE"), rep(opcodes("DUP", "TUPLE2"), 60)), 2L)
  invalid <- list(
    raw(), raw(1), get, opcodes("TUPLE"), opcodes("NONE", "NONE", "APPEND"), opcodes("GLOBAL"),
    c(opcodes("BINBYTES8"), little_endian(2^50, 8L)), opcodes("NONE", "MARK", "POP")
  )
  for (pickle in invalid) expect_error(read(pickle), "pickle", class = "torch_file_damaged")
})
