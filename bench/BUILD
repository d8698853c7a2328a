load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//tools/cuda:defs.bzl", "cuda_library")

# Each source file here registers its own groups (see harness/group.h), so it needs no edit below.

cc_library(
    name = "harness",
    srcs = glob(["harness/*.cc"]),
    hdrs = glob(["harness/*.h"]),
    copts = ["-fopenmp"],
    visibility = ["//bench:__subpackages__"],
    deps = [
        "//:cuda",
        "@cli11",
        "@google_benchmark//:benchmark",
    ],
)

genrule(
    name = "flatbuffers_builders",
    srcs = ["baselines/workloads.fbs"],
    outs = ["baselines/workloads_generated.h"],
    cmd = "$(execpath @flatbuffers//:flatc) --cpp -o $(@D) $<",
    tools = ["@flatbuffers//:flatc"],
)

cc_library(
    name = "host_groups",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["harness/*"],
    ),
    hdrs = glob(
        ["**/*.h"],
        exclude = ["harness/*"],
    ) + [":flatbuffers_builders"],
    copts = ["-fopenmp"],
    deps = [
        ":harness",
        "//:file",
        "//examples/graphs",
        "@flatbuffers//:runtime_cc",
        "@xxhash",
    ],
    alwayslink = True,
)

cuda_library(
    name = "device_groups",
    srcs = glob([
        "*.cu",
        "*.cuh",
    ]),
    deps = [":host_groups"],
)

cc_binary(
    name = "bench",
    deps = [":device_groups"],
)
