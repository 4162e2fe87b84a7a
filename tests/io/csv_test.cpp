#include <clocale>
#include <locale>

#include "helpers.hpp"
#include "ndx/testing.hpp"
#include "support/seed.hpp"

using namespace ndx;
using namespace ndx::test;
using Names = std::vector<std::string>;
using Rows = std::vector<std::vector<double>>;

namespace {

void check_table(const std::string& text, const Rows& rows, const CsvOptions& options = {}) {
  INFO(text);
  const NDArray found = parse_csv(text, options).values;
  CHECK_MESSAGE(same(found, array(rows)), to_string(found));
}

NDArray values(const std::string& text, const CsvOptions& options = {}) {
  return parse_csv(text, options).values;
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  for (const char* text : {
           "1.5,-2,300\n4,0.5,6\n",
           "1.5,-2,300\n4,0.5,6",
           "1.5;-2;300\r\n4;0.5;6\r\n",
           "1.5\t-2\t300\r4\t0.5\t6\r",
           "   1.5   -2  300  \n\t4 0.5   6\n",
           "1.5, -2, 300\n4 ,\t0.5 , 6 \n",
           "\xEF\xBB\xBF\"1.5\",\"-2\",\" 300 \"\n\"4\", \"0.5\",6\n",
           "# made by hand\n\n1.5,-2,300 # first, \"best\n  \n  #\n4,0.5,6#last\n\n\n",
           "+1.5,\u22122,3D+02\n4.,.5,0.6E1\n",
           "1.5,-2,300,\n4,0.5,6,\n,,,\n,,,\n",
           ",,\nx,y,z\n1.5,-2,300\n4,0.5,6\n",
           "x,y,z,,\n1.5,-2,300,,\n4,0.5,6,,\n",
           "x,y,z\n1.5,-2,300,\n4,0.5,6,\n",
           "sep=|\nx|y|z\n1.5|-2|300\n4|0.5|6\n",
           "mass, kg;size, m;n\n1.5;-2;300\n4;0.5;6\n",
           "a b\tc d\te\n1.5\t-2\t300\n4\t0.5\t6\n",
           "\"a b\" c d\n1.5 -2 300\n4 0.5 6\n",
       }) {
    check_table(text, {{1.5, -2, 300}, {4, 0.5, 6}});
  }
}

TEST_CASE("one row or one column is still a matrix") {
  check_table("1,2,3", {{1, 2, 3}});
  check_table("7", {{7}});
  check_table("mass in kg\n1\n\n2\n", {{1}, {2}});
  CHECK(values("x,y,z\n").shape() == Shape{0, 3});
}

TEST_CASE("empty cells are NaN") {
  check_table("1\t\t3\r\n\t5\t\r\n", {{1, test::nan, 3}, {test::nan, 5, test::nan}});
  check_table("x,y\n1,\n2,\"\"\n", {{1, test::nan}, {2, test::nan}});
  check_table("1\n\"\"\n3\n", {{1}, {test::nan}, {3}});
  check_table("NaN,-inf\nInfinity,1\n", {{test::nan, -inf}, {inf, 1}});
  check_table("NA,1\n-999,#N/A\n", {{test::nan, 1}, {test::nan, test::nan}},
              {.missing_values = {"NA", "-999", "#N/A"}});

  const std::string gaps = "1,2\n,\n3,4\n,\n";
  check_table("1,2\n,\n3,4\n", {{1, 2}, {test::nan, test::nan}, {3, 4}});
  check_table(gaps, {{1, 2}, {3, 4}}, {.keep_empty_rows = false});
  CHECK(values(gaps, {.keep_empty_rows = true}).shape() == Shape{4, 2});
}

TEST_CASE("the header gives names") {
  CHECK(parse_csv("1,2\n").names.empty());
  CHECK(parse_csv("\xEF\xBB\xBF x , Na,2nd\n1,2,3\n").names == Names{"x", "Na", "2nd"});
  CHECK(parse_csv("\"a,\"\"b\"\"\",\"mass\r\n(kg)\",Item #\n1,2,3\n").names ==
        Names{"a,\"b\"", "mass\n(kg)", "Item #"});
  CHECK(parse_csv("2019,2020\n1,2\n", {.header = true}).names == Names{"2019", "2020"});
  CHECK_ERROR(IoError, values("x,y\n1,2\n", {.header = false}), "line 1, column 1", "\"x\"");
}

TEST_CASE("options choose marks, rows and columns") {
  check_table("1,5;2\n-3,25;4e1\n", {{1.5, 2}, {-3.25, 40}}, {.decimal = ','});
  check_table("1,5\n2,5\n", {{1.5}, {2.5}}, {.decimal = ','});
  check_table("1,5 2,5\n3 4\n", {{1.5, 2.5}, {3, 4}}, {.decimal = ','});
  check_table("1.234,5;-1.000.000\n", {{1234.5, -1e6}}, {.decimal = ',', .thousands = '.'});
  check_table("\"1,234.5\",2\n", {{1234.5, 2}}, {.thousands = ','});
  check_table("sum, net\n1,234\n12\n", {{1234}, {12}}, {.thousands = ','});
  check_table("1 234\n5 678\n", {{1234}, {5678}}, {.thousands = ' '});
  check_table("1,say \"hi\n2,x\n", {{1}, {2}}, {.delimiter = ',', .columns = {0}});
  check_table("1:2\n", {{1, 2}}, {.delimiter = ':'});
  check_table("% note\n1 2\n", {{1, 2}}, {.comments = '%'});
  check_table("\"open\n\n1,2,3\nx,y\n4,5\n", {{4, 5}}, {.skip_rows = 3});

  const std::string flowers = "id,kind,size\n1,\"iris, \nblue\",2.5\n2,#ff8800 5\" pot,3.5\n";
  check_table(flowers, {{2.5, 1, 2.5}, {3.5, 2, 3.5}}, {.columns = {-1, 0, 2}});
  check_table(flowers, {{2.5, 1}, {3.5, 2}}, {.named_columns = {"Size", "id"}});
  CHECK(parse_csv(flowers, {.columns = {2, 0}}).names == Names{"size", "id"});
  check_table("5.1,setosa\n4.9,setosa\n", {{5.1}, {4.9}}, {.columns = {0}});
  check_table("25 Dec 2026 10:00,5.5\n26 Dec 2026 10:00,6\n", {{5.5}, {6}}, {.columns = {1}});
}

TEST_CASE("every value must fit the dtype") {
  CHECK(same(values("9007199254740993,-9223372036854775808,1.2e1", {.dtype = DType::int64}),
             array<std::int64_t>({{9007199254740993, INT64_MIN, 12}})));
  CHECK(values("+18446744073709551615", {.dtype = DType::uint64}).item<std::uint64_t>() ==
        UINT64_MAX);
  CHECK(same(values("TRUE,false\n0,1\n", {.dtype = DType::boolean}),
             array<bool>({{true, false}, {false, true}})));
  CHECK(same(
      values("(1+2j),-3i,4,1e-2-1e+2j", {.dtype = DType::complex128}),
      array(std::vector<std::complex<double>>{{1, 2}, {0, -3}, {4, 0}, {0.01, -100}}, {1, 4})));
  // By way of a double, this rounds to the float next to it.
  CHECK(values("7.038531e-26", {.dtype = DType::float32}).item<float>() == 7.038531e-26F);
  check_table("1e-400,4.9e-324", {{0, 4.9e-324}});

  for (const char* text : {"256", "-1", "1.5", "nan", "inf"}) {
    CHECK_ERROR(IoError, values(text, {.dtype = DType::uint8}), text, "fit uint8", "option dtype");
  }
  CHECK_ERROR(IoError, values("1e400"), "does not fit float64");
  CHECK_ERROR(IoError, values("70000", {.dtype = DType::float16}), "does not fit float16");
  CHECK_ERROR(IoError, values("2", {.dtype = DType::boolean}), "does not fit bool");
  CHECK_ERROR(IoError, values("1,,3", {.dtype = DType::int32}), "column 2", "no NaN");
  CHECK_ERROR(IoError, values("1+2j"), "complex128");
  CHECK_ERROR(IoError, values("1,(3)", {.dtype = DType::complex64}), "not a number");
}

TEST_CASE("an error gives the line, the column and the option") {
  CHECK_ERROR(IoError, values("x,y\n\n# c\n1,2\n3,n/a\n"), "parse_csv", "line 5, column 2",
              "\"n/a\"", "missing_values");
  CHECK_ERROR(IoError, values("1,2,3\r\n4,5\r\n"), "line 2, column 3", "2 cells", "delimiter");
  CHECK_ERROR(IoError, values("1,2\n3,4,5\n"), "line 2, column 3", "3 cells");
  CHECK_ERROR(IoError, values("1,5;2\n3;4\n"), "line 1, column 1", "decimal to ','");
  CHECK_ERROR(IoError, values("mass\n1,5\n2,5\n"), "1 cell and line 2 has 2", "decimal");
  CHECK_ERROR(IoError, values("1\t1,234\n"), "thousands to ','", "decimal to ','");
  CHECK_ERROR(IoError, values("1.5;2\n", {.decimal = ','}), "decimal to '.'");
  CHECK_ERROR(IoError, values("1|2\n3|4\n"), "option delimiter");
  CHECK_ERROR(IoError, values("Report\n\nx,y\n1,2\n3,4\n"), "skip_rows to 2");
  CHECK_ERROR(IoError, values("Rows,2\nBy,me\nx,y\n1,2\n3,4\n"), "skip_rows to 2");
  CHECK_ERROR(IoError, values("x,y\nkg,m\n1,2\n"), "line 2, column 1", "skip_rows to 1");
  CHECK_ERROR(IoError, values("1,2\n3,\"4\n5,6\n"), "line 2, column 2", "quote");
  CHECK_ERROR(IoError, values("1,a\n3,\"b\n5,c\n", {.columns = {0}}), "line 2, column 2", "quote");
  CHECK_ERROR(IoError, values("1,2\n", {.columns = {2}}), "no column 2", "-2 to 1");
  CHECK_ERROR(IoError, values("x,y\n1,2\n", {.named_columns = {"z"}}), "\"z\"", "x, y");
  CHECK_ERROR(IoError, values("x,x\n1,2\n", {.named_columns = {"x"}}), "2 columns are named");
  for (const char* bad : {"1 2", "2-", "0x10", "1e", "--1", "+-1", "1.2.3", "12%", "1d2d3"}) {
    CHECK_ERROR(IoError, values(std::string("0,0\n0,0\n1,") + bad), "line 3, column 2", bad);
  }
  for (const char* bad : {"1,23", "1234,567", ",123", "0,123", "1.234,567", "1,234,5"}) {
    CHECK_ERROR(IoError, values(std::string("1;") + bad, {.delimiter = ';', .thousands = ','}),
                bad);
  }
}

TEST_CASE("no row is dropped or taken for data in silence") {
  CHECK_ERROR(IoError, values("1,2\n#DIV/0!,3\n"), "line 2, column 1", "#DIV/0!");
  CHECK_ERROR(IoError, values("#N/A\n1\n"), "line 1, column 1");
  CHECK_ERROR(IoError, values("x,\"y\n1,2\n3,4\n"), "line 1, column 2", "quote");
  CHECK_ERROR(IoError, values("1,\"a\n2,\"b\n", {.columns = {0}}), "line 1, column 2", "quote");
  CHECK_ERROR(IoError, values("NA,NA\n1,2\n"), "line 1, column 1", "missing_values");
  CHECK_ERROR(IoError, values("1,oops\n2,3\n"), "line 1, column 2", "header to true");
  CHECK_ERROR(IoError, values(",0,1\n0,5,6\n"), "names or data", "option header");
  CHECK_ERROR(IoError, values("id,2019\n1,5\n", {.columns = {1}}), "names or data");
}

TEST_CASE("what is no table is refused by name") {
  CHECK_ERROR(IoError, parse_csv("%%MatrixMarket matrix array real general\n1 1\n1\n"), "load_mtx");
  const TemporaryFolder folder;
  CHECK_ERROR(IoError, load_csv(folder.path() / "absent.csv"), "load_csv", "absent.csv", "No such");
  CHECK_ERROR(IoError, load_csv(folder.path()), "folder");
  CHECK_ERROR(IoError, values(""), "empty");
  CHECK_ERROR(IoError, values("1\n2\n", {.skip_rows = 5}), "after line 2", "skip_rows");
  CHECK_ERROR(IoError,
              values(std::string("\xFF\xFE"
                                 "1\0",
                                 4)),
              "UTF-16");
  CHECK_ERROR(IoError, values("PK\3\4"), "zip");
  CHECK_ERROR(ValueError, values("1", {.skip_rows = -1}), "skip_rows");
  CHECK_ERROR(ValueError, values("1", {.delimiter = ',', .decimal = ','}), "delimiter");
  CHECK_ERROR(ValueError, values("1", {.thousands = '.'}), "thousands");
  CHECK_ERROR(ValueError, values("1", {.comments = '-'}), "comments");
  CHECK_ERROR(ValueError, values("1", {.columns = {0}, .named_columns = {"x"}}), "named_columns");
}

TEST_CASE("threads change neither the values nor the first error") {
  const Index rows = 40000;
  const NDArray expected = arange(2.0 * rows).reshape({rows, 2});
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    for (const std::string note : {"plain text", "\"1,2,3\n4,5,6\n\""}) {
      std::string text = "a,note,b" + end;
      for (Index i = 0; i < rows; ++i) {
        text.append(std::to_string(2 * i) + ',')
            .append(note)
            .append(',' + std::to_string(2 * i + 1))
            .append(end);
      }
      std::string padding;
      for (Index i = 0; i < 3 * rows; ++i) padding += ",," + end;
      const std::string bad_line = std::to_string(2 + rows * (note[0] == '"' ? 3 : 1));
      for (const int count : {1, 5}) {
        const ScopedThreads threads(count);
        CHECK(same(values(text + padding, {.columns = {0, 2}}), expected));
        CHECK_ERROR(IoError, values((text + "1,,x").append(end).append(text), {.columns = {0, 2}}),
                    "line " + bad_line + ", column 3");
      }
    }
  }
}

