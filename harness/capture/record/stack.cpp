#include "capture/record/stack.h"

#include <link.h>

#include <filesystem>

namespace overlab::record {
namespace {

std::string path_of(const dl_phdr_info& module) {
  const bool is_program = module.dlpi_name[0] == '\0';
  std::error_code error;
  const auto path = is_program ? std::filesystem::read_symlink("/proc/self/exe", error)
                               : std::filesystem::absolute(module.dlpi_name, error);
  return path.string();
}

struct Search {
  std::span<const std::uintptr_t> addresses;
  Site site;
};

int claim_frames(dl_phdr_info* module, std::size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  std::string path;
  for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    for (std::size_t index = 0; index < search.addresses.size(); ++index) {
      const std::uintptr_t offset = search.addresses[index] - module->dlpi_addr;
      if (offset - segment.p_vaddr >= segment.p_memsz) continue;
      if (path.empty()) path = path_of(*module);
      search.site.frames[index] = {.module = path, .offset = offset};
    }
  }
  return 0;
}

}  // namespace

Site site_of(std::span<const std::uintptr_t> addresses) {
  Search search{addresses, {std::vector<Frame>(addresses.size())}};
  dl_iterate_phdr(claim_frames, &search);
  std::erase_if(search.site.frames, [](const Frame& frame) { return frame.module.empty(); });
  return std::move(search.site);
}

}  // namespace overlab::record
