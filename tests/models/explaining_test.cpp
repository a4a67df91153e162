// What every model says of its own answers: citations, gates and heat maps.
#include <map>
#include <numeric>

#include "configuration/configuration.hpp"
#include "inference/passes.hpp"
#include "models/model.hpp"
#include "samples/lexicon_builder.hpp"
#include "tests/models/variants.hpp"
#include "tests/random_dialogues.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

/// What each source that a turn may cite holds, counted from the input as docs/data.md says.
class Sources {
 public:
  Sources(const Dialogue& dialogue, int64_t turn) {
    add(dialogue.knowledge);
    for (int64_t earlier = 0; earlier < turn; ++earlier) {
      passages_[fmt::format("turns[{}]", earlier)].push_back(dialogue.turns[earlier].text);
      add(dialogue.turns[earlier].knowledge);
    }
  }

  bool holds(const std::string& source, const std::string& token) {
    return std::ranges::count(values_[source], token) > 0 ||
           std::ranges::any_of(passages_[source], [&](const std::string& text) {
             return has_token(text, token, source.starts_with("turns"));
           });
  }

 private:
  void add(const Knowledge& knowledge) {
    for (const auto& [head, relation, tail] : knowledge.triples)
      values_[fmt::format("triples[{}]", triples_++)] = {head, tail};
    for (const auto& [title, paragraph] : knowledge.texts) passages_["texts." + title].push_back(paragraph);
    for (const auto& [title, attributes] : knowledge.infoboxes) {
      for (const auto& [key, values] : attributes)
        std::ranges::copy(values, std::back_inserter(passages_[fmt::format("infoboxes.{}.{}", title, key)]));
    }
    for (const auto& [name, rows] : knowledge.tables) {
      for (const Row& row : rows) {
        const int64_t number = rows_[name]++;
        for (const auto& [column, values] : row)
          values_[fmt::format("tables.{}[{}].{}", name, number, column)] = values;
      }
    }
  }

  std::map<std::string, Words> values_;  ///< copied whole
  std::map<std::string, Words> passages_;
  int64_t triples_ = 0;
  std::map<std::string, int64_t> rows_;
};

class Explaining : public testing::TestWithParam<Variant> {
 protected:
  Explaining() {
    RandomDialogues source(2);
    LexiconBuilder builder({}, {.words = 6});
    std::string lines;
    while (dialogues.size() < 16) {
      lines += format_dialogue(dialogues.emplace_back(source.next())) + "\n";
      builder.add(encoded(dialogues.back()));
    }
    lexicon = builder.finish();
    data = select(encode_dataset(scratch.write("dialogues.jsonl", lines), {}), {});
    model = build_model(GetParam().toml, lexicon);
    model->parameters().values().mul_(2);  // so that the answers differ
  }

  const at::NoGradGuard no_gradient;
  Scratch scratch;
  std::vector<Dialogue> dialogues;
  Lexicon lexicon;
  Selection data;
  const std::vector<int64_t>& numbers = data.samples;
  std::shared_ptr<Model> model;
};

TEST_P(Explaining, EachTokenIsInTheVocabularyOrInTheSourceThatItCites) {
  World world;
  int64_t copied = 0;
  for (const auto& [beam, draws] : {std::pair(1, 0), {3, 0}, {1, 3}}) {
    // The penalty soon uses the vocabulary up, so that even an untrained model turns to copying.
    const SearchSettings settings{
        .beam = beam, .draws = draws, .max_words = 12, .min_words = 12, .repeat_penalty = 100};
    const Assistant assistant(*model, settings);
    for (const std::string& line : Pass{world, assistant, data}.answer()) {
      const JsonDocument json(line, "an answer");
      const Json answer = json.root();
      Sources input(dialogues.at(std::stoul(answer.at("id").string())), answer.at("turn").integer());
      const std::vector<Json> tokens = answer.at("tokens").items();
      const std::vector<Json> sources = answer.at("sources").items();
      ASSERT_EQ(tokens.size(), sources.size());
      for (size_t index = 0; index < tokens.size(); ++index) {
        const std::string& token = tokens[index].string();
        const std::string& source = sources[index].string();
        copied += source == "vocabulary" ? 0 : 1;
        ASSERT_TRUE(source == "vocabulary" ? lexicon.words.id(token) >= kSpecialWords
                                           : input.holds(source, token))
            << token << " is not in " << source << ": " << line;
      }
    }
  }
  const bool copies =
      GetParam().name != "mske_base" && GetParam().name != "mske_no_multi_reference_generation";
  EXPECT_EQ(copied > std::ssize(numbers), copies) << copied;
}

