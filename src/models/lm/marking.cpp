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
      for (const auto [record, held] : matches_.back().holders) {
        std::vector<Mention>& own = mentions_[record];
        if (own.empty() || own.back().word != first) own.push_back({first, held == &record->name()});
      }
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
      const std::tuple score(is_topic, support_for(record, match), !record.label.empty(), &record == last_);
      if (best == nullptr || score > best_score) std::tie(best, best_score) = std::pair(&holder, score);
    }
    if (best == nullptr) return nullptr;
    last_ = best->record;
    return best->value;
  }

 private:
  /// A place in the response that has one of a record's values.
  struct Mention {
    int32_t word;
    bool is_name;
  };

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
    return std::ranges::any_of(mentions_.at(&record), &Mention::is_name);
  }

  /// How much else of the response a record holds. What is near counts more, and so does its name.
  double support_for(const Record& record, const Match& match) const {
    double support = 0;
    for (const auto [word, is_name] : mentions_.at(&record))
      support += (is_name ? 2.0 : 1.0) / (4 + std::abs(word - match.words.begin));
    // A follow-up is about the record that was named last.
    const int32_t ago = record.name().said_ago;
    return support + (ago > 0 ? 0.01 / ago : 0);
  }

  const Words& response_;
  const References& references_;
  std::map<std::string, Match> by_text_;
  std::vector<Match> matches_;
  std::map<const Record*, std::vector<Mention>> mentions_;
  const Record* last_ = nullptr;
};

/// The words that may be one dialogue's alone: those that the vocabulary lacks, and runs of numbers and
/// capitalized words such as "06 28 37 35" or "John Smith", whose parts it may well have.
std::vector<bool> find_private_words(const Words& response, const std::vector<bool>& is_referred,
                                     const Lexicon& lexicon) {
  std::vector<std::string_view> texts;
  std::vector<bool> is_private;
  for (const OutputToken& word : response) {
    texts.emplace_back(word.text);
    is_private.push_back(lexicon.words.id(word.text) == kUnknown && !is_punctuation(word.text));
  }
  if (lexicon.spacing.is_frequent_response(texts)) return is_private;
  const auto is_number = [&](size_t word) { return is_digit(character_at(texts[word], 0)); };
  const auto is_part = [&](size_t word) {
    return !is_referred[word] &&
           (is_number(word) || (texts[word].size() > 1 && u_isupper(character_at(texts[word], 0))));
  };
  for (size_t word = 1; word < response.size(); ++word) {
    const bool is_after_mark =
        word > 1 && is_number(word) && is_number(word - 2) && is_punctuation(texts[word - 1]);
    const size_t before = word - (is_after_mark ? 2 : 1);
    if (!is_part(word) || !is_part(before)) continue;
    is_private[word] = true;
    // A sentence starts with a capital anyway.
    if (is_number(before) || (before > 0 && !is_punctuation(texts[before - 1]))) is_private[before] = true;
  }
  return is_private;
}

}  // namespace

MarkedResponse mark_references(const Words& response, const References& references, const Lexicon& lexicon,
                               const Bpe& tokenizer) {
  Marker marker(response, references);
  std::vector<const Record::Value*> values;
  std::vector<bool> is_referred;
  for (const Match& match : marker.matches())
    is_referred.resize(match.words.end,
                       values.emplace_back(marker.choose(match)) != nullptr || !match.key.empty());
  const std::vector<bool> is_private = find_private_words(response, is_referred, lexicon);

  MarkedResponse marked;
  std::string& text = marked.text;
  const auto add_quotation = [&](const Match& match) {
    const auto bytes = slice(match.quoted->bytes, match.quoted_words);
    const int32_t shift = count_of(text += kOpen + match.quoted->document.label + ": ") - bytes.front().begin;
    (text += slice(match.quoted->text, Span{bytes.front().begin, bytes.back().end})) += kClose;
    for (int32_t word = 0; word < count_of(bytes) && !match.quoted->document.is_shared; ++word) {
      if (!is_private[match.words.begin + word]) continue;
      marked.unlearned.push_back({bytes[word].begin + shift, bytes[word].end + shift});
      ++marked.rare_words;
    }
  };
  const auto add_plain = [&](Span words, bool is_unshown) {
    for (int32_t index = words.begin; index < words.end; ++index) {
      const int32_t begin = count_of(text += index > words.begin ? response[index].gap : "");
      const Span bytes{begin, count_of(text += escaped(response[index].text, tokenizer))};
      if (is_unshown || is_private[index]) marked.unlearned.push_back(bytes);
      marked.rare_words += !is_unshown && is_private[index] ? 1 : 0;
    }
    marked.unshown_values += is_unshown ? 1 : 0;
  };
  for (size_t index = 0; index < values.size(); ++index) {
    const Match& match = marker.matches()[index];
    if (!text.empty()) text += response[match.words.begin].gap;
    const std::string& key = values[index] != nullptr ? values[index]->key : match.key;
    if (match.quoted != nullptr) {
      add_quotation(match);
    } else if (!key.empty()) {
      text += kOpen + key + kClose;
    } else {
      add_plain(match.words, values[index] != nullptr);
    }
  }
  return marked;
}

}  // namespace polymath::lm
