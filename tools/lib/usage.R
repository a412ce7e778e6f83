# Looks for undefined names and impossible calls. An export is a stub, so the functions behind the
# stubs are checked as well as the namespace.

local({
  namespace <- asNamespace("torch")
  findings <- character()
  for (functions in list(namespace, namespace$entry_points, namespace$tensor_methods)) {
    codetools::checkUsageEnv(
      functions,
      report = function(finding) findings <<- c(findings, finding),
      suppressUndefined = c(".Generic", ".Method", utils::globalVariables(package = namespace)),
      # A variable may be used only by a message's template or by native code.
      suppressLocalUnused = TRUE,
      suppressPartialMatchArgs = FALSE,
      skipWith = TRUE
    )
  }
  cat(unique(findings), sep = "")
  quit(status = as.integer(length(findings) > 0L))
})
