#pragma once

#include <cstdint>

#include "ops/cpu/matrix.hpp"

// The register-blocked loops under our matmul, in the widest vectors that the processor has.
namespace polymath::ops::cpu {

/// `out` += `left` `right`.
struct Matmul {
  View left;
  View right;
  Extents extents;
  Target out;
};

struct Tiles {
  int64_t panel_width;
  /// For a row-major `right` that has `panel_width` columns to read, however few of them `out` has.
  void (*add_panel)(const Matmul&);
  /// For a row-major `left` and a column-major `right`, so that both are read where they lie.
  void (*add_dots)(const Matmul&);
};

const Tiles& tiles();

}  // namespace polymath::ops::cpu
