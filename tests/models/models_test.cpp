// What must hold of every model and every ablation.
#include <ranges>
#include <set>

#include "configuration/configuration.hpp"
#include "models/model.hpp"
#include "samples/lexicon_builder.hpp"
#include "tests/models/variants.hpp"
#include "tests/random_dialogues.hpp"
#include "tests/runtime.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

class AnyModel : public testing::TestWithParam<Variant> {
 protected:
  AnyModel() {
    RandomDialogues source(1);
    LexiconBuilder builder({}, {.words = 12});
    for (int64_t number = 0; number < 24; ++number) {
      dialogues.push_back(source.next());
      builder.add(encoded(dialogues.back()));
      samples.emplace_back(sample_of(dialogues.back(), -1)).context.sample = number;
    }
    lexicon = builder.finish();
    model = build(GetParam().toml);
  }

  std::shared_ptr<Model> build(const std::string& toml) const {
    auto built = build_model(toml, lexicon);
    built->parameters().values().mul_(1.5);  // so that inputs matter more than at the start of training
    return built;
  }

  static Tensor score(const Model& scorer, std::vector<Sample> some, std::optional<uint64_t> dropout = 5) {
    return scorer.log_probabilities(*scorer.collate_with_targets(std::move(some)), dropout);
  }

  /// Over two steps, since the second is the one that replays a graph on new inputs. Returns the largest
  /// difference.
  double expect_like_plain(const ops::Runtime& tested, double tolerance = 1e-4,
                           double gradient_tolerance = 1e-4) const {
    const auto run = [&](const ops::Runtime& runtime) {
      const UsingRuntime scope(runtime);
      const auto own = build(GetParam().toml);
      own->parameters().begin_step();
      std::vector<Tensor> scores;
      for (const uint64_t dropout : {5, 6})
        own->parameters().backward(scores.emplace_back(score(*own, samples, dropout)).mean());
      return std::pair(at::cat(scores).cpu(), own->parameters().gradients().cpu());
    };
    const auto [scores, gradient] = run(tested);
    const auto [plain_scores, plain_gradient] = run({.tuned = false});
    EXPECT_GT(plain_scores.min().item<double>(), -1000);
    EXPECT_TRUE(agrees(scores, plain_scores, tolerance));
    EXPECT_TRUE(gradients_agree(model->parameters(), gradient, plain_gradient, gradient_tolerance));
    EXPECT_LE(((gradient - plain_gradient).norm() / plain_gradient.norm()).item<double>(), tolerance);
    return (scores - plain_scores).abs().max().item<double>();
  }

  std::vector<Hypothesis> answer(const std::vector<Sample>& some, const SearchSettings& settings) const {
    const at::NoGradGuard no_gradient;
    std::vector<Context> contexts(some.size());
    std::ranges::transform(some, contexts.begin(), &Sample::context);
    return search(*model->start_decoding(*model->collate(contexts)), std::ssize(some), settings);
  }

  std::vector<Dialogue> dialogues;
  std::vector<Sample> samples;
  Lexicon lexicon;
  std::shared_ptr<Model> model;
};

std::string text_of(const Hypothesis& hypothesis, const Sample& sample) {
  std::string text;
  for (const OutputToken& word : hypothesis.tokens)
    text += fmt::format("{}({}) ", word.text, source_of(word.origin, sample.context));
  return text;
}

TEST_P(AnyModel, TunedAgreesWithPlainUnderDropout) { expect_like_plain(runtime_under_test()); }

TEST_P(AnyModel, PaddedLoopsForCudaGraphsAgreeWithPlain) {
  ops::Runtime runtime = runtime_under_test();
  runtime.graphs = true;
  expect_like_plain(runtime);
}

TEST_P(AnyModel, Bfloat16StaysNearPlain) {
  ops::Runtime runtime = runtime_under_test();
  runtime.bfloat16 = true;
  // Rounding flips a ReLU here and there, which can move one element of a small gradient by most of its size.
  // So only the whole gradient is close, but none may be missing or reversed.
  EXPECT_GT(expect_like_plain(runtime, 0.15, 0.9), 1e-4);
}

TEST_P(AnyModel, ASamplesLossAndGradientDoNotDependOnItsBatch) {
  ParameterSet& parameters = model->parameters();
  const Tensor together = score(*model, samples);
  parameters.backward(together.sum());
  const Tensor expected = parameters.gradients().clone();
  parameters.gradients().zero_();
  std::vector<Tensor> alone;
  for (const Sample& sample : samples) parameters.backward(alone.emplace_back(score(*model, {sample})).sum());
  EXPECT_TRUE(agrees(at::cat(alone), together));
  EXPECT_TRUE(gradients_agree(parameters, parameters.gradients(), expected, 1e-4));
  EXPECT_FALSE(agrees(score(*model, samples, 6), together));
}

TEST_P(AnyModel, AnAblationChangesTheResult) {
  const Variant& variant = GetParam();
  const std::vector<Variant> all = variants();
  const Variant& full =
      *std::ranges::find(all, variant.name.substr(0, variant.name.find('_')), &Variant::name);
  EXPECT_EQ(score(*model, samples).equal(score(*build(full.toml), samples)), variant.name == full.name);
}

