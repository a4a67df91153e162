#include "pretrained/hub.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "common/errors.hpp"
#include "common/log.hpp"
#include "common/text.hpp"
#include "pretrained/download.hpp"
#include "pretrained/sha256.hpp"

namespace polymath {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? value : otherwise;
}

Path path_variable(const char* name, const Path& otherwise) {
  const std::string path = variable(name, otherwise.string());
  return path.starts_with("~/") ? variable("HOME") + path.substr(1) : path;
}

Path hub_home() {
  return path_variable("HF_HOME", path_variable("XDG_CACHE_HOME", "~/.cache") / "huggingface");
}

Path hub_cache() { return path_variable("HF_HUB_CACHE", hub_home() / "hub"); }

bool is_offline() {
  const std::string value = fold_case(variable("HF_HUB_OFFLINE", variable("TRANSFORMERS_OFFLINE")));
  return value == "1" || value == "true" || value == "yes" || value == "on";
}

std::string hub_token() {
  return std::string(trim(variable("HF_TOKEN", read_if_present(hub_home() / "token").value_or(""))));
}

/// Whether it is safe in a URL and under the cache.
bool is_plain_path(std::string_view text, int64_t most_slashes) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_./").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return !text.empty() && std::isalnum(static_cast<unsigned char>(text.front())) != 0 &&
         !text.ends_with('/') && std::ranges::all_of(text, is_plain) &&
         std::ranges::count(text, '/') <= most_slashes && text.find("..") == std::string_view::npos;
}

