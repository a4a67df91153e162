#include "pretrained/architecture.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/errors.hpp"
#include "common/json.hpp"
#include "common/lines.hpp"
#include "common/text.hpp"

namespace polymath {
namespace {

int64_t extent_of(const Json& config, std::string_view key, std::optional<int64_t> otherwise = std::nullopt) {
  constexpr int64_t kMost = 1 << 24;
  if (otherwise && !config.find(key)) return *otherwise;
  const int64_t value = config.at(key).integer();
  if (value < 1 || value > kMost) config.at(key).refuse(fmt::format("must be from 1 to {}", kMost));
  return value;
}

bool is_set(const Json& config, std::string_view key) {
  const auto flag = config.find(key);
  return flag && flag->boolean();
}

/// Llama 3 slows the longest waves by a factor, keeps the shortest, and blends those between.
double scaled_as_llama3(double frequency, const Json& rope) {
  const double low = rope.at("low_freq_factor").real(), high = rope.at("high_freq_factor").real();
  const double turns =
      rope.at("original_max_position_embeddings").real() * frequency / (2 * std::numbers::pi);
  return std::lerp(frequency / rope.at("factor").real(), frequency,
                   std::clamp((turns - low) / (high - low), 0.0, 1.0));
}

std::vector<float> frequencies_of(const Json& config, int64_t head_width) {
  // transformers 5 moved the base in with the scaling, and renamed that.
  const std::optional<Json> rope = config.find_any({"rope_scaling", "rope_parameters"});
  const auto setting = [&](std::string_view key, double otherwise) {
    const auto value = rope && rope->find(key) ? rope->find(key) : config.find(key);
    return value ? value->real() : otherwise;
  };
  const auto kind = rope ? rope->find_any({"rope_type", "type"}) : std::nullopt;
  const bool is_llama3 = kind && kind->string() == "llama3";
  if (kind && !is_llama3 && kind->string() != "default")
    kind->refuse(
        fmt::format("the rotary scaling {} is not supported, but only llama3", quote(kind->string())));
  if (setting("partial_rotary_factor", 1) != 1) config.refuse("partial_rotary_factor is not supported");

  std::vector<float> frequencies;
  for (int64_t column = 0; column < head_width; column += 2) {
    const double frequency = std::pow(setting("rope_theta", 10'000),
                                      -static_cast<double>(column) / static_cast<double>(head_width));
    frequencies.push_back(
        static_cast<float>(rope && is_llama3 ? scaled_as_llama3(frequency, *rope) : frequency));
    if (!std::isfinite(frequencies.back())) config.refuse("its rotary settings give no frequencies");
  }
  return frequencies;
}

/// Returns the model's type.
std::string check_support(const Json& config) {
  const Json type = config.at("model_type");
  if (type.string() != "llama" && type.string() != "qwen2" && type.string() != "qwen3")
    type.refuse(fmt::format("the architecture {} is not supported, but only llama, qwen2 and qwen3",
                            quote(type.string())));
  if (const auto quantized = config.find("quantization_config"))
    quantized->refuse("a quantized model is not supported; use the one that it was made from");
  if (is_set(config, "use_sliding_window")) config.at("use_sliding_window").refuse("is not supported");
  if (const auto activation = config.find("hidden_act"); activation && activation->string() != "silu")
    activation->refuse(fmt::format("{} is not supported, but only silu", quote(activation->string())));
  return type.string();
}

}  // namespace

Architecture::Architecture(const Path& config) {
  const JsonDocument document(read_file(config, kLongestLine), config.string());
  const Json json = document.root();
  const std::string type = check_support(json);
  vocabulary = extent_of(json, "vocab_size");
  width = extent_of(json, "hidden_size");
  feed_forward = extent_of(json, "intermediate_size");
  layers = extent_of(json, "num_hidden_layers");
  heads = extent_of(json, "num_attention_heads");
  key_heads = extent_of(json, "num_key_value_heads", heads);
  head_width = extent_of(json, "head_dim", type == "qwen3" ? 128 : width / heads);
  positions = extent_of(json, "max_position_embeddings");
  if (heads % key_heads != 0 || head_width % 2 != 0 || head_width == 0)
    json.refuse("num_key_value_heads must divide num_attention_heads, and a head's width must be even");
  const auto given_epsilon = json.find("rms_norm_eps");
  epsilon = static_cast<float>(given_epsilon ? given_epsilon->real() : 1e-6);
  ties_embeddings = is_set(json, "tie_word_embeddings");
  has_output_biases = type != "qwen2" && is_set(json, "attention_bias");
  has_input_biases = type == "qwen2" || has_output_biases;
  has_feed_forward_biases = type == "llama" && is_set(json, "mlp_bias");
  normalizes_heads = type == "qwen3";
  frequencies = frequencies_of(json, head_width);
}

}  // namespace polymath
