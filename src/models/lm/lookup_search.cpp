#include "models/lm/lookup_search.hpp"

#include "common/text.hpp"
#include "models/lm/model.hpp"

namespace polymath::lm {

std::vector<std::vector<WrittenLookup>> write_lookups(const LanguageModel& model,
                                                      std::span<const LookupRequest> requests, double floor) {
  constexpr int kMostTokens = 128;
  struct Branch {
    size_t request;
    WrittenLookup written;
  };
  const at::NoGradGuard no_gradient;
  const Bpe& tokenizer = model.base().tokenizer();
  TokenTree tree;
  KeyValueCache cache;
  std::vector<Branch> branches;
  std::vector<int64_t> nodes;
  for (const LookupRequest& request : requests) {
    nodes.push_back(tree.add(model.prompter().lookup_prompt(request.prompt)));
    branches.push_back({branches.size(), {"", 1}});
  }
  std::vector<std::vector<WrittenLookup>> found(requests.size());
  // A request's branches share a probability of one, so there are at most 1 / floor.
  for (int step = 0; step < kMostTokens && !branches.empty(); ++step) {
    const Tensor table = model.network().logits(model.network().states(tree, nodes, cache)).softmax(1).cpu();
    const std::vector<int64_t> parents = std::exchange(nodes, {});
    for (int64_t row = 0; const auto& [request, before] : std::exchange(branches, {})) {
      const auto probabilities = ops::row_of(table, row);
      for (int32_t id = 0; id < tokenizer.size(); ++id) {
        const double probability = before.probability * probabilities[id];
        if (probability < floor || tokenizer.bytes_of(id).empty()) continue;
        const std::string text = before.text + tokenizer.bytes_of(id);
        const size_t end = text.find('\n');
        if (!requests[request].allows(std::string_view(text).substr(0, end), end != std::string::npos))
          continue;
        if (end != std::string::npos) {
          found[request].push_back({std::string(trim(text.substr(0, end))), probability});
        } else {
          branches.push_back({request, {text, probability}});
          nodes.push_back(tree.append(parents[row], id));
        }
      }
      ++row;
    }
  }
  for (auto& lookups : found) std::ranges::stable_sort(lookups, std::greater(), &WrittenLookup::probability);
  return found;
}

}  // namespace polymath::lm
