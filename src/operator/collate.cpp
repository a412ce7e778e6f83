// The commonest batches in one crossing. R/data-collate.R makes the rest and explains mismatches.

#include "operator/collate.h"

#include <algorithm>

#include "lifetime/collection.h"
#include "operator/binding.h"
#include "tensor/convert.h"

namespace torchr {
namespace {

// Stacking would promote mixed dtypes, and let a meta tensor absorb the rest, without a word.
bool are_alike(const lantern_tensor_info& a, const lantern_tensor_info& b) {
  return (b.flags & LANTERN_TENSOR_DEFINED) && a.dtype == b.dtype && a.layout == b.layout &&
         a.device.type == b.device.type && a.device.index == b.device.index &&
         std::equal(a.sizes, a.sizes + a.rank, b.sizes, b.sizes + b.rank);
}

SEXP stack_alike(SEXP items) {
  const lantern_tensor_info first = info_of(tensor_of(VECTOR_ELT(items, 0), "item"));
  for (R_xlen_t i = 0; i < XLENGTH(items); ++i) {
    SEXP item = VECTOR_ELT(items, i);
    if (!is_tensor(item) || !are_alike(first, info_of(tensor_of(item, "item")))) return R_NilValue;
  }
  static Binding stack = positional("stack.default", 1);
  return stack.call(&items);
}

SEXP collate_fields(SEXP items) {
  SEXP first = VECTOR_ELT(items, 0);
  SEXP names = Rf_getAttrib(first, R_NamesSymbol);
  for (R_xlen_t i = 0; i < XLENGTH(items); ++i) {
    SEXP item = VECTOR_ELT(items, i);
    if (TYPEOF(item) != VECSXP || Rf_isObject(item) || XLENGTH(item) != XLENGTH(first) ||
        !R_compute_identical(names, Rf_getAttrib(item, R_NamesSymbol), 0)) {
      return R_NilValue;
    }
  }
  for (R_xlen_t field = 0; field < XLENGTH(first); ++field) {
    if (!is_tensor(VECTOR_ELT(first, field))) return R_NilValue;
  }
  const Protected batch(Rf_allocVector(VECSXP, XLENGTH(first)));
  const Protected column(Rf_allocVector(VECSXP, XLENGTH(items)));
  for (R_xlen_t field = 0; field < XLENGTH(first); ++field) {
    for (R_xlen_t i = 0; i < XLENGTH(items); ++i) {
      SET_VECTOR_ELT(column, i, VECTOR_ELT(VECTOR_ELT(items, i), field));
    }
    if (SET_VECTOR_ELT(batch, field, stack_alike(column)) == R_NilValue) return R_NilValue;
  }
  Rf_setAttrib(batch, R_NamesSymbol, names);
  return batch;
}

}  // namespace

SEXP select_rows(SEXP tensors, SEXP offsets) {
  if (TYPEOF(tensors) != VECSXP) fail_wrong_type("tensors", "a list of tensors", tensors);
  const Tensor rows = tensor_from_r(offsets, {LANTERN_INT64}, "index");
  const lantern_index index{LANTERN_INDEX_TENSOR, 0, 0, 0, rows.get()};
  const Protected batch(Rf_allocVector(VECSXP, XLENGTH(tensors)));
  R_xlen_t field = 0;
  for (lantern_tensor tensor : tensors_of(tensors, "tensors")) {
    Tensor selected;
    allocating([&] { return lantern().tensor_index(tensor, &index, 1, selected.out()); });
    SET_VECTOR_ELT(batch, field++, wrap(std::move(selected)));
  }
  Rf_setAttrib(batch, R_NamesSymbol, Rf_getAttrib(tensors, R_NamesSymbol));
  return batch;
}

SEXP collate_plain(SEXP items) {
  if (TYPEOF(items) != VECSXP || XLENGTH(items) == 0) return R_NilValue;
  SEXP first = VECTOR_ELT(items, 0);
  if (is_tensor(first)) return stack_alike(items);
  return TYPEOF(first) == VECSXP ? collate_fields(items) : R_NilValue;
}

}  // namespace torchr
