#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace polymath {

/// The first four ids of every vocabulary. No text spells them, not even "<unk>".
enum SpecialWord : int32_t { kPad, kUnknown, kBegin, kEnd, kSpecialWords };

/// Immutable, so copies share their storage.
class Vocabulary {
 public:
  Vocabulary() = default;
  explicit Vocabulary(std::vector<std::string> words) {
    index_->words = std::move(words);
    for (int32_t id = kSpecialWords; const std::string& word : index_->words) index_->ids.emplace(word, id++);
  }

  /// With the special words.
  int32_t size() const { return static_cast<int32_t>(words().size()) + kSpecialWords; }
  /// Commonest first, without the special words.
  const std::vector<std::string>& words() const { return index_->words; }

  /// kUnknown for a word that it lacks.
  int32_t id(std::string_view word) const {
    const auto entry = index_->ids.find(word);
    return entry != index_->ids.end() ? entry->second : kUnknown;
  }

  std::string_view spelling(int32_t id) const {
    constexpr std::array<std::string_view, kSpecialWords> kSpellings = {"<pad>", "<unk>", "<s>", "</s>"};
    return id < kSpecialWords ? kSpellings[id] : words()[id - kSpecialWords];
  }

 private:
  struct Index {
    std::vector<std::string> words;
    boost::unordered_flat_map<std::string_view, int32_t> ids;
  };

  std::shared_ptr<Index> index_ = std::make_shared<Index>();
};

}  // namespace polymath
