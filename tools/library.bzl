"""How the folders of src/ become libraries."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

def ferry_library(name, path, exclude = [], copts = [], **kwargs):
    """A cc_library of the header `path`.h and everything in the folder `path`.

    Args:
      name: The library's name.
      path: The folder, relative to src/.
      exclude: Glob patterns of files that belong to other libraries.
      copts: Compiler flags for the library's own sources.
      **kwargs: Passed to cc_library.
    """
    cc_library(
        name = name,
        srcs = native.glob([path + "/**/*.cc"], exclude = exclude, allow_empty = True),
        hdrs = native.glob([path + ".h", path + "/**/*.h"], exclude = exclude, allow_empty = True),
        copts = [
            "-std=c++20",
            "-fno-semantic-interposition",  # Or position-independent code inlines little.
        ] + copts,
        strip_include_prefix = "/src",
        **kwargs
    )

def _cc_headers_impl(ctx):
    return [CcInfo(compilation_context = ctx.attr.library[CcInfo].compilation_context)]

cc_headers = rule(
    doc = "A library's headers, without anything to link.",
    implementation = _cc_headers_impl,
    attrs = {"library": attr.label(mandatory = True, providers = [CcInfo])},
)
