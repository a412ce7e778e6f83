# Looks for undefined names and impossible calls. An export is a stub, so the functions behind the
# stubs are checked as well as the namespace, and so are the rules of ONNX.

local({
  namespace <- asNamespace("torch")
  findings <- character()
  tables <- mget(c("entry_points", "tensor_methods", "onnx_rules"), namespace)
  for (functions in c(namespace, tables)) {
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
