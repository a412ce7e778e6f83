# Errors that say what an unreadable file is.

file_error <- function(reader, problem, ...) {
  value_error(reader$label, " ", ..., class = c(paste0("torch_file_", problem), "torch_file_error"))
}

damaged_file <- function(reader, ...) {
  file_error(reader, "damaged", "is damaged: ", ..., ". Get another copy, or save it again.")
}

truncated_file <- function(reader, ...) {
  file_error(
    reader, "truncated", "is cut short: ", ..., ". Copy or download it again, or save it again."
  )
}

unsupported_file <- function(reader, what, remedy) {
  raise_error(
    "not_implemented_error", reader$label, " is ", what, ", which `torch_load()` cannot read. ",
    remedy,
    class = c("torch_file_unsupported", "torch_file_error")
  )
}

byte_count <- function(n) paste(format(n, big.mark = ",", scientific = FALSE), "bytes")

resave_in_python <- "In Python, write its tensors with `safetensors.torch.save_file()`."

resave_in_mlverse <- "With mlverse/torch 0.12 or later, load it and save it again"

# Each pattern is matched against the first bytes, written as hexadecimal or as text.
known_formats <- list(
  list(
    hex = "^504b0304", what = "a zip archive, such as a PyTorch checkpoint or TorchScript",
    remedy = resave_in_python
  ),
  list(
    hex = "^800[2-5]", what = "a Python pickle, such as a checkpoint from before PyTorch 1.6",
    remedy = resave_in_python
  ),
  list(
    hex = "^(1f8b|425a68|fd377a585a|28b52ffd|(41|42|58)0a)",
    what = "an RDS or compressed file, such as `saveRDS()` and mlverse/torch before 0.12 write",
    remedy = paste0("Try `readRDS()`. Or: ", resave_in_mlverse, ".")
  ),
  list(
    text = "^version https://git-lfs", foreign = TRUE,
    what = "a Git LFS pointer", remedy = "Fetch the file itself with `git lfs pull`."
  ),
  list(
    text = "^[^[:alnum:]<]*<(!doctype|html|head|body|[?]xml)", foreign = TRUE,
    what = "a web page", remedy = "Its download probably failed: check the address."
  ),
  list(hex = "^89484446", foreign = TRUE, what = "an HDF5 file", remedy = "Check `path`."),
  list(hex = "^934e554d5059", foreign = TRUE, what = "a NumPy array", remedy = "Check `path`.")
)

# `start` holds the first bytes of something that does not begin as a safetensors file does.
refuse_other_format <- function(reader, start) {
  if (length(start) == 0L) file_error(reader, "empty", "is empty. Save or download it again.")
  hex <- paste(start, collapse = "")
  printable <- start >= 0x20 & start < 0x7f
  text <- tolower(rawToChar(replace(start, !printable, charToRaw(" "))))
  for (format in known_formats) {
    if (!grepl(format$hex %||% format$text, if (is.null(format$hex)) text else hex)) next
    if (is.null(format$foreign)) unsupported_file(reader, format$what, format$remedy)
    file_error(reader, "foreign", "is ", format$what, ", not a saved object. ", format$remedy)
  }
  if (length(start) <= 8L) truncated_file(reader, "it has only ", byte_count(length(start)))
  is_text <- all(printable | start %in% charToRaw("\t\r\n"))
  file_error(
    reader, "foreign", "was not written by `torch_save()` and is not a safetensors file",
    if (is_text) paste0(": it is text, starting ", quoted(rawToChar(utils::head(start, 30L)))),
    ". Check `path`."
  )
}
