// `[` and `[<-`: R's index expressions as lantern's indices, in one crossing.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "arguments.h"
#include "collection.h"
#include "constants.h"
#include "routines.h"

namespace torchr {
namespace {

constexpr size_t kMostIndices = 64;
constexpr int64_t kEnd = std::numeric_limits<int64_t>::max();

// One index after evaluation: a value, or the parts of `a:b:s`. All are nullptr if it was empty.
struct Written {
  SEXP value;
  SEXP end;
  SEXP step;
};

struct Names {
  SEXP colon = Rf_install(":");
  SEXP largest = Rf_install("N");
  SEXP new_axis = Rf_install("newaxis");
  SEXP ellipsis = Rf_install("..");
  SEXP self = Rf_install("self");
};

const Names& names() {
  static const Names symbols;
  return symbols;
}

bool mentions_special_name(SEXP expression) {
  if (TYPEOF(expression) != LANGSXP) {
    return expression == names().largest || expression == names().new_axis ||
           expression == names().ellipsis;
  }
  for (SEXP cell = expression; cell != R_NilValue; cell = CDR(cell)) {
    if (mentions_special_name(CAR(cell))) return true;
  }
  return false;
}

bool is_colon(SEXP expression) {
  return TYPEOF(expression) == LANGSXP && CAR(expression) == names().colon &&
         Rf_length(expression) == 3;
}

// Walks through the indices of `x[...]` as they are written, as Dots does through a frame's.
class CallIndices {
 public:
  CallIndices(SEXP call, SEXP frame) : rest_(CDDR(call)), frame_(frame) {}
  bool at_end() const { return rest_ == R_NilValue; }
  void advance() { rest_ = CDR(rest_); }
  SEXP value() const { return Rf_eval(CAR(rest_), frame_); }
  Unevaluated unevaluated() const { return {CAR(rest_), frame_}; }

 private:
  SEXP rest_;
  SEXP frame_;
};

// Evaluates the indices. It runs the user's code, so it holds nothing that needs a destructor.
struct Evaluation {
  std::array<Written, kMostIndices> indices;
  size_t count = 0;
  int protected_count = 0;

  template <typename Arguments>
  explicit Evaluation(Arguments arguments) {
    for (; !arguments.at_end(); arguments.advance(), ++count) {
      if (count < kMostIndices) indices[count] = evaluate(arguments);
    }
  }

  SEXP keep(SEXP value) {
    ++protected_count;
    return PROTECT(value);
  }

  template <typename Arguments>
  Written evaluate(const Arguments& argument) {
    auto [expression, env] = argument.unevaluated();
    if (expression == R_MissingArg) return {};
    if (env == R_NilValue) return {argument.value(), nullptr, nullptr};
    if (TYPEOF(expression) == SYMSXP && is_missing_in(env, expression)) return {};

    const bool is_special = mentions_special_name(expression);
    if (is_special) env = keep(with_special_names(env));
    if (!is_colon(expression)) {
      return {keep(is_special ? Rf_eval(expression, env) : argument.value()), nullptr, nullptr};
    }
    SEXP range = is_colon(CADR(expression)) ? CADR(expression) : expression;
    Written slice{keep(Rf_eval(CADR(range), env)), nullptr, nullptr};
    slice.end = keep(Rf_eval(CADDR(range), env));
    if (range != expression) slice.step = keep(Rf_eval(CADDR(expression), env));
    return slice;
  }

