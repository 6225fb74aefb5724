#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/files.h"
#include "model/trace/site.h"

namespace overlab::lines {

struct DynamicSymbols {
  std::set<std::string> imported;
  std::set<std::string> defined;
};

/// A program or a shared object on disk. One that cannot be read answers as if it were stripped.
class Module {
 public:
  explicit Module(const fs::path& path);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  /// The functions at an address, innermost inlined one first, with absolute file names. With no
  /// line information there is one, named from the symbol table if that holds it.
  std::vector<Frame> frames_at(std::uint64_t offset);

  std::optional<Frame> find_definition(std::string_view function);
  DynamicSymbols dynamic_symbols() const;
  /// Whether the symbol table has a definition of this name, exported or not.
  bool defines(std::string_view symbol) const;

 private:
  struct Span {
    std::uint64_t end = 0;
    Dwarf_Die die{};
  };
  /// By where each starts.
  using Spans = std::map<std::uint64_t, Span>;

  static void add_spans(Dwarf_Die die, Spans& spans);
  static void add_functions(Dwarf_Die parent, Spans& spans, int depth);
  static std::optional<Dwarf_Die> find(const Spans& spans, std::uint64_t offset);
  const Spans& functions_of(Dwarf_Die unit);
  std::string symbol_at(std::uint64_t offset) const;

  Descriptor file_;
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
  Spans units_;
  std::map<Dwarf_Off, Spans> functions_;
  std::map<std::uint64_t, std::vector<Frame>> known_;
};

}  // namespace overlab::lines