TEST_CASE("a row may be longer than any buffer") {
  const TemporaryFolder folder;
  const NDArray wide = arange(300000.0).reshape({2, -1});
  save_csv(folder.path() / "wide.csv", wide);
  const ScopedThreads threads(7);
  CHECK(same(load_csv(folder.path() / "wide.csv"), wide));
}

TEST_CASE("any bits of any dtype survive a round trip") {
  SEEDED_GENERATOR(random);
  const TemporaryFolder folder;
  const auto path = folder.path() / "t.csv";
  std::vector<std::uint64_t> bits(6000);
  for (auto& word : bits) word = random();
  for (const DType dtype : every_dtype) {
    INFO(to_string(dtype));
    const NDArray table = dtype == DType::boolean
                              ? array(bits, {-1, 3}) > INT64_MAX
                              : wrap(static_cast<void*>(bits.data()), dtype, {1000, 3}, {3, 1});
    save_csv(path, table);
    CHECK(same(load_csv(path, {.dtype = dtype}), table));
    save_csv(path, table, {.delimiter = ';', .decimal = ','});
    CHECK(same(load_csv(path, {.decimal = ',', .dtype = dtype}), table));
  }
  for (const auto& layout : testing::layouts({5, 3}, seed())) {
    INFO(layout.recipe);
    save_csv(path, layout.array, {.delimiter = ' '});
    CHECK(same(load_csv(path), layout.array));
  }
}

