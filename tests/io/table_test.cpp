#include <set>

#include "helpers.hpp"
#include "support/seed.hpp"

using namespace ndx;
using namespace ndx::test;
using Labels = std::vector<std::string>;

namespace {

Labels names_of(const Table& table) {
  Labels names;
  for (const Table::Column& column : table.columns) names.push_back(column.name);
  return names;
}

Table::Column column_of(const Labels& cells, const TableOptions& options = {}) {
  std::string text = "n;x\n";
  for (const std::string& cell : cells) text += "1;" + cell + '\n';
  return parse_table(text, options).column("x");
}

}  // namespace

TEST_CASE("a table is the same however R, pandas or a spreadsheet saved it") {
  for (const char* text :
       {"tree,height,day\nelm,1.5,2024-01-31\nash,NA,2024-02-29\n",
        R"("","tree","height","day"
"1","elm",1.5,2024-01-31
"2","ash",NA,2024-02-29)",
        "\"tree\" \"height\" \"day\"\n\"1\" \"elm\" 1.5 2024-01-31\n\"2\" \"ash\" NA 2024-02-29\n",
        "\xEF\xBB\xBFtree;height;day\r\nelm;1,5;31.01.2024\r\nash;;29.02.2024\r\n;;\r\n;;\r\n",
        "Survey of trees,,\n,,\nTree,Height,Day\nelm,1.5,1/31/2024\nash,#N/A,2/29/2024",
        "# measured by laser\ntree\theight\tday\nelm\t1.5\t31-Jan-24\n\nash\t-\t29 February 2024\n",
        "tree , height , day\nelm , 1.5 , \"Jan 31, 2024\"\nash , ? , 2024/2/29\n"}) {
    INFO(std::string(text));
    const Table table = parse_table(text);
    CHECK(table.labels("tree") == Labels{"ash", "elm"});
    CHECK(same(table.to_matrix({"tree", "height", "day"}),
               array({{1.0, 1.5, 19753.0}, {0.0, test::nan, 19782.0}})));
    CHECK((table.column("day").kind == ColumnKind::date &&
           table.column("day").unit == TimeUnit::days));
  }
  CHECK(names_of(parse_table("5.1,setosa\n4.9,virginica\n")) == Labels{"0", "1"});
  CHECK(names_of(parse_table("land,1990,2000\nPeru,21.8,26.5\n")) ==
        Labels{"land", "1990", "2000"});
  CHECK_ERROR(IndexError, parse_table("a,b\n1,2\n")["c"], "\"c\"", "\"a\", \"b\"");
}

TEST_CASE("what could be misread is refused, or read as it was meant") {
  CHECK(holds(parse_table("price,note\n1.250,a\n2.125,b\n3.125,\"1,2\"\n")["price"], {3},
              {1.25, 2.125, 3.125}));
  CHECK(holds(parse_table("a;b\n1.250;1.000,5\n")["a"], {1}, {1250}));
  CHECK_ERROR(IoError, parse_table("a;b\n1.250;3,5\n2.125;4,5\n"), "decimal");
  for (const char* text : {"name,n\nann,1\nbob,2\ncy,Bern,CH\ndi,3,AT\ned,4,AT\n",
                           "genres\na|b\nc|d\ne|f\n", "1,,\n2,,\nann,bob,cy\n4,5,6\n"})
    CHECK_ERROR(IoError, parse_table(text), "line 1", "skip_rows");
  CHECK(parse_table("# of items,name\nfew,a\nmany,b\n").rows() == 2);
  for (const char* text :
       {"k,1,2,3\na,1.0,2.0,\n", "0,1\n1.5,a\n", "k,False,True\na,3,4\n", "land,1/22/20\nPeru,0\n",
        "gene,0.5,1.0,2.0\na,3,1,2\nb,5,4,3\nc,1,1,2\n"})
    CHECK_ERROR(IoError, parse_table(text), "line 1", "header");
  CHECK(names_of(parse_table("\"name\",\"1\",\"2\"\n\"a\",5,3\n")) == Labels{"name", "1", "2"});
  CHECK_ERROR(IoError, parse_table("\"a\" \"t\"\n\"1\" 1.5 2024-01-01 10:00:00\n"), "line 2");
  CHECK_ERROR(IoError, column_of({"1", "#DIV/0!", "#REF!", "#NAME?"}), "#DIV/0!");
  CHECK_ERROR(IoError, column_of({"24-01-15", "24-02-17"}), "first_year");
  CHECK_ERROR(IoError, column_of({"10.11.12", "10.12.13"}), "day_first");
  CHECK_ERROR(IoError, column_of({"1e+05", "1234567890123456789", "1234567890123456788"}),
              "rounded");
  CHECK(holds(column_of({"\"NA\"", "NA", "\"CH\""}).values, {3}, {1, -1, 0}));
  CHECK(names_of(parse_table("a,\n1,\"x,\"\n")) == Labels{"a", ""});
}

