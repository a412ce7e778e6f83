# R's mathematical functions, which work element by element or cumulate.

#' @export
Math.torch_tensor <- function(x, ...) {
  switch(.Generic,
    log = log_base(x, ...),
    round = round_digits(x, ...),
    signif = significant_digits(x, ...),
    abs = , floor = , trunc = aten(.Generic, as_number(x)),
    ceiling = aten("ceil", as_number(x)),
    sign = nan_where(aten("sign", as_number(x)), aten("isnan", x)),
    # As in mlverse/torch.
    cumsum = aten("cumsum", x, 0L),
    cumprod = aten("cumprod", by_columns(x), 0L),
    cummax = , cummin = aten(.Generic, by_columns(as_number(x)), 0L)[[1L]],
    gamma = gamma_function(as_inexact(x)),
    digamma = nan_where(aten("digamma", x), aten("eq", x, 0L)),
    trigamma = aten("polygamma", 1L, x),
    sinpi = sine_of_turns(as_inexact(x), 0L),
    cospi = sine_of_turns(as_inexact(x), 1L),
    tanpi = nan_where(sinpi(x) / cospi(x), aten("eq", cospi(x), 0L)),
    aten(.Generic, x)
  )
}

#' @export
Complex.torch_tensor <- function(z) {
  switch(.Generic,
    Re = aten("real", z),
    Im = if (aten("is_complex", z)) aten("imag", z) else aten("zeros_like", z),
    Mod = abs(z),
    Arg = aten("angle", as_inexact(z)),
    Conj = aten("conj_physical", z)
  )
}

as_number <- function(x) if (constant_name(tensor_fact(x, "dtype")) == "bool") x$long() else x

nan_where <- function(x, mask) if (is_inexact(x)) aten("masked_fill", x, mask, NaN) else x

log_base <- function(x, base) {
  if (missing(base)) {
    return(aten("log", x))
  }
  aten("log", x) / log(if (is_torch_tensor(base)) base else check_number(base, min = 0))
}

# `fn` gets doubles, so that its own rounding does not show. Apple's GPUs have none.
in_doubles <- function(x, fn) {
  if (aten("is_complex", x)) {
    type_error("`x` must be real, not complex. Take `Re()` and `Im()` first.")
  }
  aten("to.dtype", fn(if (x$is_mps) x$float() else x$double()), as_summable(x)$dtype)
}

round_digits <- function(x, digits = 0) {
  x <- as_number(x)
  if (check_whole_number(digits) == 0 || digits > 0 && !is_inexact(x)) {
    return(aten("round", x))
  }
  scale <- 10^max(min(digits, 308), -308)
  in_doubles(x, function(x) {
    # R takes the nearer of the two candidates as they are stored, and only then the even one.
    steps <- floor(x * scale)
    down <- steps / scale
    up <- ceiling(x * scale) / scale
    lead <- (up - x) - (x - down)
    goes_down <- aten("gt", lead, 0L) | (aten("eq", lead, 0L) & aten("eq", steps %% 2, 0L))
    aten("where", aten("lt", abs(steps), 1e15), aten("where", goes_down, down, up), x)
  })
}

significant_digits <- function(x, digits = 6) {
  digits <- max(min(check_whole_number(digits), 22), 1)
  in_doubles(as_number(x), function(x) {
    size <- aten("nan_to_num", floor(log10(abs(x$detach()))), 0, 0, 0)
    shift <- digits - 1 - size
    # Powers of ten above 1 are exact, and no one of these overflows.
    power <- function(exponent) aten("pow", 10, aten("clamp", exponent, 0, 300))
    up <- power(shift)
    further <- power(shift - 300)
    down <- power(-shift) * power(-shift - 300)
    round(x * up * further / down) / further / up * down
  })
}

gamma_function <- function(x) {
  in_doubles(x, function(x) {
    is_whole <- x == floor(x)
    size <- exp(lgamma(x))
    # Factorials come out whole.
    error <- aten("nan_to_num", (round(size) - size)$detach() * is_whole, 0)
    is_negative <- aten("lt", x, 0L) & aten("eq", floor(x) %% 2, 1L)
    nan_where((size + error) * (1L - 2L * is_negative), is_whole & aten("le", x, 0L))
  })
}

# sin(pi * x + quarters * pi / 2), exact where 2 * x is whole.
sine_of_turns <- function(x, quarters) {
  x <- aten("fmod", x, 2L)
  halves <- round(x$detach() * 2)
  angle <- (x - halves / 2) * pi
  quadrant <- (halves + quarters) %% 4
  size <- aten("where", aten("eq", quadrant %% 2, 0L), sin(angle), cos(angle))
  aten("where", aten("lt", quadrant, 2L), size, -size)
}
