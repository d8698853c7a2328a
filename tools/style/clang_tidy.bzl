"""Runs clang-tidy as build actions, which know each file's flags and are cached."""

load("@ferry_cuda//:config.bzl", "CUDA_INCLUDE", "NVCC")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

_CUDA_FLAGS = [
    "-xcuda",
    "--cuda-host-only",
    "--cuda-path=" + NVCC.removesuffix("/bin/nvcc"),
    "-isystem" + CUDA_INCLUDE,
    "-isystem" + CUDA_INCLUDE + "/cccl",
    "-nocudalib",
    "-Wno-unknown-cuda-version",
]

def _check(ctx, file, context):
    args = ctx.actions.args()
    args.add_all(["--quiet", "--config-file", ctx.file._config, file, "--"])
    is_cuda = file.extension in ["cu", "cuh"]
    args.add_all(_CUDA_FLAGS if is_cuda else ["-xc++", "-fopenmp"])
    args.add("-std=c++20" if is_cuda or ctx.label.package == "src" else "-std=c++23")
    args.add_all(["-Isrc", "-fno-caret-diagnostics"])
    args.add_all(context.defines, format_each = "-D%s")
    args.add_all(context.local_defines, format_each = "-D%s")
    args.add_all(context.includes, format_each = "-I%s")
    args.add_all(context.quote_includes, before_each = "-iquote")
    args.add_all(context.system_includes, before_each = "-isystem")

    stamp = ctx.actions.declare_file("_tidy/%s/%s.ok" % (ctx.label.name, file.short_path))
    ctx.actions.run_shell(
        command = '"$@" && touch ' + stamp.path,
        arguments = [ctx.attr.clang_tidy, args],
        inputs = depset([file, ctx.file._config], transitive = [context.headers]),
        outputs = [stamp],
        mnemonic = "ClangTidy",
        progress_message = "Running clang-tidy on " + file.short_path,
    )
    return stamp

def _clang_tidy_impl(target, ctx):
    if not ctx.rule.kind.startswith(("cc_", "cuda_objects")):
        return []
    infos = [t[CcInfo] for t in [target] + getattr(ctx.rule.attr, "deps", []) if CcInfo in t]
    context = cc_common.merge_cc_infos(direct_cc_infos = infos).compilation_context
    files = getattr(ctx.rule.files, "srcs", []) + getattr(ctx.rule.files, "hdrs", [])
    stamps = {file: _check(ctx, file, context) for file in depset(files).to_list() if file.is_source}

    # Checking a source file checks the headers it includes, so `tidy` need not list them.
    groups = {"tidy:" + file.short_path: [stamp] for file, stamp in stamps.items()}
    groups["tidy"] = [stamp for file, stamp in stamps.items() if file.extension in ["cc", "cu"]]
    return [OutputGroupInfo(**groups)]

clang_tidy = aspect(
    doc = "The output group `tidy` checks everything, and `tidy:PATH` one file.",
    implementation = _clang_tidy_impl,
    attrs = {
        "clang_tidy": attr.string(doc = "The program's path.", mandatory = True),
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
    },
)
