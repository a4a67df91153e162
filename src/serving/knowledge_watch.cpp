#include "serving/knowledge_watch.hpp"

#include <algorithm>

namespace polymath {

KnowledgeWatch::KnowledgeWatch(const LoadedRun& run, KnowledgeFiles given)
    : run_(run),
      given_(std::move(given)),
      encoding_(run.encoding()),
      assistant_(run.assistant(encoding_.shared_pointer(), LoadedRun::Audience::kPeople)) {
  // A pipe cannot be read again.
  if (std::ranges::all_of(given_.list(), [](const Path& path) { return is_regular_file(path); })) watch();
}

void KnowledgeWatch::watch() {
  // A folder's time changes when a file is added to it or taken from it.
  const auto add = [&](const Path& file, int32_t depth) {
    for (; depth >= 0; --depth)
      times_.try_emplace(folder_above(file, depth), time_of(folder_above(file, depth)));
  };
  for (const std::vector<Path>& paths :
       {given_.list(), given_.tables, given_.triples, given_.texts, given_.infoboxes}) {
    for (const Path& path : paths) add(path, 0);
  }
  if (!encoding_.shared) return;
  for (const auto& [file, stamp] : encoding_.shared->store.sources) add(stamp.path, file.depth);
}

KnowledgeWatch::Time KnowledgeWatch::time_of(const Path& path) const {
  std::error_code gone;
  const Time time = last_write_time(path, gone);
  // What was read from a file that is gone still answers.
  return gone && times_.contains(path) ? times_.at(path) : time;
}

bool KnowledgeWatch::refresh() {
  std::map<Path, Time> now = times_;
  for (auto& [path, time] : now) time = time_of(path);
  if (now == times_) return false;
  // Either can fail, and one without the other would answer from the old files.
  Encoding encoding = run_.encoding();
  assistant_ = run_.assistant(encoding.shared_pointer(), LoadedRun::Audience::kPeople);
  encoding_ = std::move(encoding);
  times_ = std::move(now);
  watch();
  return true;
}

}  // namespace polymath
