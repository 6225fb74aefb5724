#include "capture/record/stack.h"

#include <link.h>
#include <unwind.h>

#include <filesystem>

namespace overlab::record {
namespace {

struct Walk {
  std::span<std::uintptr_t> addresses;
  std::span<std::uintptr_t> tops;
  std::size_t used = 0;
};

_Unwind_Reason_Code take_frame(_Unwind_Context* context, void* data) {
  Walk& walk = *static_cast<Walk*>(data);
  int interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (address == 0 || walk.used == walk.addresses.size()) return _URC_END_OF_STACK;
  if (walk.used < walk.tops.size()) walk.tops[walk.used] = _Unwind_GetCFA(context);
  // A return address may belong to the line after the call.
  walk.addresses[walk.used++] = interrupted != 0 ? address : address - 1;
  return _URC_NO_REASON;
}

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

std::span<std::uintptr_t> read_stack(std::span<std::uintptr_t> addresses,
                                     std::span<std::uintptr_t> tops) {
  Walk walk{addresses, tops};
  _Unwind_Backtrace(take_frame, &walk);
  return addresses.first(walk.used);
}

Site site_of(std::span<const std::uintptr_t> addresses) {
  Search search{addresses, {std::vector<Frame>(addresses.size())}};
  dl_iterate_phdr(claim_frames, &search);
  std::erase_if(search.site.frames, [](const Frame& frame) { return frame.module.empty(); });
  return std::move(search.site);
}

}  // namespace overlab::record
