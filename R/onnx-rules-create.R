# Rules for making, copying and converting tensors.

onnx_rule(
  c("alias", "clone", "contiguous", "detach", "resolve_conj", "resolve_neg"),
  function(self) self
)

onnx_rule(c("to", "_to_copy", "type_as"), function(self, result, other = NULL) {
  cast_to(self, result$dtype)
})

onnx_rule("copy", function(self, src) expanded(cast_to(src, self$dtype), self$shape))

onnx_rule("result_type", free = c("other", "scalar"), function(result, tensor, other = NULL,
                                                               scalar = NULL) {
  result
})

onnx_rule(c("is_floating_point", "is_complex"), function(self, result) result)

onnx_rule("scalar_tensor", free = "s", function(s, dtype) onnx_operand(s, dtype))

local({
  fills <- list(zeros = 0, empty = 0, ones = 1, full = NULL)
  Map(names(fills), fills, f = function(name, fill) {
    rule <- function(dtype, self = NULL, size = self$shape, fill_value = fill) {
      filled(size, fill_value, dtype)
    }
    onnx_rule(sprintf(c("%s", "new_%s", "%s_like"), name), rule, free = c("size", "fill_value"))
  })
})

onnx_rule(c("fill", "zero"), free = "value", function(self, value = 0) {
  filled(self$shape, value, self$dtype)
})

onnx_rule("arange", free = c("start", "end", "step"), function(end, dtype, start = 0, step = 1) {
  count <- ceiling((end - start) / step)
  insist(count >= 0, "`arange` needs a step that leads to its end")
  are_whole <- !"float" %in% vapply(list(start, step), number_type, "")
  steps <- scaled_by(counting(count, if (are_whole) "int64" else "float64"), step)
  if (is_same_number(start, 0)) steps else steps + start
})

onnx_rule("linspace", free = c("start", "end", "steps"), function(start, end, steps) {
  counting(steps, "float64") * ((end - start) / greater(steps - 1, 1)) + start
})

# How far each element of a matrix lies above the diagonal.
diagonal_offsets <- function(rows, columns) counting(columns) - with_axis(counting(rows), 1)

onnx_rule("eye", free = c("n", "m"), function(n, m = n) diagonal_offsets(n, m) == 0)

onnx_rule("triu", free = "diagonal", function(self, diagonal) {
  chosen(diagonal_offsets(size_along(self, -2), size_along(self, -1)) >= diagonal, self, 0)
})

onnx_rule("tril", free = "diagonal", function(self, diagonal) {
  chosen(diagonal_offsets(size_along(self, -2), size_along(self, -1)) <= diagonal, self, 0)
})

diagonal_matrices <- function(x, offset) {
  size <- size_along(x, -1) + abs(offset)
  rows <- with_axis(padded_with(x, max(-offset, 0), max(offset, 0)), -1)
  chosen(diagonal_offsets(size, size) == offset, rows, 0)
}

onnx_rule("diag_embed", function(self, offset, dim1, dim2) {
  moved_axes(diagonal_matrices(self, offset), c(-2, -1), c(dim1, dim2))
})

onnx_rule("diag", function(self, diagonal) {
  if (rank_of(self) == 1L) {
    diagonal_matrices(self, diagonal)
  } else {
    diagonal_elements(self, diagonal, 0, 1)
  }
})

onnx_rule("one_hot", free = "num_classes", function(self, num_classes) {
  if (isTRUE(num_classes < 0)) {
    num_classes <- number_in(reduced("ReduceMax", self), "int", low = 0) + 1
  }
  classes <- counting(num_classes)
  # Looking each up refuses one that is out of range.
  with_axis(gathered(classes, 0, refusing_negatives(self)), -1) == classes
})

onnx_rule("meshgrid", function(tensors, indexing = "ij") {
  order <- seq_along(tensors)
  if (indexing == "xy" && length(order) > 1L) order[1:2] <- 2:1
  shape <- lapply(tensors[order], element_count)
  Map(tensors, order, f = function(x, place) {
    expanded(with_shape(x, replace(rep(list(1), length(shape)), place, shape[place])), shape)
  })
})
