#include "knowledge/readers/readers.hpp"

#include <fmt/ranges.h>

#include "common/hash.hpp"
#include "common/json.hpp"
#include "common/text.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

struct Collected final : KnowledgeSink {
  std::vector<std::string> tables;
  std::vector<Row> rows;
  std::vector<Triple> triples;
  std::vector<Passage> passages;
  std::vector<Infobox> boxes;
  std::vector<int64_t> lines;

  void row(std::string_view table, const Row& row, Location place) override {
    tables.emplace_back(table);
    keep(rows, row, place);
  }
  void triple(const Triple& triple, Location place) override { keep(triples, triple, place); }
  void passage(const Passage& passage, Location place) override { keep(passages, passage, place); }
  void infobox(const Infobox& box, Location place) override { keep(boxes, box, place); }

  template <class T>
  void keep(std::vector<T>& items, const T& item, Location place) {
    items.push_back(item);
    lines.push_back(place.line);
  }
};

Collected read(void (*reader)(const Path&, KnowledgeSink&), const std::string& name, std::string_view bytes) {
  const Scratch scratch;
  Collected all;
  reader(scratch.write(name, bytes), all);
  return all;
}

Collected table(std::string_view bytes) { return read(read_table, "t.csv", bytes); }
Collected triples(std::string_view bytes) { return read(read_triples, "t.csv", bytes); }
Collected infoboxes(std::string_view bytes) { return read(read_infoboxes, "t.json", bytes); }
Collected markdown(std::string_view bytes) { return read(read_document, "Stem.MD", bytes); }

void expect_refusals(Collected (*reader)(std::string_view), const Cases& cases) {
  for (const auto& one : cases) EXPECT_THAT(refusal_of([&] { reader(one.first); }), HasSubstr(one.second));
}

template <class T>
const T& pick(Random& random, const std::vector<T>& items) {
  return items[random.below(std::ssize(items))];
}

TEST(TableFile, GivesTheCleanFilesRowsHoweverItWasSaved) {
  const std::vector<Row> clean = {{{"name", {"Alder"}}, {"code", {"00123"}}, {"note", {"quiet, small"}}},
                                  {{"name", {"Birch"}}, {"code", {"7"}}, {"note", {}}}};
  const std::string body = "name,code,note\nAlder,00123,\"quiet, small\"\nBirch,7,\n";
  for (const std::string& saved : std::vector<std::string>{
           body,
           "\xEF\xBB\xBFname;code;note\r\nAlder;00123;quiet, small\r\nBirch;7;",
           "name\tcode\tnote\rAlder\t00123\tquiet, small\rBirch\t7\r",
           "\xEF\xBB\xBF\"sep=|\"\r\nname|code|note\r\nAlder|00123|quiet, small\r\nBirch|7|\r\n",
           "name , code, note\n Alder, =\"00123\", \"quiet, small\" \n \nBirch, 7, \"\"\n,,\n",
           ";;;;;\n;name;code;;note;\n;Alder;00123;;quiet, small;\n;;;;;\n;Birch;7;;;\n",
           ",name,code,note\n0,Alder,00123,\"quiet, small\"\n1,Birch,7,\n",
           ",code,note\nAlder,00123,\"quiet, small\"\nBirch,7,\n",
           "name,code,note\nAlder,00123,\"quiet, small\"\n\xEF\xBB\xBFname,code,note\nBirch,7,\n",
           "Inns, by name\nname;code;note\nAlder;00123;quiet, small\nBirch;7;\n",
           "Inns\n" + body,
           "Inns,,\n,,\n" + body,
           ",Inns,\nSpring 2024,,\n" + body,
           "Inns, spring 2024\n" + body,
           "Exported,2024-01-01,\nBy,hand,\n\n" + body,
           "# Inns, old, new\n" + body,
           "```csv\n" + body + "```\n",
       }) {
    EXPECT_EQ(table(saved).rows, clean) << saved;
  }
}

