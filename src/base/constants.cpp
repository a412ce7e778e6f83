#include "base/constants.h"

#include <array>
#include <charconv>
#include <string_view>

namespace torchr {
namespace {

struct Family {
  int32_t kind;
  const char* r_class;
  const char* wanted;
};

constexpr std::array<Family, 5> kFamilies{{
    {LANTERN_KIND_DTYPE, "torch_dtype", "a dtype such as `torch_float()` or \"float32\""},
    {LANTERN_KIND_DEVICE, "torch_device", "a device such as \"cpu\", \"cuda\" or \"cuda:0\""},
    {LANTERN_KIND_LAYOUT, "torch_layout", "a layout such as `torch_strided()`"},
    {LANTERN_KIND_MEMORY_FORMAT, "torch_memory_format",
     "a format such as `torch_preserve_format()`"},
    {LANTERN_KIND_QSCHEME, "torch_qscheme", "a scheme such as `torch_per_tensor_affine()`"},
}};

struct Name {
  int32_t kind;
  int32_t code;
  std::string_view text;
};

// libtorch's code for a scheme that lantern passes on without naming it.
constexpr int32_t kFloatingZeroPoints = 4;

// The first name of each code is the one that objects, and so saved files, carry.
constexpr Name kNames[] = {
    // NOLINT(modernize-avoid-c-arrays): sized by its contents
    {LANTERN_KIND_DTYPE, LANTERN_FLOAT32, "float32"},
    {LANTERN_KIND_DTYPE, LANTERN_INT64, "int64"},
    {LANTERN_KIND_DTYPE, LANTERN_FLOAT64, "float64"},
    {LANTERN_KIND_DTYPE, LANTERN_BOOL, "bool"},
    {LANTERN_KIND_DTYPE, LANTERN_UINT8, "uint8"},
    {LANTERN_KIND_DTYPE, LANTERN_INT8, "int8"},
    {LANTERN_KIND_DTYPE, LANTERN_INT16, "int16"},
    {LANTERN_KIND_DTYPE, LANTERN_INT32, "int32"},
    {LANTERN_KIND_DTYPE, LANTERN_FLOAT16, "float16"},
    {LANTERN_KIND_DTYPE, LANTERN_BFLOAT16, "bfloat16"},
    {LANTERN_KIND_DTYPE, LANTERN_COMPLEX32, "complex32"},
    {LANTERN_KIND_DTYPE, LANTERN_COMPLEX64, "complex64"},
    {LANTERN_KIND_DTYPE, LANTERN_COMPLEX128, "complex128"},
    {LANTERN_KIND_DTYPE, LANTERN_QINT8, "qint8"},
    {LANTERN_KIND_DTYPE, LANTERN_QUINT8, "quint8"},
    {LANTERN_KIND_DTYPE, LANTERN_QINT32, "qint32"},
    {LANTERN_KIND_DTYPE, LANTERN_FLOAT8_E5M2, "float8_e5m2"},
    {LANTERN_KIND_DTYPE, LANTERN_FLOAT8_E4M3FN, "float8_e4m3fn"},
    {LANTERN_KIND_DTYPE, LANTERN_UINT16, "uint16"},
    {LANTERN_KIND_DTYPE, LANTERN_UINT32, "uint32"},
    {LANTERN_KIND_DTYPE, LANTERN_UINT64, "uint64"},
    {LANTERN_KIND_DTYPE, LANTERN_FLOAT32, "float"},
    {LANTERN_KIND_DTYPE, LANTERN_FLOAT64, "double"},
    {LANTERN_KIND_DTYPE, LANTERN_FLOAT16, "half"},
    {LANTERN_KIND_DTYPE, LANTERN_INT16, "short"},
    {LANTERN_KIND_DTYPE, LANTERN_INT32, "int"},
    {LANTERN_KIND_DTYPE, LANTERN_INT64, "long"},
    {LANTERN_KIND_DTYPE, LANTERN_COMPLEX32, "chalf"},
    {LANTERN_KIND_DTYPE, LANTERN_COMPLEX64, "cfloat"},
    {LANTERN_KIND_DTYPE, LANTERN_COMPLEX128, "cdouble"},
    {LANTERN_KIND_DEVICE, LANTERN_CPU, "cpu"},
    {LANTERN_KIND_DEVICE, LANTERN_CUDA, "cuda"},
    {LANTERN_KIND_DEVICE, LANTERN_META, "meta"},
    {LANTERN_KIND_DEVICE, LANTERN_MPS, "mps"},
    {LANTERN_KIND_DEVICE, LANTERN_XPU, "xpu"},
    {LANTERN_KIND_LAYOUT, LANTERN_STRIDED, "strided"},
    {LANTERN_KIND_LAYOUT, LANTERN_SPARSE_COO, "sparse_coo"},
    {LANTERN_KIND_LAYOUT, LANTERN_SPARSE_CSR, "sparse_csr"},
    {LANTERN_KIND_LAYOUT, LANTERN_SPARSE_CSC, "sparse_csc"},
    {LANTERN_KIND_LAYOUT, LANTERN_SPARSE_BSR, "sparse_bsr"},
    {LANTERN_KIND_LAYOUT, LANTERN_SPARSE_BSC, "sparse_bsc"},
    {LANTERN_KIND_LAYOUT, LANTERN_MKLDNN, "mkldnn"},
    {LANTERN_KIND_MEMORY_FORMAT, LANTERN_CONTIGUOUS_FORMAT, "contiguous"},
    {LANTERN_KIND_MEMORY_FORMAT, LANTERN_PRESERVE_FORMAT, "preserve"},
    {LANTERN_KIND_MEMORY_FORMAT, LANTERN_CHANNELS_LAST, "channels_last"},
    {LANTERN_KIND_MEMORY_FORMAT, LANTERN_CHANNELS_LAST_3D, "channels_last_3d"},
    {LANTERN_KIND_QSCHEME, LANTERN_PER_TENSOR_AFFINE, "per_tensor_affine"},
    {LANTERN_KIND_QSCHEME, LANTERN_PER_CHANNEL_AFFINE, "per_channel_affine"},
    {LANTERN_KIND_QSCHEME, LANTERN_PER_TENSOR_SYMMETRIC, "per_tensor_symmetric"},
    {LANTERN_KIND_QSCHEME, LANTERN_PER_CHANNEL_SYMMETRIC, "per_channel_symmetric"},
    {LANTERN_KIND_QSCHEME, kFloatingZeroPoints, "per_channel_affine_float_qparams"},
};

const Family& family_of(int32_t kind) {
  for (const Family& family : kFamilies) {
    if (family.kind == kind) return family;
  }
  fail(LANTERN_ERROR_TYPE, "There are no constants of kind ", kind, ".");
}

const Name* find_name(int32_t kind, std::string_view text) {
  for (const Name& name : kNames) {
    if (name.kind == kind && name.text == text) return &name;
  }
  return nullptr;
}

const char* text_for(int32_t kind, int64_t code) {
  for (const Name& name : kNames) {
    if (name.kind == kind && name.code == code) return name.text.data();
  }
  fail(LANTERN_ERROR_NOT_IMPLEMENTED, "libtorch's ", family_of(kind).r_class, " number ", code,
       " is not supported by this package.");
}

SEXP name_symbol() {
  static SEXP symbol = Rf_install("name");
  return symbol;
}

std::string_view text_of(SEXP x, int32_t kind, const char* argument) {
  SEXP text = constant_kind(x) == kind ? Rf_getAttrib(x, name_symbol()) : x;
  if (TYPEOF(text) != STRSXP || XLENGTH(text) != 1) {
    fail_wrong_type(argument, family_of(kind).wanted, x);
  }
  return CHAR(STRING_ELT(text, 0));
}

[[noreturn]] void fail_unknown(int32_t kind, std::string_view text, const char* argument) {
  fail(LANTERN_ERROR_VALUE, "`", argument, "` must be ", family_of(kind).wanted, ", not \"", text,
       "\".");
}

SEXP make_constant(int32_t kind, const char* text) {
  const Protected object(R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue));
  const Protected classes(Rf_allocVector(STRSXP, 2));
  SET_STRING_ELT(classes, 0, Rf_mkChar(family_of(kind).r_class));
  SET_STRING_ELT(classes, 1, Rf_mkChar("R7"));
  Rf_setAttrib(object, name_symbol(), Protected(Rf_mkString(text)));
  Rf_classgets(object, classes);
  return object;
}

}  // namespace

