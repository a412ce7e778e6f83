#include "training/transform.h"

#include <lantern_transform.h>

#include <Rcpp/Lightest>
#include <algorithm>

#include "lifetime/collection.h"
#include "tensor/tensor.h"

namespace torchr {
namespace {

struct Layer {
  bool is_batch;
  size_t first_noted;
};

std::vector<Layer> layers;

// The tensors that R has got since the lowest layer began. Some may have been released.
std::vector<lantern_tensor> noted;

const lantern_transform_api& api() {
  return extension<lantern_transform_api>("transform", LANTERN_TRANSFORM_VERSION);
}

// Gives the tensor that the R object has from now on, or null.
lantern_tensor outlive_layer(Ownership* ownership, bool is_batch) {
  const auto unwrap = [&](bool as_view) {
    Tensor inside;
    lantern().error_free(api().unwrap(ownership->tensor, as_view, inside.out()));
    return inside;
  };
  Tensor plain = is_batch ? Tensor() : unwrap(false);
  // A native tensor has one R object.
  if (plain.get() && ownerships().find(plain.get())) plain = unwrap(true);
  lantern_tensor handle = plain.get();
  if (handle) {
    replace_tensor(ownership, std::move(plain));
  } else {
    mark_escaped(ownership->object);
  }
  return handle;
}

}  // namespace

bool is_transforming() { return !layers.empty(); }

void layer_push(int kind, double batch_size, int randomness) {
  const lantern_layer layer{kind, randomness, static_cast<int64_t>(batch_size)};
  check(api().layer_push(&layer));
  layers.push_back({kind == LANTERN_LAYER_BATCH, noted.size()});
  note_new_tensors(&noted);
}

void layer_pop(SEXP kept) {
  const Layer layer = layers.at(layers.size() - 1);
  // Nothing may fail before the layer is gone, not even a tensor that the function has freed.
  std::vector<lantern_tensor> spared;
  for (R_xlen_t i = 0; i < Rf_xlength(kept); ++i) {
    const Ownership* ownership = ownership_of(VECTOR_ELT(kept, i));
    if (ownership) spared.push_back(ownership->tensor);
  }
  std::sort(spared.begin(), spared.end());
  size_t count = layer.first_noted;
  for (size_t i = layer.first_noted; i < noted.size(); ++i) {
    lantern_tensor tensor = noted[i];
    Ownership* ownership = ownerships().find(tensor);
    if (!ownership || std::binary_search(spared.begin(), spared.end(), tensor)) continue;
    if (api().is_wrapped(tensor)) tensor = outlive_layer(ownership, layer.is_batch);
    if (tensor) noted[count++] = tensor;
  }
  layers.pop_back();
  noted.resize(layers.empty() ? 0 : count);
  if (layers.empty()) note_new_tensors(nullptr);
  check(api().layer_pop());
}

void layer_suspend() { check(api().layer_suspend()); }

void layer_resume() { check(api().layer_resume()); }

SEXP layer_wrap(SEXP tensors, bool are_variables) {
  const std::vector<lantern_tensor> handles = tensors_of(tensors, "tensors");
  Rcpp::List wrappers(handles.size());
  for (R_xlen_t i = 0; i < wrappers.size(); ++i) {
    Tensor wrapper;
    check(api().wrap(handles[i], are_variables, wrapper.out()));
    wrappers[i] = wrap(std::move(wrapper));
  }
  return wrappers;
}

SEXP layer_unwrap(SEXP tensors) {
  const std::vector<lantern_tensor> handles = tensors_of(tensors, "tensors");
  Rcpp::List insides(handles.size());
  for (R_xlen_t i = 0; i < insides.size(); ++i) {
    if (!api().is_wrapped(handles[i])) continue;
    Tensor inside;
    allocating([&] { return api().unwrap(handles[i], 0, inside.out()); });
    insides[i] = wrap(std::move(inside));
  }
  return insides;
}

SEXP tensor_samples(SEXP x) {
  Tensor all;
  check(api().samples(tensor_of(x, "x"), all.out()));
  return wrap(std::move(all));
}

SEXP graph_summary(SEXP x) {
  lantern_graph_summary summary;
  check(api().summarize_graph(tensor_of(x, "x"), &summary));
  return Rcpp::List::create(
      Rcpp::Named("largest_gradient") = static_cast<double>(summary.largest_gradient),
      Rcpp::Named("is_watched") = summary.is_watched != 0);
}

}  // namespace torchr