  static SEXP with_special_names(SEXP parent) {
    static SEXP largest = constant(Rf_ScalarInteger(std::numeric_limits<int>::max()));
    SEXP env = PROTECT(R_NewEnv(parent, FALSE, 0));
    Rf_defineVar(names().largest, largest, env);
    Rf_defineVar(names().new_axis, R_NilValue, env);
    Rf_defineVar(names().ellipsis, names().ellipsis, env);
    UNPROTECT(1);
    return env;
  }
};

[[noreturn]] void fail_na() {
  fail(LANTERN_ERROR_INDEX, "An index is NA, and a tensor has no missing element to give. ",
       "Remove it, for example with `which()`.");
}

// As R does for an index, this truncates.
int64_t number_of(SEXP value) {
  if (is_tensor(value)) return number_of(Protected(tensor_item(value)));
  const Sort sort = sort_of(value);
  if (sort != Sort::kWhole && sort != Sort::kReal && sort != Sort::kFlag) {
    fail_wrong_type("index", "a single number on each side of `:`", value);
  }
  if (TYPEOF(value) != REALSXP || is_integer64(value)) {
    if (is_missing_integer(value, 0)) fail_na();
    return whole_number_of(value, 0, "index");
  }
  constexpr double kFarPastAnyEnd = 4e18;
  const double number = REAL_ELT(value, 0);
  if (std::isnan(number)) fail_na();
  return static_cast<int64_t>(std::clamp(number, -kFarPastAnyEnd, kFarPastAnyEnd));
}

lantern_index slice_of(SEXP from, SEXP to, SEXP by) {
  const int64_t start = number_of(from);
  const int64_t end = number_of(to);
  const int64_t step = by ? number_of(by) : 1;
  if (step < 1) {
    fail(LANTERN_ERROR_INDEX, "A slice's step must be positive, not ", step,
         ". Use `torch_flip()` to reverse.");
  }
  // `N` means the end even of a dimension longer than R's largest integer.
  const bool to_the_end = end == -1 || end == std::numeric_limits<int>::max();
  const int64_t stop = to_the_end ? kEnd : end + (end < 0);
  return {LANTERN_INDEX_SLICE, start - (start > 0), stop, step, nullptr};
}

class Indices {
 public:
  Indices(const Evaluation& evaluation, bool drop) : count_(evaluation.count), drop_(drop) {
    if (count_ > kMostIndices) {
      fail(LANTERN_ERROR_INDEX, "A tensor takes at most ", kMostIndices, " indices.");
    }
    for (size_t i = 0; i < count_; ++i) items_[i] = convert(evaluation.indices[i]);
    // `x[]` is the whole tensor, even one with no dimensions.
    if (count_ == 1 && !evaluation.indices[0].value) count_ = 0;
  }

  const lantern_index* data() const { return items_.data(); }
  size_t size() const { return count_; }

 private:
  lantern_index convert(const Written& index) {
    SEXP value = index.value;
    if (!value) return {LANTERN_INDEX_SLICE, 0, kEnd, 1, nullptr};
    if (index.end) return slice_of(value, index.end, index.step);
    if (value == names().ellipsis) return {LANTERN_INDEX_ELLIPSIS, 0, 0, 0, nullptr};
    if (TYPEOF(value) == VECSXP && XLENGTH(value) == 3 && Rf_inherits(value, "slice")) {
      return slice_of(VECTOR_ELT(value, 0), VECTOR_ELT(value, 1), VECTOR_ELT(value, 2));
    }
    switch (sort_of(value)) {
      case Sort::kNull:
        return {LANTERN_INDEX_NEW_AXIS, 0, 0, 0, nullptr};
      case Sort::kTensor:
        return from_tensor(tensor_of(value, "index"));
      case Sort::kWhole:
      case Sort::kReal:
        if (Rf_isMatrix(value)) return from_data(value, LANTERN_INT64);
        return {drop_ ? LANTERN_INDEX_POSITION : LANTERN_INDEX_SINGLE,
                from_one_based(number_of(value), "index"), 0, 0, nullptr};
      case Sort::kNumbers:
        return from_data(value, LANTERN_INT64);
      case Sort::kFlag:
      case Sort::kFlags:
        return from_data(value, LANTERN_BOOL);
      default:
        fail_wrong_type("index", "numbers, logicals, a slice or a tensor", value);
    }
  }

