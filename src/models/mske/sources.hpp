#pragma once

#include <memory>
#include <vector>

#include "models/layers.hpp"
#include "models/mske/batch.hpp"
#include "models/mske/config.hpp"
#include "samples/lexicon.hpp"

// Reference encoding (section 2.2). Nothing after it knows one kind of knowledge from another.
namespace polymath::mske {

struct SourceEnvironment {
  ParameterSet& parameters;
  const Config& config;
  const Lexicon& lexicon;
  Embedding words;
};

class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  virtual int64_t width() const = 0;
  virtual int64_t most_entries() const = 0;
  virtual std::vector<Entry> list(const Context& context) const = 0;
  /// [entries, width]. There is at least one.
  virtual Tensor encode(const Entries& entries, const Dropout& dropout) const = 0;
  virtual void pretrain(const Dataset& /*train*/, std::span<const int64_t> /*samples*/, uint64_t /*seed*/) {}
};

/// Equation 1. It is the one reference that every sample has, and its last state starts the decoder.
class DialogueEncoder {
 public:
  explicit DialogueEncoder(const SourceEnvironment& environment);

  struct Encoded {
    Tensor states;  ///< [entries, hidden]
    Tensor last;    ///< [samples, hidden]
  };

  std::vector<Entry> list(const Context& context) const;
  Encoded encode(const Entries& entries) const;

 private:
  SourceEnvironment environment_;
  Gru forward_gru_;
  Gru backward_gru_;
  Linear out_;
};

/// The sources that the config has on, in the paper's order.
std::vector<std::unique_ptr<Source>> make_sources(const SourceEnvironment& environment);

}  // namespace polymath::mske