TEST_CASE("decimals of every length round as strtod rounds them") {
  SEEDED_GENERATOR(random);
  std::string text;
  std::vector<double> expected;
  for (int i = 0; i < 20000; ++i) {
    std::string number = std::to_string(random()).substr(0, 1 + random() % 19);
    if (i % 4 != 0) number.insert(random() % (number.size() + 1), ".");
    if (i % 3 == 0) number.insert(0, "-");
    expected.push_back(std::strtod(number.c_str(), nullptr));
    text += number + '\n';
  }
  CHECK(values(text).to_vector<double>() == expected);
  CHECK(signbit(values("-0")).item<bool>());
}

TEST_CASE("save_csv writes short numbers, and names as text") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "t.csv";
  save_csv(path, array({{0.1, -0.0, 1200.0}, {1e300, -inf, -test::nan}}),
           {.names = {"a", "=1+1", "c,d"}});
  CHECK(read_file(path) == "a,\"'=1+1\",\"c,d\"\n0.1,-0,1200\n1e+300,-inf,nan\n");
  save_csv(path, array({1, 2}));
  CHECK(read_file(path) == "1\n2\n");

  for (const Names& names :
       {Names{"2019", "2020"}, Names{"#n", "say \"hi\"\nagain"}, Names{"", "@x"},
        Names{"'-1", "nan"}, Names{"it's", ""}, Names{"NA", "?"}}) {
    for (const char delimiter : {',', '\t', ' '}) {
      save_csv(path, eye(2), {.delimiter = delimiter, .names = names});
      INFO(read_file(path));
      const CsvTable table = load_csv_table(path);
      CHECK(table.names == names);
      CHECK(same(table.values, eye(2)));
    }
  }
  CHECK_ERROR(ShapeError, save_csv(path, zeros({1, 2, 3})), "save_csv", "(1, 2, 3)");
  CHECK_ERROR(ValueError, save_csv(path, eye(2), {.names = {"x"}}), "1 names", "2 columns");
  CHECK_ERROR(ValueError, save_csv(path, eye(2), {.decimal = ','}), "delimiter");
}

