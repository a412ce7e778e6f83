# The generics that give R values, and the functions that are not generic.

expect_same_values <- function(calls, values) {
  for (call in calls) {
    x <- tt(values, dtype = "float64")
    expect_equal(call_on(call, x), call_on(call, values), label = deparse1(call))
    expect_identical(as_array(x), values, label = deparse1(call))
    expect_named(attributes(x), "class")
  }
}

series <- c(3, 1.5, 4, 1.5, 5.25, 9, 2, 6, 5, 3.5, 8, 7)

test_that("conversions and summaries are those of the values", {
  calls <- alist(
    as.vector(x), as.vector(x, "integer"), as.list(x), as.character(x), as.raw(x), as.single(x),
    as.data.frame(x), data.frame(a = x, b = 1), as.table(x), as.ts(x), summary(x, digits = 2),
    as.Date(x, origin = "2000-01-01"), as.POSIXct(x, "UTC", origin = "2000-01-01"),
    as.POSIXlt(x, "UTC", origin = "2000-01-01"), anyNA(x), anyDuplicated(x), is.unsorted(x),
    is.unsorted(sort(x), strictly = TRUE), is.unsorted(sort(x)), cut(x, 3), pretty(x), seq(x),
    toString(x), nchar(x), lengths(x), format(x, nsmall = 3), qr(x), kappa(x), density(x),
    merge(x, x), aggregate(x, list(seq_len(NROW(x)) %% 2), mean), time(x), start(x), end(x),
    frequency(x), deltat(x), cycle(x), lag(x, 2), window(x, 2, 3), na.contiguous(x),
    t.test(x, mu = 2), wilcox.test(x), ks.test(x, "pnorm"), hist(x, plot = FALSE)
  )
  expect_same_values(calls, series)
  expect_same_values(calls, matrix(series, 4))
  expect_same_values(values = series, alist(
    var.test(x, x^2), cor.test(x, rev(x)), ansari.test(x, x + 1), mood.test(x, x + 1),
    bartlett.test(x, rep(1:2, 6)), fligner.test(x, rep(1:2, 6)), kruskal.test(x, rep(1:2, 6)),
    ar.yw(x)$ar, ar.burg(x)$ar, pacf(x, plot = FALSE), qqnorm(x, plot.it = FALSE), sequence(x),
    reorder(x, 12:1), c(by(x, rep(1:2, 6), sum)), do.call(summary, list(x))
  ))
  expect_same_values(values = matrix(series, 4), alist(
    prcomp(x), princomp(x)$sdev, friedman.test(x), quade.test(x), isSymmetric(x), ftable(x),
    c(as.dist(x[1:3, ])), ppr(x[, 1:2], x[, 3], nterms = 1)$alpha
  ))
  expect_error(cut(tt(1:3)), "breaks", class = "value_error")
})

test_that("plots draw what they draw of the values, with the same labels", {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  drawn <- function(call, x) {
    plot(1)
    call_on(call, x)
    lapply(grDevices::recordPlot()[[1]], function(step) as.list(step[[2]])[-1])
  }
  calls <- alist(
    plot(x), plot(x[, 1], x[, 2]^2, panel.first = graphics::grid()), lines(x), points(x), hist(x),
    barplot(x), boxplot(x), image(x), contour(x), persp(x), pairs(x), monthplot(x[, 1]),
    biplot(x[, 1:2], x[, 2:3])
  )
  values <- matrix(series, 4)
  for (call in calls) {
    expect_equal(drawn(call, tt(values)), drawn(call, values), label = deparse1(call))
  }
})

test_that("whole numbers that no double holds stay apart", {
  text <- c("9007199254740993", "9007199254740992", "9007199254740993")
  x <- tt(bit64::as.integer64(text))
  expect_identical(paste(x), text)
  expect_identical(as.character(unique(x)), text[1:2])
  expect_identical(order(x), c(2L, 1L, 3L))
  expect_identical(as.character(tt(1e11, dtype = "int64")), "100000000000")
  expect_warning(expect_equal(as.vector(x), as.numeric(text)), "precision")
})

