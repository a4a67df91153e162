#pragma once

#include "configuration/configuration.hpp"
#include "models/model.hpp"

namespace polymath {

/// Gives a new model an earlier run's weights. Rows for words and labels go by their spelling, and those that
/// the earlier run did not have stay as they were initialized. Refuses a run of another shape.
void start_from(const Path& earlier_run, const Configuration& configuration, Model& model);

}  // namespace polymath
