#include "common/installation.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "common/errors.hpp"

namespace polymath {
namespace fs = std::filesystem;
namespace {

Path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }
Path installed_files() { return program_folder().parent_path() / "share/polymath"; }

}  // namespace

bool is_installed() {
  const Path name = program_folder().filename();
  return (name == "bin" || name == "libexec") && fs::is_directory(installed_files());
}

Path program_with_models() {
  return (is_installed() ? program_folder().parent_path() : program_folder()) / "libexec/polymath";
}

void execute(const Path& program, std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execv(program.c_str(), pointers.data());
  fail("cannot run {}: {}", program.string(), std::strerror(errno));
}

Path shipped_files() {
  if (is_installed()) return installed_files();
  const char* root = std::getenv("POLYMATH_ROOT");
  return root != nullptr ? root : POLYMATH_SOURCE;
}

}  // namespace polymath
