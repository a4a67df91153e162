#pragma once

#include <functional>

#include "corpus/shared/store.hpp"

namespace polymath {

/// Of all that `fill` hands to its sink.
KnowledgeStore build_store(const std::function<void(KnowledgeSink&)>& fill);

KnowledgeStore read_store(const KnowledgeFiles& files);

}  // namespace polymath
