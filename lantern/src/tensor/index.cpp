#include "tensor/index.h"

#include <ATen/ExpandUtils.h>
#include <ATen/TracerMode.h>
#include <ATen/core/List.h>
#include <c10/util/SmallVector.h>

#include <algorithm>
#include <optional>

#include "base/handles.h"
#include "base/recording.h"
#include "base/wrappers.h"
#include "checks/known_ranges.h"
#include "checks/value_checks.h"
#include "tensor/index_sparse.h"
#include "tensor/tensor.h"

namespace lantern {
namespace {

using Indices = c10::ArrayRef<lantern_index>;

// A tensor index, and the first dimension of the view that it applies to.
struct Selector {
  int64_t dim;
  at::Tensor index;
  bool has_negatives;
};

using Selectors = c10::SmallVector<Selector, 2>;

// Positions and slices give a view. Tensor indices and reversing are left for the caller.
struct Selection {
  at::Tensor view;
  Selectors selectors;
  at::DimVector picked;    // the result's dimensions that come from selectors
  at::DimVector reversed;  // those of its dimensions that run against the view's
  at::DimVector spare;     // those that stand for a single position, and must go
  int64_t added_rank = 0;  // how many more dimensions the result has than the view
};

bool is_mask(const at::Tensor& index) { return index.scalar_type() == at::kBool; }

int64_t dimensions_used(const lantern_index& index) {
  if (index.kind == LANTERN_INDEX_ELLIPSIS || index.kind == LANTERN_INDEX_NEW_AXIS) return 0;
  if (index.kind != LANTERN_INDEX_TENSOR) return 1;
  const at::Tensor tensor = tensor_of(index.tensor);
  return is_mask(tensor) ? tensor.dim() : 1;
}

int64_t dimensions_left(const at::Tensor& self, Indices indices) {
  int64_t used = 0;
  int ellipses = 0;
  for (const lantern_index& index : indices) {
    used += dimensions_used(index);
    ellipses += index.kind == LANTERN_INDEX_ELLIPSIS;
  }
  if (ellipses > 1) fail(LANTERN_ERROR_INDEX, "an index can have only one ellipsis");
  if (used > self.dim()) {
    fail(LANTERN_ERROR_INDEX, "too many indices: they cover ", used,
         " dimensions, but the tensor has ", self.dim());
  }
  return self.dim() - used;
}

void check_position(const at::Tensor& self, int64_t dim, int64_t position) {
  if (position < -self.size(dim) || position >= self.size(dim)) {
    fail(LANTERN_ERROR_INDEX, "index ", position, " is out of bounds for dimension ", dim,
         " with size ", self.size(dim));
  }
}

void check_mask(const at::Tensor& self, int64_t dim, const at::Tensor& mask) {
  const at::IntArrayRef covered = self.sizes().slice(dim, mask.dim());
  if (mask.sizes() != covered) {
    fail(LANTERN_ERROR_INDEX, "a mask of shape ", mask.sizes(),
         " cannot index dimensions of shape ", covered);
  }
}

class Selecting {
 public:
  Selecting(const at::Tensor& self, Indices indices)
      : self_(self), ellipsis_size_(dimensions_left(self, indices)), result_{self, {}, {}, {}, {}} {
    for (const lantern_index& index : indices) apply(index);
  }

  Selection result() && { return std::move(result_); }

 private:
  void apply(const lantern_index& index) {
    switch (index.kind) {
      case LANTERN_INDEX_POSITION:
        return drop(index.start);
      case LANTERN_INDEX_SINGLE:
        check_position(self_, source_dim_, index.start);
        narrow(index.start, 1);
        return advance(1);
      case LANTERN_INDEX_SLICE:
        index.step < 0 ? reverse(index) : slice(index.start, index.stop, index.step);
        return advance(1);
      case LANTERN_INDEX_ELLIPSIS:
        return advance(ellipsis_size_);
      case LANTERN_INDEX_NEW_AXIS:
        result_.view = result_.view.unsqueeze(view_dim_++);
        return;
      case LANTERN_INDEX_TENSOR:
        return apply(within_reach(tensor_of(index.tensor)));
      default:
        fail(LANTERN_ERROR_VALUE, "there is no kind of index with code ", index.kind);
    }
  }

