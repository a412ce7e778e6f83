#include "compile/pattern.h"

#include "compile/reads.h"
#include "tensor/tensor.h"

namespace torchr {
namespace {

// Numbers by their bits, attributes in order, and closures with their environments and sources.
constexpr int kStrictly = 1 | 2 | 4 | 16 | 32;

bool is_usable_tensor(SEXP x) { return is_tensor(x) && !tensor_is_dead(x); }

bool is_number(SEXP x) { return TYPEOF(x) == REALSXP || TYPEOF(x) == INTSXP; }

bool has_gap(SEXP x, Pattern::Use use) {
  if (TYPEOF(x) != VECSXP) {
    return is_usable_tensor(x) || (use == Pattern::kToMatchAnyNumbers && is_number(x)) ||
           (use == Pattern::kToFill && is_unread(x));
  }
  for (R_xlen_t i = 0; i < XLENGTH(x); ++i) {
    if (has_gap(VECTOR_ELT(x, i), use)) return true;
  }
  return false;
}

SEXP attributes_of(SEXP x) {
  const Protected carrier(Rf_allocVector(VECSXP, 0));
  SHALLOW_DUPLICATE_ATTRIB(carrier, x);
  return carrier;
}

// R's interface has no way to compare them where they are.
bool has_attributes(SEXP x, SEXP carrier) {
  static SEXP blank = constant(Rf_allocVector(VECSXP, 0));
  SHALLOW_DUPLICATE_ATTRIB(blank, x);
  return R_compute_identical(blank, carrier, kStrictly);
}

}  // namespace

SEXP kept_by(SEXP keeper, SEXP value) {
  R_SetExternalPtrProtected(keeper, Rf_cons(Protected(value), R_ExternalPtrProtected(keeper)));
  // R must copy it before a change, or the change would go unseen.
  MARK_NOT_MUTABLE(value);
  return value;
}

Pattern::Pattern(SEXP value, Use use, SEXP keeper, std::vector<SEXP>& tensors) : kind_(kAbsent) {
  if (!value) return;
  // Copying reads any value of a tensor that lies deeper in it.
  const auto keep = [&](SEXP part) {
    return kept_by(keeper, use == kToFill ? Rf_duplicate(Protected(part)) : part);
  };
  if (!has_gap(value, use)) {
    kind_ = kValue;
    value_ = keep(value);
  } else if (TYPEOF(value) == VECSXP) {
    kind_ = kList;
    value_ = keep(attributes_of(value));
    for (R_xlen_t i = 0; i < XLENGTH(value); ++i) {
      items_.emplace_back(VECTOR_ELT(value, i), use, keeper, tensors);
    }
  } else if (is_tensor(value)) {
    kind_ = kTensor;
    value_ = keep(attributes_of(value));
    tensors.push_back(value);
  } else if (use == kToFill) {
    kind_ = kRead;
    value_ = kept_by(keeper, reader_of(value));
    tensors.push_back(source_of(value));
  } else {
    kind_ = kAnyNumbers;
  }
}

bool Pattern::matches(SEXP value, std::vector<SEXP>& tensors) const {
  if (!value || kind_ == kAbsent) return !value && kind_ == kAbsent;
  if (kind_ == kValue) return value == value_ || R_compute_identical(value, value_, kStrictly);
  if (kind_ == kAnyNumbers) return is_number(value);
  if (kind_ == kTensor) {
    tensors.push_back(value);
    return is_usable_tensor(value) && has_attributes(value, value_);
  }
  const auto count = static_cast<R_xlen_t>(items_.size());
  if (TYPEOF(value) != VECSXP || XLENGTH(value) != count) return false;
  for (R_xlen_t i = 0; i < count; ++i) {
    if (!items_[i].matches(VECTOR_ELT(value, i), tensors)) return false;
  }
  return has_attributes(value, value_);
}

SEXP Pattern::filled(SEXP tensors, R_xlen_t& next) const {
  if (kind_ == kValue) return value_;
  if (kind_ == kRead) {
    const Protected call(Rf_lang2(value_, VECTOR_ELT(tensors, next++)));
    return run_r([&] { return Rf_eval(call, R_BaseEnv); });
  }
  const auto count = static_cast<R_xlen_t>(items_.size());
  const Protected result(kind_ == kTensor ? VECTOR_ELT(tensors, next++)
                                          : Rf_allocVector(VECSXP, count));
  for (R_xlen_t i = 0; i < count; ++i) SET_VECTOR_ELT(result, i, items_[i].filled(tensors, next));
  SHALLOW_DUPLICATE_ATTRIB(result, value_);
  return result;
}

}  // namespace torchr
