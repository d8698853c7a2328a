#include "examples/mpi/message.h"

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <print>

// MPI's default handler ends the job on any error, so no call's result needs a check.

namespace examples {
namespace {

/// MPI counts in `int`, so a long message goes in pieces.
constexpr std::size_t piece = std::size_t{1} << 30;

/// No arena asks for more.
constexpr std::align_val_t alignment{4096};

constexpr int tag = 0;

}  // namespace

Message::Message(std::size_t size)
    : memory_(static_cast<std::byte*>(operator new(size, alignment))), size_(size) {}

void Message::Free::operator()(std::byte* memory) const { operator delete(memory, alignment); }

void send(std::span<const std::byte> bytes, int to_rank) {
  const std::uint64_t size = bytes.size();
  MPI_Send(&size, 1, MPI_UINT64_T, to_rank, tag, MPI_COMM_WORLD);
  for (std::size_t done = 0; done < size; done += piece) {
    const auto count = static_cast<int>(std::min(piece, size - done));
    MPI_Send(&bytes[done], count, MPI_BYTE, to_rank, tag, MPI_COMM_WORLD);
  }
}

Message receive(int from_rank) {
  std::uint64_t size = 0;
  MPI_Recv(&size, 1, MPI_UINT64_T, from_rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  Message message(size);
  for (std::size_t done = 0; done < size; done += piece) {
    const auto count = static_cast<int>(std::min(piece, size - done));
    MPI_Recv(&message.bytes()[done], count, MPI_BYTE, from_rank, tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
  }
  return message;
}

int run_ranks(int argc, char** argv, int (*body)(int argc, char** argv, int rank, int ranks)) {
  // Ferry's threads make no MPI calls.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int status = EXIT_FAILURE;
  try {
    status = body(argc, argv, rank, ranks);
  } catch (const std::exception& error) {
    std::println(stderr, "error in rank {}: {}", rank, error.what());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
  MPI_Barrier(MPI_COMM_WORLD);  // Open MPI can crash if it finalises with messages under way.
  MPI_Finalize();
  return status;
}

}  // namespace examples
