#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ops/dropout.hpp"
#include "ops/graphed.hpp"
#include "ops/parameter.hpp"
#include "ops/ragged.hpp"

// Layers are handles on parameters, which they name and initialize as PyTorch does, so that weights pass to
// and from the twins in bench/ by name.
namespace polymath {

inline double inverse_root(int64_t width) { return 1 / std::sqrt(static_cast<double>(width)); }

enum class Bias : bool { kNo, kYes };

struct Linear {
  Linear() = default;
  Linear(Parameter& weights, Parameter& biases) : weight(&weights), bias(&biases) {}
  /// The initial weights are `gain` times PyTorch's.
  Linear(ParameterSet& parameters, const std::string& name, int64_t in, int64_t out, Bias with_bias,
         double gain = 1);

  Tensor operator()(const Tensor& rows) const;

  Parameter* weight = nullptr;
  Parameter* bias = nullptr;
};

struct Embedding {
  Embedding() = default;
  Embedding(ParameterSet& parameters, const std::string& name, int64_t count, int64_t width);

  /// Sums each `bag` ids' rows.
  Tensor operator()(const Ids& ids, int64_t bag = 1) const;

  /// Lets `edit` change the table, row-major, on the host.
  void edit_on_host(const std::function<void(std::span<float>)>& edit) const;

  Parameter* table = nullptr;
};

class LayerNorm {
 public:
  LayerNorm() = default;
  LayerNorm(ParameterSet& parameters, const std::string& name, int64_t width);

  Tensor operator()(const Tensor& rows) const;

 private:
  Parameter* gain_ = nullptr;
  Parameter* shift_ = nullptr;
};

class Gru {
 public:
  Gru() = default;
  /// The parameters are NAME.weight_ihSUFFIX and so on.
  Gru(ParameterSet& parameters, const std::string& name, const std::string& suffix, int64_t in,
      int64_t hidden);

  Tensor step(const Tensor& input, const Tensor& state) const;
  /// The state after each row. The `first` states are zero unless given.
  Tensor run(const Tensor& inputs, const Timeline& timeline, const Tensor& first = {}) const;
  std::vector<Parameter*> parameters() const {
    return {from_input_.weight, from_input_.bias, from_state_.weight, from_state_.bias};
  }

 private:
  Tensor run_padded(const Tensor& from_inputs, const Timeline& timeline, const Tensor& first) const;

  Linear from_input_;
  Linear from_state_;
  mutable ops::Graphed loop_;
};

/// Pre-norm layers whose feed-forward part is as wide as their input, and a final norm.
class Transformer {
 public:
  Transformer(ParameterSet& parameters, const std::string& name, int64_t width, int64_t heads,
              int64_t layers);

  Tensor operator()(Tensor rows, const std::vector<Span>& sequences, const Ids& row_keys,
                    const Dropout& dropout) const;

 private:
  struct Layer {
    LayerNorm attention_norm;
    Linear query_key_value;
    Linear attention_out;
    LayerNorm feed_norm;
    Linear feed_in;
    Linear feed_out;
  };

  int64_t heads_;
  std::vector<Layer> layers_;
  LayerNorm norm_;
};

/// The sinusoidal position code, [positions, width].
Tensor sinusoids(int64_t positions, int64_t width);

}  // namespace polymath
