#include "capture/exact/cubin.h"

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace overlab::exact {
namespace {

// Since Volta an instruction takes 16 bytes, and its first 12 bits say what it is. NVIDIA does not
// publish the numbers; a test compiles each kind of instruction for each generation.
constexpr std::size_t instruction_size = 16;
constexpr unsigned texture_opcodes[] = {0x361, 0xb60, 0xf60, 0x364, 0xb63, 0xf63,
                                        0x367, 0xb66, 0xf66, 0x36d, 0xb6c, 0xf6c};
constexpr unsigned tensor_map_opcodes[] = {0x5b4, 0x3b4, 0x3b5, 0x3b6};
constexpr unsigned bulk_copy_opcodes[] = {0x3ba, 0x3bb};

// Bits of a symbol's st_other.
constexpr unsigned char is_managed = 0x04;
constexpr unsigned char is_kernel = 0x10;

/// Throws std::out_of_range, as do the others here, for bytes that the file does not have.
template <typename Type>
Type read_at(std::string_view bytes, std::uint64_t offset) {
  Type value{};
  if (bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset) != sizeof value) {
    throw std::out_of_range("cubin");
  }
  return value;
}

std::string_view text_at(std::string_view strings, std::uint64_t offset) {
  strings = strings.substr(offset);
  return strings.substr(0, strings.find('\0'));
}

struct Section {
  Elf64_Shdr header;
  std::string_view name;
  std::string_view bytes;
};

std::vector<Section> sections_of(std::string_view elf) {
  const auto file = read_at<Elf64_Ehdr>(elf, 0);
  std::vector<Section> sections(file.e_shnum);
  for (std::size_t index = 0; index < sections.size(); ++index) {
    auto& [header, name, bytes] = sections[index];
    header = read_at<Elf64_Shdr>(elf, file.e_shoff + index * file.e_shentsize);
    if (header.sh_offset < elf.size()) bytes = elf.substr(header.sh_offset, header.sh_size);
  }
  for (Section& section : sections) {
    section.name = text_at(sections.at(file.e_shstrndx).bytes, section.header.sh_name);
  }
  return sections;
}

bool has_any(std::string_view code, const std::vector<bool>& opcodes) {
  for (std::size_t at = 0; at + instruction_size <= code.size(); at += instruction_size) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, code.data() + at, sizeof bits);
    if (opcodes[bits % opcodes.size()]) return true;
  }
  return false;
}

std::vector<bool> unseen_opcodes(bool sees_bulk_copies) {
  std::vector<bool> opcodes(1 << 12);
  for (const unsigned opcode : texture_opcodes) opcodes[opcode] = true;
  for (const unsigned opcode : tensor_map_opcodes) opcodes[opcode] = true;
  for (const unsigned opcode : bulk_copy_opcodes) opcodes[opcode] = !sees_bulk_copies;
  return opcodes;
}

void read_symbols(const std::vector<Section>& sections, const Section& table, Cubin& cubin,
                  std::set<std::string_view>& kernels) {
  for (std::size_t at = 0; at < table.bytes.size(); at += sizeof(Elf64_Sym)) {
    const auto symbol = read_at<Elf64_Sym>(table.bytes, at);
    const std::string_view name = text_at(sections.at(table.header.sh_link).bytes, symbol.st_name);
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
      if ((symbol.st_other & is_kernel) != 0) kernels.insert(name);
      cubin.all_unseen |= name.find("LaunchDevice") != name.npos;
    } else if (symbol.st_size > 0 && symbol.st_shndx < sections.size() && !name.starts_with('$')) {
      const std::string_view section = sections[symbol.st_shndx].name;
      const bool constant = section == ".nv.constant3";
      if (!constant && !section.starts_with(".nv.global")) continue;
      cubin.variables.push_back({std::string(name), constant, (symbol.st_other & is_managed) != 0});
    }
  }
}

}  // namespace

Cubin read_cubin(std::string_view elf, bool sees_bulk_copies) try {
  if (!elf.starts_with(ELFMAG)) return {.all_unseen = true};
  const std::vector<Section> sections = sections_of(elf);
  Cubin cubin;
  std::set<std::string_view> kernels;
  for (const Section& section : sections) {
    if (section.header.sh_type == SHT_SYMTAB) read_symbols(sections, section, cubin, kernels);
  }
  constexpr std::string_view code = ".text.";
  const std::vector<bool> opcodes = unseen_opcodes(sees_bulk_copies);
  for (const Section& section : sections) {
    if (!section.name.starts_with(code) || !has_any(section.bytes, opcodes)) continue;
    const std::string_view function = section.name.substr(code.size());
    cubin.unseen_kernels.emplace(function);
    cubin.all_unseen |= !kernels.contains(function);
  }
  return cubin;
} catch (const std::out_of_range&) {
  return {.all_unseen = true};
}

}  // namespace overlab::exact
