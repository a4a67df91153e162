#pragma once

#include <boost/describe/class.hpp>

#include <optional>
#include <string>

namespace polymath {

/// Which pretrained model a run was built on. It is empty for a run without one.
struct BaseRecord {
  std::optional<std::string> base;           ///< a name on the hub, or a folder's absolute path
  std::optional<std::string> base_revision;  ///< the hub's commit
  std::optional<std::string> base_sha256;    ///< of its configuration, tokenizer and weights
};
BOOST_DESCRIBE_STRUCT(BaseRecord, (), (base, base_revision, base_sha256))

}  // namespace polymath
