// Times retrieval from synthetic shared knowledge of 100,000 and of 1,000,000 rows, and as many triples.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <functional>

#include "bench/synthetic.hpp"
#include "common/errors.hpp"
#include "common/hash.hpp"
#include "knowledge/store_builder.hpp"
#include "samples/encoder.hpp"
#include "samples/sample.hpp"

namespace polymath {
namespace {

constexpr int kDialogues = 50;
constexpr int kSamples = 8;  // in each
constexpr int kFeatures = 32;

struct Scenario {
  std::string_view name;
  std::function<std::string(int64_t item)> question;
};

void make_rows(int64_t count, KnowledgeSink& sink) {
  Random random(1);
  for (int64_t item = 0; item < count; ++item) {
    Row row = {{"name", {name_of(item)}},
               {"area", {random.below(2) == 0 ? "north" : "south"}},
               {"price", {std::to_string(20 + random.below(900))}},
               {"rating", {fmt::format("{:.1f}", 1 + 4 * random.uniform())}},
               {"phone", {fmt::format("0{}", 10'000'000 + item)}},
               {"near", {name_of(random.below(count)), name_of(random.below(count))}},
               {"features", {}}};
    for (int feature = 0; feature < kFeatures; ++feature) {
      if (random.below(8) == 0) row.back().values.push_back(fmt::format("feature{}", feature));
    }
    sink.row("hotels", row, {"hotels.csv", item + 2});
  }
}

void make_triples(int64_t count, KnowledgeSink& sink) {
  Random random(2);
  for (int64_t item = 0; item < count; ++item) {
    const std::string head = name_of(item / 4);
    sink.triple(item % 2 == 0 ? Triple{head, "in", "Hubland"}
                              : Triple{head, "near", name_of(random.below(count / 4))},
                {"triples.csv", item + 1});
  }
}

/// A sample's time is that of cutting two turns, retrieving, and building the context.
void measure(const Encoding& encoding, int64_t items, const Scenario& scenario) {
  Tokenizer tokenizer(TokenizerKind::kIcu);
  Random random(3);
  std::vector<double> times;
  size_t retrieved = 0;
  for (int round = 0; round < kDialogues; ++round) {
    Dialogue dialogue{.id = "synthetic"};
    for (int sample = 0; sample < kSamples; ++sample) {
      dialogue.turns.push_back({Role::kUser, scenario.question(random.below(items))});
      dialogue.turns.push_back(
          {Role::kAssistant, fmt::format("You could try {}.", name_of(random.below(items)))});
    }
    const double start = milliseconds();
    const EncodedDialogue encoded = encode(dialogue, encoding, tokenizer);
    for (int32_t sample = 0; sample < kSamples; ++sample) {
      const Context context = context_of(encoded, sample, encoding.shared_store());
      retrieved += context.cells.size() + context.triples.size();
    }
    times.push_back((milliseconds() - start) / kSamples);
  }
  std::ranges::sort(times);
  fmt::print("  {:<44}{:6.2f} ms a sample, {:5.2f} in the slowest dialogue; {} cells or triples\n",
             scenario.name, times[times.size() / 2], times.back(), retrieved / kDialogues / kSamples);
}

void run(std::string_view kind, int64_t count, int64_t named, void (*make)(int64_t, KnowledgeSink&),
         const std::vector<Scenario>& scenarios) {
  KnowledgeStore store = build_store([&](KnowledgeSink& sink) { make(count, sink); });
  const double start = milliseconds();
  const Encoding encoding{.shared =
                              std::make_shared<const SharedKnowledge>(std::move(store), TokenizerKind::kIcu)};
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} {}: indexed in {:.1f} s; peak so far {} MiB\n", count, kind, (milliseconds() - start) / 1e3,
             usage.ru_maxrss / 1024);
  for (const Scenario& scenario : scenarios) measure(encoding, named, scenario);
}

void run_all() {
  const Scenario by_name{"a name",
                         [](int64_t item) { return fmt::format("Tell me about {}.", name_of(item)); }};
  const std::vector<Scenario> of_triples = {by_name, {"a hub of half the triples", [](int64_t item) {
                                                        return fmt::format("Is {} in Hubland?",
                                                                           name_of(item));
                                                      }}};
  const std::vector<Scenario> of_rows = {
      by_name,
      {"part of a name", [](int64_t item) { return fmt::format("Is the {} an inn?", word_of(item)); }},
      {"a value of half the rows, and two ranges",
       [](int64_t item) {
         return fmt::format("A hotel in the north for {}-900, rated over 4.5.", 20 + item % 800);
       }},
      {"32 values, each of an eighth of the rows", [](int64_t /*item*/) {
         std::string text = "With";
         for (int feature = 0; feature < kFeatures; ++feature) text += fmt::format(" feature{}", feature);
         return text;
       }}};
  for (const int64_t count : {100'000, 1'000'000}) {
    run("triples", count, count / 4, make_triples, of_triples);
    run("rows", count, count, make_rows, of_rows);
  }
}

}  // namespace
}  // namespace polymath

int main() {
  try {
    polymath::run_all();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return polymath::kFailed;
  }
}