TEST_CASE("the locale does not leak into files") {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const TemporaryFolder folder;
  const NDArray table = full({1200, 3}, 1234.5);
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new German));
  std::setlocale(LC_ALL, "de_DE.UTF-8");  // The C library's too, where it is installed.
  save_csv(folder.path() / "t.csv", table);
  save_npy(folder.path() / "t.npy", table);
  sparse::save_mtx(folder.path() / "t.mtx", table);
  CHECK(same(sparse::load_mtx_dense(folder.path() / "t.mtx"), table));
  CHECK(same(load_csv(folder.path() / "t.csv"), table));
  CHECK(same(load_npy(folder.path() / "t.npy"), table));
  check_table("0.5e-400,+1.5D1", {{0, 15}});
  std::locale::global(before);
  CHECK(read_file(folder.path() / "t.csv").starts_with("1234.5,1234.5,1234.5\n"));
  CHECK(read_file(folder.path() / "t.mtx").find("\n1200 3\n1234.5\n") != std::string::npos);
  CHECK(read_file(folder.path() / "t.npy").find("(1200, 3)") != std::string::npos);
}

TEST_CASE("public data sets load" * doctest::skip(!has_data("optdigits.tes"))) {
  const NDArray digits = load_csv(data_file("optdigits.tes"));
  CHECK(digits.shape() == Shape{1797, 65});
  CHECK(sum(digits(all, range(0, 64))).item<double>() == 561718);
  CHECK(load_csv(data_file("Longley.dat"), {.skip_rows = 60}).at<double>(15, 1) == 116.9);
  CHECK(load_csv(data_file("Filip.dat"), {.skip_rows = 60}).shape() == Shape{82, 2});
  CHECK(load_csv(data_file("NumAcc4.dat"), {.skip_rows = 44}).shape() == Shape{1001, 1});
  CHECK_ERROR(IoError, load_csv(data_file("Longley.dat")), "skip_rows to 60");
}

