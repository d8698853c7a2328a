load("//tools:schema.bzl", "ferry_schema_library")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["*.fbs"]))

ferry_schema_library(
    name = "graph",
    srcs = ["graph.fbs"],
)

ferry_schema_library(
    name = "histogram",
    srcs = ["histogram.fbs"],
)
