# Checks that every export has a help page that agrees with its code, and runs the examples.

library(torch)

example_failure <- function(page, name) {
  script <- tempfile(fileext = ".R")
  tools::Rd2ex(page, script, commentDonttest = FALSE)
  if (!file.exists(script)) return(NULL)
  tryCatch(
    {
      utils::capture.output(suppressMessages(source(script, local = new.env(), print.eval = TRUE)))
      NULL
    },
    error = function(error) paste0("The example in ", name, " fails: ", conditionMessage(error))
  )
}

pages <- tools::Rd_db("torch")
findings <- c(
  unlist(Map(example_failure, pages, names(pages))),
  format(tools::undoc("torch")),
  format(tools::codoc("torch")),
  format(tools::checkDocFiles("torch"))
)
writeLines(findings)
quit(status = as.integer(length(findings) > 0L))
