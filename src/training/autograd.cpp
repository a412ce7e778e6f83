#include "training/autograd.h"

#include <Rcpp/Lightest>
#include <array>
#include <map>
#include <thread>

#include "lifetime/collection.h"
#include "lifetime/held.h"
#include "tensor/convert.h"

namespace torchr {
namespace {

const std::thread::id r_thread = std::this_thread::get_id();

lantern_tensors view(const std::vector<lantern_tensor>& tensors) {
  return {tensors.data(), tensors.size()};
}

// The R function takes a list of tensors and gives a list of tensors and NULLs.
int32_t call_back(void* payload, const lantern_tensor* inputs, size_t input_count,
                  lantern_tensor* outputs, size_t output_count) {
  if (std::this_thread::get_id() != r_thread) return 1;
  try {
    allow_collection_inside(Relief::kNone);
    SEXP function = held_function(payload);
    const Protected result(run_r([&] {
      SEXP list = PROTECT(Rf_allocVector(VECSXP, static_cast<R_xlen_t>(input_count)));
      for (R_xlen_t i = 0; i < XLENGTH(list); ++i) {
        SET_VECTOR_ELT(list, i, wrap(Tensor::share(inputs[i])));
      }
      SEXP value = Rf_eval(PROTECT(Rf_lang2(function, list)), R_BaseEnv);
      UNPROTECT(2);
      return value;
    }));
    const std::vector<lantern_tensor> tensors = tensors_of(result, "gradient", true);
    for (size_t i = 0; i < std::min(output_count, tensors.size()); ++i) {
      if (tensors[i]) outputs[i] = Tensor::share(tensors[i]).release();
    }
    // The function has left garbage of its own.
    allow_collection_inside(Relief::kThorough);
    return 0;
  } catch (...) {
    defer_callback_failure();
    return 1;
  }
}

lantern_callback callback_for(SEXP function) { return {call_back, release_later, hold(function)}; }

SEXP wrap_all(const std::vector<lantern_tensor>& owned) {
  std::vector<Tensor> tensors(owned.begin(), owned.end());
  Rcpp::List list(tensors.size());
  for (R_xlen_t i = 0; i < list.size(); ++i) list[i] = wrap(std::move(tensors[i]));
  return list;
}

void release_node(lantern_node node) { loaded_api->node_release(node); }

using NodePointer = Rcpp::XPtr<lantern_node_s, Rcpp::PreserveStorage, release_node>;

SEXP wrap_node(lantern_node node) {
  if (!node) return R_NilValue;
  NodePointer pointer(node, true, Rf_install("torch_node"));
  pointer.attr("class") = "torch_node";
  return pointer;
}

lantern_node node_of(SEXP x) {
  const bool is_node = TYPEOF(x) == EXTPTRSXP && R_ExternalPtrTag(x) == Rf_install("torch_node");
  if (!is_node || !R_ExternalPtrAddr(x)) {
    fail(LANTERN_ERROR_VALUE, "This `grad_fn` is no longer valid: a graph cannot be saved. ",
         "Run the forward pass again.");
  }
  return static_cast<lantern_node>(R_ExternalPtrAddr(x));
}

}  // namespace

void grad_set(SEXP x, SEXP grad) {
  lantern_tensor value = grad == R_NilValue ? nullptr : tensor_of(grad, "grad");
  check(lantern().grad_set(tensor_of(x, "self"), value));
}

SEXP defined_gradients(SEXP parameters) {
  std::vector<lantern_tensor> gradients;
  std::vector<Tensor> owned;
  for (lantern_tensor parameter : tensors_of(parameters, "parameters")) {
    lantern_value grad;
    check(lantern().tensor_property(parameter, LANTERN_PROPERTY_GRAD, &grad));
    Tensor gradient(grad.as.tensor);
    if (info_of(gradient.get()).flags & LANTERN_TENSOR_DEFINED)
      owned.push_back(std::move(gradient));
  }
  for (Tensor& gradient : owned) gradients.push_back(gradient.release());
  return wrap_all(gradients);
}

// A list of gradients for each device, dtype and layout.
SEXP gradients_by_kind(SEXP parameters) {
  const Rcpp::List gradients(defined_gradients(parameters));
  std::map<std::array<int32_t, 4>, std::vector<SEXP>> kinds;
  for (SEXP gradient : gradients) {
    const lantern_tensor_info info = info_of(tensor_of(gradient, "gradient"));
    kinds[{info.device.type, info.device.index, info.dtype, info.layout}].push_back(gradient);
  }
  Rcpp::List groups;
  for (const auto& [kind, members] : kinds) {
    groups.push_back(Rcpp::List(members.begin(), members.end()));
  }
  return groups;
}

// Numbers that are equal for tensors of one device and dtype, and -1 for a NULL.
SEXP tensor_kinds(SEXP tensors) {
  Rcpp::IntegerVector kinds(Rf_xlength(tensors), -1);
  for (R_xlen_t i = 0; i < kinds.size(); ++i) {
    if (VECTOR_ELT(tensors, i) == R_NilValue) continue;
    const lantern_tensor_info info = info_of(tensor_of(VECTOR_ELT(tensors, i), "state"));
    kinds[i] = (info.device.type * 256 + info.device.index + 1) * 256 + info.dtype;
  }
  return kinds;
}

void grads_zero(SEXP tensors, bool drop) {
  check(lantern().grad_zero(view(tensors_of(tensors, "parameters")), drop));
}

SEXP backward(SEXP outputs, SEXP gradients, SEXP inputs, bool retain_graph, bool create_graph,
              SEXP allow_unused) {
  const std::vector<lantern_tensor> roots = tensors_of(outputs, "outputs");
  const std::vector<lantern_tensor> seeds = tensors_of(gradients, "gradient", true);
  const std::vector<lantern_tensor> targets = tensors_of(inputs, "inputs");
  // Only autograd_grad() has `allow_unused`, and it wants the gradients back.
  const bool accumulates = allow_unused == R_NilValue;
  uint32_t flags = 0;
  if (retain_graph) flags |= LANTERN_BACKWARD_RETAIN_GRAPH;
  if (create_graph) flags |= LANTERN_BACKWARD_CREATE_GRAPH;
  if (!accumulates && Rcpp::as<bool>(allow_unused)) flags |= LANTERN_BACKWARD_ALLOW_UNUSED;
  if (!accumulates && targets.empty()) fail_wrong_type("inputs", "one or more tensors", inputs);

  collect_if_due(Moment::kBeforeBackward);
  settle_held();
  std::vector<lantern_tensor> results(accumulates ? 0 : targets.size());
  check(unrepeatable([&] {
    return lantern().backward(view(roots), view(seeds), view(targets), flags,
                              accumulates ? nullptr : results.data());
  }));
  return accumulates ? R_NilValue : wrap_all(results);
}

double hook_add(SEXP x, SEXP function) {
  lantern_tensor tensor = tensor_of(x, "self");
  int64_t id = 0;
  check(lantern().hook_add(tensor, callback_for(function), &id));
  return static_cast<double>(id);
}

void hook_remove(SEXP x, double id) {
  check(lantern().hook_remove(tensor_of(x, "self"), static_cast<int64_t>(id)));
}

SEXP function_record(SEXP inputs, SEXP outputs, SEXP saved, SEXP dirty, SEXP non_differentiable,
                     SEXP backward) {
  const std::array<std::vector<lantern_tensor>, 5> lists{
      tensors_of(inputs, "inputs"), tensors_of(outputs, "outputs"), tensors_of(saved, "saved"),
      tensors_of(dirty, "dirty"), tensors_of(non_differentiable, "non_differentiable")};
  const lantern_function_record record{view(lists[0]), view(lists[1]), view(lists[2]),
                                       view(lists[3]), view(lists[4])};
  std::vector<lantern_tensor> results(record.outputs.size);
  const lantern_api& api = lantern();
  check(api.function_record(&record, callback_for(backward), results.data()));
  return wrap_all(results);
}

SEXP leaf_untie(SEXP x) {
  int32_t is_leaf = 0;
  check(graph_api().leaf_untie(tensor_of(x, "x"), &is_leaf));
  return Rf_ScalarLogical(is_leaf);
}

SEXP tensor_grad_fn(SEXP x) {
  lantern_node node = nullptr;
  check(lantern().node_of(tensor_of(x, "self"), &node));
  return wrap_node(node);
}

SEXP node_describe(SEXP x) {
  lantern_node node = node_of(x);
  size_t count = 0;
  OwnedValue name;
  check(lantern().node_describe(node, &count, &name));
  Rcpp::List next(count);
  for (R_xlen_t i = 0; i < next.size(); ++i) {
    lantern_node input = nullptr;
    check(lantern().node_next(node, i, &input));
    next[i] = wrap_node(input);
  }
  return Rcpp::List::create(Rcpp::Named("name") = name.as.string.data,
                            Rcpp::Named("next_functions") = next);
}

}  // namespace torchr
