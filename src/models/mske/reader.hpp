#pragma once

#include <string>

#include "models/layers.hpp"
#include "models/mske/batch.hpp"
#include "models/mske/config.hpp"

namespace polymath::mske {

/// One encoded source, as the decoder sees it (section 2.2.1).
struct Reference {
  const Entries* entries;
  Tensor states;  ///< [entries, width]; undefined if no sample of the batch has the source
};

/// The weights through which the decoder gates, reads and copies one reference. Each function takes the rows
/// of a Lookup's subset, so no work is done for a sample that lacks the source.
class Reader {
 public:
  struct Uses {
    bool gated;
    bool read;
    bool copied;
  };

  Reader(ParameterSet& parameters, const std::string& name, int64_t width, const Config& config, Uses uses);

  const Uses& uses() const { return uses_; }
  int64_t width() const { return width_; }
  std::vector<Parameter*> reading_parameters() const { return {read_query_.weight, read_value_.weight}; }

  /// Equations 10 and 11, as a logarithm: [rows].
  Tensor log_relevance(const Reference& reference, const Blocks& blocks, const Tensor& last,
                       const Tensor& projected_last) const;
  /// Equations 8 and 9: [rows, readout]. The key and query matrices of 8 and 11 are folded into one.
  Tensor read(const Reference& reference, const Blocks& blocks, const Tensor& state) const;
  /// The same over [rows, entries, width].
  Tensor read_padded(const Tensor& states, const Tensor& is_padding, const Tensor& state) const;
  /// Equation 14, as logarithms: [rows, longest].
  Tensor copy(const Reference& reference, const Blocks& blocks, const Tensor& query) const;

 private:
  Uses uses_;
  int64_t width_;
  Linear summary_query_, summary_value_, relevance_in_, relevance_out_;
  Linear read_query_, read_value_;
  Linear copy_query_;
};

}  // namespace polymath::mske
