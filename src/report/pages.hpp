#pragma once

#include <string>

#include "report/findings.hpp"
#include "report/run_record.hpp"
#include "sweep/sweep.hpp"

// A page has no script, and refers to nothing outside itself.
namespace polymath::report {

std::string page_of(const RunRecord& run, const Findings& findings);
std::string page_of(const sweep::Sweep& sweep, const Findings& findings);

}  // namespace polymath::report
