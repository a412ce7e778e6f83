# Unpacks a zip. R's unzip() streams large files, but follows `../`, and passes over damage and a
# full disk, so the package's own reader checks the archive before it and the files after.

# Unpacks `file` under `scratch`, and gives the folder in it that has the library `lib/<name>`.
unpack_library <- function(file, name, scratch) {
  path <- fetch_file(file, scratch)
  refuse <- function(...) {
    discard_download(file)
    install_error(
      "archive", "Cannot use '", shown_address(file$address), "': ", ..., ". Nothing of it was ",
      "installed. Check that it is the right file, and fetch it again."
    )
  }
  entries <- archive_entries(path, refuse)
  library <- paste0("lib/", library_file(name))
  tops <- substring(entries$name, 1L, nchar(entries$name) - nchar(library))
  top <- tops[endsWith(entries$name, library) & grepl("^([^/]+/)?$", tops)]
  if (length(top) == 0L) refuse("it has no ", library, ", so it is not for this system or purpose")

  folder <- make_install_folder(tempfile("zip-", scratch))
  check_free_space(sum(entries$size), folder)
  trouble <- tryCatch(utils::unzip(path, exdir = folder)[0L], warning = identity, error = identity)
  if (inherits(trouble, "condition")) {
    if (!can_write_more(folder, entries)) disk_error(folder)
    refuse("it cannot be unpacked (", conditionMessage(trouble), ")")
  }
  for (i in which(!endsWith(entries$name, "/"))) {
    unpacked <- file.path(folder, entries$name[[i]])
    is_whole <- identical(file.size(unpacked), entries$size[[i]]) && !dir.exists(unpacked)
    if (!is_whole && !can_write_more(folder, entries)) disk_error(folder)
    if (!is_whole || file_crc32(unpacked) != entries$checksum[[i]]) {
      refuse("its entry ", quoted(entries$name[[i]]), " is damaged")
    }
  }
  sub("/$", "", file.path(folder, top[[1L]]))
}

# The `name`, `size` and `checksum` of each, once all are known to stay inside the folder.
archive_entries <- function(path, refuse) {
  entries <- tryCatch(
    with_reader(path, read_zip_directory),
    torch_file_error = function(error) refuse("it is not a zip archive, or not a whole one")
  )
  names <- as.character(names(entries))
  # Windows also takes `\` between folders, `C:` as a root, and `.. ` as `..`. A `?` stands for
  # a byte outside ASCII, which each system would read in its own way.
  is_unsafe <- grepl("^/|^$|[\\\\:?[:cntrl:]]|(^|/)\\.\\.[. ]*(/|$)", names) | nchar(names) > 255L
  if (any(is_unsafe)) {
    refuse(
      "its entry ", quoted(strtrim(encodeString(names[is_unsafe][[1L]]), 100L)),
      " is not a plain ASCII path inside the archive"
    )
  }
  if (length(names) == 0L) refuse("it is empty")
  if (!identical(or_null(utils::unzip(path, list = TRUE)$Name), names)) {
    refuse("its directory is damaged")
  }
  field <- function(name) unname(vapply(entries, `[[`, 0, name))
  list(name = names, size = field("size"), checksum = field("checksum"))
}

file_crc32 <- function(path) with_reader(path, function(reader) skip_bytes(reader, reader$size, 0))

# unzip() does not say why it stopped. A quota does not show in the free space, so this tries.
can_write_more <- function(folder, entries) {
  files <- file.path(folder, entries$name)
  last <- utils::tail(c(file.path(folder, "probe"), files[utils::file_test("-f", files)]), 1L)
  size <- sum(file.size(last), na.rm = TRUE)
  or_null(cat(strrep(" ", 2^16), file = last, append = TRUE))
  isTRUE(file.size(last) == size + 2^16)
}
