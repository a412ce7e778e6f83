// CRC-32 as zlib defines it, eight bytes at a time. Linking zlib for this alone would add a system
// requirement, and R does not expose its own copy.

#include <array>

#include "boundary.h"
#include "routines.h"

namespace torchr {
namespace {

using Tables = std::array<std::array<uint32_t, 256>, 8>;

constexpr Tables make_tables() {
  constexpr uint32_t kPolynomial = 0xEDB88320;
  Tables tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) {
        remainder = (remainder >> 1) ^ (remainder & 1 ? kPolynomial : 0);
      }
      table[byte] = remainder;
    }
  }
  return tables;
}

constexpr Tables kTables = make_tables();

}  // namespace

double crc32(SEXP bytes, double previous) {
  if (TYPEOF(bytes) != RAWSXP) fail_wrong_type("bytes", "a raw vector", bytes);
  const Rbyte* next = RAW_RO(bytes);
  const Rbyte* end = next + XLENGTH(bytes);
  uint32_t crc = ~static_cast<uint32_t>(previous);
  for (; end - next >= 8; next += 8) {
    uint32_t folded = 0;
    for (int i = 0; i < 4; ++i) {
      folded ^= kTables[7 - i][(next[i] ^ (crc >> (8 * i))) & 0xFF] ^ kTables[3 - i][next[4 + i]];
    }
    crc = folded;
  }
  for (; next != end; ++next) crc = (crc >> 8) ^ kTables[0][(crc ^ *next) & 0xFF];
  return ~crc;
}

}  // namespace torchr