/// Ranks and jobs that want one model take turns, where the file system has locks.
class DownloadLock : boost::noncopyable {
 public:
  explicit DownloadLock(const Path& repository) {
    const Path folder = repository.parent_path() / ".locks" / repository.filename();
    std::error_code error;
    fs::create_directories(folder, error);
    descriptor_ = open((folder / "polymath.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0)
      refuse("cannot write in {}; set HF_HOME to a folder of your own", hub_cache().string());
    flock(descriptor_, LOCK_EX);
  }
  ~DownloadLock() { close(descriptor_); }

 private:
  int descriptor_;
};

/// Goes on from where a broken transfer stopped, or starts again if the server cannot do that.
Download download_with_retries(const std::string& url, const Path& partial, const std::string& label) {
  constexpr int kTries = 4;
  for (int tries = 1;; ++tries) {
    const uintmax_t before = fs::exists(partial) ? fs::file_size(partial) : 0;
    Download result = download(url, hub_token(), partial, label);
    const bool cannot_resume = before > 0 && (result.status == 200 || result.status == 416);
    const bool may_pass = result.status / 100 == 2 || result.status / 100 == 5 || result.status == 429;
    if (cannot_resume) result.failure = "the server cannot resume a download";
    if (cannot_resume || fs::file_size(partial) == 0) fs::remove(partial);
    if (result.failure.empty() || tries == kTries || !(cannot_resume || may_pass)) return result;
    log::warn("{}: {}; trying again", label, result.failure);
    if (result.status / 100 != 2) sleep(tries);
  }
}

}  // namespace

ModelFiles::ModelFiles(std::string folder_or_name, std::string revision)
    : name_(std::move(folder_or_name)), revision_(std::move(revision)) {
  if (std::error_code unreachable; fs::is_directory(name_, unreachable)) {
    name_ = fs::canonical(name_).string();
    return;
  }
  if (!is_plain_path(name_, 1))
    refuse("the base model {} is neither a folder nor a name on the hub, such as owner/model", quote(name_));
  if (!is_plain_path(revision_, 8)) refuse("{} is no branch, tag or commit", quote(revision_));
  repository_ = hub_cache() / ("models--" + boost::replace_all_copy(name_, "/", "--"));
  read_commit();
}

void ModelFiles::read_commit() {
  commit_ = is_hexadecimal(revision_, kSha1Digits)
                ? revision_
                : std::string(trim(read_if_present(repository_ / "refs" / revision_).value_or("")));
  if (!is_hexadecimal(commit_, kSha1Digits)) commit_.clear();
}

std::optional<Path> ModelFiles::find(const std::string& file) const {
  if (!is_plain_path(file, 0)) refuse("{}: {} cannot be the name of one of its files", name_, quote(file));
  if (!repository_.empty() && commit_.empty()) return std::nullopt;
  const Path path = (repository_.empty() ? Path(name_) : repository_ / "snapshots" / commit_) / file;
  return fs::exists(path) ? std::optional(path) : std::nullopt;
}

std::optional<Path> ModelFiles::fetch(const std::string& file) {
  if (auto path = find(file); path || repository_.empty() || is_offline()) return path;
  const DownloadLock lock(repository_);
  if (commit_.empty()) read_commit();
  if (auto path = find(file)) return path;
  return download_file(file);
}

Path ModelFiles::require(const std::string& file) {
  if (auto path = fetch(file)) return *path;
  if (repository_.empty()) refuse("{}: has no {}", name_, file);
  if (is_offline()) {
    refuse(
        "{}: is no folder, {} lacks its {}, and HF_HUB_OFFLINE is set. Run `polymath fetch {}` where there "
        "is a network.",
        name_, hub_cache().string(), file, name_);
  }
  refuse("{}: is no folder, and the hub has no model of that name with a {} at the revision {}", name_, file,
         revision_);
}

std::optional<Path> ModelFiles::download_file(const std::string& file) {
  const std::string endpoint =
      boost::trim_right_copy_if(variable("HF_ENDPOINT", "https://huggingface.co"), boost::is_any_of("/"));
  const std::string url = fmt::format("{}/{}/resolve/{}/{}", endpoint, name_,
                                      percent_encoded(commit_.empty() ? revision_ : commit_), file);
  // Beside the lock, so that a wrong name leaves no repository in the cache.
  const Path partial = hub_cache() / ".locks" / repository_.filename() / (commit_ + file + ".incomplete");
  if (commit_.empty()) fs::remove(partial);  // the branch may have moved
  Download result = download_with_retries(url, partial, file);
  if (result.status == 404) return std::nullopt;
  if (result.status == 401 || result.status == 403) {
    refuse(
        "{}: is no folder, and the hub refuses it ({}). Check the name. For a gated or private model, set "
        "HF_TOKEN.",
        name_, result.status);
  }
  if (!result.failure.empty()) {
    fail(
        "{}: cannot download {}: {}. Run `polymath fetch {}` where there is a network, with the same "
        "HF_HOME.",
        name_, file, result.failure, name_);
  }

  const std::string& commit = result.headers["x-repo-commit"];
  const std::string tag =
      boost::trim_copy_if(result.headers[result.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag"],
                          boost::is_any_of("W/\""));
  const std::string digest = sha256_of(open_input(partial));
  const bool is_damaged = is_hexadecimal(tag, kSha256Digits) && tag != digest;
  if (is_damaged || !is_hexadecimal(commit, kSha1Digits)) {
    fs::remove(partial);
    fail("{}: {}", name_,
         is_damaged ? file + " arrived damaged; try again" : "HF_ENDPOINT does not answer as a hub does");
  }
  const Path blob = Path("blobs") / (is_hexadecimal(tag, kSha1Digits) ? tag : digest);
  Path link = repository_ / "snapshots" / (commit_.empty() ? commit : commit_) / file;
  fs::create_directories(repository_ / "blobs");
  fs::create_directories(link.parent_path());
  flush_to_disk(partial);
  fs::rename(partial, repository_ / blob);
  fs::remove(link);
  fs::create_symlink("../.." / blob, link);
  if (commit_.empty()) write_file(repository_ / "refs" / revision_, commit_ = commit);
  if (!std::exchange(has_downloaded_, true)) log::info("downloading {} into {}", name_, hub_cache().string());
  return link;
}

}  // namespace polymath
