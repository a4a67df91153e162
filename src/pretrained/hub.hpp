#pragma once

#include <optional>
#include <string>

#include "common/files.hpp"
#include "common/json.hpp"

namespace polymath {

inline JsonDocument read_model_json(const Path& path) {
  constexpr size_t kLongest = 1U << 27U;
  return {read_file(path, kLongest), path.string()};
}

/// A model's files: a folder's, or one commit's of a repository on the Hugging Face hub. Those come from the
/// cache that the hub's own clients keep, and only what it lacks is downloaded.
class ModelFiles {
 public:
  /// `revision` is a branch, tag or commit, and means nothing for a folder.
  ModelFiles(std::string folder_or_name, std::string revision);

  /// The hub's name, or the folder's absolute path.
  const std::string& name() const { return name_; }
  /// Empty for a folder.
  const std::string& commit() const { return commit_; }

  /// Without the network.
  std::optional<Path> find(const std::string& file) const;
  /// Nothing if the model has no such file, or the hub is not to be asked.
  std::optional<Path> fetch(const std::string& file);
  Path require(const std::string& file);

 private:
  void read_commit();
  std::optional<Path> download_file(const std::string& file);

  std::string name_, revision_, commit_;
  Path repository_;  ///< in the cache; empty for a folder
  bool has_downloaded_ = false;
};

}  // namespace polymath