  // Unlike a slice, this fails in a trace that meets too small a tensor.
  void narrow(int64_t start, int64_t length) {
    at::Tensor& view = result_.view;
    const int64_t stop = start + length == 0 ? INT64_MAX : start + length;
    view = view.is_sparse() ? sparse_slice(view, view_dim_, start, stop, 1)
                            : view.narrow(view_dim_, start, length);
  }

  void slice(int64_t start, int64_t stop, int64_t step) {
    // A trace needs the slice even where it covers all of this tensor.
    if (start == 0 && stop == INT64_MAX && step == 1) return;
    at::Tensor& view = result_.view;
    view = view.is_sparse() ? sparse_slice(view, view_dim_, start, stop, step)
                            : view.slice(view_dim_, start, stop, step);
  }

  // Both ends must exist, but -1 down to 0 is the whole of any dimension.
  void reverse(const lantern_index& index) {
    result_.reversed.push_back(view_dim_ + result_.added_rank);
    if (index.start == -1 && index.stop == 0 && index.step == -1) return;
    if (index.start < index.stop || (index.start < 0) != (index.stop < 0)) {
      fail(LANTERN_ERROR_VALUE, "a reversed slice must run down, and count from one end");
    }
    check_position(self_, source_dim_, index.start);
    check_position(self_, source_dim_, index.stop);
    const int64_t span = (index.start - index.stop) / index.step * index.step;
    narrow(index.start - span, span + 1);
    slice(0, INT64_MAX, -index.step);
  }

  // libtorch takes an index from the CPU or from the tensor's own device.
  at::Tensor within_reach(const at::Tensor& index) const {
    if (!is_on_gpu(index) || index.device() == self_.device()) return index;
    at::Tensor moved = index.to(self_.device());
    note_range(moved, known_range(index));
    return moved;
  }

  void apply(const at::Tensor& index) {
    if (is_mask(index) && index.dim() == 0) {
      result_.view = result_.view.unsqueeze(view_dim_);
      add_selector(index.reshape({1}), false);
      ++view_dim_;
    } else if (is_mask(index)) {
      check_mask(self_, source_dim_, index);
      add_selector(index, false);
      advance(index.dim());
    } else if (index.scalar_type() != at::kLong) {
      fail(LANTERN_ERROR_TYPE, "an index tensor must be int64 or bool, not ", index.scalar_type());
    } else if (index.dim() == 0 && differs_by_sample(index)) {
      result_.spare.push_back(view_dim_ + result_.added_rank);
      apply(index.unsqueeze(0));
    } else if (index.dim() == 0) {
      drop(index.item<int64_t>());
    } else {
      add_selector(index, check_positions(index, source_dim_, self_.size(source_dim_)));
      advance(1);
    }
  }

  void add_selector(const at::Tensor& index, bool has_negatives) {
    result_.selectors.push_back({view_dim_, index, has_negatives});
    for (int64_t i = 0; i < (is_mask(index) ? 1 : index.dim()); ++i) {
      result_.picked.push_back(view_dim_ + result_.added_rank + i);
    }
    result_.added_rank += is_mask(index) ? 1 - index.dim() : index.dim() - 1;
  }

  void drop(int64_t position) {
    check_position(self_, source_dim_++, position);
    result_.view = result_.view.select(view_dim_, position);
  }

  void advance(int64_t dimensions) {
    source_dim_ += dimensions;
    view_dim_ += dimensions;
  }

