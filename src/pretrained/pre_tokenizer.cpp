#include "pretrained/pre_tokenizer.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/regex.h>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace polymath {
namespace {

constexpr const char* kGpt2Pattern =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

bool flag_of(const Json& step, std::string_view key, bool otherwise) {
  const auto flag = step.find(key);
  return flag ? flag->boolean() : otherwise;
}

[[noreturn]] void refuse_step(const Json& step) {
  step.refuse(fmt::format("this {} step is not supported; the tokenizer must be a byte-level BPE",
                          quote(step.at("type").string())));
}

}  // namespace

/// Each match becomes a piece, and so does what lies between two.
struct PreTokenizer::Pattern {
  std::unique_ptr<icu::RegexPattern> compiled;

  std::vector<std::string_view> split(const std::vector<std::string_view>& pieces) const {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::RegexMatcher> matcher(compiled->matcher(status));
    matcher->setStackLimit(0, status);
    const icu::LocalUTextPointer input(utext_openUTF8(nullptr, "", 0, &status));
    std::vector<std::string_view> parts;
    for (const std::string_view piece : pieces) {
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it gets the size too
      matcher->reset(utext_openUTF8(input.getAlias(), piece.data(), std::ssize(piece), &status));
      size_t done = 0;
      const auto cut_at = [&](size_t end) {
        if (end > done) parts.push_back(piece.substr(done, end - done));
        done = end;
      };
      while (matcher->find(status) != 0) {
        cut_at(matcher->start64(status));
        cut_at(matcher->end64(status));
      }
      cut_at(piece.size());
    }
    if (U_FAILURE(status) != 0) fail("cannot split a text into words: {}", u_errorName(status));
    return parts;
  }
};

PreTokenizer::PreTokenizer(const Json& tokenizer) {
  if (const auto normalizer = tokenizer.find("normalizer")) {
    const auto steps = normalizer->find("normalizers");
    for (const Json& step : steps ? steps->items() : std::vector{*normalizer}) {
      if (step.at("type").string() != "NFC") refuse_step(step);
      composes_ = true;
    }
  }
  if (const auto steps = tokenizer.find("pre_tokenizer")) add_step(*steps);
  if (!is_byte_level_) tokenizer.refuse("the tokenizer is not supported: it must be a byte-level BPE");
}

void PreTokenizer::add_step(const Json& step) {
  const std::string& type = step.at("type").string();
  if (is_byte_level_) refuse_step(step);  // it would work on the bytes' spellings
  if (type == "Sequence") {
    for (const Json& inner : step.at("pretokenizers").items()) add_step(inner);
  } else if (type == "Digits") {
    add_pattern(flag_of(step, "individual_digits", false) ? R"(\p{N})" : R"(\p{N}+)", step);
  } else if (type == "Split" && step.at("behavior").string() == "Isolated" &&
             !flag_of(step, "invert", false)) {
    add_pattern(step.at("pattern").at("Regex").string(), step);
  } else if (type == "ByteLevel" && !flag_of(step, "add_prefix_space", true)) {
    if (flag_of(step, "use_regex", true)) add_pattern(kGpt2Pattern, step);
    is_byte_level_ = true;
  } else {
    refuse_step(step);
  }
}

void PreTokenizer::add_pattern(std::string pattern, const Json& source) {
  // ICU's own \s lacks the vertical tab and the next-line character.
  boost::replace_all(pattern, R"(\s)", R"(\p{White_Space})");
  boost::replace_all(pattern, R"(\S)", R"(\P{White_Space})");
  UErrorCode status = U_ZERO_ERROR;
  std::unique_ptr<icu::RegexPattern> compiled(
      icu::RegexPattern::compile(icu::UnicodeString::fromUTF8(pattern), 0, status));
  if (U_FAILURE(status) != 0) source.refuse(fmt::format("cannot use its pattern: {}", u_errorName(status)));
  patterns_.push_back(std::make_shared<const Pattern>(Pattern{std::move(compiled)}));
}

std::string PreTokenizer::normalize(std::string_view text) const {
  if (!composes_) return std::string(text);
  std::string composed;
  icu::StringByteSink sink(&composed);
  UErrorCode status = U_ZERO_ERROR;
  icu::Normalizer2::getNFCInstance(status)->normalizeUTF8(0, text, sink, nullptr, status);
  return composed;
}

std::vector<std::string_view> PreTokenizer::split(std::string_view text) const {
  std::vector<std::string_view> pieces = {text};
  for (const auto& pattern : patterns_) pieces = pattern->split(pieces);
  return pieces;
}

}  // namespace polymath
