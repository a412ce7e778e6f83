// See Note [Tensor lifetime].

#include "tensor/tensor.h"

#include <array>
#include <cstdio>

#include "base/names.h"
#include "base/saved_state.h"
#include "lifetime/anchor.h"
#include "lifetime/collection.h"
#include "lifetime/guarded.h"
#include "lifetime/watched.h"
#include "tensor/dense_record.h"

namespace torchr {
namespace {

SEXP tensor_tag = nullptr;
SEXP freed_tag = nullptr;
SEXP escaped_tag = nullptr;
SEXP tensor_class = nullptr;
R_altrep_class_t contents_class;
uint64_t serial = 0;
std::vector<lantern_tensor>* new_tensors = nullptr;

Ownership* attach(SEXP object, Tensor tensor) {
  if (new_tensors) new_tensors->push_back(tensor.get());
  const Protected anchor(new_anchor(object));
  Ownership* ownership = ownership_in(anchor);
  R_SetExternalPtrProtected(object, R_new_altrep(contents_class, anchor, R_NilValue));
  R_SetExternalPtrAddr(object, tensor.get());
  ownership->object = object;
  ownership->charge = charge_for(tensor.get());
  ownership->tensor = tensor.release();
  ownerships().add(ownership);
  return ownership;
}

// A tensor that awaits revival has an odd address of its own, so that identical() tells it apart.
void* dormant_address(SEXP object) { return reinterpret_cast<char*>(object) + 1; }

lantern_tensor live_handle(SEXP x) {
  if (TYPEOF(x) != EXTPTRSXP || R_ExternalPtrTag(x) != tensor_tag) return nullptr;
  void* address = R_ExternalPtrAddr(x);
  return address == dormant_address(x) ? nullptr : static_cast<lantern_tensor>(address);
}

bool is_contents(SEXP x) { return ALTREP(x) && R_altrep_inherits(x, contents_class); }

// The record that a dormant tensor was saved with, or R_NilValue. Format 2 leaves it in the place
// of the ALTREP vector. A freed tensor has none: one that is still bound to a name must not stop a
// workspace from being saved.
SEXP record_of(SEXP object) {
  if (tensor_is_freed(object)) return R_NilValue;
  SEXP contents = R_ExternalPtrProtected(object);
  if (is_contents(contents)) return live_handle(object) ? R_NilValue : R_altrep_data2(contents);
  return TYPEOF(contents) == RAWSXP && XLENGTH(contents) > 0 ? contents : R_NilValue;
}

// See R/formats-lazy-load.R. A live tensor has its tie where a dormant one has its record.
SEXP tie_of(SEXP object) {
  SEXP contents = R_ExternalPtrProtected(object);
  if (!is_contents(contents) || tensor_is_freed(object)) return R_NilValue;
  if (!live_handle(object)) return VECTOR_ELT(R_altrep_data1(contents), 1);
  if (R_altrep_data2(contents) == R_NilValue) {
    R_set_altrep_data2(contents, R_NewEnv(R_EmptyEnv, FALSE, 0));
  }
  return R_altrep_data2(contents);
}

using Address = std::array<char, 32>;

Address text_of(const void* pointer) {
  Address text{};
  std::snprintf(text.data(), text.size(), "%p", pointer);
  return text;
}

SEXP owner_of(SEXP contents) {
  SEXP anchor = R_altrep_data1(contents);
  return TYPEOF(anchor) == RAWSXP ? ownership_in(anchor)->object : VECTOR_ELT(anchor, 0);
}

SEXP current_record(SEXP contents) {
  SEXP object = owner_of(contents);
  lantern_tensor tensor = live_handle(object);
  if (!tensor) return record_of(object);
  return guarded([&] {
    return dense_record_length(tensor) ? dense_record(tensor) : call_r("tensor_record", {object});
  });
}

// object.size() asks for this too, and must not have a tensor's values copied.
R_xlen_t record_length(SEXP contents) {
  R_xlen_t length = 0;
  try {
    if (lantern_tensor tensor = live_handle(owner_of(contents)))
      length = dense_record_length(tensor);
  } catch (...) {
    length = 0;  // Making the record gives the error again.
  }
  return length > 0 ? length : XLENGTH(record_elements(contents, current_record));
}

// The saved state is list(record, pointer, tie). In format 1 the tie is an item of the record.
SEXP serialized_state(SEXP contents) {
  SEXP state = PROTECT(Rf_allocVector(VECSXP, 3));
  SET_VECTOR_ELT(state, 0, current_record(contents));
  SET_VECTOR_ELT(state, 1, owner_of(contents));
  SET_VECTOR_ELT(state, 2, tie_of(owner_of(contents)));
  UNPROTECT(1);
  return state;
}

SEXP unserialize_state(SEXP /*cls*/, SEXP state) {
  const bool is_whole =
      TYPEOF(state) == VECSXP && XLENGTH(state) >= 2 && TYPEOF(VECTOR_ELT(state, 1)) == EXTPTRSXP;
  if (!is_whole) return Rf_allocVector(RAWSXP, 0);
  forget_record_elements();  // The new vector may get the address of the last one.
  SEXP record = VECTOR_ELT(state, 0);
  SEXP object = VECTOR_ELT(state, 1);
  SEXP tie = XLENGTH(state) > 2 ? VECTOR_ELT(state, 2) : item_named(record, "tie");
  R_SetExternalPtrAddr(object, dormant_address(object));
  const Protected anchor(Rf_allocVector(VECSXP, 2));
  SET_VECTOR_ELT(anchor, 0, object);
  SET_VECTOR_ELT(anchor, 1, tie ? tie : R_NilValue);
  return R_new_altrep(contents_class, anchor, record);
}

}  // namespace

void start_tensors(DllInfo* dll) {
  tensor_tag = Rf_install("torch_tensor");
  freed_tag = Rf_install("torch_freed_tensor");
  escaped_tag = Rf_install("torch_escaped_tensor");
  tensor_class = constant(Rf_allocVector(STRSXP, 2));
  SET_STRING_ELT(tensor_class, 0, Rf_mkChar("torch_tensor"));
  SET_STRING_ELT(tensor_class, 1, Rf_mkChar("R7"));

  // Note [Saved state]. Saved files name this class and package.
  contents_class = R_make_altraw_class("torch_tensor_contents", "torch", dll);
  R_set_altrep_Length_method(contents_class, record_length);
  R_set_altvec_Dataptr_method(contents_class, [](SEXP contents, Rboolean) -> void* {
    return RAW(record_elements(contents, current_record));
  });
  R_set_altrep_Serialized_state_method(contents_class, serialized_state);
  R_set_altrep_Unserialize_method(contents_class, unserialize_state);
}

bool is_tensor(SEXP x) {
  return TYPEOF(x) == EXTPTRSXP &&
         (R_ExternalPtrTag(x) == tensor_tag || Rf_inherits(x, "torch_tensor"));
}

lantern_tensor tensor_of(SEXP x, const char* argument) {
  if (lantern_tensor handle = live_handle(x)) return handle;
  if (!is_tensor(x)) fail_wrong_type(argument, "a tensor (see `torch_tensor()`)", x);
  const Protected name(Rf_mkString(argument));
  if (R_ExternalPtrTag(x) == escaped_tag) call_r("escaped_tensor_error", {name});
  if (tensor_is_freed(x)) call_r("freed_tensor_error", {name});
  const Protected revived(call_r("revive_tied_tensor", {record_of(x), tie_of(x), name}));
  tensor_adopt(x, revived);
  return live_handle(x);
}

std::vector<lantern_tensor> tensors_of(SEXP x, const char* argument, bool allow_null) {
  if (x == R_NilValue) return {};
  if (is_tensor(x)) return {tensor_of(x, argument)};
  if (TYPEOF(x) != VECSXP) fail_wrong_type(argument, "a tensor or a list of tensors", x);
  std::vector<lantern_tensor> tensors(XLENGTH(x), nullptr);
  for (R_xlen_t i = 0; i < XLENGTH(x); ++i) {
    SEXP item = VECTOR_ELT(x, i);
    if (is_tensor(item)) {
      tensors[i] = tensor_of(item, argument);
    } else if (item != R_NilValue || !allow_null) {
      const std::string name = std::string(argument) + "[[" + std::to_string(i + 1) + "]]";
      fail_wrong_type(name.c_str(), "a tensor", item);
    }
  }
  return tensors;
}

SEXP wrap(Tensor tensor) {
  if (Ownership* known = ownerships().find(tensor.get())) {
    watch_again(anchor_of(known->object));
    return known->object;
  }
  const Protected object(R_MakeExternalPtr(nullptr, tensor_tag, R_NilValue));
  Rf_classgets(object, tensor_class);
  attach(object, std::move(tensor))->serial = ++serial;
  return object;
}

uint64_t last_serial() { return serial; }

Ownership* ownership_of(SEXP x) { return live_handle(x) ? ownership_in(anchor_of(x)) : nullptr; }

void mark_freed(SEXP x, bool at_once) {
  if (Ownership* ownership = ownership_of(x)) {
    ownerships().remove(ownership);
    if (at_once) release_tensor(ownership);
  } else if (!tensor_is_freed(x)) {
    R_SetExternalPtrProtected(x, R_NilValue);
  }
  R_SetExternalPtrTag(x, freed_tag);
  R_SetExternalPtrAddr(x, dormant_address(x));
}

bool tensor_is_freed(SEXP x) {
  return TYPEOF(x) == EXTPTRSXP &&
         (R_ExternalPtrTag(x) == freed_tag || R_ExternalPtrTag(x) == escaped_tag);
}

void mark_escaped(SEXP x) {
  mark_freed(x, true);
  R_SetExternalPtrTag(x, escaped_tag);
}

void replace_tensor(Ownership* ownership, Tensor tensor) {
  ownerships().remove(ownership);
  const Tensor replaced(std::exchange(ownership->tensor, tensor.release()));
  R_SetExternalPtrAddr(ownership->object, ownership->tensor);
  ownerships().add(ownership);
}

void note_new_tensors(std::vector<lantern_tensor>* list) { new_tensors = list; }

bool tensor_is_dead(SEXP x) {
  return is_tensor(x) && !live_handle(x) && record_of(x) == R_NilValue;
}

// Makes `x`, which holds no tensor, the R object of the new tensor `source`.
SEXP tensor_adopt(SEXP x, SEXP source) {
  if (!is_tensor(x) || live_handle(x)) fail(LANTERN_ERROR_VALUE, "The tensor is already alive.");
  if (tensor_is_freed(x)) tensor_of(x, "self");
  lantern_tensor handle = tensor_of(source, "source");
  if (Ownership* known = ownerships().find(handle)) {
    // Only the object in the index keeps the tensor's hooks.
    const Protected displaced(known->object);
    keep_with(displaced, x);
    ownerships().remove(known);
  }
  R_SetExternalPtrTag(x, tensor_tag);
  attach(x, Tensor::share(handle));
  R_set_altrep_data2(R_ExternalPtrProtected(x), tie_of(source));
  return x;
}

const void* tensor_identity(SEXP x) {
  return is_tensor(x) && !tensor_is_dead(x) ? static_cast<void*>(tensor_of(x, "x")) : x;
}

SEXP tensor_addresses(SEXP tensors) {
  const Protected addresses(Rf_allocVector(STRSXP, XLENGTH(tensors)));
  for (R_xlen_t i = 0; i < XLENGTH(tensors); ++i) {
    const Address address = text_of(tensor_identity(VECTOR_ELT(tensors, i)));
    SET_STRING_ELT(addresses, i, Rf_mkChar(address.data()));
  }
  return addresses;
}

}  // namespace torchr