  const at::Tensor& self_;
  int64_t ellipsis_size_;
  Selection result_;
  int64_t source_dim_ = 0;
  int64_t view_dim_ = 0;
};

// The list that at::index() takes: one item for each dimension, but only one for a whole mask.
c10::List<std::optional<at::Tensor>> index_list(c10::ArrayRef<Selector> selectors) {
  c10::List<std::optional<at::Tensor>> list;
  int64_t dim = 0;
  for (const Selector& selector : selectors) {
    for (; dim < selector.dim; ++dim) list.push_back(std::nullopt);
    list.push_back(selector.index);
    dim += is_mask(selector.index) ? selector.index.dim() : 1;
  }
  return list;
}

at::Tensor gather(const at::Tensor& source, const Selector& selector) {
  const at::Tensor& index = selector.index;
  if (source.is_sparse()) {
    if (!is_mask(index)) return sparse_take(source, selector.dim, index);
    if (index.dim() > 1) return gather(source.to_dense(), selector);
    return sparse_take(source, selector.dim, index.nonzero().flatten());
  }
  // A trace may meet negative positions later.
  if (is_mask(index) || index.dim() != 1 || at::tracer::impl::is_dispatch_enabled()) {
    return source.index(index_list(selector));
  }
  const at::Tensor positions = index.to(source.device());
  // So may a replay. One operator for all values gives a result with the same strides.
  const bool may_be_negative = selector.has_negatives || is_recording();
  return source.index_select(
      selector.dim, may_be_negative ? positions.remainder(source.size(selector.dim)) : positions);
}

bool is_position_or_slice(const lantern_index& index) {
  return index.kind == LANTERN_INDEX_POSITION || index.kind == LANTERN_INDEX_ELLIPSIS ||
         (index.kind == LANTERN_INDEX_SLICE && index.step > 0);
}

// Autograd and the tracer need a view for each index, and names and scales follow only those.
bool can_view_at_once(const at::Tensor& self, Indices indices) {
  return !self.requires_grad() && !at::tracer::impl::is_dispatch_enabled() && !self.is_nested() &&
         !self.is_quantized() && !is_wrapper(self) && !has_names(lend(self)) &&
         std::all_of(indices.begin(), indices.end(), is_position_or_slice);
}

// What Selecting gives, in one call of libtorch.
at::Tensor view_at_once(const at::Tensor& self, Indices indices) {
  const int64_t ellipsis_size = dimensions_left(self, indices);
  at::DimVector sizes;
  at::DimVector strides;
  int64_t offset = self.storage_offset();
  int64_t dim = 0;
  const auto keep_whole = [&](int64_t count) {
    sizes.append(self.sizes().begin() + dim, self.sizes().begin() + dim + count);
    strides.append(self.strides().begin() + dim, self.strides().begin() + dim + count);
    dim += count;
  };
  for (const lantern_index& index : indices) {
    if (index.kind == LANTERN_INDEX_ELLIPSIS) {
      keep_whole(ellipsis_size);
      continue;
    }
    const int64_t size = self.size(dim);
    const auto within = [&](int64_t i) {
      return std::clamp<int64_t>(i < 0 ? i + size : i, 0, size);
    };
    if (index.kind == LANTERN_INDEX_POSITION) {
      check_position(self, dim, index.start);
    } else {
      const int64_t span = within(index.stop) - within(index.start);
      const int64_t step = std::min(index.step, std::max<int64_t>(size, 1));
      sizes.push_back(span > 0 ? (span - 1) / step + 1 : 0);
      strides.push_back(self.stride(dim) * step);
    }
    offset += within(index.start) * self.stride(dim++);
  }
  keep_whole(self.dim() - dim);
  return self.as_strided(sizes, strides, offset);
}

at::Tensor read(const at::Tensor& self, Indices indices) {
  const Selection selection = Selecting(self, indices).result();
  at::Tensor result = selection.view;
  // From the last to the first, so that the dimensions of those still to come stay put.
  std::for_each(selection.selectors.rbegin(), selection.selectors.rend(),
                [&](const Selector& selector) { result = gather(result, selector); });
  if (result.is_sparse()) {
    for (const int64_t dim : selection.reversed) result = sparse_flip(result, dim);
  } else if (!selection.reversed.empty()) {
    result = result.flip(selection.reversed);
  }
  if (!selection.spare.empty()) result = result.squeeze(selection.spare);
  const bool is_copy = !selection.selectors.empty() || !selection.reversed.empty();
  if (is_copy && is_on_gpu(self)) note_range(result, known_range(self));
  return result;
}

// libtorch broadcasts tensor indices together. Giving each its own dimensions makes that every
// combination of them. Returns the shape of what they select.
at::DimVector cross_selectors(Selection& selection) {
  at::DimVector shape(selection.view.sizes());
  Selectors crossed;
  int64_t later_dims = 0;
  for (size_t i = selection.selectors.size(); i-- > 0;) {
    const auto& [dim, index, has_negatives] = selection.selectors[i];
    std::vector<at::Tensor> parts = is_mask(index) ? index.nonzero().unbind(1) : std::vector{index};
    const at::DimVector sizes(parts[0].sizes());
    shape.insert(shape.erase(shape.begin() + dim, shape.begin() + dim + parts.size()),
                 sizes.begin(), sizes.end());
    for (auto k = static_cast<int64_t>(parts.size()); k-- > 0;) {
      for (int64_t added = 0; added < later_dims; ++added) parts[k] = parts[k].unsqueeze(-1);
      crossed.insert(crossed.begin(), {dim + k, parts[k], has_negatives});
    }
    later_dims += static_cast<int64_t>(sizes.size());
  }
  selection.selectors = std::move(crossed);
  return shape;
}

// `source`, which fits the selection as it is read, in the order that assign() writes it.
at::Tensor in_writing_order(at::Tensor source, const Selection& selection, int64_t rank) {
  const at::DimVector& picked = selection.picked;
  const auto count = static_cast<int64_t>(picked.size());
  const bool are_apart = count > 0 && picked.back() - picked.front() >= count;
  if (source.dim() == 0 || (selection.reversed.empty() && !are_apart)) return source;
  while (source.dim() < rank) source = source.unsqueeze(0);
  if (!selection.reversed.empty()) source = source.flip(selection.reversed);
  // libtorch puts the dimensions of tensor indices first unless they are neighbours.
  for (int64_t i = 0; are_apart && i < count; ++i) source = source.movedim(picked[i], i);
  return source;
}

// Samples may select different numbers of elements, so a batch of masks takes only one value.
void fill_where(const at::Tensor& view, const Selector& selector, const at::Tensor& value) {
  at::Tensor mask = selector.index.to(view.device());
  while (selector.dim + mask.dim() < view.dim()) mask = mask.unsqueeze(-1);
  view.copy_(value.squeeze().to(view.device(), view.scalar_type()).where(mask, view));
}

void assign(const at::Tensor& view, c10::ArrayRef<Selector> selectors, const at::Tensor& source) {
  // A kernel can take one number as its argument, whereas a copy to a GPU waits.
  if (is_on_gpu(view) && source.is_cpu() && source.numel() == 1 && !source.requires_grad() &&
      !differs_by_sample(source)) {
    const at::Tensor number = source.squeeze().to(view.scalar_type());
    if (selectors.empty()) {
      view.fill_(number);
    } else {
      // With one mask, libtorch fills from the CPU, and does not count the positions.
      const bool is_masked =
          selectors.size() == 1 && is_mask(selectors[0].index) && is_on_gpu(selectors[0].index);
      view.index_put_(index_list(selectors), is_masked ? number : view.new_empty({}).fill_(number));
    }
  } else if (selectors.empty()) {
    view.copy_(source);
  } else {
    view.index_put_(index_list(selectors), source.to(view.device(), view.scalar_type()));
  }
}

}  // namespace

Range range_from_one_based(const at::Tensor& positions) {
  const Range range =
      range_for_check(positions, [](const Range& known) { return !known.may_be_zero; });
  if (range.may_be_zero) fail(LANTERN_ERROR_INDEX, "a position is 0");
  return range.mapped([](int64_t position) { return position - (position > 0); });
}

at::Tensor any_from_one_based(const at::Tensor& positions) {
  return positions.sub(positions.clamp(0, 1));
}

void tensor_from_one_based(lantern_tensor positions, lantern_tensor* shifted) {
  const at::Tensor self = tensor_of(positions);
  if (!c10::isIntegralType(self.scalar_type(), /*includeBool=*/false)) {
    fail(LANTERN_ERROR_TYPE, "positions must be integers, not ", self.scalar_type());
  }
  bool has_zero = false;
  at::Tensor result;
  const bool is_plain = self.layout() == at::kStrided && !is_wrapper(self) && !is_transforming();
  if (self.is_cpu() && self.scalar_type() == at::kLong && is_plain) {
    result = self.clone(at::MemoryFormat::Contiguous);
    auto* data = result.data_ptr<int64_t>();
    for (int64_t i = 0, count = result.numel(); i < count; ++i) {
      has_zero |= data[i] == 0;
      data[i] -= data[i] > 0;
    }
  } else if (has_range(self)) {
    const Range range = range_from_one_based(self);
    result = range.lowest >= 0 ? self.sub(1) : any_from_one_based(self);
    note_range(result, range);
  } else {
    has_zero = !self.is_meta() && holds_anywhere(self.all().logical_not());
    result = self.sub(self.gt(0).to(self.scalar_type()));
  }
  if (has_zero) fail(LANTERN_ERROR_INDEX, "a position is 0");
  *shifted = hand_over(std::move(result));
}

void tensor_index(lantern_tensor tensor, const lantern_index* indices, size_t count,
                  lantern_tensor* result) {
  const at::Tensor self = tensor_of(tensor);
  const auto select = [&](const at::Tensor& from) { return read(from, {indices, count}); };
  if (self.layout() == at::kStrided && can_view_at_once(self, {indices, count})) {
    *result = hand_over(view_at_once(self, {indices, count}));
  } else if (self.layout() == at::kStrided || self.is_nested()) {
    at::Tensor selected = select(self);
    *result = hand_over(selected.is_same(self) ? self.alias() : std::move(selected));
  } else {
    *result = hand_over(self.is_mkldnn() ? select(self.to_dense()) : select_sparse(self, select));
  }
}

void tensor_index_put(lantern_tensor tensor, const lantern_index* indices, size_t count,
                      lantern_tensor value) {
  const at::Tensor self = tensor_of(tensor);
  Selection selection = Selecting(self, {indices, count}).result();
  const int64_t rank = selection.view.dim() + selection.added_rank;

  at::Tensor source = tensor_of(value);
  if (source.is_complex() && !self.is_complex()) {
    fail(LANTERN_ERROR_TYPE, "cannot assign complex values to a ", self.scalar_type(), " tensor");
  }
  if (source.layout() != at::kStrided) source = source.to_dense();
  // libtorch detects only some overlaps, and the others give wrong values.
  const at::Tensor& memory = underlying(self);
  if (memory.has_storage() && underlying(source).has_storage() &&
      underlying(source).is_alias_of(memory)) {
    source = source.clone();
  }
  // As in PyTorch, leading dimensions of size 1 do not count against the target's.
  const int64_t seen_rank = rank - static_cast<int64_t>(selection.spare.size());
  while (source.dim() > seen_rank && source.size(0) == 1) source = source.squeeze(0);
  for (const int64_t dim : selection.spare) {
    while (source.dim() < seen_rank) source = source.unsqueeze(0);
    source = source.unsqueeze(dim);
  }

  // Counting the elements of a mask would make a GPU wait, so libtorch gets a lone one as it is.
  const size_t selector_count = selection.selectors.size();
  const bool has_lone_mask = selector_count == 1 && is_mask(selection.selectors[0].index);
  if (!has_lone_mask) {
    const at::DimVector shape = cross_selectors(selection);
    if (!at::is_expandable_to(source.sizes(), shape)) {
      fail(LANTERN_ERROR_VALUE, "a value of shape ", tensor_of(value).sizes(),
           " does not fit a selection of shape ", at::IntArrayRef(shape),
           selector_count > 1 ? ". Several vectors select every combination of their positions. "
                                "To write at pairs of positions, use `$index_put_()`."
                              : "");
    }
  }

  const std::optional<Range> before = forget_range(self);
  const std::optional<Range> written = before ? joined(before, known_range(source)) : std::nullopt;
  if (has_lone_mask && source.numel() == 1 && is_transforming()) {
    fill_where(selection.view, selection.selectors[0], source);
  } else {
    assign(selection.view, selection.selectors, in_writing_order(source, selection, rank));
  }
  note_write(self, before, written);
}

}  // namespace lantern
