load("//tools/testing:snippets.bzl", "snippets_test")

snippets_test(
    name = "snippets_test",
    cuda_deps = ["//:cuda"],
    pages = ["//:readme"] + glob(["*.md"]),
    deps = [
        "//:ferry",
        "//:file",
        "//:schema",
        "//schemas:histogram",
        "@eigen",
        "@glm",
    ],
)