TEST(TableFile, TakesNoRowForAHeaderOrTitle) {
  for (const auto& [bytes, expected] : Cases{
           {"name,price\nAlder,n/a\nBirch,5\nCedar,6\n", "name=Alder price=n/a"},
           {"name,area\n\nAlder,north\n", "name=Alder area=north"},
           {"Inns,\nname,area\nAlder,north\n", "name=Alder area=north"},
           {"Inns,,\nname,2023,2024\nAlder,1,2\n", "name=Alder 2023=1 2024=2"},
           {",area,stars,price\nAlder,north,none,n/a\nBirch,south,1,5\n",
            "name=Alder area=north stars=none price=n/a"},
           {"#,name\n1,Alder\n", "#=1 name=Alder"},
           {"name\nAlder, the old\nBirch\n", "name=Alder, the old"},
           {"name;price, EUR\nAlder;1,5\nBirch;2,5\n", "name=Alder price, EUR=1,5"},
           {"name,tags,note\nAlder,a;b\nBirch,c;d\nCedar,e;f\n", "name=Alder tags=a;b note="},
           {"name,near,\"price\r\n (EUR)\",near\nAlder,mill,5,lake\n",
            "name=Alder near=mill|lake price (EUR)=5"},
           {"name\tsize\n\"The Mill\" inn\t5\" wide\n", R"(name="The Mill" inn size=5" wide)"},
       }) {
    const std::vector<Row> rows = table(bytes).rows;
    std::vector<std::string> cells;
    for (const auto& [name, values] : rows.at(0))
      cells.push_back(fmt::format("{}={}", name, fmt::join(values, "|")));
    EXPECT_EQ(fmt::format("{}", fmt::join(cells, " ")), expected);
  }
}

TEST(TableFile, RefusesWithTheLineAndTheCause) {
  expect_refusals(
      table,
      {
          {"", "t.csv: is empty"},
          {"name,price\n,\n", "t.csv:1: the table has a header but no rows"},
          {"name,price\nAlder,5\nBirch, old,6\n", "t.csv:3: '6' stands in column 3, which has no name"},
          {"name,price\nAlder,5\n\"Birch,6\nCedar,7\n", "t.csv:3: a quote opens here and never closes"},
          {"name,size\n\"Alder,5\nBirch,6\" wide\n", "t.csv:2: a quote opens here and closes in the middle"},
          {"name,note\nAlder,\"a\ncaf\xE9\"\n", "t.csv:3: these bytes are not UTF-8"},
          {std::string("\xFF\xFEn\0a\0", 6), "t.csv:1: these bytes are not UTF-8"},
          {"PK\x03\x04", "save each sheet as CSV"},
          {"name,\nAlder,5\nBirch,6\n", "t.csv:1: is this line the header, or a title"},
          {"Inns, 2024\nname,price\nAlder,5\n", "t.csv:1: is this line the header, or a title"},
          {"name,area,\nAlder,north,old\nBirch,south,new\n", "t.csv:1: is this line the header, or a title"},
          {"Inns\n\nname\nAlder\n", "t.csv:1: is this line the header, or a title"},
          {"a,b\n1" + std::string(1000, ',') + "2\n", "t.csv:2: the row is wider than the limit of 1000"},
          {"a,b\n\"" + std::string(17U << 20U, 'x'), "t.csv:2: the row is longer than the limit of 16 MiB"},
      });
}

/// A random table, and the bytes that a spreadsheet with random habits saves for it.
struct SavedTable {
  SavedTable(Random& random, int64_t count)
      : separator(pick<std::string>(random, {",", ";", "\t"})),
        line_end(pick<std::string>(random, {"\n", "\r\n", "\r"})),
        quotes_all(random.below(2) == 0),
        margin(random.below(2)) {
    const std::vector<std::string> pieces = {"ab", "007", ",", ";", "\t", "\"", "\n", " ", "é", "店"};
    std::vector<std::string> cells(3 + random.below(4));
    cells[0] = "A title, of sorts";
    if (random.below(2) == 0) save(cells);
    for (size_t column = 0; column < cells.size(); ++column) cells[column] = fmt::format("column{}", column);
    save(cells);
    while (std::ssize(rows) < count) {
      if (random.below(9) == 0) save(std::vector<std::string>(cells.size()));
      Row& row = rows.emplace_back();
      for (std::string& cell : cells) {
        cell = row.empty() ? "n" : "";
        for (int64_t length = random.below(5); length > 0; --length) cell += pick(random, pieces);
        row.push_back({fmt::format("column{}", row.size())});
        if (!trim(cell).empty()) row.back().values.emplace_back(trim(cell));
      }
      lines.push_back(line);
      save(cells);
    }
  }

