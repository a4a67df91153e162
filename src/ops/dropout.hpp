#pragma once

#include "ops/mask.hpp"
#include "ops/tensor.hpp"

namespace polymath::ops {

/// `row_keys` has a Dropout::row_key for each row.
Tensor dropout(const Tensor& rows, const Ids& row_keys, const Dropout& site);

namespace plain {
Tensor dropout(const Tensor& rows, const Ids& row_keys, const Dropout& site);
/// Zero or the gain, for each of `columns` columns of each key: one more dimension than `row_keys`.
Tensor dropout_mask(const Tensor& row_keys, int64_t columns, const Dropout& site);
}  // namespace plain

}  // namespace polymath::ops
