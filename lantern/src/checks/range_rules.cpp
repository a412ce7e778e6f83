#include "checks/range_rules.h"

#include <cmath>

#include "checks/known_ranges.h"

namespace lantern {
namespace {

using Known = std::optional<Range>;
using c10::IValue;

// Up to here float32 holds every whole number, and a product fits in int64.
constexpr int64_t kExact = int64_t{1} << 24;

Known range_of(const IValue& value) {
  if (value.isTensor()) return known_range(value.toTensor());
  if (value.isInt()) return Range::between(value.toInt(), value.toInt());
  if (!value.isDouble() || !(std::abs(value.toDouble()) <= kExact)) return std::nullopt;
  return Range::between(static_cast<int64_t>(std::floor(value.toDouble())),
                        static_cast<int64_t>(std::ceil(value.toDouble())));
}

// As an operand: nothing if a narrow dtype could wrap it round, or a cast could round it.
Known operand(const IValue& value) {
  if (value.isTensor() && value.toTensor().element_size() < 4) return std::nullopt;
  const Known range = range_of(value);
  return range && !range->outside(-kExact, kExact) ? range : std::nullopt;
}

// --- Values that come from the arguments ---

Known of_self(const Call& call) { return range_of(call.stack[0]); }
Known of_source(const Call& call) { return range_of(call.stack[1]); }
Known of_fill_value(const Call& call) { return range_of(call["fill_value"]); }
Known zero(const Call&) { return Range::between(0, 0); }
Known one(const Call&) { return Range::between(1, 1); }
Known unit(const Call&) { return Range::between(0, 1); }
Known unit_or_nan(const Call&) { return Range::between(0, 1, /*may_be_nan=*/true); }

Known of_list(const Call& call) {
  Known all;
  for (const IValue& item : call.stack[0].toListRef()) {
    if (item.toTensor().numel() == 0) continue;
    all = all ? joined(all, range_of(item)) : range_of(item);
    if (!all) break;
  }
  return all;
}

Known of_self_or_value(const Call& call) {
  const Known self = range_of(call["self"]);
  return self ? joined(self, range_of(call.stack.back())) : self;
}

Known padded(const Call& call) {
  const Known self = of_self(call);
  return self ? joined(self, call["value"].isNone() ? zero(call) : range_of(call["value"])) : self;
}

Known without_nan(const Call& call) {
  Known self = of_self(call);
  if (self) self->may_be_nan = false;
  return joined(self, call["nan"].isNone() ? zero(call) : range_of(call["nan"]));
}

// --- Positions ---

Known below(int64_t count) { return Range::between(0, std::max<int64_t>(count, 1) - 1); }

Known along_dim(const Call& call) {
  const at::Tensor& self = call.stack[0].toTensor();
  if (self.is_nested()) return std::nullopt;
  if (call["dim"].isNone()) return below(self.numel());
  const std::optional<int64_t> dim = dimension_of(call);
  return dim ? below(self.dim() == 0 ? 1 : self.size(*dim)) : std::nullopt;
}

Known along_any_dim(const Call& call) {
  const at::Tensor& self = call.stack[0].toTensor();
  if (!has_range(self) || self.dim() == 0) return std::nullopt;
  return below(*std::max_element(self.sizes().begin(), self.sizes().end()));
}

template <int64_t Dimensions>
Known in_last_dims(const Call& call) {
  const at::Tensor& self = call.stack[0].toTensor();
  if (!has_range(self) || self.dim() < Dimensions) return std::nullopt;
  return below(c10::multiply_integers(self.sizes().slice(self.dim() - Dimensions)));
}

Known permutation(const Call& call) { return below(call["n"].toInt()); }

Known drawn(const Call& call) {
  if (!call["high"].isInt()) return std::nullopt;
  const int64_t low = call["low"].isInt() ? call["low"].toInt() : 0;
  return low < call["high"].toInt() ? Known(Range::between(low, call["high"].toInt() - 1))
                                    : Known();
}

Known sequence(const Call& call) {
  const auto whole = [&](const char* name, int64_t otherwise) -> std::optional<int64_t> {
    if (call[name].isNone()) return otherwise;
    const Known range = operand(call[name]);
    return range && range->is_single() ? std::optional(range->lowest) : std::nullopt;
  };
  const auto start = whole("start", 0);
  const auto step = whole("step", 1);
  if (!start || !step || *step == 0 || !operand(call["end"])) return std::nullopt;
  const double steps = std::ceil((call["end"].toScalar().toDouble() - *start) / *step);
  const int64_t last = *start + (static_cast<int64_t>(steps) - 1) * *step;
  return Range::between(std::min(*start, last), std::max(*start, last));
}

// --- Arithmetic ---

template <Known (*Combine)(const Range&, const Range&)>
Known arithmetic(const Call& call) {
  // A GPU tensor is the likelier to be unknown, and the cheaper to ask about.
  const size_t first = call.stack[0].isTensor() && is_on_gpu(call.stack[0].toTensor()) ? 0 : 1;
  std::array<Known, 2> sides;
  for (const size_t side : {first, 1 - first}) {
    sides[side] = operand(call.stack[side]);
    if (!sides[side]) return std::nullopt;
  }
  if (call["alpha"].isScalar() && !call["alpha"].toScalar().equal(1)) return std::nullopt;
  Known result = Combine(sides[0].value(), sides[1].value());
  if (result) result->may_be_nan = sides[0].value().may_be_nan || sides[1].value().may_be_nan;
  return result;
}

Known sum(const Range& a, const Range& b) {
  if (b.is_single()) return a.mapped([&](int64_t x) { return x + b.lowest; });
  return Range::between(a.lowest + b.lowest, a.highest + b.highest);
}

Known difference(const Range& a, const Range& b) {
  return sum(a, Range::between(-b.highest, -b.lowest));
}

Known product(const Range& a, const Range& b) {
  const auto [low, high] = std::minmax(
      {a.lowest * b.lowest, a.lowest * b.highest, a.highest * b.lowest, a.highest * b.highest});
  return Range::between(low, high);
}

Known whole_quotient(const Range& a, const Range& b) {
  if (a.lowest < 0 || b.lowest < 1) return std::nullopt;
  return Range::between(a.lowest / b.highest, a.highest / b.lowest);
}

Known rounded_quotient(const Call& call) {
  return call["rounding_mode"].isString() ? arithmetic<whole_quotient>(call) : std::nullopt;
}

Known remainder(const Call& call) {
  const IValue& self = call.stack[0];
  if (!self.isTensor() || self.toTensor().scalar_type() != at::kLong) return std::nullopt;
  const Known divisor = operand(call.stack[1]);
  return divisor && divisor->is_single() && divisor->lowest > 0 ? below(divisor->lowest) : Known();
}

Known clamped(const Call& call) {
  const at::Tensor& self = call.stack[0].toTensor();
  Range range =
      known_range(self).value_or(Range::between(INT64_MIN, INT64_MAX, self.is_floating_point()));
  for (const char* name : {"min", "max"}) {
    if (call[name].isNone()) continue;
    const Known limit = operand(call[name]);
    if (!limit) return std::nullopt;
    const auto apply = [&](int64_t x, int64_t y) {
      return name[1] == 'i' ? std::max(x, y) : std::min(x, y);
    };
    range = Range::between(apply(range.lowest, limit->lowest), apply(range.highest, limit->highest),
                           range.may_be_nan || limit->may_be_nan);
  }
  return range;
}

struct Row {
  std::string_view operators;
  RangeRules::Rule first;
  RangeRules::Rule second;
};

// Views need no rule.
constexpr Row kRows[] = {
    {"to _to_copy type_as clone contiguous reshape reshape_as flatten ravel index index_select "
     "gather take take_along_dim masked_select repeat tile flip roll floor ceil trunc",
     of_self, nullptr},
    {"copy fill", of_source, nullptr},
    {"cat concat stack hstack vstack", of_list, nullptr},
    {"where masked_fill index_fill", of_self_or_value, nullptr},
    {"pad constant_pad_nd", padded, nullptr},
    {"nan_to_num", without_nan, nullptr},
    {"full full_like new_full", of_fill_value, nullptr},
    {"zero zeros zeros_like new_zeros", zero, nullptr},
    {"ones ones_like new_ones", one, nullptr},
    {"rand rand_like bernoulli one_hot eye", unit, nullptr},
    {"sigmoid special_expit hardsigmoid softmax _softmax", unit_or_nan, nullptr},
    {"argmax argmin argsort", along_dim, nullptr},
    {"sort topk kthvalue mode cummax cummin", of_self, along_dim},
    {"max min median nanmedian", nullptr, along_dim},
    {"nonzero argwhere", along_any_dim, nullptr},
    {"multinomial", in_last_dims<1>, nullptr},
    {"max_pool1d_with_indices", nullptr, in_last_dims<1>},
    {"max_pool2d_with_indices", nullptr, in_last_dims<2>},
    {"max_pool3d_with_indices", nullptr, in_last_dims<3>},
    {"randperm", permutation, nullptr},
    {"randint randint_like", drawn, nullptr},
    {"arange", sequence, nullptr},
    {"add", arithmetic<sum>, nullptr},
    {"sub", arithmetic<difference>, nullptr},
    {"mul", arithmetic<product>, nullptr},
    {"floor_divide", arithmetic<whole_quotient>, nullptr},
    {"div", rounded_quotient, nullptr},
    {"remainder", remainder, nullptr},
    {"clamp clamp_min clamp_max clip", clamped, nullptr},
};

bool involves_gpu(const IValue& argument) {
  if (argument.isTensor()) return is_on_gpu(argument.toTensor());
  if (argument.isDevice()) return !argument.toDevice().is_cpu() && !argument.toDevice().is_meta();
  return argument.isList() && !argument.toListRef().empty() &&
         involves_gpu(argument.toListRef()[0]);
}

// TorchScript has operators of the same names for numbers, lists and strings.
bool gives_tensors(const c10::FunctionSchema& schema) {
  const auto is_tensor = [](const c10::Argument& result) {
    return result.type()->kind() == c10::TypeKind::TensorType;
  };
  return !schema.returns().empty() &&
         std::all_of(schema.returns().begin(), schema.returns().end(), is_tensor);
}

}  // namespace

RangeRules::RangeRules(const c10::FunctionSchema& schema) {
  bool has_out = false;
  for (size_t i = 0; i < schema.arguments().size(); ++i) {
    const c10::Argument& argument = schema.arguments()[i];
    // Schemas do not say that running statistics change.
    const bool is_written = (argument.alias_info() && argument.alias_info()->isWrite()) ||
                            argument.name().rfind("running_", 0) == 0;
    if (is_written) written_.push_back(i);
    has_out = has_out || argument.is_out();
  }
  if (has_out || !gives_tensors(schema)) return;
  for (const Row& row : kRows) {
    if (!is_among(row.operators, schema)) continue;
    rules_ = {row.first, schema.returns().size() > 1 ? row.second : nullptr};
  }
}

RangeRules::Forecast RangeRules::before(const Call& call) const {
  Forecast forecast;
  if (has_rule() && std::any_of(call.stack.begin(), call.stack.end(), involves_gpu)) {
    for (size_t i = 0; i < rules_.size(); ++i) {
      if (rules_[i]) forecast.results[i] = rules_[i](call);
    }
  }
  for (const size_t position : written_) {
    const IValue& argument = call.stack[position];
    for (const IValue& item : argument.isList() ? argument.toListRef() : c10::ArrayRef(argument)) {
      if (item.isTensor()) forecast.overwritten = forget_range(item.toTensor());
    }
  }
  return forecast;
}

void RangeRules::after(const Forecast& forecast, const torch::jit::Stack& results) const {
  for (size_t i = 0; i < forecast.results.size(); ++i) {
    if (forecast.results[i]) {
      note_write(results[i].toTensor(), forecast.overwritten, forecast.results[i]);
    }
  }
}

}  // namespace lantern
