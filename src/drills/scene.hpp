#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/hash.hpp"
#include "drills/topics.hpp"

namespace polymath::drills {

/// An earlier question of a drill, and what was answered.
struct Exchange {
  std::string question;
  lookup::Lookup lookup;
  std::string answer;
  std::vector<std::string> names;  ///< of the rows that the answer names
  std::vector<std::string> pages;  ///< the titles that it names
};

/// The cast of one question. It fills a template's slots, each with something drawn once, so that the
/// question and its lookup agree. docs/languages.md lists the slots. The arguments must outlive it.
class Scene {
 public:
  /// Thrown where the knowledge or the dialogue has nothing for a slot.
  struct Unfit {};

  Scene(const lookup::Desk& desk, const Topics& topics, std::span<const Exchange> earlier, Random& random)
      : desk_(desk), language_(desk.language), topics_(topics), earlier_(earlier), random_(random) {}

  std::string say(std::string_view pattern) { return expand(pattern, {}); }
  std::string say_phrase(std::string_view name) { return phrase(name, {}); }
  /// After the question has been said.
  std::string write_lookup(std::string_view pattern);
  /// A condition that was left for a sentence of its own.
  const std::string& aside() const { return aside_; }

 private:
  /// As the question has it, and as the lookup does.
  struct Part {
    std::string text, term;
  };
  struct Role {
    Topic topic;
    std::optional<Part> value, number;
    bool is_unnamed = false;  ///< whether it is lacking, and the question has had no noun for it

    /// A model cannot learn what every other trade calls its columns.
    std::string term() const {
      return is_unnamed && !topic.wordings.contains("is_common") ? std::string(lookup::kUnnamedColumn)
                                                                 : topic.name;
    }
  };
  /// What `{x}`, `{column}` and the like mean inside a wording.
  struct Scope {
    Role* role = nullptr;
    std::string_view x;  ///< a phrase that stands for it
    std::map<std::string_view, std::string> words;
    int depth = 0;
  };
  struct Condition {
    std::string before, after, noun, term;
  };

  bool chance(double probability) { return random_.uniform() < probability; }
  template <class Items>
  auto pick(const Items& items) -> decltype(items[0]) {
    if (items.empty()) throw Unfit();
    return items[random_.below(std::ssize(items))];
  }
  std::string pick_word(std::string_view list) { return std::string(pick(language_.items(list))); }

  // Templates.
  std::string expand(std::string_view pattern, Scope scope);
  std::string phrase(std::string_view name, const Scope& scope);
  std::string slot(std::string_view name, const Scope& scope);
  std::string wording(Role& role, std::string_view key, Scope scope);
  std::optional<std::string> odd_question(Role& role, Scope scope);
  bool suits_real_column(std::string_view text, const Topic& lacking) const;
  std::string noun_of(Role& role);
  std::string qualified(std::string text, const Topic& topic, std::string_view how);

  // Columns.
  Role& role(std::string_view name);
  Role draw_role(std::string_view name);
  Role draw_lacking(const std::function<bool(const Topic&)>& suits);
  Topic draw_near_miss();
  Topic draw_real(const std::vector<Topic>& topics, const std::function<bool(const Topic&)>& suits);
  static bool is_category(const Topic& topic);
  const Part& value_of(Role& role);
  const Part& number_of(Role& role);

  // Rows.
  const Part& part(std::string_view name);
  Part draw_part(std::string_view name);
  Part draw_thing();
  std::string draw_name(int32_t row);
  std::string unknown_name();
  std::string made_up_word();
  std::string spoken(std::string_view value);
  Condition draw_condition(bool may_lead);
  Condition draw_loose_word();
  Condition compare(Role& role);
  Condition equate(Role& role, bool may_lead, bool leads, bool is_aside);
  Part draw_group(bool is_plural, int conditions);
  Part draw_page();
  Part recall(std::string_view name);

  const lookup::Desk& desk_;
  const lookup::Language& language_;
  const Topics& topics_;
  std::span<const Exchange> earlier_;
  Random& random_;
  std::map<std::string, Role, std::less<>> roles_;
  std::map<std::string, Part, std::less<>> parts_;
  std::vector<std::string> used_;  ///< the topics that have a role
  std::optional<int32_t> row_;     ///< whose values a group's conditions take, so that it has a row
  std::string aside_;
};

/// A letter left out, doubled, swapped with the next or mistaken, in one longer word.
std::string with_slip(std::string text, Random& random);

}  // namespace polymath::drills
