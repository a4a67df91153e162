#pragma once

#include <boost/core/noncopyable.hpp>

#include <memory>
#include <vector>

#include "models/layers.hpp"
#include "models/mske/batch.hpp"
#include "models/mske/config.hpp"
#include "samples/lexicon.hpp"

// Reference encoding (section 2.2). The decoder treats all kinds of knowledge alike.
namespace polymath::mske {

/// What all the encoders share.
struct Shared {
  ParameterSet& parameters;
  const Config& config;
  const Lexicon& lexicon;
  Embedding words;
};

class Source : protected Shared, boost::noncopyable {
 public:
  explicit Source(const Shared& shared) : Shared(shared) {}
  virtual ~Source() = default;

  virtual int64_t width() const = 0;
  virtual int64_t most_entries() const = 0;
  virtual std::vector<Entry> list(const Context& context) const = 0;
  /// [entries, width]. There is at least one.
  virtual Tensor encode(const Entries& entries, const Dropout& dropout) const = 0;
  virtual void pretrain(const Dataset& /*train*/, std::span<const int64_t> /*samples*/, uint64_t /*seed*/) {}
};

/// Equation 1. It is the one reference that every sample has, and its last state starts the decoder.
class DialogueEncoder : Shared {
 public:
  explicit DialogueEncoder(const Shared& shared);

  struct Encoded {
    Tensor states;  ///< [entries, hidden]
    Tensor last;    ///< [samples, hidden]
  };

  std::vector<Entry> list(const Context& context) const;
  Encoded encode(const Entries& entries) const;

 private:
  Gru forward_gru_, backward_gru_;
  Linear out_;
};

/// The sources that the config enables, in the paper's order.
std::vector<std::unique_ptr<Source>> make_sources(const Shared& shared);

}  // namespace polymath::mske
