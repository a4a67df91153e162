#pragma once

#include <memory>

#include "lookup/execution.hpp"

namespace polymath::lookup {

/// All that lookups on one store need. Threads may use it at once.
struct Desk : boost::noncopyable {
  Desk(std::shared_ptr<const KnowledgeStore> knowledge, std::span<const std::string> language_texts,
       Voice log_voice = {})
      : store(std::move(knowledge)), language(language_texts), voice(std::move(log_voice)) {}

  /// Without a reader, no document answers.
  Reply run(
      const Lookup& lookup, const Question& question,
      const Reader& reader = [](auto...) { return std::vector<int32_t>(); }) const {
    return Execution(catalogue, pages, voice, question, reader).run(lookup);
  }

  std::shared_ptr<const KnowledgeStore> store;
  Language language;
  Voice voice;
  Catalogue catalogue{*store, language};
  Pages pages{catalogue};
};

}  // namespace polymath::lookup
