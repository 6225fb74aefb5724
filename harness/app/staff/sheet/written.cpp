#include <algorithm>

#include "app/staff/sheet/gradebook.h"
#include "app/staff/sheet/table.h"
#include "base/json.h"

namespace overlab::sheet {
namespace {

bool is_same_column(const std::string& earlier, const std::string& now) {
  if (!id_in_header(earlier).empty()) return id_in_header(earlier) == id_in_header(now);
  return squash(title_in_header(earlier)) == squash(title_in_header(now));
}

}  // namespace

WrittenRecord WrittenRecord::load(const fs::path& path) {
  WrittenRecord record;
  record.columns_ = json::load_if_whole<Columns>(path).value_or(Columns());
  return record;
}

void WrittenRecord::save(const fs::path& path) const {
  Columns filled = columns_;
  for (auto& [header, students] : filled)
    std::erase_if(students, [](const auto& student) { return student.second.empty(); });
  json::save(path, filled);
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