  void save(std::vector<std::string> cells) {
    for (std::string& cell : cells) {
      if (!quotes_all && cell.find_first_of(separator + "\"\n") == std::string::npos) continue;
      line += std::ranges::count(cell, '\n');
      std::string quoted;
      for (const char letter : cell)
        quoted += letter == '\n' ? line_end : std::string(letter == '"' ? 2 : 1, letter);
      cell = '"' + quoted + '"';
    }
    cells.insert(cells.begin(), margin, "");
    bytes += fmt::format("{}{}", fmt::join(cells, separator), line_end);
    ++line;
  }

  std::string separator, line_end;
  bool quotes_all;
  int64_t margin;
  std::string bytes;
  int64_t line = 1;
  std::vector<Row> rows;
  std::vector<int64_t> lines;
};

TEST(TableFile, AnyTableComesBackWithItsLines) {
  for (uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    const SavedTable saved(random, 1 + random.below(12));
    const Collected all = table(saved.bytes);
    ASSERT_EQ(all.rows, saved.rows) << saved.bytes;
    ASSERT_EQ(all.lines, saved.lines) << saved.bytes;
  }
}

TEST(TableFile, ARowMayBeCutAnywhereBetweenTwoReads) {
  const std::string row = "\"é \"\"a\"\"\r\nb\",5\r\n";
  const std::string start = "name,price\r\nfirst,";
  for (size_t before = 0; before <= row.size() + 2; ++before) {
    const Collected all = table(fmt::format("{:1<{}}\r\n{}last,6", start, (1U << 18U) - before, row));
    ASSERT_THAT(all.lines, ElementsAre(2, 3, 5)) << before;
    ASSERT_EQ(all.rows[1], (Row{{"name", {"é \"a\"\nb"}}, {"price", {"5"}}}));
  }
}

TEST(TriplesFile, NeedsNoHeaderAndFollowsOne) {
  const std::vector<Triple> clean = {{"Orm", "code", "00123"}, {"Orm", "near", "Vale, upper"}};
  for (const std::string_view saved : {
           "Orm,code,00123\nOrm,near,\"Vale, upper\"\n",
           "Head;Relation;TAIL\r\nOrm;code;00123\r\n;;\r\nOrm;near;Vale, upper",
           "Facts\t\t\t\n\n\tOrm\tcode\t00123\t\n\tOrm\tnear\tVale, upper\t\n",
           "Facts, old, new\nsubject,predicate,object\nOrm,code,00123\nOrm,near,\"Vale, upper\"\n",
           ",object,source,subject,predicate\n0,00123,map,Orm,code\n1,\"Vale, upper\",,Orm,near\n",
       }) {
    EXPECT_EQ(triples(saved).triples, clean) << saved;
  }
  EXPECT_THAT(triples("Facts\nh,r,t\n\na,b,c\n").lines, ElementsAre(4));
  expect_refusals(triples,
                  {
                      {"a b c\n", "t.csv:1: a triple is three cells"},
                      {"a,b,c\nd,,f\n", "t.csv:2: the triple has no relation"},
                      {"a,b,\nd,e,f\n", "t.csv:1: is this line a title, or a triple that lacks a part?"},
                      {"a,b,c\nd,e,f, g\n", "t.csv:2: 'g' stands in column 4"},
                      {"a,b,c,d\n", "t.csv:1: a triple is 3 cells, not 4"},
                      {"head,relation,tail\n", "a header but no triples"},
                  });
}

