#include "samples/detokenizer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "samples/lexicon_builder.hpp"
#include "tests/contexts.hpp"

namespace polymath {
namespace {

/// By way of JSON, as a run has it.
Lexicon lexicon_of(const Strings& responses, TokenizerKind kind = TokenizerKind::kIcu) {
  LexiconBuilder builder({kind}, {});
  for (const std::string& response : responses) builder.add(encoded(talk({"", response}), {kind}));
  return Lexicon::from_json(builder.finish().to_json(), "lexicon");
}

/// Cuts a dialogue's first response, and joins it again.
std::string rejoined(const Lexicon& lexicon, const Dialogue& dialogue, Origin origin = {}) {
  const auto [context, response] = sample_of(dialogue, 0, {lexicon.tokenizer});
  std::vector<OutputToken> tokens;
  tokens.reserve(response.tokens.size());
  for (const auto& token : response.tokens) tokens.push_back({token.text, origin});
  const auto [text, bytes] = detokenize_words(tokens, context, lexicon);
  for (size_t index = 0; index < tokens.size(); ++index)
    EXPECT_EQ(slice(text, bytes.at(index)), tokens[index].text);
  return text;
}

TEST(Detokenizer, FollowsTheCorpusAndKeepsCopiedValuesAsWritten) {
  for (const auto& [corpus, value, answer] : std::vector<std::array<std::string, 3>>{
           {R"(Yes, it is "open" (mostly) at 9. Why?)", "AB-12 / x",
            R"(No, try "that" (AB-12 / x) now. Good?)"},
           {"是的，门票是10元，电话010-6200。", "1小时 - 2小时", "大概1小时 - 2小时，ＯＫ，票价20元。"},
           {"Write to us.", "1 Mill Lane\nAshford  AB1", "Write to 1 Mill Lane\nAshford  AB1."},
           {"yes , it is .", "z", "no , it is not ."}}) {
    EXPECT_EQ(rejoined(lexicon_of({corpus}), talk({"X", answer}, {.infoboxes = {{"X", {{"k", {value}}}}}}),
                       {Origin::kField}),
              answer);
  }
}

TEST(Detokenizer, RepeatsAnyFrequentResponseExactlyWhateverTheHistory) {
  for (const TokenizerKind kind : {TokenizerKind::kIcu, TokenizerKind::kWhitespace}) {
    RandomDialogues source(1);
    Strings distinct, corpus;
    for (int number = 0; number < 100; ++number) {
      distinct.push_back(fmt::format("{}{} n{}{}", number % 9 == 0 ? "\n" : "", source.phrase(1, 12), number,
                                     number % 7 == 0 ? " \n" : ""));
      corpus.insert(corpus.end(), 3 + number % 4, distinct.back());
      corpus.push_back(source.phrase(1, 12));
    }
    const Lexicon lexicon = lexicon_of(corpus, kind);
    for (const std::string& response : distinct) {
      Strings words;
      for (const auto& token : sample_of(talk({"", response}), 0, {kind}).response.tokens)
        words.push_back(token.text);
      ASSERT_EQ(
          rejoined(lexicon, talk({fmt::format("{}", fmt::join(words, " ")), response}), {Origin::kTurn}),
          response);
    }
  }
}

TEST(Detokenizer, KeepsATemplatesLayoutAroundValuesThatItNeverSaw) {
  const auto filled = [](std::string_view name, int number) {
    return fmt::format(
        "Your order:\n\n- {0}\n- code  {1}\nSee shop.example/{0}?id={1} at 9:30. Note: 2 days.", name,
        number);
  };
  Strings corpus(40, "Thanks: see you - bye. Why? It is 5.");
  for (int number = 0; number < 10; ++number)
    corpus.push_back(filled(fmt::format("Name{}x", number), 100 + number));
  EXPECT_EQ(rejoined(lexicon_of(corpus), talk({"", filled("Quillon", 4242)})), filled("Quillon", 4242));
}

}  // namespace
}  // namespace polymath
