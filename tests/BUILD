load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//tools/cuda:defs.bzl", "cuda_library")
load("//tools/testing:defs.bzl", "compile_fail_tests", "gtest_suite")

package(default_testonly = True)

# In each folder, *_test files hold the cases, and every other file is linked into all its tests.

cc_library(
    name = "support",
    hdrs = glob(["support/*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//:ferry",
        "@googletest//:gtest",
    ],
)

# The part of that which the fuzzers use too.
cc_library(
    name = "letter",
    hdrs = ["support/letter.h"],
    visibility = ["//tests/fuzz:__pkg__"],
    deps = ["//:ferry"],
)

cc_library(
    name = "host_support",
    srcs = glob(
        ["host/*.cc"],
        exclude = ["host/*_test.cc"],
    ),
    hdrs = glob(["host/*.h"]),
    linkstatic = True,
    deps = [
        ":support",
        "//:file",
        "@eigen",
        "@glm",
    ],
    alwayslink = True,
)

gtest_suite(
    name = "host_test",
    timeout = "long",  # Under the sanitizers.
    srcs = glob(["host/*_test.cc"]),
    deps = [":host_support"],
)

# The host tests that --config=tsan is for.
cc_test(
    name = "thread_test",
    timeout = "long",
    tags = ["manual"],
    deps = [src.removesuffix(".cc") + "_lib" for src in glob(["host/*thread*_test.cc"])] + [
        "@googletest//:gtest_main",
    ],
)

cuda_library(
    name = "gpu_support",
    srcs = glob(
        [
            "gpu/*.cc",
            "gpu/*.cu",
        ],
        exclude = ["gpu/*_test.*"],
    ),
    hdrs = glob([
        "gpu/*.cuh",
        "gpu/*.h",
    ]),
    deps = [
        ":support",
        "//:cuda",
        "//:file",
        "@eigen",
        "@glm",
    ],
)

# The linker sends each call of a symbol in wrapped_symbols.txt to __wrap_<symbol>.
genrule(
    name = "wrap_flags",
    srcs = glob(["gpu/wrapped_symbols.txt"]),
    outs = ["wrap_flags.txt"],
    cmd = "sed -n 's/^[A-Za-z_]/--wrap=&/p' /dev/null $(SRCS) >$@",
)

gtest_suite(
    name = "gpu_test",
    srcs = glob([
        "gpu/*_test.cc",
        "gpu/*_test.cu",
    ]),
    additional_linker_inputs = [":wrap_flags"],
    linkopts = ["-Wl,@$(location :wrap_flags)"],
    deps = [":gpu_support"],
)

cc_library(
    name = "fake_cuda_runtime",
    srcs = glob(
        ["mock_cuda/*.cc"],
        exclude = ["mock_cuda/*_test.cc"],
    ),
    hdrs = glob(["mock_cuda/*.h"]),
    linkstatic = True,
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":support",
        "//:file",
        "//src:cuda_without_runtime",
    ],
    alwayslink = True,
)

gtest_suite(
    name = "mock_cuda_test",
    srcs = glob(["mock_cuda/*_test.cc"]),
    deps = [":fake_cuda_runtime"],
)

compile_fail_tests(
    name = "compile_fail_test",
    srcs = glob(["compile_fail/*.cc"]),
    hdrs = glob([
        "compile_fail/*.h",
        "support/*.h",
    ]),
)
