#include "inference/sentence_finder.hpp"

#include <ATen/ops/from_blob.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "common/hash.hpp"
#include "common/progress.hpp"
#include "distributed/watchdog.hpp"

namespace polymath {
namespace {

constexpr int64_t kByMeaning = 5, kBySpelling = 2, kEncodedAtOnce = 32;
// A sentence's score is its two cosines, so weighted, plus the judge's logit. The judge alone takes any date
// for the answer to "when", and the cosines alone any sentence on the topic.
constexpr double kCosineWeight = 10, kLeastLogit = 2, kMostLogit = 7;
/// Others of the best one's passage are quoted with it if they score nearly as well.
constexpr double kMargin = 2.5;
constexpr size_t kMostQuoted = 3;

struct Finding {
  const lookup::Pages& pages;
  std::shared_ptr<const bert::Encoder> encoder, judge;
  Tensor vectors;
  double threshold;

  std::vector<int32_t> operator()(std::string_view question, std::span<const int32_t> among) const {
    const Tensor closeness = kCosineWeight * vectors.mv(encoder->embed(std::array{std::string(question)})[0]);
    const float* scores = ops::floats(closeness);
    std::vector<int32_t> candidates(std::min<size_t>(kByMeaning, among.size()));
    std::ranges::partial_sort_copy(among, candidates, [&](int32_t one, int32_t other) {
      return std::pair(-scores[one], one) < std::pair(-scores[other], other);
    });
    std::ranges::copy(pages.sharing_rare_words(question, among, kBySpelling), std::back_inserter(candidates));
    sort_distinct(candidates);
    std::erase_if(candidates,
                  [&](int32_t sentence) { return scores[sentence] + kMostLogit < threshold - kMargin; });
    if (candidates.empty()) return {};

    std::vector<std::string> texts;
    texts.reserve(candidates.size());
    for (const int32_t sentence : candidates)
      texts.push_back(fmt::format("{}: {}", pages.heading_of(sentence), pages.text_of(sentence)));
    std::vector<std::pair<double, int32_t>> judged;
    for (size_t index = 0; const float logit : judge->score(question, texts)) {
      const int32_t sentence = candidates[index++];
      if (logit >= kLeastLogit) judged.emplace_back(scores[sentence] + logit, sentence);
    }
    std::ranges::sort(judged, std::greater());
    std::vector<int32_t> quoted;
    for (const auto& [score, sentence] : judged) {
      if (judged[0].first >= threshold && score >= judged[0].first - kMargin && quoted.size() < kMostQuoted &&
          pages.passage_of(sentence) == pages.passage_of(judged[0].second))
        quoted.push_back(sentence);
    }
    std::ranges::sort(quoted);
    return quoted;
  }
};

}  // namespace

void SentenceFinder::encode(const lookup::Pages& pages) {
  const int64_t width = encoder_->files().width;
  boost::unordered_flat_map<uint64_t, int64_t> known;
  for (int64_t row = 0; const uint64_t key : vectors_.keys) known[key] = row++;
  SentenceVectors now{vectors_.encoder, {}, std::vector<float>(pages.size() * width)};
  std::vector<int32_t> lacking;
  for (int32_t sentence = 0; sentence < pages.size(); ++sentence) {
    const auto row = known.find(now.keys.emplace_back(mix(0, pages.in_context(sentence))));
    if (row == known.end()) lacking.push_back(sentence);
    if (row != known.end())
      std::copy_n(&vectors_.values[row->second * width], width, &now.values[sentence * width]);
  }
  Progress progress("encoding", "sentences", std::ssize(lacking));
  for (int64_t first = 0; first < std::ssize(lacking); first += kEncodedAtOnce) {
    const auto some =
        std::span(lacking).subspan(first, std::min(kEncodedAtOnce, std::ssize(lacking) - first));
    // With its headings and without, so that neither the topic nor the sentence decides alone.
    std::vector<std::string> texts;
    for (const int32_t sentence : some)
      texts.insert(texts.end(), {pages.in_context(sentence), std::string(pages.text_of(sentence))});
    const Tensor sums = encoder_->embed(texts).view({-1, 2, width}).sum(1);
    for (int64_t row = 0; const int32_t sentence : some)
      std::ranges::copy(ops::row_of(sums, row++), &now.values[sentence * width]);
    progress.update(first + std::ssize(some));
    Watchdog::feed();
  }
  vectors_ = std::move(now);
}

lookup::Reader SentenceFinder::reader_for(const lookup::Pages& pages) {
  if (pages.size() == 0) return [](auto...) { return std::vector<int32_t>(); };
  if (!encoder_) {
    judge_ = std::make_shared<const bert::Encoder>(settings_.judge);
    judge_->require_classifier();
    encoder_ = std::make_shared<const bert::Encoder>(settings_.encoder);
    if (const std::string hash = encoder_->files().sha256(); hash != vectors_.encoder) vectors_ = {hash};
  }
  encode(pages);
  return Finding{pages, encoder_, judge_,
                 at::from_blob(vectors_.values.data(), {pages.size(), encoder_->files().width}).clone(),
                 settings_.relevance};
}

}  // namespace polymath
