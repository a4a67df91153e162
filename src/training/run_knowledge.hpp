#pragma once

#include <memory>

#include "corpus/knowledge_files.hpp"
#include "training/trained.hpp"

namespace polymath {

class KnowledgeIndex;

/// Where the run of a model file keeps its shared knowledge, if it has any.
Path knowledge_file_of(const TrainedModel& model);

/// The shared knowledge that a model was trained with, and `replacements` in place of their part of it. Null
/// if there is neither.
std::shared_ptr<const KnowledgeIndex> index_knowledge(const TrainedModel& model,
                                                      const KnowledgeFiles& replacements);

}  // namespace polymath