TEST_CASE("a row is never lost to a comment, a header or a thousands mark") {
  const std::string orders = "order,qty,price\n#1001,1,2\n#1002,3,4\n";
  CHECK_ERROR(IoError, values(orders, {.named_columns = {"qty"}}), "line 2", "option comments");
  check_table(orders, {{1}, {3}}, {.named_columns = {"qty"}, .comments = none});
  check_table("1,2\n#3,4\n5,6\n", {{1, 2}, {5, 6}});
  for (const std::string error : {"#N/D", "#n/a", "#NA", "#\u00A1DIV/0!"})
    CHECK_ERROR(IoError, values("1,2\n" + error + ",3\n"), "line 2, column 1");
  CHECK(values("1,2\n#gap,3\n", {.missing_values = {"#gap"}}).shape() == Shape{2, 2});

  const std::string from_savetxt = "# x,y\n1,2\n3,4\n";
  CHECK(parse_csv(from_savetxt, {.header = true}).names == Names{"x", "y"});
  check_table(from_savetxt, {{2}, {4}}, {.named_columns = {"y"}});
  check_table(from_savetxt, {{1, 2}, {3, 4}});

  CHECK_ERROR(IoError, values("1,234.5\n1,000.00\n"), "line 2", "option thousands");
  CHECK_ERROR(IoError, values("1 234,5\n2 050\n", {.decimal = ','}), "option thousands");
  check_table("1,234.5\n1,000.00\n", {{1234.5}, {1000}}, {.thousands = ','});
  CHECK_ERROR(IoError, values("Report,,\nBern,1,2\n", {.columns = {1, 2}}), "names or data");
  for (const std::string first : {"<0.5", "\u20131.5", "\u00A01.5"})
    CHECK_ERROR(IoError, values(first + "\n2\n"), "line 1", "not a number");
  CHECK_ERROR(IoError, values("a,b\n\"1,2\n3,4\n"), "line 2", "quote");
}

