"""Whole jobs: how they begin and end, what they run on, the examples, and the installed package.

The arguments are the build folder and mpirun.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD, MPIRUN = Path(sys.argv[1]), sys.argv[2]
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if not name.startswith(("NDX_", "OMP_"))} | {"XDG_CONFIG_HOME": str(BUILD / "none")}


def run(ranks, program, *arguments, options=(), **environment):
    launcher = [MPIRUN, "--oversubscribe", "-n", str(ranks), *options] if ranks else []
    return subprocess.run([*launcher, BUILD / "bin" / program, *arguments], timeout=100, text=True,
                          env=ENVIRONMENT | environment, capture_output=True)


class Jobs(unittest.TestCase):
    def output(self, *given, **named):
        done = run(*given, **named)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def test_the_program_may_start_and_end_mpi(self):
        for ranks in (0, 3):
            text = self.output(ranks, "mpi_job", "host")
            for line in ("sum 10", "own message 1", "MPI has been finalised"):
                self.assertEqual(text.count(line), max(ranks, 1), text)

    def test_a_forked_child_leaves_the_job_alone(self):
        self.assertEqual(self.output(2, "mpi_job", "fork"), "ranks 2\n" * 2)

    def test_one_rank_ends_the_job(self):
        for way, message in (("throw", "shapes (2,) and (3,) do not broadcast"),
                             ("return", "all_sum: rank 2 has ended"), ("fail", "")):
            done = run(3, "mpi_job", way)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(message, done.stderr)
            self.assertNotIn("ranks", done.stdout)

    def test_ranks_share_the_cores(self):
        def threads(*given, **named):
            return {int(n) for n in re.findall(r"threads (\d+)", self.output(*given, **named))}
        [alone] = threads(0, "mpi_job", "threads")
        for ranks in (1, 2, 4):
            self.assertEqual(threads(ranks, "mpi_job", "threads"), {max(alone // ranks, 1)})
        self.assertEqual(threads(2, "mpi_job", "threads", options=["--bind-to", "none"]),
                         {max(alone // 2, 1)})
        self.assertEqual(threads(1, "mpi_job", "threads", options=["--bind-to", "hwthread"]), {1})
        self.assertEqual(threads(2, "mpi_job", "threads", NDX_NUM_THREADS="5"), {5})
        self.assertEqual(threads(2, "mpi_job", "chosen"), {3})

    def test_scalapack_runs_on_the_chosen_backend(self):
        for backend in ("blis", "reference"):
            done = run(2, "mpi_job", "product", NDX_BACKEND=backend, NDX_PLUGINS="profile")
            self.assertEqual(done.stderr.count(f"gemm float64 {backend}"), 2, done.stderr)

    def test_the_examples_give_the_results_of_one_process(self):
        for example, tolerance in (("example_heat", "0"), ("example_train_together", "1e-11")):
            with tempfile.TemporaryDirectory() as folder:
                printed = {self.output(ranks, example, f"{folder}/{ranks}.npy") for ranks in (0, 3)}
                self.assertEqual(len(printed), 1, printed)
                self.output(0, "ndx", "diff", f"{folder}/0.npy", f"{folder}/3.npy",
                            "--rtol", "0", "--atol", tolerance)
        self.assertLess(float(self.output(4, "example_spread_solve").split()[-1]), 1e-13)

    def test_a_program_builds_on_the_installed_package(self):
        source = Path(__file__).with_name("job.cpp")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.22)
                project(user CXX)
                find_package(ndx 1 REQUIRED)
                add_executable(job {source})
                target_link_libraries(job PRIVATE ndx::mpi)""")
            for command in (["cmake", "--install", BUILD, "--prefix", "prefix"],
                            ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={folder}/prefix"],
                            ["cmake", "--build", "build"]):
                subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            done = run(2, f"{folder}/build/job", "product", NDX_PLUGINS="profile")
            self.assertEqual(done.stdout, "ranks 2\n" * 2)
            self.assertIn("gemm float64", done.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
