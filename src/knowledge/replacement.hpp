#pragma once

#include "knowledge/store.hpp"

namespace polymath {

/// `trained` with its triples, texts and infoboxes replaced wherever `given` has that kind. A given table
/// replaces the one of its name or, failing that, the only one with its columns, and takes the name that the
/// model knows. Any other table is added.
KnowledgeStore with_replacements(const KnowledgeStore& trained, const KnowledgeStore& given);

}  // namespace polymath
