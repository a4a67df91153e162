#include "samples/encoded_dialogue.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

namespace polymath {

void EncodedDialogue::mark_values(const std::function<bool(std::string_view)>& is_shared_value) {
  boost::unordered_flat_map<std::string_view, bool> is_value;
  for (const auto& cell : knowledge.cells) is_value[knowledge.strings[cell.value]] = true;
  for (const Turn& turn : turns) {
    for (Token& token : std::span(tokens).subspan(turn.tokens.begin, turn.tokens.size())) {
      const auto [entry, is_new] = is_value.try_emplace(spelling(turn, token));
      if (is_new) entry->second = is_shared_value(entry->first);
      token.is_value = entry->second ? 1 : 0;
    }
  }
}

std::vector<std::string_view> EncodedDialogue::table_names(const KnowledgeStore* shared) const {
  std::vector<std::string_view> names;
  boost::unordered_flat_set<std::string_view> seen;
  for (const KnowledgeStore* store : {shared, &knowledge}) {
    for (size_t table = 0; store != nullptr && table < store->tables.size(); ++table) {
      if (const std::string_view name = store->strings[store->tables[table].name]; seen.insert(name).second)
        names.push_back(name);
    }
  }
  return names;
}

}  // namespace polymath
