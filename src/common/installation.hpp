#pragma once

#include "common/files.hpp"

// Where the files that ship with the program lie.
namespace polymath {

/// Whether this program is under an installed PREFIX, rather than one in a build folder.
bool is_installed();

/// The folder that holds configs/, cluster/ and launch/: PREFIX/share/polymath, or else the checkout.
Path shipped_files();

/// The build of this program that has LibTorch: PREFIX/libexec/polymath, or the same under the build folder.
Path program_with_models();

/// Replaces this process. `words` start with the name that it will go by.
[[noreturn]] void execute(const Path& program, std::vector<std::string> words);

}  // namespace polymath
