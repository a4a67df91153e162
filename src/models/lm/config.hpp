#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "common/settings.hpp"
#include "samples/input_limits.hpp"

namespace polymath {
class Model;
struct BaseRecord;
struct Lexicon;
}  // namespace polymath

namespace polymath::lm {

struct Config {
  static constexpr std::string_view kName = "lm";

  std::string base = "HuggingFaceTB/SmolLM2-135M-Instruct";  ///< a folder, or a name on the hub
  std::string revision = "main";
  std::string tuning = "lora";  ///< or "full"
  int64_t lora_rank = 16;
  double lora_alpha = 32;
  bool lookups = true;  ///< where the pack has drills

  int64_t prompt_tokens = 2048;  ///< past which a dialogue goes on in a new window
  int64_t response_words = 256;
  int64_t rows = 8;            ///< shown of each table at each turn; triples count as one table
  int64_t cell_tokens = 8;     ///< a column of longer cells is named and not shown
  int64_t text_words = 160;    ///< of each passage
  bool clues = true;           ///< whether the prompt says which rows fit what was asked
  int64_t micro_tokens = 512;  ///< that a rank computes at once, unless one window has more

  void declare(Settings& settings) {
    // The base may move: its hash is what binds a run.
    settings.add("model.base", base).may_change_on_resume();
    settings.add("model.revision", revision).may_change_on_resume();
    settings.add("model.tuning", tuning).one_of({"lora", "full"});
    settings.add("model.lora_rank", lora_rank).within(1, 1024);
    settings.add("model.lora_alpha", lora_alpha).within(1e-3, 1e6);
    settings.add("model.lookups", lookups);
    settings.add("model.prompt_tokens", prompt_tokens).within(128, 32'768);
    settings.add("model.response_words", response_words).within(1, 2047);
    settings.add("model.rows", rows).within(0, 1000);
    settings.add("model.cell_tokens", cell_tokens).within(0, 1000);
    settings.add("model.text_words", text_words).within(0, 4096);
    settings.add("model.clues", clues);
    settings.add("model.micro_tokens", micro_tokens).within(1, 65'536).may_change_on_resume();
  }

  InputLimits limits() const {
    return {.response_words = response_words,
            .text_words = text_words,
            .infobox_words = rows > 0 ? InputLimits::kNone : 0,
            .per_passage = true,
            .triples = rows > 0,
            .tables = rows > 0,
            .steps_a_word = 2};
  }
  std::shared_ptr<Model> build(const Lexicon& lexicon, const BaseRecord& recorded) const;
};

}  // namespace polymath::lm
