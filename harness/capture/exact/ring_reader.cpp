#include "capture/exact/ring_reader.h"

#include <atomic>
#include <utility>

namespace overlab::exact {

std::vector<Collection> RingReader::read() {
  std::vector<Collection> finished;
  while (std::atomic_ref(ring_.words[next_ % Ring::size]).load(std::memory_order_acquire) != 0) {
    const Word head = take();
    const auto message = static_cast<Message>(head & 0xffff'ffff);
    const auto number = static_cast<unsigned>(head >> 32);
    const Key key{take()};
    Collection& collection = unfinished_[number];
    if (message == Message::end) {
      collection.number = number;
      finished.push_back(std::move(collection));
      unfinished_.erase(number);
    } else if (message == Message::whole) {
      collection.whole.push_back(key.tag());
    } else {
      collection.pages[key.tag()].push_back(take_page(message, key));
    }
    std::atomic_ref(ring_.consumed).store(next_, std::memory_order_release);
  }
  return finished;
}

Word RingReader::take() { return std::exchange(ring_.words[next_++ % Ring::size], 0); }

Page RingReader::take_page(Message message, Key key) {
  Page page{.kind = static_cast<AccessKind>(key.touch()),
            .extent = {key.address(), key.address() + page_size}};
  if (message == Message::run) {
    const Word ends = take();
    page.extent = {key.address() + (ends & 0xffff'ffff), key.address() + (ends >> 32)};
  } else {
    page.bits.resize(page_words);
    for (std::uint64_t& word : page.bits) word = take();
  }
  return page;
}

}  // namespace overlab::exact
