#pragma once

#include <map>
#include <string>

#include "pretrained/hub.hpp"
#include "pretrained/safetensors.hpp"
#include "pretrained/word_piece.hpp"

namespace polymath {

/// A pretrained encoder of BERT's family, fetched and checked. Its weights stay on disk.
class EncoderFiles {
 public:
  explicit EncoderFiles(const std::string& folder_or_name, const std::string& revision = "main");

  /// Whether a model's config.json says that it is one.
  static bool is_encoder(ModelFiles& files);

  const ModelFiles& files() const { return files_; }
  const WordPiece& tokenizer() const { return tokenizer_; }
  /// Names lack the family's prefix.
  bool has(const std::string& name) const { return tensors_.contains(name); }
  const StoredTensor& tensor(const std::string& name, const Shape& shape) const;
  /// Of its weights.
  std::string sha256() const;

  int64_t layers, width, heads, feed_forward, vocabulary, positions, segments;
  double epsilon;

 private:
  ModelFiles files_;
  WordPiece tokenizer_;
  Path weights_;
  std::map<std::string, StoredTensor> tensors_;
};

}  // namespace polymath
