#pragma once

#include <fmt/format.h>

#include <memory>

#include "knowledge/store_builder.hpp"
#include "lookup/desk.hpp"
#include "tests/support.hpp"

namespace polymath::lookup {

/// Of files by name: tables, `triples.csv`, `boxes.json` and Markdown pages.
inline std::unique_ptr<Desk> desk_of(const std::map<std::string, std::string>& files,
                                     const Path& language = "en") {
  const Scratch scratch;
  KnowledgeFiles given;
  for (const auto& [name, text] : files) {
    const Path path = scratch.write(name, text);
    (name == "triples.csv"   ? given.triples
     : name == "boxes.json"  ? given.infoboxes
     : name.ends_with(".md") ? given.texts
                             : given.tables)
        .push_back(path);
  }
  return std::make_unique<Desk>(std::make_shared<const KnowledgeStore>(read_store(given)),
                                read_language(language));
}

inline std::map<std::string, std::string> boat_files() {
  return {
      {"boats.csv",
       "boat_id,name,type,colour,price,weight,harbour_id,has_toilet,start time,extras\n"
       "B01,Sea Otter,canoe,red,£12.50,18 kg,1,no,09:00,map; paddles\n"
       "B02,Sea Swift,dinghy,blue,£40.00,90000 g,2,no,14:30,map\n"
       "B03,Marlowick,yacht,blue,£210.00,1500 kg,2,yes,18:00,radio; map\n"
       "B04,Jewellery Box Express,yacht,white,,1200 kg,1,yes,10:00,radio\n"
       "B05,Tern,canoe,green,£12.50,20 kg,1,no,09:00,paddles\n"},
      {"harbours.csv", "id,harbour,phone,fuel\n1,Northwick,01632 960001,yes\n2,Eel Quay,01632 960002,no\n"},
      {"Northwick.md", "# Northwick\n\nNorthwick is a small harbour. It was built in 1890.\n"},
      {"Eel Quay.md", "# Eel Quay\n\nEel Quay lies upriver. It was built in 1921.\n"},
      {"rules.md", "# Rules\n\nLife jackets are free. Dogs must stay ashore.\n"}};
}

/// The question is the lookup's own words, unless one is given.
inline Reply run(const Desk& desk, std::string_view lookup, std::string_view question = "",
                 const Reader& reader = {}) {
  const std::array turn = {Question::Utterance{true, question.empty() ? lookup : question}};
  const Question asked(desk.catalogue, turn);
  return reader ? desk.run(lookup_of(lookup), asked, reader) : desk.run(lookup_of(lookup), asked);
}

}  // namespace polymath::lookup
