#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/lines.hpp"
#include "dialogue/dialogue.hpp"

namespace polymath {

/// The dialogues of some JSON Lines files, or a part of them.
struct DialogueFiles {
  std::vector<Path> paths;
  std::vector<std::vector<bool>> taken;  ///< for each dialogue of each file; empty takes all

  bool takes(size_t file, size_t dialogue) const;
  /// For messages.
  std::string name() const;
  /// Zero for a pipe.
  int64_t bytes() const;
};

/// A dialogue that is not parsed yet, so that another thread can do that.
struct DialogueLine {
  const Path* file;
  int64_t number;  ///< of the line
  std::string text;
  std::string default_id;

  Dialogue parse() const;
};

class DialogueReader {
 public:
  /// `files` must outlast the reader and its lines.
  explicit DialogueReader(const DialogueFiles& files) : files_(files), lines_(files.paths.front()) {}

  std::optional<DialogueLine> next();
  int64_t bytes_read() const { return earlier_bytes_ + lines_.bytes_read(); }

 private:
  const DialogueFiles& files_;
  LineReader lines_;
  size_t file_ = 0;
  size_t dialogues_in_file_ = 0;
  int64_t earlier_bytes_ = 0;
};

/// Refuses an id that it has seen before.
class UniqueIds {
 public:
  void add(std::string_view id, const DialogueLine& line);

 private:
  boost::unordered_flat_map<uint64_t, std::pair<const Path*, int64_t>> places_;
};

}  // namespace polymath
