#include "sim/ptx/decode/places.h"

#include "base/text.h"

namespace overlab::ptx {
namespace {

/// PTX does not mark system headers, so this goes by where toolkits and compilers put theirs.
bool is_system_header(std::string_view path) {
  for (const std::string_view part : {"-linux/include/", "/bin/../include/", "/cuda/include/",
                                      "/include/c++/", "/include/cccl/", "/include/crt/"}) {
    if (contains(path, part)) return true;
  }
  return path.starts_with("/usr/include/");
}

}  // namespace

PlaceReader::PlaceReader(const Text& text, std::vector<Place>& places)
    : text_(text), places_(places) {
  places_.emplace_back();
}

u32 PlaceReader::add(const Position& position) {
  const auto file = text_.files.find(position[0]);
  if (file == text_.files.end()) return 0;
  places_.push_back({file->second, static_cast<u32>(position[1]), !is_system_header(file->second)});
  return places_.size() - 1;
}

u32 PlaceReader::read(Tokens& tokens) {
  const auto read_position = [&] {
    return Position{tokens.number(), tokens.number(), tokens.number()};
  };
  const Position position = read_position();
  u32 place = add(position);
  while (tokens.accept(",")) {
    if (tokens.accept("function_name")) {
      tokens.take();
      if (tokens.accept("+")) tokens.take();
      continue;
    }
    tokens.expect("inlined_at");
    const Position caller = read_position();
    if (places_[place].own) continue;
    const auto known = seen_.find(caller);
    place = known != seen_.end() ? known->second : add(caller);
  }
  seen_[position] = place;
  // Line 0 is code that belongs to no one line.
  if (places_[place].line != 0) current_ = place;
  return current_;
}

}  // namespace overlab::ptx
