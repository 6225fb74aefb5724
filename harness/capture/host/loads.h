#pragma once

#include <cstdint>
#include <optional>

namespace overlab::host {

/// An x86-64 instruction that does nothing but load an integer into a register. GCC reads a
/// volatile or an atomic so.
struct Load {
  std::uint8_t bytes = 0;
  std::uint8_t target = 0;  ///< the register, as instructions number it
  bool extends_sign = false;
  bool fills_register = false;  ///< else it sets 32 bits, and clears the rest

  /// What the register holds after a load of this value.
  std::uint64_t result(std::uint64_t value) const;
};

std::optional<Load> load_at(const unsigned char* code);

}  // namespace overlab::host