TEST_P(AnyModel, AnAnswerDependsNeitherOnItsBatchNorOnItsGoldResponse) {
  for (const SearchSettings& settings : {SearchSettings{.beam = 3, .max_words = 6, .min_words = 2},
                                         SearchSettings{.draws = 4, .max_words = 4}}) {
    const auto together = answer(samples, settings);
    for (size_t index = 0; index < samples.size(); ++index) {
      Dialogue changed = dialogues[index];
      changed.turns.resize(samples[index].context.turn());
      changed.turns.push_back({.text = "quite another response"});
      const Sample sample = sample_of(changed, -1);
      EXPECT_EQ(text_of(answer({sample}, settings).front(), sample),
                text_of(together[index], samples[index]));
    }
  }
}

TEST_P(AnyModel, ABeamOfOneIsGreedyAndProbabilitiesSumToOne) {
  const at::NoGradGuard no_gradient;
  const auto found = answer(samples, {.max_words = 5, .allow_unknown = true});
  for (size_t index = 0; index < samples.size(); ++index) {
    const auto batch = model->collate({samples[index].context});
    const auto decoder = model->start_decoding(*batch);
    std::vector<int64_t> words;
    while (words.size() < 5) {
      const Tensor next = decoder->advance({0}, {words.empty() ? int64_t{kBegin} : words.back()})[0].exp();
      ASSERT_NEAR(next.sum().item<double>(), 1, 1e-5);
      next[kPad] = next[kBegin] = 0;
      const auto best = (next * (1 + kTie) >= next.max()).nonzero()[0].item<int64_t>();
      if (best == kEnd) break;
      words.push_back(best);
    }
    EXPECT_EQ(found[index].ids, words);
  }
}

TEST_P(AnyModel, AWideBeamFindsWhatExhaustiveSearchFinds) {
  const at::NoGradGuard no_gradient;
  const auto batch = model->collate({samples[3].context});
  std::pair<double, std::vector<int64_t>> best{-1e30, {}};
  const std::function<void(std::vector<int64_t>, double)> explore = [&](std::vector<int64_t> words,
                                                                        double sum) {
    const auto decoder = model->start_decoding(*batch);
    Tensor next = decoder->advance({0}, {kBegin});
    for (const int64_t word : words) next = decoder->advance({0}, {word});
    const auto mean = [&](int64_t word) {
      return (sum + ops::floats(next)[word]) / static_cast<double>(words.size() + 1);
    };
    best = std::max(best, {mean(kEnd), words});
    for (int64_t word = kSpecialWords; word < next.size(1); ++word) {
      if (!std::isfinite(mean(word))) continue;
      std::vector<int64_t> longer = words;
      longer.push_back(word);
      if (longer.size() == 3) {
        best = std::max(best, {mean(word), longer});
      } else {
        explore(longer, sum + ops::floats(next)[word]);
      }
    }
  };
  explore({}, 0);
  const Hypothesis found = answer({samples[3]}, {.beam = 100'000, .max_words = 3}).front();
  EXPECT_EQ(found.ids, best.second);
  EXPECT_NEAR(found.score, best.first, 1e-5);
}

TEST_P(AnyModel, SearchKeepsToItsLimitsAndCitesWhatItCopies) {
  const auto found = answer(samples, {.beam = 2, .max_words = 5, .min_words = 4, .repeat_penalty = 1e6});
  for (size_t index = 0; index < samples.size(); ++index) {
    const Hypothesis& hypothesis = found[index];
    EXPECT_THAT(hypothesis.ids.size(), testing::AnyOf(4U, 5U));
    EXPECT_EQ(std::set(hypothesis.ids.begin(), hypothesis.ids.end()).size(), hypothesis.ids.size());
    for (const auto& [text, origin, gap] : hypothesis.tokens) {
      EXPECT_TRUE(origin.kind == Origin::kVocabulary ? lexicon.words.id(text) != kUnknown
                                                     : has_token(evidence_of(origin, samples[index].context),
                                                                 text, origin.kind == Origin::kTurn))
          << text << " is not in " << source_of(origin, samples[index].context);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, AnyModel, testing::ValuesIn(variants()), testing::PrintToStringParamName());

/// KoK-HAN searches over sketches, so its scores are of another thing.
class WordByWord : public AnyModel {};

TEST_P(WordByWord, SearchAndTrainingGiveAResponseTheSameProbability) {
  const SearchSettings settings{.beam = 2, .max_words = 4, .min_words = 4, .length_average = false};
  for (Sample sample : samples) {
    const Hypothesis found = answer({sample}, settings).front();
    sample.response = {};
    for (const OutputToken& token : found.tokens) {
      const auto words = std::views::iota(0, sample.context.strings.size());
      const auto word =
          std::ranges::find(words, token.text, [&](Word each) { return sample.context.spelling(each); });
      sample.response.tokens.push_back({token.text, word != words.end() ? *word : kNoWord});
    }
    EXPECT_NEAR(score(*model, {sample}, std::nullopt).narrow(0, 0, 4).sum().item<double>(), found.score,
                1e-4);
  }
}

INSTANTIATE_TEST_SUITE_P(, WordByWord, testing::Values(variants()[0], variants()[2]),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace polymath