TEST_CASE("each column gets the dtype that loses nothing") {
  CHECK(same(column_of({"9007199254740993", "-1"}).values, array<Index>({9007199254740993, -1})));
  CHECK(
      same(column_of({"18446744073709551615", "1"}).values, array<std::uint64_t>({UINT64_MAX, 1})));
  CHECK(same(column_of({"TRUE", "false"}).values, array({true, false})));
  CHECK(same(column_of({"TRUE", "NA"}).values, array({1.0, test::nan})));
  CHECK(same(column_of({"1", "2.5", "-Inf", "null"}).values, array({1.0, 2.5, -inf, test::nan})));
  CHECK(column_of({"None", "some", "NA"}).labels == Labels{"None", "some"});
  CHECK(column_of({"007", "7"}, {.text_columns = {"x"}}).labels == Labels{"007", "7"});
  CHECK_ERROR(IoError, column_of({"9007199254740993", "NA"}), "line 2", "rounded", "text_columns");
}

TEST_CASE("dates and times are counted in the finest unit that is written") {
  const auto check = [](const Labels& cells, TimeUnit unit, const std::vector<long double>& counts,
                        const TableOptions& options = {}) {
    const Table::Column column = column_of(cells, options);
    CHECK_MESSAGE((column.unit == unit && holds(column.values, {std::ssize(cells)}, counts)),
                  cells[0], column.values);
  };
  check({"1969-12-31", "1970-01-02 00:00:01"}, TimeUnit::seconds, {-86400, 86401});
  check({"1970-01-01T01:00:00+01:00", "1970-01-01T00:00:00.5Z"}, TimeUnit::milliseconds, {0, 500});
  check({"2024-03-01 00:00:00.000000001"}, TimeUnit::nanoseconds, {1709251200000000001.0L});
  check({"12:00 AM", "1:30 pm", "23:59:59"}, TimeUnit::seconds, {0, 48600, 86399});
  check({"01/02/1970", "13/01/1970"}, TimeUnit::days, {31, 12});
  check({"01/02/1970"}, TimeUnit::days, {1}, {.day_first = false});
  check({"1-Jan-69", "1-Jan-29"}, TimeUnit::days, {-365, 21550});
  check({"1-Jan-68"}, TimeUnit::days, {-731}, {.first_year = 1900});
  CHECK_ERROR(IoError, column_of({"1-Jan-68"}), "century", "first_year");
  check({"1970-01-02"}, TimeUnit::milliseconds, {86400000}, {.time_unit = TimeUnit::milliseconds});
  CHECK_ERROR(IoError, column_of({"01/02/2024", "03/04/2024"}), "column \"x\"", "day_first");
  CHECK_ERROR(IoError, column_of({"13/02/2024", "02/13/2024"}), "line 3", "line 2");
  CHECK_ERROR(IoError, column_of({"2023-02-28", "2023-03-01", "2023-02-29"}), "line 4",
              "2023-02-29");
}