  lantern_index from_data(SEXP data, int32_t dtype) {
    const bool is_double = TYPEOF(data) == REALSXP && !is_integer64(data);
    for (R_xlen_t i = 0; i < XLENGTH(data); ++i) {
      if (is_double ? std::isnan(REAL_ELT(data, i)) : is_missing_integer(data, i)) fail_na();
    }
    return from_tensor(temporaries_.emplace_back(tensor_from_r(data, {dtype}, "index")).get());
  }

  lantern_index from_tensor(lantern_tensor tensor) {
    const int32_t dtype = defined_info_of(tensor, "index").dtype;
    if (dtype == LANTERN_INT64) {
      tensor = temporaries_.emplace_back(from_one_based(tensor, "index")).get();
    } else if (dtype != LANTERN_BOOL) {
      fail(LANTERN_ERROR_TYPE, "An index tensor must be int64 or bool, not ", dtype_name(dtype),
           ". Convert it with `$to(dtype = torch_long())`.");
    }
    return {LANTERN_INDEX_TENSOR, 0, 0, 0, tensor};
  }

  std::array<lantern_index, kMostIndices> items_;
  size_t count_;
  bool drop_;
  std::vector<Tensor> temporaries_;
};

SEXP select_from(SEXP x, const Evaluation& evaluation, SEXP drop) {
  SEXP result = guarded([&] {
    lantern_tensor tensor = tensor_of(x, "x");
    if (sort_of(drop) != Sort::kFlag || is_missing_integer(drop, 0)) {
      fail_wrong_type("drop", "TRUE or FALSE", drop);
    }
    const Indices indices(evaluation, LOGICAL_ELT(drop, 0));
    Tensor selected;
    allocating([&] {
      return lantern().tensor_index(tensor, indices.data(), indices.size(), selected.out());
    });
    return wrap(std::move(selected));
  });
  UNPROTECT(evaluation.protected_count);
  return visible(result);
}

}  // namespace

// .External2(ffi_index, x, drop), with the indices in the caller's `...`.
SEXP index_get(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP frame) {
  return select_from(CADR(arguments), Evaluation(Dots(frame)), CADDR(arguments));
}

// .External2(ffi_index_field, list(quote(self$name[...]), dataset)). See R/data-getitem.R.
SEXP index_field(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP frame) {
  SEXP call = VECTOR_ELT(CADR(arguments), 0);
  SEXP dataset = VECTOR_ELT(CADR(arguments), 1);
  SEXP x = Rf_eval(names().self, frame) == dataset ? value_in(dataset, CADDR(CADR(call))) : nullptr;
  if (!x || !has_tensor_methods(x)) return Rf_eval(call, frame);
  PROTECT(x);
  const Evaluation evaluation{CallIndices(call, frame)};
  SEXP result = select_from(x, evaluation, Rf_ScalarLogical(TRUE));
  UNPROTECT(1);
  return result;
}

// .External2(ffi_index_put, x, value)
SEXP index_put(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP frame) {
  const Evaluation evaluation{Dots(frame)};
  SEXP result = guarded([&] {
    SEXP x = CADR(arguments);
    SEXP value = CADDR(arguments);
    lantern_tensor tensor = tensor_of(x, "x");
    const lantern_tensor_info info = defined_info_of(tensor, "x");
    if (value == R_NilValue) fail_wrong_type("value", "a tensor or numbers", value);
    // One number stays on the CPU, where a GPU's kernel can get it without a copy.
    const bool stays = info.device.type == LANTERN_CUDA && is_number(sort_of(value));
    const TensorRequest request{info.dtype, stays ? kCpuDevice : info.device};
    const Tensor source = is_tensor(value) ? Tensor::share(tensor_of(value, "value"))
                                           : tensor_from_r(value, request, "value");
    const Indices indices(evaluation, true);
    check(unrepeatable([&] {
      return lantern().tensor_index_put(tensor, indices.data(), indices.size(), source.get());
    }));
    return x;
  });
  UNPROTECT(evaluation.protected_count);
  return visible(result);
}

}  // namespace torchr
