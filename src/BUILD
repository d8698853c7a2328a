load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools:library.bzl", "cc_headers", "ferry_library")

package(default_visibility = ["//visibility:public"])

ferry_library(
    name = "ferry",
    copts = ["-fopenmp"],
    exclude = [
        "ferry/cuda.h",
        "ferry/cuda/**",
        "ferry/file.h",
        "ferry/file/**",
        "ferry/schema.h",
        "ferry/schema/**",
    ],
    linkopts = ["-fopenmp"],
    path = "ferry",
)

cc_library(
    name = "cuda",
    deps = [
        ":cuda_without_runtime",
        "//:cuda_runtime",
    ],
)

# Leaves the CUDA runtime's symbols for the binary to supply.
ferry_library(
    name = "cuda_without_runtime",
    linkopts = ["-ldl"],
    linkstatic = True,  # As a shared library it could not see the static runtime's hidden symbols.
    path = "ferry/cuda",
    deps = [
        ":cuda_headers",
        ":ferry",
    ],
)

cc_headers(
    name = "cuda_headers",
    library = "//:cuda_runtime",
    visibility = ["//visibility:private"],
)

ferry_library(
    name = "file",
    path = "ferry/file",
    deps = [
        ":ferry",
        "@xxhash",
    ],
)

ferry_library(
    name = "schema",
    path = "ferry/schema",
    deps = [
        ":ferry",
        "@flatbuffers",
    ],
)

filegroup(
    name = "headers",
    srcs = glob(["ferry/**/*.h"]),
    visibility = ["//tests:__subpackages__"],
)
