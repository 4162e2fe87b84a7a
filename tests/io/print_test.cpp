#include <limits>
#include <locale>
#include <sstream>

#include "ndx/ndx.hpp"
#include "support/errors.hpp"

using namespace ndx;

TEST_CASE("arrays print as NumPy 2.4 prints them") {
  using Complex = std::complex<double>;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const double inf = std::numeric_limits<double>::infinity();
  CHECK(to_string(array({1, -20, 300})) == "[  1 -20 300]");
  CHECK(to_string(arange(12).reshape({2, 2, 3})) ==
        "[[[ 0  1  2]\n"
        "  [ 3  4  5]]\n"
        "\n"
        " [[ 6  7  8]\n"
        "  [ 9 10 11]]]");
  CHECK(to_string(array({true, false})) == "[ True False]");
  CHECK(to_string(array({1.0, 2.5, -0.125})) == "[ 1.     2.5   -0.125]");
  CHECK(to_string(array({0.1F, 1 / 3.0F})) == "[0.1        0.33333334]");
  CHECK(to_string(array({1e-5, 1.5, 1e100})) == "[1.0e-005 1.5e+000 1.0e+100]");
  CHECK(to_string(array({1e-5F, 1.2345678e10F})) == "[9.9999997e-06 1.2345678e+10]");
  CHECK(to_string(array({1.5, nan, -inf})) == "[ 1.5  nan -inf]");
  CHECK(to_string(array({0.1, 3.14159}).astype(DType::float16)) == "[0.1  3.14]");
  CHECK(to_string(array({Complex(1, 2), Complex(nan, 1.5), Complex(3, -inf)})) ==
        "[ 1.+2.j  nan+1.5j  3.-infj]");
  CHECK(to_string(arange(30)) ==
        "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
        " 24 25 26 27 28 29]");
  CHECK(to_string(linspace(0, 1, 14).reshape({2, 7}) / 3) ==
        "[[0.         0.02564103 0.05128205 0.07692308 0.1025641  0.12820513\n"
        "  0.15384615]\n"
        " [0.17948718 0.20512821 0.23076923 0.25641026 0.28205128 0.30769231\n"
        "  0.33333333]]");
  CHECK(to_string(arange(2000).reshape({100, 20})) ==
        "[[   0    1    2 ...   17   18   19]\n"
        " [  20   21   22 ...   37   38   39]\n"
        " [  40   41   42 ...   57   58   59]\n"
        " ...\n"
        " [1940 1941 1942 ... 1957 1958 1959]\n"
        " [1960 1961 1962 ... 1977 1978 1979]\n"
        " [1980 1981 1982 ... 1997 1998 1999]]");
  CHECK(to_string(arange(2002).reshape({2, 1001})) ==
        "[[   0    1    2 ...  998  999 1000]\n"
        " [1001 1002 1003 ... 1999 2000 2001]]");
  CHECK(to_string(zeros({2, 0})) == "[]");
  CHECK(to_string(scalar(2.0)) == "2.0");
  CHECK(to_string(scalar(1e16)) == "1e+16");
  CHECK(to_string(scalar(0.1, DType::float32)) == "0.1");
  CHECK(to_string(scalar(Complex(1, -2))) == "(1-2j)");
  CHECK(to_string(scalar(true)) == "True");
}

TEST_CASE("print options") {
  CHECK(to_string(array({1e-6, 2.71828}), {.precision = 3, .suppress = true}) == "[0.    2.718]");
  CHECK(to_string(arange(9), {.threshold = 5, .edgeitems = 1}) == "[0 ... 8]");
  CHECK_ERROR(ValueError, to_string(arange(9), {.precision = -1}), "precision is -1");
}

TEST_CASE("the locale does not reach printed numbers") {
  struct Grouping : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::ostringstream stream;
  stream.imbue(std::locale(std::locale(), new Grouping));
  stream << array({1200.5}) << array({1200}) << Shape{1200, 3} << Scalar(1200.5);
  CHECK(stream.str() == "[1200.5][1200](1200, 3)1200.5");
}
