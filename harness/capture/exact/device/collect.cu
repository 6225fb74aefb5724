// The kernel that follows each measured launch, and sends its entries of the table to the host.
#include "capture/exact/device/entries.cuh"

using namespace overlab::exact;

namespace {

constexpr unsigned lanes = 32;
constexpr unsigned all_lanes = ~0U;
constexpr unsigned words_per_lane = page_words / lanes;

struct Sender {
  Table& table;
  volatile Ring& ring;
  unsigned collection;

  /// Waits for room, and returns the message's place.
  __device__ Word reserve(Message message) const {
    const Word place = atomicAdd(&table.ring_reserved, words_in(message));
    while (place + words_in(message) > ring.consumed + Ring::size) continue;
    return place;
  }

  __device__ void put(Word place, Word word) const { ring.words[place % Ring::size] = word; }

  __device__ void commit(Word place, Message message, Key key) const {
    put(place + 1, key.bits);
    __threadfence_system();
    put(place, pair_of(static_cast<unsigned>(message), collection));
  }

  __device__ void send(Message message, Key key) const { commit(reserve(message), message, key); }
};

/// Which of a page's bytes are marked: the first, the one after the last, and how many.
struct Extent {
  unsigned begin = page_size;
  unsigned end = 0;
  unsigned count = 0;

  __device__ void add(unsigned index, Word word) {
    if (word == 0) return;
    begin = min(begin, index * 64 + __ffsll(word) - 1);
    end = max(end, index * 64 + 64 - __clzll(word));
    count += __popcll(word);
  }

  __device__ void join_warp() {
    for (unsigned step = lanes / 2; step > 0; step /= 2) {
      begin = min(begin, __shfl_xor_sync(all_lanes, begin, step));
      end = max(end, __shfl_xor_sync(all_lanes, end, step));
      count += __shfl_xor_sync(all_lanes, count, step);
    }
  }
};

/// A whole warp sends one entry, and frees it.
__device__ void send_entry(const Sender& sender, unsigned entry, Key key) {
  const unsigned lane = threadIdx.x % lanes;
  volatile Word* bitmap = bitmap_of(sender.table, entry);
  Word words[words_per_lane];
  Extent extent;
  for (unsigned turn = 0; turn < words_per_lane; ++turn) {
    const unsigned index = turn * lanes + lane;
    words[turn] = bitmap[index];
    bitmap[index] = 0;
    extent.add(index, words[turn]);
  }
  extent.join_warp();

  const Message message =
      extent.count == extent.end - extent.begin ? Message::run : Message::bitmap;
  const Word place = __shfl_sync(all_lanes, lane == 0 ? sender.reserve(message) : 0, 0);
  if (message == Message::bitmap) {
    for (unsigned turn = 0; turn < words_per_lane; ++turn) {
      sender.put(place + 2 + turn * lanes + lane, words[turn]);
    }
  } else if (lane == 0) {
    sender.put(place + 2, pair_of(extent.begin, extent.end));
  }
  __threadfence_system();
  __syncwarp();
  if (lane != 0) return;
  sender.commit(place, message, key);
  keys_of(sender.table)[entry] = 0;
}

}  // namespace

/// Collects `tags` launches, from `first` on. The table's entries divide by a warp.
extern "C" __global__ void overlab_collect(Table* table, Ring* ring, Tag first, Tag tags,
                                           unsigned collection) {
  const Sender sender{*table, *ring, collection};
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned threads = gridDim.x * blockDim.x;

  for (unsigned entry = thread; entry < table->entries; entry += threads) {
    const Key key{keys_of(*table)[entry]};
    unsigned wanted = __ballot_sync(all_lanes, key.tag() - first < tags);
    for (; wanted != 0; wanted &= wanted - 1) {
      const unsigned lane = __ffs(wanted) - 1;
      send_entry(sender, entry - entry % lanes + lane, {__shfl_sync(all_lanes, key.bits, lane)});
    }
  }
  for (Tag tag = first + thread; tag < first + tags; tag += threads) {
    LaunchState& state = table->launches[tag];
    if (state.began && !state.overflowed) sender.send(Message::whole, Key::of(0, tag, Touch::read));
    state = {};
  }

  __threadfence();
  __syncthreads();
  if (threadIdx.x != 0) return;
  constexpr unsigned counters = sizeof table->finished_blocks / sizeof(unsigned);
  const unsigned last = gridDim.x - 1;
  if (atomicInc(&table->finished_blocks[collection % counters], last) == last) {
    sender.send(Message::end, {});
  }
}
