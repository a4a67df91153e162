#include "inference/loaded_run.hpp"

#include <fmt/format.h>

#include "common/log.hpp"
#include "inference/lookup_answers.hpp"
#include "inference/sentence_finder.hpp"
#include "knowledge/revision.hpp"
#include "knowledge/store_builder.hpp"
#include "models/lm/model.hpp"
#include "sharding/pack.hpp"

namespace polymath {
namespace {

std::vector<std::string> overrides_of(const RunOptions& options) {
  // The machine that trained the model says nothing of this one.
  std::vector<std::string> all = {"train.device=auto", "train.threads=0", "train.kernels=auto",
                                  "train.precision=float32"};
  all.insert(all.end(), options.overrides.begin(), options.overrides.end());
  if (options.beam) all.insert(all.end(), {fmt::format("search.beam={}", *options.beam), "search.draws=0"});
  return all;
}

}  // namespace

LoadedRun::LoadedRun(World& world, RunOptions options)
    : options_(std::move(options)),
      file_(options_.run),
      configuration_(file_.configuration(overrides_of(options_))),
      model_(load_model(world)) {}

Assistant LoadedRun::assistant(std::shared_ptr<const KnowledgeStore> shared, Audience audience) const {
  const SearchSettings settings = configuration_.search();
  Assistant::Safeguards safeguards{
      &lexicon(), settings.check == "always" || (settings.check == "chat" && audience == Audience::kPeople)};
  if (!model_->writes_lookups() || !shared) return {*model_, settings, safeguards};
  if (!finder_)
    finder_ = std::make_shared<SentenceFinder>(
        settings, read_sentence_vectors(RunFolder::around(model_file()).knowledge_file()));
  if (!lookups_ || lookups_->desk->store != shared) {
    const auto desk =
        std::make_shared<const lookup::Desk>(std::move(shared), lexicon().language, lexicon().voice);
    lookups_ = std::make_shared<const LookupAnswers>(dynamic_cast<const lm::LanguageModel&>(*model_), desk,
                                                     finder_->reader_for(desk->pages), lexicon().tokenizer,
                                                     settings.confidence);
  }
  safeguards.lookups = lookups_;
  return {*model_, settings, safeguards};
}

std::shared_ptr<Model> LoadedRun::load_model(World& world) const {
  for (const std::string& change : configuration_.keys.changes_since(identity().settings)) {
    if (!change.starts_with("data.")) refuse("--set cannot change a trained model: {}", change);
  }
  claim_device(world, configuration_.device);
  return file_.load(configuration_.model);
}

std::vector<Path> LoadedRun::files() const {
  std::vector<Path> all = options_.knowledge.list();
  all.insert(all.end(), {model_file(), RunFolder::around(model_file()).knowledge_file()});
  return all;
}

Encoding LoadedRun::encoding() const {
  std::optional<KnowledgeStore> store;
  if (identity().knowledge_fingerprint) {
    const Path path = RunFolder::around(model_file()).knowledge_file();
    store = read_knowledge_file(path, *identity().knowledge_fingerprint);
    const std::string lack =
        fmt::format("{}: {} the shared knowledge that {} was trained with", path.string(),
                    exists(path) ? "is not" : "is missing, and with it", model_file().string());
    if (!store && options_.knowledge.empty())
      refuse("{}. Copy it from the run folder, or give --tables, --triples, --texts or --infoboxes.", lack);
    if (!store) log::warn("{}; only the given files are used", lack);
  }
  if (store) {
    store = revise(std::move(*store), options_.knowledge);
  } else if (!options_.knowledge.empty()) {
    store = read_store(options_.knowledge);
  }
  return {lexicon().tokenizer, lexicon().retrieval,
          store ? std::make_shared<const SharedKnowledge>(std::move(*store), lexicon().tokenizer) : nullptr,
          lexicon().prompt};
}

Selection LoadedRun::open(const Path& data, std::string_view split, LastQuestion last_question) const {
  const auto open_split = [&] {
    if (!options_.knowledge.empty())
      refuse(
          "{}: a pack's samples have their knowledge already. Give a JSON Lines file as --data, or pack "
          "again.",
          data.string());
    Pack pack(data);
    pack.forget_changed_lines();
    if (pack.lexicon().tokenizer != lexicon().tokenizer)
      refuse("{}: was packed with the tokenizer '{}', and the run with '{}'", data.string(),
             name_of(pack.lexicon().tokenizer), name_of(lexicon().tokenizer));
    return pack.split(split);
  };
  const LogOptions reading{options_.knowledge.encoding, last_question == LastQuestion::kAnswer};
  Selection selection =
      select(is_pack(data) ? open_split() : encode_dataset(data, encoding(), reading), configuration_.data);
  if (const size_t all = selection.dataset->entries().size(); selection.samples.size() < all)
    log::warn("data.min_tables and data.max_tables keep {} of the {} samples", selection.samples.size(), all);
  return selection;
}

}  // namespace polymath
