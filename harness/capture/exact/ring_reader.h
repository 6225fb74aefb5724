#pragma once

#include <unordered_map>

#include "capture/exact/pages.h"

namespace overlab::exact {

/// What one run of the collecting kernel sent.
struct Collection {
  unsigned number = 0;
  std::unordered_map<Tag, std::vector<Page>> pages;
  std::vector<Tag> whole;  ///< the launches whose pages are all that they touched
};

/// Takes messages out of the ring, while the device goes on writing to it.
class RingReader {
 public:
  explicit RingReader(Ring& ring) : ring_(ring) {}

  /// Reads all that has arrived, and returns the collections that it completes.
  std::vector<Collection> read();

 private:
  Word take();
  Page take_page(Message message, Key key);

  Ring& ring_;
  Word next_ = 0;
  std::unordered_map<unsigned, Collection> unfinished_;
};

}  // namespace overlab::exact
