#include "operator/arguments.h"

#include <cmath>
#include <cstring>
#include <string_view>

#include "base/constants.h"
#include "base/device_gate.h"
#include "lifetime/collection.h"
#include "operator/exact_numbers.h"
#include "tensor/random.h"

namespace torchr {
namespace {

Sort sort_of_list(SEXP list) {
  if (XLENGTH(list) == 0) return Sort::kEmptyList;
  if (TYPEOF(VECTOR_ELT(list, 0)) == STRSXP) return Sort::kStrings;
  for (R_xlen_t i = 0; i < XLENGTH(list); ++i) {
    if (is_tensor(VECTOR_ELT(list, i))) return Sort::kTensorList;
  }
  return Rf_inherits(list, "data.frame") ? Sort::kOther : Sort::kOtherList;
}

Sort sort_of_pointer(SEXP pointer) {
  if (is_tensor(pointer)) return Sort::kTensor;
  switch (constant_kind(pointer)) {
    case LANTERN_KIND_DTYPE:
      return Sort::kDtype;
    case LANTERN_KIND_DEVICE:
      return Sort::kDevice;
    case LANTERN_KIND_LAYOUT:
      return Sort::kLayout;
    case LANTERN_KIND_MEMORY_FORMAT:
      return Sort::kMemoryFormat;
    default:
      return is_generator(pointer) ? Sort::kGenerator : Sort::kOther;
  }
}

struct Match {
  int32_t kind;
  Sort sort;
  int distance;
};

// A fraction passes for an integer at a great distance, so that the error is about its value.
constexpr Match kSingleMatches[] = {
    // NOLINT(modernize-avoid-c-arrays): sized by its contents
    {LANTERN_KIND_TENSOR, Sort::kTensor, 0},
    {LANTERN_KIND_TENSOR, Sort::kFlags, 2},
    {LANTERN_KIND_TENSOR, Sort::kNumbers, 2},
    {LANTERN_KIND_TENSOR, Sort::kData, 2},
    {LANTERN_KIND_TENSOR, Sort::kFlag, 4},
    {LANTERN_KIND_TENSOR, Sort::kWhole, 4},
    {LANTERN_KIND_TENSOR, Sort::kReal, 4},
    {LANTERN_KIND_TENSOR, Sort::kComplex, 4},
    {LANTERN_KIND_SCALAR, Sort::kFlag, 1},
    {LANTERN_KIND_SCALAR, Sort::kWhole, 1},
    {LANTERN_KIND_SCALAR, Sort::kReal, 1},
    {LANTERN_KIND_SCALAR, Sort::kComplex, 1},
    {LANTERN_KIND_SCALAR, Sort::kTensor, 10},
    {LANTERN_KIND_INT, Sort::kWhole, 0},
    {LANTERN_KIND_INT, Sort::kTensor, 11},
    {LANTERN_KIND_INT, Sort::kReal, 20},
    {LANTERN_KIND_INT, Sort::kFlag, 40},
    {LANTERN_KIND_DOUBLE, Sort::kReal, 0},
    {LANTERN_KIND_DOUBLE, Sort::kWhole, 1},
    {LANTERN_KIND_DOUBLE, Sort::kTensor, 10},
    {LANTERN_KIND_BOOL, Sort::kFlag, 0},
    {LANTERN_KIND_STRING, Sort::kString, 0},
    {LANTERN_KIND_DIMNAME, Sort::kString, 0},
    {LANTERN_KIND_DTYPE, Sort::kDtype, 0},
    {LANTERN_KIND_DTYPE, Sort::kString, 1},
    {LANTERN_KIND_DEVICE, Sort::kDevice, 0},
    {LANTERN_KIND_DEVICE, Sort::kString, 1},
    {LANTERN_KIND_LAYOUT, Sort::kLayout, 0},
    {LANTERN_KIND_MEMORY_FORMAT, Sort::kMemoryFormat, 0},
    {LANTERN_KIND_GENERATOR, Sort::kGenerator, 0},
};

constexpr Match kListMatches[] = {
    // NOLINT(modernize-avoid-c-arrays): sized by its contents
    {LANTERN_KIND_TENSOR, Sort::kTensorList, 0}, {LANTERN_KIND_TENSOR, Sort::kTensor, 3},
    {LANTERN_KIND_TENSOR, Sort::kOtherList, 3},  {LANTERN_KIND_INT, Sort::kNumbers, 0},
    {LANTERN_KIND_INT, Sort::kOtherList, 0},     {LANTERN_KIND_INT, Sort::kWhole, 1},
    {LANTERN_KIND_INT, Sort::kTensor, 12},       {LANTERN_KIND_INT, Sort::kTensorList, 12},
    {LANTERN_KIND_INT, Sort::kReal, 21},         {LANTERN_KIND_DOUBLE, Sort::kNumbers, 1},
    {LANTERN_KIND_DOUBLE, Sort::kOtherList, 1},  {LANTERN_KIND_DOUBLE, Sort::kWhole, 2},
    {LANTERN_KIND_DOUBLE, Sort::kReal, 2},       {LANTERN_KIND_SCALAR, Sort::kNumbers, 1},
    {LANTERN_KIND_SCALAR, Sort::kOtherList, 1},  {LANTERN_KIND_BOOL, Sort::kFlags, 0},
    {LANTERN_KIND_BOOL, Sort::kFlag, 1},         {LANTERN_KIND_STRING, Sort::kStrings, 0},
    {LANTERN_KIND_STRING, Sort::kString, 1},     {LANTERN_KIND_DIMNAME, Sort::kStrings, 0},
    {LANTERN_KIND_DIMNAME, Sort::kString, 1},
};

template <typename Matches>
std::optional<int> look_up(const Matches& matches, int32_t kind, Sort sort) {
  for (const Match& match : matches) {
    if (match.kind == kind && match.sort == sort) return match.distance;
  }
  return std::nullopt;
}

bool is_list(const lantern_parameter& parameter) {
  return parameter.flags & LANTERN_PARAMETER_LIST;
}

bool is_size(const lantern_parameter& parameter) {
  const std::string_view name = parameter.name;
  return is_list(parameter) && (name == "size" || name == "shape");
}

// Code written for mlverse/torch divides sizes with `/`, and counts on R's truncation.
int64_t size_of(SEXP vector, R_xlen_t i, const char* argument) {
  const double size = TYPEOF(vector) == REALSXP && !is_integer64(vector) ? REAL_ELT(vector, i) : 0;
  if (size > 1 && size != std::trunc(size)) {
    call_r("warn_of_truncated_size",
           {Protected(Rf_mkString(argument)), Protected(Rf_ScalarReal(size))});
    return static_cast<int64_t>(size);
  }
  return whole_number_of(vector, i, argument);
}

lantern_value integer_value(int32_t kind, int64_t integer) {
  lantern_value value{kind, {}};
  value.as.integer = integer;
  return value;
}

lantern_value real_value(double real) {
  lantern_value value{LANTERN_KIND_DOUBLE, {}};
  value.as.real = real;
  return value;
}

lantern_value string_value(SEXP vector, R_xlen_t i, bool is_dimname, const char* argument) {
  if (TYPEOF(vector) != STRSXP) fail_wrong_type(argument, "made of strings", vector);
  SEXP string = STRING_ELT(vector, i);
  if (string == NA_STRING && !is_dimname) {
    fail(LANTERN_ERROR_VALUE, "`", argument, "` must be a string, not NA.");
  }
  const char* text = string == NA_STRING ? "*" : Rf_translateCharUTF8(string);
  lantern_value value{LANTERN_KIND_STRING, {}};
  value.as.string = {text, std::strlen(text)};
  return value;
}

}  // namespace

SEXP numbers_in(SEXP tensor, const char* argument) {
  const lantern_tensor_info info = defined_info_of(tensor_of(tensor, argument), argument);
  int64_t grad_mode = 0;
  check(lantern().setting_get(LANTERN_SETTING_GRAD_MODE, &grad_mode));
  if (grad_mode && (info.flags & LANTERN_TENSOR_REQUIRES_GRAD)) {
    fail(LANTERN_ERROR_TYPE, "`", argument, "` is read as plain numbers, so no gradient would ",
         "reach this tensor. Call `$detach()` on it if that is what you mean.");
  }
  return info.element_count == 1 ? tensor_item(tensor) : tensor_to_array(tensor);
}

Sort sort_of(SEXP value) {
  switch (TYPEOF(value)) {
    case EXTPTRSXP:
      return sort_of_pointer(value);
    case NILSXP:
      return Sort::kNull;
    case LGLSXP:
      return XLENGTH(value) == 1 ? Sort::kFlag : Sort::kFlags;
    case INTSXP:
      return XLENGTH(value) == 1 ? Sort::kWhole : Sort::kNumbers;
    case REALSXP: {
      if (XLENGTH(value) != 1) return Sort::kNumbers;
      const double number = REAL_ELT(value, 0);
      return number == std::trunc(number) || is_integer64(value) ? Sort::kWhole : Sort::kReal;
    }
    case CPLXSXP:
      return XLENGTH(value) == 1 ? Sort::kComplex : Sort::kData;
    case RAWSXP:
      return Sort::kData;
    case STRSXP:
      return XLENGTH(value) == 1 ? Sort::kString : Sort::kStrings;
    case VECSXP:
      return sort_of_list(value);
    default:
      return Sort::kOther;
  }
}

std::optional<int> distance(Sort sort, const lantern_parameter& parameter) {
  const bool is_nothing = sort == Sort::kNull || sort == Sort::kEmptyList;
  if (is_nothing && (parameter.flags & LANTERN_PARAMETER_OPTIONAL)) return 0;
  if (sort == Sort::kEmptyList && is_list(parameter)) return 0;
  return is_list(parameter) ? look_up(kListMatches, parameter.kind, sort)
                            : look_up(kSingleMatches, parameter.kind, sort);
}

std::string wanted_for(const lantern_parameter& parameter) {
  const bool many = is_list(parameter);
  switch (parameter.kind) {
    case LANTERN_KIND_TENSOR:
      return many ? "a list of tensors" : "a tensor";
    case LANTERN_KIND_INT:
      return many ? "a vector of whole numbers" : "a whole number";
    case LANTERN_KIND_DOUBLE:
    case LANTERN_KIND_SCALAR:
      return many ? "a numeric vector" : "a number";
    case LANTERN_KIND_BOOL:
      return many ? "a logical vector" : "TRUE or FALSE";
    case LANTERN_KIND_STRING:
      return many ? "a character vector" : "a string";
    case LANTERN_KIND_DIMNAME:
      return many ? "names of dimensions" : "a dimension's name";
    case LANTERN_KIND_DTYPE:
      return "a dtype such as `torch_float()`";
    case LANTERN_KIND_DEVICE:
      return "a device such as \"cpu\"";
    case LANTERN_KIND_LAYOUT:
      return "a layout such as `torch_strided()`";
    case LANTERN_KIND_MEMORY_FORMAT:
      return "a memory format such as `torch_preserve_format()`";
    case LANTERN_KIND_GENERATOR:
      return "a `torch_generator()`";
    default:
      return "of a type that R cannot give";
  }
}

[[noreturn]] static void fail_zero(const char* argument, const char* advice) {
  fail(LANTERN_ERROR_INDEX, "Indexing starts at 1 but found a 0. In `", argument,
       "`, use 1 for the first", advice);
}

// Many operators that take a tensor of positions refuse negative ones.
constexpr const char* kAddOne = ". If its values count from 0, add `1L` to them.";

int64_t from_one_based(int64_t value, const char* argument) {
  if (value == 0) fail_zero(argument, " and -1 for the last.");
  return value > 0 ? value - 1 : value;
}

Tensor from_one_based(lantern_tensor positions, const char* argument) {
  Tensor shifted;
  try {
    allocating([&] { return lantern().tensor_from_one_based(positions, shifted.out()); });
  } catch (const Failure& failure) {
    if (failure.kind == LANTERN_ERROR_INDEX) fail_zero(argument, kAddOne);
    throw;
  }
  return shifted;
}

SEXP shift_from_one_based(SEXP x, const std::string& argument) {
  if (x == R_NilValue) return x;
  if (is_tensor(x)) {
    lantern_tensor tensor = tensor_of(x, argument.c_str());
    if (!is_integer(defined_info_of(tensor, argument.c_str()).dtype)) return x;
    return wrap(from_one_based(tensor, argument.c_str()));
  }
  if (TYPEOF(x) != INTSXP && TYPEOF(x) != REALSXP) {
    fail_wrong_type(argument.c_str(), "made of whole numbers", x);
  }
  std::vector<int64_t> shifted;
  for (R_xlen_t i = 0; i < XLENGTH(x); ++i) {
    const int64_t position = whole_number_of(x, i, argument.c_str());
    if (position == 0 && argument == "index") fail_zero(argument.c_str(), kAddOne);
    shifted.push_back(from_one_based(position, argument.c_str()));
  }
  const Protected result(integers_to_r(shifted.data(), shifted.size()));
  Rf_setAttrib(result, R_DimSymbol, Rf_getAttrib(x, R_DimSymbol));
  return result;
}

lantern_value Converter::convert(SEXP value, Sort sort, const lantern_parameter& parameter,
                                 Role role, const char* argument, std::optional<int32_t> dtype) {
  const bool is_nothing = sort == Sort::kNull || sort == Sort::kEmptyList;
  if (is_nothing && (parameter.flags & LANTERN_PARAMETER_OPTIONAL)) return {LANTERN_KIND_NONE, {}};
  const Target target{parameter, role, argument, dtype};
  if (is_list(parameter)) return list(value, sort, target);
  const bool is_weak = number_as_ == NumberAs::kWeak && is_number(sort) &&
                       !(parameter.flags & LANTERN_PARAMETER_WRITTEN) && !target.shifts();
  return parameter.kind == LANTERN_KIND_TENSOR && is_weak ? number(value, 0, target)
                                                          : item(value, -1, target);
}

lantern_value Converter::list(SEXP value, Sort sort, const Target& target) {
  if (sort == Sort::kTensor && target.parameter.kind != LANTERN_KIND_TENSOR) {
    const Protected numbers(numbers_in(value, target.argument));
    return list(numbers, sort_of(numbers), target);
  }
  const R_xlen_t given = sort == Sort::kTensor ? 1 : XLENGTH(value);
  // As in PyTorch, one number fills an `int[N]`.
  const R_xlen_t size = is_number(sort) ? std::max<R_xlen_t>(1, target.parameter.list_size) : given;
  lantern_value* items = allocate(size);
  for (R_xlen_t i = 0; i < given; ++i) {
    items[i] = TYPEOF(value) == VECSXP ? item(VECTOR_ELT(value, i), -1, target)
                                       : item(value, sort == Sort::kTensor ? -1 : i, target);
  }
  for (R_xlen_t i = given; i < size; ++i) items[i] = items[0];
  lantern_value result{LANTERN_KIND_LIST, {}};
  result.as.list = {items, static_cast<size_t>(size)};
  return result;
}

// Element `i` of `vector`, or the whole of it if `i` is -1.
lantern_value Converter::item(SEXP vector, R_xlen_t i, const Target& target) {
  const int32_t kind = target.parameter.kind;
  lantern_value value{kind, {}};
  switch (kind) {
    case LANTERN_KIND_TENSOR:
      return tensor(vector, target);
    case LANTERN_KIND_DEVICE:
      value.as.device = usable_device_of(vector, target.argument);
      return value;
    case LANTERN_KIND_GENERATOR:
      value.as.generator = generator_of(vector, target.argument);
      return value;
    case LANTERN_KIND_DTYPE:
    case LANTERN_KIND_LAYOUT:
    case LANTERN_KIND_MEMORY_FORMAT:
      return integer_value(kind, code_of(vector, kind, target.argument));
    default:
      break;
  }
  if (is_tensor(vector)) return item(Protected(numbers_in(vector, target.argument)), -1, target);
  if (i < 0 && (!Rf_isVectorAtomic(vector) || XLENGTH(vector) != 1)) {
    fail_wrong_type(target.argument, wanted_for(target.parameter), vector);
  }
  i = std::max<R_xlen_t>(i, 0);
  if (kind == LANTERN_KIND_STRING || kind == LANTERN_KIND_DIMNAME) {
    return string_value(vector, i, kind == LANTERN_KIND_DIMNAME, target.argument);
  }
  if (kind == LANTERN_KIND_BOOL) {
    if (TYPEOF(vector) != LGLSXP || LOGICAL_ELT(vector, i) == NA_LOGICAL) {
      fail_wrong_type(target.argument, "TRUE or FALSE", vector);
    }
    if (LOGICAL_ELT(vector, i) && std::strcmp(target.parameter.name, "pin_memory") == 0) {
      require_pinned_memory();
    }
    return integer_value(kind, LOGICAL_ELT(vector, i));
  }
  if (kind != LANTERN_KIND_INT) return number(vector, i, target);
  // A flag in a dimension's place is a misplaced `keepdim`.
  if (TYPEOF(vector) == LGLSXP && target.shifts() && !is_list(target.parameter)) {
    fail_wrong_type(target.argument, wanted_for(target.parameter), vector);
  }
  const int64_t whole = is_size(target.parameter) ? size_of(vector, i, target.argument)
                                                  : whole_number_of(vector, i, target.argument);
  return integer_value(kind, target.shifts() ? from_one_based(whole, target.argument) : whole);
}

lantern_value Converter::number(SEXP vector, R_xlen_t i, const Target& target) {
  const SEXPTYPE type = TYPEOF(vector);
  if (type == CPLXSXP) {
    lantern_value value{LANTERN_KIND_COMPLEX, {}};
    value.as.parts[0] = COMPLEX_ELT(vector, i).r;
    value.as.parts[1] = COMPLEX_ELT(vector, i).i;
    return value;
  }
  if (type == REALSXP && !is_integer64(vector)) {
    const double real = REAL_ELT(vector, i);
    return target.dtype && is_integer(*target.dtype)
               ? integer_value(LANTERN_KIND_INT, static_cast<int64_t>(real))
               : real_value(real);
  }
  if (type != REALSXP && type != INTSXP && type != LGLSXP) {
    fail_wrong_type(target.argument, wanted_for(target.parameter), vector);
  }
  if (is_missing_integer(vector, i)) {
    if (peer_ && is_floating(info_of(peer_).dtype)) return real_value(R_NaN);
    fail(LANTERN_ERROR_VALUE, "`", target.argument, "` is NA, which only a floating tensor can ",
         "hold, as NaN. Give a number.");
  }
  return integer_value(type == LGLSXP ? LANTERN_KIND_BOOL : LANTERN_KIND_INT,
                       whole_number_of(vector, i, target.argument));
}

lantern_value Converter::tensor(SEXP value, const Target& target) {
  const uint32_t flags = target.parameter.flags;
  if (value == R_NilValue) {
    if (flags & LANTERN_PARAMETER_OPTIONAL_ITEMS) return {LANTERN_KIND_NONE, {}};
    fail(LANTERN_ERROR_TYPE, "`", target.argument, "` holds NULL where a tensor is needed.");
  }
  lantern_tensor handle =
      is_tensor(value) ? tensor_of(value, target.argument) : keep(tensor_from_data(value, target));
  if (target.shifts()) {
    const lantern_tensor_info info = info_of(handle);
    const bool is_mask = info.dtype == LANTERN_UINT8 && is_list(target.parameter);
    if ((info.flags & LANTERN_TENSOR_DEFINED) && is_integer(info.dtype) && !is_mask) {
      handle = keep(from_one_based(handle, target.argument));
    }
  }
  lantern_value result{LANTERN_KIND_TENSOR, {}};
  result.as.tensor = handle;
  return result;
}

Tensor Converter::tensor_from_data(SEXP data, const Target& target) const {
  TensorRequest request;
  request.scalar = number_as_ == NumberAs::kScalar && is_number(sort_of(data));
  const bool is_double = TYPEOF(data) == REALSXP && !is_integer64(data);
  if (peer_) {
    const lantern_tensor_info peer = info_of(peer_);
    if (peer.flags & LANTERN_TENSOR_DEFINED) request.device = peer.device;
    if (is_double && is_floating(peer.dtype)) request.dtype = peer.dtype;
    if (is_double && peer.dtype == LANTERN_COMPLEX128) request.dtype = LANTERN_FLOAT64;
    if (TYPEOF(data) == CPLXSXP && is_complex(peer.dtype)) request.dtype = peer.dtype;
  }
  if (target.dtype && (TYPEOF(data) == REALSXP || TYPEOF(data) == INTSXP)) {
    request.dtype = target.dtype;
  }
  // Floating ones would choose another scheme of quantization.
  if (is_double && std::strcmp(target.parameter.name, "zero_points") == 0 &&
      dtype_holding(data, LANTERN_INT64) == LANTERN_INT64) {
    request.dtype = LANTERN_INT64;
  }
  if (is_double && target.shifts()) {
    for (R_xlen_t i = 0; i < XLENGTH(data); ++i) whole_number_of(data, i, target.argument);
    request.dtype = LANTERN_INT64;
  }
  return tensor_from_r(data, request, target.argument);
}

lantern_value* Converter::allocate(size_t count) {
  if (count > nearby_.size() - nearby_used_) return long_lists_.emplace_front(count).data();
  return nearby_.data() + std::exchange(nearby_used_, nearby_used_ + count);
}

lantern_tensor Converter::keep(Tensor tensor) {
  return temporaries_.emplace_back(std::move(tensor)).get();
}

}  // namespace torchr
