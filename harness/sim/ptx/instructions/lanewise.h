#pragma once

#include <utility>

#include "sim/ptx/decode/builder.h"
#include "sim/ptx/run/core.h"

namespace overlab::ptx {

/// The handlers that apply `Function` to every lane, in a loop that the compiler vectorises.
template <class Function, class Result, class... Input>
struct Lanewise {
  static constexpr Operation operation() {
    return {vectorised<run>, sizeof(Result) == 8, {(sizeof(Input) == 8)...}, sizeof...(Input)};
  }

  static void run(const Step& step, Core& core, void* out) {
    [&]<std::size_t... i>(std::index_sequence<i...>) {
      loop(static_cast<Result*>(out), core.row<const Input>(step.in[i])...);
    }
    (std::index_sequence_for<Input...>());
  }

  static void loop(Result* out, const Input*... in) {
    static_assert(sizeof(Result) >= 4 && ((sizeof(Input) >= 4) && ...));
    OVERLAB_INDEPENDENT
    for (u32 lane = 0; lane < warp_size; ++lane) out[lane] = Function()(in[lane]...);
  }
};

template <class Function, class Result, class... Input>
constexpr Operation lanewise_from(Result (Function::*)(Input...) const) {
  return Lanewise<Function, Result, Input...>::operation();
}

/// The operation that a lambda of one lane's values describes. It also runs on the junk in lanes
/// that are not active, so it must be defined for every input.
template <class Function>
constexpr Operation lanewise(Function) {
  return lanewise_from(&Function::operator());
}

/// The same for a generic lambda, with every input of type `T`.
template <class T, class Function>
constexpr Operation lanewise_of(Function function) {
  if constexpr (std::is_invocable_v<Function, T>) {
    return Lanewise<Function, decltype(function(T())), T>::operation();
  } else if constexpr (std::is_invocable_v<Function, T, T>) {
    return Lanewise<Function, decltype(function(T(), T())), T, T>::operation();
  } else {
    return Lanewise<Function, decltype(function(T(), T(), T())), T, T, T>::operation();
  }
}

template <class Narrow, class Wide, class Function>
constexpr Operation by_width(bool wide, Function function) {
  return wide ? lanewise_of<Wide>(function) : lanewise_of<Narrow>(function);
}

/// For an integer of the type's width and sign.
template <class Function>
constexpr Operation by_integer_type(Type type, Function function) {
  return type.is_signed() ? by_width<s32, s64>(type.wide(), function)
                          : by_width<u32, u64>(type.wide(), function);
}

}  // namespace overlab::ptx
