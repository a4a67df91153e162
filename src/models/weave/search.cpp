#include <algorithm>

#include "models/weave/model.hpp"
#include "ops/rows.hpp"

namespace polymath::weave {

/// Searches over a scene's choices. All routes to one word add up, and so do the members.
class Weave::Search final : public Decoder {
 public:
  Search(const Weave& model, const WeaveBatch& batch)
      : model_(model), vocabulary_(model.symbols_.lexicon().words), batch_(batch) {
    for (const Network& member : model.members_)
      states_.push_back(memories_.emplace_back(member.encode(batch, {})).first_states);
    for (int64_t sample = 0; sample < std::ssize(batch.scenes); ++sample) {
      rows_.push_back({sample, Trail(batch.scenes[sample])});
      most_extras_ = std::max(most_extras_, std::ssize(batch.scenes[sample].extra_words));
    }
  }

  Tensor advance(const std::vector<int64_t>& parents, const std::vector<int64_t>& words) override {
    std::vector<Row> rows;
    StepWriter writer(batch_, std::ssize(parents), model_.recipe_.trail);
    for (size_t index = 0; index < parents.size(); ++index) {
      Row& row = rows.emplace_back(rows_[parents[index]]);
      if (words[index] != kBegin) row.trail.say(static_cast<int32_t>(words[index]));
      writer.add(row.sample, row.trail);
    }
    rows_ = std::move(rows);
    ask_members(writer.finish({}), Ids(parents));

    const Tensor choices = at::cat({generated_, at::zeros({std::ssize(rows_), most_extras_})}, 1);
    for (int64_t row = 0; row < std::ssize(rows_); ++row)
      add_copies(row, ops::floats(choices) + row * choices.size(1));
    return choices.log_();
  }

  Said say(int64_t row, int64_t word) const override {
    const Scene& scene = scene_of(row);
    const bool is_extra = word >= vocabulary_.size();
    const EncodedDialogue& dialogue = *batch_.samples[rows_[row].sample].dialogue;
    Said said{std::string(is_extra ? dialogue.spelling(scene.extra_words[word - vocabulary_.size()])
                                   : vocabulary_.spelling(static_cast<int32_t>(word)))};
    float heaviest = is_extra ? -1 : ops::floats(generated_)[row * vocabulary_.size() + word];
    for (int32_t index = 0; index < scene.entries(); ++index) {
      const Scene::Entry& entry = scene.entry(index);
      if (!entry.copyable || entry.choice != word || !is_clearly_likelier(routes_of(row)[index], heaviest))
        continue;
      heaviest = routes_of(row)[index];
      said.origin = entry.origin;
    }
    return said;
  }

  Gates gates(int64_t row) const override {
    Gates gates{};
    gates[Origin::kVocabulary] = routes_of(row)[batch_.width];
    for (int32_t index = 0; index < scene_of(row).entries(); ++index)
      gates[scene_of(row).entry(index).origin.kind] += routes_of(row)[index];
    return gates;
  }

 private:
  struct Row {
    int64_t sample;
    Trail trail;
  };

  const Scene& scene_of(int64_t row) const { return batch_.scenes[rows_[row].sample]; }
  const float* routes_of(int64_t row) const { return ops::floats(routes_) + row * (batch_.width + 1); }

  void ask_members(const Steps& steps, const Ids& parents) {
    for (size_t member = 0; member < states_.size(); ++member) {
      const Network& network = model_.members_[member];
      states_[member] = ops::take_rows(states_[member], parents);
      const Network::Outlook outlook = network.advance(states_[member], steps, memories_[member]);
      const Tensor routes = outlook.routes.softmax(1) / std::ssize(states_);
      const Tensor generated =
          network.vocabulary_logits(outlook.readout).softmax(1).mul_(routes.narrow(1, batch_.width, 1));
      routes_ = member == 0 ? routes : routes_.add_(routes);
      generated_ = member == 0 ? generated : generated_.add_(generated);
    }
    routes_ = routes_.cpu();
    generated_ = generated_.cpu();
  }

  /// What goes by a route that training bars counts as <unk>.
  void add_copies(int64_t row, float* choices) const {
    const Scene& scene = scene_of(row);
    for (const int32_t word : scene.barred_words) choices[kUnknown] += std::exchange(choices[word], 0);
    for (int32_t index = 0; index < scene.entries(); ++index) {
      const Scene::Entry& entry = scene.entry(index);
      choices[entry.copyable ? entry.choice : kUnknown] += routes_of(row)[index];
    }
  }

  const Weave& model_;
  const Vocabulary& vocabulary_;
  const WeaveBatch& batch_;
  std::vector<Network::Memory> memories_;  ///< of each member
  std::vector<Tensor> states_;
  std::vector<Row> rows_;
  int64_t most_extras_ = 0;
  Tensor routes_;     ///< [rows, width + 1]
  Tensor generated_;  ///< [rows, vocabulary]
};

std::unique_ptr<Decoder> Weave::start_decoding(const Batch& batch) const {
  return std::make_unique<Search>(*this, dynamic_cast<const WeaveBatch&>(batch));
}

}  // namespace polymath::weave
