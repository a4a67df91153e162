#include "training/run_knowledge.hpp"

#include "checkpoints/store.hpp"
#include "common/log.hpp"
#include "corpus/shared/index.hpp"
#include "corpus/shared/replacement.hpp"
#include "corpus/shared/store_builder.hpp"
#include "sharding/knowledge_file.hpp"

namespace polymath {

Path knowledge_file_of(const TrainedModel& model) {
  const Path folder = absolute(model.path()).parent_path();
  const bool is_checkpoint = folder == CheckpointStore::folder_of(folder.parent_path());
  return knowledge_file_in(is_checkpoint ? folder.parent_path() : folder);
}

std::shared_ptr<const KnowledgeIndex> index_knowledge(const TrainedModel& model,
                                                      const KnowledgeFiles& replacements) {
  const JsonDocument identity(model.identity(), model.path().string());
  std::optional<KnowledgeStore> store;
  if (const auto fingerprint = identity.root().find("knowledge_fingerprint")) {
    const Path path = knowledge_file_of(model);
    store = read_knowledge_file(path, fingerprint->string());
    const std::string lack =
        fmt::format("{}: {} the shared knowledge that {} was trained with", path.string(),
                    exists(path) ? "is not" : "is missing, and with it", model.path().string());
    if (!store && replacements.empty())
      refuse("{}. Copy it from the run folder, or give --tables, --triples, --texts or --infoboxes.", lack);
    if (!store) log::warn("{}; only the given files are used", lack);
  }
  if (!replacements.empty()) {
    KnowledgeStore given = read_store(replacements);
    store = store ? with_replacements(*store, given) : std::move(given);
  }
  if (!store) return nullptr;
  return std::make_shared<const KnowledgeIndex>(std::move(*store), model.lexicon().tokenizer);
}

}  // namespace polymath
