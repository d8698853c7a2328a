"""The rule that runs nvcc, and its GPU architecture setting."""

load("@ferry_cuda//:config.bzl", "HOST_COMPILER", "NVCC", "NVCC_VERSION")
load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

_GencodeInfo = provider("nvcc's flags for the chosen architectures.", fields = ["flags"])

def _cuda_archs_flag_impl(ctx):
    archs = [arch.removeprefix("sm_") for arch in ctx.build_setting_value]
    if not archs or not all([arch.rstrip("af").isdigit() for arch in archs]):
        fail("%s takes compute capabilities such as 80,90, not %s" % (ctx.label, archs))
    flags = ["-gencode=arch=compute_{0},code=sm_{0}".format(arch) for arch in archs]
    ptx = "-gencode=arch=compute_{0},code=compute_{0}".format(archs[-1])
    return [_GencodeInfo(flags = flags + [ptx])]

cuda_archs_flag = rule(
    implementation = _cuda_archs_flag_impl,
    build_setting = config.string_list(flag = True),
)

_MODE_FLAGS = {
    "dbg": ["-g", "-G"],
    "fastbuild": [],
    "opt": ["-O3", "-DNDEBUG", "-lineinfo"],
}

def _for_nvcc(copt):
    """Translates one --copt or --cxxopt, which is written for the host compiler."""
    if copt.startswith(("-D", "-U", "-I")):
        return [copt]
    if copt.startswith("-std="):
        return []
    if copt == "-Werror":
        return ["-Xcompiler=-Werror", "-Werror=all-warnings"]
    return ["-Xcompiler=" + copt.replace(",", "\\,")]

def _cuda_objects_impl(ctx):
    cc = find_cc_toolchain(ctx)
    infos = [dep[CcInfo] for dep in ctx.attr.deps]
    deps = cc_common.merge_cc_infos(cc_infos = infos).compilation_context
    user_copts = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts

    flags = ctx.actions.args()
    flags.add_all(["-ccbin", HOST_COMPILER or cc.compiler_executable, "-Xcompiler=-fPIC"])
    if not any([copt.startswith(("-std", "--std")) for copt in ctx.attr.copts]):
        flags.add("-std=c++20")  # The newest that nvcc 13.2 knows, whatever the C++ files use.
    flags.add_all(ctx.attr._archs[_GencodeInfo].flags)
    flags.add_all(_MODE_FLAGS[ctx.var["COMPILATION_MODE"]])
    flags.add_all(deps.defines, format_each = "-D%s")
    flags.add_all(deps.includes, format_each = "-I%s")
    flags.add_all(deps.quote_includes, format_each = "-I%s")
    flags.add_all(deps.system_includes, before_each = "-isystem")
    flags.add_all(getattr(deps, "external_includes", []), before_each = "-isystem")
    flags.add_all(user_copts, map_each = _for_nvcc)
    flags.add_all(ctx.attr.copts)

    objects = []
    for src in ctx.files.srcs:
        obj = ctx.actions.declare_file("_objs/%s/%s.pic.o" % (ctx.label.name, src.basename))
        ctx.actions.run(
            executable = NVCC,
            arguments = [flags, "-c", src.path, "-o", obj.path],
            inputs = depset([src], transitive = [deps.headers, cc.all_files]),
            outputs = [obj],
            env = {"NVCC_VERSION_FOR_CACHE_KEY": NVCC_VERSION, "PATH": "/usr/bin:/bin"},
            mnemonic = "CudaCompile",
            progress_message = "Compiling %{input} with nvcc",
        )
        objects.append(obj)
    return [DefaultInfo(files = depset(objects))]

cuda_objects = rule(
    doc = "Compiles each .cu file to an object file.",
    implementation = _cuda_objects_impl,
    attrs = {
        "copts": attr.string_list(doc = "Flags for nvcc."),
        "deps": attr.label_list(providers = [CcInfo]),
        "srcs": attr.label_list(allow_files = [".cu"]),
        "_archs": attr.label(default = ":archs"),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    toolchains = use_cc_toolchain(),
    fragments = ["cpp"],
)
