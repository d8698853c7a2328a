"""Compiles the C++ in Markdown pages. CONTRIBUTING.md says how to write such a page."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/cuda:defs.bzl", "cuda_library")

def _builds_test_impl(ctx):
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, "#!/bin/sh\n", is_executable = True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles(ctx.files.targets))]

_builds_test = rule(
    doc = "Passes if the targets build.",
    implementation = _builds_test_impl,
    attrs = {"targets": attr.label_list()},
    test = True,
)

def snippets_test(name, pages, deps, cuda_deps):
    """Compiles each page as one file, with nvcc if it uses CUDA.

    Args:
      name: The test of the host pages. That of the CUDA pages is `cuda_<name>`.
      pages: Markdown files.
      deps: What any snippet may include.
      cuda_deps: What the snippets that use CUDA may include besides.
    """
    script = Label(":snippets.awk")
    stems = ["snippets/" + page.removeprefix("//:").removesuffix(".md") for page in pages]
    for page, stem in zip(pages, stems):
        native.genrule(
            name = stem,
            srcs = [page],
            outs = [stem + ".cc", stem + ".cu"],
            cmd = ("awk -v host=$(location {0}.cc) -v device=$(location {0}.cu) " +
                   "-f $(location {1}) /dev/null $(SRCS)").format(stem, script),
            tools = [script],
        )

    # A snippet may show a value without using it.
    unused = ["-Wno-unused", "-Wno-unused-parameter"]
    cc_library(
        name = name + "_host",
        testonly = True,
        srcs = [stem + ".cc" for stem in stems],
        copts = unused,
        linkstatic = True,
        deps = deps,
    )
    cuda_library(
        name = name + "_device",
        testonly = True,
        srcs = [stem + ".cu" for stem in stems],
        copts = ["-Xcompiler=" + ",".join(unused), "--diag-suppress=177,550"],
        deps = deps + cuda_deps,
    )
    _builds_test(name = name, size = "small", targets = [name + "_host"])
    _builds_test(name = "cuda_" + name, size = "small", targets = [name + "_device"])
