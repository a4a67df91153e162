#include "drills/drills.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "drills/scene.hpp"
#include "text/amounts.hpp"

namespace polymath::drills {
namespace {

using lookup::Question;

/// One of the language's kinds of question.
struct Kind {
  std::string name, key;
  double weight;
  std::vector<std::string_view> follows;  ///< the kinds that it can come after, if it needs one
  bool opens, is_plain;
};

std::vector<Kind> kinds_of(const lookup::Language& language) {
  std::vector<Kind> kinds;
  for (const std::string& name : language.parts_of("drills")) {
    const std::string key = fmt::format("drills.{}.", name);
    const auto is_set = [&](const char* flag) {
      return !language.lines(key + flag).empty() && language.line(key + flag) == "true";
    };
    const double weight =
        language.lines(key + "weight").empty() ? 1 : amount_in(language.line(key + "weight")).value_or(-1);
    if (weight < 0) refuse("the language's {}weight must be a number, and not negative", key);
    language.line(key + "say");
    kinds.push_back({name, key, weight, language.items(key + "follows"), is_set("opens"), is_set("plain")});
  }
  return kinds;
}

/// Gives each value the spelling that it was last said in, and puts a subject's clauses in the order said.
bool align(lookup::Lookup& lookup, const Question& question) {
  const auto place_of = [&](const lookup::Clause& clause) {
    const auto place =
        question.find(clause.value == "yes" || clause.value == "no" ? clause.column : clause.value);
    return place ? std::pair(question.lines().data() - place->line, place->bytes.begin)
                 : std::pair(ptrdiff_t{1}, size_t{0});
  };
  const auto respell = [&](lookup::Clause& clause) {
    const bool is_keyword = clause.value == "yes" || clause.value == "no" ||
                            std::ranges::count(lookup::kOrdinals, clause.value) > 0;
    const auto place = is_keyword ? std::nullopt : question.find(clause.value);
    if (place && !clause.value.empty()) clause.value = slice(place->line->text, place->bytes);
  };
  for (lookup::Step& step : lookup) {
    std::ranges::for_each(step.asked, respell);
    for (lookup::Clauses& clauses : step.subjects) {
      std::ranges::for_each(clauses, respell);
      std::ranges::stable_sort(clauses, {}, place_of);
    }
  }
  return parse_lookup(to_text(lookup), question.wordlist()) == lookup;
}

class Writer {
 public:
  Writer(const lookup::Desk& desk, uint64_t key)
      : desk_(desk), kinds_(kinds_of(desk.language)), random_(key) {
    for (const lookup::Collection& collection : desk.catalogue.collections())
      topics_.emplace_back(desk, collection);
    if (topics_.empty()) topics_.emplace_back(desk, nothing_);
  }

  Drill write(size_t most_questions) {
    const Topics& topics =
        *draw(topics_, [](const Topics& each) { return std::pow(1 + each.collection.rows, 0.75); });
    constexpr int kMostTries = 20'000;
    for (int tries = 0; tries < kMostTries; ++tries) {
      std::vector<const Kind*> plot = draw_plot();
      plot.resize(std::min(plot.size(), most_questions));
      std::vector<Exchange> exchanges;
      Drill drill;
      for (const Kind* const& kind : plot) {
        if (!add(*kind, topics, exchanges, drill, &kind != &plot.back())) break;
      }
      if (!drill.empty()) return drill;
    }
    refuse("none of the language's drills fits this knowledge");
  }

 private:
  bool chance(double probability) { return random_.uniform() < probability; }

  template <class T>
  const T* draw(const std::vector<T>& items, auto weight_of) {
    double left = 0;
    for (const T& item : items) left += weight_of(item);
    left *= random_.uniform();
    const auto found =
        std::ranges::find_if(items, [&](const T& item) { return (left -= weight_of(item)) < 0; });
    return found != items.end() ? &*found : nullptr;
  }

  /// From the last question back, so that each follow-up has a question that it fits.
  std::vector<const Kind*> draw_plot() {
    constexpr size_t kLongest = (Question::kTurns + 1) / 2;
    std::vector<const Kind*> plot;
    do {
      const Kind* next = plot.empty() ? nullptr : plot.front();
      const Kind* kind = draw(kinds_, [&](const Kind& each) {
        const bool fits =
            next == nullptr || next->follows.empty() || std::ranges::count(next->follows, each.name) > 0;
        return fits && (each.follows.empty() || plot.size() + 1 < kLongest) ? each.weight : 0;
      });
      if (kind == nullptr) return {};
      plot.insert(plot.begin(), kind);
    } while (!plot.front()->follows.empty() ||
             (plot.size() < kLongest && !plot.front()->opens && chance(0.22)));
    return plot;
  }

  bool add(const Kind& kind, const Topics& topics, std::vector<Exchange>& exchanges, Drill& drill,
           bool goes_on) {
    // A template that does not fit gets a few more casts, or rare columns would make its kind rare.
    constexpr int kCasts = 4;
    const auto lines = desk_.language.lines(kind.key + "say");
    for (int cast = 0; cast < kCasts; ++cast) {
      Scene scene(desk_, topics, exchanges, random_);
      Exchange exchange;
      std::string written;
      try {
        exchange.question = scene.say(lines[random_.below(std::ssize(lines))]);
        written = scene.write_lookup(desk_.language.line(kind.key + "lookup"));
        exchange.question = dress(exchange.question, scene, kind.is_plain);
      } catch (const Scene::Unfit&) {
        continue;
      }
      const std::optional<lookup::Lookup> lookup = lookup::parse_lookup(written);
      if (!lookup) continue;
      exchange.lookup = *lookup;
      std::vector<Question::Utterance> turns;
      for (const Exchange& each : exchanges)
        turns.insert(turns.end(), {{true, each.question}, {false, each.answer}});
      turns.push_back({true, exchange.question});
      const Question question(desk_.catalogue, turns);
      if (!align(exchange.lookup, question)) continue;
      drill.push_back({question.prompt(), to_text(exchange.lookup)});
      if (goes_on) answer(exchange, question, topics.collection);
      exchanges.push_back(std::move(exchange));
      return true;
    }
    return false;
  }

