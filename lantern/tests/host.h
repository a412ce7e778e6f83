// A small host for the tests.
#pragma once

#include <lantern.h>

#include <catch2/catch.hpp>
#include <memory>
#include <string>
#include <vector>

using Doubles = std::vector<double>;
using Sizes = std::vector<int64_t>;
using Tensor = std::shared_ptr<lantern_tensor_s>;

constexpr lantern_device kCpu{LANTERN_CPU, -1};

inline const lantern_api& api() { return *lantern_get_api(LANTERN_VERSION); }

struct Outcome {
  int32_t kind;  // 0 for success
  std::string message;
};

inline Outcome outcome(lantern_status status) {
  if (!status) return {0, ""};
  Outcome result{status->kind, status->message};
  api().error_free(status);
  return result;
}

inline void ok(lantern_status status) {
  const Outcome result = outcome(status);
  INFO(result.message);
  REQUIRE(result.kind == 0);
}

inline Tensor own(lantern_tensor handle) { return {handle, api().tensor_release}; }

inline Tensor make(Doubles values, Sizes sizes = {-1}, int32_t dtype = LANTERN_FLOAT64,
                   int32_t order = LANTERN_ROW_MAJOR) {
  if (sizes == Sizes{-1}) sizes = {static_cast<int64_t>(values.size())};
  const lantern_buffer buffer{values.data(), values.size() * sizeof(double), LANTERN_FLOAT64,
                              order};
  lantern_tensor handle = nullptr;
  ok(api().tensor_from_host(&buffer, sizes.data(), sizes.size(), dtype, kCpu, &handle));
  return own(handle);
}

inline lantern_tensor_info info(const Tensor& tensor) {
  lantern_tensor_info result;
  ok(api().tensor_info(tensor.get(), &result));
  return result;
}

inline Sizes sizes(const Tensor& tensor) {
  const lantern_tensor_info facts = info(tensor);
  return {facts.sizes, facts.sizes + facts.rank};
}

inline Doubles values(const Tensor& tensor, int32_t order = LANTERN_ROW_MAJOR) {
  Doubles result(info(tensor).element_count);
  const lantern_buffer buffer{result.data(), result.size() * sizeof(double), LANTERN_FLOAT64,
                              order};
  ok(api().tensor_to_host(tensor.get(), &buffer));
  return result;
}

struct Argument : lantern_value {
  Argument(const Tensor& x) : lantern_value{LANTERN_KIND_TENSOR, {}} { as.tensor = x.get(); }
  Argument(double x) : lantern_value{LANTERN_KIND_DOUBLE, {}} { as.real = x; }
  Argument(int x) : lantern_value{LANTERN_KIND_INT, {}} { as.integer = x; }
  Argument(bool x) : lantern_value{LANTERN_KIND_BOOL, {}} { as.integer = x; }
  Argument(const lantern_value& x) : lantern_value(x) {}
};

inline const lantern_operator& find(const std::string& name, const std::string& overload = "") {
  const lantern_operator* const* overloads = nullptr;
  size_t count = 0;
  ok(api().operator_find(("aten::" + name).c_str(), &overloads, &count));
  for (size_t i = 0; i < count; ++i) {
    if (overload == overloads[i]->overload) return *overloads[i];
  }
  throw std::invalid_argument("no operator " + name + "." + overload);
}

// Parameters past those given take their defaults.
inline lantern_status try_call(const lantern_operator& op, const std::vector<Argument>& given,
                               lantern_value* results) {
  std::vector<lantern_value> arguments(given.begin(), given.end());
  arguments.resize(op.parameter_count, {LANTERN_KIND_DEFAULT, {}});
  return api().operator_call(&op, arguments.data(), arguments.size(), results);
}

inline Tensor call(const lantern_operator& op, const std::vector<Argument>& given) {
  lantern_value result;
  ok(try_call(op, given, &result));
  REQUIRE(result.kind == LANTERN_KIND_TENSOR);
  return own(result.as.tensor);
}

inline Tensor variable(Doubles data) {
  return call(find("requires_grad_"), {make(std::move(data))});
}

inline Tensor grad(const Tensor& tensor) {
  lantern_value result;
  ok(api().tensor_property(tensor.get(), LANTERN_PROPERTY_GRAD, &result));
  return own(result.as.tensor);
}

inline int64_t setting(int32_t key) {
  int64_t value = 0;
  ok(api().setting_get(key, &value));
  return value;
}
