load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

package(default_testonly = True)

exports_files(["version_1.ferry"])

cc_library(
    name = "sample",
    srcs = ["sample.cc"],
    hdrs = ["sample.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//:ferry"],
)

# Writes the golden file of a new format version.
cc_binary(
    name = "save_sample",
    srcs = ["save_sample.cc"],
    deps = [
        ":sample",
        "//:file",
    ],
)

cc_test(
    name = "inspect_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    data = ["version_1.ferry"],
    deps = [
        ":sample",
        "//:file",
        "//tools/ferry:inspect",
        "@googletest//:gtest_main",
        "@nlohmann_json//:json",
    ],
)

sh_test(
    name = "command_test",
    size = "small",
    srcs = ["command_test.sh"],
    args = [
        "$(rootpath //tools:ferry)",
        "$(rootpath version_1.ferry)",
    ],
    data = [
        "version_1.ferry",
        "//tools:ferry",
    ],
)
