#include "decoding/consensus.hpp"

#include <cmath>

#include "common/hash.hpp"
#include "common/text.hpp"
#include "corpus/vocabulary.hpp"
#include "models/model.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

/// Gives the same probabilities at every step.
class Unigrams final : public Decoder {
 public:
  explicit Unigrams(std::vector<double> probabilities) : probabilities_(std::move(probabilities)) {}

  Tensor advance(const std::vector<int64_t>& parents, const std::vector<int64_t>& /*words*/) override {
    const Tensor row = at::empty({std::ssize(probabilities_)});
    std::ranges::copy(probabilities_, ops::floats(row));
    return row.log().repeat({std::ssize(parents), 1});
  }
  Said say(int64_t /*row*/, int64_t word) const override { return {std::to_string(word)}; }
  Gates gates(int64_t /*row*/) const override { return {1}; }

 private:
  std::vector<double> probabilities_;
};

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
    for (const std::vector<Drawn>& answers : draw_answers(decoder, 2, settings)) {
      std::vector<double> firsts(weights.size());
      int64_t all = 0;
      for (const auto& [hypothesis, times] : answers) {
        firsts[hypothesis.words.empty() ? int64_t{kEnd} : hypothesis.words.front()] +=
            static_cast<double>(times);
        all += times;
        EXPECT_LE(std::ssize(hypothesis.words), settings.max_words);
        EXPECT_THAT(hypothesis.words, testing::Each(testing::Ge(kSpecialWords)));
      }
      EXPECT_EQ(all, settings.draws);
      for (size_t word = kEnd; word < weights.size(); ++word)
        EXPECT_NEAR(firsts[word], static_cast<double>(settings.draws) * weights[word] / total, 1);
    }
  }
}

Drawn drawn(std::string_view text, int64_t times) {
  Drawn answer{{}, times};
  for (const std::string_view word : split_on_blanks(text))
    answer.hypothesis.said.push_back({std::string(word)});
  return answer;
}

TEST(Consensus, IsWhatMostDrawsResembleRatherThanTheCommonest) {
  const std::vector answers = {drawn("no idea", 3), drawn("it costs ten pounds today", 2),
                               drawn("it costs ten pounds", 2), drawn("well it costs ten pounds", 2),
                               drawn("", 1)};
  EXPECT_EQ(&consensus_of(answers), &answers[2].hypothesis);
}

TEST(Consensus, IsTheAnswerThatTheModelIsSureOf) {
  const std::vector answers = {drawn("yes it is so", 1), drawn("yes", 30), drawn("yes it is", 1)};
  EXPECT_EQ(&consensus_of(answers), &answers[1].hypothesis);
}

}  // namespace
}  // namespace polymath
