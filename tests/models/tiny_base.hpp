#pragma once

#include <map>

#include "common/hash.hpp"
#include "common/json.hpp"
#include "common/utf8.hpp"
#include "models/lm/model.hpp"
#include "tests/support.hpp"

namespace polymath {

/// A random Llama of one layer, whose tokens are the bytes and a few that hold braces.
class TinyBase {
 public:
  TinyBase() {
    write_tokenizer();
    scratch_.write("config.json", R"({"model_type": "llama", "vocab_size": 280, "hidden_size": 16,
      "intermediate_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 1,
      "max_position_embeddings": 8192, "tie_word_embeddings": true})");
    std::map<std::string, Shape> shapes = {{"model.embed_tokens.weight", {280, 16}},
                                           {"model.norm.weight", {16}}};
    const std::map<std::string, Shape> of_layer = {
        {"input_layernorm", {16}},     {"post_attention_layernorm", {16}}, {"self_attn.q_proj", {16, 16}},
        {"self_attn.k_proj", {8, 16}}, {"self_attn.v_proj", {8, 16}},      {"self_attn.o_proj", {16, 16}},
        {"mlp.gate_proj", {24, 16}},   {"mlp.up_proj", {24, 16}},          {"mlp.down_proj", {16, 24}}};
    for (const auto& [name, shape] : of_layer) shapes["model.layers.0." + name + ".weight"] = shape;
    std::vector<float> values;
    write_tensors(scratch_.path() / "model.safetensors", shapes, [&](const std::string& name) {
      const Shape& shape = shapes.at(name);
      values.resize(shape.front() * (shape.size() == 2 ? shape.back() : 1));
      std::ranges::generate(values,
                            [random = Random(mix(0, name))]() mutable { return random.normal() / 2; });
      return std::string_view(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
    });
  }

  /// Its vocabulary has the given words.
  std::unique_ptr<lm::LanguageModel> model(lm::Config config = {}, Strings words = {}) const {
    config.base = scratch_.path().string();
    auto built = std::make_unique<lm::LanguageModel>(config, Lexicon{.words = Vocabulary(std::move(words))},
                                                     BaseRecord());
    built->parameters().initialize(1);
    return built;
  }

 private:
  void write_tokenizer() const {
    JsonObject vocabulary;
    int32_t id = 2;
    for (int32_t byte = 0, unprintable = 256; byte < 256; ++byte) {
      std::string spelling;
      append_character(spelling,
                       (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte != 0xad) ? byte : unprintable++);
      vocabulary.add(spelling, id++);
    }
    const std::vector<Strings> merges = {{"Ġ", "{"}, {"}", "."},  {"}", "{"},  {"{", "{"},
                                         {"r", "e"}, {"re", "d"}, {"Ġ", "red"}};
    for (const Strings& merge : merges) vocabulary.add(merge[0] + merge[1], id++);
    scratch_.write("tokenizer.json", fmt::format(R"({{
      "added_tokens": [{{"id": 0, "content": "<|im_start|>"}}, {{"id": 1, "content": "<|im_end|>"}}],
      "pre_tokenizer": {{"type": "ByteLevel", "add_prefix_space": false}},
      "model": {{"type": "BPE", "vocab": {}, "merges": {}}}}})",
                                                 vocabulary.text(), to_json(merges)));
  }

  Scratch scratch_;
};

}  // namespace polymath
