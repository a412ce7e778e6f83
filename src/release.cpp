#include "release.h"

#include <unordered_set>
#include <vector>

#include "ownership.h"
#include "tensor.h"

namespace torchr {
namespace {

// Below this, memory is not worth the checks.
constexpr uint64_t kLargeBytes = uint64_t{256} << 10U;

SEXP method_symbol() {
  static SEXP symbol = Rf_install(".method");
  return symbol;
}

bool is_temporary(SEXP x, uint64_t least_bytes) {
  if (TYPEOF(x) != EXTPTRSXP || MAYBE_SHARED(x)) return false;
  const Ownership* ownership = ownership_of(x);
  // One that was given twice, as `x$grad` may be, can be on R's stack, where nothing is counted.
  return ownership && ownership->was_given_once && ownership->charge.bytes >= least_bytes;
}

void find_temporaries(SEXP list, int depth, std::vector<SEXP>& found) {
  for (R_xlen_t i = 0; i < XLENGTH(list); ++i) {
    SEXP item = VECTOR_ELT(list, i);
    if (is_temporary(item, 0)) {
      found.push_back(item);
    } else if (depth > 0 && TYPEOF(item) == VECSXP && !ALTREP(item) && !MAYBE_SHARED(item)) {
      find_temporaries(item, depth - 1, found);
    }
  }
}

}  // namespace

bool is_large_temporary(SEXP x) { return is_temporary(x, kLargeBytes); }

SEXP temporaries_in(SEXP list) {
  constexpr int kDeepest = 4;
  std::vector<SEXP> found;
  find_temporaries(list, kDeepest, found);
  SEXP result = Rf_allocVector(VECSXP, static_cast<R_xlen_t>(found.size()));
  for (R_xlen_t i = 0; i < XLENGTH(result); ++i) SET_VECTOR_ELT(result, i, found[i]);
  return result;
}

void release_temporaries(SEXP temporaries) {
  for (R_xlen_t i = 0; i < XLENGTH(temporaries); ++i) mark_freed(VECTOR_ELT(temporaries, i), true);
}

void release_if_temporary(SEXP argument, SEXP result) {
  if (argument != result && is_large_temporary(argument)) mark_freed(argument, true);
}

void watch_method(SEXP method, SEXP env) { Rf_defineVar(method_symbol(), method, env); }

void release_receiver_if_temporary(SEXP receiver, SEXP frame, SEXP result) {
  if (!is_large_temporary(receiver)) return;
  SEXP method = value_in(parent_of(frame), method_symbol());
  if (method && !MAYBE_SHARED(method)) release_if_temporary(receiver, result);
}

void tensor_free(SEXP x) {
  if (!is_tensor(x)) fail_wrong_type("x", "a tensor", x);
  // Inside a hook or a finalizer, the native call that is waiting may have borrowed the tensor.
  mark_freed(x, !is_inside_native_call());
}

double scope_start() { return static_cast<double>(last_serial()); }

bool scope_has_leftovers(double start, SEXP kept) {
  std::unordered_set<SEXP> wanted;
  for (R_xlen_t i = 0; i < Rf_xlength(kept); ++i) wanted.insert(VECTOR_ELT(kept, i));
  bool found = false;
  ownerships().for_each([&](const Ownership& each) {
    found = found || (static_cast<double>(each.serial) > start && wanted.count(each.object) == 0);
  });
  return found;
}

}  // namespace torchr
