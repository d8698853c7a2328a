load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

# Graphs for the examples and benchmarks, read from files or generated.
cc_library(
    name = "graphs",
    srcs = [
        "generate.cc",
        "read_edge_list.cc",
        "read_graph_batch.cc",
        "rows.cc",
        "rows.h",
    ],
    hdrs = [
        "generate.h",
        "graph.h",
        "read.h",
    ],
    visibility = ["//visibility:public"],
    deps = ["//:ferry"],
)

cc_test(
    name = "read_test",
    size = "small",
    srcs = ["read_test.cc"],
    deps = [
        ":graphs",
        "@googletest//:gtest_main",
    ],
)
