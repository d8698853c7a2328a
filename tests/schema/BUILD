load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//tools:schema.bzl", "ferry_schema_library")
load("//tools/testing:defs.bzl", "gtest_suite")
load(":conformance/cases.bzl", "conformance_cases")

package(default_testonly = True)

ferry_schema_library(
    name = "geometry",
    srcs = ["fbs/base/geometry.fbs"],
)

ferry_schema_library(
    name = "features",
    srcs = ["fbs/features.fbs"],
    deps = [":geometry"],
)

genrule(
    name = "large_schema",
    outs = ["large.fbs"],
    cmd = "$(location fbs/large.sh) >$@",
    tools = ["fbs/large.sh"],
)

ferry_schema_library(
    name = "wire_only",
    srcs = [
        "fbs/ping.fbs",
        "fbs/pong.fbs",
        "fbs/version_1.fbs",
        "fbs/version_2.fbs",
        "fbs/wide.fbs",
    ],
    flatc_args = ["--cpp"],
)

ferry_schema_library(
    name = "objects",
    srcs = [
        "fbs/objects.fbs",
        "large.fbs",
    ],
)

ferry_schema_library(
    name = "awkward",
    srcs = ["fbs/awkward.fbs"],
    flatc_args = [],
)

cc_binary(
    name = "make_cases",
    srcs = [
        "conformance/make_cases.cc",
        "conformance/random_json.h",
        "conformance/readers_writer.h",
    ],
    copts = ["-O0"],
    deps = ["//tools/ferry:commands"],
)

conformance_cases(
    name = "generated_cases",
    deps = [
        ":features",
        ":geometry",
        ":objects",
        ":wire_only",
    ],
)

cc_library(
    name = "conformance",
    srcs = ["conformance/cases.cc"],
    hdrs = [
        "conformance/cases.h",
        "conformance/trace.h",
    ],
    deps = [
        ":generated_cases",
        "@googletest//:gtest",
    ],
)

cc_library(
    name = "buffers",
    hdrs = ["buffers.h"],
    deps = [":features"],
)

gtest_suite(
    name = "host_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":awkward",
        ":buffers",
        ":conformance",
    ],
)

gtest_suite(
    name = "mock_cuda_test",
    srcs = glob(["mock_cuda/*_test.cc"]),
    deps = [
        ":buffers",
        "//tests:fake_cuda_runtime",
    ],
)

cc_library(
    name = "on_gpu",
    hdrs = ["gpu/on_gpu.h"],
    deps = ["//:cuda"],
)

gtest_suite(
    name = "gpu_test",
    srcs = glob(["gpu/*_test.cu"]),
    deps = [
        ":awkward",
        ":buffers",
        ":conformance",
        ":on_gpu",
    ],
)

sh_test(
    name = "python_test",
    size = "small",
    srcs = ["python_test.sh"],
    args = ["$(rootpath //examples/schema:process)"],
    data = [
        "python_round_trip.py",
        "//examples/schema:process",
    ],
)

sh_test(
    name = "gen_test",
    size = "small",
    srcs = ["gen_test.sh"],
    args = ["$(rootpath //tools:ferry)"],
    data = ["//tools:ferry"],
)
