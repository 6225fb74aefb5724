#include "capture/lines/module.h"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>

#include "base/demangle.h"

namespace overlab::lines {
namespace {

/// No compiler nests scopes this deep, but a damaged file can.
constexpr int deepest = 200;

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::uint64_t number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

std::string absolute_name(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return {};
  Dwarf_Attribute attribute;
  const fs::path folder = text_of(dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute)));
  return (folder / file).lexically_normal().string();
}

std::string file_numbered(Dwarf_Die& unit, std::uint64_t number) {
  Dwarf_Files* files = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrcfiles(&unit, &files, &count) != 0 || number >= count) return {};
  return absolute_name(unit, dwarf_filesrc(files, number, nullptr, nullptr));
}

Frame line_at(Dwarf_Die& unit, std::uint64_t offset) {
  Frame frame;
  if (Dwarf_Line* line = dwarf_getsrc_die(&unit, offset)) {
    frame.file = absolute_name(unit, dwarf_linesrc(line, nullptr, nullptr));
    dwarf_lineno(line, &frame.line);
  }
  return frame;
}

/// The function, then those inlined into it at this address, outermost first.
std::vector<Dwarf_Die> inline_chain(Dwarf_Die function, std::uint64_t offset) {
  std::vector<Dwarf_Die> chain{function};
  Dwarf_Die scope;
  bool more = dwarf_child(&function, &scope) == 0;
  while (more) {
    const int tag = dwarf_tag(&scope);
    const bool inlined = tag == DW_TAG_inlined_subroutine;
    if ((inlined || tag == DW_TAG_lexical_block) && dwarf_haspc(&scope, offset) == 1) {
      if (inlined) chain.push_back(scope);
      more = dwarf_child(&scope, &scope) == 0;
    } else {
      more = dwarf_siblingof(&scope, &scope) == 0;
    }
  }
  return chain;
}

/// Calls `visit(symbol, name)` for each symbol in the tables of this type. `name()` looks it up.
void each_symbol(Elf* elf, Elf64_Word type, auto visit) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != type) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
      visit(symbol, [&] { return text_of(elf_strptr(elf, header.sh_link, symbol.st_name)); });
    }
  }
}

}  // namespace

Module::Module(const fs::path& path)
    : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  elf_version(EV_CURRENT);
  if (file_) elf_ = elf_begin(file_.get(), ELF_C_READ_MMAP, nullptr);
  if (elf_ != nullptr) dwarf_ = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  while (dwarf_ != nullptr &&
         dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &die, nullptr) == 0) {
    add_spans(die, units_);
  }
}

Module::~Module() {
  dwarf_end(dwarf_);
  elf_end(elf_);
}

void Module::add_spans(Dwarf_Die die, Spans& spans) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
    // The linker moves the code that it discards to address 0 or 1.
    if (start > 1 && start < end) spans.try_emplace(start, Span{end, die});
  }
}

void Module::add_functions(Dwarf_Die parent, Spans& spans, int depth) {
  Dwarf_Die die;
  if (depth > deepest || dwarf_child(&parent, &die) != 0) return;
  do {
    if (dwarf_tag(&die) == DW_TAG_subprogram) add_spans(die, spans);
    add_functions(die, spans, depth + 1);  // a lambda lies inside its function
  } while (dwarf_siblingof(&die, &die) == 0);
}

std::optional<Dwarf_Die> Module::find(const Spans& spans, std::uint64_t offset) {
  auto after = spans.upper_bound(offset);
  if (after == spans.begin() || (--after)->second.end <= offset) return std::nullopt;
  return after->second.die;
}

const Module::Spans& Module::functions_of(Dwarf_Die unit) {
  const auto [place, is_new] = functions_.try_emplace(dwarf_dieoffset(&unit));
  if (is_new) add_functions(unit, place->second, 0);
  return place->second;
}

std::string Module::symbol_at(std::uint64_t offset) const {
  std::string found;
  for (const Elf64_Word type : {SHT_DYNSYM, SHT_SYMTAB}) {
    each_symbol(elf_, type, [&](const GElf_Sym& symbol, auto name) {
      const bool holds = offset - symbol.st_value < symbol.st_size;
      if (holds && found.empty() && GELF_ST_TYPE(symbol.st_info) == STT_FUNC) found = name();
    });
    if (!found.empty()) break;
  }
  return demangled(found);
}

DynamicSymbols Module::dynamic_symbols() const {
  DynamicSymbols symbols;
  each_symbol(elf_, SHT_DYNSYM, [&](const GElf_Sym& symbol, auto name) {
    (symbol.st_shndx == SHN_UNDEF ? symbols.imported : symbols.defined).insert(name());
  });
  return symbols;
}

bool Module::defines(std::string_view symbol) const {
  bool found = false;
  each_symbol(elf_, SHT_SYMTAB, [&](const GElf_Sym& entry, auto name) {
    found = found || (entry.st_shndx != SHN_UNDEF && name() == symbol);
  });
  return found;
}

std::vector<Frame> Module::frames_at(std::uint64_t offset) {
  const auto [place, is_new] = known_.try_emplace(offset);
  std::vector<Frame>& frames = place->second;
  if (!is_new) return frames;

  auto unit = find(units_, offset);
  Frame frame = unit ? line_at(*unit, offset) : Frame();
  const auto function = unit ? find(functions_of(*unit), offset) : std::nullopt;
  if (!function) {
    frame.function = symbol_at(offset);
    return frames = {frame};
  }
  std::vector<Dwarf_Die> chain = inline_chain(*function, offset);
  for (auto scope = chain.rbegin(); scope != chain.rend(); ++scope) {
    frame.function = text_of(dwarf_diename(&*scope));
    frames.push_back(frame);
    frame = {.file = file_numbered(*unit, number_of(*scope, DW_AT_call_file)),
             .line = static_cast<int>(number_of(*scope, DW_AT_call_line))};
  }
  return frames;
}

std::optional<Frame> Module::find_definition(std::string_view function) {
  for (auto& [unit_start, unit] : units_) {
    for (auto [start, span] : functions_of(unit.die)) {
      if (text_of(dwarf_diename(&span.die)) != function) continue;
      // Not a method, nor a function of that name in some namespace.
      const std::string symbol = symbol_at(start);
      if (symbol != function && !symbol.starts_with(std::string(function) + '(')) continue;
      Frame frame = line_at(unit.die, start);
      dwarf_decl_line(&span.die, &frame.line);
      frame.function = function;
      return frame;
    }
  }
  return std::nullopt;
}

}  // namespace overlab::lines
