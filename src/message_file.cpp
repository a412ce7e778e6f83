// The file starts with 64-bit words: the number of blocks, then for each its bytes, dtype, rank and
// sizes. The blocks follow, each aligned. The first is the serialized value.

#include "message_file.h"

#include <cstring>
#include <system_error>
#include <vector>

#include "collection.h"
#include "convert.h"
#include "mapped_file.h"

namespace torchr {
namespace {

struct Block {
  size_t bytes;
  int32_t dtype;
  std::vector<int64_t> sizes;
};

size_t aligned(size_t offset) { return (offset + 63) / 64 * 64; }

Block block_for(lantern_tensor tensor) {
  const lantern_tensor_info info = info_of(tensor);
  OwnedValue element_size;
  check(lantern().tensor_property(tensor, LANTERN_PROPERTY_ELEMENT_SIZE, &element_size));
  return {static_cast<size_t>(info.element_count * element_size.as.integer), info.dtype,
          std::vector<int64_t>(info.sizes, info.sizes + info.rank)};
}

std::vector<int64_t> header_for(const std::vector<Block>& blocks) {
  std::vector<int64_t> words{static_cast<int64_t>(blocks.size())};
  for (const Block& block : blocks) {
    words.insert(words.end(), {static_cast<int64_t>(block.bytes), block.dtype,
                               static_cast<int64_t>(block.sizes.size())});
    words.insert(words.end(), block.sizes.begin(), block.sizes.end());
  }
  return words;
}

class Cursor {
 public:
  explicit Cursor(const MappedFile& file) : file_(file) {}

  char* take(size_t bytes) {
    if (offset_ > file_.size() || bytes > file_.size() - offset_) {
      fail(LANTERN_ERROR_RUNTIME, "A message between the loader and a worker is incomplete.");
    }
    return file_.data() + std::exchange(offset_, offset_ + bytes);
  }

  int64_t word() {
    int64_t value = 0;
    std::memcpy(&value, take(sizeof value), sizeof value);
    return value;
  }

  lantern_buffer buffer(const Block& block) {
    offset_ = aligned(offset_);
    return {take(block.bytes), block.bytes, block.dtype, LANTERN_ROW_MAJOR};
  }

 private:
  const MappedFile& file_;
  size_t offset_ = 0;
};

std::vector<Block> read_header(Cursor& cursor) {
  std::vector<Block> blocks;
  for (int64_t left = cursor.word(); left > 0; --left) {
    Block block{static_cast<size_t>(cursor.word()), static_cast<int32_t>(cursor.word()), {}};
    for (int64_t rank = cursor.word(); rank > 0; --rank) block.sizes.push_back(cursor.word());
    blocks.push_back(std::move(block));
  }
  return blocks;
}

SEXP read_serialized(const lantern_buffer& source) {
  SEXP bytes = run_r([&] { return Rf_allocVector(RAWSXP, static_cast<R_xlen_t>(source.bytes)); });
  std::memcpy(RAW(bytes), source.data, source.bytes);
  return bytes;
}

SEXP read_tensor(const lantern_buffer& source, const std::vector<int64_t>& sizes) {
  Tensor tensor;
  allocating([&] {
    return lantern().tensor_from_host(&source, sizes.data(), sizes.size(), source.dtype, kCpuDevice,
                                      tensor.out());
  });
  return wrap(std::move(tensor));
}

}  // namespace

bool tensor_is_plain(SEXP x) {
  // One that was read back and not used since has no handle, or an odd one. Its record serves.
  const auto address = reinterpret_cast<uintptr_t>(is_tensor(x) ? R_ExternalPtrAddr(x) : nullptr);
  if (address == 0 || address % 2 == 1) return false;
  lantern_tensor tensor = tensor_of(x, "x");
  const lantern_tensor_info info = info_of(tensor);
  const bool has_simple_dtype = info.dtype <= LANTERN_BOOL || info.dtype == LANTERN_BFLOAT16;
  if (!(info.flags & LANTERN_TENSOR_DEFINED) || (info.flags & LANTERN_TENSOR_REQUIRES_GRAD) ||
      info.layout != LANTERN_STRIDED || info.device.type != LANTERN_CPU || !has_simple_dtype) {
    return false;
  }
  OwnedValue names;
  check(lantern().tensor_property(tensor, LANTERN_PROPERTY_NAMES, &names));
  return names.kind == LANTERN_KIND_NONE;
}

SEXP message_write(const std::string& path, SEXP serialized, SEXP tensors) {
  const std::vector<lantern_tensor> handles = tensors_of(tensors, "tensors");
  std::vector<Block> blocks{{static_cast<size_t>(XLENGTH(serialized)), LANTERN_UINT8, {}}};
  for (lantern_tensor handle : handles) blocks.push_back(block_for(handle));
  const std::vector<int64_t> header = header_for(blocks);
  const size_t header_bytes = header.size() * sizeof(int64_t);
  size_t size = header_bytes;
  for (const Block& block : blocks) size = aligned(size) + block.bytes;

  try {
    const MappedFile file(path, size);
    Cursor cursor(file);
    std::memcpy(cursor.take(header_bytes), header.data(), header_bytes);
    std::memcpy(cursor.buffer(blocks[0]).data, RAW(serialized), blocks[0].bytes);
    for (size_t i = 0; i < handles.size(); ++i) {
      const lantern_buffer target = cursor.buffer(blocks[i + 1]);
      check(lantern().tensor_to_host(handles[i], &target));
    }
  } catch (const std::system_error& error) {
    return Rf_mkString(error.what());
  }
  return R_NilValue;
}

SEXP message_read(const std::string& path) {
  const MappedFile file(path);
  Cursor cursor(file);
  const std::vector<Block> blocks = read_header(cursor);
  const Protected parts(Rf_allocVector(VECSXP, static_cast<R_xlen_t>(blocks.size())));
  for (R_xlen_t i = 0; i < XLENGTH(parts); ++i) {
    const lantern_buffer source = cursor.buffer(blocks[i]);
    SET_VECTOR_ELT(parts, i,
                   i == 0 ? read_serialized(source) : read_tensor(source, blocks[i].sizes));
  }
  return parts;
}

}  // namespace torchr
