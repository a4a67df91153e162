// Times lookups on a synthetic table of 1,000,000 rows that links to a small one.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include "bench/synthetic.hpp"
#include "common/errors.hpp"
#include "knowledge/store_builder.hpp"
#include "lookup/desk.hpp"

namespace polymath {
namespace {

constexpr int64_t kRows = 1'000'000, kTowns = 1000;
constexpr int kRepeats = 21;

void make_tables(KnowledgeSink& sink) {
  constexpr std::array kAreas = {"north", "south", "east", "west"};
  for (int64_t row = 0; row < kRows; ++row) {
    Random random(row);
    sink.row("inns",
             {{"name", {name_of(row)}},
              {"area", {kAreas.at(random.below(4))}},
              {"price", {fmt::format("{}.{:02}", 20 + random.below(900), random.below(100))}},
              {"rating", {fmt::format("{}.{}", 1 + random.below(4), random.below(10))}},
              {"wifi", {random.below(2) == 0 ? "yes" : "no"}},
              {"town", {word_of(kRows + random.below(kTowns))}}},
             {"inns.csv", row + 2});
  }
  for (int64_t town = 0; town < kTowns; ++town)
    sink.row("towns", {{"name", {word_of(kRows + town)}}, {"population", {std::to_string(100 * town)}}},
             {"towns.csv", town + 2});
}

void run_all() {
  const auto store = std::make_shared<const KnowledgeStore>(build_store(make_tables));
  const double start = milliseconds();
  const lookup::Desk desk(store, lookup::read_language("en"));
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} rows: indexed in {:.1f} s; peak {} MiB\n", kRows, (milliseconds() - start) / 1e3,
             usage.ru_maxrss / 1024);
  const std::string name = name_of(777'777), misspelt = name.substr(0, 4) + name.substr(5);
  for (const std::string& text : std::vector<std::string>{
           "show price & population | " + name, "show price | " + misspelt, "check wifi = yes | " + name,
           "lowest price", "count | north & price < 300 & rating >= 4 & wifi = yes",
           "average price | population > 50000", "count town | south", "highest rating | Lodge"}) {
    std::vector<double> times;
    std::string reply;
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      const double before = milliseconds();
      const std::array turn = {lookup::Question::Utterance{true, text}};
      reply = desk.run(lookup::lookup_of(text), {desk.catalogue, turn}).wording.text();
      times.push_back(milliseconds() - before);
    }
    std::ranges::sort(times);
    fmt::print("{:7.2f} ms  {}  =>  {:.70}\n", times[kRepeats / 2], text, reply);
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
