#include "compile/fusion.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"

namespace lantern::compile {
namespace {

using Operation = Fusion::Operation;
using Place = Fusion::Place;

constexpr size_t kMostInstructions = 16;
constexpr int64_t kTileSize = 512;
constexpr int64_t kWorthAThread = 32768;

struct Rule {
  std::string_view operators;
  Operation operation;
  // Parameters by name. Null stands for `number`.
  const char* first;
  const char* second = nullptr;
  double number = 0;
  // A parameter that must have this value.
  const char* fixed = nullptr;
  int64_t value = 0;
};

constexpr Rule kRules[] = {
    // NOLINT(modernize-avoid-c-arrays): sized by its contents
    {"add", Operation::kAdd, "self", "other", 0, "alpha", 1},
    {"sub", Operation::kSubtract, "self", "other", 0, "alpha", 1},
    {"rsub", Operation::kSubtract, "other", "self", 0, "alpha", 1},
    {"mul", Operation::kMultiply, "self", "other"},
    {"div", Operation::kDivide, "self", "other"},
    {"reciprocal", Operation::kDivide, nullptr, "self", 1},
    {"pow", Operation::kMultiply, "self", "self", 0, "exponent", 2},
    {"pow", Operation::kCopy, "self", nullptr, 0, "exponent", 1},
    {"neg", Operation::kNegate, "self"},
    {"abs", Operation::kAbsolute, "self"},
    {"relu", Operation::kRelu, "self"},
    {"threshold_backward", Operation::kReluBackward, "grad_output", "self", 0, "threshold", 0},
    {"sigmoid_backward", Operation::kSigmoidBackward, "grad_output", "output"},
    {"clone", Operation::kCopy, "self"},
    {"copy", Operation::kCopy, "src"},
    {"fill", Operation::kCopy, "value"},
    {"zero", Operation::kCopy, nullptr},
};

const View* destination_of(const Step& step) {
  if (step.written().size() != 1) return nullptr;
  if (!step.results.empty()) return &step.results[0].view;
  const auto is_written = [](const Operand& operand) { return operand.is_written; };
  return &std::find_if(step.operands.begin(), step.operands.end(), is_written)->view;
}

std::optional<Place> place_of(const Tape& tape, const View& view, const View& destination) {
  const Buffer& buffer = tape.buffers[view.buffer];
  if (!buffer.device.is_cpu() || view.is_neg || c10::isComplexType(view.dtype)) return std::nullopt;
  const bool is_single = view.end_byte() - view.first_byte() == view.item_bytes();
  if (is_single && buffer.origin == Origin::kConstant) {
    // The others would change the dtype in which the kernel computes.
    if (view.dtype != destination.dtype && !view.is_number) return std::nullopt;
    View element = view;
    element.sizes.clear();
    element.strides.clear();
    return Place{Place::kNumber, element.on(buffer.value).item<double>()};
  }
  if (view.dtype != destination.dtype) return std::nullopt;
  if (view.is_arranged_like(destination) || destination.count() == 1) {
    return Place{Place::kElements, 0, view.buffer, view.offset};
  }
  return is_single ? std::optional(Place{Place::kElement, 0, view.buffer, view.offset})
                   : std::nullopt;
}

std::optional<Place> place_of(const Tape& tape, const Step& step, const char* parameter,
                              const View& destination) {
  const auto position = step.op.value().schema().argumentIndexWithName(parameter);
  if (!position) return std::nullopt;
  for (const Operand& operand : step.operands) {
    if (operand.position == static_cast<size_t>(*position)) {
      return place_of(tape, operand.view, destination);
    }
  }
  const c10::IValue& value = step.arguments[*position];
  if (!value.isDouble() && !value.isInt()) return std::nullopt;
  return Place{Place::kNumber, value.toScalar().toDouble()};
}

std::optional<Fusion::Instruction> instruction_for(const Tape& tape, const Step& step,
                                                   const View& destination) {
  const Call call{step.op.value().schema(), step.arguments};
  const auto applies = [&](const Rule& rule) {
    if (!is_among(rule.operators, call.schema) || !call["rounding_mode"].isNone()) return false;
    return !rule.fixed ||
           (call[rule.fixed].isScalar() && call[rule.fixed].toScalar().equal(rule.value));
  };
  const Rule* rule = std::find_if(std::begin(kRules), std::end(kRules), applies);
  if (rule == std::end(kRules)) return std::nullopt;
  const auto operand = [&](const char* parameter) {
    return parameter ? place_of(tape, step, parameter, destination)
                     : Place{Place::kNumber, rule->number};
  };
  const auto result = place_of(tape, destination, destination);
  const auto first = operand(rule->first);
  const auto second = operand(rule->second);
  if (!result || !first || !second) return std::nullopt;
  return Fusion::Instruction{rule->operation, {*result, *first, *second}};
}

// Either a run of elements, or one for all.
template <typename Number>
struct Source {
  const Number* elements;
  Number single;
};

template <typename Number, typename Function>
void loop(Number* result, Source<Number> a, Source<Number> b, int64_t count, Function function) {
  if (a.elements && b.elements) {
    for (int64_t i = 0; i < count; ++i) result[i] = function(a.elements[i], b.elements[i]);
  } else if (a.elements) {
    for (int64_t i = 0; i < count; ++i) result[i] = function(a.elements[i], b.single);
  } else if (b.elements) {
    for (int64_t i = 0; i < count; ++i) result[i] = function(a.single, b.elements[i]);
  } else {
    std::fill_n(result, count, function(a.single, b.single));
  }
}

template <typename Number>
void apply(Operation operation, Number* result, Source<Number> a, Source<Number> b, int64_t count) {
  const auto with = [&](auto function) { loop(result, a, b, count, function); };
  switch (operation) {
    case Operation::kCopy:
      return with([](Number x, Number) { return x; });
    case Operation::kAdd:
      return with([](Number x, Number y) { return x + y; });
    case Operation::kSubtract:
      return with([](Number x, Number y) { return x - y; });
    case Operation::kMultiply:
      return with([](Number x, Number y) { return x * y; });
    case Operation::kDivide:
      return with([](Number x, Number y) { return x / y; });
    case Operation::kNegate:
      return with([](Number x, Number) { return -x; });
    case Operation::kAbsolute:
      return with([](Number x, Number) { return std::abs(x); });
    case Operation::kRelu:
      return with([](Number x, Number) { return x < 0 ? Number{0} : x; });
    case Operation::kReluBackward:
      return with([](Number grad, Number x) { return x <= 0 ? Number{0} : grad; });
    case Operation::kSigmoidBackward:
      return with([](Number grad, Number y) { return grad * (1 - y) * y; });
  }
}

}  // namespace

// Each element must be done with by the time that the pass leaves it.
bool Fusion::conflicts_with(const Instruction& added) const {
  const auto is_misaligned = [](const Instruction& writer, const Instruction& user) {
    const Place& written = writer.places[0];
    return std::any_of(user.places.begin(), user.places.end(), [&](const Place& place) {
      return place.is_in(written.buffer) &&
             (place.kind == Place::kElement || place.offset != written.offset);
    });
  };
  return is_misaligned(added, added) ||
         std::any_of(instructions_.begin(), instructions_.end(), [&](const Instruction& earlier) {
           return is_misaligned(earlier, added) || is_misaligned(added, earlier);
         });
}

bool Fusion::add(const Tape& tape, const Step& step) {
  const View* destination = step.op ? destination_of(step) : nullptr;
  if (!destination || instructions_.size() == kMostInstructions) return false;
  const int64_t count = destination->count();
  const bool is_real = destination->dtype == at::kFloat || destination->dtype == at::kDouble;
  if (!is_real || count == 0 || !destination->is_dense()) return false;
  if (!instructions_.empty() && (count != count_ || destination->dtype != dtype_)) return false;
  const std::optional<Instruction> instruction = instruction_for(tape, step, *destination);
  if (!instruction || conflicts_with(*instruction)) return false;
  instructions_.push_back(*instruction);
  count_ = count;
  dtype_ = destination->dtype;
  return true;
}

bool Fusion::keep_in_tiles(BufferId buffer) {
  const auto writes = [&](const Instruction& each) { return each.places[0].is_in(buffer); };
  if (std::none_of(instructions_.begin(), instructions_.end(), writes)) return false;
  for (Instruction& instruction : instructions_) {
    for (Place& place : instruction.places) {
      if (place.is_in(buffer)) place = {Place::kTile, 0, 0, tiles_};
    }
  }
  ++tiles_;
  return true;
}

bool Fusion::may_overwrite(BufferId operand, BufferId result) const {
  bool is_overwritten = false;
  for (const auto& [operation, places] : instructions_) {
    if (places[0].is_in(operand)) return false;
    for (const Place& place : places) {
      const bool is_aligned = place.kind == Place::kElements && place.offset == 0;
      if (place.is_in(operand) && (is_overwritten || !is_aligned)) return false;
      if (place.is_in(result) && !is_aligned) return false;
    }
    is_overwritten = is_overwritten || places[0].is_in(result);
  }
  return is_overwritten;
}

template <typename Number>
void Fusion::run_range(void* const* memory, int64_t begin, int64_t end) const {
  alignas(64) std::array<std::array<Number, kTileSize>, kMostInstructions> tiles;
  for (int64_t start = begin; start < end; start += kTileSize) {
    const auto address = [&](const Place& place) {
      if (place.kind == Place::kTile) return tiles[place.offset].data();
      return static_cast<Number*>(memory[place.buffer]) + place.offset +
             (place.kind == Place::kElements ? start : 0);
    };
    const auto source = [&](const Place& place) -> Source<Number> {
      if (place.kind == Place::kNumber) return {nullptr, static_cast<Number>(place.number)};
      if (place.kind == Place::kElement) return {nullptr, *address(place)};
      return {address(place), 0};
    };
    for (const auto& [operation, places] : instructions_) {
      apply(operation, address(places[0]), source(places[1]), source(places[2]),
            std::min(kTileSize, end - start));
    }
  }
}

void Fusion::run(void* const* memory) const {
  const auto run_part = [&](int64_t begin, int64_t end) {
    if (dtype_ == at::kFloat) return run_range<float>(memory, begin, end);
    run_range<double>(memory, begin, end);
  };
  if (count_ <= kWorthAThread) return run_part(0, count_);
  in_parallel((count_ + kWorthAThread - 1) / kWorthAThread, 1, [&](int64_t part) {
    run_part(part * kWorthAThread, std::min(count_, (part + 1) * kWorthAThread));
  });
}

}  // namespace lantern::compile
