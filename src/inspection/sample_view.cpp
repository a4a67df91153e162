#include "inspection/sample_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/text.hpp"

namespace polymath::inspection {
namespace {

template <class Item>
Excerpts first_words(const std::vector<Item>& items, Span span, int64_t room) {
  Excerpts excerpts;
  if (room == 0) return excerpts;  // the model does not read this source at all
  for (int32_t index = span.begin; index < span.end; ++index) {
    const Span tokens = items[index].tokens;
    const auto kept = static_cast<int32_t>(std::min<int64_t>(tokens.size(), room));
    if (kept > 0) excerpts.kept.push_back({index, {tokens.begin, tokens.begin + kept}});
    excerpts.words += tokens.size();
    excerpts.cut += tokens.size() - kept;
    room -= kept;
  }
  return excerpts;
}

Excerpts latest_words(const Sample& sample, const Limits& limits) {
  Excerpts excerpts;
  int64_t room = limits.history_words;
  for (int32_t turn = sample.view.turn - 1; turn >= 0; --turn) {
    const Span tokens = sample.dialogue->turns[turn].tokens;
    const auto kept = static_cast<int32_t>(std::clamp<int64_t>(room, 0, tokens.size()));
    if (room > 0) excerpts.kept.push_back({turn, {tokens.end - kept, tokens.end}});
    excerpts.words += tokens.size();
    excerpts.cut += tokens.size() - kept;
    room -= kept + limits.turn_mark;
  }
  std::ranges::reverse(excerpts.kept);
  return excerpts;
}

class Printer {
 public:
  Printer(const EncodedDialogue& dialogue, const Vocabulary& vocabulary)
      : dialogue_(dialogue), vocabulary_(vocabulary) {}

  void add(std::string_view title, Origin::Kind kind, const Excerpts& excerpts) {
    if (excerpts.kept.empty()) return;
    text += fmt::format("{}{}\n", title,
                        excerpts.cut > 0 ? fmt::format(", less {} words that are cut", excerpts.cut) : "");
    for (const auto& [index, tokens] : excerpts.kept) {
      std::string line = Origin{kind, index}.describe(dialogue_);
      constexpr std::array<std::string_view, 3> kSpeakers = {"", " user", " system"};
      if (kind == Origin::kTurn) line += kSpeakers.at(static_cast<size_t>(dialogue_.turns[index].speaker));
      line += ':';
      for (const auto& token : slice(dialogue_.tokens, tokens)) line += " " + spell(token.word);
      add_line(line);
    }
  }

  void add_triples(Span facts) {
    if (!facts.empty()) text += "Triples\n";
    for (const auto& fact : slice(dialogue_.facts, facts)) {
      const auto [head, relation, tail] = dialogue_.triples[fact.triple];
      add_line(fmt::format("{}: {} | {} | {}", Origin{Origin::kTriple, fact.triple}.describe(dialogue_),
                           dialogue_.spelling(head), dialogue_.spelling(relation), dialogue_.spelling(tail)));
    }
  }

  void add_rows(Span span) {
    if (!span.empty()) text += "Rows\n";
    for (auto cells = slice(dialogue_.cells, span); !cells.empty();) {
      const EncodedDialogue::Cell first = cells[0];
      std::string line =
          fmt::format("tables.{}[{}]:", dialogue_.spelling(dialogue_.tables[first.table]), first.row);
      for (; !cells.empty() && cells[0].table == first.table && cells[0].row == first.row;
           cells = cells.subspan(1))
        line += fmt::format(" {} = {} |", dialogue_.spelling(cells[0].column),
                            dialogue_.spelling(cells[0].value));
      add_line(line.substr(0, line.size() - 2));
    }
  }

  std::string text;

 private:
  std::string spell(Word word) const {
    const std::string_view spelling = dialogue_.spelling(word);
    if (vocabulary_.id(spelling) == kUnknown) return fmt::format("<{}>", spelling);
    return spelling.find(' ') == std::string_view::npos ? std::string(spelling)
                                                        : fmt::format("[{}]", spelling);
  }

  void add_line(std::string_view line) { text += fmt::format("  {}\n", printable(line)); }

  const EncodedDialogue& dialogue_;
  const Vocabulary& vocabulary_;
};

}  // namespace

SampleView::SampleView(Sample whole, const Limits& limits)
    : sample(std::move(whole)),
      history(latest_words(sample, limits)),
      response(first_words(sample.dialogue->turns, {sample.view.turn, sample.view.turn + 1},
                           limits.response_words)),
      text(first_words(sample.dialogue->texts, sample.view.text, limits.text_words)),
      infobox(first_words(sample.dialogue->fields, sample.view.fields, limits.infobox_words)),
      facts(limits.triples ? sample.view.facts : Span{}),
      cells(limits.tables ? sample.view.cells : Span{}) {}

std::string SampleView::describe(const Vocabulary& vocabulary) const {
  Printer printer(*sample.dialogue, vocabulary);
  printer.add("History", Origin::kTurn, history);
  printer.add_triples(facts);
  printer.add("Text", Origin::kText, text);
  printer.add("Infobox", Origin::kField, infobox);
  printer.add_rows(cells);
  printer.add("Response to learn", Origin::kTurn, response);
  return printer.text;
}

}  // namespace polymath::inspection