TEST_CASE("an empty row at the edge of the data is never dropped on a guess") {
  const double gap = test::nan;
  CHECK_ERROR(IoError, values("a,b\n,\n1,2\n"), "line 2", "keep_empty_rows");
  CHECK_ERROR(IoError, values("# note\n;\n1;2\n"), "line 2", "keep_empty_rows");
  CHECK_ERROR(IoError, values("a\tb\n1\t2\n\n\t\n"), "line 4", "keep_empty_rows");
  CHECK_ERROR(IoError, values("a,b\n\"\",\"\"\n"), "line 2", "keep_empty_rows");
  CHECK_ERROR(IoError, values("1,2\n,\n3,4\n,\n,\n"), "line 4", "keep_empty_rows");
  check_table(",\na,b\n,\n1,2\n,\n", {{gap, gap}, {1, 2}, {gap, gap}}, {.keep_empty_rows = true});
  check_table(",\na,b\n,\n1,2\n,\n", {{1, 2}}, {.keep_empty_rows = false});
  check_table(",\n1,2\n", {{gap, gap}, {1, 2}}, {.keep_empty_rows = true});

  check_table("x\n\n1\n \n# note\n2\r\n\r\n", {{gap}, {1}, {gap}, {2}, {gap}},
              {.keep_empty_rows = true});
  check_table("\n1\n", {{gap}, {1}}, {.keep_empty_rows = true});
  check_table("1,2\n\n3,4\n", {{1, 2}, {3, 4}}, {.keep_empty_rows = true});

  std::string column;
  std::string table;
  for (int i = 0; i < 100000; ++i) {
    column += "12345\r\n\r\n";
    table += "123,45\n";
  }
  const ScopedThreads threads(5);
  const NDArray found = values(column, {.keep_empty_rows = true});
  CHECK(same(found.reshape({-1, 2}), broadcast_to(array({12345.0, gap}), {100000, 2})));
  CHECK_ERROR(IoError, values(table + ",\n"), "line 100001", "keep_empty_rows");
  CHECK_ERROR(IoError, values(table + "####,3\n"), "line 100001", "comments");
}

TEST_CASE("a cell that starts like a comment does not take its row along") {
  for (const char* text : {"a,b\n####,3\n1,2\n", "1,2\n####,####\n", "1 2\n  ##### 3\n",
                           "a;b\n####;3\n", "1\n####\n2\n", "1,2\n#Error,3\n", "a,b\n#,3\n"}) {
    INFO(text);
    CHECK_ERROR(IoError, values(text), "line 2", "option comments", "option missing_values");
  }
  CHECK_ERROR(IoError, values("####,3\n1,2\n"), "line 1", "option comments");
  CHECK_ERROR(IoError, values("1\t2\n3\t####\n"), "line 2, column 2", "missing_values");
  check_table("a,b\n####,3\n", {{test::nan, 3}}, {.missing_values = {"####"}});
  check_table("########\n#version,2\n1,2\n########\n## part, two\n3,4\n", {{1, 2}, {3, 4}});
  check_table("1 2\n#block 2\n### end\n3 4 ### last\n", {{1, 2}, {3, 4}});
  check_table("########\n1\n", {{1}});
}

TEST_CASE("a first row of gaps is not taken for a header") {
  for (const char* text : {"***,***\r\n1,2\r\n", "NA,.\n1,2\n", "***,2\n1,2\n"})
    CHECK_ERROR(IoError, values(text), "line 1", "missing_values");
  CHECK_ERROR(IoError, values("Bern,***\nOslo,2\n", {.columns = {1}}), "line 1", "missing_values");
  check_table(".\n1\n", {{test::nan}, {1}}, {.missing_values = {"."}});
  CHECK_ERROR(IoError, values("\uFF11\uFF0E\uFF15\r\n2\r\n"), "line 1", "ASCII");
  CHECK(parse_csv("\uFF11\u6708\n2\n").names == Names{"\uFF11\u6708"});
  CHECK_ERROR(IoError, values("# rain\n.\n1\n"), "line 2", "missing_values");
  CHECK_ERROR(IoError, values("1880,n.d.,2\n1881,3,4\n", {.columns = {1}}), "names or data");
  check_table("year,rain,2\n1881,3,4\n", {{3}}, {.columns = {1}});
}

