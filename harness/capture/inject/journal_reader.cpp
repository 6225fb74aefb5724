#include <cstring>

#include "base/error.h"
#include "capture/inject/journal.h"
#include "capture/inject/journal_fields.h"
#include "model/format/file.h"

namespace overlab::inject {
namespace {

void require(bool holds) {
  if (!holds) throw MachineError("the traced program overwrote what was being recorded of it");
}

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  Trace read() {
    Trace& trace = trace_;
    while (!rest_.empty()) {
      switch (next<Entry>()) {
        case Entry::end:
          rest_ = {};
          break;
        case Entry::name:
          get(trace.names.emplace_back());
          break;
        case Entry::site:
          get(trace.sites.emplace_back());
          break;
        case Entry::stream:
          get(trace.streams.emplace_back());
          break;
        case Entry::device:
          get(trace.devices.emplace_back());
          break;
        case Entry::limit:
          get(trace.limits.emplace_back());
          break;
        case Entry::range:
          get(trace.ranges.emplace_back());
          break;
        case Entry::migration:
          get(trace.migrations.emplace_back());
          break;
        case Entry::call:
          read_call();
          break;
        case Entry::operation:
          get(row(trace.operations, next<Id>()));
          break;
        case Entry::dropped:
          get(trace.dropped_records);
          break;
        case Entry::problem:
          get(trace.problem);
          break;
        case Entry::origin:
          get(trace.origin);
          break;
        case Entry::fault:
          get(trace.fault.emplace());
          break;
        case Entry::exact:
          get(trace.exact);
          break;
        case Entry::variable:
          get(trace.variables.emplace_back());
          break;
        default:
          require(false);
      }
    }
    return std::move(trace);
  }

 private:
  template <typename Type>
  void get(Type& value) {
    if constexpr (std::is_trivially_copyable_v<Type>) {
      require(sizeof value <= rest_.size());
      std::memcpy(&value, rest_.data(), sizeof value);
      rest_.remove_prefix(sizeof value);
    } else if constexpr (std::is_same_v<Type, RowMask>) {
      value = RowMask(next<std::vector<std::uint64_t>>());
    } else if constexpr (Sequence<Type>) {
      const Id size = next<Id>();
      require(size <= rest_.size());
      value.resize(size);
      for (auto& item : value) get(item);
    } else {
      visit_fields(value, [&](auto&... fields) { (get(fields), ...); });
    }
  }

  template <typename Type>
  Type next() {
    Type value{};
    get(value);
    return value;
  }

  /// An entry replaces a row, or adds the next one.
  template <typename Row>
  static Row& row(std::vector<Row>& rows, Id id) {
    require(id <= rows.size());
    return id == rows.size() ? rows.emplace_back() : rows[id];
  }

  void read_call() {
    Call& call = row(trace_.calls, next<Id>());
    get(call);
    for (Id index = 0; index < call.operation_count; ++index) {
      get(row(trace_.operations, call.first_operation + index));
    }
  }

  std::string_view rest_;
  Trace trace_;
};

}  // namespace

Trace read_journal(const fs::path& path) {
  try {
    Trace trace = Reader(read_file(path)).read();
    validate_trace(trace, "the recording");
    return trace;
  } catch (const InputError& error) {
    throw MachineError(error.what());
  }
}

}  // namespace overlab::inject
