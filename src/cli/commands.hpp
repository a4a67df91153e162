#pragma once

#include "cli/arguments.hpp"
#include "common/errors.hpp"

namespace polymath {

struct KnowledgeFiles;

/// Declares --tables, --triples, --texts and --infoboxes.
Arguments& add_knowledge_options(Arguments& arguments, KnowledgeFiles& files);

ExitStatus import_command(Arguments& arguments);
ExitStatus pack_command(Arguments& arguments);
ExitStatus inspect_command(Arguments& arguments);
ExitStatus fetch_command(Arguments& arguments);
ExitStatus train_command(Arguments& arguments);
ExitStatus generate_command(Arguments& arguments);
ExitStatus chat_command(Arguments& arguments);
ExitStatus evaluate_command(Arguments& arguments);
ExitStatus export_command(Arguments& arguments);
ExitStatus sweep_command(Arguments& arguments);
ExitStatus report_command(Arguments& arguments);

}  // namespace polymath
