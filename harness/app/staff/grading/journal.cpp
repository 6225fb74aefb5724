#include "app/staff/grading/journal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cstring>

#include "app/staff/intake/rules.h"
#include "base/json.h"
#include "judge/score/result_json.h"
#include "model/format/file.h"

namespace overlab::grading {
namespace {

constexpr const char* state_file = "batch.json";
constexpr const char* record_file = "result.json";
constexpr const char* trace_file = "trace.json.gz";
constexpr const char* sources_folder = "source";

}  // namespace

void json_fields(auto& io, BatchState& state) {
  io.field("backend", state.backend).field("rerun", state.rerun);
}

/// All but the result.
void json_fields(auto& io, Record& record) {
  io.field("run", record.run).field("sources", record.sources).field("answers", record.answers);
  io.field("backend", record.backend).field("rerun", record.rerun);
}

Descriptor Journal::lock() const {
  std::error_code ignored;
  fs::create_directories(dir_, ignored);
  Descriptor lock(::open((dir_ / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock) {
    const std::string message = fmt::format("cannot write in {}: {}", dir_, std::strerror(errno));
    if (errno == ENOSPC || errno == EDQUOT) throw MachineError(message);
    throw InputError(message);
  }
  // Some cluster file systems have no locks. Results are safe without one; only work is wasted.
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fmt::print(stderr, "Another overlab grade is using {}; waiting for it to finish.\n", dir_);
    ::flock(lock.get(), LOCK_EX);
  }
  return lock;
}

BatchState Journal::state() const {
  if (auto kept = json::load_if_whole<BatchState>(dir_ / state_file)) return *kept;
  return {backend_of_a_result()};  // the folder is new, or the file was lost
}

std::string Journal::backend_of_a_result() const {
  for (const std::string& student : students()) {
    for (const fs::path& lab : entries_of(dir_ / "results" / student)) {
      if (const auto record = load(student, lab.filename())) return record->backend;
    }
  }
  return "";
}

void Journal::save_state(const BatchState& state) const { json::save(dir_ / state_file, state); }

std::optional<Record> Journal::load(const std::string& student, const std::string& lab) const {
  try {
    const json::Value saved = json::load(dir_ / place_of(student, lab) / record_file);
    Record record = saved.as<Record>();
    record.result = decode_result(saved["result"]);
    return record;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void Journal::save(const std::string& student, Record record) const {
  json::Writer out(json::Writer::Style::indented);
  json_fields(out.begin_object().field("student", student), record);
  out.key("result").raw(encode_result(record.result)).end_object();
  write_file(dir_ / place_of(student, record.result.lab) / record_file, out.str() + '\n');
}

std::string Journal::save_run(const std::string& student,
                              const std::map<std::string, std::string>& sources,
                              const check::Checked& checked) const {
  std::string name = fmt::format("run-{:016x}", checked.result.seed);
  const fs::path run = dir_ / place_of(student, checked.result.lab) / name;
  try {
    for (const auto& [file, text] : sources) write_file(run / sources_folder / file, text);
    save_trace(checked.trace, run / trace_file);
    write_file(run / record_file, encode_result(checked.result) + '\n');
  } catch (const MachineError&) {
    std::error_code ignored;
    fs::remove_all(run, ignored);
    throw;
  }
  return name;
}

bool Journal::copy_run(const std::string& from, const std::string& to, const Record& record) const {
  const fs::path place = dir_ / place_of(to, record.result.lab);
  std::error_code error;
  fs::create_directories(place, error);
  fs::copy(dir_ / place_of(from, record.result.lab) / record.run, place / record.run,
           fs::copy_options::recursive | fs::copy_options::overwrite_existing, error);
  return !error;
}

std::optional<Trace> Journal::load_trace(const std::string& student, const Record& record) const {
  try {
    return overlab::load_trace(dir_ / place_of(student, record.result.lab) / record.run /
                               trace_file);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

fs::path Journal::sources_of(const std::string& student, const Record& record) const {
  return dir_ / place_of(student, record.result.lab) / record.run / sources_folder;
}

void Journal::save_rubric(const Course& course, const Lab& lab) const {
  const fs::path kept = dir_ / "rubrics" / fmt::format("{}-{}.yaml", lab.name, lab.version.scoring);
  if (!fs::exists(kept))
    write_file(kept, read_file(course.dir() / "rubric" / (lab.folder + ".yaml")));
}

std::vector<std::string> Journal::students() const {
  std::vector<std::string> names;
  for (const fs::path& entry : entries_of(dir_ / "results")) {
    if (entry.filename() != intake::file_name_for(starter_owner)) names.push_back(entry.filename());
  }
  return names;
}

fs::path Journal::place_of(const std::string& student, const std::string& lab) {
  return fs::path("results") / intake::file_name_for(student) / lab;
}

}  // namespace overlab::grading
