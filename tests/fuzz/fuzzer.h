// What libFuzzer calls. Each of the other files defines these two functions for one parser.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>
#include <string_view>

std::string valid_input();
void parse(std::string_view bytes);

inline void require(bool condition) {
  if (!condition) std::abort();
}

// NOLINTBEGIN(misc-definitions-in-headers,readability-identifier-naming)
// The last argument is the corpus, which starts with one valid input.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  std::ofstream(std::string((*arguments)[*count - 1]) + "/valid", std::ios::binary)
      << valid_input();
  return 0;
}

// libFuzzer's own limit is on the wall clock, which would cut a run short on a busy machine.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const seconds = std::getenv("FUZZ_PROCESSOR_SECONDS");
  static uint32_t runs = 0;
  parse({reinterpret_cast<const char*>(data), size});
  if (seconds && ++runs % 1024 == 0 &&
      std::clock() / CLOCKS_PER_SEC >= std::strtol(seconds, nullptr, 10)) {
    std::fprintf(stderr, "Done %u runs in %s s of processor time\n", runs, seconds);
    std::_Exit(0);
  }
  return 0;
}
// NOLINTEND(misc-definitions-in-headers,readability-identifier-naming)
