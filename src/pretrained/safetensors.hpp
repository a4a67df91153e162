#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"

// The safetensors format: the length of a JSON header, the header, and the tensors' bytes.
namespace polymath {

using Shape = std::vector<int64_t>;

struct StoredTensor {
  std::string type;  ///< as the format names it, such as BF16
  Shape shape;
  Path file;
  int64_t offset;
  int64_t bytes;

  void read(void* into) const;
};

/// By name. Refuses a file whose header does not fit it.
std::map<std::string, StoredTensor> list_tensors(const Path& file);

/// Refuses one that the `model` lacks, or that is of another shape or not of floats.
const StoredTensor& checked_tensor(const std::map<std::string, StoredTensor>& tensors,
                                   const std::string& name, const Shape& shape, const std::string& model);

/// Writes float32 tensors one by one. What `bytes_of(name)` returns need only last until its next call.
void write_tensors(const Path& file, const std::map<std::string, Shape>& shapes,
                   const std::function<std::string_view(const std::string&)>& bytes_of);

}  // namespace polymath