int32_t constant_kind(SEXP x) {
  if (TYPEOF(x) != EXTPTRSXP) return LANTERN_KIND_NONE;
  for (const Family& family : kFamilies) {
    if (Rf_inherits(x, family.r_class)) return family.kind;
  }
  return LANTERN_KIND_NONE;
}

int32_t code_of(SEXP x, int32_t kind, const char* argument) {
  const std::string_view text = text_of(x, kind, argument);
  const Name* name = find_name(kind, text);
  if (!name) fail_unknown(kind, text, argument);
  return name->code;
}

SEXP constant_for(int32_t kind, int64_t code) { return make_constant(kind, text_for(kind, code)); }

lantern_device device_of(SEXP x, const char* argument) {
  const std::string_view text = text_of(x, LANTERN_KIND_DEVICE, argument);
  const size_t colon = text.find(':');
  const Name* type = find_name(LANTERN_KIND_DEVICE, text.substr(0, colon));
  if (!type) fail_unknown(LANTERN_KIND_DEVICE, text, argument);
  lantern_device device{type->code, -1};
  if (colon == std::string_view::npos) return device;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data() + colon + 1, end, device.index);
  if (parsed.ec != std::errc() || parsed.ptr != end || device.index < 0) {
    fail_unknown(LANTERN_KIND_DEVICE, text, argument);
  }
  return device;
}

std::string device_name(lantern_device device) {
  std::string text = text_for(LANTERN_KIND_DEVICE, device.type);
  if (device.index >= 0) text += ":" + std::to_string(device.index);
  return text;
}

SEXP device_for(lantern_device device) {
  return make_constant(LANTERN_KIND_DEVICE, device_name(device).c_str());
}

const char* dtype_name(int32_t dtype) { return text_for(LANTERN_KIND_DTYPE, dtype); }

int32_t default_dtype() {
  int64_t dtype = 0;
  check(lantern().setting_get(LANTERN_SETTING_DEFAULT_DTYPE, &dtype));
  return static_cast<int32_t>(dtype);
}

// Checks `x`, an object of class `r_class` or its name, and gives the object.
SEXP as_constant(SEXP x, const std::string& r_class, const std::string& argument) {
  for (const Family& family : kFamilies) {
    if (r_class != family.r_class) continue;
    if (family.kind == LANTERN_KIND_DEVICE) return device_for(device_of(x, argument.c_str()));
    return constant_for(family.kind, code_of(x, family.kind, argument.c_str()));
  }
  fail(LANTERN_ERROR_TYPE, "There are no constants of class ", r_class, ".");
}

}  // namespace torchr
