# The messages of onnx.proto, as bytes. The numbers are those of its fields.
# A long message is a list of raw vectors and tensors, which are read only as they are written.

# Each of `numbers`, seven bits at a time. A negative one takes all 64 bits.
varint_bytes <- function(numbers) {
  if (all(numbers >= 0 & numbers < 128)) {
    return(as.raw(numbers))
  }
  as.raw(unlist(lapply(numbers, function(n) {
    digits <- n %/% 128^(0:9) %% c(rep(128, 9L), 2)
    count <- max(which(digits != 0), 1L)
    digits[seq_len(count)] + 128 * (seq_len(count) < count)
  })))
}

number_field <- function(field, numbers) {
  if (length(numbers) == 0L) raw() else varint_bytes(c(rbind(field * 8, numbers)))
}

field_head <- function(field, size) varint_bytes(c(field * 8 + 2, size))

bytes_field <- function(field, ...) c(field_head(field, sum(lengths(list(...)))), ...)

text_field <- function(field, texts) {
  as.raw(unlist(lapply(enc2utf8(texts), function(text) bytes_field(field, charToRaw(text)))))
}

chunks_size <- function(chunks) sum(vapply(chunks, byte_size, 0))

chunks_field <- function(field, chunks) c(list(field_head(field, chunks_size(chunks))), chunks)

pairs_field <- function(field, pairs) {
  entry <- function(key, value) bytes_field(field, text_field(1, key), text_field(2, value))
  unlist(Map(entry, names(pairs), pairs), use.names = FALSE)
}

float_attributes <- c("alpha", "beta", "epsilon", "cubic_coeff_a")
vector_attributes <- c("perm", "pads", "strides", "kernel_shape", "dilations", "output_padding")

attribute_bytes <- function(name, value) {
  typed <- function(type, bytes) bytes_field(5, text_field(1, name), bytes, number_field(20, type))
  if (name == "activations") {
    typed(8, text_field(9, value))
  } else if (is.character(value)) {
    typed(3, text_field(4, value))
  } else if (name %in% float_attributes) {
    typed(1, c(varint_bytes(2 * 8 + 5), writeBin(as.double(value), raw(), 4L, endian = "little")))
  } else if (name %in% vector_attributes) {
    typed(7, number_field(8, value))
  } else {
    typed(2, number_field(3, value))
  }
}

node_bytes <- function(op, name, inputs, outputs, attributes) {
  bytes_field(
    1, text_field(1, inputs), text_field(2, outputs), text_field(3, name), text_field(4, op),
    unlist(Map(attribute_bytes, names(attributes), attributes), use.names = FALSE)
  )
}

# Each of `sizes` is a number or a name.
value_info_bytes <- function(field, name, dtype, sizes) {
  dims <- lapply(sizes, function(size) {
    bytes_field(1, if (is.character(size)) text_field(2, size) else number_field(1, size))
  })
  type <- bytes_field(1, number_field(1, onnx_dtypes[[dtype]]), bytes_field(2, unlist(dims)))
  bytes_field(field, text_field(1, name), bytes_field(2, type))
}

# `place` gives the location, offset and length of external data.
initializer_chunks <- function(name, value, place = NULL) {
  head <- c(
    number_field(1, unlist(value$shape)), number_field(2, onnx_dtypes[[value$dtype]]),
    text_field(8, name)
  )
  chunks_field(5, if (is.null(place)) {
    c(list(head), chunks_field(9, list(value$tensor)))
  } else {
    list(c(head, pairs_field(13, place), number_field(14, 1)))
  })
}

onnx_opset <- 18

# The oldest that has this opset.
onnx_ir_version <- 8

model_chunks <- function(graph, description, metadata) {
  head <- c(
    number_field(1, onnx_ir_version), text_field(2, "torch for R"),
    text_field(3, format(utils::packageVersion("torch"))), text_field(6, description),
    bytes_field(8, number_field(2, onnx_opset)), pairs_field(14, metadata)
  )
  c(list(head), chunks_field(7, c(list(text_field(2, "model")), graph)))
}