TEST(Document, IsNamedByItsOwnHeadingOrItsStem) {
  const auto one = [](std::string title, std::string text) {
    return ElementsAre(Passage{std::move(title), "", std::move(text)});
  };
  EXPECT_THAT(markdown("\xEF\xBB\xBF# Lake *Orm* #\r\n\r\nDeep.\r\n## Fish\r\nPike.").passages,
              one("Lake Orm", "Deep.\nFish\nPike."));
  EXPECT_THAT(markdown("Lake Orm\n====\nDeep.\n").passages, one("Lake Orm", "Deep."));
  EXPECT_THAT(markdown("---\ntags: [a]\ntitle: \"C#\"\n---\nDeep.\n").passages, one("C#", "Deep."));
  EXPECT_THAT(markdown("Deep.\n\n## Fish\n").passages, one("Stem", "Deep.\n\nFish"));
  EXPECT_THAT(markdown("```sh\n# *not* a heading\n```\n").passages, one("Stem", "# *not* a heading"));
  EXPECT_THAT(read(read_document, "Cafe\u0301.txt", "*Deep*.\n# 1\n").passages,
              one("Caf\u00e9", "*Deep*.\n# 1"));
  EXPECT_THAT(markdown(" \n").passages, testing::IsEmpty());
  expect_refusals(markdown, {{"fine\ncaf\xE9", "Stem.MD:2: these bytes are not UTF-8"}});
}

TEST(Document, KeepsTheWordsThatAReaderSees) {
  for (const auto& [written, seen] : Cases{
           {"**Open** _daily_, see [the map](http://a.example/m_(2)) or `a_*b*`.",
            "Open daily, see the map or a_*b*."},
           {"A 4* inn, 2*3*4, 5 * 6, snake_case_name, [1] and \\*this\\*",
            "A 4* inn, 2*3*4, 5 * 6, snake_case_name, [1] and *this*"},
           {"这是**很好**的店", "这是很好的店"},
           {"- one\n* two\n> three\n\n***\n<!-- a\n\nnote -->\n-5 degrees", "one\ntwo\nthree\n\n-5 degrees"},
       }) {
    EXPECT_EQ(markdown(written).passages.at(0).text, seen);
  }
}

TEST(Document, ALongOneIsCutAtHeadingsAndSentencesAndLosesNoWord) {
  Tokenizer tokenizer(TokenizerKind::kIcu);
  for (uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    std::vector<std::string> lines = {"# Title"};
    std::vector<std::string> sections = {""};
    std::string written;
    const bool has_stops = seed % 5 != 0;
    while (lines.size() < 150) {
      // Each word names its line.
      const std::string word = fmt::format("w{}", lines.size() + 1);
      const int64_t kind = random.below(30);
      std::string line = kind < 3 && kind > 0 ? "" : word;
      for (int64_t length = kind < 3 ? 0 : random.below(has_stops ? 30 : 150); length > 0; --length)
        line += " " + word;
      if (kind >= 3 && has_stops) line += ".";
      written += line;
      lines.push_back(kind == 0 ? "## " + line : line);
      sections.push_back(kind == 0 ? word : sections.back());
    }
    const Collected all = markdown(fmt::format("{}", fmt::join(lines, "\n")));
    std::string given;
    for (size_t index = 0; index < all.passages.size(); ++index) {
      const auto& [title, section, text] = all.passages[index];
      ASSERT_EQ(title, "Title");
      ASSERT_EQ(std::stoi(text.substr(1)), all.lines[index]);
      ASSERT_EQ(section, sections[all.lines[index] - 1]);
      ASSERT_LE(tokenizer.cut(text).size(), kPassageWords);
      ASSERT_TRUE(!has_stops || trim(text).ends_with('.') || trim(text) == section) << text;
      given += text;
    }
    for (std::string* text : {&written, &given})
      std::erase_if(*text, [](char letter) { return letter <= ' '; });
    ASSERT_EQ(given, written);
  }
}

