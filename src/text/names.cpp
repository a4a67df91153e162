#include "text/names.hpp"

#include <utility>

namespace polymath {

std::vector<int32_t> NameIndex::add(std::vector<std::string> names) {
  std::vector<int32_t> numbers(names.size());
  std::vector<Entry> run;  // numbered by their place in `names` at first
  run.reserve(names.size());
  for (int32_t place = 0; place < std::ssize(names); ++place) {
    if (const auto known = find(names[place])) {
      numbers[place] = *known;
    } else {
      run.push_back({std::move(names[place]), place});
    }
  }
  std::ranges::sort(run, {}, &Entry::name);
  for (size_t index = 0; index < run.size(); ++index) {
    if (index == 0 || run[index].name != run[index - 1].name) ++size_;
    numbers[std::exchange(run[index].number, size_ - 1)] = size_ - 1;
  }
  run.erase(std::ranges::unique(run, {}, &Entry::number).begin(), run.end());

  for (; !runs_.empty() && runs_.back().size() <= 2 * run.size(); runs_.pop_back()) {
    const auto middle = run.insert(run.end(), std::move_iterator(runs_.back().begin()),
                                   std::move_iterator(runs_.back().end()));
    std::ranges::inplace_merge(run, middle, {}, &Entry::name);
  }
  if (!run.empty()) runs_.push_back(std::move(run));
  return numbers;
}

std::optional<int32_t> NameIndex::find(std::string_view name) const {
  for (const std::vector<Entry>& run : runs_) {
    const auto entry = std::ranges::lower_bound(run, name, std::less(), &Entry::name);
    if (entry != run.end() && entry->name == name) return entry->number;
  }
  return std::nullopt;
}

}  // namespace polymath
