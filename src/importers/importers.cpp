#include "importers/importers.hpp"

#include <algorithm>
#include <array>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "importers/formats.hpp"

namespace polymath {
namespace {

struct Format {
  std::string_view name;
  void (*read)(Source&, Output&, Report&);  ///< null for the demo, which has no source
};

constexpr std::array kFormats = {
    Format{"demo", nullptr},
    Format{"kdconv", import_kdconv},
    Format{"crosswoz", import_crosswoz},
    Format{"crosswoz-open", import_crosswoz_open},
    Format{"risawoz", import_risawoz},
    Format{"glmp", import_glmp},
    Format{"convlab", import_convlab},
    Format{"smd", import_smd},
};

}  // namespace

std::string import_formats() {
  std::string names;
  for (const Format& format : kFormats) names.append(names.empty() ? "" : ", ").append(format.name);
  return names;
}

std::string import_corpus(const ImportOptions& options) {
  const auto* format = std::ranges::find(kFormats, options.format, &Format::name);
  if (format == kFormats.end()) {
    refuse("unknown format {}; the formats are {}", quote(options.format), import_formats());
  }
  if (format->read == nullptr && options.source) refuse("demo is synthetic and takes no SOURCE");
  if (format->read != nullptr && !options.source) {
    refuse("{} needs a SOURCE: the corpus's folder or archive", format->name);
  }
  if (options.out.empty()) refuse("--out names no folder");

  Report report;
  Output output(options.out, options.splits, report);
  if (options.source) {
    Source source(*options.source, report);
    format->read(source, output, report);
  } else {
    import_demo(output);
  }
  return report.text() + output.commit();
}

}  // namespace polymath