TEST(InfoboxFile, TakesAnObjectOrAList) {
  const std::vector<Infobox> clean = {
      {"Orm", {{"depth", {"1.50"}}, {"fish", {"pike", "eel"}}, {"at.x", {"007"}}}}};
  const std::string fields = R"("depth": 1.50, "fish": ["pike", " eel "], "none": null, "at": {"x": "007"})";
  for (const std::string& saved : {
           "\xEF\xBB\xBF{\"Orm\": {" + fields + "}, \"Empty\": {}}\r\n",
           "[{" + fields + R"(, "Title": "Orm"}])",
           R"([{"lake": "Orm", )" + fields + "}]",
           R"({"lakes": [{"name": "Orm", )" + fields + "}]}",
           R"({"infoboxes": {"Orm": {)" + fields + "}}}",
       }) {
    EXPECT_EQ(infoboxes(saved).boxes, clean) << saved;
  }
  EXPECT_THAT(infoboxes("{\n\"a\": {\n\"k\": 1},\n\n\"b\": {\"k\": 2}}").lines, ElementsAre(2, 5));
  expect_refusals(
      infoboxes,
      {
          {"{}", "t.json: holds no infobox"},
          {"{\n\"depth\": 5}", "t.json:2: 'depth' is not an infobox"},
          {"[{\"title\": \"a\", \"k\": 1},\n{\"k\": \"b\", \"l\": 1}]", "t.json:2: an infobox has no title"},
          {"{\"a\": {\"k\": 1,\n\"k\": 2}}", "t.json:2: column 7: the key 'k' is repeated"},
          {"{\"a\": {\"k\": 1},\n\n}", "t.json:3: column 1: not valid JSON"},
          {"{\"a\": {\n\"k\": \"caf\xE9\"}}", "t.json:2: column 11: these bytes are not UTF-8"},
          {std::string("{\"a\": {\"k\": 1}}\0lost", 20), "not UTF-8"},
          {std::string(100'000, '['), "deeper than the limit"},
      });
}

TEST(KnowledgeFiles, AnyBytesAreReadOrRefusedWithTheFilesName) {
  const std::vector<std::string> pieces = {
      "a",  "1",       ",",    ";",   "\t",    "\"",   "\n", "\n",     "\r", " ", "#",
      "# ", "*",       "`",    "```", "---\n", "[",    "](", ")",      "{",  "}", "]",
      ":",  "\"a\": ", "<!--", "-->", "\\",    "sep=", "=",  "title:", "é"};
  const Scratch scratch;
  for (uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    std::string bytes;
    for (int64_t length = random.below(30); length > 0; --length) bytes += pick(random, pieces);
    const Path file = scratch.write("t.md", bytes);
    for (const auto reader : {read_table, read_triples, read_document, read_infoboxes}) {
      Collected all;
      ASSERT_THAT(refusal_of([&] { reader(file, all); }),
                  testing::AnyOf(HasSubstr("t.md:"), HasSubstr("not refused")));
    }
  }
}

TEST(KnowledgeFiles, ACorpusFolderGivesEachFileOnceAndNoLitter) {
  const Scratch scratch;
  for (const char* folder :
       {"knowledge/Tables", "knowledge/triples", "knowledge/texts/lakes", "knowledge/texts/.git"})
    create_directories(scratch.path() / folder);
  const Path inns = scratch.write("knowledge/Tables/inns.CSV", "name,price\nAlder,5\n");
  const Path orm = scratch.write("knowledge/texts/lakes/Orm.txt", "Deep.");
  for (const char* litter : {"Tables/._inns.csv", "Tables/~$inns.csv", "texts/.git/notes.txt"})
    scratch.write(std::string("knowledge/") + litter, "\xFF");
  KnowledgeFiles files{.tables = {inns}};
  files.add_from_corpus(scratch.path());
  EXPECT_THAT(files.list(), ElementsAre(inns, orm));
  Collected all;
  read_knowledge(files, all);
  EXPECT_THAT(all.tables, ElementsAre("inns"));
  EXPECT_THAT(all.passages, ElementsAre(Passage{"Orm", "", "Deep."}));

  files.tables.push_back(scratch.write("inns.tsv", "name\tprice\nBirch\t6\n"));
  EXPECT_THAT(refusal_of([&] { read_knowledge(files, all); }), HasSubstr("names the table 'inns' too"));
  EXPECT_THAT(refusal_of([&] { KnowledgeFiles{.texts = {"absent"}}.list(); }),
              HasSubstr("absent: No such file"));
  EXPECT_THAT(refusal_of([&] { KnowledgeFiles{.infoboxes = {scratch.path()}}.list(); }),
              HasSubstr("holds no infoboxes"));
}

TEST(Printable, LetsNothingSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\u009b1m\u202eb\r\n\x7f\xff 店 👩\u200d🎨"), "a?[2J?1m?b  ?? 店 👩\u200d🎨");
}

}  // namespace
}  // namespace polymath
