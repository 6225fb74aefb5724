#pragma once

#include <driver_types.h>

#include <optional>

#include "model/device.h"

namespace overlab::sim {

cudaDeviceProp properties_of(const model::DeviceModel& model, int device);

/// Nothing for an attribute that the simulated device has no figure for.
std::optional<int> attribute_of(const cudaDeviceProp& properties, cudaDeviceAttr attribute);

}  // namespace overlab::sim