TEST_CASE("a stray word among numbers is reported with its line, on any number of threads") {
  std::string rows;
  for (int k = 0; k < 150'000; ++k) rows += std::to_string(k) + (k % 3 == 0 ? ",oak\n" : ",ash\n");
  const std::string with_slip = "n,tree\n" + rows + "1O,elm\n" + rows;
  for (const int count : {1, 3}) {
    const ScopedThreads threads(count);
    CHECK_ERROR(IoError, parse_table(with_slip), "line 150002", "\"1O\"", "column \"n\"",
                "missing_values");
    const Table table = parse_table("n,tree\n" + rows + "lost,elm\n", {.missing_values = {"lost"}});
    CHECK(table.labels("tree") == Labels{"ash", "elm", "oak"});
    CHECK(array_equal(bincount(table["tree"]), array({100'000, 1, 50'000})));
    CHECK(array_equal(table["n"](range(0, -1)), arange(150'000)));
  }
  CHECK_ERROR(IoError, parse_table("a,b\nx,1\ny\nz,3\n"), "line 3");
  CHECK_ERROR(IoError, parse_table("5,2\n3,4\nash\nelm\noak\n"), "line 3");
}

TEST_CASE("a saved table loads back whole, and its text stays text") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "t.csv";
  save_table(path, {{{"=name", arange(4), ColumnKind::text, {"+1", "007", "=SUM(A1)", "NA"}},
                     {"x", array({1.0, 2.0, -3.0, 0.0})}}});
  CHECK(read_file(path) == "\"'=name\",x\n'+1,1.0\n'007,2.0\n\"'=SUM(A1)\",-3.0\n'NA,0.0\n");

  const Table::Column words{"a", arange(2), ColumnKind::text, {"a", "b"}};
  save_table(path, {{words}});
  CHECK(load_table(path).labels("a") == words.labels);
  save_table(path, {{words, {"at", arange(2), ColumnKind::date}}}, {' '});
  CHECK(holds(load_table(path)["at"], {2}, {0, 1}));

  SEEDED_GENERATOR(generator);
  const Labels pieces{"",  " ", "a",  "1",    "'",          "\"",           ",", ";", "\t", "\n",
                      "#", "=", "NA", "true", "2024-01-31", "\xEF\xBB\xBF", "ü", "|"};
  const auto some_text = [&] {
    return pieces[generator() % pieces.size()] + pieces[generator() % pieces.size()];
  };
  for (int round = 0; round < 1000; ++round) {
    Random random(generator());
    const Index rows = 1 + static_cast<Index>(generator() % 4);
    std::set<std::string> labels;
    while (std::ssize(labels) < rows) labels.insert(some_text());
    std::vector<Table::Column> columns{
        {some_text() + 'n',
         random.permutation(rows),
         ColumnKind::text,
         {labels.begin(), labels.end()}},
        {some_text(), random.integers({rows}, INT64_MIN, INT64_MAX)},
        {some_text(), where(arange(rows) == 1, test::nan, round % 2 + random.normal({rows}))},
        {some_text(), random.bernoulli({rows}, 0.5, DType::boolean)},
        {some_text(),
         random.integers({rows}, -1'000'000'000'000, 1'000'000'000'000),
         ColumnKind::date,
         {},
         TimeUnit::microseconds}};
    std::shuffle(columns.begin(), columns.end(), generator);
    columns.resize(1 + generator() % 5);
    save_table(path, {columns}, round % 3 == 0 ? SaveTableOptions{';', ','} : SaveTableOptions{});
    INFO(read_file(path));
    Table again;
    CHECK_NOTHROW(again = load_table(path, round % 3 == 0
                                               ? TableOptions{.delimiter = ';', .decimal = ','}
                                               : TableOptions{}));
    CHECK(names_of(again) == names_of({columns}));
    for (std::size_t k = 0; k < std::min(columns.size(), again.columns.size()); ++k)
      CHECK((same(again.columns[k].values, columns[k].values) &&
             again.columns[k].labels == columns[k].labels &&
             again.columns[k].kind == columns[k].kind));
  }
  const std::string before = read_file(path);
  CHECK_ERROR(ShapeError, save_table(path, {{{"a", zeros({2})}, {"b", zeros({3})}}}), "\"b\"",
              "(3,)");
  CHECK_ERROR(ValueError, save_table(path, {{{"a", arange(2), ColumnKind::text, {"only"}}}}),
              "row 1");
  CHECK(read_file(path) == before);
}
