// A job that begins or ends in the way that its argument names. jobs_test.py runs it.
#include <mpi.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <ndx/mpi.hpp>
#include <ndx/ndx.hpp>
#include <string_view>

using namespace ndx;

namespace {

void report(const char* what, long number) {
  std::printf("%s %ld\n", what, number);
  std::fflush(stdout);
}

void as_host(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  // A message of the program's is under way meanwhile, with the tag that ndx uses most.
  int rank = 0, received = -1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request request;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  const mpi::Matrix kept =
      mpi::cholesky(mpi::scatter(4 * eye(5), mpi::Group(MPI_COMM_WORLD), {.block = 2}));
  report("sum", mpi::all_gather(sum(kept).reshape({1}), 0)(-1).item<long>());
  MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  report("own message", received == rank ? 1 : 0);
  MPI_Finalize();
  try {
    sum(kept);
  } catch (const BackendError& error) {
    std::puts(error.what());
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view way = argc > 1 ? argv[1] : "";
  if (way == "host") return as_host(argc, argv), 0;
  if (way == "chosen") set_num_threads(3);
  const bool is_last = mpi::world().rank() == mpi::world().size() - 1;
  if (way == "threads" || way == "chosen") report("threads", num_threads());
  if (way == "product") mpi::matmul(mpi::scatter(eye(200)), mpi::scatter(eye(200)));
  if (way == "throw" && is_last) ones({2}) + ones({3});
  if (way == "return" && is_last) return 0;
  if (way == "fail" && is_last) return 3;
  if (way == "fail") sleep(600);
  if (way == "fork" && fork() == 0) return 0;
  if (way == "fork") wait(nullptr);
  report("ranks", mpi::all_sum(scalar(1)).item<long>());
}
