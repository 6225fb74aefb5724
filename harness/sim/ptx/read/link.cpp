// Works out what each kernel can call, and from that the layout of its shared memory.
#include <algorithm>
#include <set>

#include "base/error.h"
#include "sim/ptx/read/program.h"

namespace overlab::ptx {
namespace {

// Both are far above what a GPU accepts.
constexpr u64 most_parameter_bytes = 1 << 20;
constexpr u64 most_shared_bytes = 16 << 20;

constexpr u64 reserved_shared_bytes = 1 << 10;

bool is_function(const Symbol* symbol) {
  return symbol != nullptr && symbol->kind == Symbol::function;
}

/// The functions that an indirect call could reach.
std::set<u32> functions_with_address_taken(const Program& program) {
  std::set<u32> taken;
  const auto note = [&](const Symbol* symbol) {
    if (is_function(symbol) && !program.definitions[symbol->index].is_kernel) {
      taken.insert(symbol->index);
    }
  };
  for (const Definition& user : program.definitions) {
    for (const std::string_view name : user.mentioned) note(program.find(name, user));
  }
  for (std::size_t i = 0; i < program.variables.size(); ++i) {
    for (const Initialiser::Address& address : program.initialisers[i].addresses) {
      note(program.find(address.symbol, program.variables[i].text));
    }
  }
  return taken;
}

std::vector<u32> reachable_from(const Program& program, u32 kernel, const std::set<u32>& indirect) {
  std::vector<u32> reachable = {kernel};
  std::set<u32> seen = {kernel};
  const auto reach = [&](u32 function) {
    if (seen.insert(function).second) reachable.push_back(function);
  };
  for (std::size_t i = 0; i < reachable.size(); ++i) {
    const Definition& caller = program.definitions[reachable[i]];
    for (const std::string_view name : caller.called) {
      const Symbol* symbol = program.find(name, caller);
      if (is_function(symbol)) reach(symbol->index);
    }
    if (caller.calls_indirectly) std::ranges::for_each(indirect, reach);
  }
  return reachable;
}

/// A function reads the clock if one that it calls does. With `-G`, `clock64` is such a call.
void spread_clock_reads(Program& program) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Definition& caller : program.definitions) {
      for (const std::string_view name : caller.called) {
        const Symbol* symbol = program.find(name, caller);
        if (!caller.reads_clock && is_function(symbol) &&
            program.definitions[symbol->index].reads_clock) {
          caller.reads_clock = changed = true;
        }
      }
    }
  }
}

void lay_out_shared(const Program& program, Entry& entry, Kernel& kernel) {
  std::set<u32> used;
  bool uses_reserved = false;
  for (const u32 index : entry.reachable) {
    const Definition& user = program.definitions[index];
    uses_reserved |= user.uses_reserved_shared;
    for (const std::string_view name : user.mentioned) {
      const Symbol* symbol = program.find(name, user);
      if (symbol != nullptr && symbol->kind == Symbol::shared) used.insert(symbol->index);
    }
  }
  u64 end = 0;
  u32 dynamic_alignment = 1;
  for (const u32 index : used) {
    const Declaration& variable = program.shared[index];
    if (variable.size == 0) {
      dynamic_alignment = std::max(dynamic_alignment, variable.alignment);
      continue;
    }
    end = round_up(end, variable.alignment);
    entry.shared_offsets[index] = end;
    end += variable.size;
    if (end > most_shared_bytes) throw InputError(kernel.name + " has too much shared memory");
  }
  kernel.static_shared_bytes = end;
  if (uses_reserved) {
    entry.reserved_shared_offset = round_up(end, 16);
    end = entry.reserved_shared_offset + reserved_shared_bytes;
  }
  entry.dynamic_shared_offset = round_up(end, dynamic_alignment);
}

void lay_out_parameters(const Definition& definition, Kernel& kernel) {
  for (const Declaration& parameter : definition.parameters) {
    const u64 offset = round_up(kernel.parameter_bytes, parameter.alignment);
    if (offset + parameter.size > most_parameter_bytes) {
      throw InputError(kernel.name + " has too many bytes of parameters");
    }
    kernel.parameters.push_back(
        {static_cast<u32>(offset), static_cast<u32>(parameter.size), parameter.alignment});
    kernel.parameter_bytes = offset + parameter.size;
  }
}

}  // namespace

const Symbol* Program::find(std::string_view name, std::size_t text) const {
  for (const Symbols* scope : {&texts[text].symbols, &visible}) {
    if (const auto found = scope->find(name); found != scope->end()) return &found->second;
  }
  return nullptr;
}

const Symbol* Program::find(std::string_view name, const Definition& user) const {
  const auto found = user.symbols.find(name);
  return found != user.symbols.end() ? &found->second : find(name, user.text);
}

const Entry& Program::entry(const Kernel& kernel) const {
  return entries.at(&kernel - kernels.data());
}

void link(Program& program) {
  spread_clock_reads(program);
  const std::set<u32> indirect = functions_with_address_taken(program);
  for (u32 index = 0; index < program.definitions.size(); ++index) {
    const Definition& definition = program.definitions[index];
    if (!definition.is_kernel) continue;
    Kernel kernel = {.name = std::string(definition.name),
                     .local_bytes = static_cast<u32>(definition.local_bytes),
                     .max_threads = definition.max_threads,
                     .text = definition.text};
    Entry entry = {.definition = index, .reachable = reachable_from(program, index, indirect)};
    kernel.polls = std::ranges::any_of(entry.reachable,
                                       [&](u32 one) { return program.definitions[one].polls; });
    lay_out_parameters(definition, kernel);
    lay_out_shared(program, entry, kernel);
    program.kernels.push_back(std::move(kernel));
    program.entries.push_back(std::move(entry));
  }
}

}  // namespace overlab::ptx
