#include "models/lm/marking.hpp"

#include <algorithm>
#include <ranges>

#include "common/text.hpp"
#include "common/utf8.hpp"

namespace polymath::lm {
namespace {

constexpr int32_t kLongestValue = 64;      // words
constexpr int32_t kShortestQuotation = 4;  // likewise, unless it has a number or a name

/// Some words of the response, and what they could be taken from.
struct Match {
  struct Holder {
    const Record* record;
    const Record::Value* value;
  };

  Span words;
  std::string key;              ///< if no record is to be chosen
  std::vector<Holder> holders;  ///< the best ranked first
  const References::Quotable* quoted = nullptr;
  Span quoted_words;
};

/// An equal cell may be chance.
bool is_slight(std::string_view value) {
  return (value.size() <= 2 && std::ranges::all_of(value, is_digit)) || value.size() == 1;
}

class Marker {
 public:
  Marker(const Words& response, const References& references) : response_(response), references_(references) {
    for (const Record& record : references.facts().groups | std::views::join) {
      for (const Record::Value& value : record.values)
        by_text_[value.text].holders.push_back({&record, &value});
    }
    for (const auto& [words, label] : references.facts().rare_values) {
      if (!label.empty()) by_text_.try_emplace(joined(words), Match{.key = label});
    }
    for (const References::Quotable& quotable : references.quotables()) {
      const Document& document = quotable.document;
      if (references.fills().contains(document.label))
        by_text_.try_emplace(document.title.text, Match{.key = document.label});
    }
    for (int32_t first = 0; first < count_of(response); first = matches_.back().words.end) {
      Match value = value_at(first), quotation = quotation_at(first);
      matches_.push_back(std::move(quotation.words.size() > value.words.size() ? quotation : value));
      matches_.back().words = {first, std::max(first + 1, matches_.back().words.end)};
    }
  }

  const std::vector<Match>& matches() const { return matches_; }

  /// The value that a match most likely means, if it is more than an echo of the question or a coincidence.
  const Record::Value* choose(const Match& match) {
    const Match::Holder* best = nullptr;
    std::tuple<bool, double, bool, bool> best_score;
    for (const Match::Holder& holder : match.holders) {
      const Record& record = *holder.record;
      const bool is_topic = record.name().said_ago > 0 || is_named(record);
      const std::string& text = holder.value->text;
      if (!is_topic && (is_slight(text) || references_.facts().asked_words.contains(text))) continue;
      const std::tuple score(!record.label.empty(), support_for(record, match), &record == last_, is_topic);
      if (best == nullptr || score > best_score) std::tie(best, best_score) = std::pair(&holder, score);
    }
    if (best == nullptr) return nullptr;
    last_ = best->record;
    return best->value;
  }

 private:
  Match value_at(int32_t first) const {
    Match longest;
    for (int32_t end = first + 1; end <= std::min(count_of(response_), first + kLongestValue); ++end) {
      const auto found = by_text_.find(joined(slice(response_, {first, end})));
      if (found != by_text_.end() && !is_punctuation(found->first))
        (longest = found->second).words = {first, end};
    }
    return longest;
  }

  Match quotation_at(int32_t first) const {
    Match longest;
    if (is_punctuation(response_[first].text)) return longest;
    for (const References::Quotable& quotable : references_.quotables()) {
      const Words& words = quotable.document.words;
      for (int32_t start = 0; start < count_of(words); ++start) {
        int32_t size = 0;
        while (first + size < count_of(response_) && start + size < count_of(words) &&
               response_[first + size].text == words[start + size].text &&
               (quotable.document.is_shared || !is_rare_value(first + size)))
          ++size;
        while (size > 0 && is_punctuation(response_[first + size - 1].text)) --size;
        if (size > longest.words.size() && is_worth_quoting({first, first + size}))
          longest = {
              .words = {first, first + size}, .quoted = &quotable, .quoted_words = {start, start + size}};
      }
    }
    return longest;
  }

