#include "lookup/reply.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "lookup/words.hpp"
#include "samples/sample.hpp"

namespace polymath::lookup {
namespace {

/// A context of one item's row, infobox, triple or passage, so that it is cited as a retrieved one is.
std::pair<Context, Origin> context_around(Item item, const KnowledgeStore& store) {
  EncodedDialogue dialogue;
  dialogue.strings.add("");
  Span items{item.index, item.index + 1};
  Origin::Kind kind = item.kind == Hit::kPassages ? Origin::kPassage : Origin::kTriple;
  if (item.kind == Hit::kCells) {
    const auto [table, cells] = store.rows[store.row_of(item.index)];
    dialogue.hits.push_back({Hit::kTables, Hit::kShared, {0, table + 1}});
    items = cells;
    kind = Origin::kCell;
  } else if (item.kind == Hit::kFields) {
    items = store.infoboxes[store.infobox_of(item.index)].fields;
    kind = Origin::kField;
  }
  dialogue.hits.push_back({item.kind, Hit::kShared, items});
  dialogue.retrievals.push_back({0, {0, count_of(dialogue.hits)}});
  return {context_of(dialogue, 0, &store), {kind, item.index - items.begin}};
}

Citation cite_item(std::string text, Item item, const KnowledgeStore& store) {
  const auto [context, origin] = context_around(item, store);
  return cite(std::move(text), origin, context);
}

}  // namespace

Wording Wording::computed(std::string text) {
  Wording wording(std::move(text));
  wording.pieces[0].is_computed = true;
  return wording;
}

Wording& Wording::operator+=(const Wording& more) {
  const auto is_plain = [](const Piece& piece) { return !piece.item && !piece.is_computed; };
  for (const Piece& piece : more.pieces) {
    if (!pieces.empty() && is_plain(pieces.back()) && is_plain(piece)) {
      pieces.back().text += piece.text;
    } else if (!piece.text.empty()) {
      pieces.push_back(piece);
    }
  }
  return *this;
}

std::string Wording::text() const {
  std::string all;
  for (const Piece& piece : pieces) all += piece.text;
  return all;
}

Wording fill(std::string_view pattern, const Slots& slots) {
  Wording whole;
  for (size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    const size_t close = pattern.find('}', open);
    const auto slot = slots.find(pattern.substr(open + 1, close - open - 1));
    if (slot == slots.end()) refuse("the language's reply has an unknown slot in {}", quote(pattern));
    (whole += std::string(pattern.substr(0, open))) += slot->second;
    pattern.remove_prefix(close + 1);
  }
  return whole += std::string(pattern);
}

void Reply::say(Wording sentence) {
  has_fact = true;
  add(std::move(sentence));
}

void Reply::add(Wording sentence) {
  if (sentence.empty()) return;
  auto& pieces = sentence.pieces;
  if (!pieces.front().item) pieces.front().text = capitalized(pieces.front().text);
  // A cell may bring its own full stop.
  if (pieces.size() > 1 && pieces.back().text == "." && pieces[pieces.size() - 2].text.ends_with('.'))
    pieces.pop_back();
  if (wording.text().find(sentence.text()) != std::string::npos) return;
  if (!wording.empty()) wording += std::string(" ");
  wording += sentence;
}

void Reply::decline(Abstention why, Wording sentence) {
  add(std::move(sentence));
  if (!first_reason) first_reason = why;
}

Answer Reply::to_answer(const Context& asked, const KnowledgeStore& store, const std::string& lookup,
                        Tokenizer& tokenizer) const {
  Answer answer(asked, abstention());
  answer.lookup = lookup;
  for (const auto& [text, item, is_computed] : wording.pieces) {
    std::string source = "vocabulary";
    if (item) source = answer.citations.emplace_back(cite_item(text, *item, store)).source;
    if (is_computed) {
      source = "lookup";
      answer.citations.push_back({text, source, fmt::format("{} ({} rows)", lookup, all_rows)});
    }
    const bool is_one_token = is_computed || (item && item->kind != Hit::kPassages);
    answer.append(text, is_one_token ? std::vector{ByteRange{0, text.size()}} : tokenizer.cut(text), source);
  }
  const auto computed = std::ranges::find(wording.pieces, true, &Wording::Piece::is_computed);
  for (const Item row : computed != wording.pieces.end() ? rows : std::vector<Item>()) {
    Citation citation = cite_item(computed->text, row, store);
    citation.is_input = true;
    answer.citations.push_back(std::move(citation));
  }
  return answer;
}

}  // namespace polymath::lookup
