#pragma once

#include "importers/output.hpp"
#include "importers/report.hpp"
#include "importers/source.hpp"

// One function a format, each in the file of its name. docs/corpora.md states their rules.
namespace polymath {

void import_demo(Output& output);
void import_kdconv(Source& source, Output& output, Report& report);
void import_crosswoz(Source& source, Output& output, Report& report);
void import_crosswoz_open(Source& source, Output& output, Report& report);
void import_risawoz(Source& source, Output& output, Report& report);
void import_glmp(Source& source, Output& output, Report& report);
void import_convlab(Source& source, Output& output, Report& report);
void import_smd(Source& source, Output& output, Report& report);

}  // namespace polymath
