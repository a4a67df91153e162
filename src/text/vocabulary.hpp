#pragma once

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
  Vocabulary() : Vocabulary(std::vector<std::string>()) {}
  explicit Vocabulary(std::vector<std::string> words);

  /// With the special words.
  int32_t size() const { return static_cast<int32_t>(words().size()) + kSpecialWords; }
  /// kUnknown for a word that it lacks.
  int32_t id(std::string_view word) const;
  std::string_view spelling(int32_t id) const;
  /// Commonest first, without the special words.
  const std::vector<std::string>& words() const;

 private:
  struct Index;
  std::shared_ptr<const Index> index_;
};

}  // namespace polymath
