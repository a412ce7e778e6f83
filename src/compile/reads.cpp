#include "compile/reads.h"

#include <initializer_list>
// After R's types.
#include <R_ext/Altrep.h>

namespace torchr {
namespace {

// The first field holds the values. The second holds the source and the reader until the first
// look.
R_altrep_class_t integer_class, real_class, logical_class;

SEXP look_at(SEXP x) {
  R_set_altrep_data2(x, R_NilValue);
  return R_altrep_data1(x);
}

}  // namespace

// R's other ways to read a vector all come down to its data pointer.
void start_reads(DllInfo* dll) {
  integer_class = R_make_altinteger_class("torch_read_integer", "torch", dll);
  real_class = R_make_altreal_class("torch_read_real", "torch", dll);
  logical_class = R_make_altlogical_class("torch_read_logical", "torch", dll);
  for (const R_altrep_class_t each : {integer_class, real_class, logical_class}) {
    R_set_altrep_Length_method(each, [](SEXP x) { return XLENGTH(R_altrep_data1(x)); });
    R_set_altvec_Dataptr_method(
        each, [](SEXP x, Rboolean) { return const_cast<void*>(DATAPTR_RO(look_at(x))); });
  }
}

SEXP read_watch(SEXP values, SEXP source, SEXP reader) {
  const int type = TYPEOF(values);
  if (Rf_isObject(values) || (type != INTSXP && type != REALSXP && type != LGLSXP)) {
    return R_NilValue;
  }
  const R_altrep_class_t kind = type == INTSXP    ? integer_class
                                : type == REALSXP ? real_class
                                                  : logical_class;
  const Protected watched(R_new_altrep(kind, values, Protected(Rf_cons(source, reader))));
  SHALLOW_DUPLICATE_ATTRIB(watched, values);
  MARK_NOT_MUTABLE(watched);
  return watched;
}

bool is_unread(SEXP x) {
  const bool is_ours = R_altrep_inherits(x, integer_class) || R_altrep_inherits(x, real_class) ||
                       R_altrep_inherits(x, logical_class);
  return is_ours && R_altrep_data2(x) != R_NilValue;
}

SEXP source_of(SEXP x) { return CAR(R_altrep_data2(x)); }

SEXP reader_of(SEXP x) { return CDR(R_altrep_data2(x)); }

bool read_settle(SEXP x) {
  const bool was_read = !is_unread(x);
  look_at(x);
  return was_read;
}

}  // namespace torchr
