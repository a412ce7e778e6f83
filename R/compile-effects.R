# The functions of other packages whose effects a recording cannot see, or cannot place.

# These packages' code is not read. Each pattern gives the functions that reach files, the clock,
# compiled code, or variables by a computed name.
unread_packages <- c(
  base = paste0(
    "^(Sys\\.|sys\\.(function|frames?|source)$|file($|\\.[^p])|dir($|\\.)|list\\.(files|dirs)$|",
    "read|write|save|load$|system|unlink$|scan$|source$|dput$|dget$|dump$|url$|gzfile$|tempfile$|",
    "sink$|stderr$|stdin$|date$|proc\\.time$|gc$|browser$|options$|getOption$|[gs]etwd$|",
    "m?get0?$|dynGet$|exists$|assign$|delayedAssign$|makeActiveBinding$|rm$|remove$|ls$|attach$|",
    "eval|parent\\.frame$|environment$|globalenv$|as\\.environment$|standardGeneric$|",
    "\\.(Call|External2?|C|Fortran|Internal)$)"
  ),
  utils = "^(read|write|download|.*ProgressBar$|View$|data$|menu$|getFromNamespace$|assignIn)",
  rlang = "^(eval_|env_|caller_env$|current_env$|global_env$|peek_option)",
  torch = paste0(
    "^(torch_(load|save|serialize|free|memory|reset_peak|profil|distributed)|load_state_dict$|",
    "jit_|dataloader|enumerate$|cuda_(memory|empty_cache|dump|record)|buffer_from)"
  ),
  graphics = "", grDevices = "", grid = "", parallel = "", tcltk = "",
  stats = NA, methods = NA, tools = NA, R6 = NA, magrittr = NA, purrr = NA, withr = NA,
  zeallot = NA, glue = NA, vctrs = NA, checkmate = NA
)

# A recording sees their conditions.
signalling_functions <- c("cli_warn", "cli_inform")

# The package of a function whose code is not read, or NULL.
unread_package_of <- function(fn) {
  home <- if (is.primitive(fn)) .BaseNamespaceEnv else environment(fn)
  name <- if (isNamespace(home)) environmentName(home)
  if (isTRUE(name %in% names(unread_packages))) name
}

# Its name, if it is one of those. It may have been found under another.
unseen_effect_of <- function(fn, package) {
  pattern <- unread_packages[[package]]
  if (is.na(pattern)) {
    return(NULL)
  }
  home <- asNamespace(package)
  names <- if (package == "base") names(home) else getNamespaceExports(home)
  Find(function(name) identical(home[[name]], fn), grep(pattern, names, value = TRUE))
}

# A recording notices these by their effects. The names only help to say where they came from.
noticed_effects <- c(
  printing = "^(print|cat|str|show)$",
  random = paste0(
    "^(sample(\\.int)?|set\\.seed|jitter|r(unif|norm|binom|exp|pois|gamma|beta|t|chisq|cauchy|",
    "geom|lnorm|logis|multinom|nbinom|weibull))$"
  )
)
