"""Every public operation has a row in the sweep. The arguments are a compiler and the headers."""

import dataclasses
import re
import sys
import unittest
from fnmatch import fnmatchcase
from pathlib import Path

from .exempt import EXEMPT
from .public_names import public_names
from .table import ROWS
from .table.row import Row, parts

COMPILER, FOLDER = sys.argv[1], Path(sys.argv[2])
NAMES = {(str(header.relative_to(FOLDER)), name) for header in FOLDER.rglob("*.hpp")
         for name in public_names(header.read_text(), COMPILER)}
PATTERNS = " ".join(EXEMPT.values()).split()


def calls_its_operation(row: Row) -> bool:
    word = row.name.split("::")[-1]
    if word.startswith("operator"):
        return word.removeprefix("operator")[0] in "".join([*parts(row.ndx)[1], parts(row.ndx)[2]])
    return re.search(rf"(?<![a-z]){word}(?![a-z0-9])", row.ndx) is not None


def faults(names: set[tuple[str, str]], rows: list[Row], patterns: list[str]) -> list[str]:
    def matched(pattern: str) -> set[tuple[str, str]]:
        return {pair for pair in names if any(fnmatchcase(text, pattern) for text in pair)}

    timed, titles = {row.name for row in rows}, [row.title for row in rows]
    exempt = set().union(*map(matched, patterns))
    public = {name for _, name in names}
    return [
        *(f"{name} in {header} needs a row in tests/bench/sweep/table, or an entry in exempt.py"
          for header, name in sorted(names - exempt) if name not in timed),
        *(f"the row '{row.title}' names nothing public" for row in rows if row.name not in public),
        *(f"the row '{row.title}' does not call it" for row in rows
          if not calls_its_operation(row)),
        *(f"the row '{row.title}' has no peer" for row in rows if not (row.numpy or row.torch)),
        *(f"two rows are called '{title}'" for title in set(titles) if titles.count(title) > 1),
        *(f"the exemption {pattern} matches nothing" for pattern in patterns
          if not matched(pattern))]


class Coverage(unittest.TestCase):
    def assert_one_fault(self, found: list[str], words: str) -> None:
        self.assertEqual(len(found), 1, found)
        self.assertIn(words, found[0])

    def test_the_table_is_whole(self) -> None:
        found = faults(NAMES, ROWS, PATTERNS)
        self.assertFalse(found, "\n" + "\n".join(found))

    def test_a_new_function_needs_a_row(self) -> None:
        names = NAMES | {("math.hpp", "unheard_of")}
        self.assert_one_fault(faults(names, ROWS, PATTERNS), "unheard_of in math.hpp needs a row")

    def test_an_operator_needs_a_row(self) -> None:
        rows = [row for row in ROWS if row.name != "operator^"]
        self.assert_one_fault(faults(NAMES, rows, PATTERNS), "operator^ in logic.hpp needs a row")

    def test_bad_rows_are_found(self) -> None:
        for row, words in [(Row("gone", "gone(a)", "a"), "names nothing"),
                           (Row("exp again", "exp2(a)", "a"), "does not call"),
                           (Row("exp again", "exp(a)", ""), "has no peer"),
                           (dataclasses.replace(ROWS[0]), "two rows")]:
            self.assert_one_fault(faults(NAMES, [*ROWS, row], PATTERNS), words)

    def test_a_stale_exemption_is_found(self) -> None:
        self.assert_one_fault(faults(NAMES, ROWS, [*PATTERNS, "gone"]), "matches nothing")

    def test_the_names_in_a_header(self) -> None:
        header = """
            namespace ndx {
            namespace detail { void hidden(); }
            enum class Mode { a, b };
            struct Options { int size = size_of(1); bool flat{}; };
            NDX_API NDArray plain(const NDArray&, Options = {});  // comment();
            void refused(double) = delete;
            template <class T = int> requires(sizeof(T) > 1) T generic(T x) { return call(x); }
            inline NDArray operator<<(A a, A b) { return shift(a, b); }
            namespace inner {
            class NDX_API Thing : public Base {
              void secret();
            public:
              explicit Thing(int x) : x_{x}, y_(x) {}
            #define BOTH(name) void name(); void name##_too();
              BOTH(made)
              [[nodiscard]] int operator()(int) const&;
            private:
              void also_secret();
            };
            }
            }"""
        self.assertEqual(list(public_names(header, COMPILER)), [
            "plain", "generic", "operator<<", "inner::Thing::Thing", "inner::Thing::made",
            "inner::Thing::made_too", "inner::Thing::operator()"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
