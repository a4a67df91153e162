#include <algorithm>

#include "common/utf8.hpp"
#include "report/sections.hpp"

namespace polymath::report {
namespace {

constexpr int32_t kTurnsInView = 1;
constexpr int32_t kMostTurnsShown = 40;
constexpr size_t kLongestTurn = 2000;

Html turns_of(const Context& context, int32_t begin, int32_t end) {
  Html turns;
  for (int32_t turn = begin; turn < end; ++turn) {
    const auto& [role, text] = context.turns[turn];
    turns.add(R"(<div class="turn"><span class="label">{} {}</span><p dir="auto">{}</p></div>)",
              context.first_turn + turn, role == Role::kPeer ? "" : name_of(role),
              excerpt(context.spelling(text.written), kLongestTurn));
  }
  return turns;
}

}  // namespace

Html with_line_breaks(std::string_view text) {
  Html html;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    html.add("{}<br>", text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  html.add("{}", text);
  return html;
}

Html excerpt(std::string_view text, size_t most_characters) {
  size_t end = 0;
  for (size_t count = 0; count < most_characters && end < text.size(); ++count) next_character(text, end);
  return Html("{}{}", with_line_breaks(text.substr(0, end)), end < text.size() ? " …" : "");
}

Html history_of(const Context& context) {
  const int32_t turns = count_of(context.turns);
  const int32_t in_view = std::max(0, turns - kTurnsInView);
  const int32_t first = std::max(0, turns - kMostTurnsShown);
  Html history("<h3>Dialogue <bdi>{}</bdi>, turn {}</h3>", context.dialogue_id, context.turn());
  if (first < in_view) {
    history.add("<details><summary>{} earlier turn{}</summary>{}</details>", in_view - first,
                in_view - first == 1 ? "" : "s", turns_of(context, first, in_view));
  }
  history += turns_of(context, in_view, turns);
  return history;
}

Html gold_of(const Response& response) {
  return Html(R"(<div class="gold"><span class="label">gold</span><p class="said" dir="auto">{}</p></div>)",
              excerpt(response.text, kLongestTurn));
}

}  // namespace polymath::report
