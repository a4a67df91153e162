#include <algorithm>
#include <array>

#include "corpus/evidence.hpp"
#include "report/sections.hpp"

namespace polymath::report {
namespace {

/// By Origin::Kind. Each is also the class that colours it.
constexpr auto kSources =
    std::to_array<std::string_view>({"vocabulary", "history", "triples", "texts", "infoboxes", "tables"});
constexpr float kLeastGate = 0.005;

/// The distinct places that an answer copies from, in order.
std::vector<Origin> citations_of(const Answer& answer) {
  std::vector<Origin> cited;
  for (const Said& word : answer.words) {
    if (word.origin.kind != Origin::kVocabulary && std::ranges::count(cited, word.origin) == 0)
      cited.push_back(word.origin);
  }
  return cited;
}

/// A run of words from one place is one fact.
Html coloured(const Answer& answer, const std::vector<Origin>& cited, const EncodedDialogue& dialogue) {
  Html said;
  const std::string_view text = answer.text;
  size_t end = 0;
  for (auto word = answer.words.begin(); word != answer.words.end();) {
    const Origin origin = word->origin;
    const size_t begin = text.find(word->text, end);
    said.add("{}", text.substr(end, begin - end));
    for (; word != answer.words.end() && word->origin == origin; ++word)
      end = text.find(word->text, end) + word->text.size();
    if (origin.kind == Origin::kVocabulary) {
      said.add("{}", text.substr(begin, end - begin));
      continue;
    }
    said.add(R"(<mark class="{}" title="{}" data-number="{}">{}</mark>)", kSources[origin.kind],
             origin.describe(dialogue), std::ranges::find(cited, origin) - cited.begin() + 1,
             text.substr(begin, end - begin));
  }
  return said;
}

Html sources_of(const std::vector<Origin>& cited, const Sample& sample) {
  Html items;
  for (const Origin origin : cited) {
    items.add(R"(<li class="{}"><code>{}</code> <bdi>{}</bdi></li>)", kSources[origin.kind],
              origin.describe(*sample.dialogue), evidence_of(origin, *sample.dialogue));
  }
  return items.empty() ? items : Html(R"(<ol class="sources">{}</ol>)", items);
}

/// Over each word, a bar that the sources share as they shared its probability.
Html gates_of(const Answer& answer) {
  Html steps;
  for (size_t word = 0; word < answer.gates.size(); ++word) {
    Html bars, shares;
    float top = 1;
    for (size_t kind = kSources.size(); kind-- > 0;) {
      const float gate = answer.gates[word][kind];
      if (!(gate >= kLeastGate)) continue;
      top -= gate;
      bars.add(R"(<rect class="{}" y="{:.3f}" width="1" height="{:.3f}"/>)", kSources[kind], top, gate);
      shares.add("{}{} {:.0f}%", shares.empty() ? "" : ", ", kSources[kind], 100 * gate);
    }
    steps.add(
        R"(<span title="{}"><svg viewBox="0 0 1 1" preserveAspectRatio="none">{}</svg><bdi>{}</bdi></span>)",
        shares, bars, answer.words[word].text);
  }
  return steps;
}

Html answer_of(const Answer& answer, const Sample& sample, bool is_first) {
  const std::vector<Origin> cited = citations_of(answer);
  const bool exact =
      std::ranges::equal(answer.words, sample.response(), {}, &Said::text,
                         [&](const auto& token) { return sample.dialogue->spelling(token.word); });
  Html html(R"(<div class="answer"><span class="label">{}</span>{}<p class="said" dir="auto">{}</p>{}</div>)",
            answer.author.empty() ? "answer" : answer.author,
            exact ? Html(R"( <span class="badge">word for word</span>)") : Html(),
            coloured(answer, cited, *sample.dialogue), sources_of(cited, sample));
  if (answer.gates.empty()) return html;
  html.add(R"(<details class="gates"{}><summary>gates</summary><div dir="auto">{}</div></details>)",
           is_first ? " open" : "", gates_of(answer));
  return html;
}

/// Of the sources that the examples use.
Html legend_of(const std::vector<Example>& examples) {
  std::array<bool, kSources.size()> used{};
  for (const Example& example : examples) {
    for (const Answer& answer : example.answers) {
      for (const Said& word : answer.words) used[word.origin.kind] = true;
      for (const Gates& gates : answer.gates) {
        for (size_t kind = 0; kind < gates.size(); ++kind)
          used[kind] = used[kind] || gates[kind] >= kLeastGate;
      }
    }
  }
  Html items;
  for (size_t kind = 0; kind < used.size(); ++kind) {
    if (used[kind]) items.add(R"(<li class="{0}">{0}</li>)", kSources[kind]);
  }
  return Html(R"(<ul class="legend">{}</ul>)", items);
}

}  // namespace

Html answers_of(const Findings& findings) {
  Html html;
  for (const std::string& text : findings.notes) html += note(text);
  if (findings.examples.empty()) return html;
  html.add(
      R"(<p class="key">{} of {} samples, evenly spaced over <bdi>{}</bdi>.{}<br>A copied fact has the colour of its )"
      "source. The bar over a word shows the gates: each source's share of the probability at that "
      "step.</p>{}",
      findings.examples.size(), with_commas(findings.samples), findings.data, oracle_mark(findings.oracle),
      legend_of(findings.examples));
  for (const auto& [sample, answers] : findings.examples) {
    Html pair = gold_of(sample);
    for (const Answer& answer : answers) pair += answer_of(answer, sample, &answer == answers.data());
    html.add("<article class=\"card\">{}<div class=\"pair\">{}</div></article>\n", context_of(sample), pair);
  }
  return html;
}

}  // namespace polymath::report
