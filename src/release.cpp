#include "release.h"

#include <unordered_set>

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

}  // namespace

bool is_large_temporary(SEXP x) {
  if (TYPEOF(x) != EXTPTRSXP || MAYBE_SHARED(x)) return false;
  const Ownership* ownership = ownership_of(x);
  // One that was given twice, as `x$grad` may be, can be on R's stack, where nothing is counted.
  return ownership && ownership->was_given_once && ownership->charge.bytes >= kLargeBytes;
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
