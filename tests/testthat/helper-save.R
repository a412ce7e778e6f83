round_trip <- function(obj, ...) torch_load(torch_serialize(obj), ...)

header_size <- function(bytes) readBin(bytes, "integer", endian = "little")

header_text <- function(bytes) rawToChar(bytes[8L + seq_len(header_size(bytes))])

header_of <- function(bytes) jsonlite::parse_json(header_text(bytes))

entry_bytes <- function(bytes, key) {
  offsets <- unlist(header_of(bytes)[[key]]$data_offsets)
  bytes[8L + header_size(bytes) + offsets[[1]] + seq_len(diff(offsets))]
}

safetensors_bytes <- function(json, data = raw()) {
  json <- charToRaw(json)
  c(writeBin(c(length(json), 0L), raw(), endian = "little"), json, data)
}

# The file with its header edited, and a checksum that fits.
with_header <- function(bytes, pattern, replacement) {
  json <- sub(pattern, replacement, header_text(bytes), fixed = TRUE)
  stopifnot(json != header_text(bytes))
  bytes <- safetensors_bytes(json, utils::head(bytes[-seq_len(8L + header_size(bytes))], -4L))
  c(bytes, little_endian(crc32(bytes), 4L))
}
