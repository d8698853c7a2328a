alias(
    name = "ferry",
    actual = "//tools/ferry",
    visibility = ["//visibility:public"],
)