TEST_CASE("names that are only quotes and delimiters are no empty row") {
  CHECK(parse_csv("\"\",\"\"\"\"\n1,2\n").names == Names{"", "\""});
  CHECK(parse_csv("\",\",\";\"\n1,2\n").names == Names{",", ";"});
}

TEST_CASE("advice on skip_rows keeps every row, and works") {
  for (const char* first : {"1880,***,2", "1880,n.d.,2", "NA,NA,NA", "1880,2", "x,1,y"}) {
    INFO(first);
    const std::string rows = first + std::string("\n1881,3,4\n1882,5,6\n");
    CHECK_ERROR(IoError, values("Title\nyear,a,b\n" + rows),
                "line 3, set the option skip_rows to 1");
    CHECK_ERROR(IoError, values("Title\nyear,a,b\n" + rows, {.columns = {1}}), "skip_rows to 1");
    CHECK_ERROR(IoError, values("Title\n" + rows), "line 2, set the option skip_rows to 1");
  }
  CHECK_ERROR(IoError, values("Title\nx,y\n1,2\nn.d.,n.d.\n3,4\n5,6\n7,8\n"), "skip_rows to 1");
  CHECK_ERROR(IoError, values("Title\nx,y\n1,2\n", {.header = false}), "skip_rows to 2");
  CHECK_ERROR(IoError, values("x,y\n,-\n1,2\n"), "missing_values",
              "units, set the option skip_rows to 2");

  for (const char* text :
       {"Title\n\ncity,rain\nBern,1\nOslo,2\n", "Title,\n,\ncity,Rain\nBern,1\nOslo,2\n",
        "Weather\nRows;2\ncity;rain\nBern;1\nOslo;2\n", "Rain,\n\ncity,rain\nBern,1\nOslo,2\n",
        "Title\nmore\n# n,rain\n7,1\n8,2\n"}) {
    INFO(text);
    CHECK_ERROR(IoError, values(text, {.named_columns = {"rain"}}), "skip_rows to 2");
    check_table(text, {{1}, {2}}, {.skip_rows = 2, .named_columns = {"rain"}});
  }
}

TEST_CASE("tables load as R and NumPy write them") {
  check_table("\"ok\",\"x\"\nTRUE,1.5\nFALSE,2\n", {{1, 1.5}, {0, 2}});
  check_table("True;1,5\nFalse;2\n", {{1, 1.5}, {0, 2}}, {.decimal = ','});
  CHECK(same(values("TRUE 7", {.dtype = DType::int8}), array<std::int8_t>({{1, 7}})));
  CHECK_ERROR(IoError, values("FALSE,TRUE\n3,4\n"), "names or data");

  for (const char* text : {"\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" 3 4\n", "a\tb\nx\t1.5\t2\ny\t3\t4\n",
                           "\"a\",\"b\"\n\"Mazda RX4\",1.5,2\n\"Fiat 128\",3,4\n"}) {
    check_table(text, {{1.5, 2}, {3, 4}});
    CHECK(parse_csv(text).names == Names{"a", "b"});
    check_table(text, {{2}, {4}}, {.named_columns = {"b"}});
    check_table(text, {{1.5, 2}, {3, 4}}, {.columns = {1, -1}});
  }
  CHECK_ERROR(IoError, values("a b\n1 1.5 2\n"), "R's files", "skip_rows to 1");
  CHECK_ERROR(IoError, values("city,rain\nBern,1,5\n"), "the header has 2 cells", "decimal");
  CHECK_ERROR(IoError, values("\"a\",\"b\"\n\"1\",\"2\",\"3\"\n"), "the header has 2 cells");

  CHECK(same(values(" (1.5+-0.25j)  (1e+00+-2e-01j)", {.dtype = DType::complex128}),
             array(std::vector<std::complex<double>>{{1.5, -0.25}, {1, -0.2}}, {1, 2})));
}
