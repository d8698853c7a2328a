load("//tools/cuda:defs.bzl", "cuda_binary")

# The benchmarks of FlatBuffers. They take the same flags as //bench.
cuda_binary(
    name = "bench",
    srcs = glob([
        "*.cu",
        "*.h",
    ]),
    deps = [
        "//bench:harness",
        "//schemas:histogram",
    ],
)
