#include "app/staff/intake/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstring>
#include <ctime>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace overlab::intake {
namespace {

/// libarchive converts names to and from the thread's locale, and drops those that it cannot.
class Utf8Scope {
 public:
  Utf8Scope() {
    static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = ::uselocale(utf8);
  }
  Utf8Scope(const Utf8Scope&) = delete;
  ~Utf8Scope() { ::uselocale(previous_); }

 private:
  locale_t previous_;
};

std::string name_of(const char* bytes, const std::string& encoding) {
  std::string name = to_utf8(bytes == nullptr ? "unnamed" : bytes, encoding);
  std::ranges::replace(name, '\\', '/');
  while (name.starts_with("./")) name.erase(0, 2);
  while (name.ends_with('/')) name.pop_back();
  return name;
}

}  // namespace

ArchiveReader::ArchiveReader(const fs::path& path, std::string encoding)
    : encoding_(std::move(encoding)), archive_(::archive_read_new(), ::archive_read_free) {
  // Only the seeking zip reader, which starts from the index at the end: the streaming one would
  // take a cut-off download for a smaller class. No filter that runs another program.
  for (auto enable : {::archive_read_support_format_zip_seekable, ::archive_read_support_format_tar,
                      ::archive_read_support_format_7zip, ::archive_read_support_format_rar,
                      ::archive_read_support_format_rar5, ::archive_read_support_filter_gzip,
                      ::archive_read_support_filter_bzip2, ::archive_read_support_filter_xz,
                      ::archive_read_support_filter_zstd}) {
    enable(archive_.get());
  }
  const Utf8Scope utf8;
  if (::archive_read_open_filename(archive_.get(), path.c_str(), 1 << 16) != ARCHIVE_OK) fail();
}

std::optional<Entry> ArchiveReader::next() {
  const Utf8Scope utf8;
  archive_entry* header = nullptr;
  const int status = ::archive_read_next_header(archive_.get(), &header);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();

  Entry entry{.path = name_of(::archive_entry_pathname(header), encoding_),
              .size = static_cast<std::uint64_t>(::archive_entry_size(header))};
  if (const char* target = ::archive_entry_symlink(header)) {
    entry.kind = Entry::Kind::link;
    entry.target = name_of(target, encoding_);
  } else if (const char* twin = ::archive_entry_hardlink(header)) {
    entry.kind = Entry::Kind::link;
    const fs::path from_top = name_of(twin, encoding_);
    entry.target = from_top.is_absolute()
                       ? from_top
                       : from_top.lexically_relative(fs::path(entry.path).parent_path());
  } else if (::archive_entry_filetype(header) == AE_IFDIR) {
    entry.kind = Entry::Kind::folder;
  } else if (::archive_entry_filetype(header) != AE_IFREG) {
    entry.kind = Entry::Kind::special;
  }
  return entry;
}

std::optional<std::string> ArchiveReader::read(std::uint64_t limit) {
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (bytes.size() <= limit) {
    const la_ssize_t count = ::archive_read_data(archive_.get(), block.data(), block.size());
    if (count < 0) fail();
    if (count == 0) return bytes;
    bytes.append(block.data(), count);
  }
  return std::nullopt;
}

void ArchiveReader::fail() const {
  const char* cause = ::archive_error_string(archive_.get());
  throw InputError(cause == nullptr ? "it is damaged" : std::string(trim(cause)));
}

ZipWriter::ZipWriter(fs::path path)
    : path_(std::move(path)),
      draft_(path_.string() + ".part"),
      archive_(::archive_write_new(), ::archive_write_free) {
  const Utf8Scope utf8;
  ::archive_write_set_format_zip(archive_.get());
  ::archive_write_set_options(archive_.get(), "zip:hdrcharset=UTF-8,zip:compression-level=1");
  expect(::archive_write_open_filename(archive_.get(), draft_.c_str()) == ARCHIVE_OK);
}

ZipWriter::~ZipWriter() {
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void ZipWriter::add(const std::string& name, std::string_view bytes, bool executable) {
  const Utf8Scope utf8;
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(::archive_entry_new(),
                                                                        ::archive_entry_free);
  ::archive_entry_set_pathname(header.get(), name.c_str());
  ::archive_entry_set_mode(header.get(), AE_IFREG | (executable ? 0755 : 0644));
  ::archive_entry_set_size(header.get(), std::ssize(bytes));
  ::archive_entry_set_mtime(header.get(), std::time(nullptr), 0);
  expect(::archive_write_header(archive_.get(), header.get()) >= ARCHIVE_WARN &&
         ::archive_write_data(archive_.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
}

void ZipWriter::finish() {
  expect(::archive_write_close(archive_.get()) == ARCHIVE_OK &&
         std::rename(draft_.c_str(), path_.c_str()) == 0);
}

void ZipWriter::expect(bool worked) const {
  if (worked) return;
  const int error = ::archive_errno(archive_.get());
  throw MachineError("cannot write {}: {}", path_, std::strerror(error > 0 ? error : errno));
}

std::size_t archive_suffix(std::string_view name) {
  const std::string lower = to_lower(name);
  for (std::string_view suffix : {".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz",
                                  ".txz", ".tar.zst", ".7z", ".rar"}) {
    if (lower.ends_with(suffix)) return suffix.size();
  }
  // Canvas renames a second x.tar.gz to x.tar-1.gz.
  const std::size_t tar = lower.rfind(".tar-");
  const bool packed = lower.ends_with(".gz") || lower.ends_with(".xz") || lower.ends_with(".bz2");
  return packed && tar != lower.npos ? lower.size() - tar : 0;
}

}  // namespace overlab::intake
