#include "drills/course.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/hash.hpp"

namespace polymath::drills {
namespace {

/// The most are learned well within twenty minutes on two cores.
constexpr int64_t kQuestionsAColumn = 1000, kFewestQuestions = 10'000, kMostQuestions = 14'000;
/// One in so many is for validation, and at most one in so many from the log.
constexpr int64_t kValidShare = 40, kLogShare = 16;
constexpr size_t kBytesOfProse = 20'000;

int64_t questions_in(const std::vector<Drill>& drills) {
  int64_t questions = 0;
  for (const Drill& drill : drills) questions += std::ssize(drill);
  return questions;
}

/// The columns that are not simply one of the language's meanings, since those are where a bot falls short.
std::string describe_headings(const lookup::Catalogue& catalogue) {
  constexpr size_t kMostNamed = 20;
  std::vector<std::string> guessed, unknown;
  for (const lookup::Collection& collection : catalogue.collections()) {
    for (const lookup::Column& column : collection.columns) {
      std::vector<std::string>& list = column.meaning.empty() ? unknown : guessed;
      if (column.is_plain || &column == &collection.names() || list.size() == kMostNamed) continue;
      list.push_back(quote(column.heading));
      if (&list == &guessed) list.back() += " as " + catalogue.language().name_of(column.meaning);
    }
  }
  return (guessed.empty() ? "" : fmt::format("headings read: {}\n", fmt::join(guessed, ", "))) +
         (unknown.empty()
              ? ""
              : fmt::format("headings found by their own words alone, unless --language adds more: {}\n",
                            fmt::join(unknown, ", ")));
}

}  // namespace

Course::Course(std::shared_ptr<const KnowledgeStore> knowledge, Options options)
    : options_(std::move(options)) {
  if (!knowledge && (options_.questions > 0 || options_.language))
    refuse("drills are made from shared knowledge: give --tables, --triples, --texts or --infoboxes");
  if (!knowledge || options_.questions.value_or(options_.is_published ? 0 : 1) == 0) return;
  language_ = lookup::read_language(options_.language.value_or("en"));
  desk_ = std::make_unique<lookup::Desk>(std::move(knowledge), language_);
  int64_t columns = 0;
  for (const lookup::Collection& each : desk_->catalogue.collections())
    columns += std::ssize(each.columns) - 1;
  questions_ =
      options_.questions.value_or(std::clamp(kQuestionsAColumn * columns, kFewestQuestions, kMostQuestions));
  log_.emplace(*desk_, questions_ / kLogShare);
}

void Course::learn_from(const EncodedDialogue& dialogue) {
  if (!log_) return;
  log_->add(dialogue);
  for (const auto& turn : dialogue.turns) {
    if (prose_.size() < kBytesOfProse && is_spoken(turn.role))
      (prose_ += dialogue.strings[turn.text].substr(0, 1000)) += '\n';
  }
}

// By the log, or else the documents. Names and headings say little about the customers' language.
bool Course::suits_language() const {
  std::string prose = prose_;
  for (int32_t sentence = 0; prose_.empty() && sentence < desk_->pages.size() && prose.size() < kBytesOfProse;
       ++sentence)
    (prose += desk_->pages.text_of(sentence)) += '\n';
  return options_.language || options_.questions || desk_->language.is_language_of(prose);
}

Course::Drills Course::finish(Lexicon& lexicon, int64_t min_dialogues) const {
  if (!desk_) return {};
  if (!suits_language()) {
    const std::string advice =
        "Give --language a file in their language, or `--language en` if customers ask in English";
    if (!options_.has_log) refuse("the documents are not in English, as the drills would be. {}.", advice);
    return {
        .report = fmt::format(
            "no drills, since the log is not in English. Train with --config weave. Or, for lookups: {}.\n",
            advice)};
  }
  Drills drills{
      make_drills(*desk_, questions_, mix(options_.seed, "train")),
      make_drills(*desk_, std::max<int64_t>(1, questions_ / kValidShare), mix(options_.seed, "valid"))};
  drills.report = fmt::format("drills: {} synthetic questions", questions_);
  if (log_ && options_.has_log) {
    std::ranges::copy(log_->drills(), std::back_inserter(drills.train));
    lexicon.voice = log_->voice(min_dialogues);
    drills.report += fmt::format(", and {} of the log's; its wording for {} column(s)",
                                 questions_in(log_->drills()), lexicon.voice.size());
  }
  drills.report += '\n' + describe_headings(desk_->catalogue);
  lexicon.language = language_;
  return drills;
}

}  // namespace polymath::drills
