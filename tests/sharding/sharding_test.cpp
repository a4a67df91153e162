#include <numeric>

#include "sharding/pack.hpp"
#include "sharding/pack_format.hpp"
#include "sharding/plan.hpp"
#include "sharding/prefetcher.hpp"
#include "tests/contexts.hpp"

namespace polymath {
namespace {

std::string bytes_of(const EncodedDialogue& dialogue) {
  std::string bytes;
  for_each_array(dialogue, [&](const char* name, const auto& rows) {
    bytes.append(name).append(reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof rows[0]);
  });
  return bytes;
}

class Packed : public testing::Test {
 protected:
  Packed() {
    RandomDialogues source(1);
    std::string lines;
    for (int count = 0; count < 200; ++count)
      lines += format_dialogue(dialogues.emplace_back(source.next())) + "\n";
    scratch.write("train.jsonl", lines);
    for (const char* name : {"valid.jsonl", "test.jsonl"})
      scratch.write(name, R"({"id": "x", "turns": [{"text": "held"}, {"text": "out"}]})");
    write_pack({.source = scratch.path(), .out = path, .vocabulary = {.min_dialogues = 1}});
  }

  Scratch scratch;
  Path path = scratch.path() / "pack.h5";
  std::vector<Dialogue> dialogues;
};

TEST_F(Packed, HoldsEachDialogueAsItWasEncoded) {
  const Pack pack(path);
  const auto train = pack.split("train");
  ASSERT_EQ(train->dialogues(), std::ssize(dialogues));
  size_t samples = 0;
  for (int64_t number = train->dialogues() - 1; number >= 0; --number) {
    ASSERT_EQ(bytes_of(*train->dialogue(number)), bytes_of(encoded(dialogues[number])));
    ASSERT_EQ(train->dialogue(number)->file, scratch.path() / "train.jsonl");
    ASSERT_EQ(train->dialogue(number)->line, number + 1);
    samples += train->dialogue(number)->retrievals.size();
  }
  EXPECT_EQ(train->entries().size(), samples);
  EXPECT_TRUE(train->oracle());
  EXPECT_FALSE(pack.split("test")->oracle());
  EXPECT_EQ(pack.lexicon().words.id("held"), kUnknown);
}

TEST_F(Packed, GivesBackWhatWasRetrievedFromSharedKnowledge) {
  const KnowledgeFiles files{
      .tables = {scratch.write("inns.csv", "name,price\nred,75\nbay inn,750\n北京,4.5\né,75\n")},
      .triples = {scratch.write("near.csv", "red,near,bay\n大学,in,北京\n")},
      .texts = {scratch.write("bay.txt", "The red inn."), scratch.write("inn.txt", "750 元")},
      .infoboxes = {scratch.write("boxes.json", R"({"Red": {"price": "75 元", "near": ["bay", "inn"]}})")}};
  write_pack({.source = scratch.path(), .out = path, .knowledge = files, .rows = {2, 3}});
  const Encoding encoding = sharing(read_store(files, {2, 3}));
  const Selection train = select(Pack(path).split("train"), {});
  for (const Context& context : train.dataset->read_contexts(train.samples)) {
    const IndexEntry& entry = train.dataset->entries()[context.sample];
    ASSERT_EQ(Seen(context), Seen(sample_of(dialogues[entry.dialogue], entry.index, encoding).context));
    ASSERT_EQ(entry.triples, context.triples.size());
    ASSERT_EQ(entry.cells, context.cells.size());
    ASSERT_EQ(entry.history_words + entry.passage_words, context.tokens.size());
  }
}

TEST_F(Packed, FingerprintFollowsTheContent) {
  const auto repack = [&](int64_t min_dialogues) {
    write_pack({.source = scratch.path(),
                .out = scratch.path() / "again.h5",
                .vocabulary = {.min_dialogues = min_dialogues}});
    return Pack(scratch.path() / "again.h5").fingerprint();
  };
  EXPECT_EQ(repack(1), Pack(path).fingerprint());
  EXPECT_NE(repack(2), Pack(path).fingerprint());
  scratch.write("test.jsonl", R"({"id": "x", "turns": [{"text": "held"}, {"text": "OUT"}]})");
  EXPECT_NE(repack(1), Pack(path).fingerprint());
}

TEST_F(Packed, AFlippedBitIsRefusedUnlessNothingReadsIt) {
  const auto content_of = [](const Path& file) {
    const Pack pack(file);
    const auto train = pack.split("train");
    std::string content = pack.lexicon().to_json();
    for (int64_t number = 0; number < train->dialogues(); ++number)
      content += bytes_of(*train->dialogue(number));
    return content;
  };
  const std::string whole = read_file(path, 1U << 30U);
  const std::string expected = content_of(path);
  Random random(2);
  int refused = 0;
  for (int round = 0; round < 150; ++round) {
    std::string damaged = whole;
    damaged[random.below(std::ssize(whole))] ^= 0x10;
    try {
      ASSERT_EQ(content_of(scratch.write("damaged.h5", damaged)), expected);
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), HasSubstr("damaged.h5: is damaged"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST_F(Packed, SelectionKeepsWholeDialoguesAndSharesNest) {
  const auto train = Pack(path).split("train");
  const auto two_tables = select_samples(*train, {.min_tables = 2, .max_tables = 2});
  for (const int64_t sample : two_tables)
    ASSERT_EQ(train->dialogue(train->entries()[sample].dialogue)->table_names(nullptr).size(), 2U);
  EXPECT_THAT(refusal_of([&] { select_samples(*train, {.min_tables = 3}); }),
              HasSubstr("data.min_tables = 3"));

  const auto all = select_samples(*train, {});
  const auto half = select_share(*train, all, 0.5, 7);
  EXPECT_EQ(std::ranges::count(half, 0, [&](int64_t sample) { return train->entries()[sample].index; }), 100);
  EXPECT_TRUE(std::ranges::includes(half, select_share(*train, all, 0.25, 7)));
  EXPECT_NE(half, select_share(*train, all, 0.5, 8));
  EXPECT_EQ(select_share(*train, all, 1, 7), all);
}

TEST(Plan, EachSampleComesOnceAnEpochAndRanksGetEvenWork) {
  Random random(3);
  const auto cost = [](int64_t sample) { return static_cast<double>(1 + mix(0, sample) % 10); };
  for (int round = 0; round < 200; ++round) {
    std::vector<int64_t> samples(1 + random.below(100));
    std::iota(samples.begin(), samples.end(), 0);
    const auto ranks = static_cast<int>(1 + random.below(7));
    const auto order = shuffle_epoch(samples, round, 1);
    std::vector<int64_t> seen;
    for (const auto step : cut_into_batches(order, 1 + random.below(20))) {
      std::vector<double> loads(ranks);
      for (int rank = 0; rank < ranks; ++rank) {
        for (const int64_t sample : deal_by_cost(step, cost, rank, ranks)) {
          seen.push_back(sample);
          loads[rank] += cost(sample);
        }
      }
      ASSERT_LE(std::ranges::max(loads) - std::ranges::min(loads), 10);
    }
    std::ranges::sort(seen);
    ASSERT_EQ(seen, samples);
  }
}

TEST(Plan, OrderFollowsSeedAndEpoch) {
  std::vector<int64_t> samples(50);
  std::iota(samples.begin(), samples.end(), 0);
  EXPECT_EQ(shuffle_epoch(samples, 1, 2), shuffle_epoch(samples, 1, 2));
  EXPECT_NE(shuffle_epoch(samples, 1, 2), shuffle_epoch(samples, 2, 1));
  EXPECT_NE(shuffle_epoch(samples, 1, 2), shuffle_epoch(samples, 1, 3));
}

TEST(Prefetcher, KeepsOrderPassesOnErrorsAndStopsEarly) {
  Prefetcher<int64_t> reader(5, 1'000'000'000, [](int64_t index) {
    if (index == 7) refuse("bad item");
    return index;
  });
  EXPECT_EQ(reader.next(), 5);
  EXPECT_EQ(reader.next(), 6);
  EXPECT_EQ(refusal_of([&] { reader.next(); }), "bad item");
}

}  // namespace
}  // namespace polymath
