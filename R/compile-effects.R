# The functions of other packages whose effects a recording cannot see, or cannot place.

# These packages' code is not read. Each pattern gives the functions that reach files, the clock,
# graphics, the seed, compiled code, or variables by a computed name.
unread_packages <- c(
  base = paste0(
    "^(Sys\\.|sys\\.(function|frames?|source)$|file($|\\.[^p])|dir($|\\.)|list\\.(files|dirs)$|",
    "read|write|save|load$|system|unlink$|scan$|source$|dput$|dget$|dump$|url$|gzfile$|tempfile$|",
    "sink$|stderr$|stdin$|date$|proc\\.time$|gc$|browser$|options$|getOption$|[gs]etwd$|plot$|",
    "m?get0?$|dynGet$|exists$|assign$|delayedAssign$|makeActiveBinding$|rm$|remove$|ls$|attach$|",
    "eval|parent\\.(frame|env)$|environment$|globalenv$|as\\.environment$|topenv$|set\\.seed$|",
    "RNGkind$|(un)?serialize$|pipe$|socket|\\.(Call|External2?|C|Fortran|Internal)$)"
  ),
  utils = "^(read|write|download|.*ProgressBar$|View$|data$|menu$|ask|get[AFS]|assignIn|file)",
  stats = "plot$|^(heatmap|qq(norm|line)|p?acf)$",
  tools = "^(md5sum|list_files)",
  rlang = "^(eval_|env_|caller_env$|current_env$|global_env$|peek_option)",
  withr = "preserve_seed|file$|_dir$|connection|sink",
  checkmate = "[Ff]ile|[Dd]irectory|[Aa]ccess",
  cli = "progress|spinner|ticking",
  data.table = "^(?!(first|last)$)",
  torch = paste0(
    "^(torch_(load|save|serialize|free|memory|reset_peak|profil|distributed)|load_state_dict$|",
    "jit_|dataloader|enumerate$|cuda_(memory|empty_cache|dump|record)|buffer_from)"
  ),
  graphics = "", grDevices = "", grid = "", parallel = "", tcltk = "",
  methods = NA, R6 = NA, magrittr = NA, purrr = NA, zeallot = NA, glue = NA, vctrs = NA,
  tibble = NA, bit64 = NA
)

# The name of `env` if it is the namespace of such a package, else NULL.
unread_package_at <- function(env) {
  name <- if (isNamespace(env)) environmentName(env)
  if (isTRUE(name %in% names(unread_packages)) && identical(env, asNamespace(name))) name
}

unread_package_of <- function(fn) {
  if (is.primitive(fn)) "base" else unread_package_at(environment(fn))
}

# The function's own name, if it is one of those. `name` is the one under which it was found.
unseen_effect_of <- function(fn, package, name) {
  pattern <- unread_packages[[package]]
  home <- asNamespace(package)
  is_it <- function(name) identical(home[[name]], fn)
  if (!is.na(pattern)) {
    names <- if (nzchar(name) && is_it(name)) name else getNamespaceExports(home)
    Find(is_it, grep(pattern, names, value = TRUE, perl = TRUE))
  }
}

# A recording notices these by their effects. The names only help to say where they came from.
printing_functions <- c("print", "cat", "str", "show", "cat_line")
random_functions <- c("sample", "sample.int", "jitter", "simulate", paste0("r", c(
  "unif", "norm", "binom", "exp", "pois", "gamma", "beta", "t", "chisq", "cauchy", "geom", "lnorm",
  "logis", "multinom", "nbinom", "weibull"
)))
