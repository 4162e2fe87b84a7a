"""Plants faults in small pages, and expects the manual's checks to name each one.

usage: checks_test.py BUILD
"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
BUILD = sys.argv.pop(1)


def check(script, files, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        result = subprocess.run([sys.executable, "-B", SCRIPTS / script, *arguments], cwd=folder,
                                capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


def block(info, *lines):
    return "\n".join([f"```{info}", *lines, "```\n"])


def unrun(command):
    return block("sh not-run: slow", command)


class Commands(unittest.TestCase):
    def test_a_true_page_passes(self):
        page = (block("csv file=t.csv", "1,2", "3,4")
                + block("console", "$ export TABLE=t.csv", "$ ndx show $TABLE", "shape ...(2, 2)",
                        "...", " [3. 4.]]", "$ false || echo $?", "1")
                + block("text", "a diagram")
                + unrun("NDX_NUM_THREADS=1 ndx conform --thorough  # not --fast")
                + unrun("scripts/bench sharing --rounds 2 && scripts/test --long"))
        self.assertEqual(check("check_commands.py", {"p": page}, BUILD, "p"), (0, ""))

    def test_each_fault_is_named_at_its_line(self):
        faults = [
            (block("console", "$ echo 12", "PLACEHOLDER"), 1, "printed instead:\n12"),
            (block("console", "$ echo 12"), 1, "printed instead"),
            (block("console", "$ echo 12", "1"), 1, "printed instead"),
            (block("console", "$ echo 125", "1.5"), 1, "printed instead"),
            (block("console", "$ seq 2", "1...2"), 1, "printed instead"),
            (block("console", "$ seq 3", "...", "2"), 1, "printed instead"),
            (block("console", "$ true", "$ ndx show absent.npy", "..."), 2, "gave status 1"),
            (block("console", "$ false | cat"), 1, "gave status 1"),
            (block("console", "$ true", "$ echo )"), 2, "did not get to run"),
            (block("console", "$ exit", "$ true"), 2, "did not get to run"),
            (block("console", "ndx backends"), 0, "not checked"),
            (block("", "ndx backends"), 0, "not checked"),
            (block("sh", "ndx backends"), 0, "not checked"),
            (block("sh not-run:", "ndx backends"), 0, "not checked"),
            (block("text", "$ ndx backends"), 0, "not checked"),
            ("Run:\n\n    ndx backends\n", 2, "indented block"),
            (block("cpp file=idle.cpp", "int main() {}"), 0, "nothing uses idle.cpp"),
            (unrun("ndx conform --thoro"), 1, "--thoro"),
            (unrun("A=1 ndx confirm"), 1, "no command"),
            (unrun("NDX" + "_THREADS=1 true"), 1, "nothing reads"),
            (unrun("true && scripts/tests"), 1, "there is no scripts/tests"),
            (unrun("scripts/bench nothing"), 1, "there is no tests/bench/nothing.py"),
            (unrun("scripts/bench --graph a.svg"), 1, "no option --graph"),
            (unrun("echo 'a"), 1, "cannot parse"),
        ]
        pages = {f"page{number}": fault[0] for number, fault in enumerate(faults)}
        status, output = check("check_commands.py", pages, BUILD, *pages)
        self.assertEqual(status, 1)
        reports = dict(report.split(":", 1) for report in ("\n" + output).split("\npage")[1:])
        for number, (page, offset, words) in enumerate(faults):
            with self.subTest(page):
                self.assertRegex(reports.get(str(number), ""), f"^{1 + offset}: ")
                self.assertIn(words, reports[str(number)])


class Links(unittest.TestCase):
    PAGE = "docs/" + "a.md"
    FILES = {"README.md": f"[a]({PAGE}#the-ndxlinalg-part) `f[0](1)` [b](https://example.org)\n",
             PAGE: "# The `ndx::linalg` part\n[up](../README.md)\n" + block("cpp", "# x[0](1)"),
             "core/a.cpp": f"// See {PAGE}.\n"}

    def test_true_links_pass(self):
        self.assertEqual(check("check_links.py", self.FILES, "."), (0, ""))

    def test_each_fault_is_named(self):
        other = self.PAGE.replace("a.md", "b.md")
        for name, text, message in [
                (self.PAGE, "[b](b.md)", f"{self.PAGE}:6: there is no b.md"),
                (self.PAGE, "[b](#x01)", f"{self.PAGE}:6: a.md has no heading #x01"),
                ("README.md", f"[b]({self.PAGE}#part)", "README.md:2: a.md has no heading #part"),
                (other, "# B\n[b](#b)", f"{other}: no other page links to it"),
                ("core/a.cpp", f"// {other}", f"core/a.cpp:2: there is no {other}")]:
            with self.subTest(text):
                files = self.FILES | {name: self.FILES.get(name, "") + text}
                self.assertEqual(check("check_links.py", files, "."), (1, message + "\n"))


if __name__ == "__main__":
    unittest.main()
