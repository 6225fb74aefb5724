#include "capture/import/import.h"

#include <algorithm>

#include "base/error.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "capture/import/records.h"
#include "model/format/decode.h"
#include "model/format/file.h"
#include "model/format/json_reader.h"

namespace overlab {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view sqlite_magic = "SQLite format 3\0"sv;
constexpr std::string_view nsight_report_magic = "NVIDIA Tegra Profiler Report";

/// Files that people bring by mistake, by how they begin.
constexpr std::pair<std::string_view, std::string_view> mistakes[] = {
    {"\177ELF", "a program; record it with overlab trace -- PROGRAM"},
    {"PK\3\4", "a zip archive; unpack it first"},
    {"\x1F\x8B", "gzipped twice; unpack it once with gunzip"},
    {"BZh", "compressed with bzip2; unpack it first"},
    {"\x89HDF", "an HDF5 file; export with nsys export --type sqlite"},
    {"PAR1", "a Parquet file; export with nsys export --type sqlite"},
    {"\x80\x04", "a Python pickle; save the profile with export_chrome_trace"},
    {"\3757zXZ", "compressed with xz; unpack it first"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it first"},
    {"NVR\0"sv, "an Nsight Compute report, which has no timeline; use Nsight Systems"},
    {"version https://git-lfs", "a Git LFS pointer; fetch the file with git lfs pull"},
    {"\xFF\xFE", "UTF-16 text; save it as UTF-8"},
    {"\xFE\xFF", "UTF-16 text; save it as UTF-8"},
    {"<!doctype html", "a web page; give the trace itself"},
    {"<!DOCTYPE html", "a web page; give the trace itself"},
};

[[noreturn]] void refuse(const std::string& origin, std::string_view head) {
  constexpr std::size_t tar_magic_at = 257;
  if (head.find("ustar") == tar_magic_at)
    throw InputError("{} is a tar archive; unpack it first", origin);
  for (const auto& [magic, what] : mistakes) {
    if (trim(head).starts_with(magic)) throw InputError("{} is {}", origin, what);
  }
  throw InputError(
      "{} is not a trace; overlab reads its own traces, Nsight Systems exports "
      "(SQLite) and PyTorch profiles (JSON)",
      origin);
}

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return number;
}

/// The length that an SQLite header gives its file.
std::uint64_t promised_size(std::string_view head) {
  constexpr std::size_t header_size = 100;
  if (head.size() < header_size) return header_size;
  const std::uint64_t page = big_endian(head.substr(16, 2));
  return (page == 1 ? 65536 : page) * big_endian(head.substr(28, 4));
}

/// SQLite and nsys need a plain file, not a pipe or gzip.
fs::path plain_copy(Input& input, const fs::path& path) {
  std::string bytes;
  for (std::string_view block; !(block = input.peek()).empty(); input.take(block.size())) {
    bytes += block;
  }
  write_file(path, bytes);
  return path;
}

Trace read_database(Input& input, fs::path path) {
  const std::uint64_t promised = promised_size(input.peek());
  std::optional<TempDir> folder;
  if (input.gzipped() || !fs::is_regular_file(path)) {
    path = plain_copy(input, folder.emplace().path() / "export.sqlite");
  }
  if (const std::uint64_t size = fs::file_size(path); size < promised) {
    throw InputError("{} is cut off: it has {} of {} bytes; copy or export it again",
                     input.origin(), size, promised);
  }
  return import::read_nsight(path, input.origin());
}

Trace convert_report(Input& input, const fs::path& path) {
  if (sandbox::find_program("nsys").empty()) {
    const std::string exported = shell_word(fs::path(path).replace_extension(".sqlite").string());
    throw InputError(
        "{} is an Nsight Systems report, and nsys, which reads it, is not on PATH. "
        "Where it is, run\n  nsys export --type sqlite --output {} {}\nand then\n"
        "  overlab analyze {}",
        input.origin(), exported, shell_word(path.string()), exported);
  }
  const TempDir folder;
  const bool usable = path.extension() == ".nsys-rep" || path.extension() == ".qdrep";
  const fs::path report =
      usable ? fs::absolute(path) : plain_copy(input, folder.path() / "report.nsys-rep");
  const fs::path exported = folder.path() / "export.sqlite";
  const sandbox::Outcome outcome =
      sandbox::run({.argv = {"nsys", "export", "--type", "sqlite", "--output", exported, report}});
  if (!outcome.succeeded() || !fs::exists(exported)) {
    throw InputError("nsys could not export {}: it {}\n{}", input.origin(), outcome.describe(),
                     trim(outcome.output));
  }
  return import::read_nsight(exported, input.origin());
}

Trace read_json(Input& input, const fs::path& path) {
  constexpr std::size_t room_for_first_key = 64;
  if (input.peek().substr(0, room_for_first_key).find("\"overlab_trace\"") != std::string::npos) {
    Trace trace;
    decode_trace(input, trace);
    return trace;
  }
  std::optional<Trace> profile = import::read_pytorch(input);
  return profile ? std::move(*profile) : load_trace(path);
}

}  // namespace

Trace import_trace(const fs::path& path) {
  std::error_code unreadable;
  if (fs::is_directory(path, unreadable))
    throw InputError("{} is a folder; name one trace in it", path);
  Input input(path);
  const std::string head(input.peek().substr(0, 512));
  if (head.starts_with(sqlite_magic)) return read_database(input, path);
  if (head.starts_with(nsight_report_magic)) return convert_report(input, path);
  const char first = JsonReader(input).peek();
  if (first == '{' || first == '[') return read_json(input, path);
  if (input.peek().empty()) throw InputError("{} is empty", input.origin());
  if (path.extension() == ".nsys-rep") return convert_report(input, path);
  refuse(input.origin(), head);
}

}  // namespace overlab