  bool is_rare_value(int32_t word) const {
    const Match match = value_at(word);
    return !match.key.empty() && is_digit(match.key.front());
  }

  bool is_worth_quoting(Span words) const {
    if (words.size() >= kShortestQuotation) return true;
    if (words.size() == 1 && is_slight(response_[words.begin].text)) return false;
    return std::ranges::any_of(std::views::iota(words.begin, words.end), [&](int32_t index) {
      const std::string& word = response_[index].text;
      const bool is_name = index > 0 && !is_punctuation(response_[index - 1].text) && word.size() > 1 &&
                           u_isupper(character_at(word, 0));
      return (is_name || std::ranges::any_of(word, is_digit)) &&
             !references_.facts().asked_words.contains(word);
    });
  }

  bool is_named(const Record& record) const {
    return std::ranges::any_of(matches_, [&](const Match& match) {
      return std::ranges::count(match.holders, &record.name(), &Match::Holder::value) > 0;
    });
  }

  /// How much else of the response a record holds. What is near counts more, and so does its name.
  double support_for(const Record& record, const Match& match) const {
    double support = 0;
    for (const Match& other : matches_) {
      const auto holder = std::ranges::find(other.holders, &record, &Match::Holder::record);
      if (holder == other.holders.end()) continue;
      support += (holder->value == &record.name() ? 2.0 : 1.0) /
                 (4 + std::abs(other.words.begin - match.words.begin));
    }
    // A follow-up is about the record that was named last.
    const int32_t ago = record.name().said_ago;
    return support + (ago > 0 ? 0.01 / ago : 0);
  }

  const Words& response_;
  const References& references_;
  std::map<std::string, Match> by_text_;
  std::vector<Match> matches_;
  const Record* last_ = nullptr;
};

}  // namespace

MarkedResponse mark_references(const Words& response, const References& references,
                               const Vocabulary& vocabulary, const Bpe& tokenizer) {
  MarkedResponse marked;
  std::string& text = marked.text;
  const auto is_rare = [&](const OutputToken& word) {
    return vocabulary.id(word.text) == kUnknown && !is_punctuation(word.text);
  };
  const auto add_quotation = [&](const References::Quotable& quoted, Span words) {
    const Span bytes{quoted.bytes[words.begin].begin, quoted.bytes[words.end - 1].end};
    const int32_t shift = count_of(text += kOpen + quoted.document.label + ": ") - bytes.begin;
    (text += slice(quoted.text, bytes)) += kClose;
    for (int32_t word = words.begin; word < words.end && !quoted.document.is_shared; ++word) {
      if (!is_rare(quoted.document.words[word])) continue;
      marked.unlearned.push_back({quoted.bytes[word].begin + shift, quoted.bytes[word].end + shift});
      ++marked.rare_words;
    }
  };
  const auto add_plain = [&](Span words, bool is_unshown) {
    for (int32_t index = words.begin; index < words.end; ++index) {
      const int32_t begin = count_of(text += index > words.begin ? response[index].gap : "");
      const Span bytes{begin, count_of(text += escaped(response[index].text, tokenizer))};
      if (is_unshown || is_rare(response[index])) marked.unlearned.push_back(bytes);
      marked.rare_words += !is_unshown && is_rare(response[index]) ? 1 : 0;
    }
    marked.unshown_values += is_unshown ? 1 : 0;
  };

  Marker marker(response, references);
  for (const Match& match : marker.matches()) {
    if (!text.empty()) text += response[match.words.begin].gap;
    const Record::Value* value = marker.choose(match);
    const std::string& key = value != nullptr ? value->key : match.key;
    if (match.quoted != nullptr) {
      add_quotation(*match.quoted, match.quoted_words);
    } else if (!key.empty()) {
      text += kOpen + key + kClose;
    } else {
      add_plain(match.words, value != nullptr);
    }
  }
  return marked;
}

}  // namespace polymath::lm
