#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// TensorBoard's event files are protocol buffers in checksummed records. Scalars need only a few fields.
namespace polymath::tensorboard {

/// What a file starts with.
std::string first_record(double wall_time);
std::string scalar_record(double wall_time, int64_t step, std::string_view tag, float value);

}  // namespace polymath::tensorboard
