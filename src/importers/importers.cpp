#include "importers/importers.hpp"

#include "common/errors.hpp"
#include "common/text.hpp"

namespace polymath {

std::string import_corpus(const ImportOptions& options) {
  refuse("unknown format {}", quote(options.format));
}

}  // namespace polymath
