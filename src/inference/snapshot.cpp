#include "inference/snapshot.hpp"

namespace polymath {
namespace {

NamedArray array_of(const std::string& group, const Parameter& parameter, const Tensor& host) {
  return {group + "/" + parameter.name(),
          parameter.shape().size() == 1 ? 1 : parameter.shape().back(),
          {ops::floats(host) + parameter.offset(), static_cast<size_t>(parameter.size())}};
}

}  // namespace

void add_to_archive(Archive& archive, const std::string& group, const ParameterSet& parameters,
                    const Tensor& host) {
  for (const Parameter& parameter : parameters.all())
    archive.arrays.push_back(array_of(group, parameter, host));
  archive.owners.push_back(std::make_shared<Tensor>(host));
}

void load_from_archive(const ArchiveReader& archive, const std::string& group, const ParameterSet& parameters,
                       const Tensor& flat) {
  const Tensor host = flat.cpu();
  for (const Parameter& parameter : parameters.all()) archive.fill(array_of(group, parameter, host));
  flat.copy_(host);
}

}  // namespace polymath
