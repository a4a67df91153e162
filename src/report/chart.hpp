#pragma once

#include <string>
#include <vector>

#include "report/axis.hpp"
#include "report/html.hpp"
#include "report/run_record.hpp"

namespace polymath::report {

/// One run in a chart.
struct Line {
  const RunRecord* run;
  std::string name;
  size_t style = 0;  ///< lines of one style share a colour and a dash
};

/// What a chart shows.
struct Figure {
  std::string_view title;
  Curve RunRecord::* curve;
  Scale scale;
  bool of_validation;
};

/// The classes that give an element the colour and dash of a style.
std::string classes_of(size_t style);

/// An SVG of one curve of each run against its steps, with the halvings marked. Empty if there is no point.
Html chart(const Figure& figure, const std::vector<Line>& lines);

}  // namespace polymath::report
