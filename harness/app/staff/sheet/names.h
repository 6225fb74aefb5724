#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace overlab::sheet {

/// A person's name without case, spaces, punctuation or accents, whether composed or decomposed.
std::string name_key(std::string_view name);

/// The keys of the name as written, and turned at each space: "Example, Ada" is also "Ada Example".
std::vector<std::string> spellings(const std::string& name);

/// Whether a part of either name is in the other, as with a nickname or a second surname. An empty
/// name agrees with any, as does one with unread bytes.
bool names_agree(const std::string& one, const std::string& other);

/// Whether they are spellings of one name, or one has all of the other's words, two at least.
bool is_same_name(const std::string& one, const std::string& other);

/// Whether a name has unread bytes, and the right encoding might make it the other.
bool may_be_same_unread(const std::string& one, const std::string& other);

/// Whether each word of `name` is in `text`, which need have no spaces: "exampleada".
bool has_all_of(const std::string& text, const std::string& name);

}  // namespace overlab::sheet
