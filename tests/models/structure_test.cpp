// The parts of the models that need no tensors.
#include <cmath>
#include <set>

#include "common/hash.hpp"
#include "models/kokhan/graph.hpp"
#include "models/pretraining.hpp"
#include "samples/answer.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

using Links = std::set<std::pair<int32_t, int32_t>>;

void expect_links(const std::vector<Edge>& edges, const Links& links) {
  std::vector<Edge> expected;
  for (const auto& [one, other] : links) expected.insert(expected.end(), {{one, other}, {other, one}});
  EXPECT_THAT(edges, testing::UnorderedElementsAreArray(expected));
}

TEST(Graph, HasExactlyTheNodesAndEdgesOfTheRules) {
  const auto [context, response] = sample_of(dialogue_of(R"({"id": "1",
      "turns": [{"speaker": "user", "text": "near Fort please"}, {"speaker": "system", "text": "Ash"}],
      "knowledge": {"tables": {"inns": [{"name": "Ash", "price": null, "near": ["Fort", "Pier"]}, {"name": "Elm", "price": 5}],
                               "sights": [{"name": "Fort", "price": 5}]}}})"));
  const kokhan::Symbols symbols(
      {.words = Vocabulary({"near", "Ash", "5"}),
       .tables = Vocabulary({"inns"}),
       .tags = Vocabulary({"@inns.name", "@inns.near", "@inns.price", "@sights.name"})});
  const kokhan::Graph graph(context, symbols, 100);

  std::vector<std::string> values;
  values.reserve(graph.nodes.size());
  for (const auto& node : graph.nodes)
    values.emplace_back(node.value == kokhan::Graph::kNoValue ? "" : context.spelling(node.value));
  //                                       0   1       2   3   4   5      6       7       8      9    10 11
  ASSERT_THAT(values,
              testing::ElementsAre("", "Fort", "", "", "", "Ash", "Fort", "Pier", "Elm", "5", "Fort", "5"));
  expect_links(
      graph.edges[kokhan::kIntraKb],
      {{5, 6}, {5, 7}, {6, 7}, {8, 9}, {10, 11}, {3, 5}, {3, 6}, {3, 7}, {3, 8}, {3, 9}, {4, 10}, {4, 11}});
  expect_links(graph.edges[kokhan::kInterKb], {{3, 4}});
  expect_links(graph.edges[kokhan::kDialogueKb], {{1, 6}, {1, 10}});

  EXPECT_THAT(graph.nodes[0].symbols, testing::ElementsAre(symbols.word("near"), symbols.speaker(Role::kUser),
                                                           symbols.turn(0), symbols.position(0)));
  EXPECT_EQ(graph.nodes[3].symbols[0], symbols.table("inns"));
  EXPECT_THAT(graph.nodes[7].symbols,
              testing::ElementsAre(symbols.word("Ash"), symbols.tag("@inns.near"), kUnknown, kPad));
  EXPECT_EQ(graph.nodes[9].table, 0);
  EXPECT_EQ(graph.nodes[11].table, kokhan::Graph::kUnseenTable);
  EXPECT_EQ(source_of(graph.nodes[9].origin, context), "tables.inns[1].price");
  EXPECT_EQ(graph.tags[graph.nodes[6].value], symbols.tag("@sights.name"));
}

TEST(TransE, HeadPlusRelationEndsUpNearestItsTail) {
  constexpr int32_t kPairs = 20;
  constexpr int64_t kWidth = 16;
  std::vector<TripleIds> triples(kPairs);
  for (int32_t pair = 0; pair < kPairs; ++pair)
    triples[pair] = {kSpecialWords + pair, pair % 2, kSpecialWords + kPairs + pair};
  std::vector<float> entity_values((kSpecialWords + 2 * kPairs) * kWidth);
  std::vector<float> relation_values(2 * kWidth);
  Random random(1);
  for (float& value : entity_values) value = static_cast<float>(0.1 * random.normal());
  const EmbeddingRows entities{entity_values, kWidth};
  const EmbeddingRows relations{relation_values, kWidth};
  train_transe(triples, entities, relations, 500, 1);

  for (const auto& [head, relation, tail] : triples) {
    std::pair<float, int32_t> nearest{1e9F, 0};
    for (int32_t entity = kSpecialWords; entity < kSpecialWords + 2 * kPairs; ++entity) {
      float distance = 0;
      for (int64_t i = 0; i < kWidth; ++i)
        distance += std::pow(entities[head][i] + relations[relation][i] - entities[entity][i], 2.0F);
      nearest = std::min(nearest, {distance, entity});
    }
    EXPECT_EQ(nearest.second, tail);
  }
}

}  // namespace
}  // namespace polymath
