#include "models/weave/model.hpp"

#include "common/errors.hpp"

namespace polymath::weave {

std::shared_ptr<Model> Config::build(const Lexicon& lexicon) const {
  if (hidden % heads != 0 || hidden % 2 != 0)
    refuse("model.hidden = {} must be even, and a multiple of model.heads = {}", hidden, heads);
  return std::make_shared<Weave>(*this, lexicon);
}

Weave::Weave(const Config& config, const Lexicon& lexicon)
    : WordModel(lexicon), config_(config), symbols_(lexicon) {
  for (int64_t member = 0; member < config_.members; ++member)
    members_.emplace_back(parameters_, fmt::format("members.{}.", member), symbols_, config_);
  parameters_.allocate();
}

Meaning Weave::meaning_of(const Parameter& parameter) const {
  const std::string& name = parameter.name();
  if (name.ends_with(".symbols.weight")) return {name, symbols_.row_names()};
  const bool is_by_word = name.ends_with(".words.weight") || name.ends_with(".word_bias");
  return {name, is_by_word ? RowNames().add("word", lexicon_.words).all : std::vector<std::string>()};
}

// Multiplications, roughly, in units of the width.
double Weave::cost(const IndexEntry& sample) const {
  const int64_t tokens =
      std::min<int64_t>(sample.history_words, config_.history_words) + sample.passage_words;
  const int64_t cells = sample.cells + sample.triples;
  const int64_t steps = std::min<int64_t>(sample.response_words + 1, config_.response_words);
  return static_cast<double>((6 * tokens + 4 * cells + 17 * steps) * config_.hidden +
                             steps * (lexicon_.words.size() + 5 * (tokens + cells)));
}

// In training each member has its own loss, or they would co-adapt and make the same mistakes.
Tensor Weave::log_probabilities(const Batch& batch, std::optional<uint64_t> dropout_key) const {
  std::vector<Tensor> each;
  for (const Network& member : members_) {
    Dropouts dropouts;
    if (dropout_key) {
      const uint64_t key = mix(*dropout_key, each.size());
      dropouts = {{config_.dropout, mix(key, "units")}, {config_.value_dropout, mix(key, "values")}};
    }
    each.push_back(member.log_probabilities(dynamic_cast<const WeaveBatch&>(batch), dropouts));
  }
  const Tensor all = at::stack(each);
  return dropout_key ? all.mean(0) : all.logsumexp(0) - std::log(static_cast<double>(each.size()));
}

}  // namespace polymath::weave
