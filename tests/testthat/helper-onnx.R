# ONNX's checker and ONNX Runtime, in the reference Python.

skip_without_onnx <- function() {
  reference$has_onnx <- reference$has_onnx %||% pytorch(c(
    "from importlib.util import find_spec",
    "bool(find_spec('onnx') and find_spec('onnxruntime'))"
  ))
  skip_if_not(reference$has_onnx, "The reference Python lacks onnx or onnxruntime")
}

# Checks the file, and gives its named outputs for each list of inputs in `calls`.
run_onnx <- function(path, calls) {
  skip_without_onnx()
  pytorch(path = path, calls = lapply(unname(calls), unname), "
    import onnx, onnxruntime
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(path, options)
    def run(inputs):
      feed = {each.name: x.detach().numpy() for each, x in zip(session.get_inputs(), inputs)}
      results = zip(session.get_outputs(), session.run(None, feed))
      return {each.name: torch.from_numpy(np.array(x)) for each, x in results}
    [run(inputs) for inputs in calls]
  ")
}

# What the file declares: the sizes of its inputs and outputs, its metadata and its weights' names.
onnx_declarations <- function(path) {
  skip_without_onnx()
  pytorch(path = path, "
    import onnx
    model = onnx.load(path, load_external_data=False)
    def sizes(values):
      dims = lambda x: [d.dim_param or str(d.dim_value) for d in x.type.tensor_type.shape.dim]
      return {x.name: dims(x) for x in values}
    dict(
      inputs=sizes(model.graph.input), outputs=sizes(model.graph.output),
      metadata={each.key: each.value for each in model.metadata_props},
      weights=[each.name for each in model.graph.initializer],
      operators=[node.op_type for node in model.graph.node]
    )
  ")
}

onnx_file <- function(model, example, ..., .env = parent.frame()) {
  path <- file.path(withr::local_tempdir(.local_envir = .env), "model.onnx")
  onnx_export(model, example, path, ...)
  path
}

# How the file's results differ from those of `predict`, for each list of arguments in `calls`.
onnx_differences <- function(path, predict, calls, tolerance = 1e-4) {
  tensors <- function(x) Filter(is_torch_tensor, as.list(unlist(list(x))))
  unlist(Map(calls, run_onnx(path, lapply(calls, tensors)), f = function(arguments, results) {
    expected <- tensors(with_no_grad(do.call(predict, arguments)))
    differences(unname(expected), unname(results), tolerance, "R's result")
  }))
}

# `inputs(n, k)` gives the example for a batch of `n`, and `k` for any other free size.
expect_onnx_agrees <- function(model, inputs, ..., predict = model, tolerance = 1e-4,
                               sizes = list(c(2L, 6L), c(5L, 9L), c(1L, 4L))) {
  calls <- lapply(sizes, function(each) {
    example <- inputs(each[[1L]], each[[2L]])
    if (is.list(example)) example else list(example)
  })
  path <- onnx_file(model, calls[[1L]], ..., .env = parent.frame())
  problems <- onnx_differences(path, predict, calls[-1L], tolerance)
  expect(length(problems) == 0L, c("ONNX Runtime differs from R:", problems))
  invisible(path)
}

# The cases in onnx-cases/ have two columns:
# - rules: names in the table of rules, in which `#` stands for each of 1, 2 and 3 that exists.
# - call: code that uses the rule, on the tensors of onnx_case_inputs. `f` is the `torch_` or `nnf_`
#   function of the rule's name, and `op` its operator. `dims` is the number that `#` stands for.
read_onnx_cases <- function() {
  paths <- dir(test_path("onnx-cases"), full.names = TRUE)
  rows <- do.call(rbind, lapply(paths, utils::read.delim, colClasses = "character", quote = ""))
  cases <- Map(strsplit(rows$rules, " "), rows$call, f = function(patterns, call) {
    all <- expand.grid(dims = 1:3, rule = patterns, call = call, stringsAsFactors = FALSE)
    all <- all[all$dims == 1L | grepl("#", all$rule), ]
    all$rule <- unlist(Map(sub, "#", all$dims, all$rule))
    all[all$rule %in% names(onnx_rules) | all$rule %in% patterns, ]
  })
  do.call(rbind, cases)
}

# The dimensions written as `n` and `k` are free.
onnx_case_inputs <- alist(
  x = torch_randn(n, k, 4), y = torch_randn(n, k, 4), m = torch_randn(n, 4), v = torch_randn(n),
  unit = torch_rand(n, k, 4) * 0.9 + 0.05, mask = torch_rand(n, k, 4) > 0.5,
  whole = torch_randint(-9, 10, c(n, k, 4), dtype = "int64"),
  tokens = torch_randint(1, 5, c(n, k), dtype = "int64"),
  odd = tt(sample(rep_len(c(NaN, Inf, -Inf, 0, 1.5, -2, 3), n * k * 4)))$view(c(n, k, 4)),
  gaps = torch_randn(n, k, 4)$masked_fill(torch_rand(n, k, 4) > 0.8, NaN),
  grid = torch_randn(c(n, 4, k, c(5, 4)[seq_len(dims - 1L)])), image = torch_randn(n, 4, k, 6),
  lengths = torch_randint(1, k + 1, n, dtype = "int64")
)

onnx_case_free <- function(name) {
  if (!name %in% c("m", "v", "lengths")) c(length = if (name %in% c("grid", "image")) 3 else 2)
}

# Until `frame` exits, the result's `is_used` says whether the rule has run.
local_rule_spy <- function(name, frame = parent.frame()) {
  rules <- onnx_rules
  rule <- spy <- rules[[name]]
  seen <- list2env(list(is_used = FALSE))
  body(spy) <- bquote({
    assign("is_used", TRUE, .(seen))
    .(body(rule))
  })
  withr::defer(rules[[name]] <- rule, frame)
  rules[[name]] <- structure(spy, free = attr(rule, "free"))
  seen
}

# The operator in TorchScript code, as a trace would record it under another name.
scripted <- function(name, arguments) {
  jit_compile(sprintf("def f(x, w):\n  return torch.%s(%s)", name, arguments))$f
}

# In a case, `fixed(code)` is computed once, as a layer or a weight would be.
onnx_case_function <- function(case) {
  exports <- intersect(paste0(c("nnf_", "torch_"), case$rule), getNamespaceExports("torch"))
  scope <- list2env(parent = environment(onnx_case_function), list(
    dims = case$dims, rule = case$rule, op = function(...) aten(case$rule, ...),
    f = if (length(exports) > 0L) getExportedValue("torch", exports[[1L]])
  ))
  lifted <- function(code) {
    if (!is.call(code) || identical(code[[1L]], quote(`function`))) return(code)
    if (!identical(code[[1L]], quote(fixed))) return(as.call(lapply(code, lifted)))
    name <- paste0("fixed_", length(scope))
    scope[[name]] <- eval(code[[2L]], scope)
    if (is_nn_module(scope[[name]])) scope[[name]]$eval()
    as.name(name)
  }
  code <- lifted(str2lang(case$call))
  used <- intersect(names(onnx_case_inputs), all.names(code))
  rlang::new_function(stats::setNames(vector("list", length(used)), used), code, scope)
}

expect_onnx_case <- function(case) {
  torch_manual_seed(1)
  withr::local_seed(1)
  fn <- onnx_case_function(case)
  used <- onnx_case_inputs[names(formals(fn))]
  calls <- lapply(list(c(2, 6), c(3, 9), c(1, 5)), function(sizes) {
    lapply(used, eval, list(n = sizes[[1L]], k = sizes[[2L]]), environment(fn))
  })
  spy <- local_rule_spy(case$rule)
  problems <- tryCatch(error = conditionMessage, {
    free <- lapply(stats::setNames(nm = names(used)), onnx_case_free)
    path <- onnx_file(
      fn, calls[[1L]], free = free, min_sizes = if (!is.null(unlist(free))) c(length = 2)
    )
    c(if (!spy$is_used) "The rule was not used.", onnx_differences(path, fn, calls[-1L]))
  })
  expect(length(problems) == 0L, c(paste(case$rule, "in", case$call), problems))
}
