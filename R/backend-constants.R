# What dtypes, devices and layouts have in common.

# dtypes, devices and their like keep their value in this attribute.
constant_name <- function(x) attr(x, "name", exact = TRUE)

print_formatted <- function(x) {
  cat(format(x), "\n", sep = "")
  invisible(x)
}

compare_constants <- function(operator, e1, e2, class) {
  if (operator != "==" && operator != "!=") {
    type_error("`", operator, "` is not defined for <", class, ">: only `==` and `!=` are.")
  }
  if (!inherits(e1, class)) wrong_type(e1, "e1", paste0("a <", class, "> to be compared with one"))
  if (!inherits(e2, class)) wrong_type(e2, "e2", paste0("a <", class, "> to be compared with one"))
  identical(constant_name(e1), constant_name(e2)) == (operator == "==")
}