test_that("functions that are not generic give the right values, and leave the tensor alone", {
  calls <- alist(
    order(x, decreasing = TRUE), sd(x), IQR(x), c(as_array(mad(x))), NROW(x), NCOL(x),
    matrix(x, 2), array(x, c(2, 3, 2)), sapply(x, sqrt), Reduce(`+`, x),
    paste("a", x), table(x), factor(x), ifelse(x > 4, 1, 0), setdiff(x, 1.5),
    seq_along(x), c(as_array(replace(x, x > 4, 0))), c(as_array(ave(x))),
    c(as_array(ave(x, rep(1:2, 6)))), setequal(x, rev(x)), c(dist(x)), svd(x)$d, norm(as.matrix(x))
  )
  expect_same_values(calls, series)
  expect_same_values(calls, matrix(series, 4))
  expect_same_values(alist(outer(x, 1:2), as_array(outer(x, x, "-"))), series)
  expect_same_values(values = matrix(series, 4), alist(
    apply(x, 1, max), det(x[1:3, ]), upper.tri(x), as_array(sweep(x, 2, x[1, ])), eigen(x[1:3, ])
  ))
})

test_that("those that would go wrong name the tensor's way", {
  calls <- alist(
    rowSums(x), colSums(x), rowMeans(x), colMeans(x), cor(x), cov(x), diag(x), `diag<-`(x, 1),
    fivenum(x), ifelse(x > 0, x, 0), intersect(x, x), union(x, 1), is.unsorted(x, na.rm = TRUE),
    outer(x[1, ], 1:2), pmax(x, 0), pmin(0, x), rank(x), det(x), sweep(x, 2, x[1, ]),
    apply(x, 1, sum), dist(x), eigen(x), svd(x), sd(x), IQR(x), lapply(x, sqrt), sapply(x, sqrt),
    vapply(x, sqrt, 0), Reduce(`+`, x), backsolve(x, 1:2), kronecker(x, x),
    mahalanobis(x, 1:2, diag(2))
  )
  x <- torch_eye(2, requires_grad = TRUE)
  names <- vapply(calls, function(call) as.character(call[[1]]), "")
  expect_setequal(names, names(tensor_ways))
  for (i in seq_along(calls)) {
    expect_error(eval(calls[[i]]), tensor_ways[[names[[i]]]], fixed = TRUE, class = "type_error")
  }
  for (call in alist(outer(x, 1:2), approx(x), lowess(x), marginSums(x, 1))) {
    expect_error(eval(call), "for a vector", class = "type_error")
  }
  expect_error(apply(x$unsqueeze(1), 1, sum), "gradient", class = "type_error")
  expect_equal(with_no_grad(det(x)), 1)
  for (convert in list(as.list, as.double, as.matrix, as.array)) {
    expect_equal(lapply(list(x), convert), list(convert(diag(2))))
  }
  expect_false(any(vapply(list(x), is.matrix, NA), is.array(x)))
})

test_that("replace() and ave() take R's positions, and a dtype that holds the result", {
  calls <- alist(
    ave(x), ave(x, seq_along(x) %% 2), replace(x, 2, 0.5), replace(x, -1, 0), replace(x, 0, 7),
    replace(x, x > 2, c(-1, -2, -3)), replace(x, c(TRUE, FALSE), 9), replace(x, cbind(2, 1), 300)
  )
  values <- c(1L, 4L, 7L, 2L, 0L, 5L)
  for (dtype in c("float64", "uint8")) {
    expect_like_base_r(calls, values, dtype)
    expect_like_base_r(calls, matrix(values, 2), dtype)
  }
  expect_error(replace(tt(1:2), 3, 0), "`list`", class = "index_error")
  expect_tensor(torch_vmap(function(x) replace(x, x > 1, 0))(tt(rbind(1:2, 2:1))), diag(2))
  both <- function(x) replace(x, x > 2, 0) + replace(x, -1, 9) + x
  expect_tensor(jit_trace(both, tt(c(3, 1, 2)))(tt(c(1, 5, 1))), both(c(1, 5, 1)))
})

