#pragma once

#include <span>
#include <string>
#include <vector>

#include "ops/projection.hpp"
#include "pretrained/encoder_files.hpp"

namespace polymath::bert {

/// A frozen encoder of BERT's family. Texts lie side by side, with no padding. Results are on the host.
class Encoder {
 public:
  explicit Encoder(const std::string& folder_or_name);

  const EncoderFiles& files() const { return files_; }

  /// The mean of each text's states, of length one: [texts, width].
  Tensor embed(std::span<const std::string> texts) const;
  /// The logit of a cross-encoder with one label, for the question beside each text.
  std::vector<float> score(std::string_view question, std::span<const std::string> texts) const;
  /// Refuses a model that cannot `score`.
  void require_classifier() const;

 private:
  struct Norm {
    Tensor gain, bias;
  };
  struct Layer {
    ops::Projection attention_in, attention_out;
    Norm attention_norm;
    ops::Projection feed_forward_in, feed_forward_out;
    Norm feed_forward_norm;
  };
  struct Sequences {
    std::vector<int64_t> ids, positions, segments, lengths;
  };

  Tensor load(const std::string& name, const Shape& shape) const;
  ops::Projection load_projection(std::initializer_list<std::string> names, int64_t outputs,
                                  int64_t inputs) const;
  Norm load_norm(const std::string& name) const;
  void add(Sequences& sequences, std::initializer_list<std::string_view> segments) const;
  /// Each sequence's: [tokens, width].
  std::vector<Tensor> states(const Sequences& sequences) const;

  EncoderFiles files_;
  Tensor words_, positions_, segments_;
  Norm embedding_norm_;
  std::vector<Layer> layers_;
  std::vector<ops::Projection> classifier_;  ///< a hidden layer and the output, or none
  bool is_electra_;
};

}  // namespace polymath::bert
