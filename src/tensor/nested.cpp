#include "tensor/nested.h"

#include <vector>

#include "tensor/tensor.h"

namespace torchr {
namespace {

void check_depth(int depth) {
  constexpr int kDeepest = 2000;  // for the C stack
  if (depth > kDeepest) fail(LANTERN_ERROR_VALUE, "Lists nest at most ", kDeepest, " deep.");
}

void collect(SEXP x, std::vector<SEXP>& found, int depth) {
  check_depth(depth);
  if (is_tensor(x)) found.push_back(x);
  if (TYPEOF(x) != VECSXP) return;
  for (R_xlen_t i = 0; i < XLENGTH(x); ++i) collect(VECTOR_ELT(x, i), found, depth + 1);
}

template <typename Next>
SEXP replaced(SEXP x, Next& next, int depth) {
  check_depth(depth);
  if (TYPEOF(x) != VECSXP) return is_tensor(x) || Rf_inherits(x, "torch_tensor_slot") ? next() : x;
  const Protected copy(Rf_shallow_duplicate(x));
  for (R_xlen_t i = 0; i < XLENGTH(x); ++i) {
    SET_VECTOR_ELT(copy, i, replaced(VECTOR_ELT(x, i), next, depth + 1));
  }
  return copy;
}

}  // namespace

SEXP tensors_within(SEXP x) {
  std::vector<SEXP> found;
  collect(x, found, 0);
  SEXP list = Rf_allocVector(VECSXP, static_cast<R_xlen_t>(found.size()));
  for (R_xlen_t i = 0; i < XLENGTH(list); ++i) SET_VECTOR_ELT(list, i, found[i]);
  return list;
}

SEXP with_tensors(SEXP x, SEXP tensors, bool is_one) {
  R_xlen_t taken = 0;
  auto next = [&] {
    if (TYPEOF(tensors) != VECSXP || taken == XLENGTH(tensors)) {
      fail(LANTERN_ERROR_VALUE, "There are fewer tensors than places for them.");
    }
    return VECTOR_ELT(tensors, is_one ? 0 : taken++);
  };
  return replaced(x, next, 0);
}

}  // namespace torchr
