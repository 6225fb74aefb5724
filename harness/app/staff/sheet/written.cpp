#include "app/staff/sheet/written.h"

#include <algorithm>

#include "app/staff/sheet/header.h"
#include "app/staff/sheet/table.h"
#include "base/error.h"
#include "base/json.h"

namespace overlab::sheet {
namespace {

bool is_same_column(const std::string& earlier, const std::string& now) {
  if (!id_in_header(earlier).empty()) return id_in_header(earlier) == id_in_header(now);
  return squash(title_in_header(earlier)) == squash(title_in_header(now));
}

}  // namespace

WrittenRecord WrittenRecord::load(const fs::path& path) try {
  WrittenRecord record;
  for (const auto& [header, students] : json::Value::parse(read_file(path), path).members()) {
    for (const auto& [id, grades] : students.members()) {
      for (const json::Value& grade : grades.items())
        record.columns_[header][id].push_back(grade.number());
    }
  }
  return record;
} catch (const InputError&) {
  return {};
}

void WrittenRecord::save(const fs::path& path) const {
  json::Writer out;
  out.begin_object();
  for (const auto& [header, students] : columns_) {
    out.key(header).begin_object();
    for (const auto& [id, grades] : students) {
      if (grades.empty()) continue;
      out.key(id).begin_array();
      for (const double grade : grades) out.value(grade);
      out.end_array();
    }
    out.end_object();
  }
  write_file(path, out.end_object().str() + '\n');
}

WrittenGrades& WrittenRecord::column(const std::string& header) {
  const auto earlier = std::ranges::find_if(
      columns_, [&](const auto& column) { return is_same_column(column.first, header); });
  if (earlier != columns_.end() && !columns_.contains(header)) {
    auto renamed = columns_.extract(earlier);
    renamed.key() = header;
    columns_.insert(std::move(renamed));
  }
  return columns_[header];
}

}  // namespace overlab::sheet
