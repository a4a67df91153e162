#pragma once

#include <map>

#include "inference/loaded_run.hpp"

namespace polymath {

/// Notices edits to the files that a run answers from.
class KnowledgeWatch {
 public:
  /// The run must outlive it.
  KnowledgeWatch(const LoadedRun& run, KnowledgeFiles given);

  const Encoding& encoding() const { return encoding_; }
  const Assistant& assistant() const { return assistant_; }
  /// Reads the knowledge again if a file has changed, and returns whether one had. While a file is at fault,
  /// each call refuses it.
  bool refresh();

 private:
  using Time = std::filesystem::file_time_type;

  /// Adds the files and folders that are not watched yet.
  void watch();
  Time time_of(const Path& path) const;

  const LoadedRun& run_;
  KnowledgeFiles given_;
  std::map<Path, Time> times_;
  Encoding encoding_;
  Assistant assistant_;
};

}  // namespace polymath
