#pragma once

#include "lookup/pages.hpp"
#include "lookup/phrasing.hpp"

namespace polymath::lookup {

/// Runs lookups for one question, and words what they find. The arguments must outlive it.
class Execution {
 public:
  Execution(const Catalogue& catalogue, const Pages& pages, const Voice& voice, const Question& question,
            const Reader& reader)
      : catalogue_(catalogue),
        pages_(pages),
        question_(question),
        reader_(reader),
        selector_(catalogue, question),
        phrasing_(catalogue, voice) {}

  Reply run(const Lookup& lookup);

 private:
  /// The rows of all of a step's subjects.
  struct Range {
    Subject subject;
    Wording scope;  ///< empty if the rows were named
  };

  void run(const Step& step);
  void decline(Abstention why, std::string_view key, const Slots& slots = {});
  void decline(const Miss& miss);

  // One row at a time.
  std::optional<Subject> select(const Clauses& clauses, const Clauses& asked, bool wants_one);
  std::vector<int32_t> rows_to_tell(const Subject& subject);
  void show(const Step& step, const Clauses& clauses);
  void tell(const Collection& collection, int32_t row, std::span<const Clause> asked);
  void tell(const Collection& collection, int32_t row, const std::vector<Route>& routes);
  void describe(const Collection& collection, int32_t row);
  void check(const Collection& collection, int32_t row, const Clauses& asked);

  // Many rows.
  std::optional<Range> range_of(const Step& step);
  const Column* column_to_compute(const Step& step, const Range& range);
  void cite_rows(const Collection& collection, const Column& column, const RowBits& rows);
  void list(const Step& step);
  void tell_stock(const Step& step, const Subject& subject);
  void count(const Step& step);
  void find_extreme(const Step& step);
  void add_up(const Step& step);

  // Documents.
  void read(const Step& step);
  bool compare_pages(const Step& step);
  bool read_page(const Step& step, const Clauses& clauses);
  bool read_cell(const Collection& collection, int32_t row, const Clause& asked);
  std::vector<int32_t> read_meaning(std::string_view title, std::string_view column) const;
  bool find_in_pages(const Step& step);
  bool quote_answer(std::string_view question, std::span<const int32_t> among);
  void quote(std::span<const int32_t> sentences);

  const Catalogue& catalogue_;
  const Pages& pages_;
  const Question& question_;
  const Reader& reader_;
  Selector selector_;
  Phrasing phrasing_;
  Reply reply_;
  std::vector<const Column*> left_out_;  ///< in which some rows have nothing to compare
};

}  // namespace polymath::lookup
