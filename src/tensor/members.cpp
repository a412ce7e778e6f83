#include "tensor/members.h"

#include <string_view>
#include <unordered_map>

#include "base/constants.h"
#include "base/names.h"
#include "tensor/convert.h"

namespace torchr {
namespace {

SEXP property(lantern_tensor tensor, int32_t which) {
  OwnedValue value;
  check(lantern().tensor_property(tensor, which, &value));
  return value_to_r(value);
}

SEXP flag(bool value) { return Rf_ScalarLogical(value); }

using Info = const lantern_tensor_info&;
using Fact = SEXP (*)(lantern_tensor, Info);

struct NamedFact {
  Fact read;
  bool is_property;  // `x$name` gives it directly
};

const std::unordered_map<std::string_view, NamedFact>& facts() {
  using T = lantern_tensor;
  static const std::unordered_map<std::string_view, NamedFact> table{
      {"shape", {[](T, Info x) { return integers_to_r(x.sizes, x.rank); }, true}},
      {"ndim", {[](T, Info x) { return Rf_ScalarInteger(static_cast<int>(x.rank)); }, true}},
      {"dtype", {[](T, Info x) { return constant_for(LANTERN_KIND_DTYPE, x.dtype); }, true}},
      {"device", {[](T, Info x) { return device_for(x.device); }, true}},
      {"is_cpu", {[](T, Info x) { return flag(x.device.type == LANTERN_CPU); }, true}},
      {"is_cuda", {[](T, Info x) { return flag(x.device.type == LANTERN_CUDA); }, true}},
      {"is_leaf", {[](T, Info x) { return flag(x.flags & LANTERN_TENSOR_LEAF); }, true}},
      {"requires_grad",
       {[](T, Info x) { return flag(x.flags & LANTERN_TENSOR_REQUIRES_GRAD); }, true}},
      {"grad", {[](T x, Info) { return property(x, LANTERN_PROPERTY_GRAD); }, true}},
      {"numel", {[](T, Info x) { return integers_to_r(&x.element_count, 1); }, false}},
      {"layout", {[](T, Info x) { return constant_for(LANTERN_KIND_LAYOUT, x.layout); }, false}},
      {"has_storage",
       {[](T, Info x) { return flag(x.flags & LANTERN_TENSOR_HAS_STORAGE); }, false}},
      {"strides", {[](T x, Info) { return property(x, LANTERN_PROPERTY_STRIDES); }, false}},
      {"names", {[](T x, Info) { return property(x, LANTERN_PROPERTY_NAMES); }, false}},
      {"contiguous", {[](T x, Info) { return property(x, LANTERN_PROPERTY_CONTIGUOUS); }, false}},
      {"storage_id", {[](T x, Info) { return property(x, LANTERN_PROPERTY_STORAGE_ID); }, false}},
      {"storage_offset",
       {[](T x, Info) { return property(x, LANTERN_PROPERTY_STORAGE_OFFSET); }, false}},
      {"storage_bytes",
       {[](T x, Info) { return property(x, LANTERN_PROPERTY_STORAGE_BYTES); }, false}},
      {"text", {[](T x, Info) { return property(x, LANTERN_PROPERTY_TEXT); }, false}},
      {"element_size",
       {[](T x, Info) { return property(x, LANTERN_PROPERTY_ELEMENT_SIZE); }, false}},
  };
  return table;
}

SEXP read_fact(const NamedFact& fact, SEXP x, SEXP name) {
  lantern_tensor tensor = tensor_of(x, "self");
  SEXP value = fact.read(tensor, defined_info_of(tensor, "self"));
  return untraced_api ? call_r("traced_fact", {x, name, Protected(value)}) : value;
}

SEXP methods_env = nullptr;

}  // namespace

void set_tensor_methods(SEXP env) { methods_env = constant(env); }

SEXP tensor_fact(SEXP x, SEXP name) {
  return read_fact(facts().at(CHAR(Rf_asChar(name))), x, name);
}

bool tensor_is_undefined(SEXP x) {
  return !(info_of(tensor_of(x, "x")).flags & LANTERN_TENSOR_DEFINED);
}

// The lowest, the highest and whether there may be a NaN, or NULL.
SEXP tensor_bounds(SEXP x, bool measure) {
  lantern_bounds bounds;
  check(lantern().tensor_bounds(tensor_of(x, "x"), measure, &bounds));
  if (!bounds.are_known) return R_NilValue;
  SEXP result = Rf_allocVector(REALSXP, 3);
  REAL(result)[0] = static_cast<double>(bounds.lowest);
  REAL(result)[1] = static_cast<double>(bounds.highest);
  REAL(result)[2] = bounds.may_be_nan;
  return result;
}

SEXP tensor_member(SEXP x, SEXP name) {
  if (!is_name(name)) {
    fail(LANTERN_ERROR_TYPE, "`[[` on a tensor takes the name of a method or property. ",
         "Use `[` to get elements.");
  }
  SEXP symbol = Rf_installTrChar(STRING_ELT(name, 0));
  if (SEXP method = value_in(methods_env, symbol)) {
    static SEXP self = Rf_install("self");
    const Protected env(R_NewEnv(package_env(), FALSE, 0));
    Rf_defineVar(self, x, env);
    const Protected bound(closure_in(method, env));
    SHALLOW_DUPLICATE_ATTRIB(bound, method);
    return bound;
  }
  const auto fact = facts().find(CHAR(PRINTNAME(symbol)));
  if (fact != facts().end() && fact->second.is_property) return read_fact(fact->second, x, name);
  return call_r("other_tensor_member", {x, name});
}

}  // namespace torchr
