// Running totals of what the host asked of the devices, for R's .C() and Python's ctypes.

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "../device.h"

namespace simulated {
namespace {

std::array<std::atomic<int64_t>, kCounters> totals;
std::mutex mutex;
// Never destroyed: libtorch's own destructors still call CUDA.
auto& launches = *new std::unordered_map<const char*, int64_t>;

std::string readable(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

}  // namespace

void count(Counter counter) { totals[counter].fetch_add(1, std::memory_order_relaxed); }

void count_launch(const char* name) {
  count(kLaunches);
  const std::lock_guard<std::mutex> lock(mutex);
  ++launches[name];
}

// Launches, waits, copies to a device, copies to the host, and calls of cudaMalloc.
extern "C" void simulated_cuda_counts(double* out) { std::copy(totals.begin(), totals.end(), out); }

// Writes "<launches>\t<kernel>" for each kernel that was launched since the last call.
extern "C" void simulated_cuda_write_launches(const char* const* path) {
  const std::lock_guard<std::mutex> lock(mutex);
  std::map<std::string, int64_t> by_name;
  for (const auto& [name, times] : launches) by_name[readable(name)] += times;
  launches.clear();
  std::ofstream file(*path);
  for (const auto& [name, times] : by_name) file << times << '\t' << name << '\n';
}

}  // namespace simulated
