# A downstream project. It builds here, and test_bazel.sh builds it outside the checkout.

load("@ferry//tools:schema.bzl", "ferry_schema_library")
load("@ferry//tools/cuda:defs.bzl", "cuda_test")
load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "core",
    size = "small",
    srcs = [
        "cloud.h",
        "core.cc",
    ],
    deps = ["@ferry"],
)

cuda_test(
    name = "kernel",
    size = "small",
    srcs = [
        "cloud.h",
        "kernel.cu",
        "on_gpu.h",
    ],
    deps = ["@ferry//:cuda"],
)

cc_test(
    name = "transfer",
    size = "small",
    srcs = [
        "cloud.h",
        "on_gpu.h",
        "transfer.cc",
    ],
    deps = ["@ferry//:cuda"],
)

ferry_schema_library(
    name = "track",
    srcs = ["track.fbs"],
)

cc_test(
    name = "schema",
    size = "small",
    srcs = ["schema.cc"],
    deps = [":track"],
)
