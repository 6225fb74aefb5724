#include "report/chunks.h"

#include <algorithm>

#include "model/managed.h"
#include "report/timeline.h"

namespace overlab::report {
namespace {

constexpr std::size_t most_numbered_operations = 20'000;

/// The operation that last wrote each piece of memory.
class LastWriters {
 public:
  /// The operation whose piece this access reads, or `none`. One that gathers several pieces, or
  /// takes a small part of one, follows no one writer.
  Id read_by(const Access& access, bool guessed) const {
    const auto next = pieces_.upper_bound(access.address);
    if (next != pieces_.begin()) {
      const auto& [begin, piece] = *std::prev(next);
      if (guessed) return access.address < piece.end ? piece.writer : none;
      if (piece.guessed && begin == access.address) {
        return next == pieces_.end() || next->first >= access.end() ? piece.writer : none;
      }
      if (are_alike({begin, piece.end}, access.extent())) return piece.writer;
    }
    if (guessed || next == pieces_.end()) return none;
    return are_alike({next->first, next->second.end}, access.extent()) ? next->second.writer : none;
  }

  /// Of guessed bytes only the start means anything.
  void write(const Access& access, bool guessed, Id writer) {
    const std::uint64_t end = guessed ? access.address + 1 : access.end();
    if (access.rows == 1 && access.address < end) {
      pieces_.erase(pieces_.lower_bound(access.address), pieces_.lower_bound(end));
    }
    pieces_[access.address] = {end, writer, guessed};
  }

 private:
  struct Piece {
    std::uint64_t end = 0;
    Id writer = none;
    bool guessed = false;
  };

  /// The same bytes, but for a halo.
  static bool are_alike(ByteRange one, ByteRange other) {
    const ByteRange both{std::max(one.begin, other.begin), std::min(one.end, other.end)};
    return both.begin < both.end && both.size() > std::max(one.size(), other.size()) / 3 * 2;
  }

  std::map<std::uint64_t, Piece> pieces_;
};

using Inputs = std::map<Id, std::set<Id>>;  ///< by operation: those whose results it reads

Inputs inputs_of(const Trace& trace, const std::vector<Id>& operations) {
  Inputs inputs;
  LastWriters writers;
  for (const Id id : operations) {
    const Operation& operation = trace.operations[id];
    const bool guessed = operation.is_guessed();
    std::set<Id>& own = inputs[id];
    if (const ByteRange pages = model::prefetch_range(trace, operation); pages.size() > 0) {
      const Access moved{pages.begin, pages.size()};
      if (operation.kind == OperationKind::download) own.insert(writers.read_by(moved, false));
      writers.write(moved, false, id);
    }
    for (const Access& access : operation.accesses) {
      if (guessed || access.kind == AccessKind::read) own.insert(writers.read_by(access, guessed));
      if (access.memory != Memory::managed) continue;
      // A kernel needs the prefetch of what it writes too.
      const Id writer = writers.read_by(access, guessed);
      if (writer != none && model::is_prefetch(trace, trace.operations[writer])) own.insert(writer);
    }
    own.erase(none);
    for (const Access& access : operation.accesses) {
      if (access.kind == AccessKind::write) writers.write(access, guessed, id);
    }
  }
  return inputs;
}

/// What several launches of one kernel read, such as a table of weights, is no chunk's own.
void drop_shared_inputs(const Trace& trace, Inputs& inputs) {
  std::set<std::pair<Id, Id>> seen;  // a writer, and the name of a kernel that reads it
  std::set<Id> shared;
  for (const auto& [id, writers] : inputs) {
    const Operation& reader = trace.operations[id];
    if (reader.kind != OperationKind::kernel) continue;
    for (const Id writer : writers) {
      if (!seen.emplace(writer, reader.name).second) shared.insert(writer);
    }
  }
  for (auto& [id, writers] : inputs) {
    std::erase_if(writers, [&](Id writer) { return shared.contains(writer); });
  }
}

/// Operations that hand data on to each other, around at least one kernel.
struct Chains {
  Chains(const Trace& trace, const Inputs& inputs) {
    for (const auto& [id, writers] : inputs) {
      const Operation& operation = trace.operations[id];
      // An upload brings new data, whatever a staging buffer held before.
      if (operation.kind == OperationKind::upload) continue;
      int chain = -1;
      bool has_new_data = false;
      for (const Id writer : writers) {
        if (const auto known = chain_of.find(writer); known != chain_of.end()) {
          chain = known->second;
        } else {
          has_new_data = true;
        }
      }
      if (operation.kind == OperationKind::kernel) {
        if (chain < 0 || (has_new_data && kernels[chain].contains(operation.name))) {
          chain = kernels.size();
          kernels.emplace_back();
        }
        kernels[chain].insert(operation.name);
      }
      if (chain >= 0) adopt(id, chain, inputs);
    }
  }

  /// With all that led up to it and is in no chain yet.
  void adopt(Id operation, int chain, const Inputs& inputs) {
    for (std::vector<Id> waiting{operation}; !waiting.empty();) {
      const Id id = waiting.back();
      waiting.pop_back();
      if (!chain_of.try_emplace(id, chain).second) continue;
      waiting.insert(waiting.end(), inputs.at(id).begin(), inputs.at(id).end());
    }
  }

  std::map<Id, int> chain_of;
  std::vector<std::set<Id>> kernels;  ///< by chain: their names
};

}  // namespace

int Chunks::of(Id operation) const {
  const auto found = by_operation.find(operation);
  return found == by_operation.end() ? -1 : found->second;
}

Chunks number_chunks(const Subject& subject) {
  const Trace& trace = subject.trace;
  if (!trace.has_addresses) return {};
  std::vector<Id> operations;
  for (const Id id : subject.analysis.timeline.operations) {
    if (is_in_shown_phase(subject, trace.operations[id].call)) operations.push_back(id);
    if (operations.size() > most_numbered_operations) return {};
  }
  std::ranges::sort(operations);
  Inputs inputs = inputs_of(trace, operations);
  drop_shared_inputs(trace, inputs);
  const Chains chains(trace, inputs);

  // A chain is a chunk when another runs one of its kernels too.
  std::map<Id, int> chains_with;
  for (const std::set<Id>& names : chains.kernels) {
    for (const Id name : names) ++chains_with[name];
  }
  Chunks chunks;
  std::vector<int> numbers;
  for (const std::set<Id>& names : chains.kernels) {
    const bool repeats = std::ranges::any_of(names, [&](Id name) { return chains_with[name] > 1; });
    numbers.push_back(repeats ? chunks.count++ : -1);
  }
  for (const auto& [id, chain] : chains.chain_of) {
    if (numbers[chain] >= 0) chunks.by_operation[id] = numbers[chain];
  }
  return chunks;
}

}  // namespace overlab::report
