#include "pretrained/safetensors.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "common/errors.hpp"
#include "common/json.hpp"

namespace polymath {

void StoredTensor::read(void* into) const {
  if (!open_input(file).seekg(offset).read(static_cast<char*>(into), bytes))
    refuse("{}: is damaged: it ends within a tensor", file.string());
}

std::map<std::string, StoredTensor> list_tensors(const Path& file) {
  constexpr int64_t kLongestHeader = 100'000'000;  // the format's limit
  std::ifstream stream = open_input(file);
  const auto size = static_cast<int64_t>(file_size(file));
  int64_t length = 0;
  const auto start = static_cast<int64_t>(sizeof length);
  if (!stream.read(reinterpret_cast<char*>(&length), start) || length < 2 ||
      length > std::min(kLongestHeader, size - start)) {
    refuse("{}: is damaged, or no safetensors file{}", file.string(),
           size < 1024 ? "; a clone without Git LFS has only pointers" : "");
  }
  std::string text(length, ' ');
  stream.read(text.data(), length);

  const JsonDocument header(text, file.string());
  std::map<std::string, StoredTensor> tensors;
  for (const Json& entry : header.root().members()) {
    if (entry.key() == "__metadata__") continue;
    const std::vector<Json> ends = entry.at("data_offsets").items();
    if (ends.size() != 2 || ends[0].integer() < 0 || ends[1].integer() < ends[0].integer())
      entry.refuse("is damaged: these are no offsets");
    if (ends[1].integer() > size - start - length) entry.refuse("lies past the end: the file is cut short");
    Shape shape;
    for (const Json& extent : entry.at("shape").items()) shape.push_back(extent.integer());
    tensors[entry.key()] = {entry.at("dtype").string(), shape, file, start + length + ends[0].integer(),
                            ends[1].integer() - ends[0].integer()};
  }
  return tensors;
}

const StoredTensor& checked_tensor(const std::map<std::string, StoredTensor>& tensors,
                                   const std::string& name, const Shape& shape, const std::string& model) {
  const auto found = tensors.find(name);
  if (found == tensors.end()) refuse("{}: its weights lack {}", model, name);
  const StoredTensor& stored = found->second;
  if (stored.shape != shape) {
    refuse("{}: {} has the shape {}, but config.json implies {}", stored.file.string(), name, stored.shape,
           shape);
  }
  if (stored.type != "F32" && stored.type != "BF16" && stored.type != "F16")
    refuse("{}: {} is of the type {}, but only F32, BF16 and F16 are supported", stored.file.string(), name,
           stored.type);
  const int64_t bytes = stored.type == "F32" ? 4 : 2;
  if (std::reduce(shape.begin(), shape.end(), bytes, std::multiplies()) != stored.bytes)
    refuse("{}: is damaged: {} has the wrong number of bytes", stored.file.string(), name);
  return stored;
}

void write_tensors(const Path& file, const std::map<std::string, Shape>& shapes,
                   const std::function<std::string_view(const std::string&)>& bytes_of) {
  JsonObject header;
  header.add("__metadata__", JsonObject().add("format", "pt"));
  for (int64_t end = 0; const auto& [name, shape] : shapes) {
    const int64_t begin = end;
    end += std::reduce(shape.begin(), shape.end(), int64_t{sizeof(float)}, std::multiplies());
    header.add(name,
               JsonObject().add("dtype", "F32").add("shape", shape).add("data_offsets", Shape{begin, end}));
  }
  std::string text = header.text();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const uint64_t length = text.size();
  StagedFile staged(file);
  staged.append({reinterpret_cast<const char*>(&length), sizeof length});
  staged.append(text);
  for (const auto& [name, shape] : shapes) staged.append(bytes_of(name));
  staged.commit();
}

}  // namespace polymath
