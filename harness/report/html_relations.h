#pragma once

#include "report/dependencies.h"
#include "report/html_parts.h"

namespace overlab::report {

/// Where calls and operations stand among the items of a `Run` of web/model.js.
struct ItemNumbers {
  static constexpr std::int64_t missing = -1;

  explicit ItemNumbers(const Subject& its_subject)
      : subject(its_subject), operations(its_subject.trace.operations.size(), none) {}

  std::int64_t of_call(Id call) const;
  /// An operation that has no times is shown by its call.
  std::int64_t of_operation(Id operation) const;
  std::int64_t of(Step step) const;

  const Subject& subject;
  std::vector<Id> operations;  ///< by operation; the writer of the items fills it in
};

/// Writes the id of the line's element, if the line is shown.
void write_anchor(json::Writer& out, const Listing& listing, const std::string& file, int line);

/// The members of a `Run` that tie its items together: chunks, links, edges and findings.
void write_relations(json::Writer& out, const Subject& subject, const Listing& listing,
                     const ItemNumbers& items);

}  // namespace overlab::report
