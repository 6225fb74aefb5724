#include "capture/host/loads.h"

namespace overlab::host {

std::uint64_t Load::result(std::uint64_t value) const {
  const int unused = 64 - 8 * bytes;
  if (extends_sign) value = static_cast<std::int64_t>(value << unused) >> unused;
  return fills_register ? value : static_cast<std::uint32_t>(value);
}

std::optional<Load> load_at(const unsigned char* code) {
  constexpr unsigned char mov = 0x8b, movsxd = 0x63, escape = 0x0f;
  constexpr unsigned char movzx8 = 0xb6, movzx16 = 0xb7, movsx8 = 0xbe, movsx16 = 0xbf;
  const unsigned char rex = (*code & 0xf0) == 0x40 ? *code++ : 0;
  Load load{.fills_register = (rex & 8) != 0};
  const bool escaped = *code == escape;
  if (escaped) ++code;
  const unsigned char opcode = *code++;
  if (!escaped && opcode == mov) {
    load.bytes = load.fills_register ? 8 : 4;
  } else if (!escaped && opcode == movsxd) {
    load.bytes = 4;
    load.extends_sign = true;
  } else if (escaped && (opcode == movzx8 || opcode == movsx8)) {
    load.bytes = 1;
    load.extends_sign = opcode == movsx8;
  } else if (escaped && (opcode == movzx16 || opcode == movsx16)) {
    load.bytes = 2;
    load.extends_sign = opcode == movsx16;
  } else {
    return std::nullopt;
  }
  load.target = (*code >> 3 & 7) | (rex & 4) << 1;
  return load;
}

}  // namespace overlab::host
