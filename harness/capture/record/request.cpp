#include "capture/record/request.h"

#include <cuda.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "capture/record/fields.h"

namespace overlab::record {
namespace {

using Index = std::unordered_map<std::string_view, const Signature*>;

const Signature* find_signature(std::string_view name) {
  // Never destroyed: programs go on calling CUDA from their own static destructors.
  static const Index* const index = [] {
    auto* built = new Index;
    for (const Signature& signature : signatures()) {
      for (std::string_view rest = signature.names; !rest.empty();) {
        const std::string_view first = rest.substr(0, rest.find(' '));
        built->emplace(first, &signature);
        rest.remove_prefix(std::min(rest.size(), first.size() + 1));
      }
    }
    return built;
  }();
  const auto found = index->find(name);
  return found == index->end() ? nullptr : found->second;
}

/// Takes apart a name such as cudaMemcpyAsync_ptsz_v7000 or cuMemcpyHtoD_v2_ptds.
void read_name(std::string_view name, Request& request) {
  if (name.starts_with("__cudaLaunchKernel")) name.remove_prefix(2);
  request.driver = !name.starts_with("cuda");
  // A runtime function with no version is as this toolkit declares it.
  if (!request.driver) request.version = CUDA_VERSION >= 13000 ? 13000 : 12000;
  for (std::size_t cut = name.rfind('_'); cut != 0 && cut != name.npos; cut = name.rfind('_')) {
    const std::string_view suffix = name.substr(cut + 1);
    if (suffix == "ptsz" || suffix == "ptds") {
      request.per_thread = true;
    } else if (suffix.starts_with('v')) {
      std::from_chars(suffix.data() + 1, suffix.data() + suffix.size(),
                      suffix.size() > 2 ? request.version : request.revision);
    } else {
      break;
    }
    name = name.substr(0, cut);
  }
  request.name = name;
}

struct Match {
  const Signature* signature = nullptr;
  bool async_form = false;
};

Match match(std::string_view name) {
  if (const Signature* signature = find_signature(name)) return {signature};
  constexpr std::string_view async = "Async";
  if (!name.ends_with(async)) return {};
  const Signature* signature = find_signature(name.substr(0, name.size() - async.size()));
  const bool has_async_form =
      signature && (signature->verb == Verb::blocking_copy || signature->verb == Verb::submit);
  return has_async_form ? Match{signature, true} : Match{};
}

}  // namespace

Request decode(std::string_view name, const void* params) {
  Request request;
  read_name(name, request);
  const auto [signature, async_form] = match(request.name);
  if (signature == nullptr || (params == nullptr && signature->fields[0] != nullptr)) {
    return request;
  }
  request.verb = async_form ? Verb::submit : signature->verb;
  Cursor cursor(params);
  for (const Field field : signature->fields) {
    if (field != nullptr) field(cursor, request);
  }
  if (async_form) request.stream = cursor.next<Handle>();
  return request;
}

bool is_decoded(std::string_view name) {
  Request request;
  read_name(name, request);
  return match(request.name).signature != nullptr;
}

}  // namespace overlab::record
