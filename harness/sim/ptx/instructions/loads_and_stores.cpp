#include <cstring>

#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/strides.h"

namespace overlab::ptx {
namespace {

/// The register that holds a value of `T`.
template <class T>
using RegisterFor = std::conditional_t<sizeof(T) == 8, u64, u32>;

template <class T>
T value_at(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void put_value(std::byte* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

template <class T>
void load_half(RegisterFor<T>* to, const std::byte* from, std::size_t stride) {
  if (stride == sizeof(T)) {
    OVERLAB_INDEPENDENT
    for (u32 lane = 0; lane < half_warp; ++lane) to[lane] = reinterpret_cast<const T*>(from)[lane];
  } else if (stride == 0) {
    std::fill_n(to, half_warp, value_at<T>(from));
  } else {
    for (u32 lane = 0; lane < half_warp; ++lane) to[lane] = value_at<T>(from + lane * stride);
  }
}

template <class T>
void store_half(std::byte* to, const RegisterFor<T>* from, std::size_t stride) {
  if (stride == sizeof(T)) {
    OVERLAB_INDEPENDENT
    for (u32 lane = 0; lane < half_warp; ++lane) reinterpret_cast<T*>(to)[lane] = from[lane];
  } else {
    for (u32 lane = 0; lane < half_warp; ++lane) put_value<T>(to + lane * stride, from[lane]);
  }
}

template <class T>
[[gnu::noinline]] void load_scattered(const Step& step, Core& core) {
  Pointers pointers;
  locate(step, core, Access::read, pointers);
  for (u32 k = 0; k < step.count; ++k) {
    auto* to = core.row<RegisterFor<T>>(step.out[k]);
    for (const u32 lane : Lanes(core.mask)) to[lane] = value_at<T>(pointers[lane] + k * sizeof(T));
  }
}

template <class T>
[[gnu::noinline]] void store_scattered(const Step& step, Core& core) {
  Pointers pointers;
  locate(step, core, Access::write, pointers);
  for (u32 k = 0; k < step.count; ++k) {
    const auto* from = core.row<RegisterFor<T>>(step.in[1 + k]);
    for (const u32 lane : Lanes(core.mask))
      put_value<T>(pointers[lane] + k * sizeof(T), from[lane]);
  }
}

/// With `single`, for steps whose `count` is 1.
template <class T, bool single>
void run_load(const Step& step, Core& core, void*) {
  const u32 count = single ? 1 : step.count;
  Strided strided;
  if (!locate_strided(step, core, Access::read, count * sizeof(T), strided)) {
    return load_scattered<T>(step, core);
  }
  for (u32 k = 0; k < count; ++k) {
    auto* to = core.row<RegisterFor<T>>(step.out[k]);
    load_half<T>(to, strided.starts[0] + k * sizeof(T), strided.stride);
    load_half<T>(to + half_warp, strided.starts[1] + k * sizeof(T), strided.stride);
  }
}

template <class T, bool single>
void run_store(const Step& step, Core& core, void*) {
  const u32 count = single ? 1 : step.count;
  Strided strided;
  if (!locate_strided(step, core, Access::write, count * sizeof(T), strided)) {
    return store_scattered<T>(step, core);
  }
  for (u32 k = 0; k < count; ++k) {
    const auto* from = core.row<RegisterFor<T>>(step.in[1 + k]);
    store_half<T>(strided.starts[0] + k * sizeof(T), from, strided.stride);
    store_half<T>(strided.starts[1] + k * sizeof(T), from + half_warp, strided.stride);
  }
}

template <class T>
Handlers handlers_for(const Step& step) {
  const bool loads = step.role == Role::load;
  if constexpr (sizeof(T) >= 4) {
    if (step.count == 1)
      return loads ? vectorised<run_load<T, true>> : vectorised<run_store<T, true>>;
  }
  return {loads ? run_load<T, false> : run_store<T, false>};
}

/// Reads the modifiers that `ld` and `st` share.
Step memory_step(Instruction& i, Role role) {
  Step step = {.role = role, .space = take_space(i), .polls = take_ordering(i)};
  step.count = i.take_vector_size();
  step.mode.type = i.take_type();
  const u32 size = step.mode.type.bytes();
  step.run = size == 1   ? handlers_for<u8>(step)
             : size == 2 ? handlers_for<u16>(step)
             : size == 4 ? handlers_for<u32>(step)
                         : handlers_for<u64>(step);
  // A GPU passes parameters in registers, and reads a constant as part of another instruction.
  const bool free = step.space == Space::parameter || step.space == Space::constant;
  i.unit = free ? Unit::none : Unit::memory;
  return step;
}

/// A kernel's parameter that is read by its name is a constant of the launch.
bool read_parameters(Instruction& i, const Step& step, std::array<Value, 4>& values) {
  const Argument& address = i.argument(1);
  if (step.space != Space::parameter || address.parts.size() != 1) return false;
  const Name* name = i.function.names.find(address.parts[0].text);
  if (name == nullptr || name->kind != Name::kernel_parameter) return false;
  const Type type = step.mode.type;
  for (u32 k = 0; k < step.count; ++k) {
    const u32 offset = name->slot.offset + address.parts[0].offset + k * type.bytes();
    values[k] =
        i.code.constant({Constant::parameter, type.wide(), static_cast<u8>(type.bytes()), offset});
  }
  return true;
}

void decode_load(Instruction& i) {
  Step step = memory_step(i, Role::load);
  const Type type = step.mode.type;
  const std::span<const Argument> targets = i.elements(0, step.count);
  if (!read_parameters(i, step, step.out)) {
    set_address(step, i, i.argument(1));
    for (u32 k = 0; k < step.count; ++k) step.out[k] = i.code.new_register(type.wide());
    i.add_guarded(step);
  }
  for (u32 k = 0; k < step.count; ++k) {
    const Value value = type.is_signed() ? i.code.extend(step.out[k], type) : step.out[k];
    i.write(targets[k], value, type.is_signed());
  }
}

void decode_store(Instruction& i) {
  Step step = memory_step(i, Role::store);
  if (step.space == Space::constant) throw Unsupported();
  step.polls = false;
  const std::span<const Argument> sources = i.elements(1, step.count);
  for (u32 k = 0; k < step.count; ++k) step.in[1 + k] = i.read(sources[k], step.mode.type);
  set_address(step, i, i.argument(0));
  i.add_guarded(step);
}

/// `cp.async` copies at once, which is one of the things that it may do. `in[1]` is the source, and
/// `in[2]` how many bytes come from there; the rest are zero.
void run_async_copy(const Step& step, Core& core, void*) {
  Pointers to;
  locate(step, core, Access::write, to);
  for (const u32 lane : Lanes(core.mask)) {
    const u32 bytes = std::min(core.row(step.in[2])[lane], step.bytes());
    const u64 source = core.get(step.in[1], lane);
    if (bytes > 0) {
      std::memmove(to[lane], locate_bytes(step, core, lane, source, bytes, Access::read), bytes);
    }
    std::memset(to[lane] + bytes, 0, step.bytes() - bytes);
  }
  core.counters.sectors_read +=
      round_up(u64{step.bytes()} * std::popcount(core.mask), sector_bytes) / sector_bytes;
}

void decode_async_copy(Instruction& i) {
  if (!i.take("async")) throw Unsupported();
  i.unit = Unit::memory;
  if (i.take_any({"commit_group", "wait_group", "wait_all"})) return;
  if (i.take("mbarrier")) return decode_arrival_of_copies(i);
  take_ordering(i);
  Step source = {.space = Space::global};
  Step step = {.run = {run_async_copy}, .space = Space::shared};
  i.take_one({"shared", "shared::cta"});
  i.take_one({"global"});
  const u64 size = literal_bits(i.argument(2).text, false, b32_type);
  if (size != 4 && size != 8 && size != 16) throw Unsupported();
  step.count = size / 4;
  set_address(step, i, i.argument(0));
  set_address(source, i, i.argument(1));
  step.in[1] = i.code.sum(source.in[0], i.code.literal(source.offset, true));
  step.in[2] = i.code.literal(size);
  if (i.argument_count() > 3) {  // a size, a predicate that says to ignore the source, or a hint
    const Name* name = i.function.names.find(i.argument(3).text);
    if (name != nullptr && name->type == pred_type) {
      step.in[2] = i.code.select(i.read(3, pred_type), i.code.literal(0), step.in[2]);
    } else if (name == nullptr || !name->type.wide()) {
      step.in[2] = i.read(3, b32_type);
    }
  }
  i.add_guarded(step);
}

}  // namespace

void add_loads_and_stores(Decoders& decoders) {
  auto& table = decoders.any_type;
  table["ld"] = table["ldu"] = decode_load;
  table["st"] = decode_store;
  table["cp"] = decode_async_copy;
  for (const auto name : {"membar", "fence", "prefetch", "prefetchu", "applypriority", "pmevent"}) {
    table[name] = [](Instruction& i) { i.ignore({""}); };
  }
}

}  // namespace overlab::ptx