  std::string in_shorthand(std::string_view text) {
    std::vector<std::string_view> words = split_on_blanks(text);
    for (const std::string_view pair : desk_.language.items("words.shorthand")) {
      if (chance(0.6))
        std::ranges::replace(words, split_on_blanks(pair).front(), split_on_blanks(pair).back());
    }
    return fmt::to_string(fmt::join(words, " "));
  }

  std::string sentence(const std::string& words) { return chance(0.75) ? lookup::capitalized(words) : words; }

  std::string typed_in_haste(std::string text) {
    for (int slips = chance(0.2) ? 1 + static_cast<int>(random_.below(4)) : 0; slips > 0; --slips)
      text = with_slip(text, random_);
    if (chance(0.12)) text = in_shorthand(text);
    if (!text.ends_with('?')) text += chance(0.65) ? "?" : (chance(0.75) ? "" : (chance(0.8) ? "." : "??"));
    return text;
  }

  std::string with_small_talk(std::string text, Scene& scene) {
    const bool is_ended = text.ends_with('?') || text.ends_with('.');
    if (!scene.aside().empty()) {
      text = is_ended && chance(0.3) ? fmt::format("{} {}.", text, sentence(scene.aside()))
             : chance(0.5)           ? fmt::format("{}. {}", scene.aside(), sentence(text))
                                     : fmt::format("{}, {}", scene.aside(), text);
    }
    if (chance(0.26)) {
      const std::string opening = scene.say_phrase("opening");
      text = opening + " " + (opening.ends_with('.') || opening.ends_with('!') ? sentence(text) : text);
    }
    if (chance(0.18))
      text += " " + (is_ended ? sentence(scene.say_phrase("closing")) : scene.say_phrase("closing"));
    return text;
  }

  std::string dress(std::string text, Scene& scene, bool is_plain) {
    if (!is_plain) text = with_small_talk(typed_in_haste(text), scene);
    if (chance(0.1)) std::erase(text, '\'');
    text = fmt::to_string(fmt::join(split_on_blanks(text), " "));
    return chance(0.18) ? fold_case(text) : sentence(text);
  }

  void answer(Exchange& exchange, const Question& question, const lookup::Collection& collection) {
    const lookup::Pages& pages = desk_.pages;
    const auto any_sentence = [&](std::string_view /*question*/, std::span<const int32_t> among) {
      const bool is_found = exchange.lookup[0].verb == lookup::Verb::kRead &&
                            (among.size() < static_cast<size_t>(pages.size()) || chance(0.5));
      return is_found ? std::vector{among[random_.below(std::ssize(among))]} : std::vector<int32_t>();
    };
    const lookup::Reply reply = desk_.run(exchange.lookup, question, any_sentence);
    exchange.answer = reply.wording.text();
    // A client may send a history that someone else worded.
    const auto is_cited = [](const lookup::Wording::Piece& piece) { return piece.item.has_value(); };
    auto cited = reply.wording.pieces | std::views::filter(is_cited);
    if (const auto lines = desk_.language.lines("replies.short");
        exchange.lookup[0].verb == lookup::Verb::kShow && reply.has_fact &&
        std::ranges::distance(cited) == 2 && !lines.empty() && chance(0.25))
      exchange.answer =
          lookup::fill(lines[random_.below(std::ssize(lines))], {{"value", cited.back().text}}).text();
    if (const auto lines = desk_.language.lines("replies.short_list");
        exchange.lookup[0].verb == lookup::Verb::kList && reply.has_fact && !lines.empty() && chance(0.4)) {
      const size_t names = exchange.answer.find(": ");
      if (names != std::string::npos)
        exchange.answer =
            lookup::fill(lines[random_.below(std::ssize(lines))],
                         {{"names", exchange.answer.substr(names + 2, exchange.answer.size() - names - 3)}})
                .text();
    }
    const std::array turn = {Question::Utterance{false, exchange.answer}};
    const Question said(desk_.catalogue, turn);
    for (const auto& [value, bytes] : said.last().names) {
      const std::string name(slice(said.last().text, bytes));
      const auto add_if = [&](std::vector<std::string>& names, bool fits) {
        if (fits && std::ranges::count(names, name) == 0) names.push_back(name);
      };
      add_if(exchange.names, desk_.catalogue.is_held(value, [&](const auto& each) {
        return each.column == &collection.names();
      }));
      add_if(exchange.pages, desk_.catalogue.holders_of(value).size() > 1 && !pages.titled(name).empty());
    }
  }

  const lookup::Desk& desk_;
  std::vector<Kind> kinds_;
  lookup::Collection nothing_{.columns = {{}}};  ///< to ask about where there are only documents
  std::vector<Topics> topics_;
  Random random_;
};

}  // namespace

std::vector<Drill> make_drills(const lookup::Desk& desk, int64_t questions, uint64_t key) {
  Writer writer(desk, key);
  std::vector<Drill> drills;
  while (questions > 0) questions -= std::ssize(drills.emplace_back(writer.write(questions)));
  return drills;
}

}  // namespace polymath::drills
