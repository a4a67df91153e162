#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "samples/context.hpp"
#include "text/tokenizer.hpp"

namespace polymath {

/// A token of an answer, and where the model took it from.
struct OutputToken {
  std::string text;
  Origin origin;
  std::string gap;  ///< the white space before it, if the model writes that too
};

/// Tokens as one text.
struct Detokenized {
  std::string text;
  std::vector<Span> bytes;  ///< of each token
};

/// Neighbouring tokens of an answer that were copied from one place.
struct Citation {
  std::string text;
  std::string source;    ///< as `source_of` gives it
  std::string evidence;  ///< as `evidence_of` gives it
  std::string file;      ///< empty for a turn, and for knowledge that came from no file
  int64_t line = 0;
  bool is_input = false;  ///< whether the text was computed from it, and not copied
};

Citation cite(std::string text, Origin origin, const Context& context);

/// Why code gave no answer.
enum class Abstention : uint8_t {
  kNoSuchThing,
  kNoSuchColumn,
  kEmptyCell,
  kAmbiguous,
  kOffTopic,
  kNotSure,
  kUnsupported
};

/// What a user gets. It refers to nothing outside itself.
struct Answer {
  /// It cites all that came from knowledge, and the values that came from an earlier turn.
  Answer(const Context& context, std::vector<OutputToken> output, Detokenized detokenized, bool is_truncated);

  /// One with no words yet.
  Answer(const Context& context, std::optional<Abstention> why);

  /// `words` are its tokens, which all have one source.
  void append(std::string_view more, std::span<const ByteRange> words, const std::string& source);

  /// docs/answers.md has the keys.
  JsonObject to_json(bool with_citations) const;

  std::string dialogue_id;
  int32_t turn;
  std::string text;
  std::vector<OutputToken> tokens;
  std::vector<Span> bytes;           ///< of each token, in `text`
  std::vector<std::string> sources;  ///< of each token
  std::vector<Citation> citations;
  bool truncated;  ///< whether the limit on its length cut it short
  bool abstained;  ///< whether it says that it does not know, or has no such thing, and states no fact
  std::optional<Abstention> reason;
  std::string lookup;                ///< that it came from, if any
  std::optional<double> confidence;  ///< in that
};

/// Whether it apologizes or says that it does not know, in English or Chinese.
bool is_a_refusal(std::string_view text);

/// As answers cite it: "turns[2]", "tables.inns[0].price" and so on.
std::string source_of(Origin origin, const Context& context);

/// The whole turn, triple, passage, infobox or row, as the model saw it.
std::string evidence_of(Origin origin, const Context& context);

}  // namespace polymath
