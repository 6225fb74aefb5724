#pragma once

// What the library that stands in for CUDA's runtime reads from the environment, beside the
// journal's folder. All are optional.
namespace overlab::sim {

/// In nanoseconds. The process gets SIGXCPU once it has lasted this long, not counting the time
/// that the simulator spent on its kernels.
inline constexpr const char* timeout_variable = "OVERLAB_SIM_TIMEOUT";
/// In nanoseconds: how much longer the process may last for each call that it has made.
inline constexpr const char* call_allowance_variable = "OVERLAB_SIM_CALL_ALLOWANCE";
inline constexpr const char* devices_variable = "OVERLAB_SIM_DEVICES";
/// Operations, by their numbers with commas between, whose results reach the host spoiled. It needs
/// a ledger.
inline constexpr const char* spoil_variable = "OVERLAB_SIM_SPOIL";
/// As Options::budget.
inline constexpr const char* budget_variable = "OVERLAB_SIM_BUDGET";

}  // namespace overlab::sim
