#pragma once

#include <string>

#include "checkpoints/archive.hpp"
#include "ops/parameter.hpp"

// Between flat buffers and archives, where each parameter stands under its name in a group.
namespace polymath {

/// The archive shares `host`, not a copy of it.
void add_to_archive(Archive& archive, const std::string& group, const ParameterSet& parameters,
                    const Tensor& host);

void load_from_archive(const ArchiveReader& archive, const std::string& group, const ParameterSet& parameters,
                       const Tensor& flat);

}  // namespace polymath
