#include "decoding/consensus.hpp"

#include <cmath>

#include "common/hash.hpp"
#include "common/text.hpp"
#include "models/model.hpp"
#include "tests/support.hpp"
#include "text/vocabulary.hpp"

namespace polymath {
namespace {

/// Gives the same probabilities at every step.
class Unigrams : public Decoder {
 public:
  explicit Unigrams(std::vector<double> probabilities) : probabilities_(std::move(probabilities)) {}

  Tensor advance(const std::vector<int64_t>& parents, const std::vector<int64_t>& /*words*/) override {
    const Tensor row = at::empty({std::ssize(probabilities_)});
    std::ranges::copy(probabilities_, ops::floats(row));
    return row.log().repeat({std::ssize(parents), 1});
  }
  SpecialTokens special_tokens() const override { return special; }
  OutputToken token(int64_t /*row*/, int64_t word) const override { return {std::to_string(word)}; }

  SpecialTokens special{.start = kBegin, .stop = {kEnd}, .banned = {kPad, kBegin}, .unknown = kUnknown};

 private:
  std::vector<double> probabilities_;
};

TEST(Search, TakesItsSpecialTokensFromTheModel) {
  Unigrams decoder({0.2, 0.05, 0.05, 0.1, 0.35, 0.25});
  decoder.special = {.start = 1, .stop = {2, 5}, .banned = {4}};
  for (const int64_t draws : {0, 1}) {
    const Hypothesis found =
        search(decoder, 1, {.draws = draws, .temperature = 0.01, .max_words = 9, .min_words = 2}).front();
    EXPECT_THAT(found.ids, ElementsAre(0, 0));
    EXPECT_TRUE(found.stopped);
    EXPECT_FALSE(search(decoder, 1, {.draws = draws, .max_words = 2, .min_words = 2}).front().stopped);
  }
}

TEST(Draws, FollowTheProbabilitiesToWithinOneAndNoneIsLost) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    std::vector<double> weights(kSpecialWords + 1 + random.below(9));
    double total = 0;
    for (size_t word = kEnd; word < weights.size(); ++word) total += weights[word] = random.uniform();
    weights[kUnknown] = 1;
    Unigrams decoder(weights);
    const SearchSettings settings{
        .draws = 1 + random.below(200), .temperature = 1, .max_words = 1 + random.below(5)};
    for (const std::vector<SampledAnswer>& answers : draw_answers(decoder, 2, settings)) {
      std::vector<double> firsts(weights.size());
      int64_t all = 0;
      for (const auto& [hypothesis, times] : answers) {
        firsts[hypothesis.ids.empty() ? int64_t{kEnd} : hypothesis.ids.front()] += static_cast<double>(times);
        all += times;
        EXPECT_LE(std::ssize(hypothesis.ids), settings.max_words);
        EXPECT_THAT(hypothesis.ids, testing::Each(testing::Ge(kSpecialWords)));
      }
      EXPECT_EQ(all, settings.draws);
      for (size_t word = kEnd; word < weights.size(); ++word)
        EXPECT_NEAR(firsts[word], static_cast<double>(settings.draws) * weights[word] / total, 1);
    }
  }
}

SampledAnswer sampled(std::string_view text, int64_t times) {
  SampledAnswer answer{{}, times};
  for (const std::string_view word : split_on_blanks(text))
    answer.hypothesis.tokens.push_back({std::string(word)});
  return answer;
}

TEST(Consensus, IsWhatMostDrawsResembleRatherThanTheCommonest) {
  const std::vector answers = {sampled("no idea", 3), sampled("it costs ten pounds today", 2),
                               sampled("it costs ten pounds", 2), sampled("well it costs ten pounds", 2),
                               sampled("", 1)};
  EXPECT_EQ(&consensus_of(answers), &answers[2].hypothesis);
}

TEST(Consensus, IsTheAnswerThatTheModelIsSureOf) {
  const std::vector answers = {sampled("yes it is so", 1), sampled("yes", 30), sampled("yes it is", 1)};
  EXPECT_EQ(&consensus_of(answers), &answers[1].hypothesis);
}

}  // namespace
}  // namespace polymath
