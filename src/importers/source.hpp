#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"
#include "common/json.hpp"
#include "importers/report.hpp"

namespace polymath {

class ArchiveStream;

/// One file of a corpus, on disk or inside archives.
struct Member {
  Path path;                    ///< as messages show it, with archives for folders: data.zip/data/db.json
  Path unpacked;                ///< where it would lie if every archive were unpacked in place
  Path file;                    ///< on disk: itself, or the outermost archive
  std::vector<size_t> entries;  ///< its position in each archive, from the outermost in

  std::string name() const { return path.filename().string(); }
  /// The name of the folder or archive that holds it.
  std::string folder() const;
};

/// The files of a corpus as its authors publish it: a folder, an archive or one file, with archives inside.
class Source {
 public:
  Source(const Path& root, Report& report);

  /// In the order of their paths. A file that lies unpacked beside its archive counts once.
  std::vector<Member> find(const std::function<bool(const Member&)>& wanted) const;
  std::vector<Member> named(std::string_view name) const;
  /// The only candidate, or the first of identical copies. Refuses none, and several that differ.
  Member one_of(const std::vector<Member>& candidates, std::string_view what) const;
  /// `one_of` for each of the names that some file has. False if none has.
  bool for_each_named(std::span<const std::string_view> names,
                      const std::function<void(const Member&)>& visit) const;
  std::string read(const Member& member) const;
  JsonDocument read_json(const Member& member) const { return {read(member), member.path.string()}; }

  /// Keeps only the members inside a folder, and refuses damaged archives among them.
  void narrow_to(const Path& unpacked_folder);
  /// An archive that could not be listed may have held a part of the corpus.
  void refuse_damaged_archives() const;
  [[noreturn]] void refuse_missing(std::string_view what) const;

 private:
  struct Fault {
    Path unpacked;
    std::string message;
  };

  void add_folder(const Path& folder, std::set<Path>& visited);
  void add(const Member& member, ArchiveStream* holder);
  void add_contents(const Member& member, ArchiveStream& archive);

  Path root_;
  Report& report_;
  std::vector<Member> members_;
  std::vector<Fault> faults_;
};

}  // namespace polymath