test_that("no derivative is lost in R, whichever transform takes it", {
  x <- tt(rbind(c(4, 1), c(2, 3)))
  functions <- list(
    function(x) x * det(x), function(x) x / sd(x), function(x) sweep(x, 2, x[1, ]),
    function(x) x$clone()$apply_(sqrt)
  )
  for (f in functions) {
    expect_error(torch_jacfwd(f)(x), "gradient", class = "torch_error")
    expect_error(torch_jacrev(f)(x), "gradient", class = "torch_error")
    inner <- function(x) torch_grad(function(y) sum(y * f(2 * x)))(x)
    expect_error(torch_jacrev(inner)(x), "gradient", class = "torch_error")
  }
  expect_tensor(torch_grad(function(x) sum(x) * det(as_array(x)))(x), matrix(10, 2, 2))
})

test_that("the ways that the guide gives agree with the functions that they replace", {
  ways <- alist(
    "cov(x)" = torch_cov(t(x)), "cor(x)" = torch_corrcoef(t(x)), "sd(x)" = x$std(),
    "apply(x, 1, max)" = max(x, dim = 2), "sweep(x, 2, x[1, ])" = x - x[1, ],
    "rank(x[, 1])" = x[, 1]$argsort()$argsort(), "which.max(x[, 1])" = x[, 1]$argmax(),
    "complete.cases(log(x + 2))" = !any(is.na(log(x + 2)), dim = 2),
    "pnorm(x)" = torch_special_ndtr(x), "matrix(x, 3)" = `dim<-`(x, c(3, 4))
  )
  for (code in names(ways)) {
    expected <- call_on(str2lang(code), matrix_for_calls)
    expect_tensor(call_on(ways[[code]], tt(matrix_for_calls)), expected)
  }
})

test_that("every generic of base and stats has a method, or a reason to have none", {
  reasons <- list(
    "A tensor stays one opaque element, which other packages rely on." = "c unlist is.numeric",
    "The default is right, through other methods." = "toString rep.int rep_len seq.int row.names<-",
    "Elements have no names or levels, so the default's answer is right." = paste(
      "names dimnames labels levels row.names case.names variable.names na.action nameOfClass"
    ),
    "It is for factors, dates, lists, data frames or a time series' parts." = paste(
      "levels<- droplevels relevel julian months quarters weekdays units units<- transform with",
      "within window<-"
    ),
    "It is for code, connections, conditions or S4 objects." = paste(
      "as.call as.environment as.expression as.function as.null close flush open seek truncate",
      "conditionCall conditionMessage getDLLRegisteredRoutines @ @<- deriv deriv3"
    ),
    "It is for formulas, fitted models or trees." = paste(
      "add1 AIC alias anova as.dendrogram as.hclust as.stepfun BIC coef coefficients confint",
      "cooks.distance cophenetic deviance df.residual dfbeta dfbetas dffits drop1 dummy.coef",
      "effects estVar extractAIC family fitted fitted.values formula getCall getInitial hatvalues",
      "influence knots logLik makepredictcall mauchly.test model.frame model.matrix model.tables",
      "napredict naprint naresid NLSstAsymptotic NLSstClosestX NLSstLfAsymptote NLSstRtAsymptote",
      "nobs predict preplot profile proj resid residuals rstandard rstudent screeplot se.contrast",
      "selfStart sigma simulate sortedXyData SSD terms tsdiag tsSmooth TukeyHSD update vcov",
      "weights"
    )
  )
  is_generic <- function(fn) typeof(fn) == "closure" && "UseMethod" %in% all.names(body(fn))
  functions <- c(as.list(baseenv()), mget(getNamespaceExports("stats"), asNamespace("stats")))
  internal <- c(
    names(.GenericArgsEnv), "[", "[[", "$", "[<-", "[[<-", "$<-", "@<-", "as.vector", "cbind",
    "rbind", "unlist", "is.unsorted", "lengths", "nchar", "rep.int", "rep_len"
  )
  generics <- union(names(Filter(is_generic, functions)), internal)
  ours <- sub("\\.torch_tensor$", "", names(s3_methods(asNamespace("torch"))))
  groups <- c(intersect(ours, c("Math", "Summary", "Complex")), "Math2")
  ours <- c(ours, "as.numeric", unlist(lapply(groups, methods::getGroupMembers)))
  excused <- unlist(strsplit(unlist(reasons), " "))
  expect_identical(setdiff(generics, c(ours, excused)), character())
  expect_length(intersect(ours, excused), 0)
})
