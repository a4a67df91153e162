#include "pretrained/encoder_files.hpp"

#include "common/errors.hpp"
#include "pretrained/sha256.hpp"

namespace polymath {
namespace {

WordPiece read_word_piece(ModelFiles& files) {
  if (!EncoderFiles::is_encoder(files))
    refuse("{}: is not of the architecture bert or electra, which are the only encoders supported",
           files.name());
  const JsonDocument json = read_model_json(files.require("tokenizer.json"));
  return WordPiece(json.root());
}

}  // namespace

bool EncoderFiles::is_encoder(ModelFiles& files) {
  const JsonDocument config = read_model_json(files.require("config.json"));
  const auto type = config.root().find("model_type");
  return type && (type->string() == "bert" || type->string() == "electra");
}

EncoderFiles::EncoderFiles(const std::string& folder_or_name, const std::string& revision)
    : files_(folder_or_name, revision),
      tokenizer_(read_word_piece(files_)),
      weights_(files_.require("model.safetensors")) {
  const JsonDocument document = read_model_json(files_.require("config.json"));
  const Json config = document.root();
  const auto size = [&](std::string_view key) {
    if (config.at(key).integer() < 1) config.at(key).refuse("must be positive");
    return config.at(key).integer();
  };
  layers = size("num_hidden_layers");
  width = size("hidden_size");
  heads = size("num_attention_heads");
  feed_forward = size("intermediate_size");
  vocabulary = size("vocab_size");
  positions = size("max_position_embeddings");
  segments = size("type_vocab_size");
  epsilon = config.at("layer_norm_eps").real();
  const auto encoding = config.find("position_embedding_type");
  if (config.at("hidden_act").string() != "gelu" || (encoding && encoding->string() != "absolute"))
    config.refuse("must have the activation gelu and absolute positions");
  constexpr int64_t kFewestPositions = 16;
  if (width % heads != 0 || tokenizer_.size() > vocabulary || positions < kFewestPositions || segments < 2)
    config.refuse("has sizes that do not fit each other or the tokenizer");
  const std::string prefix = config.at("model_type").string() + ".";
  for (auto& [name, tensor] : list_tensors(weights_))
    tensors_[name.starts_with(prefix) ? name.substr(prefix.size()) : name] = std::move(tensor);
}

const StoredTensor& EncoderFiles::tensor(const std::string& name, const Shape& shape) const {
  return checked_tensor(tensors_, name, shape, files_.name());
}

std::string EncoderFiles::sha256() const { return sha256_of(open_input(weights_)); }

}  // namespace polymath
