#pragma once

#include "common/files.hpp"

// Where the files that ship with the program lie.
namespace polymath {

/// Whether this program is PREFIX/bin/polymath, rather than one in a build folder.
bool is_installed();

/// The folder that holds configs/, cluster/ and launch/: PREFIX/share/polymath, or else the checkout.
Path shipped_files();

}  // namespace polymath
