#include "models/lm/references.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "common/text.hpp"

namespace polymath::lm {

References::Quotable::Quotable(Document source, const Bpe& tokenizer) : document(std::move(source)) {
  for (const OutputToken& word : document.words) {
    const int32_t begin = count_of(text += text.empty() || word.gap.empty() ? "" : " ");
    bytes.push_back({begin, count_of(text += escaped_value(word.text, tokenizer))});
  }
}

References::References(Facts facts, const Bpe& tokenizer) : facts_(std::move(facts)) {
  for (Record& record : facts_.groups | std::views::join) {
    if (record.label.empty()) continue;
    std::map<std::string, int32_t> uses;
    for (Record::Value& value : record.values) {
      const std::string column(trim(escaped_value(value.column, tokenizer)));
      const int32_t use = ++uses[column];
      value.key = &value == &record.name() ? record.label : fmt::format("{} {}", record.label, column);
      if (use > 1) value.key += fmt::format(" {}", use);
      // A column may be called as another's second value is.
      for (auto held = fills_.find(value.key); held != fills_.end() && joined(held->second) != value.text;)
        held = fills_.find(value.key += '\'');
      fills_.try_emplace(value.key, value.words);
    }
  }
  for (const Document& document : facts_.documents) {
    if (document.label.empty()) continue;
    quotables_.emplace_back(document, tokenizer);
    if (document.title.origin.kind == Origin::kPassage && !document.title.text.empty())
      fills_.try_emplace(document.label, Words{document.title});
  }
  for (const auto& [words, label] : facts_.rare_values) {
    if (!label.empty()) fills_.try_emplace(label, words);
  }
}

std::pair<const References::Quotable*, std::string_view> References::quotation_in(
    std::string_view key) const {
  for (const Quotable& quotable : quotables_) {
    const std::string start = quotable.document.label + ": ";
    if (key.starts_with(start)) return {&quotable, key.substr(start.size())};
  }
  return {};
}

bool References::has_key_starting(std::string_view start) const {
  if (const auto next = fills_.lower_bound(start); next != fills_.end() && next->first.starts_with(start))
    return true;
  if (const auto [quoted, words] = quotation_in(start); quoted != nullptr) {
    const std::string_view text = quoted->text, written = words;
    return std::ranges::any_of(quoted->bytes,
                               [&](Span word) { return text.substr(word.begin).starts_with(written); });
  }
  return std::ranges::any_of(quotables_, [&](const Quotable& quotable) {
    return (quotable.document.label + ":").starts_with(start);
  });
}

std::optional<Words> References::resolve(std::string_view key) const {
  if (const auto fill = fills_.find(key); fill != fills_.end()) return fill->second;
  const auto [quoted, words] = quotation_in(key);
  if (quoted == nullptr || words.empty()) return std::nullopt;
  const std::vector<Span>& bytes = quoted->bytes;
  for (auto first = bytes.begin(); first != bytes.end(); ++first) {
    if (!std::string_view(quoted->text).substr(first->begin).starts_with(words)) continue;
    const auto last = std::ranges::find(first, bytes.end(), first->begin + count_of(words), &Span::end);
    const auto all = quoted->document.words.begin();
    if (last != bytes.end()) return Words(all + (first - bytes.begin()), all + (last - bytes.begin()) + 1);
  }
  return std::nullopt;
}

}  // namespace polymath::lm
