#include "common/installation.hpp"

#include <cstdlib>

namespace polymath {
namespace fs = std::filesystem;
namespace {

Path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }
Path installed_files() { return program_folder().parent_path() / "share/polymath"; }

}  // namespace

bool is_installed() { return program_folder().filename() == "bin" && fs::is_directory(installed_files()); }

Path shipped_files() {
  if (is_installed()) return installed_files();
  const char* root = std::getenv("POLYMATH_ROOT");
  return root != nullptr ? root : POLYMATH_SOURCE;
}

}  // namespace polymath
