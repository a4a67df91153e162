#include "lookup/lookup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace polymath::lookup {
namespace {

constexpr auto kVerbs = std::to_array<std::string_view>({"show", "about", "list", "count", "lowest",
                                                         "highest", "total", "average", "difference", "check",
                                                         "read", "greet", "thank", "leave", "talk", "pass"});
constexpr auto kSigns = std::to_array<std::string_view>({"", "=", "!=", "<", "<=", ">", ">="});
constexpr auto kMarks = std::to_array<std::string_view>({"&", "+", "|", ";", "@"});
constexpr size_t kMostSteps = 3;

bool is_symbol(std::string_view word) {
  return std::ranges::count(kSigns, word) + std::ranges::count(kMarks, word) > 0;
}

/// Recursive descent over words. A text that is cut short fails at its end, and is then a beginning.
class Parser {
 public:
  Parser(std::string_view text, const Wordlist& allowed, bool may_go_on)
      : words_(split_on_blanks(text)), allowed_(allowed), may_go_on_(may_go_on) {}

  std::optional<Lookup> parse() {
    Lookup lookup;
    do {
      if (lookup.size() == kMostSteps) is_wrong_ = true;
      if (is_wrong_ || !step(lookup.emplace_back())) return std::nullopt;
    } while (take(";"));
    return at_end() ? std::optional(lookup) : std::nullopt;
  }

  bool has_only_run_out() const { return at_end() && !is_wrong_; }

 private:
  bool at_end() const { return next_ == words_.size(); }
  bool at_phrase() const { return !at_end() && !is_symbol(words_[next_]); }

  bool take(std::string_view symbol) {
    const bool is_next = !at_end() && words_[next_] == symbol;
    next_ += is_next ? 1 : 0;
    return is_next;
  }

  std::string phrase() {
    std::string text;
    while (at_phrase()) (text += text.empty() ? "" : " ") += words_[next_++];
    return text;
  }

  /// Of the phrase that was just taken.
  bool require(const std::string& text, bool may_be_column, bool may_be_value) {
    if (text.empty()) return false;
    const bool is_whole = !may_go_on_ || !at_end();
    is_wrong_ = !(may_be_column && allowed_.is_column(text, is_whole)) &&
                !(may_be_value && allowed_.is_value(text, is_whole));
    return !is_wrong_;
  }

  bool clause(Clause& clause, bool is_asked, bool needs_sign) {
    const std::string first = phrase();
    const bool stands_alone =
        at_end() || words_[next_] == "&" || words_[next_] == "+" || words_[next_] == ";";
    const bool is_value = !is_asked && stands_alone;
    (is_value ? clause.value : clause.column) = first;
    if (is_value) return require(first, may_go_on_ && at_end(), true);
    if (!require(first, true, false)) return false;
    if (take("@")) {
      clause.link = phrase();
      if (!require(clause.link, true, false)) return false;
    }
    if (!needs_sign) return true;
    const auto* sign = std::ranges::find_if(kSigns, [&](std::string_view each) { return take(each); });
    if (sign == kSigns.end()) return false;
    clause.sign = static_cast<Sign>(sign - kSigns.begin());
    return require(clause.value = phrase(), false, true);
  }

  bool clauses(Clauses& all, bool is_asked, bool needs_sign) {
    do {
      if (!clause(all.emplace_back(), is_asked, needs_sign)) return false;
    } while (take("&"));
    return true;
  }

  bool step(Step& step) {
    if (at_end()) return false;
    const bool may_be_cut = may_go_on_ && next_ + 1 == words_.size();
    const auto* verb = std::ranges::find_if(kVerbs, [&](std::string_view each) {
      return may_be_cut ? each.starts_with(words_[next_]) : each == words_[next_];
    });
    if (verb == kVerbs.end()) return false;
    ++next_;
    step.verb = static_cast<Verb>(verb - kVerbs.begin());
    if (step.verb > Verb::kRead) return true;
    const bool takes_none = step.verb == Verb::kAbout || step.verb == Verb::kList || step.verb == Verb::kRead;
    if (!takes_none && (at_phrase() || step.verb != Verb::kCount) &&
        !clauses(step.asked, true, step.verb == Verb::kCheck))
      return false;
    for (bool has_more = take("|"); has_more; has_more = take("+")) {
      if (!clauses(step.subjects.emplace_back(), false, true)) return false;
    }
    return true;
  }

  std::vector<std::string_view> words_;
  const Wordlist& allowed_;
  bool may_go_on_;
  size_t next_ = 0;
  bool is_wrong_ = false;
};

}  // namespace

std::string to_text(const Clauses& clauses) {
  std::string text;
  for (const auto& [column, link, sign, value] : clauses) {
    text += (text.empty() ? "" : " & ") + column + (link.empty() ? "" : " @ " + link);
    text += sign == Sign::kNone ? value : fmt::format(" {} {}", kSigns.at(static_cast<size_t>(sign)), value);
  }
  return text;
}

std::string to_text(const std::vector<Clauses>& subjects) {
  std::string text;
  for (const Clauses& clauses : subjects) text += (text.empty() ? "" : " + ") + to_text(clauses);
  return text;
}

std::string to_text(const Lookup& lookup) {
  std::string text;
  for (const auto& [verb, asked, subjects] : lookup) {
    (text += text.empty() ? "" : " ; ") += kVerbs.at(static_cast<size_t>(verb));
    if (!asked.empty()) text += " " + to_text(asked);
    if (!subjects.empty()) text += " | " + to_text(subjects);
  }
  return text;
}

std::optional<Lookup> parse_lookup(std::string_view text, const Wordlist& words) {
  return Parser(text, words, /*may_go_on=*/false).parse();
}

Lookup lookup_of(std::string_view text) {
  if (auto lookup = parse_lookup(text)) return std::move(*lookup);
  fail("{} is no lookup", quote(text));
}

bool begins_lookup(std::string_view text, const Wordlist& words) {
  Parser parser(text, words, /*may_go_on=*/true);
  return parser.parse() || parser.has_only_run_out();
}

}  // namespace polymath::lookup