TEST_P(Explaining, GatesShareOutTheNextWordsProbability) {
  const auto batch = model->collate(data.dataset->read_contexts(numbers));
  const auto decoder = model->start_decoding(*batch);
  const std::vector<int64_t> reversed(numbers.rbegin(), numbers.rend());
  decoder->advance(reversed, std::vector<int64_t>(numbers.size(), kBegin));
  const Tensor next =
      decoder->advance(numbers, std::vector<int64_t>(numbers.size(), kSpecialWords)).exp().contiguous();
  for (const int64_t row : numbers) {
    const Gates gates = decoder->gates(row).value_or(Gates());
    EXPECT_NEAR(std::reduce(gates.begin(), gates.end()), 1, 1e-4);
    // A word outside the vocabulary owes all its probability to the other gates.
    float copied = 0;
    for (int64_t word = kSpecialWords; word < next.size(1); ++word) {
      const float probability = ops::floats(next)[row * next.size(1) + word];
      if (probability < 1e-6) continue;
      const OutputToken said = decoder->token(row, word);
      EXPECT_GT(gates[said.origin.kind], 0);
      if (lexicon.words.id(said.text) == kUnknown) copied += probability;
    }
    EXPECT_LE(copied, 1 - gates[Origin::kVocabulary] + 1e-4);

    const Context& context = batch->contexts[reversed[row]];
    for (const auto& [kind, size] : {std::pair(Origin::kTriple, context.triples.size()),
                                     {Origin::kPassage, context.passages.size()},
                                     {Origin::kField, context.fields.size()},
                                     {Origin::kCell, context.cells.size()}})
      EXPECT_TRUE(size > 0 || gates[kind] < 1e-6) << "a gate is open to nothing";
  }
}

TEST_P(Explaining, HeatMapsHaveAWeightForEachRowAndColumn) {
  for (const Sample& sample : data.dataset->read(numbers)) {
    for (const HeatMap& map : model->heat_maps(sample)) {
      EXPECT_EQ(map.weights.size(), map.rows.size() * map.columns.size()) << map.title;
      EXPECT_THAT(map.weights, testing::Each(testing::AllOf(testing::Ge(0), testing::Le(1.0001))))
          << map.title;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Explaining, testing::ValuesIn(variants()), testing::PrintToStringParamName());

TEST(KokHanHeatMaps, AreTheAttentionAlongEachKindOfEdge) {
  const Sample sample = sample_of(dialogue_of(R"({"id": "1",
      "turns": [{"speaker": "user", "text": "near Fort or Elm"}, {"speaker": "system", "text": "Ash"}],
      "knowledge": {"tables": {"inns": [{"name": "Ash", "near": "Fort"}, {"name": "Elm"}], "sights": [{"name": "Fort"}]}}})"));
  const Lexicon lexicon{.tables = Vocabulary({"sights", "inns"})};
  const at::NoGradGuard no_gradient;
  const auto maps = build_model(kKokHan, lexicon)->heat_maps(sample);
  ASSERT_EQ(maps.size(), 3U);
  using testing::_, testing::ElementsAre;

  // Each of the two words has half of the history's attention, and Elm has one cell to give it to.
  EXPECT_THAT(maps[0].rows, ElementsAre("Ash · near: Fort", "Elm", "Fort"));
  ASSERT_THAT(maps[0].weights, ElementsAre(_, 0.5, _));
  EXPECT_NEAR(maps[0].weights[0] + maps[0].weights[2], 0.5, 1e-6);

  EXPECT_THAT(maps[1].columns, ElementsAre("inns", "sights"));
  EXPECT_THAT(maps[1].weights, ElementsAre(0, 1, 1, 0));

  EXPECT_THAT(maps[2].rows, ElementsAre("Ash", "Ash · near: Fort", "Elm", "Fort"));
  ASSERT_THAT(maps[2].weights, ElementsAre(_, 0, _, 0, _, 0, 0, 1));
  EXPECT_NEAR(maps[2].weights[0] + maps[2].weights[2] + maps[2].weights[4], 1, 1e-6);
}

}  // namespace
}  // namespace polymath
