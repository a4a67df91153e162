#pragma once

#include <memory>
#include <vector>

#include "corpus/lexicon.hpp"
#include "models/layers.hpp"
#include "models/mske/batch.hpp"
#include "models/mske/recipe.hpp"

// Reference encoding (section 2.2). Nothing after it knows one kind of knowledge from another.
namespace polymath::mske {

struct SourceContext {
  ParameterSet& parameters;
  const Recipe& recipe;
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
  virtual std::vector<Entry> list(const Sample& sample) const = 0;
  /// [entries, width]. There is at least one.
  virtual Tensor encode(const Entries& entries, const Dropout& dropout) const = 0;
  virtual void pretrain(const Dataset& /*train*/, std::span<const int64_t> /*samples*/, uint64_t /*seed*/) {}
};

/// Equation 1. It is the one reference that every sample has, and its last state starts the decoder.
class DialogueEncoder {
 public:
  explicit DialogueEncoder(const SourceContext& context);

  struct Encoded {
    Tensor states;  ///< [entries, hidden]
    Tensor last;    ///< [samples, hidden]
  };

  std::vector<Entry> list(const Sample& sample) const;
  Encoded encode(const Entries& entries) const;

 private:
  SourceContext context_;
  Gru ahead_;
  Gru back_;
  Linear out_;
};

/// The sources that the recipe has on, in the paper's order.
std::vector<std::unique_ptr<Source>> make_sources(const SourceContext& context);

}  // namespace polymath::mske
